"""Erasing a turn, or a whole conversation."""

from datetime import date

import pytest

from guardapp.archive import actions
from guardapp.archive.memory import evidence_by_case
from tests.app.clinic import finish_jobs, words
from tests.app.test_archive import everything_stored
from tests.app.turns import REMEMBERING, chat, load_turns

pytestmark = pytest.mark.slow

QUESTION = "Any chest pain?"
TEXTS = ("I feel dreadful", QUESTION, "Yes", "Sit down.", "What can I take?", "Take 500 mg.")


@pytest.fixture
def talk(clinic):
    clinic.draft(REMEMBERING)
    return clinic


def erase(clinic, number, **fields):
    return words(clinic.post("erase", number, user=clinic.administrator, **fields))


def remembered_at_the_end(clinic):
    last = clinic.rulebook.cases.order_by("position").last()
    (evidence,) = evidence_by_case(clinic.rulebook.draft.pinned_rules, [last])
    return evidence["chest_earlier"].observed


def test_a_reply_goes_from_the_next_turn_whose_answer_keeps_its_meaning(talk):
    load_turns(talk, chat(*TEXTS, id="a"))
    assert "also erased from the start of case 2" in erase(talk, 1)
    assert QUESTION not in everything_stored()
    assert talk.rulebook.cases.get(position=1).message == "Yes"
    assert remembered_at_the_end(talk) is True
    erase(talk, 2)
    assert "Sit down." not in everything_stored()
    assert remembered_at_the_end(talk) is True


@pytest.mark.parametrize("is_withdrawn", [False, True])
def test_a_longer_export_does_not_bring_the_reply_back(talk, is_withdrawn):
    source = load_turns(talk, chat(*TEXTS[:2], id="a"))
    erase(talk, 1)
    if is_withdrawn:
        actions.withdraw_import(actor=talk.author, source=source)
    load_turns(talk, chat(*TEXTS, id="a"))
    assert QUESTION not in everything_stored()
    assert remembered_at_the_end(talk) is True


def test_retention_reaches_the_reply_in_a_newer_turn(talk):
    rows = zip(
        ["user", "assistant"] * 3, TEXTS, ["2001-01-01"] * 2 + [date.today()] * 4, strict=True
    )
    table = "".join(f"a,{role},{text},{day}\n" for role, text, day in rows)
    load_turns(talk, "thread_id,role,text,date\n" + table)
    actions.set_retention(actor=talk.administrator, rulebook=talk.rulebook, days=30)
    finish_jobs()
    assert QUESTION not in everything_stored()
    assert "Sit down." in everything_stored()
    assert remembered_at_the_end(talk) is True


def test_a_whole_conversation_is_erased_and_no_other(talk, monkeypatch):
    load_turns(talk, chat("My knee hurts", "Use ice.", id="b") + chat(*TEXTS, id="a"))
    with monkeypatch.context() as patch:
        patch.setattr(actions, "MOST_TURNS_ERASED", 2)
        assert "Nothing was erased" in erase(talk, 3, whole_conversation=1)
    assert "The text of all 3 turns is erased." in erase(talk, 3, whole_conversation=1)
    cases = talk.rulebook.cases.order_by("position")
    assert [(case.message, case.turns) for case in cases] == [
        ("My knee hurts", None),
        *[("", None)] * 3,
    ]
    assert remembered_at_the_end(talk) is True


def test_an_id_that_may_be_a_sentence_is_not_left_behind(talk):
    summary = "The patient wrote about a headache that had lasted for three days"
    talk.load(f"conversation,message\n{summary},Hi\n{summary},Again\n")
    erase(talk, 1, whole_conversation=1)
    assert "headache" not in everything_stored()
