"""Tables: a text a row, or a token a row. Excel's sheets are read here too."""

import csv
import json
import re
from ast import literal_eval
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from io import StringIO
from itertools import chain, islice, repeat
from typing import Any

from tagger.errors import LineError, TaggerError, quoted
from tagger.formats import doccano, huggingface, label_studio
from tagger.formats.assembly import checked
from tagger.formats.labelling import name_tags, read_tag, settle, spans_of_tags
from tagger.formats.limits import MAX_RECORD_LENGTH
from tagger.formats.offsets import Offsets
from tagger.formats.records import Record, is_span_list, parse_json
from tagger.formats.source import Source
from tagger.formats.table_layout import TableLayout, find_table_layout, has_named_columns
from tagger.messages import Message
from tagger.text.documents import MAX_SENTENCE_LENGTH, Document, Sentence
from tagger.text.tokens import join_words

Rows = Iterable[tuple[int, list[str]]]

_SAMPLE_ROWS = 500
_SEPARATORS = ",\t;|"
_STATED_SEPARATOR = re.compile(r"sep=(.)\s*")
_SPAN_COLUMNS = ("spans", "label", "labels", "entities")
_LIST_ITEM = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|\d+""")
_PYTHON_TO_JSON = str.maketrans("()'", '[]"')

csv.field_size_limit(MAX_RECORD_LENGTH)


def recognise(source: Source) -> bool:
    """By a header that names the columns. Without one, prose with commas would pass."""
    rows = _sample(source, _separator(source))
    return has_named_columns(rows)


def read_csv(source: Source) -> Iterator[Document]:
    return read_rows(source, _csv_rows(source))


def read_rows(source: Source, rows: Rows) -> Iterator[Document]:
    rows = iter(rows)
    sample = list(islice(rows, _SAMPLE_ROWS))
    if len(sample) > 1 and huggingface.claims(
        dict(zip(sample[0][1], map(_listed, sample[1][1]), strict=False))
    ):
        names = sample[0][1]
        listed = (
            (n, dict(zip(names, map(_listed, cells), strict=False)))
            for n, cells in chain(sample[1:], rows)
            if any(cells)
        )
        yield from huggingface.read_numbered(source, listed)
        return
    layout = find_table_layout([cells for _, cells in sample], source.options)
    if layout is None:
        return
    body = sample[layout.first_row :]
    example = next((cells for _, cells in body if len(cells) >= len(layout.names)), [])
    if not source.facts.columns:
        source.facts.columns = dict(zip(layout.names, chain(example, repeat("")), strict=False))
        source.facts.text_column = layout.names[layout.text]
        source.facts.tag_column = "" if layout.tag is None else layout.names[layout.tag]
    if layout.tag is None:
        filled = (row for row in chain(body, rows) if any(map(str.strip, row[1])))
        # A table's own columns have been chosen already.
        inner = copy(source)
        inner.options = replace(source.options, text_column=layout.names[layout.text])
        records = source.each(((n, (n, row)) for n, row in filled), partial(_record, layout))
        if {"annotation_id", "annotator"} <= set(layout.names):
            yield from label_studio.read_rows(inner, records)
        else:
            copies = ((line, [("", record)]) for line, record in records)
            yield from source.each(copies, partial(doccano.document_of, inner, Offsets(source)))
    else:
        sentences = _token_rows(chain(body, rows), layout)
        yield from source.each(sentences, partial(_tagged, source, layout))


def _sample(source: Source, separator: str) -> list[list[str]]:
    rows = list[list[str]]()
    with suppress(csv.Error):
        rows += islice(csv.reader(StringIO(source.head, newline=""), delimiter=separator), 200)
    return [cells for cells in rows if any(cells)]


def _separator(source: Source) -> str:
    """The one that most rows have the same number of."""
    if stated := _STATED_SEPARATOR.match(source.head):
        return stated[1] if stated[1] in _SEPARATORS else ","

    def evenness(separator: str) -> tuple[bool, int, int]:
        rows = _sample(source, separator)
        widths = Counter(len(cells) for cells in rows if len(cells) > 1)
        width, count = widths.most_common(1)[0] if widths else (0, 0)
        return has_named_columns(rows), count if 5 * count >= 3 * len(rows) else 0, width

    best = max(_SEPARATORS, key=evenness)
    return best if any(evenness(best)[:2]) else "\t" if source.file.suffix == ".tsv" else ","


def _is_bare(source: Source) -> bool:
    """Tab-separated files often leave quotation marks as they are, and not in pairs."""
    try:
        rows = csv.reader(source.raw_lines(), delimiter="\t", strict=True)
        return any("\n" in cell and "\t" in cell for row in rows for cell in row)
    except csv.Error:
        return True


def _csv_rows(source: Source) -> Rows:
    separator = _separator(source)
    quoting: Any = csv.QUOTE_NONE if separator == "\t" and _is_bare(source) else csv.QUOTE_MINIMAL
    reader = csv.reader(
        source.raw_lines(), delimiter=separator, quoting=quoting, strict=True, skipinitialspace=True
    )
    line = 1
    while True:
        try:
            yield line, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            problem = Message("The row's quotation marks do not pair up ({reason}).", reason=error)
            if reader.line_num > line:  # it has swallowed other rows
                raise LineError(line, problem) from None
            source.reject(TaggerError(problem), line)
        line = reader.line_num + 1


def _cells(cells: Sequence[str], layout: TableLayout) -> list[str]:
    width = len(layout.names)
    if any(map(str.strip, cells[width:])):
        raise TaggerError(
            "Found {count} cells where the table has {width}. "
            "Put quotation marks around a text that holds the separator.",
            count=len(cells),
            width=width,
        )
    return [*cells[:width], *[""] * (width - len(cells))]


def _record(layout: TableLayout, row: tuple[int, list[str]]) -> tuple[int, Record]:
    record: Record = {}
    for number, (name, cell) in enumerate(zip(layout.names, _cells(row[1], layout), strict=True)):
        if number != layout.text and (spans := _spans_in(name, cell)) is not None:
            record["label"] = spans
        elif cell or number == layout.text:
            record.setdefault(name, cell)
    return row[0], record


def _spans_in(name: str, cell: str) -> object:
    """As JSON, or as pandas writes a list."""
    if cell == "[]":
        return [] if name.lower() in _SPAN_COLUMNS else None
    if not cell.startswith(("[[", "[(", "[{")):
        return None
    for written in (cell, cell.translate(_PYTHON_TO_JSON)):
        with suppress(TaggerError):
            return spans if is_span_list(spans := parse_json(written)) else None
    return None


def _listed(cell: str) -> object:
    """A list of tokens or tags as pandas or NumPy writes it, and otherwise the cell."""
    if cell[:1] + cell[-1:] == "[]" and not _LIST_ITEM.sub("", cell[1:-1]).strip(", \n"):
        with suppress(ValueError, SyntaxError):
            return parse_json(json.dumps([literal_eval(item) for item in _LIST_ITEM.findall(cell)]))
    return cell


def _token_rows(rows: Rows, layout: TableLayout) -> Iterator[tuple[int, Rows]]:
    """A sentence ends where its name changes, its count starts again or, with neither, at a gap."""
    sentence, current, first = list[tuple[int, list[str]]](), dict[int, str](), None
    for line, cells in rows:
        filled = {n: cell.strip() for n, cell in enumerate(cells) if cell.strip()}
        names = {n: filled[n] for n in layout.sentence if n in filled}
        count = filled.get(-1 if layout.counter is None else layout.counter)
        first = first or count
        ends = not names.items() <= current.items() or (count is not None and count == first)
        if sentence and (ends or not (filled or layout.sentence)):
            yield sentence[0][0], sentence
            sentence = []
        current |= names
        if filled:
            sentence.append((line, cells))
        if len(sentence) > MAX_SENTENCE_LENGTH:
            raise LineError(line, Message("Put a blank line after each sentence."))
    if sentence:
        yield sentence[0][0], sentence


def _tagged(source: Source, layout: TableLayout, rows: Rows) -> Document:
    table, tag_column = [], layout.tag or 0
    for line, row in rows:
        try:
            table.append(cells := _cells(row, layout))
            if not cells[layout.text]:
                raise TaggerError(
                    "Found no token in {row}. Add it or remove the line.", row=quoted(",".join(row))
                )
            if not (source.options.ignore_labels or cells[tag_column].isdecimal()):
                read_tag(cells[tag_column])
        except TaggerError as error:
            raise LineError(line, error.message) from None
    columns = [list(column) for column in zip(*table, strict=True)]
    words = [cell.strip(" ") or cell for cell in columns[layout.text]]
    text, tokens = join_words(words, unspaced_file=layout.unspaced)
    used = (layout.text, layout.tag, layout.counter, *layout.sentence)
    others = {str(n + 1): cells for n, cells in enumerate(columns) if n not in used}
    sentence = checked(Sentence(text, None, tokens, others or None))
    tags = name_tags(source, [cell.strip() for cell in columns[tag_column]])
    sentence.spans = settle(source, spans_of_tags(tags, tokens), text)
    meta = {layout.names[n]: columns[n][0] for n in layout.sentence if columns[n][0]}
    return Document(text, [sentence], meta)
