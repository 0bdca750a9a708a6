"""A table's rows as documents, whether they are from CSV or from Excel."""

import json
import re
from ast import literal_eval
from collections.abc import Iterator
from contextlib import suppress
from copy import copy
from dataclasses import replace
from functools import partial
from itertools import chain, islice, repeat

from tagger.errors import TaggerError
from tagger.formats import doccano, huggingface, label_studio, token_tables
from tagger.formats.offsets import Offsets
from tagger.formats.records import Record, is_span_list, parse_json
from tagger.formats.source import Source
from tagger.formats.table_layout import Rows, TableLayout, cells_in, find_table_layout
from tagger.text.documents import Document

_SAMPLE_ROWS = 500
_SPAN_COLUMNS = ("spans", "label", "labels", "entities")
_LIST_ITEM = re.compile(r"""'(?:\\.|[^'\\])*+'|"(?:\\.|[^"\\])*+"|\d+""")
_PYTHON_TO_JSON = str.maketrans("()'", '[]"')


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
        yield from token_tables.read_rows(source, layout, chain(body, rows))


def _record(layout: TableLayout, row: tuple[int, list[str]]) -> tuple[int, Record]:
    record: Record = {}
    for number, (name, cell) in enumerate(zip(layout.names, cells_in(row[1], layout), strict=True)):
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
