"""A CSV with a row for each entity, for a spreadsheet."""

import csv
from collections.abc import Iterable, Iterator
from io import StringIO
from itertools import chain

from tagger.formats.options import WriteOptions
from tagger.formats.records import json_text
from tagger.formats.writing import entries
from tagger.text.documents import Document

_HEADER = ("entity", "label", "start", "end", "sentence", "document", "metadata")
_FORMULA_STARTS = tuple("=+-@＝＋－＠")


def write(documents: Iterable[Document], options: WriteOptions) -> Iterator[str]:
    return csv_lines(chain([_HEADER], _rows(documents, options)))


def csv_lines(rows: Iterable[Iterable[str | int]]) -> Iterator[str]:
    """With the mark that makes Excel read UTF-8, and with no cell that it would run."""
    yield "\ufeff"
    line = StringIO()
    writer = csv.writer(line)
    for row in rows:
        writer.writerow(map(_as_text, row))
        yield line.getvalue()
        line.seek(0)
        line.truncate()


def _as_text(cell: str | int) -> str | int:
    is_risky = isinstance(cell, str) and (
        cell[:1] in ("\t", "\r") or cell.lstrip().startswith(_FORMULA_STARTS)
    )
    return f"'{cell}" if is_risky else cell


def _rows(documents: Iterable[Document], options: WriteOptions) -> Iterator[list[str | int]]:
    for entry in entries(documents):
        document, text = entry.document, entry.sentence.text
        shift = document.offset + entry.sentence.start if options.per_document else 0
        meta = json_text(entry.meta) if entry.meta else ""
        for span in entry.sentence.spans or ():
            place = span.start + shift, span.end + shift
            yield [text[span.start : span.end], span.label, *place, text, document.name, meta]
