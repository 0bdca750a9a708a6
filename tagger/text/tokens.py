"""Cutting text into tokens, and putting tokens back together as text."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import regex

from tagger.errors import TaggerError, quoted
from tagger.text.spans import Range, Span, trim

_UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}ー]"
_LETTER = rf"[[\p{{L}}\p{{N}}]--{_UNSPACED}]"
_TOKEN = regex.compile(
    rf"""
      (?:\p{{Lu}}\.){{2,}}                                  # U.S.
    | (?<={_LETTER})['’](?i:s|d|m|ll|re|ve)(?!{_LETTER})    # the 's of Ada's
    | \d+(?:[.,:]\d+)+                                      # 3.5 and 1,000
    | (?:(?={_LETTER})\X)+                                  # a word
    | (?![\s\x1c-\x1f])\X                                   # any other grapheme
    """,
    regex.VERBOSE | regex.VERSION1,
)
_CHARACTER = regex.compile(r"(?![\s\x1c-\x1f])\X")
_HAS_UNSPACED = regex.compile(rf"{_UNSPACED}|[\u3001-\u303f\uff01-\uff65]")
_IS_LETTER = regex.compile(_LETTER, regex.VERSION1)


def tokenize(text: str) -> list[Range]:
    """Words, and single characters in scripts that are written without spaces."""
    return [match.span() for match in _TOKEN.finditer(text)]


def characters(text: str) -> list[Range]:
    return [match.span() for match in _CHARACTER.finditer(text)]


def split_at_spans(text: str, tokens: Sequence[Range], spans: Iterable[Span]) -> list[Range]:
    """Cut each token that a span's edge falls inside, so that the span survives as tags."""
    edges = sorted({edge for span in spans for edge in (span.start, span.end)})
    pieces = []
    if set(chain.from_iterable(tokens)).issuperset(edges):
        return list(tokens)
    for start, end in tokens:
        inner = edges[bisect_right(edges, start) : bisect_left(edges, end)]
        if inner:
            cuts = (trim(text, *cut) for cut in pairwise([start, *inner, end]))
            pieces += [(left, right) for left, right in cuts if left < right]
        else:
            pieces.append((start, end))
    return pieces


def is_mostly_unspaced(words: Sequence[str]) -> bool:
    unspaced = sum(1 for word in words if not word.isascii() and _HAS_UNSPACED.search(word))
    return unspaced > 0 and unspaced >= sum(len(word) > 1 and word.isascii() for word in words)


def join_words(words: Sequence[str], *, unspaced_file: bool = False) -> tuple[str, list[Range]]:
    """Make text from tokens, with spaces only where their script has them."""
    if not unspaced_file and (text := " ".join(words)).isascii():
        end = -1
        return text, [(end + 1, end := end + 1 + len(word)) for word in words]
    spelled_out = unspaced_file and all(len(word) == 1 for word in words)
    unspaced = spelled_out or is_mostly_unspaced(words)
    parts, tokens, position, previous = [], [], 0, ""
    for word in words:
        if previous and _needs_space(previous, word, unspaced):
            parts.append(" ")
            position += 1
        parts.append(word)
        tokens.append((position, position + len(word)))
        position += len(word)
        previous = word
    return "".join(parts), tokens


def _needs_space(left: str, right: str, unspaced: bool) -> bool:
    if unspaced:
        # "New", "York" are two words; "2", "0", "0", "8" are a number spelled out.
        both_letters = _IS_LETTER.match(left[-1]) and _IS_LETTER.match(right[0])
        return bool(both_letters) and len(left) + len(right) > 2
    return left.isascii() or not (_HAS_UNSPACED.match(left[-1]) and _HAS_UNSPACED.match(right[0]))


def locate_words(words: Iterable[str], text: str) -> list[Range]:
    """Find tokens in their text, which they must cover but for white space."""
    tokens, position = [], 0
    for word in words:
        start = text.find(word, position)
        if not word or start < 0 or text[position:start].strip():
            raise TaggerError("The token {word} does not come next in the text.", word=quoted(word))
        position = start + len(word)
        tokens.append((start, position))
    if text[position:].strip():
        raise TaggerError(
            "The tokens leave out the text's end, {rest}.", rest=quoted(text[position:])
        )
    return tokens
