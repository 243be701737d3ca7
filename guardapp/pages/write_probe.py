"""Finding out whether the database can be written, by a small write that leaves nothing behind."""

import os
import sqlite3

from django.db import Error as DatabaseFault
from django.db import ProgrammingError, connection, transaction
from django.utils import timezone

from guardapp.jobs.models import Heartbeat
from guardapp.room import is_full_disk

# More than a decision takes, so that the probe does not fit where a decision would not.
_BYTES = 64 * 1024
_MILLISECONDS_WAITED = 100
_READ_ONLY_FOR_POSTGRESQL = "25006"
_FULL = "its disk is full"
_READ_ONLY = "it is read-only"


def why_unwritable() -> str:
    """Nothing, if it can be written or is only busy. Raises if it does not answer at all."""
    return _of_sqlite() if connection.vendor == "sqlite" else _of_postgresql()


def _of_sqlite() -> str:
    path = connection.settings_dict["NAME"]
    # A connection that is already open could still write, and would hide this.
    if os.path.exists(path) and not os.access(path, os.W_OK):
        return _READ_ONLY
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute(f"PRAGMA busy_timeout = {_MILLISECONDS_WAITED}")
        try:
            # Only a commit reaches the disk. With `secure_delete` on, freed pages are written too.
            with transaction.atomic():
                Heartbeat.objects.create(
                    name="probe", queues=["x" * _BYTES], seen_at=timezone.now()
                ).delete()
        except DatabaseFault as error:
            if is_full_disk(error):
                return _FULL
            code = getattr(error.__cause__, "sqlite_errorcode", 0) & 0xFF  # without its detail
            if code in (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_LOCKED):
                return ""  # Someone else is writing.
            return _READ_ONLY if code == sqlite3.SQLITE_READONLY else "its disk refused a write"
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")
    return ""


def _of_postgresql() -> str:
    """A new table waits for no lock and needs new room. A row could fit in an old page."""
    try:
        with transaction.atomic(), connection.cursor() as cursor:
            cursor.execute(
                "CREATE TEMPORARY TABLE write_probe AS "
                f"SELECT repeat('x', 1024) FROM generate_series(1, {_BYTES // 1024})"
            )
            transaction.set_rollback(True)
    except ProgrammingError:
        return ""  # This role may not make temporary tables, which says nothing of the others.
    except DatabaseFault as error:
        if getattr(error.__cause__, "sqlstate", None) == _READ_ONLY_FOR_POSTGRESQL:
            return _READ_ONLY
        if is_full_disk(error):
            return _FULL
        raise
    return ""
