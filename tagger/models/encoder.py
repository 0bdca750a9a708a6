"""A pretrained encoder: text in, one vector a token out."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from threading import Lock
from uuid import uuid4
from weakref import WeakValueDictionary

import numpy as np
import torch
from safetensors import SafetensorError
from tokenizers import Tokenizer
from torch import Tensor
from torch.nn.functional import layer_norm

from tagger.errors import TaggerError
from tagger.models.devices import encoder_precision, in_parts, mixed_precision
from tagger.models.hub import fetch_encoder
from tagger.models.pieces import Cutter, Pieces, Window
from tagger.models.vector_cache import vector_cache
from tagger.progress import Progress, unreported
from tagger.text.documents import Sentence

# Part of each cache key. Raise it whenever the same text comes to give other vectors.
_VECTORS_VERSION = 1
_LAYER_DEPTHS = (6 / 12, 8 / 12, 10 / 12, 12 / 12)
_MAX_PIECES = 512
_PIECES_PER_BATCH = {"cpu": 1024}
_PIECES_PER_GPU_BATCH = 16384
_SENTENCES_AT_ONCE = 2000

_loading_lock = Lock()
_in_use = WeakValueDictionary[object, "Encoder"]()


class Encoder:
    def __init__(
        self,
        name: str,
        folder: Path,
        device: torch.device,
        depth: int | None,
        tunable: bool = False,
    ) -> None:
        """`depth` keeps only that many layers. A tunable encoder is a copy in full precision."""
        # Importing transformers takes seconds, which a features-only model should not pay.
        from transformers import AutoConfig, AutoModel, AutoTokenizer
        from transformers.utils import logging

        logging.set_verbosity_error()
        logging.disable_progress_bar()
        try:
            config = AutoConfig.from_pretrained(folder, trust_remote_code=False)
            config.num_hidden_layers = min(
                depth or config.num_hidden_layers, config.num_hidden_layers
            )
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            # Any other type would become torch's default, in every thread, while this runs.
            model = AutoModel.from_pretrained(
                folder,
                config=config,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
            )
            positions = getattr(config, "max_position_embeddings", _MAX_PIECES + 2) - 2
            self._cutter = Cutter(self._tokenizer, min(_MAX_PIECES, positions))
        except (AttributeError, OSError, ValueError, SafetensorError) as error:
            reason = str(error).strip().partition("\n")[0]
            raise TaggerError(
                "The encoder {name} could not be loaded: {reason}", name=name, reason=reason
            ) from error
        self.name, self.folder, self.device, self.tunable = name, folder, device, tunable
        if not tunable:
            for weight in model.parameters():  # and not the buffers, which may hold positions
                weight.data = weight.data.to(encoder_precision(device))
        self.model = model.to(device).eval()
        self.depth: int = config.num_hidden_layers
        self.width: int = config.hidden_size
        self._layers = sorted({round(share * self.depth) for share in _LAYER_DEPTHS})
        weights = [(str(path), path.stat().st_mtime_ns) for path in folder.glob("*.safetensors")]
        self._identity = uuid4().hex if tunable else (_VECTORS_VERSION, weights, self.depth)

    def tunable_copy(self) -> "Encoder":
        with _loading_lock:
            return Encoder(self.name, self.folder, self.device, self.depth, tunable=True)

    def save(self, folder: Path) -> None:
        source = self if self.tunable else self.tunable_copy()
        source.model.save_pretrained(folder)
        source._tokenizer.save_pretrained(folder)

    def piece_tokenizer(self) -> Tokenizer:
        return Tokenizer.from_str(self._tokenizer.backend_tokenizer.to_str())

    @torch.no_grad()
    def encode(
        self, sentences: Sequence[Sentence], progress: Progress = unreported, remember: bool = True
    ) -> list[Tensor]:
        """For each sentence, [tokens, width] in fp16 on the CPU. `remember` uses the cache."""
        keys = [self._key(sentence) for sentence in sentences]
        wanted = dict(zip(keys, sentences, strict=True))
        found = {
            key: torch.from_numpy(np.frombuffer(data, np.float16).reshape(-1, self.width).copy())
            for key, data in vector_cache.get(wanted if remember else ())
        }
        missing = [key for key in wanted if key not in found]
        held = len(found)
        for first in range(0, len(missing), _SENTENCES_AT_ONCE):
            part = missing[first : first + _SENTENCES_AT_ONCE]
            for index, vectors in self._vectors([wanted[key] for key in part]):
                found[part[index]] = small = vectors.half().cpu()
                if remember:
                    vector_cache.put(part[index], small.numpy().tobytes())
                progress("Encoding sentences", (len(found) - held) / len(missing))
        return [found[key] for key in keys]

    def forward(self, sentences: Sequence[Sentence]) -> Tensor:
        """[N, width]: the sentences' vectors end to end, with their gradients."""
        vectors = dict(self._vectors(sentences))
        return torch.cat([vectors[index] for index in range(len(sentences))])

    def _key(self, sentence: Sentence) -> bytes:
        tokens = hash(tuple(sentence.token_ranges()))
        described = repr((self._identity, sentence.text, sentence.context, tokens))
        return blake2b(described.encode(), digest_size=16).digest()

    def _vectors(self, sentences: Sequence[Sentence]) -> Iterator[tuple[int, Tensor]]:
        """Each sentence's place and its vectors, shortest first."""
        cut = sorted(enumerate(self._cutter.cut(sentences)), key=lambda p: len(p[1].windows[0].ids))
        size = _PIECES_PER_BATCH.get(self.device.type, _PIECES_PER_GPU_BATCH)
        batches = _batches([window for _, pieces in cut for window in pieces.windows], size)
        kept = (rows for batch in batches for part in in_parts(self._run, batch) for rows in part)
        for index, pieces in cut:
            yield index, _pool(torch.cat([next(kept) for _ in pieces.windows]), pieces)

    def _run(self, windows: Sequence[Window]) -> list[Tensor]:
        """For each window, [kept pieces, width]: the mean of some layers, each standardised."""
        lengths = [len(window.ids) for window in windows]
        longest, padding = max(lengths), [self._tokenizer.pad_token_id or 0]
        ids = torch.tensor([w.ids + padding * (longest - len(w.ids)) for w in windows])
        mask = torch.arange(longest) < torch.tensor(lengths)[:, None]
        with mixed_precision(self.device, enabled=self.tunable):
            states = self.model(
                input_ids=ids.to(self.device),
                attention_mask=mask.to(self.device),
                output_hidden_states=True,
            ).hidden_states
        layers = [layer_norm(states[layer].float(), (self.width,)) for layer in self._layers]
        mixed = torch.stack(layers).mean(0)
        return [rows[window.kept] for window, rows in zip(windows, mixed, strict=True)]


def load_encoder(
    name: str, device: torch.device, depth: int | None = None, progress: Progress = unreported
) -> Encoder:
    """Load an encoder, downloading it first if need be. The last few stay in memory."""
    folder = fetch_encoder(name, progress).resolve()
    # A model names its encoder, and may be loaded from another working directory.
    name = str(folder) if Path(name).is_dir() else name
    progress("Loading the encoder", 0.0)
    with _loading_lock:
        return _loaded(name, folder, device, depth, folder.stat().st_mtime_ns)


@lru_cache(maxsize=3)
def _loaded(
    name: str, folder: Path, device: torch.device, depth: int | None, modified: int
) -> Encoder:
    """`modified` tells a folder from the one that it has replaced."""
    key = name, folder, device, depth, modified
    encoder = _in_use[key] = _in_use.get(key) or Encoder(name, folder, device, depth)
    return encoder


def forget_unused_encoders() -> None:
    _loaded.cache_clear()


def _batches(windows: Sequence[Window], size: int) -> Iterator[list[Window]]:
    batch: list[Window] = []
    longest = 0
    for window in windows:
        longest = max(longest, len(window.ids))
        if batch and longest * (len(batch) + 1) > size:
            yield batch
            batch, longest = [], len(window.ids)
        batch.append(window)
    if batch:
        yield batch


def _pool(rows: Tensor, pieces: Pieces) -> Tensor:
    """Average the pieces that overlap each token. A token that has none gets zeros."""
    first, stop = torch.tensor(pieces.bounds, dtype=torch.long, device=rows.device).view(-1, 2).T
    stop = torch.maximum(first, stop)
    sums = torch.cat([rows.new_zeros(1, rows.shape[1]), rows.cumsum(0)])
    means: Tensor = (sums[stop] - sums[first]) / (stop - first).clamp(min=1)[:, None]
    return means
