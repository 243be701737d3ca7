"""Adding cases to the archive, quickly."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import compress
from typing import Any

from django.db import connection
from django.utils import timezone
from pydantic import TypeAdapter
from pydantic_core import to_json

from guardapp.archive.models import Archive, Case
from guardapp.archive.turn_order import Follows, turns_before
from rulebase import spellings
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import digested_texts

_FEW = 20  # COPY takes more round trips than inserting this many
# How each column is sent to a binary COPY. Its form of JSON is text, after a version number.
_SENT_AS = {
    "rulebook_id": "int8",
    "source_id": "int8",
    "position": "int8",
    "identity": "text",
    "digest": "text",
    "external_id": "text",
    "message": "text",
    "reply": "text",
    "columns": "text",
    "expected": "text",
    "occurred_at": "timestamptz",
    "received_at": "timestamptz",
    "turns": "text",
    "day_only": "bool",
    "conversation": "text",
    "previous": "int8",
}
_JSON_VERSION = "\x01"
_COLUMNS = ", ".join(_SENT_AS)
_PLACEHOLDERS = ", ".join("%s" for _ in _SENT_AS)
_columns_to_json = TypeAdapter(dict[str, str]).serializer.to_json


def short_hash(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def _in_plain_order(headings: tuple[str, ...]) -> tuple[list[str], list[str]]:
    ordered = sorted(headings, key=spellings.name_key)
    return ordered, [f"\0{spellings.name_key(heading)}=" for heading in ordered]


def keys_of(rulebook: int, row: CaseRow) -> tuple[str, str]:
    """The row's identity and its content's digest, however its headings are ordered or spelt."""
    columns = row.columns | row.digested_as if row.digested_as else row.columns
    headings, names = _in_plain_order(tuple(columns))
    values = list(map(columns.__getitem__, headings))
    # "\0name=value" for each cell that is not empty, without a Python loop: every row comes here.
    filled = list(filter(None, values))
    pieces = filled * 2
    pieces[::2] = compress(names, values)
    pieces[1::2] = filled
    when = row.occurred_at.isoformat() if row.occurred_at else ""
    texts: tuple[str, ...] = digested_texts(row.turns) if row.turns else (row.message, row.reply)
    if row.conversation and row.conversation not in values:  # A file's is among its columns.
        texts = (*texts, f"conversation={row.conversation}")
    digest = short_hash(*texts, when, (row.expected or "") + "".join(pieces))
    if row.id:
        return short_hash(str(rulebook), "id", row.id), digest
    return short_hash(str(rulebook), "content", digest), digest


def lock_archive(rulebook: int) -> Archive:
    """Makes the row if need be, and locks it, in one statement: live decisions queue here."""
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO archive_archive (rulebook_id, size) VALUES (%s, 0) "
            "ON CONFLICT (rulebook_id) DO UPDATE SET size = archive_archive.size "
            "RETURNING size, retention_days",
            [rulebook],
        )
        size, retention_days = cursor.fetchone()
    return Archive(rulebook_id=rulebook, size=size, retention_days=retention_days)


def append(
    archive: Archive,
    source: int | None,
    rows: Sequence[tuple[CaseRow, str, str]],
    follows: Follows | None = None,
    on_sent: Callable[[], None] | None = None,
) -> range:
    """Stores (row, identity, digest) at the next positions of a locked archive.

    The row at place N gets position `archive.size + N`, so `follows` can link rows to each other.
    `on_sent` is called if PostgreSQL has been sent many rows, before waiting for it to store them.

    The ORM is several times too slow.
    """
    adapt = connection.ops.adapt_datetimefield_value
    positions = range(archive.size, archive.size + len(rows))
    before = turns_before(archive.pk, positions, [row for row, _, _ in rows], follows or {})
    now = adapt(timezone.now())
    is_copied = connection.vendor == "postgresql" and len(rows) > _FEW
    version = _JSON_VERSION if is_copied else ""
    # Made one at a time, so that PostgreSQL stores the first while the last are being made.
    values: Iterator[tuple[Any, ...]] = (
        (
            archive.pk,
            source,
            position,
            identity,
            digest,
            row.id,
            row.message,
            row.reply,
            version + _columns_to_json(row.columns).decode(),
            str(row.expected or ""),
            adapt(row.occurred_at),
            now,
            version + to_json(row.turns).decode() if row.turns else None,
            row.day_only,
            row.conversation or None,
            previous,
        )
        for position, previous, (row, identity, digest) in zip(positions, before, rows, strict=True)
    )
    table = Case._meta.db_table
    insert = f"INSERT INTO {table} ({_COLUMNS}) VALUES ({_PLACEHOLDERS})"
    with connection.cursor() as cursor:
        cursor.execute(
            "UPDATE archive_archive SET size = %s WHERE rulebook_id = %s",
            [positions.stop, archive.pk],
        )
        if is_copied:
            with (
                connection.wrap_database_errors,
                cursor.copy(f"COPY {table} ({_COLUMNS}) FROM STDIN (FORMAT BINARY)") as copy,
            ):
                copy.set_types(list(_SENT_AS.values()))
                for value in values:
                    copy.write_row(value)
                if on_sent:
                    on_sent()
        elif len(rows) == 1:
            # A live decision. Setting up for many costs PostgreSQL's driver more than one row does.
            cursor.execute(insert, next(values))
        else:
            cursor.executemany(insert, list(values))
    archive.size = positions.stop
    return positions
