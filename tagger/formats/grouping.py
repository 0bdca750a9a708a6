"""Bringing together the records that several annotators made of one text."""

import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing

import orjson

from tagger.formats.records import Record

Copies = list[tuple[str, Record]]
"""One record as each annotator has it."""


def grouped(records: Iterable[tuple[object, int, str, Record]]) -> Iterator[tuple[int, Copies]]:
    """From keys, lines, annotators and records; a key of None stands alone. They wait on disk."""
    with closing(sqlite3.connect("")) as store:
        store.execute("CREATE TABLE copies (key, line, copy)")
        store.executemany(
            "INSERT INTO copies VALUES (?, ?, ?)",
            (
                (number if key is None else orjson.dumps(key), line, orjson.dumps(copy).decode())
                for number, (key, line, *copy) in enumerate(records)
            ),
        )
        for _, line, copies in store.execute(
            "SELECT min(rowid), line, group_concat(copy) FROM copies GROUP BY key ORDER BY 1"
        ):
            yield line, list(map(tuple, orjson.loads(f"[{copies}]")))
