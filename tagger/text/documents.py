"""What readers yield and writers take: documents, and the sentences in them."""

from dataclasses import dataclass, field
from typing import Any

from tagger.text.spans import Range, Span
from tagger.text.tokens import tokenize


@dataclass(slots=True)
class Sentence:
    text: str
    spans: list[Span] | None = None
    """None is "not labelled"; an empty list is "has no entities"."""
    tokens: list[Range] | None = None
    """The tokens that came with the file, if any did."""
    columns: list[list[str]] | None = None
    """For each of those tokens, the file's other columns."""
    start: int = 0
    """Where the sentence begins in its document."""
    known_labels: frozenset[str] | None = None
    """The labels that the spans are complete for; None is all of them."""

    def token_ranges(self) -> list[Range]:
        return self.tokens or tokenize(self.text)


@dataclass(slots=True)
class Document:
    text: str
    sentences: list[Sentence]
    meta: dict[str, Any] = field(default_factory=dict)
    marked: bool = False
    """Whether the file marked where this document starts, as CoNLL's -DOCSTART- does."""
