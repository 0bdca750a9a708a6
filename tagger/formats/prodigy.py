"""Prodigy's JSONL, in which only an accepted record is gold."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import record_document
from tagger.formats.grouping import Copies, grouped
from tagger.formats.jsonl import read_tokens
from tagger.formats.labelling import free_name, settle, settle_answers
from tagger.formats.options import WriteOptions
from tagger.formats.records import (
    Record,
    json_lines,
    meta_of,
    numbered_records,
    read_spans,
    sample_records,
    take_text,
)
from tagger.formats.source import PassedOver, Source
from tagger.formats.writing import Entry, entries, tokens_for
from tagger.text.documents import Document, Sentence
from tagger.text.schemes import tokens_touched
from tagger.text.spans import Span

# In the others, accepting one span or a class says nothing about the rest of the sentence.
_VIEWS_OF_ALL_SPANS = (None, "ner_manual", "spans_manual", "relations", "review", "blocks")


def claims(record: Record) -> bool:
    return record.get("answer") in ("accept", "reject", "ignore") or "_input_hash" in record


def read(source: Source) -> Iterator[Document]:
    numbered = source.each(
        ((n, (n, one)) for n, one in numbered_records(source)), partial(_kept, source)
    )
    if not any(map(_annotator, sample_records(source))):
        return source.each(((n, [("", one)]) for n, one in numbered), partial(_document, source))
    keyed = (
        (
            (one.get("_input_hash"), one.get("text")) if _annotator(one) else None,
            n,
            _annotator(one),
            one,
        )
        for n, one in numbered
    )
    return source.each(grouped(keyed), partial(_document, source))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return json_lines(_record(one, options) for one in entries(documents, options.per_document))


def _annotator(record: Record) -> str:
    return str(record.get("_annotator_id") or record.get("_session_id") or "")


def _kept(source: Source, numbered: tuple[int, Record]) -> tuple[int, Record]:
    answer = numbered[1].get("answer")
    if answer not in (None, "accept") and not source.options.ignore_labels:
        raise PassedOver("Its answer is {answer}, so it is not gold.", answer=quoted(answer))
    return numbered


def _document(source: Source, copies: Copies) -> Document:
    record = copies[0][1]
    sentence, answers = Sentence(take_text(source, record)), dict[str, Iterable[Span]]()
    with suppress(TaggerError):  # word pieces need not cover the text, and spans do not need them
        sentence.tokens = read_tokens(record.pop("tokens", None), sentence.text)
    for annotator, copy in copies:
        given, view = copy.pop("spans", None), copy.get("_view_id")
        is_whole = view in _VIEWS_OF_ALL_SPANS and not copy.get("_is_binary")
        if copy.pop("answer", None) and is_whole:
            answers[free_name(annotator, answers)] = read_spans(given or [], "spans")
        elif given:
            sentence.suggestions = settle(source, read_spans(given, "spans"), sentence.text)
            source.note("predictions")
        if isinstance(copy.get("relations"), list):
            source.note("relations", len(copy.pop("relations")))
    settle_answers(source, sentence, answers)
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
