"""The moment after which nobody waits for a reading, so that a reader can drop it."""

import math
import time
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar

_deadline: ContextVar[float] = ContextVar("deadline", default=math.inf)


class AbandonedError(Exception):
    """The deadline has passed. It says nothing of the text or the model, so it is no failure."""


@contextmanager
def reading_until(deadline: float) -> Iterator[None]:
    """The deadline is on the monotonic clock."""
    token = _deadline.set(deadline)
    try:
        yield
    finally:
        _deadline.reset(token)


def seconds_left() -> float:
    return _deadline.get() - time.monotonic()


def stop_if_abandoned() -> None:
    if seconds_left() <= 0:
        raise AbandonedError


def threads_with_deadline(count: int) -> ThreadPoolExecutor:
    """Its threads have the deadline of the one that makes it."""
    return ThreadPoolExecutor(count, initializer=_deadline.set, initargs=(_deadline.get(),))
