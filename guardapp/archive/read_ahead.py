"""Reading an import's next batch while PostgreSQL is storing the last."""

from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Generic, Self, TypeVar

Item = TypeVar("Item")


class ReadAhead(Generic[Item]):
    """Gives `batches` in order. Reading them must not use the database.

    The thread reads only when `start` says that the caller is about to wait. At any other time the
    two would take turns at Python's lock, while the caller held the archive's.
    """

    def __init__(self, batches: Iterator[list[Item]]) -> None:
        self._batches = batches
        self._thread = ThreadPoolExecutor(1)
        self._next: Future[list[Item]] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._thread.shutdown()

    def start(self) -> None:
        if self._next is None:
            self._next = self._thread.submit(self._read)

    def __iter__(self) -> Iterator[list[Item]]:
        while batch := self._next.result() if self._next else self._read():
            self._next = None
            yield batch

    def _read(self) -> list[Item]:
        return next(self._batches, [])
