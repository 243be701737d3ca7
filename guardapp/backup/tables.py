"""Rows as plain data that means the same in SQLite and PostgreSQL, a few at a time."""

from base64 import b64decode, b64encode
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import datetime
from itertools import islice
from typing import Any
from uuid import UUID

from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model, TextField
from django.db.models.functions import Cast

from guardapp.schema import Migrations

# These describe processes and open pages, which a restored installation does not have.
_TRANSIENT = (
    "jobs_heartbeat",
    "jobs_share",
    "posts_heldtyping",
    "posts_receipt",
    "posts_triedstep",
    "sign_on_attempt",
    "sign_on_freshsignin",
)
# The text index is built again from the cases, in the form that the restoring database needs.
_DERIVED = ("archive_indexpart", "archive_sieverow")
_ROWS_AT_A_TIME = 100  # A row may hold megabytes.
_Conversions = dict[str, Callable[[Any], Any]]
_WRITTEN: _Conversions = {
    "BinaryField": lambda data: b64encode(data).decode(),
    "DateField": str,
    "DateTimeField": datetime.isoformat,
    "DecimalField": str,
    "UUIDField": str,
}
_READ: _Conversions = {
    "BinaryField": b64decode,
    "DateTimeField": lambda text: connection.ops.adapt_datetimefield_value(
        datetime.fromisoformat(text)
    ),
    "UUIDField": lambda text: UUID(text).hex,
}


def models_after(migrations: Migrations) -> dict[str, type[Model]]:
    """By table, as these migrations left them.

    A newer version can therefore back up a database before upgrading it.
    """
    models = (
        MigrationLoader(None)
        .project_state(sorted(migrations))
        .apps.get_models(include_auto_created=True)
    )
    left_out = (*_TRANSIENT, *_DERIVED)
    return {model._meta.db_table: model for model in models if model._meta.db_table not in left_out}


def _fields(model: type[Model]) -> Sequence["Field[Any, Any]"]:
    return model._meta.concrete_fields


def columns_of(model: type[Model]) -> list[str]:
    return [str(field.column) for field in _fields(model)]


def _converted(
    model: type[Model], rows: Iterable[Sequence[Any]], conversions: _Conversions
) -> Iterator[list[Any]]:
    kinds = [getattr(field, "target_field", field).get_internal_type() for field in _fields(model)]
    needed = [(place, conversions[kind]) for place, kind in enumerate(kinds) if kind in conversions]
    for row in map(list, rows):
        for place, convert in needed:
            if row[place] is not None:
                row[place] = convert(row[place])
        yield row


def _selected(field: "Field[Any, Any]") -> Cast | str:
    """JSON travels as its text: parsing it would be slow, and would confuse its null with SQL's."""
    if field.get_internal_type() == "JSONField":
        return Cast(field.attname, TextField())
    return field.attname


def rows_of(model: type[Model]) -> Iterator[list[Any]]:
    wanted = [_selected(field) for field in _fields(model)]
    return _converted(
        model,
        model._base_manager.order_by("pk").values_list(*wanted).iterator(_ROWS_AT_A_TIME),
        _WRITTEN,
    )


def insert(model: type[Model], rows: Iterable[Sequence[Any]]) -> None:
    quote = connection.ops.quote_name
    values = _converted(model, rows, _READ)
    target = f"{quote(model._meta.db_table)} ({', '.join(map(quote, columns_of(model)))})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {target} FROM STDIN") as copy:
                for row in values:
                    copy.write_row(row)
        else:
            while batch := list(islice(values, _ROWS_AT_A_TIME)):
                cursor.executemany(
                    f"INSERT INTO {target} VALUES ({', '.join(['%s'] * len(batch[0]))})", batch
                )


def last_id(model: type[Model]) -> int | None:
    if model._meta.auto_field is None:
        return None
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT pg_sequence_last_value(pg_get_serial_sequence(%s, %s))",
                [model._meta.db_table, model._meta.auto_field.column],
            )
        else:
            cursor.execute(
                "SELECT max(seq) FROM sqlite_sequence WHERE name = %s", [model._meta.db_table]
            )
        return cursor.fetchone()[0] or None


def continue_ids_after(model: type[Model], last: int) -> None:
    table = model._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute(
                "SELECT setval(pg_get_serial_sequence(%s, %s), %s)",
                [table, model._meta.pk.column, last],
            )
        else:
            cursor.execute("DELETE FROM sqlite_sequence WHERE name = %s", [table])
            cursor.execute("INSERT INTO sqlite_sequence (name, seq) VALUES (%s, %s)", [table, last])
