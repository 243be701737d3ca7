from django.db import connection


def drop_connection() -> None:
    """Call it when the database has refused something.

    A connection made while the database was read-only stays so, and Django would keep it.
    """
    if not connection.in_atomic_block:
        connection.close()
