"""Dictionaries and rules from files: lists, tables, and spaCy's or Prodigy's patterns."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from os import PathLike
from pathlib import Path, PurePath

import orjson

from tagger.errors import TaggerError
from tagger.formats.archives import DAMAGED_ZIP, damaged_zip, opened_files
from tagger.formats.delimited import csv_rows
from tagger.formats.office import opened_sheets
from tagger.formats.options import ReadOptions
from tagger.formats.records import Record, read_records
from tagger.formats.report import Refusal, Report
from tagger.formats.source import File, Source
from tagger.formats.table_layout import Rows
from tagger.text.lexicon import MAX_ENTRIES, Entry, Lexicon, parse_entry
from tagger.text.rules import is_rule
from tagger.text.spans import clean_label

_PHRASE_NAMES = {"pattern", "phrase", "term", "word", "entity", "name", "text", "rule"}
_PHRASE_NAMES |= {"词", "词语", "词条", "短语", "实体", "名称", "规则"}
_LABEL_NAMES = {"label", "type", "tag", "category", "class", "entity_type", "entity type"}
_LABEL_NAMES |= {"标签", "类型", "类别", "实体类型"}
_SAMPLE, _HEADER_WITHIN = 2000, 5
_NUMBER = re.compile(r"[\d.,%eE+-]*\d[\d.,%]*")
_LABEL = r"(?P<label>[A-Z][A-Z_.-]+[A-Z])"
_WITH_FREQUENCY = re.compile(r"(?P<phrase>\S+) +\d+(?: +(?P<label>\w+))?")  # as jieba has it
_WITH_LABEL = (
    re.compile(rf"(?P<phrase>.*[^\s,;|，])\s*[ ,;|，]\s*{_LABEL}"),
    re.compile(rf"{_LABEL}[ ,;|，]\s*(?P<phrase>.+)"),
)


def read_lexicon(path: str | PathLike[str], label: str | None = None) -> Lexicon:
    """A file, folder or zip. Lines that name no label get `label`, or else their file's name."""
    with opened_files([(str(path), Path(path))]) as files:
        return Lexicon(entries_in(files, label))


def entries_in(files: Sequence[File], label: str | None) -> list[Entry]:
    every = chain.from_iterable(_read(file, label) for file in files if file.size)
    if entries := list(islice(every, MAX_ENTRIES + 1)):
        return entries
    raise TaggerError("There are no phrases or rules in these files.")


def _read(file: File, label: str | None) -> Iterator[Entry]:
    source, default = (
        Source(file, ReadOptions(), Report(strict=True)),
        label or PurePath(file.title).stem,
    )
    try:
        if file.suffix == ".xlsx":
            with opened_sheets(source) as sheets:
                for title, rows in sheets.items():
                    yield from _from_rows(
                        source, rows, label or (title if len(sheets) > 1 else default)
                    )
        elif file.suffix in (".json", ".jsonl") or source.head.lstrip().startswith('{"'):
            yield from read_records(source, lambda record: _from_record(record, default))
        elif file.suffix in (".csv", ".tsv"):
            yield from _from_rows(source, csv_rows(source), default)
        else:
            yield from _from_lines(source, label, default)
    except Refusal:
        raise
    except TaggerError as error:
        raise source.refusal(error) from None
    except DAMAGED_ZIP:
        raise source.refusal(damaged_zip()) from None


def _from_record(record: Record, default: str) -> Entry:
    fields = {name.lower(): value for name, value in record.items()}
    pattern = fields.get("pattern", fields.get("text"))
    if isinstance(pattern, list) and is_rule(written := orjson.dumps(pattern).decode()):
        pattern = written
    if not isinstance(pattern, str):
        raise TaggerError('Expected a record such as {"label": "LOC", "pattern": "Paris"}.')
    return _entry(pattern, str(fields.get("label") or default))


def _from_lines(source: Source, label: str | None, default: str) -> Iterator[Entry]:
    """A space or a comma sets a label off only where it does so in every line."""
    sample = [line.strip() for line in source.sample.values()]
    lines = ((n, line.strip()) for n, line in enumerate(source.raw_lines(), 1) if line.strip())
    is_chinese = 2 * sum(map(str.isascii, sample)) < len(sample)
    shapes = [*[_WITH_FREQUENCY] * is_chinese, *(() if label else _WITH_LABEL)]
    shape = next((shape for shape in shapes if all(map(shape.fullmatch, sample))), None)
    if shape is None or any("\t" in line for line in sample):
        return _from_rows(source, ((n, line.split("\t")) for n, line in lines), default)

    def entry(line: str) -> Entry:
        parts = shape.fullmatch(line)
        return (
            _entry(parts["phrase"], label or parts["label"] or default)
            if parts
            else _entry(line, default)
        )

    return source.each(lines, entry)


def _from_rows(source: Source, rows: Rows, default: str) -> Iterator[Entry]:
    filled = ((n, cells) for n, row in rows if any(cells := [cell.strip() for cell in row]))
    head = [row for row in islice(filled, _SAMPLE) if not row[1][0].startswith("sep=")]
    first, phrase, label = _layout([cells for _, cells in head])

    def entry(cells: list[str]) -> Entry:
        if label is None:
            return _entry(cells[phrase], default)
        if not "".join(cells[label : label + 1]):
            raise TaggerError("The row has no label. Add one, or remove the row.")
        return _entry(cells[phrase], cells[label])

    wanted = (row for row in chain(head[first:], filled) if "".join(row[1][phrase : phrase + 1]))
    return source.each(wanted, entry)


def _layout(rows: Sequence[list[str]]) -> tuple[int, int, int | None]:
    """The first row below any title and header, the phrases' column, and the labels'."""
    width = max(
        Counter(sum(map(bool, row)) for row in rows).items(),
        key=lambda one: one[::-1],
        default=(1, 0),
    )[0]
    first = next((n for n, row in enumerate(rows) if sum(map(bool, row)) >= width), 0)
    for number, row in enumerate(rows[:_HEADER_WITHIN]):
        phrase, label = _first(row, _PHRASE_NAMES), _first(row, _LABEL_NAMES)
        if label is not None and sum(map(bool, row)) > 1:
            others = (n for n in _worded(rows[number + 1 :]) if n != label)
            return number + 1, next(others, 0) if phrase is None else phrase, label
        if phrase is not None and number == first:
            return number + 1, phrase, None
    columns = _worded(rows[first:])
    if len(columns) < 2 or width < 2:
        return first, next(iter(columns), 0), None

    def likeness_to_labels(number: int) -> tuple[int, bool, int]:
        return -len(set(columns[number])), all(map(str.isupper, columns[number])), number

    label = max(columns, key=likeness_to_labels)
    return first, next(number for number in columns if number != label), label


def _first(names: Iterable[str], wanted: set[str]) -> int | None:
    return next(
        (
            number
            for number, name in enumerate(names)
            if {name.lower(), name.lower().removesuffix("s")} & wanted
        ),
        None,
    )


def _worded(rows: Sequence[list[str]]) -> dict[int, list[str]]:
    """The columns that hold more than numbers, such as ids and frequencies."""
    columns: dict[int, list[str]] = {}
    for row in rows:
        for number, cell in enumerate(row):
            columns.setdefault(number, []).extend([cell] if cell else [])
    return {n: cells for n, cells in columns.items() if not all(map(_NUMBER.fullmatch, cells))}


def _entry(pattern: str, label: str) -> Entry:
    return parse_entry(pattern, clean_label(label))
