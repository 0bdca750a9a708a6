"""Django's SQLite backend, with a process's writers in a queue.

Left to SQLite, a writer that finds the database busy sleeps for up to 100 ms, and may lose again.
"""

from functools import lru_cache
from threading import Lock
from typing import Any

from django.db.backends.sqlite3 import base

_LONGEST_REMEMBERED = 5000

_writing = Lock()


@lru_cache(512)
def _with_question_marks(query: str) -> str:
    return base.FORMAT_QMARK_REGEX.sub("?", query).replace("%%", "%")


class _Cursor(base.SQLiteCursorWrapper):
    """Django would rewrite the placeholders of the same few queries at every request."""

    def convert_query(self, query: str, *, param_names: Any = None) -> str:
        if param_names is None and len(query) < _LONGEST_REMEMBERED:
            return _with_question_marks(query)
        return super().convert_query(query, param_names=param_names)


class DatabaseWrapper(base.DatabaseWrapper):
    _has_turn = False

    def create_cursor(self, name: str | None = None) -> Any:
        return self.connection.cursor(_Cursor)

    def _start_transaction_under_autocommit(self) -> None:
        self._has_turn = _writing.acquire(timeout=self.settings_dict["OPTIONS"]["timeout"])
        try:
            super()._start_transaction_under_autocommit()  # type: ignore[misc]
        except BaseException:
            self._end_turn()
            raise

    def commit(self) -> None:
        super().commit()  # if it fails, Django rolls back
        self._end_turn()

    def rollback(self) -> None:
        try:
            super().rollback()
        finally:
            self._end_turn()

    def close(self) -> None:
        try:
            super().close()
        finally:
            self._end_turn()

    def _end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            _writing.release()
