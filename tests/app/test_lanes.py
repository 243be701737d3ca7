"""Sharing slow things between parties."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from guardapp import lanes, web_threads
from guardapp.lanes import BusyError, Lane, Places
from guardapp.web_threads import WebThreads
from tests.services import wait_for


def take_all(places, party, held):
    taken = 0
    try:
        while True:
            held.enter_context(places.taken_by(party))
            taken += 1
    except BusyError:
        return taken


def test_each_party_gets_half_of_what_is_left_and_gives_it_back():
    places = Places(8)
    with ExitStack() as held:
        assert [take_all(places, party, held) for party in "abcd"] == [8, 4, 2, 1]
    with ExitStack() as held:
        assert take_all(places, "d", held) == 8


def queue_up(pool, lane, party, deadline, order):
    def take_turn():
        with lane.turn(party, deadline):
            order.append(party)

    def waiting():
        return sum(len(each.waiting) for each in list(lane._parties.values()))

    before = waiting()
    turn = pool.submit(take_turn)
    wait_for(lambda: waiting() > before, "a waiter")
    return turn


def test_a_newcomer_goes_before_those_of_a_party_that_has_had_its_turn():
    lane, order, later = Lane(1), [], time.monotonic() + 60
    with ThreadPoolExecutor(3) as pool, lane.turn("other", later):
        with lane.turn("busy", later):
            turns = [queue_up(pool, lane, each, later, order) for each in ("busy", "busy", "new")]
        for turn in turns:
            turn.result()
    assert order == ["new", "busy", "busy"]


def test_a_waiter_gives_up_at_its_deadline_and_leaves_nothing_behind():
    lane = Lane(1)
    now = time.monotonic()
    with lane.turn("a", now + 60), pytest.raises(BusyError), lane.turn("a", now + 0.01):
        pytest.fail("it had a turn")
    assert not lane._parties


def test_those_who_could_not_finish_are_turned_away_once_the_pace_is_known(monkeypatch):
    clock = SimpleNamespace(now=0)
    monkeypatch.setattr(lanes, "time", SimpleNamespace(monotonic=lambda: clock.now))
    lane, finished = Lane(1), []

    def take_seven_seconds():
        with lane.turn("a", 30):
            clock.now += 7
            finished.append(clock.now)

    with ThreadPoolExecutor(9) as pool, lane.turn("a", 30):
        turns = [pool.submit(take_seven_seconds) for _ in range(9)]
        wait_for(lambda: len(lane._parties["a"].waiting) == 9, "the waiters")
        clock.now += 7
    assert finished == [14, 21, 28]
    assert sum(isinstance(turn.exception(), BusyError) for turn in turns) == 6
    with lane.turn("a", clock.now + 1):  # That pace is forgotten with the burst.
        assert lane._parties["a"].pace == 0


@pytest.mark.parametrize(("backlog_seconds", "expected"), [(60, "abcd"), (-1, "adbc")])
def test_web_threads_serve_both_ends_of_a_backlog(monkeypatch, backlog_seconds, expected):
    monkeypatch.setattr(web_threads, "_BACKLOG_SECONDS", backlog_seconds)
    threads, order, is_open = WebThreads(1), [], threading.Event()
    threads.submit(lambda: order.append("") or is_open.wait(60))
    wait_for(lambda: order, "the thread to be busy")
    for name in "abcd":
        threads.submit(order.append, name)
    is_open.set()
    threads.shutdown()
    assert "".join(order) == expected
