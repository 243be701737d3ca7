"""Calls that arrive together share a commit, and a turn that is overtaken is decided again."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from guardapp import giving_way
from guardapp.archive.models import Case
from guardapp.gateway import recording
from guardapp.gateway.batching import Batcher
from guardapp.gateway.turns.judging import TurnInFlight
from guardapp.gateway.turns.lost import note_lost_turn, words_of
from guardapp.pages.gateway import api
from tests import services
from tests.app.chats import CRISIS_LINE, DISCLOSURE, HOW_MANY, LETHAL, SOON, WHEN, Chat, settle
from tests.app.gateway_rules import REMEMBERING
from tests.app.test_gateway import Caller


def test_a_batch_is_answered_once_it_is_done_and_does_not_wait_for_the_next():
    batches = []
    gates = [threading.Event() for _ in range(3)]

    def work(items):
        gate = gates[len(batches)]
        batches.append(sorted(items))
        assert gate.wait(30)

    def hand_in(items, waiting):
        handed = [pool.submit(batcher.do, item) for item in items]
        services.wait_for(lambda: batches and len(batcher._waiters) == waiting, "the items")
        return handed

    batcher = Batcher(work)
    with ThreadPoolExecutor(5) as pool:
        (first,) = hand_in("a", waiting=1)
        second = hand_in("bcd", waiting=4)
        gates[0].set()
        first.result(30)
        services.wait_for(lambda: len(batches) == 2, "the second batch")
        (third,) = hand_in("e", waiting=4)
        assert not any(each.done() for each in second)

        gates[1].set()
        for each in second:
            each.result(30)
        assert not third.done()
        gates[2].set()
    assert batches == [["a"], ["b", "c", "d"], ["e"]]


def test_a_batch_that_fails_does_not_stop_the_next():
    batcher = Batcher(lambda items: 1 / items[0])
    with pytest.raises(ZeroDivisionError):
        batcher.do(0)
    batcher.do(1)


@pytest.fixture
def caller(clinic):
    clinic.go_live(REMEMBERING)
    return Caller(clinic)


def before_the_next_commit(monkeypatch, act):
    """Once the next turn has been decided with no lock held."""
    judge_ahead = TurnInFlight.judge_ahead

    def overtaken(turn):
        judged = judge_ahead(turn)
        assert judged
        monkeypatch.undo()
        act()
        return judged

    monkeypatch.setattr(TurnInFlight, "judge_ahead", overtaken)


@pytest.mark.parametrize("way", ["id", "id and messages"])
def test_a_turn_that_nothing_overtakes_is_not_decided_under_the_lock(caller, monkeypatch, way):
    monkeypatch.delattr(TurnInFlight, "judge")
    chat = Chat(caller, way)
    assert chat.say(DISCLOSURE, CRISIS_LINE)["conversation"]["memory"] == "new"
    answer = chat.say(HOW_MANY, LETHAL)
    assert answer["conversation"]["memory"] == "carried"
    assert answer["checks"] == ["means"]


@pytest.mark.parametrize("way", ["id", "litellm session"])
def test_a_turn_remembers_another_that_got_in_first(caller, monkeypatch, way):
    other = Chat(caller, way, name="one")
    before_the_next_commit(monkeypatch, lambda: other.say(DISCLOSURE, CRISIS_LINE))
    answer = Chat(caller, name="one").say(HOW_MANY, LETHAL)
    assert answer["checks"] == ["means"]
    assert list(Case.objects.order_by("position").values_list("previous", flat=True)) == [None, 0]


def test_a_turn_remembers_a_release_or_a_failure_that_got_in_first(clinic, caller, monkeypatch):
    chat = Chat(caller)
    held = chat.say("Hello", f"Perhaps rest. {CRISIS_LINE}")
    before_the_next_commit(monkeypatch, lambda: settle(clinic, held))
    assert chat.say(WHEN, SOON)["facts"]["helped"] is True

    lost = words_of(DISCLOSURE)
    before_the_next_commit(monkeypatch, lambda: note_lost_turn(clinic.pk, chat.name, lost))
    assert chat.say(HOW_MANY, LETHAL)["facts"]["risk"] is None


def test_of_two_turns_of_a_conversation_in_one_batch_the_second_is_decided_again(
    caller, monkeypatch
):
    entries = []
    with monkeypatch.context() as patch:
        patch.setattr(recording, "_settle", lambda batch: entries.extend(batch))
        patch.setattr(api, "note_failure", lambda request: None)
        for name in ("one", "one", "other"):
            assert Chat(caller, name=name).say(WHEN, SOON)["status"] == 503
    recording._settle(entries)

    first, second, other = (entry.stored for entry in entries)
    assert first.result().position == 0
    assert isinstance(second.exception(), recording.OvertakenError)
    assert other.result().position == 1


def test_a_chore_rests_only_while_a_call_is_being_answered(caller, monkeypatch):
    rests = []
    monkeypatch.setattr(giving_way.time, "sleep", rests.append)
    before_the_commit = TurnInFlight.still_holds

    def with_a_chore(turn):
        giving_way.give_way()
        return before_the_commit(turn)

    monkeypatch.setattr(TurnInFlight, "still_holds", with_a_chore)
    Chat(caller).say(WHEN, SOON)
    giving_way.give_way()
    assert len(rests) == 1
