"""CLUENER: `label` holds each label's phrases, and each phrase's places, with inclusive ends."""

from collections.abc import Iterator
from functools import partial

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import checked
from tagger.formats.labelling import settle
from tagger.formats.records import Record, as_list, meta_of, read_records, take_text
from tagger.formats.source import Source
from tagger.text.documents import Document, Sentence
from tagger.text.spans import Span


def claims(record: Record) -> bool:
    labels = record.get("label")
    return isinstance(labels, dict) and any(isinstance(one, dict) for one in labels.values())


def read(source: Source) -> Iterator[Document]:
    return read_records(source, partial(_document, source))


def _document(source: Source, record: Record) -> Document:
    text, labels = take_text(source, record), record.pop("label", None)
    spans = None if labels is None else settle(source, _spans(labels, text), text)
    return Document(text, [checked(Sentence(text, spans))], meta_of(record))


def _spans(labels: object, text: str) -> Iterator[Span]:
    if not isinstance(labels, dict) or not all(isinstance(one, dict) for one in labels.values()):
        raise TaggerError('"label" must hold the phrases of each label, and their places.')
    for label, phrases in labels.items():
        for phrase, places in phrases.items():
            for place in as_list(places, phrase):
                match place:
                    case [int(start), int(last)] if text[start : last + 1] == phrase:
                        yield Span(start, last + 1, label)
                    case _:
                        raise TaggerError(
                            "The text does not have {phrase} at {place}.",
                            phrase=quoted(phrase),
                            place=quoted(place),
                        )
