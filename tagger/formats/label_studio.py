"""Label Studio's JSON, with a task a record, and its JSON-MIN, with an annotation a record."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice

from tagger.errors import TaggerError, quoted
from tagger.formats.assembly import record_document
from tagger.formats.labelling import free_name, settle, settle_answers
from tagger.formats.offsets import Offsets
from tagger.formats.options import WriteOptions
from tagger.formats.records import (
    TEXT_NAMES,
    Record,
    as_list,
    json_array,
    meta_of,
    numbered_records,
    read_records,
    read_spans,
    take_text,
)
from tagger.formats.source import Source
from tagger.formats.writing import Entry, entries
from tagger.text.documents import Document, Sentence
from tagger.text.spans import Span

_BOOKKEEPING = ("annotator", "annotation_id", "created_at", "updated_at", "lead_time")


def claims(record: Record) -> bool:
    return isinstance(record.get("data"), dict)


def claims_min(record: Record) -> bool:
    return "spans" not in record and ("annotation_id" in record or bool(_region_keys(record)))


def read(source: Source) -> Iterator[Document]:
    return read_records(source, partial(_task, source, Offsets(source)))


def read_min(source: Source) -> Iterator[Document]:
    return read_rows(source, numbered_records(source))


def read_rows(source: Source, rows: Iterable[tuple[int, Record]]) -> Iterator[Document]:
    """Of JSON-MIN or of the CSV export, where a task's annotations follow one another."""

    def task_of(item: tuple[int, Record]) -> object:
        _, row = item
        return (row["id"], row.get("text")) if "id" in row and "annotator" in row else object()

    tasks = (list(own) for _, own in groupby(rows, task_of))
    numbered = ((own[0][0], [row for _, row in own]) for own in tasks)
    return source.each(numbered, partial(_rows, source, Offsets(source)))


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return json_array(map(_written_task, entries(documents, options.per_document)))


def write_min(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    numbered = enumerate(entries(documents, options.per_document), 1)
    return json_array(_written_row(number, entry) for number, entry in numbered)


def _task(source: Source, offsets: Offsets, task: Record) -> Document:
    data = task.get("data")
    if not isinstance(data, dict):
        raise TaggerError('A task needs "data" that holds its text.')
    sentence = Sentence(_take_text(source, data))
    given = _objects(task.get("annotations") or task.get("completions"), "annotations")
    done = [one for one in given if not (one.get("was_cancelled") or one.get("skipped"))]
    source.note("cancelled", len(given) - len(done) + len(_objects(task.get("drafts"), "drafts")))
    answers: dict[str, Iterable[Span]] = {}
    for one in [one for one in done if one.get("ground_truth")] or done:
        person = one.get("completed_by", len(answers) + 1)
        name = person.get("email") or person.get("id") if isinstance(person, dict) else person
        answers[free_name(name, answers)] = _result(source, offsets, one, sentence.text)
    settle_answers(source, sentence, answers)
    if not done:
        # An export may give only the predictions' ids, and the prediction is then not here.
        for one in _objects(task.get("predictions"), "predictions")[-1:]:
            spans = _result(source, offsets, one, sentence.text)
            sentence.suggestions = settle(source, spans, sentence.text)
            source.note("predictions", "result" in one)
    about: Record = {key: task[key] for key in ("id", "meta") if key in task}
    return record_document(source, sentence, meta_of(about) | meta_of(data))


def _objects(value: object, name: str) -> list[Record]:
    items = as_list(value or [], name)
    if strays := [item for item in items if not isinstance(item, dict | int)]:
        raise TaggerError("{item} is not one of the {name}.", item=quoted(strays[0]), name=name)
    return [item if isinstance(item, dict) else {} for item in items]


def _result(source: Source, offsets: Offsets, annotation: Record, text: str) -> Iterable[Span]:
    regions = []
    for item in _objects(annotation.get("result"), "result"):
        match item:
            case {"value": {"start": _, "labels": [_, *_]} as region}:
                regions.append(region)
            case {"value": {"start": _, "labels": []}}:
                source.note("unnamed")
            case _:
                source.note("relations" if item.get("type") == "relation" else "other")
    return _spans(offsets, regions, text)


def _spans(offsets: Offsets, regions: Sequence[Record], text: str) -> Iterator[Span]:
    """A region may belong to another field, or to a file that the task only links to."""
    phrases = [region.get("text") for region in regions]
    spans = iter(offsets.spans(read_spans(regions, "result"), text, phrases))
    for region, phrase in zip(regions, phrases, strict=True):
        for span in islice(
            spans, len(labels) if isinstance(labels := region.get("labels"), list) else 1
        ):
            if isinstance(phrase, str) and _letters(phrase) != _letters(
                text[span.start : span.end]
            ):
                raise TaggerError(
                    "The text does not have {phrase} at {place}.",
                    phrase=quoted(phrase),
                    place=[span.start, span.end],
                )
            yield span


def _letters(phrase: str) -> str:
    """Label Studio writes a line break in a phrase as a backslash and an n."""
    return "".join(phrase.replace("\\n", "").split())


def _rows(source: Source, offsets: Offsets, rows: list[Record]) -> Document:
    sentence, answers = Sentence(_take_text(source, rows[0])), dict[str, Iterable[Span]]()
    for row in rows:
        regions = [one for key in _region_keys(row) for one in _objects(row.pop(key), key)]
        if regions or row.get("annotation_id") not in (None, ""):
            named = [region for region in regions if region.get("labels") != []]
            source.note("unnamed", len(regions) - len(named))
            answers[free_name(row.get("annotator"), answers)] = _spans(
                offsets, named, sentence.text
            )
    settle_answers(source, sentence, answers)
    rest = {key: value for key, value in rows[0].items() if key not in _BOOKKEEPING}
    return record_document(source, sentence, meta_of(rest))


def _region_keys(row: Record) -> list[str]:
    """A project names its own field of spans."""
    keys = []
    for key, value in row.items():
        match value:
            case [{"start": _, "labels": _}, *_]:
                keys.append(key)
    return keys


def _take_text(source: Source, data: Record) -> str:
    """A project names its own field of text too."""
    texts = [
        key for key, value in data.items() if isinstance(value, str) and key not in _BOOKKEEPING
    ]
    if len(texts) == 1 and texts[0] not in TEXT_NAMES and not source.options.text_column:
        return str(data.pop(texts[0]))
    return take_text(source, data)


def _regions(spans: Iterable[Span], text: str) -> list[Record]:
    return [
        {"start": s.start, "end": s.end, "text": text[s.start : s.end], "labels": [s.label]}
        for s in spans
    ]


def _written_task(entry: Entry) -> Record:
    sentence = entry.sentence
    task: Record = {"data": {"text": sentence.text} | entry.about()}
    control = {"from_name": "label", "to_name": "text", "type": "labels"}
    for key, spans in (("annotations", sentence.spans), ("predictions", sentence.suggestions)):
        if spans is not None:
            task[key] = [
                {"result": [control | {"value": r} for r in _regions(spans, sentence.text)]}
            ]
    return task


def _written_row(number: int, entry: Entry) -> Record:
    sentence = entry.sentence
    row: Record = {"text": sentence.text, "annotation_id": "" if sentence.spans is None else number}
    if sentence.spans:
        row["label"] = _regions(sentence.spans, sentence.text)
    return row | entry.about()
