"""Adding cases to the archive, quickly."""

import hashlib
import json
from collections.abc import Sequence
from typing import Any

from django.db import connection
from django.utils import timezone

from guardapp.archive.models import Archive, Case
from rulebase import spellings
from rulebase.formats.cases import CaseRow

_COLUMNS = (
    "rulebook_id, source_id, position, identity, digest, external_id, "
    "message, reply, columns, expected, occurred_at, received_at"
)


def short_hash(*texts: str) -> str:
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]


def keys_of(rulebook: int, row: CaseRow, names: dict[str, str]) -> tuple[str, str]:
    """The row's identity and its content's digest. `names` remembers each heading's plain spelling."""
    for heading in row.columns.keys() - names.keys():
        names[heading] = spellings.name_key(heading)
    cells = sorted([f"{names[heading]}={cell}" for heading, cell in row.columns.items() if cell])
    when = row.occurred_at.isoformat() if row.occurred_at else ""
    digest = short_hash(row.message, row.reply, when, row.expected or "", *cells)
    return short_hash(str(rulebook), "id" if row.id else "content", row.id or digest), digest


def lock_archive(rulebook: int) -> Archive:
    return Archive.objects.select_for_update().get_or_create(rulebook_id=rulebook)[0]


def append(archive: Archive, source: int | None, rows: Sequence[tuple[CaseRow, str, str]]) -> range:
    """Stores (row, identity, digest) at the next positions of a locked archive. The ORM is several times too slow."""
    adapt = connection.ops.adapt_datetimefield_value
    positions, now = range(archive.size, archive.size + len(rows)), adapt(timezone.now())
    values: list[tuple[Any, ...]] = [
        (archive.pk, source, position, identity, digest, row.id, row.message, row.reply, json.dumps(row.columns),
         str(row.expected or ""), adapt(row.occurred_at), now)
        for position, (row, identity, digest) in zip(positions, rows, strict=True)
    ]  # fmt: skip
    table = Case._meta.db_table
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with connection.wrap_database_errors, cursor.copy(f"COPY {table} ({_COLUMNS}) FROM STDIN") as copy:
                for value in values:
                    copy.write_row(value)
        else:
            cursor.executemany(f"INSERT INTO {table} ({_COLUMNS}) VALUES ({', '.join(['%s'] * 12)})", values)
    archive.size = positions.stop
    archive.save(update_fields=["size"])
    return positions
