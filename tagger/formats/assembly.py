"""Making documents: of a text that has to be split, or of sentences that come one by one."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from tagger.errors import TaggerError
from tagger.formats.source import PassedOver, Source
from tagger.text.documents import MAX_SENTENCE_LENGTH, Document, Sentence
from tagger.text.passages import split_passage
from tagger.text.sentences import split_sentences

_WIDEST_GAP = 100


def checked(sentence: Sentence) -> Sentence:
    if len(sentence.text) > MAX_SENTENCE_LENGTH:
        raise TaggerError(
            "This sentence has {length} characters, and the limit is {limit}. Split it.",
            length=f"{len(sentence.text):,}",
            limit=f"{MAX_SENTENCE_LENGTH:,}",
        )
    if not sentence.text.strip():
        raise PassedOver("The record has no text.")
    return sentence


def record_document(source: Source, record: Sentence, meta: dict[str, Any]) -> Document:
    """A record with spans or tokens stays one sentence, unless it is too long for one."""
    is_raw = record.spans is None and record.tokens is None and record.suggestions is None
    if is_raw or len(record.text) > MAX_SENTENCE_LENGTH:
        return Document(record.text, in_sentences(source, record), meta)
    return Document(record.text, [checked(record)], meta)


def in_sentences(source: Source, passage: Sentence) -> list[Sentence]:
    sentences = split_sentences(passage.text, source.language_of(passage.text))
    if passage.spans is not None or passage.tokens or passage.suggestions:
        sentences = split_passage(passage, [(one.start, one.end) for one in sentences])
    return [checked(sentence) for sentence in sentences or [passage]]


class Piece(NamedTuple):
    """A sentence of a format that gives one at a time."""

    sentence: Sentence
    opens: bool
    """Whether a new document begins here."""
    name: str = ""
    marked: bool = False
    start: int | None = None
    """Its place in the document, if the file says. Otherwise it goes on a new line."""


def gather(pieces: Iterable[Piece], part_length: int) -> Iterator[Document]:
    """A document that is long, or has a wide gap, comes in parts."""
    document, parts, end = Document("", []), list[str](), 0
    for piece in pieces:
        sentence, stated = piece.sentence, piece.start
        if piece.opens or not parts:
            start = stated or 0
        else:
            start = end + 1 if stated is None or stated < end else stated
        if (
            piece.opens
            or start - end > _WIDEST_GAP
            or end - document.offset > part_length
            or not parts
        ):
            name = piece.name if piece.opens or not parts else document.name
            if parts:
                yield _finished(document, parts)
            document, parts = Document("", [], {}, piece.marked, name, start), []
        else:
            parts.append("\n" if stated is None else " " * (start - end))
        parts.append(sentence.text)
        sentence.start, end = start - document.offset, start + len(sentence.text)
        document.sentences.append(sentence)
    if parts:
        yield _finished(document, parts)


def _finished(document: Document, parts: list[str]) -> Document:
    document.text = "".join(parts)
    shared = document.sentences[0].meta
    if shared and all(sentence.meta == shared for sentence in document.sentences):
        document.meta = shared
        for sentence in document.sentences:
            sentence.meta = None
    return document
