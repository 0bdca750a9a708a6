"""Working out a CoNLL file's separator and columns from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain

from tagger.formats.options import ReadOptions, column_number
from tagger.text.schemes import parse_tag
from tagger.text.tokens import is_mostly_unspaced

DOCSTART = "-DOCSTART-"

# A lone "#" is also a token, so a comment has more to it than a row's tag.
NAMED_COMMENT = re.compile(r"#\s*([\w.]+(?: \w+)?) = ")

_SEPARATORS = ("\t", " ", ",", ";", "|")
_FEW_TAGS, _MOST_TAGS = 30, 300
_SPACES = re.compile(r"[ \t]+")


@dataclass(frozen=True)
class Layout:
    separator: str
    width: int
    token_column: int
    tag_column: int | None
    """None in a file of bare tokens."""
    bare_labels: bool = False
    """Tags are PER and O, with no B- or I-."""
    token_tags: bool = False
    """Each tag is its token's own, such as a part of speech."""
    unspaced: bool = False
    ignored_column: int | None = None
    """A model's tags beside the gold, as conlleval takes them."""
    inner_column: int | None = None
    """Entities that lie inside others."""


def split_row(line: str, separator: str) -> list[str]:
    # Elsewhere a quotation mark is a token like any other.
    if separator not in " \t" or (line.startswith('"') and line.endswith('"') and '"\t"' in line):
        return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    if separator == "\t" and "\t" in line:
        return [cell.strip(" ") or cell for cell in line.strip("\t").rstrip("\t ").split("\t")]
    return _SPACES.split(line.strip(" \t"))


def split_rows(lines: Sequence[str], layout: Layout) -> list[list[str]]:
    """Most sentences need no more than a plain split."""
    rows = [line.split(layout.separator) for line in lines]
    tidy = layout.separator.join(lines).split() == list(chain.from_iterable(rows))
    if tidy and layout.separator in " \t" and not lines[0].startswith('"'):
        return rows
    rows = [split_row(line, layout.separator) for line in lines]
    for line, cells in zip(lines, rows, strict=True):
        if len(cells) == layout.width - 1 and line[0] == " ":
            cells.insert(0, " ")  # the token is itself a space
    return rows


def find_layout(lines: Iterable[str], options: ReadOptions) -> Layout | None:
    """The layout under which most lines are a token and a tag, if there is one."""
    lines = [row for row in lines if not (row.startswith(DOCSTART) or NAMED_COMMENT.match(row))]
    for separator in _SEPARATORS:
        content = [line for line in lines if line.strip(separator)]
        rows = [split_row(line, separator) for line in content if separator in line]
        if not rows or 2 * len(rows) < len(content):
            continue
        width = Counter(map(len, rows)).most_common(1)[0][0]
        columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
        names = [str(number) for number in range(1, width + 1)]
        if options.tag_column:
            tag_column: int | None = column_number(options.tag_column, names)
        elif options.task == "tags":
            tag_column = _token_tag_column(columns)
        else:
            chunks = (n for n, cells in enumerate(columns) if n and "NP" in _labels(cells))
            tag_column = next(chunks, None) if options.task == "chunks" else None
            tag_column = tag_column or _tag_column(columns, len(content))
        if tag_column is None:
            continue
        if options.text_column:
            token_column = column_number(options.text_column, names)
        else:
            token_column = int(tag_column == 0 or (tag_column > 1 and _counts_tokens(columns[0])))
        if token_column >= width:
            continue
        beside = [] if options.task == "tags" else columns[tag_column : tag_column + 2]
        return Layout(
            separator,
            width,
            token_column,
            tag_column,
            bare_labels=not any(_labels(columns[tag_column])),
            token_tags=options.task == "tags",
            unspaced=is_mostly_unspaced(columns[token_column]),
            ignored_column=tag_column + 1 if len(beside) == 2 and _is_prediction(*beside) else None,
            inner_column=tag_column + 1 if len(beside) == 2 and _is_inner_level(*beside) else None,
        )
    return None


def _tag_column(columns: Sequence[Sequence[str]], lines: int) -> int | None:
    width = len(columns)
    for number in reversed(range(width) if width == 2 else range(1, width)):
        if 2 * sum(parse_tag(cell) is not None for cell in columns[number]) >= lines:
            pair = columns[number - 1 : number + 1]
            if number < 2 or not (_is_inner_level(*pair) or _is_prediction(*pair)):
                return number
    return None


def _token_tag_column(columns: Sequence[Sequence[str]]) -> int | None:
    """The last column of a few short names that are not BIO."""
    for number in reversed(range(1, len(columns))):
        cells, names = columns[number], set(columns[number])
        is_few = len(names) <= min(_MOST_TAGS, max(_FEW_TAGS, len(cells) // 3))
        is_bio = any(_labels(cells)) and 2 * sum(map(bool, map(parse_tag, cells))) > len(cells)
        is_filler = names <= {"_", "-", "O", "-X-"} or all(map(str.isdecimal, names))
        if is_few and not (is_bio or is_filler):
            return number
    return None


def _labels(column: Sequence[str]) -> list[str | None]:
    return [tag and tag.label for tag in map(parse_tag, column)]


def _is_prediction(gold: Sequence[str], column: Sequence[str]) -> bool:
    labelled = [pair for pair in zip(_labels(gold), _labels(column), strict=True) if pair[0]]
    return 2 * sum(first == second for first, second in labelled) > len(labelled)


def _is_inner_level(before: Sequence[str], column: Sequence[str]) -> bool:
    """Corpora with nested entities give the outer ones, and then a sparse column of inner ones."""
    outer, inner = (list(filter(None, _labels(cells))) for cells in (before, column))
    all_tags = all(map(parse_tag, before[1:]))
    # Chunks cover most tokens, and entities do not.
    is_sparse = (
        "NP" not in outer and "O" in before and (not inner or 3 * before.count("O") > len(before))
    )
    return all_tags and is_sparse and 4 * len(inner) < len(outer)


def _counts_tokens(column: Sequence[str]) -> bool:
    return column[0] in ("0", "1") and sum(map(str.isdecimal, column)) > 0.9 * len(column)
