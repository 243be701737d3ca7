"""The database's own text index, which has one entry of terms for each block of cases."""

from collections.abc import Sequence
from typing import Protocol

from django.db import connection, transaction

from guardapp.archive.models import IndexPart
from guardapp.archive.text_index.terms import Terms, Wanted

# Adding an entry merges nothing, which keeps the write lock short. `merge` then makes one segment
# of each stretch's entries, and one of a whole part's eight.
_FTS5_SETTINGS = {"automerge": 0, "crisismerge": 256, "usermerge": 8}
_PAGES_MERGED_AT_A_TIME = 32


class Entries(Protocol):
    def is_available(self) -> bool: ...

    def begin(self, part: IndexPart) -> None:
        """Makes room for a new part's entries."""

    def spelled(self, terms: Terms) -> str:
        """An entry for `add`. This is apart, so that it is done with no lock held."""

    def add(self, part: IndexPart, block: int, entry: str) -> None: ...

    def merge(self, part: IndexPart) -> bool:
        """Does some of the work that `add` put off. Whether there may be more."""

    def erase(self, part: IndexPart) -> None: ...

    def blocks_with(self, parts: Sequence[IndexPart], wanted: Wanted) -> list[int]: ...


class Fts5:
    """Each part has a table of its own.

    Deleting an entry only hides its terms, and the option that mends this needs SQLite 3.42.
    Emptying a table frees its pages, which `secure_delete` overwrites in every version.
    """

    def is_available(self) -> bool:
        with connection.cursor() as cursor:
            cursor.execute("SELECT sqlite_compileoption_used('ENABLE_FTS5')")
            return bool(cursor.fetchone()[0])

    def begin(self, part: IndexPart) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                f"CREATE VIRTUAL TABLE IF NOT EXISTS {self._table(part)} "
                "USING fts5(terms, content='', detail=none, tokenize=ascii)"
            )
        for setting, value in _FTS5_SETTINGS.items():
            self._command(part, setting, value)

    def spelled(self, terms: Terms) -> str:
        return terms.astype(">u4").tobytes().hex(" ", 4)

    def add(self, part: IndexPart, block: int, entry: str) -> None:
        with connection.cursor() as cursor:
            cursor.execute(
                f"INSERT INTO {self._table(part)} (rowid, terms) VALUES (%s, %s)", [block, entry]
            )

    def merge(self, part: IndexPart) -> bool:
        """FTS5 says that it did something by changing more than one row."""
        before = connection.connection.total_changes
        self._command(part, "merge", _PAGES_MERGED_AT_A_TIME)
        return bool(connection.connection.total_changes - before > 1)

    def erase(self, part: IndexPart) -> None:
        """The table stays, since a search may be about to read it."""
        self._command(part, "delete-all")

    def blocks_with(self, parts: Sequence[IndexPart], wanted: Wanted) -> list[int]:
        clauses = [*([term] for term in wanted.terms), *wanted.choices]
        query = " AND ".join(
            "(" + " OR ".join(f"{term:08x}" for term in clause) + ")" for clause in clauses
        )
        blocks = []
        with connection.cursor() as cursor:
            for table in map(self._table, parts):
                cursor.execute(f"SELECT rowid FROM {table} WHERE {table} MATCH %s", [query])
                blocks += [block for (block,) in cursor.fetchall()]
        return blocks

    def _command(self, part: IndexPart, name: str, value: int | None = None) -> None:
        table = self._table(part)
        with connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {table} ({table}, rank) VALUES (%s, %s)", [name, value])

    def _table(self, part: IndexPart) -> str:
        return f"archive_terms_{part.rulebook_id}_from_{part.start}"


class Gin:
    """One table, with a GIN index on an array of integers, which needs no extension."""

    def is_available(self) -> bool:
        return True

    def begin(self, part: IndexPart) -> None:
        """The parts share their table."""

    def spelled(self, terms: Terms) -> str:
        return "{" + ",".join(map(str, terms.tolist())) + "}"

    def add(self, part: IndexPart, block: int, entry: str) -> None:
        with connection.cursor() as cursor:
            cursor.execute("INSERT INTO archive_terms VALUES (%s, %s, %s)", [part.pk, block, entry])

    def merge(self, part: IndexPart) -> bool:
        """Only the index's owner may. For another role, PostgreSQL does it when its list fills."""
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT gin_clean_pending_list(oid) FROM pg_class "
                "WHERE oid = 'archive_terms_gin'::regclass AND pg_has_role(relowner, 'USAGE')"
            )
        return False

    def erase(self, part: IndexPart) -> None:
        with connection.cursor() as cursor:
            cursor.execute("DELETE FROM archive_terms WHERE part = %s", [part.pk])

    def blocks_with(self, parts: Sequence[IndexPart], wanted: Wanted) -> list[int]:
        conditions = ["part = ANY(%s)", *("terms && %s::integer[]" for _ in wanted.choices)]
        values = [[part.pk for part in parts], *wanted.choices]
        if wanted.terms:
            conditions.append("terms @> %s::integer[]")
            values.append(wanted.terms)
        with transaction.atomic(), connection.cursor() as cursor:
            # The planner sees a small table, and not the cost of reading every array.
            cursor.execute("SET LOCAL enable_seqscan = off")
            cursor.execute(
                f"SELECT block FROM archive_terms WHERE {' AND '.join(conditions)}", values
            )
            return [block for (block,) in cursor.fetchall()]


def entries() -> Entries:
    return Gin() if connection.vendor == "postgresql" else Fts5()
