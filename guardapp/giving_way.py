"""Letting live calls go before a chore that runs in the same process.

A call gives up Python's lock at each query, and would have to win it back from the chore each time.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

# Short enough that a chore still gets done under calls that never pause.
_SECONDS_OF_REST = 0.002
_answering: set[int] = set()  # the ids of threads


@contextmanager
def answering_a_call() -> Iterator[None]:
    _answering.add(threading.get_ident())
    try:
        yield
    finally:
        _answering.discard(threading.get_ident())


def give_way() -> None:
    """For a chore to call between small steps, in no transaction."""
    if _answering:
        time.sleep(_SECONDS_OF_REST)
