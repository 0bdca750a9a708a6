"""The database's rows as lines of JSON, which are the same for SQLite and PostgreSQL."""

from base64 import b64encode
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import Any

import orjson
from django.core.management.color import no_style
from django.db import connection, models, transaction
from django.db.migrations.loader import MigrationLoader

from annotator.database.rows import as_json

APP = "annotator"

_AT_ONCE = 500
_LEFT_OUT = ("worker", "signinattempt", "upload")

Table = type[models.Model]


def applied_migration() -> str | None:
    applied = MigrationLoader(connection).applied_migrations
    return max((name for app, name in applied if app == APP), default=None)


def known_migrations() -> list[str]:
    return sorted(name for app, name in MigrationLoader(None).disk_migrations if app == APP)


def tables_at(migration: str) -> dict[str, Table]:
    """As they were then, so that rows of any age can be read and written."""
    tables = MigrationLoader(None).project_state((APP, migration)).apps.get_app_config(APP).models
    return {
        name: table
        for name, table in tables.items()
        if not (name in _LEFT_OUT or table._meta.auto_created)
    }


@contextmanager
def snapshot() -> Iterator[None]:
    """Every read sees the same moment, and no writer waits."""
    if connection.vendor == "postgresql":
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY")
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("BEGIN DEFERRED")  # `atomic` would take the write lock
        try:
            yield
        finally:
            cursor.execute("ROLLBACK")


def _fields(table: Table) -> list["models.Field[object, object]"]:
    return [
        field
        for field in table._meta.concrete_fields
        if not (field.generated or (field.is_relation and field.name in _LEFT_OUT))
    ]


def dump(table: Table) -> Iterator[bytes]:
    names = [field.attname for field in _fields(table)]
    for row in table._default_manager.order_by("pk").values_list(*names).iterator(_AT_ONCE):
        yield orjson.dumps(row, lambda data: b64encode(data).decode(), orjson.OPT_APPEND_NEWLINE)


def load(table: Table, lines: Iterable[bytes]) -> None:
    """Not through `bulk_create`, which would give each row a new date of creation."""
    fields, quote, rows = _fields(table), connection.ops.quote_name, map(orjson.loads, lines)
    columns = ", ".join(quote(str(field.column)) for field in fields)
    places = ", ".join(["%s"] * len(fields))
    statement = f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({places})"
    with connection.cursor() as cursor:
        while some := list(islice(rows, _AT_ONCE)):
            values: list[Any] = [[*map(_stored, fields, row)] for row in some]
            cursor.executemany(statement, values)
        for reset in connection.ops.sequence_reset_sql(no_style(), [table]):
            cursor.execute(reset)


def _stored(field: "models.Field[object, object]", value: object) -> object:
    if isinstance(field, models.JSONField):
        return as_json(value)
    if isinstance(field, models.DateTimeField | models.BinaryField):
        return field.get_db_prep_save(field.to_python(value), connection)
    return value
