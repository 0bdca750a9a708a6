"""Spanloop's JSONL: a record a line, with its text and its spans."""

from collections.abc import Iterable, Iterator
from functools import partial
from itertools import groupby

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import Piece, checked, gather, record_document
from tagger.formats.labelling import renamed, settle
from tagger.formats.options import WriteOptions
from tagger.formats.records import (
    Record,
    as_list,
    is_span_list,
    json_lines,
    meta_of,
    read_records,
    read_spans,
    take_text,
)
from tagger.formats.source import Source
from tagger.formats.writing import Entry, entries
from tagger.text.documents import Document, Sentence
from tagger.text.passages import split_passage
from tagger.text.spans import Range, Span, clean_label
from tagger.text.tasks import TASKS
from tagger.text.tokens import locate_words

_LAST_START = 2**53


def read(source: Source) -> Iterator[Document]:
    documents = read_records(source, partial(_document, source))
    for is_piece, run in groupby(documents, _is_piece):
        yield from gather(_pieces(run), source.options.part_length) if is_piece else run  # noqa: B031


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return json_lines(map(_record, entries(documents, options.per_document)))


def _record(entry: Entry) -> Record:
    sentence = entry.sentence
    record: Record = {"text": sentence.text}
    if sentence.spans is not None:
        record["spans"] = _dicts(sentence.spans)
    if sentence.task != "entities":
        record["task"] = sentence.task
    if sentence.known_labels is not None:
        record["known_labels"] = sorted(sentence.known_labels)
    if sentence.suggestions is not None:
        record["suggestions"] = _dicts(sentence.suggestions)
    if sentence.answers:
        record["answers"] = [
            {"annotator": name, "spans": _dicts(spans)} for name, spans in sentence.answers.items()
        ]
    if sentence.tokens:
        record["tokens"] = [sentence.text[start:end] for start, end in sentence.tokens]
    if entry.parts:
        record["sentences"] = [
            [s.start - sentence.start, s.end - sentence.start] for s in entry.parts
        ]
    record |= entry.about()
    if entry.opens:
        record["docstart"] = True
    return record


def _dicts(spans: Iterable[Span]) -> list[Record]:
    return [span.as_dict() for span in spans]


def _is_piece(document: Document) -> bool:
    return bool(document.name) and document.sentences[0].text == document.text


def _pieces(documents: Iterable[Document]) -> Iterator[Piece]:
    name, end = "", 0
    for one in documents:
        sentence = one.sentences[0]
        sentence.meta = one.meta or None
        opens = one.marked or one.name != name or one.offset < end
        name, end = one.name, one.offset + len(one.text)
        yield Piece(sentence, opens, name, one.marked, one.offset)


def _document(source: Source, record: Record) -> Document:
    text, spans = take_text(source, record), record.pop("spans", None)
    sentence = Sentence(text, tokens=read_tokens(record.pop("tokens", None), text))
    if spans is not None:
        sentence.spans = settle(source, read_spans(spans, "spans"), text)
    if not record and (sentence.spans is not None or spans is None):
        return record_document(source, sentence, {})
    _read_other_labels(source, record, sentence)
    ranges = _take_ranges(record, text)
    match record:
        case {"document": str(name), "start": int(offset)} if 0 <= offset < _LAST_START:
            del record["document"], record["start"]
        case _:
            name, offset = "", 0
    marked = bool(name and record.pop("docstart", False))
    if ranges is None and (name or (spans is not None and sentence.spans is None)):
        ranges = [(0, len(text))]  # it was a sentence, so it stays one
    if ranges is None:
        return record_document(source, sentence, meta_of(record))
    parts = [sentence] if ranges == [(0, len(text))] else split_passage(sentence, ranges)
    sentences = [checked(part) for part in parts or [sentence]]
    return Document(text, sentences, meta_of(record), marked, name, offset)


def _read_other_labels(source: Source, record: Record, sentence: Sentence) -> None:
    if record.get("task") in TASKS:
        sentence.task = record.pop("task")
    known = record.pop("known_labels", None)
    if known is not None and sentence.spans is not None:
        names = (renamed(source, clean_label(str(n))) for n in as_list(known, "known_labels"))
        sentence.known_labels = frozenset(filter(None, names))
    if record.get("suggestions") == [] or is_span_list(record.get("suggestions")):
        given = read_spans(record.pop("suggestions"), "suggestions")
        sentence.suggestions = settle(source, given, sentence.text)
    match record.get("answers"):
        case [{"annotator": _, "spans": _}, *_]:
            answers = dict(_answer(source, one, sentence.text) for one in record.pop("answers"))
            sentence.answers = None if source.options.ignore_labels else answers
    if sentence.spans is None and not source.options.ignore_labels:
        for key in ("label", "labels", "entities", "annotations"):
            if is_span_list(record.get(key)):
                raise TaggerError(
                    'The record has "{key}" but no "spans". Choose the format that the file is in.',
                    key=key,
                )


def _answer(source: Source, answer: object, text: str) -> tuple[str, list[Span]]:
    match answer:
        case {"annotator": str() | int() as name, "spans": spans} if name != "":
            return str(name), settle(source, read_spans(spans, "spans"), text) or []
    raise TaggerError(
        'An answer needs an "annotator" and "spans", not {item}.', item=quoted(answer)
    )


def _take_ranges(record: Record, text: str) -> list[Range] | None:
    ranges = []
    for item in listed if isinstance(listed := record.get("sentences"), list) else ():
        match item:
            case [int(start), int(end)] if 0 <= start < end <= len(text):
                ranges.append((start, end))
            case _:
                return None  # the user's own field, then
    if ranges:
        del record["sentences"]
    return ranges or None


def read_tokens(tokens: object, text: str) -> list[Range] | None:
    if tokens is None or tokens == []:
        return None
    words = []
    for token in as_list(tokens, "tokens"):
        match token:
            case str(word):
                words.append(word)
            case [int(start), int(end)] | {"start": int(start), "end": int(end)}:
                words.append(text[start:end])
            case {"text": str(word)}:
                words.append(word)
            case _:
                raise TaggerError("A token must be a string, not {token}.", token=quoted(token))
    return locate_words(words, text)
