"""Spans: half-open ranges of Unicode code points, each with a label."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter

from tagger.errors import TaggerError, quoted

Range = tuple[int, int]

MAX_LABEL_LENGTH = 100


@dataclass(frozen=True, slots=True, order=True)
class Span:
    start: int
    end: int
    label: str
    confidence: float | None = field(default=None, compare=False)

    def overlaps(self, other: "Span") -> bool:
        return self.start < other.end and other.start < self.end

    def moved(self, by: int) -> "Span":
        return Span(self.start + by, self.end + by, self.label, self.confidence)

    def as_dict(self) -> dict[str, int | str | float]:
        fields: dict[str, int | str | float] = {
            "start": self.start,
            "end": self.end,
            "label": self.label,
        }
        if self.confidence is not None:
            fields["confidence"] = round(self.confidence, 4)
        return fields


def overlapping(span: Span, ordered: Sequence[Span]) -> Span | None:
    """The first of these sorted, separate spans that overlaps it."""
    place = bisect_right(ordered, span.start, key=attrgetter("end"))
    return ordered[place] if place < len(ordered) and ordered[place].overlaps(span) else None


def trim(text: str, start: int, end: int) -> Range:
    """Leave out the white space at a range's edges; a blank range comes back empty."""
    inner = text[start:end].lstrip()
    start = end - len(inner)
    return start, start + len(inner.rstrip())


@lru_cache(maxsize=1024)
def clean_label(label: str) -> str:
    name = " ".join(label.split())
    if not name or len(name) > MAX_LABEL_LENGTH or "\0" in name:
        raise TaggerError(
            "{label} cannot be a label. Use 1 to {limit} characters of text.",
            label=quoted(label),
            limit=MAX_LABEL_LENGTH,
        )
    return name


def clean_spans(spans: Iterable[Span], text: str) -> list[Span]:
    """Sort and trim spans, and refuse any that BIO tags over this text could not hold."""
    cleaned = sorted({clean_span(span, text) for span in spans})
    for first, second in pairwise(cleaned):
        if first.overlaps(second):
            raise TaggerError(
                "The spans {first} and {second} overlap. Keep one of them.",
                first=_describe(first, text),
                second=_describe(second, text),
            )
    return cleaned


def clean_span(span: Span, text: str) -> Span:
    if span.start < 0 or span.end > len(text):
        raise TaggerError(
            "The span [{start}, {end}) lies outside its text, which has {length} characters. "
            "Offsets count Unicode code points from 0.",
            start=span.start,
            end=span.end,
            length=len(text),
        )
    start, end = trim(text, span.start, span.end)
    if span.start >= span.end or start == end:
        raise TaggerError(
            "The span [{start}, {end}) covers no text. Remove it.", start=span.start, end=span.end
        )
    label = clean_label(span.label)
    if start == span.start and end == span.end and label == span.label:
        return span
    return Span(start, end, label, span.confidence)


def outermost(spans: Iterable[Span], length: int) -> list[Span]:
    """Of spans that overlap in a text of this length, the longest; of equals, the first given."""
    kept, taken = [], bytearray(length)
    for span in sorted(spans, key=lambda span: span.start - span.end):
        # A longer span that overlaps this one must cover one of its ends.
        if not (taken[span.start] or taken[span.end - 1]):
            taken[span.start : span.end] = b"\1" * (span.end - span.start)
            kept.append(span)
    return sorted(kept)


def _describe(span: Span, text: str) -> str:
    return f"{quoted(text[span.start : span.end])} ({span.label}, [{span.start}, {span.end}))"
