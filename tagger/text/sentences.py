"""Splitting raw text into sentences."""

import re
from itertools import pairwise

from sentencex import get_sentence_boundaries

from tagger.text.documents import Sentence
from tagger.text.spans import trim

_LINE = re.compile(r"[^\r\n]+")
_PARAGRAPH = re.compile(r"(?:[^\S\r\n]*+[^\r\n]+(?:\r\n?|\n)?)+")
# sentencex takes quadratic time on unspaced text, so a long block is first cut at sure stops.
_PIECE = re.compile(r".{2000,}?(?:[。！？]+[”’」』）]*|[a-z]{5}\. (?=[A-Z]))|.+")
_STOPS = tuple('.!?。！？"”')
_WRAP_WIDTHS = range(40, 133)


def split_sentences(text: str, language: str = "en") -> list[Sentence]:
    """Split at sentence ends, and at line ends unless the text is wrapped prose."""
    sentences = []
    for block in (_PARAGRAPH if _is_wrapped(text) else _LINE).finditer(text):
        flowing = block[0].replace("\r", " ").replace("\n", " ")
        for piece in _PIECE.finditer(flowing):
            offset = block.start() + piece.start()
            for found in get_sentence_boundaries(language, piece[0]):
                start, end = trim(text, offset + found["start_index"], offset + found["end_index"])
                if start < end:
                    sentences.append(Sentence(text[start:end], start=start))
    return sentences


def _is_wrapped(text: str) -> bool:
    """Wrapped lines break in mid-sentence, where the next word would no longer fit."""
    lines = [line.rstrip() for line in text[:20_000].splitlines()]
    breaks = [(line, after.split()[0]) for line, after in pairwise(lines) if line and after]
    if len(breaks) < 2:
        return False
    width = max(map(len, lines))
    full = sum(len(line) + 1 + len(word) > 0.9 * width for line, word in breaks)
    open_ended = sum(not line.endswith(_STOPS) and word[0].islower() for line, word in breaks)
    return width in _WRAP_WIDTHS and full >= 0.9 * len(breaks) and open_ended >= 0.4 * len(breaks)
