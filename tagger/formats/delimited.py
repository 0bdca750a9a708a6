"""CSV and TSV: from their text to a table's rows."""

import csv
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from typing import Any

from tagger.errors import LineError, TaggerError
from tagger.formats.limits import MAX_RECORD_LENGTH
from tagger.formats.source import Source
from tagger.formats.table_layout import (
    Rows,
    has_named_columns,
)
from tagger.formats.tables import read_rows
from tagger.messages import Message
from tagger.text.documents import Document

_SEPARATORS = ",\t;|"
_STATED_SEPARATOR = re.compile(r"sep=(.)\s*")

csv.field_size_limit(MAX_RECORD_LENGTH)


def recognise(source: Source) -> bool:
    """By a header that names the columns. Without one, prose with commas would pass."""
    rows = _sample(source, _separator(source))
    return has_named_columns(rows)


def read(source: Source) -> Iterator[Document]:
    return read_rows(source, csv_rows(source))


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


def csv_rows(source: Source) -> Rows:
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
