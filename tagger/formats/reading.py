"""What every reader shares: its options, its limit and numbered lines."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tagger.errors import TaggerError
from tagger.text.documents import Sentence
from tagger.text.language import detect_language

MAX_SENTENCE_LENGTH = 100_000

# str.splitlines would also break at U+2028 and others, which a record may hold.
_LINE = re.compile(r"([^\r\n]*)(?:\r\n?|\n)|([^\r\n]+)")


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    language: str | None = None
    """Whose abbreviations to heed when raw text is split into sentences. None detects it."""
    ignore_labels: bool = False
    allowed_labels: frozenset[str] | None = None


def splitting_language(options: ReadOptions, sample: Sequence[str]) -> str:
    """A few words are too few to tell a language by, so they are split as English."""
    enough = sum(map(len, sample)) >= 200
    return options.language or (detect_language(sample) if enough else "en")


def numbered_lines(text: str) -> Iterator[tuple[int, str]]:
    for number, match in enumerate(_LINE.finditer(text), 1):
        yield number, match[1] or match[2] or ""


def line_at(text: str, offset: int) -> int:
    return text.count("\n", 0, offset) + 1


def check_sentence(sentence: Sentence, options: ReadOptions) -> Sentence:
    if len(sentence.text) > MAX_SENTENCE_LENGTH:
        raise TaggerError(
            f"This sentence has {len(sentence.text):,} characters, and the limit is "
            f"{MAX_SENTENCE_LENGTH:,}. Split it."
        )
    if options.allowed_labels is not None:
        used = {span.label for span in sentence.spans or ()}.union(sentence.known_labels or ())
        if unknown := used - options.allowed_labels:
            raise TaggerError(
                f'The label "{min(unknown)}" is not one of '
                f"{', '.join(sorted(options.allowed_labels))}. Add the label, or correct it."
            )
    return sentence
