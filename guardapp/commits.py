from django.db import connection


def commit_without_waiting() -> None:
    """PostgreSQL will not wait for the disk when this transaction ends, so a crash may lose it."""
    if connection.vendor == "postgresql":
        with connection.cursor() as cursor:
            cursor.execute("SET LOCAL synchronous_commit = off")
