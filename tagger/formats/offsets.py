"""Browsers count an emoji as two, and tools that run in one may save offsets that way."""

import re
from bisect import bisect_left
from collections.abc import Callable, Iterable, Sequence
from itertools import chain

from tagger.errors import TaggerError
from tagger.formats.options import Unit
from tagger.formats.source import Source
from tagger.text.spans import Span, trim
from tagger.text.tokens import tokenize

_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


def has_astral(text: str) -> bool:
    return not text.isascii() and _ASTRAL.search(text) is not None


def from_utf16(text: str) -> Callable[[int], int]:
    """Turns an offset in UTF-16 units into one in code points."""
    starts = [match.start() + index for index, match in enumerate(_ASTRAL.finditer(text))]
    return lambda offset: offset - bisect_left(starts, offset)


class Offsets:
    """Tells the unit record by record, and goes by the last clear one where both would fit."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._last: Unit | None = None

    def spans(
        self, given: Iterable[Span], text: str, phrases: Sequence[object] = (), stated: bool = False
    ) -> Iterable[Span]:
        """`phrases` are what the file says the spans cover. `stated` ones are known code points."""
        if stated or not has_astral(text) or self._source.options.ignore_labels:
            return given
        spans, convert = list(given), from_utf16(text)
        shifted = [Span(convert(span.start), convert(span.end), span.label) for span in spans]
        if shifted == spans:
            return spans
        unit = self._source.options.offsets
        if unit is None:
            plain, wide = (_fit(one, text, set(map(str, phrases))) for one in (spans, shifted))
            if plain != wide:
                self._last = "code-points" if plain > wide else "utf-16"
            unit = self._last
        if unit is None:
            raise TaggerError(
                "The text has emoji or rare characters, and the offsets fit both code points and "
                "UTF-16 units. Say which they count (--offsets)."
            )
        self._source.note("utf-16", unit == "utf-16")
        return shifted if unit == "utf-16" else spans


def _fit(spans: Sequence[Span], text: str, phrases: set[str]) -> tuple[bool, int, int]:
    edges = set(chain(*tokenize(text)))
    covered = [trim(text, span.start, span.end) for span in spans]
    return (
        all(span.end <= len(text) for span in spans),
        sum(text[span.start : span.end] in phrases for span in spans),
        sum(
            (s.start, s.end) == one and edges.issuperset(one)
            for s, one in zip(spans, covered, strict=True)
        ),
    )
