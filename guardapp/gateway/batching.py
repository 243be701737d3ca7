"""Doing together what several threads ask for at about the same time."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Generic, TypeVar

Item = TypeVar("Item")


@dataclass
class _Waiter(Generic[Item]):
    item: Item
    is_done: bool = False
    is_woken: threading.Event = field(default_factory=threading.Event)


class Batcher(Generic[Item]):
    """One thread at a time does the work, for itself and all who are waiting.

    Each is woken once: when its item is done, or to work for the next batch. With a plain lock,
    those who were done would queue for it behind the next batch.
    """

    def __init__(self, work: Callable[[Sequence[Item]], None]) -> None:
        self._work = work
        self._waiters: list[_Waiter[Item]] = []  # The first is the one who works.
        self._lock = threading.Lock()

    def do(self, item: Item) -> None:
        """Returns once the work has been done on a batch that holds the item."""
        own = _Waiter(item)
        with self._lock:
            self._waiters.append(own)
            is_first = len(self._waiters) == 1
        if not is_first:
            own.is_woken.wait()
        if not own.is_done:
            self._work_for_all()

    def _work_for_all(self) -> None:
        with self._lock:
            batch = self._waiters.copy()
        try:
            self._work([each.item for each in batch])
        finally:
            with self._lock:
                del self._waiters[: len(batch)]
                following = self._waiters[:1]
            for each in batch:
                each.is_done = True
            for each in (*following, *batch):
                each.is_woken.set()
