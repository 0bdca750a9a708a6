"""A frozen pretrained encoder: text in, one vector a token out."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from threading import Lock

import numpy as np
import torch
from cachetools import LRUCache
from safetensors import SafetensorError
from torch import Tensor
from torch.nn.functional import layer_norm

from tagger.errors import TaggerError
from tagger.models.devices import encoder_precision
from tagger.models.hub import fetch_encoder
from tagger.progress import Progress, unreported
from tagger.text.tokens import tokenize

CACHE_BYTES = 2**30

_LAYER_DEPTHS = (6 / 12, 8 / 12, 10 / 12, 12 / 12)
_MAX_WINDOW = 510
_PIECES_PER_BATCH = 1024

# Vectors by encoder and text. One cache, so that the cap holds however many encoders there are.
_cache: LRUCache[tuple[str, str], Tensor] = LRUCache(CACHE_BYTES, lambda vectors: vectors.nbytes)
_cache_lock = Lock()
_loading_lock = Lock()


@dataclass(frozen=True)
class _Window:
    """The word pieces that are encoded together, and the part of them whose vectors are kept."""

    text: str
    start: int
    ids: list[int]
    kept: range


class Encoder:
    def __init__(self, name: str, folder: Path, device: torch.device) -> None:
        # Importing transformers takes seconds, which a features-only model should not pay.
        from transformers import AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            tokenizer = AutoTokenizer.from_pretrained(folder)
            model = AutoModel.from_pretrained(
                folder, dtype=encoder_precision(device), use_safetensors=True
            )
        except (OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise TaggerError(f"The encoder {name} could not be loaded: {reason}") from error
        self.name, self.device = name, device
        self.width: int = model.config.hidden_size
        self._model = model.to(device).eval()
        self._layers = sorted({round(d * model.config.num_hidden_layers) for d in _LAYER_DEPTHS})
        self._window = min(_MAX_WINDOW, model.config.max_position_embeddings - 4)
        self._open, *self._close = tokenizer("")["input_ids"]
        self._padding: int = tokenizer.pad_token_id or 0
        self._tokenizer = tokenizer.backend_tokenizer
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # a literal [SEP] stays text

    def encode(
        self, texts: Sequence[str], progress: Progress = unreported, *, remember: bool = True
    ) -> list[Tensor]:
        """For each text, [tokens, width] in fp16 on the CPU."""
        with _cache_lock:
            vectors = {text: _cache.get((self.name, text)) for text in texts}
        found = {text: tensor for text, tensor in vectors.items() if tensor is not None}
        missing = [text for text in vectors if text not in found]
        for done, (text, tensor) in enumerate(self._compute(missing)):
            found[text] = tensor
            if remember:
                with _cache_lock:
                    _cache[self.name, text] = tensor
            progress("Encoding sentences", done / len(missing))
        return [found[text] for text in texts]

    def _compute(self, texts: Sequence[str]) -> Iterator[tuple[str, Tensor]]:
        # RoBERTa takes a word with no space before it for the middle of one.
        encoded = self._tokenizer.encode_batch([f" {t}" for t in texts], add_special_tokens=False)
        by_length = sorted(zip(texts, encoded, strict=True), key=lambda pair: len(pair[1]))
        offsets = {text: pieces.offsets for text, pieces in by_length}
        windows = (w for text, pieces in by_length for w in self._windows(text, pieces.ids))
        parts: list[Tensor] = []
        for batch in _batches(windows):
            for window, states in zip(batch, self._run(batch), strict=True):
                first = 1 + window.kept.start - window.start
                parts.append(states[first : first + len(window.kept)])
                if window.kept.stop == len(offsets[window.text]):
                    yield window.text, _pool(torch.cat(parts), offsets[window.text], window.text)
                    parts = []

    def _windows(self, text: str, ids: list[int]) -> Iterator[_Window]:
        """Long texts overlap, so that every piece has context on both sides."""
        if len(ids) <= self._window:
            yield _Window(text, 0, ids, range(len(ids)))
            return
        margin = self._window // 8
        for first in range(0, len(ids), self._window - 2 * margin):
            stop = min(first + self._window - 2 * margin, len(ids))
            start = max(0, first - margin)
            yield _Window(text, start, ids[start : stop + margin], range(first, stop))

    @torch.no_grad()
    def _run(self, batch: Sequence[_Window]) -> Tensor:
        """[windows, pieces, width]: the mean of the chosen layers, each standardised."""
        rows = [[self._open, *window.ids, *self._close] for window in batch]
        longest = max(map(len, rows))
        ids = torch.tensor([row + [self._padding] * (longest - len(row)) for row in rows])
        mask = torch.arange(longest) < torch.tensor([len(row) for row in rows])[:, None]
        states = self._model(
            input_ids=ids.to(self.device),
            attention_mask=mask.to(self.device),
            output_hidden_states=True,
        ).hidden_states
        layers = [layer_norm(states[layer].float(), (self.width,)) for layer in self._layers]
        return torch.stack(layers).mean(0).cpu()


def load_encoder(name: str, device: torch.device, progress: Progress = unreported) -> Encoder:
    """Load an encoder, downloading it first if need be. The last few stay in memory."""
    folder = fetch_encoder(name, progress)
    # A model names its encoder, and may be loaded from another working directory.
    name = str(folder.resolve()) if Path(name).is_dir() else name
    progress("Loading the encoder", 0.0)
    with _loading_lock:
        return _loaded(name, folder.resolve(), device)


_loaded = lru_cache(maxsize=3)(Encoder)


def _batches(windows: Iterator[_Window]) -> Iterator[list[_Window]]:
    batch: list[_Window] = []
    longest = 0
    for window in windows:
        longest = max(longest, len(window.ids) + 2)
        if batch and longest * (len(batch) + 1) > _PIECES_PER_BATCH:
            yield batch
            batch, longest = [], len(window.ids) + 2
        batch.append(window)
    if batch:
        yield batch


def _pool(pieces: Tensor, offsets: Sequence[tuple[int, int]], text: str) -> Tensor:
    """Average the pieces that overlap each token. A token that has none gets zeros."""
    # Offsets count the space that was put in front of the text.
    starts, ends = [start - 1 for start, _ in offsets], [end - 1 for _, end in offsets]
    bounds = [
        (bisect_right(ends, start), bisect_left(starts, end)) for start, end in tokenize(text)
    ]
    first, stop = np.array(bounds, dtype=np.int64).reshape(-1, 2).T
    stop = np.maximum(first, stop)
    sums = torch.cat([pieces.new_zeros(1, pieces.shape[1]), pieces.cumsum(0)])
    counts = torch.from_numpy(np.maximum(stop - first, 1))[:, None]
    return ((sums[torch.from_numpy(stop)] - sums[torch.from_numpy(first)]) / counts).half()
