"""Text as an encoder reads it: word pieces, in windows that fit."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import regex

from tagger.text.documents import Sentence
from tagger.text.spans import Range

CONTEXT_PIECES = 24

_CAPITALS = regex.compile(r"(?<![\p{L}\p{N}])\p{Lu}{2,}(?![\p{L}\p{N}])")
_LONGEST_INITIALS = 3
_HAN = regex.compile(r"\p{Han}")


@dataclass(frozen=True)
class Window:
    """The pieces that are encoded together, and the part of them whose vectors are kept."""

    ids: list[int]
    kept: slice


@dataclass(frozen=True)
class Pieces:
    windows: list[Window]
    bounds: list[Range]
    """For each token, its range among the kept pieces."""


class Cutter:
    def __init__(self, tokenizer: Any, max_pieces: int) -> None:
        self._open, *self._close = tokenizer("")["input_ids"]
        self._backend = tokenizer.backend_tokenizer
        self._backend.no_truncation()
        self._backend.no_padding()
        self._backend.encode_special_tokens = True  # a literal [SEP] stays text
        self._stop, self._han_stop = self._ids("."), self._ids("。")
        self._room = max_pieces - 1 - len(self._close) - max(map(len, [self._stop, self._han_stop]))
        self._reads_capitals = tokenizer.unk_token_id not in self._ids("Paris")

    def cut(self, sentences: Sequence[Sentence]) -> list[Pieces]:
        texts = [self._readable(sentence.text) for sentence in sentences]
        encoded = self._backend.encode_batch(texts, add_special_tokens=False)
        return [
            Pieces(list(self._windows(s, pieces.ids)), _bounds(s.token_ranges(), pieces.offsets))
            for s, pieces in zip(sentences, encoded, strict=True)
        ]

    def _windows(self, sentence: Sentence, own: list[int]) -> Iterator[Window]:
        """Long texts overlap, so that every piece has context on both sides."""
        before, after = (self._ids(self._readable(t)) if t else [] for t in sentence.context)
        before = before[-CONTEXT_PIECES:]
        ids, end = [*before, *own, *after[:CONTEXT_PIECES]], len(before) + len(own)
        # Encoders distort the first word and the first stop that they read, so a spare stop leads.
        lead = [self._open, *(self._han_stop if _HAN.search(sentence.text) else self._stop)]
        fits = len(ids) <= self._room
        margin = self._room if fits else self._room // 8
        step = self._room if fits else self._room - 2 * margin
        for first in range(len(before), max(end, len(before) + 1), step):
            start, stop = max(0, first - margin), min(first + step, end)
            kept = slice(len(lead) + first - start, len(lead) + stop - start)
            yield Window([*lead, *ids[start : stop + margin], *self._close], kept)

    def _readable(self, text: str) -> str:
        """The text in the case that the encoder knows best, with a space before it."""
        if self._reads_capitals:
            # Words in capitals fall into pieces that mean nothing. Features still see their shape.
            longest_kept = 0 if text.isupper() else _LONGEST_INITIALS
            recased = _CAPITALS.sub(
                lambda word: word[0].title() if len(word[0]) > longest_kept else word[0], text
            )
        else:
            recased = text.lower()
        # RoBERTa takes a word with no space before it for the middle of one.
        return f" {recased if len(recased) == len(text) else text}"

    def _ids(self, text: str) -> list[int]:
        ids: list[int] = self._backend.encode(text, add_special_tokens=False).ids
        return ids


def _bounds(tokens: Sequence[Range], offsets: Sequence[Range]) -> list[Range]:
    # Offsets count the space that was put in front of the text.
    starts, ends = [start - 1 for start, _ in offsets], [end - 1 for _, end in offsets]
    return [(bisect_right(ends, start), bisect_left(starts, end)) for start, end in tokens]
