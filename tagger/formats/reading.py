"""What every reader shares: its options, its limit and numbered lines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain

from tagger.errors import TaggerError
from tagger.text.documents import Sentence
from tagger.text.language import detect_language

MAX_SENTENCE_LENGTH = 100_000

Lines = Iterator[str]
"""A file's lines with their endings, read as they are asked for."""


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    language: str | None = None
    """Whose abbreviations to heed when raw text is split into sentences. None detects it."""
    ignore_labels: bool = False
    allowed_labels: frozenset[str] | None = None
    in_parts: bool = False
    """Whether a long text may come as several documents, so that it is never held whole."""


def splitting_language(options: ReadOptions, sample: Sequence[str]) -> str:
    """A few words are too few to tell a language by, so they are split as English."""
    enough = sum(map(len, sample)) >= 200
    return options.language or (detect_language(sample) if enough else "en")


def numbered(lines: Lines) -> Iterator[tuple[int, str]]:
    return enumerate((line.rstrip("\r\n") for line in lines), 1)


def peek(lines: Lines, count: int) -> tuple[dict[int, str], Lines]:
    """The first lines that are not blank, by number, and all the lines again."""
    taken: list[str] = []
    filled: dict[int, str] = {}
    while len(filled) < count and (line := next(lines, "")):
        taken.append(line)
        if line.strip():
            filled[len(taken)] = line.rstrip("\r\n")
    return filled, chain(taken, lines)


def check_sentence(sentence: Sentence, options: ReadOptions) -> Sentence:
    if len(sentence.text) > MAX_SENTENCE_LENGTH:
        raise TaggerError(
            "This sentence has {length} characters, and the limit is {limit}. Split it.",
            length=f"{len(sentence.text):,}",
            limit=f"{MAX_SENTENCE_LENGTH:,}",
        )
    if options.allowed_labels is not None:
        used = {span.label for span in sentence.spans or ()}.union(sentence.known_labels or ())
        if unknown := used - options.allowed_labels:
            raise TaggerError(
                'The label "{label}" is not one of {choices}. Add the label, or correct it.',
                label=min(unknown),
                choices=", ".join(sorted(options.allowed_labels)),
            )
    return sentence
