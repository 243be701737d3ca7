"""Proofs and searches for fixes take turns in a worker, so that a long one holds up no other.

Each runs in its own thread. The one that has had the least time goes on, and the others pause
between two questions to Z3 with their clocks stopped. Long proofs therefore share one core, and a
busy worker leaves no more undecided than an idle one.
"""

import threading
import time
from collections.abc import Callable
from functools import wraps
from typing import Any

from django.db import Error as DatabaseFault
from django.db import connection

from guardapp.jobs.running import LeaseLostError, Run
from rulebase.proof.budget import CancelledError, Supervisor, supervised

MOST_AT_ONCE = 8  # Each holds its solvers' memory, even while it is paused.
SHORT_SECONDS = 3.0  # No job is paused before it has had this long.
_SECONDS_BETWEEN_LOOKS = 0.2

worker_is_closing = threading.Event()
_under_way: list["_Contender"] = []  # in the order of starting
_under_way_lock = threading.Lock()


def taking_turns(handler: Callable[..., None]) -> Callable[..., None]:
    """For a handler that proves. It is also stopped in mid-question when its job is cancelled."""

    @wraps(handler)
    def in_turns(run: Run, *arguments: Any, **named: Any) -> None:
        contender = _Contender(run)
        watcher = threading.Thread(target=contender.watch, daemon=True)
        with _under_way_lock:
            _under_way.append(contender)
        watcher.start()
        try:
            with supervised(contender.supervisor):
                handler(run, *arguments, **named)
        except CancelledError:
            raise LeaseLostError from None
        finally:
            with _under_way_lock:
                _under_way.remove(contender)
            contender.has_ended.set()
            watcher.join()

    return in_turns


class _Contender:
    def __init__(self, run: Run) -> None:
        self._run = run
        self.supervisor = Supervisor()
        self.has_ended = threading.Event()
        self._started = time.monotonic()

    @property
    def seconds_had(self) -> float:
        return self.supervisor.now() - self._started

    def watch(self) -> None:
        try:
            while not self.has_ended.wait(_SECONDS_BETWEEN_LOOKS):
                with _under_way_lock:
                    wanted = [each for each in _under_way if not each.supervisor.is_cancelled]
                if self not in wanted or self._must_stop(wanted):
                    self.supervisor.cancel()
                else:
                    self.supervisor.set_paused(self._must_wait(wanted))
        finally:
            self.supervisor.set_paused(False)
            connection.close()

    def _must_stop(self, contenders: list["_Contender"]) -> bool:
        # The last place is kept for short jobs. The sweep will send a long one again.
        has_last_place = len(contenders) >= MOST_AT_ONCE and contenders[-1] is self
        try:
            if worker_is_closing.is_set():
                self._run.hand_back(send_again=True)
            elif has_last_place and self.seconds_had > SHORT_SECONDS:
                self._run.hand_back(send_again=False)
            return self._run.is_lost()
        except DatabaseFault:
            connection.close()
            return worker_is_closing.is_set()

    def _must_wait(self, contenders: list["_Contender"]) -> bool:
        if self.seconds_had < SHORT_SECONDS:
            return False
        if min(contenders, key=lambda each: each.seconds_had) is not self:
            return True
        # Its turn has come, but the one before may still be finishing a question.
        another_is_asking = any(each.supervisor.is_asking for each in contenders)
        return self.supervisor.is_waiting and another_is_asking
