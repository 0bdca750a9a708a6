"""Where a model runs, and in what precision."""

import ctypes
import platform
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import TypeVar

import torch

from tagger.errors import TaggerError

Item = TypeVar("Item")
Result = TypeVar("Result")


def choose_device(name: str = "auto") -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    available = ["cpu"]
    if accelerator:
        numbers = range(torch.accelerator.device_count())
        available += [accelerator.type, *(f"{accelerator.type}:{number}" for number in numbers)]
    if name not in available:
        raise TaggerError(
            'This machine has no device "{name}". Use auto, {choices}.',
            name=name,
            choices=", ".join(available),
        )
    return torch.device(name)


def encoder_precision(device: torch.device) -> torch.dtype:
    """bf16 only where the hardware computes in it: emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32


def mixed_precision(device: torch.device, enabled: bool) -> AbstractContextManager[object]:
    if enabled and encoder_precision(device) == torch.bfloat16:
        return torch.autocast(device.type, torch.bfloat16)
    return nullcontext()


def return_memory() -> None:
    """glibc keeps what has been freed, and so grows with every round, unless it is told."""
    if platform.libc_ver()[0] == "glibc":
        ctypes.CDLL(None).malloc_trim(0)


def in_parts(
    work: Callable[[Sequence[Item]], Result],
    batch: Sequence[Item],
    begin: Callable[[], object] = lambda: None,
) -> list[Result]:
    """Do the work on a batch. If the device runs out of memory, begin again with smaller parts."""
    size = len(batch)
    while True:
        begin()
        try:
            return [work(batch[first : first + size]) for first in range(0, len(batch), size)]
        except RuntimeError as error:
            # MPS has no class of its own for it.
            is_full = isinstance(error, torch.OutOfMemoryError) or "out of memory" in str(error)
            if size == 1 or not is_full:
                raise
        size = (size + 1) // 2
