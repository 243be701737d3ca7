"""Sharing something slow between parties, such as rulebooks, so that none can take it all.

One rule holds throughout: a party gets another place only while it holds fewer than are free. So
one party can take half of the places, a second half of the rest, and a newcomer still finds room.
"""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from statistics import median_low

_TIMES_REMEMBERED = 9
# One time alone may be that of a very long text, or of a model that had to be loaded.
_FEWEST_TIMES = 2


class BusyError(Exception):
    """There is no place, or none in time."""


class Places:
    """Nobody waits for one of these."""

    def __init__(self, for_one_party: int) -> None:
        self._free = 2 * for_one_party
        self._held: Counter[Hashable] = Counter()
        self._lock = threading.Lock()

    @contextmanager
    def taken_by(self, party: Hashable) -> Iterator[None]:
        with self._lock:
            if self._held[party] >= self._free:
                raise BusyError
            self._held[party] += 1
            self._free -= 1
        try:
            yield
        finally:
            with self._lock:
                self._held -= Counter([party])
                self._free += 1


@dataclass(eq=False)
class _Waiter:
    deadline: float
    is_admitted: bool = False
    is_told: threading.Event = field(default_factory=threading.Event)


@dataclass
class _Party:
    """It is forgotten once it is idle, so one slow spell is not held against the next burst."""

    running: int = 0
    last_admitted_at: float = -math.inf
    waiting: deque[_Waiter] = field(default_factory=deque)
    times: deque[float] = field(default_factory=lambda: deque(maxlen=_TIMES_REMEMBERED))

    @property
    def pace(self) -> float:
        """The seconds that a turn takes, or 0 while that is not known."""
        return median_low(self.times) if len(self.times) >= _FEWEST_TIMES else 0


class Lane:
    """Places that are waited for. Parties take turns, and within one the first comer goes first.

    A waiter is turned away as soon as its party's pace shows that it would not finish in time.
    """

    def __init__(self, for_one_party: int, in_all: int | None = None) -> None:
        self._for_one_party = for_one_party
        self._free = in_all or 2 * for_one_party
        self._parties: dict[Hashable, _Party] = {}
        self._lock = threading.Lock()

    @contextmanager
    def turn(self, name: Hashable, deadline: float) -> Iterator[None]:
        """Raises BusyError by the deadline, which is on the monotonic clock."""
        party = self._wait_for_a_place(name, _Waiter(deadline))
        started = time.monotonic()
        try:
            yield
        finally:
            ended = time.monotonic()
            with self._lock:
                # A turn that the deadline cut off shows only that it would have taken longer.
                if ended < deadline or ended - started > party.pace:
                    party.times.append(ended - started)
                party.running -= 1
                self._free += 1
                self._turn_away_the_hopeless(party)
                self._admit()
                self._forget_if_idle(name)

    def _wait_for_a_place(self, name: Hashable, waiter: _Waiter) -> _Party:
        with self._lock:
            party = self._parties.setdefault(name, _Party())
            party.waiting.append(waiter)
            self._admit()
            self._turn_away_the_hopeless(party)
        waiter.is_told.wait(waiter.deadline - time.monotonic())
        with self._lock:
            if waiter.is_admitted:
                return party
            if waiter in party.waiting:
                party.waiting.remove(waiter)
            self._forget_if_idle(name)
        raise BusyError

    def _admit(self) -> None:
        while ready := [
            party
            for party in self._parties.values()
            if party.waiting and party.running < min(self._free, self._for_one_party)
        ]:
            party = min(ready, key=lambda each: (each.running, each.last_admitted_at))
            party.running += 1
            party.last_admitted_at = time.monotonic()
            self._free -= 1
            waiter = party.waiting.popleft()
            waiter.is_admitted = True
            waiter.is_told.set()

    def _turn_away_the_hopeless(self, party: _Party) -> None:
        """It supposes the best: that a place is free now, and that no other party wants it."""
        now = time.monotonic()
        pace = party.pace
        hopeful: deque[_Waiter] = deque()
        for waiter in party.waiting:
            turns = len(hopeful) // self._for_one_party + 1
            if now + turns * pace < waiter.deadline:
                hopeful.append(waiter)
            else:
                waiter.is_told.set()
        party.waiting = hopeful

    def _forget_if_idle(self, name: Hashable) -> None:
        party = self._parties.get(name)
        if party and not party.running and not party.waiting:
            del self._parties[name]
