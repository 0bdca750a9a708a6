"""Dictionaries and rules from files: lists, tables, and spaCy's or Prodigy's patterns."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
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


@dataclass(frozen=True)
class _Naming:
    """What is known of the labels before a file is read."""

    chosen: str | None
    default: str
    known: Collection[str]
    """In lower case."""

    def fits(self, phrases: Sequence[str], labels: Sequence[str], in_columns: bool) -> bool:
        """With no header to say so, whether these are labels, and not surnames or countries."""
        if all(label.casefold() in self.known for label in labels):
            return True
        if self.chosen or self.default.casefold() in self.known:
            return False
        is_code = (label.isupper() or label.islower() for label in labels)
        are_codes = all(is_code) and not all(map(str.isupper, phrases))
        return are_codes or (in_columns and 2 * len(set(labels)) <= len(labels) + 1)


def entries_in(
    files: Sequence[File], label: str | None, known: Collection[str] = ()
) -> list[Entry]:
    """`known` has the labels in use, in lower case."""
    every = chain.from_iterable(
        _read(file, _Naming(label, label or PurePath(file.title).stem, known))
        for file in files
        if file.size
    )
    if entries := list(islice(every, MAX_ENTRIES + 1)):
        return entries
    raise TaggerError("There are no phrases or rules in these files.")


def _read(file: File, naming: _Naming) -> Iterator[Entry]:
    source = Source(file, ReadOptions(), Report(strict=True))
    try:
        if file.suffix == ".xlsx":
            with opened_sheets(source) as sheets:
                for title, rows in sheets.items():
                    by_sheet = len(sheets) > 1 and not naming.chosen
                    own = replace(naming, default=title) if by_sheet else naming
                    yield from _from_rows(source, rows, own)
        elif file.suffix in (".json", ".jsonl") or source.head.lstrip().startswith('{"'):
            yield from read_records(source, lambda record: _from_record(record, naming.default))
        elif file.suffix in (".csv", ".tsv"):
            yield from _from_rows(source, csv_rows(source), naming)
        else:
            yield from _from_lines(source, naming)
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
        pattern = _as_phrase(pattern) or written
    if not isinstance(pattern, str):
        raise TaggerError('Expected a record such as {"label": "LOC", "pattern": "Paris"}.')
    return _entry(pattern, str(fields.get("label") or default))


def _as_phrase(pattern: Sequence[object]) -> str | None:
    """Prodigy writes plain terms as token patterns, and phrases match far quicker."""
    words = []
    for part in pattern:
        match list(part.items()) if isinstance(part, dict) else None:
            case [("lower" | "LOWER", str(word))] if word.isalnum() and word.islower():
                words.append(word)
            case _:
                return None
    return " ".join(words)


def _from_lines(source: Source, naming: _Naming) -> Iterator[Entry]:
    """A space or a comma sets a label off only where it does so in every line."""
    sample = [line.strip() for line in source.sample.values()]
    lines = ((n, line.strip()) for n, line in enumerate(source.raw_lines(), 1) if line.strip())

    def fits(shape: re.Pattern[str]) -> bool:
        found = [parts for line in sample if (parts := shape.fullmatch(line))]
        if len(found) < len(sample):
            return False
        if shape is _WITH_FREQUENCY:
            return 2 * sum(map(str.isascii, sample)) < len(sample)
        return naming.fits([one["phrase"] for one in found], [one["label"] for one in found], False)

    shape = next(filter(fits, (_WITH_FREQUENCY, *_WITH_LABEL)), None)
    if shape is None or any("\t" in line for line in sample):
        return _from_rows(source, ((n, line.split("\t")) for n, line in lines), naming)

    def entry(line: str) -> Entry:
        if not (parts := shape.fullmatch(line)):
            return _entry(line, naming.default)
        is_overruled = naming.chosen and shape is _WITH_FREQUENCY  # those are parts of speech
        return _entry(parts["phrase"], (not is_overruled and parts["label"]) or naming.default)

    return source.each(lines, entry)


def _from_rows(source: Source, rows: Rows, naming: _Naming) -> Iterator[Entry]:
    filled = ((n, cells) for n, row in rows if any(cells := [cell.strip() for cell in row]))
    head = [row for row in islice(filled, _SAMPLE) if not row[1][0].startswith("sep=")]
    first, phrase, label = _layout([cells for _, cells in head], naming)

    def entry(cells: list[str]) -> Entry:
        if label is None:
            return _entry(cells[phrase], naming.default)
        if not "".join(cells[label : label + 1]):
            raise TaggerError("The row has no label. Add one, or remove the row.")
        return _entry(cells[phrase], cells[label])

    wanted = (row for row in chain(head[first:], filled) if "".join(row[1][phrase : phrase + 1]))
    return source.each(wanted, entry)


def _layout(rows: Sequence[list[str]], naming: _Naming) -> tuple[int, int, int | None]:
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
    phrase = next(number for number in columns if number != label)
    if naming.fits(columns[phrase], columns[label], True):
        return first, phrase, label
    if naming.chosen or naming.default.casefold() in naming.known:
        return first, next(iter(columns)), None
    raise TaggerError(
        "No column looks like labels. Name the columns phrase and label, or choose a label."
    )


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
