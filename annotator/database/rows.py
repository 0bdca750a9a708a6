"""Writing rows. `bulk_create` and `save` spend ten times as long on each as the database does."""

from collections.abc import Sequence
from typing import Any

import orjson
from django.apps import apps
from django.db import connection
from django.db.models import Model

_ROWS_A_STATEMENT = 250


def insert_rows(
    model: type[Model], names: Sequence[str], rows: Sequence[tuple[Any, ...]], **shared: Any
) -> list[int]:
    """The new rows' ids, in order. Rows hold numbers, text and `as_json`; `shared` is as for the
    model's constructor, and the other fields take their defaults."""
    if not rows:
        return []
    fields = {f.name: f for f in model._meta.concrete_fields if not (f.primary_key or f.generated)}
    columns = [fields.pop(name).column for name in names]
    example, constants = model(**shared), []
    for field in fields.values():
        if (value := field.get_db_prep_save(field.pre_save(example, True), connection)) is not None:
            columns.append(field.column)
            constants.append(value)
    quote, tail, ids = connection.ops.quote_name, tuple(constants), list[int]()
    head = (
        f"INSERT INTO {quote(model._meta.db_table)} ({', '.join(quote(str(c)) for c in columns)})"
    )
    # Django would turn each %s into SQLite's ?, which takes a fifth as long as the insert.
    is_sqlite = connection.vendor == "sqlite"
    places = f"({', '.join(['?' if is_sqlite else '%s'] * len(columns))})"
    with connection.cursor() as wrapped, connection.wrap_database_errors:
        cursor = connection.connection.cursor() if is_sqlite else wrapped
        for first in range(0, len(rows), _ROWS_A_STATEMENT):
            some, values = rows[first : first + _ROWS_A_STATEMENT], list[Any]()
            for row in some:
                values += row + tail
            cursor.execute(f"{head} VALUES {', '.join([places] * len(some))} RETURNING id", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids


def save_fields(row: Model, *names: str) -> None:
    """Like `save(update_fields=names)`, for plain values."""
    quote, meta = connection.ops.quote_name, row._meta
    fields = [field for field in meta.concrete_fields if field.name in names]
    assert len(fields) == len(names)
    changes = ", ".join(f"{quote(str(field.column))} = %s" for field in fields)
    values = [field.get_db_prep_save(getattr(row, field.attname), connection) for field in fields]
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE {quote(meta.db_table)} SET {changes} WHERE id = %s", [*values, row.pk]
        )


def as_json(value: object) -> str | None:
    return None if value is None else orjson.dumps(value).decode()


def refresh_statistics() -> None:
    """After many new rows. Until its own next look, PostgreSQL would plan for the old sizes."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            own = apps.get_app_config("annotator").get_models()
            cursor.execute(f"ANALYZE {', '.join(model._meta.db_table for model in own)}")
