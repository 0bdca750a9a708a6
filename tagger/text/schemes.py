"""Spans as one tag a token, and back."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from functools import lru_cache
from operator import itemgetter
from typing import NamedTuple

import regex

from tagger.text.spans import Range, Span

OUTSIDE = "O"
UNNAMED_LABEL = "ENTITY"
# The letters of a span's first, middle and last tokens, and of a span of one token.
SCHEMES = {"BIO": "BIIB", "IOB1": "BIIB", "BIOES": "BIES", "BILOU": "BILU", "BMES": "BMES"}

_DASH = r"[\p{Dash_Punctuation}_]"
_PREFIXED = regex.compile(rf"(?P<role>[BIMELSUbimelsu]){_DASH}(?P<label>.+)")
_SUFFIXED = regex.compile(rf"(?P<label>.+){_DASH}(?P<role>[BIMELSU])")


class Tag(NamedTuple):
    """A tag of any scheme, reduced to what it says about its token."""

    label: str | None
    opens: bool = False
    closes: bool = False


@lru_cache(maxsize=4096)
def parse_tag(tag: str) -> Tag | None:
    """Read a BIO, IOB1, BIOES, BILOU or BMES tag. None means that it is not one."""
    if tag in ("O", "o"):
        return Tag(None)
    if tag in ("B", "I"):
        return Tag(UNNAMED_LABEL, opens=tag == "B")
    if match := _PREFIXED.fullmatch(tag) or _SUFFIXED.fullmatch(tag):
        role = match["role"].upper()
        return Tag(match["label"], opens=role in "BSU", closes=role in "ELSU")
    return None


def tags_to_spans(tags: Iterable[Tag], tokens: Sequence[Range]) -> list[Span]:
    """Follow conlleval: an inside tag that continues nothing opens a span."""
    spans: list[Span] = []
    open_label = None
    for tag, (start, end) in zip(tags, tokens, strict=True):
        if tag.label is not None:
            if tag.label == open_label and not tag.opens:
                start = spans.pop().start
            spans.append(Span(start, end, tag.label))
        open_label = None if tag.closes else tag.label
    return spans


def spans_to_bio(spans: Iterable[Span], tokens: Sequence[Range]) -> list[str]:
    return spans_to_tags(spans, tokens, "BIO")


def spans_to_tags(spans: Iterable[Span], tokens: Sequence[Range], scheme: str) -> list[str]:
    """Tag every token that a span touches. Of two spans in one token, the first has it."""
    begin, inside, end, single = tuple(SCHEMES[scheme])
    tags = [OUTSIDE] * len(tokens)
    free = 0
    for span in spans:
        touched = tokens_touched(span, tokens)
        first = max(touched.start, free)
        if (count := touched.stop - first) > 0:
            roles = single if count == 1 else begin + inside * (count - 2) + end
            if scheme == "IOB1" and not (first and tags[first - 1][2:] == span.label):
                roles = inside * count
            tags[first : touched.stop] = [f"{role}-{span.label}" for role in roles]
        free = touched.stop
    return tags


def tokens_touched(span: Span, tokens: Sequence[Range]) -> range:
    return range(
        bisect_right(tokens, span.start, key=itemgetter(1)),
        bisect_left(tokens, span.end, key=itemgetter(0)),
    )


def bio_tags(labels: Iterable[str]) -> list[str]:
    """O, then B- and I- for each label in turn: the order of a model's outputs."""
    return [OUTSIDE, *(f"{role}-{label}" for label in labels for role in "BI")]
