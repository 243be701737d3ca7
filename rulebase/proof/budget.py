"""How long proving may take in all, and how another thread pauses or cancels it.

Both are set for a block of code, as `decimal`'s precision is. Every question to Z3 obeys them,
however deep in a search it is asked.
"""

import math
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

BUDGET_SECONDS = 600.0
SHARE_FOR_THEOREMS = 0.75  # where the same budget must also cover a comparison
_MOST_SHARES = 10


class UndecidedError(Exception):
    """Z3 ran out of time, or gave up."""


class CancelledError(Exception):
    """Nobody wants the answer any more."""


class Supervisor:
    """Another thread's hold on the proving that is done inside `supervised`."""

    def __init__(self) -> None:
        self._changed = threading.Condition()
        self._is_paused = False
        self.is_cancelled = False
        self._seconds_paused = 0.0
        self._paused_at: float | None = None
        self._interrupt: Callable[[], None] | None = None

    @property
    def is_waiting(self) -> bool:
        return self._paused_at is not None

    @property
    def is_asking(self) -> bool:
        return self._interrupt is not None

    def now(self) -> float:
        """A clock that stands still during a pause, so that waiting leaves nothing undecided."""
        if self._paused_at is None:  # It is read for every question, so it is worth the short cut.
            return time.monotonic() - self._seconds_paused
        with self._changed:
            return (self._paused_at or time.monotonic()) - self._seconds_paused

    def set_paused(self, is_paused: bool) -> None:
        """A pause begins once Z3 has finished the question at hand."""
        with self._changed:
            self._is_paused = is_paused
            self._changed.notify()

    def cancel(self) -> None:
        """Call it until the proving ends: Z3 misses an interrupt that comes as it is starting."""
        with self._changed:
            self.is_cancelled = True
            self._changed.notify()
            if self._interrupt:
                self._interrupt()

    def checkpoint(self) -> None:
        if self._is_paused:
            with self._changed:
                self._paused_at = time.monotonic()
                self._changed.wait_for(lambda: self.is_cancelled or not self._is_paused)
                self._seconds_paused += time.monotonic() - self._paused_at
                self._paused_at = None
        if self.is_cancelled:
            raise CancelledError

    def ask(self, question: Callable[[], int], interrupt: Callable[[], None]) -> int:
        self._interrupt = interrupt
        try:
            answer = question()
        finally:
            with self._changed:
                self._interrupt = None
        if self.is_cancelled:
            raise CancelledError
        return answer


_supervisor = ContextVar[Supervisor | None]("supervisor", default=None)
_ends_at = ContextVar("ends_at", default=math.inf)


@contextmanager
def supervised(supervisor: Supervisor) -> Iterator[None]:
    """Enter it before any budget, since it brings its own clock."""
    token = _supervisor.set(supervisor)
    try:
        yield
    finally:
        _supervisor.reset(token)


def now() -> float:
    supervisor = _supervisor.get()
    return supervisor.now() if supervisor else time.monotonic()


def checkpoint() -> None:
    """Waits out a pause. Raises CancelledError if the proving has been cancelled.

    Hold no lock meanwhile. Under Python 3.11, each `cached_property` has one for its whole class.
    """
    if supervisor := _supervisor.get():
        supervisor.checkpoint()


def interruptibly(question: Callable[[], int], interrupt: Callable[[], None]) -> int:
    """Z3's answer, unless the proving is cancelled meanwhile."""
    supervisor = _supervisor.get()
    return supervisor.ask(question, interrupt) if supervisor else question()


class _Until:
    """Written out, since it is entered for every question, and a generator costs twice as much."""

    def __init__(self, moment: float) -> None:
        self._moment = moment

    def __enter__(self) -> None:
        self._token = _ends_at.set(min(self._moment, _ends_at.get()))

    def __exit__(self, *_: object) -> None:
        _ends_at.reset(self._token)


def within(seconds: float) -> AbstractContextManager[None]:
    """Questions inside are undecided once this time is up, or that of an enclosing block."""
    return _Until(now() + seconds)


def budget(seconds: float | None = None) -> AbstractContextManager[None]:
    """As `within`. None means the enclosing budget, or the default if there is none."""
    if seconds is None:
        seconds = BUDGET_SECONDS if _ends_at.get() == math.inf else math.inf
    return within(seconds)


def a_share(of_how_many: int) -> AbstractContextManager[None]:
    """For one of several searches, so that a hard one leaves time for those that come later."""
    return within(time_left() / min(of_how_many, _MOST_SHARES))


def time_left() -> float:
    return _ends_at.get() - now()


def is_out_of_time() -> bool:
    return time_left() <= 0


class Deadline:
    """For one search. It is never later than the end of the budget."""

    def __init__(self, seconds: float) -> None:
        self._at = min(now() + seconds, _ends_at.get())

    def seconds_left(self) -> float:
        """Raises UndecidedError once there are none."""
        checkpoint()
        seconds = self._at - now()
        if seconds <= 0:
            raise UndecidedError
        return seconds

    def check(self) -> None:
        self.seconds_left()
