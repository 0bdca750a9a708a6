"""What readers yield and writers take: documents, and the sentences in them."""

from dataclasses import dataclass, field, replace
from typing import Any

from tagger.text.spans import Range, Span
from tagger.text.tasks import Task
from tagger.text.tokens import tokenize

MAX_SENTENCE_LENGTH = 100_000
NO_CONTEXT = ("", "")

_CONTEXT_CHARACTERS = 160


@dataclass(slots=True)
class Sentence:
    text: str
    spans: list[Span] | None = None
    """None is "not labelled"; an empty list is "has no entities"."""
    tokens: list[Range] | None = None
    """The tokens that came with the file, if any did."""
    columns: dict[str, list[str]] | None = None
    """The file's other columns by name, each with a cell for each of those tokens."""
    start: int = 0
    """Where the sentence begins in its document."""
    known_labels: frozenset[str] | None = None
    """The labels that the spans are complete for; None is all of them."""
    context: tuple[str, str] = field(default=NO_CONTEXT, compare=False)
    """The document's text just before and after the sentence, for recipes that read it."""
    suggestions: list[Span] | None = None
    """Spans that are not gold, such as a model's."""
    answers: dict[str, list[Span]] | None = None
    """Each annotator's own spans."""
    meta: dict[str, Any] | None = None
    """What the file says of this sentence, and not of all its document."""
    task: Task = "entities"
    """With "tags", a token outside the spans is unknown, since every token has some tag."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)

    def token_ranges(self) -> list[Range]:
        return self.tokens or tokenize(self.text)


@dataclass(slots=True)
class Document:
    text: str
    sentences: list[Sentence]
    meta: dict[str, Any] = field(default_factory=dict)
    marked: bool = False
    """Whether the file marked where this document starts, as CoNLL's -DOCSTART- does."""
    name: str = ""
    """Empty where the document is one sentence and no more."""
    offset: int = 0
    """Where this text begins in the named document, if it is only a part of that."""


def in_context(document: Document) -> list[Sentence]:
    return [with_context(sentence, document.text) for sentence in document.sentences]


def with_context(sentence: Sentence, document_text: str) -> Sentence:
    start, end = sentence.start, sentence.end
    before = document_text[max(0, start - _CONTEXT_CHARACTERS) : start]
    after = document_text[end : end + _CONTEXT_CHARACTERS]
    context = " ".join(before.split()), " ".join(after.split())
    return sentence if context == sentence.context else replace(sentence, context=context)
