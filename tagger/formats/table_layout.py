"""Working out a table's header and columns from its first rows."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from tagger.formats.options import ReadOptions, column_number
from tagger.formats.records import TEXT_NAMES
from tagger.text.schemes import parse_tag
from tagger.text.tokens import is_mostly_unspaced

_TOKEN = re.compile(r"(?i)(word|token|char|form)s?|字|词|字符")
_TAG = re.compile(r"(?i)(ner[ _]?)?(tag|label)s?|ner|bio|iob2?|标签")
_SENTENCE = re.compile(r"(?i)(sent|句).*|id")
_NUMBER = re.compile(r"[\d\W]+")
_TITLE_ROWS = 10

_Rows = Sequence[Sequence[str]]


@dataclass(frozen=True)
class TableLayout:
    names: list[str]
    first_row: int
    """How many rows the title and the header take."""
    text: int
    tag: int | None = None
    """None unless the table has a token a row."""
    sentence: int | None = None
    unspaced: bool = False


def has_named_columns(rows: _Rows) -> bool:
    header = _named_header(rows)
    return header is not None and len(rows[header]) > 1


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
    names = _names(given, max(_width(given), _usual_width(body)) if given else max(widths))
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
    sentences = [n for n in others if _SENTENCE.fullmatch(names[n]) and _repeats(columns[n])]
    lettered = [n for n in others if n not in sentences and any(map(_letters, columns[n]))]
    token = _choose(options.text_column, names, words + lettered) or 0
    if not given:
        sentences = [n for n in range(token) if _repeats(columns[n])]
    sentence = next((n for n in sentences if n != token), None)
    return TableLayout(names, first_row, token, tag, sentence, is_mostly_unspaced(columns[token]))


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
        if (is_text or is_tokens) and max(above, default=0) < max(2, _width(names)):
            return number
    return None


def _is_header(row: Sequence[str], below: _Rows) -> bool:
    """Short names, none of them a number or a tag, over a column of numbers or of longer texts."""
    names = [cell.strip() for cell in row if cell.strip()]
    if any(_NUMBER.fullmatch(name) or parse_tag(name) or name[-1] in ".!?。！？" for name in names):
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
        is_named = has_tokens and bool(_TAG.fullmatch(names[number]))
        if is_named or ("O" in tags and 10 * sum(map(bool, map(parse_tag, tags))) > 9 * len(tags)):
            found.append((is_named, number))
    return [number for _, number in sorted(found, reverse=True)] if len(names) > 1 else []


def _repeats(cells: Sequence[str]) -> bool:
    """A sentence's name stands on several rows together, or only on its first."""
    same = sum(not cell or cell == before for before, cell in pairwise(cells))
    return any(cells) and 2 * same >= len(cells) - 1
