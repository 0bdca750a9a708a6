"""Prodigy's JSONL, in which only an accepted record is gold."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import record_document
from tagger.formats.jsonl import read_tokens
from tagger.formats.labelling import settle
from tagger.formats.options import WriteOptions
from tagger.formats.records import Record, json_lines, meta_of, read_records, read_spans, take_text
from tagger.formats.source import PassedOver, Source
from tagger.formats.writing import Entry, entries, tokens_for
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import tokens_touched


def claims(record: Record) -> bool:
    return record.get("answer") in ("accept", "reject", "ignore") or "_input_hash" in record


def read(source: Source) -> Iterator[Document]:
    return read_records(source, partial(_document, source))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return json_lines(_record(one, options) for one in entries(documents, options.per_document))


def _document(source: Source, record: Record) -> Document:
    sentence, answer = Sentence(take_text(source, record)), record.pop("answer", None)
    if answer not in (None, "accept") and not source.options.ignore_labels:
        raise PassedOver("Its answer is {answer}, so it is not gold.", answer=quoted(answer))
    with suppress(TaggerError):  # word pieces need not cover the text, and spans do not need them
        sentence.tokens = read_tokens(record.pop("tokens", None), sentence.text)
    given = record.pop("spans", None)
    if given is not None or answer:
        spans = settle(source, read_spans(given or [], "spans"), sentence.text)
        # Accepting one span says nothing about the rest of the sentence.
        if answer and not record.get("_is_binary") and record.get("_view_id") != "ner":
            sentence.spans = spans
        else:
            sentence.suggestions = spans
            source.note("predictions")
    if isinstance(record.get("relations"), list):
        source.note("relations", len(record.pop("relations")))
    return record_document(source, sentence, meta_of(record))


def _record(entry: Entry, options: WriteOptions) -> Record:
    sentence = entry.sentence
    text, tokens = sentence.text, tokens_for(sentence, options)
    record: Record = {"text": text}
    record["tokens"] = [
        {
            "text": text[start:end],
            "start": start,
            "end": end,
            "id": n,
            "ws": text[end : end + 1] == " ",
        }
        for n, (start, end) in enumerate(tokens)
    ]
    if (spans := sentence.suggestions if sentence.spans is None else sentence.spans) is not None:
        touched = [tokens_touched(span, tokens) for span in spans]
        record["spans"] = [
            span.as_dict() | {"token_start": own.start, "token_end": own.stop - 1}
            for span, own in zip(spans, touched, strict=True)
        ]
    if sentence.spans is not None:
        record["answer"] = "accept"
    return record | entry.about()
