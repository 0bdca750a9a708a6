"""Queries that are compiled once. Django takes far longer to write one than a database to run it.

This reaches into Django's compiler, which is why the project stays on one minor version.
"""

from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime, timedelta
from functools import lru_cache, wraps
from itertools import count
from typing import Any, ParamSpec, TypeVar

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.models import Model, QuerySet

Arguments = ParamSpec("Arguments")
Row = TypeVar("Row")

_LONGEST_LIST = 32
_FIRST_STAND_IN = 2_000_000_000


def prepared(build: Callable[Arguments, QuerySet[Any, Row]]) -> Callable[Arguments, list[Row]]:
    """Make a function that builds a queryset return its rows.

    Positional arguments may only be compared with columns, and of a model only the id is there.
    They are numbers, texts, times, models, or lists of those. Keywords may shape the query.
    """

    @lru_cache(maxsize=64)
    def plan(vendor: str, kinds: tuple[Any, ...], keywords: tuple[Any, ...]) -> _Plan:
        numbers = count(_FIRST_STAND_IN)
        stand_ins = [_stand_in(kind, numbers) for kind in kinds]
        return _Plan(build(*stand_ins, **dict(keywords)), [*_values(stand_ins)])

    @wraps(build)
    def run(*given: Arguments.args, **shaping: Arguments.kwargs) -> list[Row]:
        if not all(map(_is_usual, given)):
            return list(build(*given, **shaping))
        vendor, kinds = connections[DEFAULT_DB_ALIAS].vendor, tuple(map(_kind_of, given))
        return plan(vendor, kinds, tuple(shaping.items())).rows([*_values(given)])

    return run


def first_of(rows: Sequence[Row]) -> Row | None:
    return rows[0] if rows else None


class _Plan:
    def __init__(self, queryset: Any, stand_ins: list[object]) -> None:
        queryset._known_related_objects = {}  # or rows would point to the stand-ins
        self._queryset, self._compiler = queryset, queryset.query.get_compiler(DEFAULT_DB_ALIAS)
        self._sql, self._constants = self._compiler.as_sql()
        if not all(value in self._constants for value in stand_ins):
            raise TypeError(f"A positional argument is not a parameter of: {self._sql}")
        self._places = [stand_ins.index(c) if c in stand_ins else None for c in self._constants]
        converters = self._compiler.get_converters([column for column, *_ in self._compiler.select])
        self._compiler.get_converters = lambda _: converters

    def rows(self, values: list[object]) -> list[Any]:
        pairs = zip(self._places, self._constants, strict=True)
        parameters = [constant if place is None else values[place] for place, constant in pairs]
        compiler = _with(
            self._compiler,
            connection=connections[DEFAULT_DB_ALIAS],  # each thread has its own
            as_sql=lambda: (self._sql, parameters),
        )
        query = _with(self._queryset.query, get_compiler=lambda *_, **__: compiler)
        return list(self._queryset._iterable_class(_with(self._queryset, _query=query)))


def _with(original: Any, **changes: object) -> Any:
    """A shallow copy. `copy` would have a queryset fetch its rows."""
    changed = object.__new__(type(original))
    changed.__dict__ = original.__dict__ | changes
    return changed


def _is_usual(value: object) -> bool:
    """Django has its own ways with nulls, empty lists and numbers that no column can hold."""
    if isinstance(value, list):
        return 0 < len(value) <= _LONGEST_LIST and all(map(_is_usual, value))
    return abs(value) < 2**63 if isinstance(value, int) else value is not None


def _kind_of(value: object) -> Any:
    # `__class__` sees through the lazy object that a request's user is.
    return tuple(map(_kind_of, value)) if isinstance(value, list) else value.__class__


def _stand_in(kind: Any, numbers: Iterator[int]) -> Any:
    if isinstance(kind, tuple):
        return [_stand_in(item, numbers) for item in kind]
    number = next(numbers)
    if issubclass(kind, Model):
        return kind.from_db(DEFAULT_DB_ALIAS, [kind._meta.pk.attname], [number])
    if issubclass(kind, datetime):
        return datetime.fromtimestamp(0, UTC) + timedelta(seconds=number)
    return str(number) if issubclass(kind, str) else number


def _values(arguments: Sequence[object]) -> Iterator[object]:
    for value in arguments:
        if isinstance(value, list):
            yield from _values(value)
        elif isinstance(value, datetime):
            yield connections[DEFAULT_DB_ALIAS].ops.adapt_datetimefield_value(value)
        else:
            yield value.pk if isinstance(value, Model) else value
