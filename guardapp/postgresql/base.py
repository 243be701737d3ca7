"""Django's PostgreSQL backend, made safe behind a pooler such as PgBouncer.

A pooler may give each transaction to another session of the server. Whatever lasts longer than a
transaction, such as a cursor or a lock, would then be lost, or met by somebody else.
"""

from typing import Any

from django.db.backends.postgresql import base


class DatabaseWrapper(base.DatabaseWrapper):
    _has_own_session: bool

    def init_connection_state(self) -> None:
        super().init_connection_state()
        # The server greets a client with its process id. A pooler has to make one up.
        [answering] = self.connection.execute("SELECT pg_backend_pid()").fetchone()
        self._has_own_session = answering == self.connection.info.backend_pid

    @property
    def has_own_session(self) -> bool:
        self.ensure_connection()
        return self._has_own_session

    def chunked_cursor(self) -> Any:
        if self.in_atomic_block or self.has_own_session:
            return super().chunked_cursor()
        return self.cursor()
