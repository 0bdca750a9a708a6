"""doccano's JSONL in its five shapes, and its zip of a file for each annotator."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from pathlib import PurePosixPath

from tagger.formats.assembly import checked, record_document
from tagger.formats.grouping import Copies, grouped
from tagger.formats.labelling import settle_answers
from tagger.formats.offsets import Offsets, has_astral
from tagger.formats.options import WriteOptions
from tagger.formats.records import (
    Record,
    as_list,
    is_span_list,
    json_lines,
    meta_of,
    numbered_records,
    read_spans,
    take_text,
)
from tagger.formats.source import Source
from tagger.formats.writing import entries
from tagger.text.documents import Document, Sentence

_SPAN_KEYS = ("label", "labels", "entities", "annotations", "ents")
# Our own spans again, so that reading them needs no guess unless they have been edited since.
_STATED = "in_code_points"


def claims(record: Record) -> bool:
    return "spans" not in record and _span_key(record) is not None


def is_sure_of(record: Record) -> bool:
    """Whatever its metadata looks like."""
    match record.get("label") or record.get("labels"):
        case [[_, _, _], *_]:
            return "spans" not in record
    return False


def read(source: Source) -> Iterator[Document]:
    return source.each(_copies(source), partial(document_of, source, Offsets(source)))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    for entry in entries(documents, options.per_document):
        text, spans = entry.sentence.text, entry.sentence.spans
        # doccano's import fails unless all records have the same fields of metadata.
        meta = meta_of(entry.about())
        record: Record = {"text": text, "meta": meta}
        if spans is not None:
            record["label"] = [[span.start, span.end, span.label] for span in spans]
        if spans and has_astral(text):
            meta[_STATED] = record["label"]
        yield from json_lines([record])


def _span_key(record: Record) -> str | None:
    for key in _SPAN_KEYS:
        if key in record and is_span_list(record[key]):
            return key
    return next((key for key in _SPAN_KEYS if record.get(key) == []), None)


def _copies(source: Source) -> Iterator[tuple[int, Copies]]:
    if not source.file.partners:
        return ((line, [("", record)]) for line, record in numbered_records(source))
    partners = [Source(file, source.options, source.report) for file in source.file.partners]
    return grouped(
        (
            (record["id"], record.get("text", record.get("data"))) if "id" in record else None,
            line,
            PurePosixPath(one.file.name).stem,
            record,
        )
        for one in (source, *partners)
        for line, record in numbered_records(one)
    )


def document_of(source: Source, offsets: Offsets, copies: Copies) -> Document:
    record = copies[0][1]
    sentence, meta = Sentence(take_text(source, record)), record.get("meta")
    stated = meta.pop(_STATED, None) if isinstance(meta, dict) else None
    given, is_labelled = defaultdict(list), False
    for annotator, copy in copies:
        key = _span_key(copy) or next(
            (k for k in _SPAN_KEYS if isinstance(copy.get(k), list)), None
        )
        is_labelled |= key is not None
        for item in as_list(copy.pop(key), key) if key else ():
            user = item.get("user", annotator) if type(item) is dict else annotator
            given[str(user)].append(item)
        if isinstance(copy.get("relations"), list):
            source.note("relations", len(copy.pop("relations")))
    for unused in ("Comments", "annotation_approver"):
        if not record.get(unused, True):
            del record[unused]
    if not is_labelled:
        return record_document(source, sentence, meta_of(record))
    # Every annotator's file lists every text, so no spans beside a colleague's is no answer.
    answers = {
        name: offsets.spans(
            read_spans(items, "label"), sentence.text, _phrases(items), items == stated
        )
        for name, items in (given or {"": []}).items()
    }
    settle_answers(source, sentence, answers)
    if numbered := sum(span.label.isdecimal() for span in sentence.spans or ()):
        source.note("label ids", numbered)
    if source.options.ignore_labels:
        return Document(sentence.text, [checked(sentence)], meta_of(record))
    return record_document(source, sentence, meta_of(record))


def _phrases(items: Sequence[object]) -> list[object]:
    return [item.get("text") for item in items if type(item) is dict]
