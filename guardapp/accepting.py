"""Sharing new connections between the web processes that listen on one socket."""

import time

_SECONDS_OF_REST = 0.001


def let_another_process_accept() -> None:
    """Call it after accepting a connection.

    The process that wakes first would otherwise take all of a caller's pool, and keep it.
    """
    time.sleep(_SECONDS_OF_REST)
