"""Working out a table's header and columns from its first rows."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tagger.errors import TaggerError
from tagger.formats.options import ReadOptions, column_number
from tagger.formats.records import TEXT_NAMES
from tagger.text.schemes import parse_tag
from tagger.text.tokens import is_mostly_unspaced

_TOKEN = re.compile(r"(?i)(word|token|char|form)s?|字|词|字符")
_TAG = re.compile(r"(?i)(ner[ _]?)?(tag|label)s?|ner|bio|iob2?|标签")
_SENTENCE = re.compile(r"(?i)(sent|doc|句|文档).*|.*(id|编号)")
_NUMBER = re.compile(r"[\d\W]+")
_TITLE_ROWS = 10

Rows = Iterable[tuple[int, list[str]]]
"""With their line numbers."""
_Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class TableLayout:
    names: list[str]
    first_row: int
    """How many rows the title and the header take."""
    text: int
    tag: int | None = None
    """None unless the table has a token a row."""
    sentence: Sequence[int] = ()
    """The columns that name a token's sentence, or its document."""
    counter: int | None = None
    """A column that numbers the tokens of each sentence."""
    unspaced: bool = False


def cells_in(cells: Sequence[str], layout: TableLayout) -> list[str]:
    width = len(layout.names)
    if any(map(str.strip, cells[width:])):
        raise TaggerError(
            "Found {count} cells where the table has {width}. "
            "Put quotation marks around a text that holds the separator.",
            count=len(cells),
            width=width,
        )
    return [*cells[:width], *[""] * (width - len(cells))]


def has_named_columns(rows: _Rows) -> bool:
    """And rows as wide as their header, which prose with commas does not have."""
    header = _named_header(rows)
    if header is None or len(rows[header]) < 2:
        return False
    body = rows[header + 1 :]
    return 2 * sum(len(row) == len(rows[header]) for row in body) >= len(body)


def find_table_layout(rows: _Rows, options: ReadOptions) -> TableLayout | None:
    widths = Counter(map(_width, rows))
    if not (widths := widths - Counter({0: widths[0]})):
        return None
    header = _named_header(rows, options.text_column)
    if header is None:
        # A title above the table fills fewer cells than its rows do.
        usual = widths.most_common(1)[0][0]
        first = next(n for n, row in enumerate(rows) if _width(row) >= min(usual, 2))
        header = first if _is_header(rows[first], rows[first + 1 :]) else None
    first_row = 0 if header is None else header + 1
    body = [row for row in rows[first_row:] if _width(row)]
    given = [] if header is None else rows[header]
    filled = _usual_width(body)
    if given:
        names = _names(given, max(_width(given), filled) if _width(given) > 1 else 1)
    else:
        names = _names(given, max(filled, Counter(map(len, body)).most_common(1)[0][0]))
    columns = [[row[n] for row in body if n < len(row)] for n in range(len(names))]

    tag = _choose(options.tag_column, names, _tag_columns(names, columns))
    if tag is None:
        named = [n for name in TEXT_NAMES for n, own in enumerate(names) if own.lower() == name]
        longest = sorted(range(len(names)), key=lambda n: -sum(map(_letters, columns[n])))
        named = [n for n in named if any(map(_letters, columns[n])) or not any(columns[n])]
        return TableLayout(
            names, first_row, _choose(options.text_column, names, named + longest) or 0
        )
    others = [n for n in range(len(names)) if n != tag]
    words = [n for n in others if _TOKEN.fullmatch(names[n])]
    named = [n for n in others if _SENTENCE.fullmatch(names[n])]
    lettered = [n for n in others if n not in named and any(map(_letters, columns[n]))]
    token = _choose(options.text_column, names, words + lettered) or 0
    likely = [n for n in others if n != token and (n in named or n < token)]
    sentence = [n for n in likely if _repeats(columns[n])]
    counter = next((n for n in likely if n not in sentence and _restarts(columns[n])), None)
    unspaced = is_mostly_unspaced(columns[token])
    return TableLayout(names, first_row, token, tag, sentence, counter, unspaced)


def _choose(choice: str | None, names: Sequence[str], likely: Sequence[int]) -> int | None:
    return column_number(choice, names) if choice else next(iter(likely), None)


def _width(row: Sequence[str]) -> int:
    return max((n for n, cell in enumerate(row, 1) if cell.strip()), default=0)


def _usual_width(rows: _Rows) -> int:
    return Counter(map(_width, rows)).most_common(1)[0][0] if len(rows) > 2 else 0


def _letters(cell: str) -> int:
    return 0 if _NUMBER.fullmatch(cell) else len(cell)


def _named_header(rows: _Rows, chosen: str | None = None) -> int | None:
    known = (*TEXT_NAMES, chosen.lower()) if chosen and not chosen.isdecimal() else TEXT_NAMES
    filled = [n for n, row in enumerate(rows) if _width(row)]
    for number in filled[:_TITLE_ROWS]:
        names = [cell.strip() for cell in rows[number]]
        is_text = any(name.lower() in known for name in names)
        is_tokens = any(map(_TOKEN.fullmatch, names)) and any(map(_TAG.fullmatch, names))
        above = (sum(bool(cell.strip()) for cell in row) for row in rows[:number])
        # "Data" may be a first token, with its tag beside it.
        below = zip(names, next((rows[n] for n in filled if n > number), ()), strict=False)
        if any(parse_tag(name) and parse_tag(cell) for name, cell in below) or "O" in names:
            return None
        if (is_text or is_tokens) and max(above, default=0) < max(2, _width(names)):
            return number if all(map(_could_be_a_name, names)) else None
    return None


def _could_be_a_name(cell: str) -> bool:
    return len(cell) <= 100 and not (len(cell.split()) > 2 and cell.endswith((".", "!")))


def _is_header(row: Sequence[str], below: _Rows) -> bool:
    """Short names, none of them a number or a tag, over a column of numbers or of longer texts."""
    names = [cell.strip() for cell in row if cell.strip()]
    if len(names) < 2:
        return False  # a short first text looks the same, and must not be lost
    if any(_NUMBER.fullmatch(name) or parse_tag(name) or name[-1] in ".!。！" for name in names):
        return False
    for n, name in enumerate(row):
        cells = [other[n] for other in below if n < len(other) and other[n].strip()]
        if cells and len(name) <= 30:
            if not any(map(_letters, cells)) or median(map(len, cells)) > 3 * len(name):
                return True
            if all(map(parse_tag, cells)):
                return True
    return False


def _names(header: Sequence[str], width: int) -> list[str]:
    names: dict[str, None] = {}
    for number in range(width):
        name = "".join(header[number : number + 1]).strip() or str(number + 1)
        while name in names:
            name += f" {number + 1}"
        names[name] = None
    return list(names)


def _tag_columns(names: Sequence[str], columns: _Rows) -> list[int]:
    """A column of texts' classes has no O, and no prefixes."""
    has_tokens, found = any(map(_TOKEN.fullmatch, names)), []
    for number, cells in enumerate(columns):
        tags = [cell.strip() for cell in cells]
        likely = sum(tag.isdecimal() or bool(parse_tag(tag)) for tag in tags) * 2 >= len(tags)
        is_named = has_tokens and bool(_TAG.fullmatch(names[number])) and (likely or "O" in tags)
        if is_named or ("O" in tags and 10 * sum(map(bool, map(parse_tag, tags))) > 9 * len(tags)):
            found.append((is_named, number))
    return [number for _, number in sorted(found, reverse=True)] if len(names) > 1 else []


def _repeats(cells: Sequence[str]) -> bool:
    """A sentence's name stands on several rows together, or only on its first."""
    same = sum(not cell or cell == before for before, cell in pairwise(cells))
    return any(cells) and 2 * same >= len(cells) - 1


def _restarts(cells: Sequence[str]) -> bool:
    return (
        bool(cells)
        and all(map(str.isdecimal, cells))
        and cells.count(cells[0]) > 1
        and cells[0] in ("0", "1")
    )
