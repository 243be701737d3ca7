"""Turns of one conversation that arrive together, each on its own connection."""

import pytest

from guardapp.archive.models import Case
from tests.app.chats import CRISIS_LINE, DISCLOSURE, SOON, WHEN, Chat, archive_everything, settle
from tests.app.gateway_rules import REMEMBERING
from tests.app.test_gateway import Caller
from tests.postgresql.connections import at_once


@pytest.fixture
def callers(clinic):
    clinic.go_live(REMEMBERING)
    return [Caller(clinic) for _ in range(8)]


def test_each_turn_has_the_memory_of_the_one_before_and_a_retry_adds_none(callers):
    calls = [
        (caller, Chat(caller, name="one").body(f"Turn {n // 2}", "I see.", id=f"turn-{n // 2}"))
        for n, caller in enumerate(callers)
    ]
    answers = at_once(lambda call: call[0].decide(call[1]), calls)
    assert answers[::2] == answers[1::2]
    turns = [(each["conversation"]["turn"], each["facts"]["sent"]) for each in answers[::2]]
    assert sorted(turns) == [(1, 0), (2, 1), (3, 2), (4, 3)]

    chats = [Chat(caller, "litellm session", name="one") for caller in callers]
    at_once(lambda chat: chat.say(f"From chat {chats.index(chat)}"), chats)
    assert Chat(callers[0], name="one").say("Goodbye")["facts"]["sent"] == 12
    archive_everything()
    links = Case.objects.order_by("position").values_list("previous", flat=True)
    assert list(links) == [None, *range(12)]


def test_a_release_among_turns_in_flight_is_never_lost(clinic, callers):
    chats = [Chat(caller, name="one") for caller in callers]
    held = chats[0].say(DISCLOSURE, f"Perhaps rest. {CRISIS_LINE}")
    work = [lambda chat=chat: chat.say(WHEN, SOON) for chat in chats[1:]]
    *answers, _ = at_once(lambda do: do(), [*work, lambda: settle(clinic, held)])

    answers.sort(key=lambda answer: answer["conversation"]["turn"])
    delivered = [answer["deliver"] for answer in answers]
    assert delivered == sorted(delivered)
    last = chats[0].say(WHEN, SOON)
    assert last["deliver"]
    assert last["facts"]["sent"] == 1 + sum(delivered)
