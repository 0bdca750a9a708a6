"""Working out a CoNLL file's separator and columns from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from tagger.text.schemes import parse_tag
from tagger.text.tokens import is_mostly_unspaced

DOCSTART = "-DOCSTART-"

# A lone "#" is also a token, so a comment has more to it than a row's tag.
NAMED_COMMENT = re.compile(r"#\s*[\w.]+(?: \w+)? = ")

_SEPARATORS = ("\t", " ", ",", ";", "|")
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
    unspaced: bool = False


def split_row(line: str, separator: str) -> list[str]:
    # Elsewhere a quotation mark is a token like any other.
    if separator not in " \t" or (line.startswith('"') and line.endswith('"') and '"\t"' in line):
        return next(csv.reader([line[: csv.field_size_limit()]], delimiter=separator), [])
    if separator == "\t" and "\t" in line:
        return [cell.strip(" ") or cell for cell in line.strip("\t").rstrip("\t ").split("\t")]
    return _SPACES.split(line.strip(" \t"))


def find_layout(lines: Sequence[str]) -> Layout | None:
    """The layout under which most lines are a token and a tag, if there is one."""
    lines = [line for line in lines if not line.startswith(DOCSTART)]
    lines = [line for line in lines if not NAMED_COMMENT.match(line)]
    for separator in _SEPARATORS:
        content = [line for line in lines if line.strip(separator)]
        rows = [split_row(line, separator) for line in content if separator in line]
        if not rows:
            continue
        width = Counter(map(len, rows)).most_common(1)[0][0]
        columns = list(zip(*(row for row in rows if len(row) == width), strict=True))
        for tag_column in reversed(range(width) if width == 2 else range(1, width)):
            tags = [parse_tag(cell) for cell in columns[tag_column]]
            valid = [tag for tag in tags if tag is not None]
            if 2 * len(valid) >= len(content):
                if tag_column > 1 and _is_inner_level(*columns[tag_column - 1 : tag_column + 1]):
                    continue
                token_column = int(
                    tag_column == 0 or (tag_column > 1 and _counts_tokens(columns[0]))
                )
                bare_labels = not any(tag.label for tag in valid)
                unspaced = is_mostly_unspaced(columns[token_column])
                return Layout(separator, width, token_column, tag_column, bare_labels, unspaced)
    return None


def _is_inner_level(before: Sequence[str], column: Sequence[str]) -> bool:
    """Corpora with nested entities give the outer ones, and then a sparse column of inner ones."""
    outer, inner = (
        [tag.label for cell in cells if (tag := parse_tag(cell)) and tag.label]
        for cells in (before, column)
    )
    all_tags = all(map(parse_tag, before[1:]))
    return all_tags and "NP" not in outer and 4 * len(inner) < len(outer) and "O" in before


def _counts_tokens(column: Sequence[str]) -> bool:
    return column[0] in ("0", "1") and sum(map(str.isdecimal, column)) > 0.9 * len(column)
