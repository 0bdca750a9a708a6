"""Static word vectors: from a word2vec, GloVe or fastText text file, or from an encoder."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, islice
from pathlib import Path

import numpy as np
import torch
from tokenizers import Tokenizer, models, normalizers
from torch import Tensor
from torch.nn.functional import embedding_bag, normalize

from tagger.errors import TaggerError
from tagger.models.encoder import Encoder

MOST_WORDS = 500_000

_DERIVED_WIDTH = 256
_UNKNOWN = "\0"


@dataclass(frozen=True)
class WordVectors:
    """A word's vector is the mean of its pieces' rows. In a file of vectors, it is one piece."""

    tokenizer: Tokenizer
    table: Tensor
    """[pieces, width] in fp16. The row of an unknown piece is zero."""

    @property
    def width(self) -> int:
        return self.table.shape[1]

    def lookup(self, words: Sequence[str]) -> Tensor:
        """[words, width]. A word that is not known as it is written is tried in lower case."""
        readable = [word.title() if len(word) > 3 and word.isupper() else word for word in words]
        vectors = self._means(readable)
        unknown = (~vectors.any(1)).nonzero()[:, 0]
        vectors[unknown] = self._means([words[index].lower() for index in unknown.tolist()])
        return vectors

    def _means(self, words: Sequence[str]) -> Tensor:
        cut = self.tokenizer.encode_batch_fast([f" {w}" for w in words], add_special_tokens=False)
        pieces = [word.ids for word in cut]
        offsets = torch.tensor([0, *accumulate(map(len, pieces))])
        ids = torch.tensor([*chain.from_iterable(pieces)], dtype=torch.long)
        return embedding_bag(ids, self.table, offsets, mode="mean", include_last_offset=True)


def derive_vectors(encoder: Encoder) -> WordVectors:
    """The main directions of the encoder's own table of pieces."""
    table = normalize(encoder.model.get_input_embeddings().weight.detach().float().cpu())
    table -= table.mean(0)
    directions = torch.linalg.eigh(table.T @ table).eigenvectors[:, -_DERIVED_WIDTH:]
    return WordVectors(encoder.piece_tokenizer(), (table @ directions).half())


def read_vectors(path: Path) -> WordVectors:
    """Files list the commonest words first, so those past `MOST_WORDS` are left out."""
    rows: dict[str, np.ndarray] = {}
    with path.open(encoding="utf-8-sig", errors="replace") as file:
        lines = ((number, line.split()) for number, line in enumerate(file, 1) if line.strip())
        width = 0
        for number, cells in islice(lines, MOST_WORDS + 1):
            if not width and len(cells) == 2 and all(map(str.isdecimal, cells)):
                width = int(cells[1])  # word2vec's and fastText's first line
                continue
            width = width or len(cells) - 1
            # A word may itself hold a space, or be one.
            rows.setdefault(" ".join(cells[:-width]), _numbers(cells, width, path, number))
    if not rows:
        raise TaggerError("{file} has no word vectors.", file=path)
    numbers = {word: number for number, word in enumerate([*rows, _UNKNOWN])}
    tokenizer = Tokenizer(models.WordLevel(numbers, _UNKNOWN))
    tokenizer.normalizer = normalizers.Strip()
    return WordVectors(
        tokenizer, torch.from_numpy(np.stack([*rows.values(), np.zeros(width, np.float16)]))
    )


def _numbers(cells: Sequence[str], width: int, path: Path, line: int) -> np.ndarray:
    try:
        vector = np.array(cells[-width:], np.float32)
    except ValueError:
        vector = np.empty(0, np.float32)
    if not (width and len(vector) == width and np.abs(vector).max() <= np.finfo(np.float16).max):
        raise TaggerError(
            "{file}, line {line}: a word and {count} numbers were expected. "
            "Give vectors as text, not in a binary or packed file.",
            file=path,
            line=line,
            count=width or "…",
        )
    return vector.astype(np.float16)
