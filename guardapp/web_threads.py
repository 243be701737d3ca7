"""The threads that answer requests, under waitress and under gunicorn.

Only a few work at once, since each holds a database connection and they share one core. A request
that must wait for something slow steps aside, and a new thread takes its place.
"""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent import futures
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from queue import LifoQueue, SimpleQueue
from typing import Any, NamedTuple

from django.db import DEFAULT_DB_ALIAS, connections
from django.db.backends.base.base import BaseDatabaseWrapper as Connection

WORKING_THREADS = 8
# For calls that have finished waiting. Hundreds can do so together, and must neither open a
# connection each nor queue in front of pages.
_SPARE_CONNECTIONS = 4
_SECONDS_TO_FINISH = 5
_BACKLOG_SECONDS = 0.2


class _Task(NamedTuple):
    work: Callable[[], object]
    arrived_at: float
    outcome: futures.Future[Any]


class _Tasks:
    """First come, first served. In a backlog every other turn goes to the latest comer instead.

    Whoever comes just after someone else's burst then need not wait for all of it.
    """

    def __init__(self) -> None:
        self._tasks: deque[_Task] = deque()
        self._tickets: SimpleQueue[None] = SimpleQueue()  # one for each task
        self._is_latests_turn = cycle((True, False))

    def put(self, task: _Task) -> None:
        self._tasks.append(task)
        self._tickets.put(None)

    def get(self) -> _Task:
        self._tickets.get()
        is_backlog = time.monotonic() - self._tasks[0].arrived_at > _BACKLOG_SECONDS
        if is_backlog and next(self._is_latests_turn):
            return self._tasks.pop()
        return self._tasks.popleft()


class WebThreads:
    """It serves as gunicorn's pool of threads, and as waitress's dispatcher of tasks."""

    def __init__(self, count: int = WORKING_THREADS) -> None:
        self.tasks = _Tasks()
        self.spares: LifoQueue[Connection | None] = LifoQueue()
        self._unfinished: set[futures.Future[Any]] = set()
        for _ in range(_SPARE_CONNECTIONS):
            self.spares.put(None)  # It is opened when it is first needed.
        for _ in range(count):
            _WebThread(self).start()

    def submit(self, work: Callable[..., object], *arguments: object) -> futures.Future[Any]:
        outcome: futures.Future[Any] = futures.Future()
        self._unfinished.add(outcome)
        outcome.add_done_callback(self._unfinished.discard)
        self.tasks.put(_Task(partial(work, *arguments), time.monotonic(), outcome))
        return outcome

    def add_task(self, task: Any) -> None:
        self.submit(task.service)

    def shutdown(self, wait: bool = True) -> None:
        if wait:
            futures.wait(self._unfinished.copy(), _SECONDS_TO_FINISH)


class _WebThread(threading.Thread):
    """Once it has been replaced, it ends with the request that it has."""

    def __init__(self, pool: WebThreads, connection: Connection | None = None) -> None:
        super().__init__(daemon=True)
        self._pool = pool
        self._inherited = connection
        self._is_replaced = False
        self._holds_a_spare = False
        self.arrived_at = 0.0

    def run(self) -> None:
        _adopt(self._inherited)
        while not self._is_replaced:
            self._do(self._pool.tasks.get())
        if self._holds_a_spare:
            self._pool.spares.put(_detached_connection())
        else:
            connections.close_all()

    def _do(self, task: _Task) -> None:
        self.arrived_at = task.arrived_at
        try:
            result = task.work()
        except BaseException as error:
            task.outcome.set_exception(error)
        else:
            task.outcome.set_result(result)

    @contextmanager
    def aside(self, keeps_connection: bool) -> Iterator[None]:
        if not self._is_replaced:
            self._be_replaced(keeps_connection)
        elif self._holds_a_spare:
            self._pool.spares.put(_detached_connection())
        try:
            yield
        finally:
            if not keeps_connection:
                _adopt(self._pool.spares.get())
                self._holds_a_spare = True

    def _be_replaced(self, keeps_connection: bool) -> None:
        connection = None if keeps_connection else _detached_connection()
        _WebThread(self._pool, connection).start()
        self._is_replaced = True


def _detached_connection() -> Connection:
    """This thread's, for another to adopt. Opening a new one would cost more than a decision."""
    connection = connections[DEFAULT_DB_ALIAS]
    if not connection.allow_thread_sharing:
        connection.inc_thread_sharing()
    del connections[DEFAULT_DB_ALIAS]
    return connection


def _adopt(connection: Connection | None) -> None:
    if connection is not None:
        connections[DEFAULT_DB_ALIAS] = connection
        connection.close_if_unusable_or_obsolete()


def arrival() -> float:
    """When this thread's request joined the queue for a thread, on the monotonic clock."""
    thread = threading.current_thread()
    return thread.arrived_at if isinstance(thread, _WebThread) else time.monotonic()


def holds_up_others() -> bool:
    """Whether this is a web thread in a transaction, whose locks it would hold while it waited."""
    is_web_thread = isinstance(threading.current_thread(), _WebThread)
    return is_web_thread and connections[DEFAULT_DB_ALIAS].in_atomic_block


@contextmanager
def stepping_aside(*, keeps_connection: bool) -> Iterator[None]:
    """Lets another thread take requests from here on. The caller bounds how many do this.

    Unless it keeps its connection, it must be in no transaction and make no query inside.
    """
    thread = threading.current_thread()
    if isinstance(thread, _WebThread):
        with thread.aside(keeps_connection):
            yield
    else:
        yield
