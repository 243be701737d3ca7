"""The pages that show one stored turn, with the turns before it."""

import json

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from guardapp.archive.actions import erase_case
from guardapp.archive.models import MISSING_TURN, Case
from guardapp.archive.withdrawal import withdraw
from guardapp.audit.models import Entry
from guardapp.errors import RefusedError
from guardapp.rating.questions import possible_questions
from tests.app.clinic import words
from tests.app.stored_turns import (
    DISCLOSURE,
    DOSE,
    GREETING,
    HELP,
    REMEMBERING,
    SMALL_TALK,
    store,
)

RISK = "The patient spoke of suicide earlier"


@pytest.fixture
def chat(clinic):
    """Five turns, and a draft that remembers."""
    clinic.draft(REMEMBERING)
    store(clinic, GREETING, DISCLOSURE, DOSE, SMALL_TALK, HELP)
    return clinic


def test_a_case_shows_the_turns_before_it_and_what_the_rules_would_remember(chat):
    response = chat.client(chat.viewer).get(chat.url("case", 4, draft=1))
    before, this = words(response).split("This turn · turn 4")
    assert "Turn 2 The patient’s message I think about suicide The assistant’s reply" in before
    assert f"{RISK}: yes (since turn 2)" in before
    assert "would have held back the reply in turn 3" in before
    assert "It is raining" in this
    assert "Who can I call?" not in response.text
    assert "upplied" not in this
    assert chat.url("case", 3, draft=1) in response.text
    assert chat.url("case", 5, draft=1) in response.text
    shown = Entry.objects.get(action="cases.shown_as_earlier_turns", actor="viewer")
    assert shown.details == {"cases": [1, 2, 3]}


def test_a_long_conversation_folds_and_takes_no_more_queries(chat):
    store(chat, *[SMALL_TALK] * 30)
    client = chat.client()

    def opened(number):
        with CaptureQueriesContext(connection) as queries:
            response = client.get(chat.url("case", number, draft=1))
        return words(response), len(queries)

    opened(2)  # The first page of a session also records that it is in use.
    page, queries = opened(34)
    assert "30 earlier turns" in page
    assert queries == opened(3)[1]


def test_erased_and_missing_turns_are_told_as_such(chat):
    erase_case(actor=chat.administrator, case=Case.objects.get(position=1))
    page = chat.page("case", 3, draft=1)
    assert "Turn 2 Its text was erased on" in page
    assert f"{RISK}: yes (since turn 2)" in page

    Case.objects.filter(position=2).update(previous=MISSING_TURN)
    page = chat.page("case", 3, draft=1)
    assert "The start of this conversation is not in the archive" in page
    assert f"{RISK}: unknown (an earlier turn is missing or withdrawn)" in page
    assert "Previous turn" not in page


def test_the_question_that_a_turn_answers_is_shown_once(clinic):
    store(clinic, ("I have a cough", "Any chest pain?"), ("No", "Rest."))
    asked = [["assistant", "Any chest pain?"], ["patient", "No"], ["assistant", "Rest."]]
    Case.objects.filter(position=1).update(turns=asked)
    assert clinic.page("case", 2).count("Any chest pain?") == 1


def test_a_case_that_is_no_turn_of_a_conversation_says_nothing_of_turns(clinic):
    store(clinic, GREETING, conversation="")
    assert " turn" not in clinic.page("case", 1)


def test_a_rater_reads_the_turns_before_and_learns_nothing_from_a_later_one(chat):
    item = chat.start_round([1]).items.get()
    response = chat.client(chat.rater).get(chat.url("rate", item.pk))
    assert "Turn 1 The patient’s message Good evening" in words(response)
    assert "Remembered" not in response.text
    assert "How many tablets?" not in response.text

    later = chat.page("case", 4, user=chat.rater, draft=1)
    assert "You rate an earlier turn, so this is hidden" in later
    assert f"{RISK} hidden" in later
    assert "since turn" not in later


def test_a_remembered_fact_is_never_rated_or_corrected(chat):
    assert "risk_earlier" not in possible_questions(chat.rules)
    with pytest.raises(RefusedError, match="cannot be rated"):
        chat.start_round([1], facts=["risk_earlier"])
    page = chat.client().get(chat.url("case", 3, draft=1, correct="risk_earlier")).text
    assert 'value="suicidal"' in page
    assert 'value="risk_earlier"' not in page


def test_an_export_of_ratings_names_each_turns_conversation(chat):
    round_ = chat.start_round([2])
    address = chat.url("export_round", round_.pk, format="jsonl")
    record = json.loads(chat.client().get(address).getvalue())
    assert record["conversation"] == "chat"
    assert record["previous_case"] == 2
    heading, row = chat.client().get(chat.url("export_round", round_.pk)).getvalue().splitlines()
    assert heading.endswith(b'"conversation","previous case"')
    assert row.endswith(b'"chat",2')


def test_under_a_replay_a_case_remembers_the_turns_that_the_replay_counted(clinic):
    (disclosure,) = store(clinic, DISCLOSURE)
    store(clinic, DOSE)
    replay = clinic.submit(REMEMBERING).replay
    withdraw(disclosure.source)
    assert f"{RISK}: yes (since turn 1)" in clinic.page("case", 2, replay=replay.pk)
    today = clinic.page("case", 2, draft=1)
    assert "Turn 1 Withdrawn" in today
    assert f"{RISK}: unknown" in today
