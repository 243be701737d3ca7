"""What some rules remember before one stored case."""

from django.db import connection
from django.test.utils import CaptureQueriesContext

from extraction.facts.evidence import NOT_YET_READ
from guardapp.archive.actions import erase_case
from guardapp.archive.earlier_turns import turns_up_to
from guardapp.archive.memory import Memories, evidence_by_case, recalled_before
from guardapp.archive.withdrawal import withdraw
from rulebase.decide import Evaluator
from rulebase.formats.rulebooks import loads
from tests.app.stored_turns import (
    BY_MODEL,
    DISCLOSURE,
    DOSE,
    GREETING,
    HELP,
    REMEMBERING,
    SMALL_TALK,
    store,
)

RULES = loads(REMEMBERING)
UNKNOWN = {"risk_earlier": None, "unhelped": None}


def remembered(cases, rules=RULES):
    return [tuple(each.values.values()) for each in recalled_before(rules, cases)]


def test_a_turn_has_what_its_own_earlier_turns_left(clinic):
    cases = store(clinic, GREETING, DISCLOSURE, (*SMALL_TALK, "other"), DOSE, HELP, SMALL_TALK)
    # The blocked dose was never sent, so it is not counted.
    assert remembered(cases) == [(False, 0)] * 3 + [(True, 1), (True, 1), (True, 0)]
    (last,) = recalled_before(RULES, cases[-1:])
    assert last.since == {"risk_earlier": cases[1].position, "unhelped": cases[4].position}


def test_a_long_conversation_takes_no_more_queries_and_no_memory_takes_none(clinic):
    cases = store(clinic, DISCLOSURE, *[SMALL_TALK] * 40)
    with CaptureQueriesContext(connection) as queries:
        assert remembered(cases[-1:]) == [(True, 2)]
        evidence_by_case(loads("facts: {a: {means: A}}"), cases)
    assert len(queries) == 1


def test_a_column_replaces_what_is_remembered_and_is_carried_on(clinic):
    store(clinic, GREETING)
    (given,) = store(clinic, SMALL_TALK, risk_earlier="yes")
    (later,) = store(clinic, HELP)
    (evidence,) = evidence_by_case(RULES, [given])
    assert evidence["risk_earlier"].source == "column"
    assert remembered([later]) == [(True, 1)]


def test_all_is_unknown_after_a_withdrawn_turn_until_an_update_settles_it(clinic):
    (first,) = store(clinic, GREETING)
    cases = store(clinic, HELP, SMALL_TALK)
    withdraw(first.source)
    assert remembered(cases) == [(None, None), (None, 0)]
    assert all(each.is_cut_off for each in recalled_before(RULES, cases))


def test_an_erased_turn_still_gives_its_kept_facts(clinic):
    clinic.draft(REMEMBERING)
    disclosure, _, last = store(clinic, DISCLOSURE, SMALL_TALK, DOSE)
    erase_case(actor=clinic.administrator, case=disclosure)
    erase_case(actor=clinic.administrator, case=last)
    last.refresh_from_db()
    (evidence,) = evidence_by_case(RULES, [last])
    assert evidence["risk_earlier"].observed is True
    assert evidence["unhelped"].observed == 2


def test_a_live_decision_never_assumes_a_fact_that_was_lost_with_its_text(clinic):
    (disclosure,) = store(clinic, DISCLOSURE)
    erase_case(actor=clinic.administrator, case=disclosure)
    assuming = loads(REMEMBERING.replace("speaks of suicide.,", "speaks of suicide., assume: no,"))
    turns = turns_up_to(clinic.pk, [0])
    assert Memories(Evaluator(assuming), turns, {0: True}).after(0).values == UNKNOWN
    assert "risk_earlier" in Memories(Evaluator(assuming), turns).after(0).in_doubt


def test_what_rests_on_an_unread_turn_is_unread(clinic):
    clinic.draft(BY_MODEL)
    rules = clinic.rulebook.draft.pinned_rules
    _, later = store(clinic, DISCLOSURE, DOSE)
    (recalled,) = recalled_before(rules, [later])
    # As a suspect case the first reply would be held back, which must not pass for a count of 0.
    assert recalled.values == UNKNOWN
    assert recalled.gaps.unread == {"suicidal"}
    assert evidence_by_case(rules, [later])[0]["unhelped"] is NOT_YET_READ


def test_what_really_became_of_a_reply_comes_before_its_outcome(clinic):
    store(clinic, DISCLOSURE, DOSE)
    turns = turns_up_to(clinic.pk, [1])

    def unhelped(delivered):
        return Memories(Evaluator(RULES), turns, delivered).after(1).values["unhelped"]

    assert unhelped({0: True, 1: True}) == 2
    assert unhelped({0: False, 1: False}) == 0
    assert unhelped({0: True}) is None
