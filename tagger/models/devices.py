"""Where a model runs, and in what precision."""

import torch

from tagger.errors import TaggerError


def choose_device(name: str = "auto") -> torch.device:
    accelerator = torch.accelerator.current_accelerator(check_available=True)
    if name == "auto":
        return accelerator or torch.device("cpu")
    available = ["cpu"]
    if accelerator:
        numbers = range(torch.accelerator.device_count())
        available += [accelerator.type, *(f"{accelerator.type}:{number}" for number in numbers)]
    if name not in available:
        raise TaggerError(f'This machine has no device "{name}". Use auto, {", ".join(available)}.')
    return torch.device(name)


def encoder_precision(device: torch.device) -> torch.dtype:
    """bf16 only where the hardware computes in it: emulated, it is slower than fp32."""
    if device.type == "cuda":
        native = torch.cuda.is_bf16_supported(including_emulation=False)
    else:
        native = device.type == "cpu" and torch.cpu._is_avx512_bf16_supported()
    return torch.bfloat16 if native else torch.float32
