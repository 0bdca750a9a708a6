"""What a user may say about a file. Whatever is left out is worked out, or has a safe default."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from tagger.errors import TaggerError, quoted
from tagger.formats.limits import MAX_RECORD_LENGTH
from tagger.text.spans import clean_label
from tagger.text.tasks import Task

Unit = Literal["code-points", "utf-16"]


@dataclass(frozen=True)
class ReadOptions:
    format: str | None = None
    encoding: str | None = None
    text_column: str | None = None
    """The column or field of the texts or tokens: its name, or its number from 1."""
    tag_column: str | None = None
    tag_names: Sequence[str] = ()
    """What the integer tags 0, 1, 2… stand for."""
    label_map: Mapping[str, str] = field(default_factory=dict)
    """New names for labels. An empty name drops the label's spans."""
    offsets: Unit | None = None
    """What doccano's and Label Studio's offsets count, where that cannot be told."""
    empty: Literal["gold", "unlabelled"] | None = None
    """What a doccano or brat record without spans is."""
    task: Task | None = None
    """Which labels to read. None is entities, unless a record of Spanloop's says otherwise."""
    language: str | None = None
    """Whose abbreviations to heed when raw text is split into sentences. None detects it."""
    ignore_labels: bool = False
    allowed_labels: frozenset[str] | None = None
    part_length: int = MAX_RECORD_LENGTH
    """A longer document comes in parts, so that it is never held whole."""


@dataclass(frozen=True)
class WriteOptions:
    scheme: str = "BIO"
    per_document: bool = False
    """A record a document, with offsets that count from its start, and not a record a sentence."""
    characters: bool = False
    """A token a character."""
    separator: Literal["tab", "space"] = "tab"
    two_columns: bool = False
    """Whether CoNLL drops the columns that it came with between the token and the tag."""


class NoSuchColumn(TaggerError):
    pass


def column_number(choice: str, names: Sequence[str]) -> int:
    """Where the column that a user has named or numbered is, from 0."""
    folded = [name.strip().lower() for name in names]
    if choice.strip().lower() in folded:
        return folded.index(choice.strip().lower())
    if choice in map(str, range(1, len(names) + 1)):
        return int(choice) - 1
    raise NoSuchColumn(
        "There is no column {column}. Choose from {choices}.",
        column=quoted(choice),
        choices=", ".join(names[:50]),
    )


def split_names(text: str) -> list[str]:
    return [name.strip() for name in re.split(r"[,，、\n]", text) if name.strip()]


def read_tag_names(text: str) -> list[str]:
    """With commas between them, or as Python prints a list."""
    return [name.strip("\"' ") for name in split_names(text.strip("[] "))]


def read_label_map(pairs: Iterable[str]) -> dict[str, str]:
    """From such as "per=PER", or "MISC=" to drop a label."""
    label_map = {}
    for pair in pairs:
        old, equals, new = pair.partition("=")
        if not equals:
            raise TaggerError("Write {pair} as OLD=NEW, or as OLD= to drop it.", pair=quoted(pair))
        label_map[clean_label(old)] = new.strip()
    return label_map
