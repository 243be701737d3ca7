"""Adding cases to the archive, quickly."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import compress
from operator import add
from typing import Any

from django.db import connection
from django.utils import timezone
from pydantic_core import to_json

from guardapp.archive.models import Archive, Case
from guardapp.archive.turn_order import Follows, turns_before
from rulebase import spellings
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import digested_texts

_FEW = 20  # COPY takes more round trips than inserting this many
_COLUMNS = (
    "rulebook_id, source_id, position, identity, digest, external_id, "
    "message, reply, columns, expected, occurred_at, received_at, turns, day_only, "
    "conversation, previous"
)
_PLACEHOLDERS = ", ".join("%s" for _ in _COLUMNS.split(","))


def short_hash(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]


@lru_cache(maxsize=256)
def _in_plain_order(headings: tuple[str, ...]) -> tuple[list[str], list[str]]:
    ordered = sorted(headings, key=spellings.name_key)
    return ordered, [f"{spellings.name_key(heading)}=" for heading in ordered]


def keys_of(rulebook: int, row: CaseRow) -> tuple[str, str]:
    """The row's identity and its content's digest, however its headings are ordered or spelt."""
    columns = row.columns | row.digested_as if row.digested_as else row.columns
    headings, names = _in_plain_order(tuple(columns))
    values = list(map(columns.__getitem__, headings))
    # "name=value" for each cell that is not empty, without a Python loop: every row comes here.
    cells = compress(map(add, names, values), values)
    when = row.occurred_at.isoformat() if row.occurred_at else ""
    texts: tuple[str, ...] = digested_texts(row.turns) if row.turns else (row.message, row.reply)
    if row.conversation and row.conversation not in values:  # A file's is among its columns.
        texts = (*texts, f"conversation={row.conversation}")
    digest = short_hash(*texts, when, row.expected or "", *cells)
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
) -> range:
    """Stores (row, identity, digest) at the next positions of a locked archive.

    The row at place N gets position `archive.size + N`, so `follows` can link rows to each other.

    The ORM is several times too slow.
    """
    adapt = connection.ops.adapt_datetimefield_value
    positions = range(archive.size, archive.size + len(rows))
    before = turns_before(archive.pk, positions, [row for row, _, _ in rows], follows or {})
    now = adapt(timezone.now())
    values: list[tuple[Any, ...]] = [
        (
            archive.pk,
            source,
            position,
            identity,
            digest,
            row.id,
            row.message,
            row.reply,
            to_json(row.columns).decode(),
            str(row.expected or ""),
            adapt(row.occurred_at),
            now,
            to_json(row.turns).decode() if row.turns else None,
            row.day_only,
            row.conversation or None,
            previous,
        )
        for position, previous, (row, identity, digest) in zip(positions, before, rows, strict=True)
    ]
    table = Case._meta.db_table
    insert = f"INSERT INTO {table} ({_COLUMNS}) VALUES ({_PLACEHOLDERS})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql" and len(values) > _FEW:
            with (
                connection.wrap_database_errors,
                cursor.copy(f"COPY {table} ({_COLUMNS}) FROM STDIN") as copy,
            ):
                for value in values:
                    copy.write_row(value)
        elif len(values) == 1:
            # A live decision. Setting up for many costs PostgreSQL's driver more than one row does.
            cursor.execute(insert, values[0])
        else:
            cursor.executemany(insert, values)
        cursor.execute(
            "UPDATE archive_archive SET size = %s WHERE rulebook_id = %s",
            [positions.stop, archive.pk],
        )
    archive.size = positions.stop
    return positions
