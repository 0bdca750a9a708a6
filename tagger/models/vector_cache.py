"""Encoded sentences on disk, so that memory stays small and a restart encodes nothing again."""

import sqlite3
import time
from collections.abc import Iterable
from pathlib import Path
from threading import Lock

MAX_BYTES = 4 * 2**30

# Uses have a table of their own, so that noting one rewrites no vectors.
_SCHEMA = """
    PRAGMA page_size = 8192;
    PRAGMA journal_mode = WAL;
    PRAGMA synchronous = NORMAL;
    PRAGMA foreign_keys = ON;
    CREATE TABLE IF NOT EXISTS uses (id INTEGER PRIMARY KEY, key BLOB UNIQUE, at REAL);
    CREATE INDEX IF NOT EXISTS oldest ON uses (at);
    CREATE TABLE IF NOT EXISTS vectors (
        id INTEGER PRIMARY KEY REFERENCES uses ON DELETE CASCADE, data BLOB
    );
"""
_SIZE = """
    SELECT (page_count - freelist_count) * page_size
    FROM pragma_page_count, pragma_freelist_count, pragma_page_size
"""


class VectorCache:
    """Past its cap, it drops what was used longest ago. Threads and processes may share it."""

    def __init__(self, max_bytes: int = MAX_BYTES) -> None:
        self._max_bytes = max_bytes
        self._lock = Lock()
        self._database = _connect("")  # a temporary file, which goes with the process

    def keep_in(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        with self._lock:
            self._database = _connect(folder / "vectors.sqlite3")

    def get(self, keys: Iterable[bytes]) -> Iterable[tuple[bytes, bytes]]:
        """Those of the keys that are held, each with its data."""
        used = []
        for key in keys:
            with self._lock:
                query = "SELECT id, data FROM uses JOIN vectors USING (id) WHERE key = ?"
                row = self._database.execute(query, [key]).fetchone()
            if row:
                used.append((time.time(), row[0]))
                yield key, row[1]
        with self._lock, self._database as database:
            database.executemany("UPDATE uses SET at = ? WHERE id = ?", used)

    def put(self, key: bytes, data: bytes) -> None:
        with self._lock, self._database as database:
            use = database.execute("REPLACE INTO uses VALUES (NULL, ?, ?)", [key, time.time()])
            database.execute("INSERT INTO vectors VALUES (?, ?)", [use.lastrowid, data])
            oldest = "DELETE FROM uses WHERE id = (SELECT id FROM uses ORDER BY at LIMIT 1)"
            while database.execute(_SIZE).fetchone()[0] > self._max_bytes:
                if not database.execute(oldest).rowcount:
                    break


def _connect(path: Path | str) -> sqlite3.Connection:
    database = sqlite3.connect(path, timeout=60, check_same_thread=False)
    database.executescript(_SCHEMA)
    return database


vector_cache = VectorCache()
