"""Excel's and Word's files."""

import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager
from copy import copy
from dataclasses import replace
from datetime import datetime, time
from itertools import islice
from typing import IO, Any

from tagger.errors import TaggerError
from tagger.formats import plain, tables
from tagger.formats.archives import open_zip
from tagger.formats.limits import MAX_HELD_BYTES, MAX_WORD_TEXT_BYTES, check_unpacked
from tagger.formats.options import NoSuchColumn
from tagger.formats.source import Source
from tagger.formats.table_layout import Rows
from tagger.text.documents import Document

_MOST_ROWS = 2**20  # Excel's own limit

# Of styles and extensions that it would drop on saving, which is never done.
warnings.filterwarnings("ignore", module="openpyxl")


def read_excel(source: Source) -> Iterator[Document]:
    with opened_sheets(source) as sheets:
        for title, rows in sheets.items():
            if len(sheets) == 1:
                yield from tables.read_rows(source, rows)
            else:
                yield from _one_of_several(source, title, rows)


@contextmanager
def opened_sheets(source: Source) -> Iterator[dict[str, Rows]]:
    """Every sheet that is not hidden. A formula gives the value that Excel last worked out."""
    from openpyxl import load_workbook

    def rows_of(sheet: Any) -> Rows:
        sheet.reset_dimensions()
        values = islice(sheet.iter_rows(values_only=True), _MOST_ROWS)
        yield from enumerate(([_shown(value) for value in row] for row in values), 1)

    with (
        _opened(source, "Excel") as content,
        closing(load_workbook(content, read_only=True, data_only=True)) as book,
    ):
        yield {one.title: rows_of(one) for one in book.worksheets if one.sheet_state == "visible"}


def _one_of_several(source: Source, title: str, rows: Rows) -> Iterator[Document]:
    """A sheet without the first one's column of texts is a lookup table, or notes."""
    sheet = copy(source)
    sheet.file = replace(source.file, name=f"{source.file.name} [{title}]")
    if column := source.facts.text_column:
        sheet.options = replace(source.options, text_column=column)
    try:
        for document in tables.read_rows(sheet, rows):
            document.meta.setdefault("sheet", title)
            yield document
    except NoSuchColumn:
        sheet.note("sheets", about_labels=False)


def _shown(value: object) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    if isinstance(value, bool):
        return str(value).upper()
    return "" if value is None else str(value).replace("_x000D_", "\r")


def read_word(source: Source) -> Iterator[Document]:
    """A line for each paragraph, in tables and text boxes too, with tracked changes accepted."""
    import docx
    from docx.oxml.ns import qn

    with _opened(source, "Word", MAX_WORD_TEXT_BYTES) as content:
        body = docx.Document(content).element.body
        source.note("other", len(body.xpath(".//w:footnoteReference | .//w:endnoteReference")))
        # A text box is saved twice, and moved text in both its places.
        for double in body.xpath(".//*[local-name()='Fallback'] | .//w:moveFrom | .//w:del"):
            double.getparent().remove(double)
        lines = {paragraph: list[str]() for paragraph in body.iter(qn("w:p"))}
        for run in body.iter(qn("w:r")):
            lines[next(run.iterancestors(qn("w:p")))].append(run.text)
    return plain.read_lines(source, ("".join(runs) + "\n" for runs in lines.values()))


@contextmanager
def _opened(source: Source, program: str, most_xml: int = MAX_HELD_BYTES) -> Iterator[IO[bytes]]:
    with open_zip(source.file) as archive:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
    check_unpacked(sum(sizes.values()), MAX_HELD_BYTES)
    check_unpacked(sum(size for name, size in sizes.items() if name.endswith(".xml")), most_xml)
    with source.file.open() as content:
        try:
            yield content
        except TaggerError:
            raise
        except Exception as error:  # these libraries raise whatever their parsers meet
            raise TaggerError(
                "The file is damaged ({reason}). Save it again in {program}.",
                reason=type(error).__name__,
                program=program,
            ) from error
