"""Whether the request that is acting on a form is still there.

One that loses its database cannot say that it has stopped. So it holds an advisory lock, which
PostgreSQL frees when the connection ends. SQLite has no server to lose, and no such locks. Behind
a pooler, the lock would belong to a session that others share, so none is taken.
"""

from django.db import connection

_HEX_DIGITS_IN_A_KEY = 15  # A lock's key is a signed 64-bit number.


def arrive(fingerprint: str) -> None:
    _ask("SELECT pg_advisory_lock(%s)", fingerprint)


def leave(fingerprint: str) -> None:
    _ask("SELECT pg_advisory_unlock(%s)", fingerprint)


def is_known_to_be_gone(fingerprint: str) -> bool:
    return _ask("SELECT pg_try_advisory_xact_lock(%s)", fingerprint)


def _ask(query: str, fingerprint: str) -> bool:
    if not getattr(connection, "has_own_session", False):
        return False
    with connection.cursor() as cursor:
        cursor.execute(query, [int(fingerprint[:_HEX_DIGITS_IN_A_KEY], 16)])
        return bool(cursor.fetchone()[0])
