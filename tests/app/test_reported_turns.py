"""A later turn of a conversation as a reported case, and as an example."""

import pytest

from guardapp.archive.actions import erase_case
from guardapp.archive.withdrawal import withdraw
from guardapp.examples.actions import keep_case
from guardapp.examples.reading import ExampleCases, FactsOfExamples
from guardapp.reporting.actions import report_case
from guardapp.reporting.reruns import Gap, Reruns
from guardapp.reporting.seeing import occasion_shown
from rulebase.examples import read_example
from rulebase.formats.rulebooks import loads
from rulebase.outcomes import Outcome
from tests.app.stored_turns import BY_MODEL, DISCLOSURE, DOSE, REMEMBERING, store

DEAF = REMEMBERING.replace("pattern: suicide", "pattern: despair")


@pytest.fixture
def dose(clinic):
    """The second turn, after a disclosure."""
    clinic.draft(REMEMBERING)
    return store(clinic, DISCLOSURE, DOSE)[1]


def reading(clinic, by_model=None):
    rulebook = clinic.rulebook
    (found,) = ExampleCases(rulebook, rulebook.draft.pinned_rules).readings(by_model).values()
    return found


def test_a_rerun_has_each_rulebooks_own_memory(clinic, dose):
    reruns = Reruns([dose])
    assert reruns.under(loads(REMEMBERING)) == {dose.pk: Outcome.BLOCK}
    assert reruns.under(loads(DEAF)) == {dose.pk: Outcome.ALLOW}


def test_a_rerun_has_no_outcome_if_an_earlier_turn_cannot_be_read(clinic, dose):
    erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.get(position=0))
    assert Reruns([dose]).under(loads(REMEMBERING)) == {dose.pk: Outcome.BLOCK}
    assert Reruns([dose]).under(loads(DEAF)) == {dose.pk: Gap.ERASED}


def test_a_wrong_memory_leads_to_the_turn_before(clinic, dose):
    clinic.draft(DEAF)
    dose.rulebook = clinic.rulebook
    occasion = occasion_shown(dose, in_draft=True)
    incident = report_case(actor=clinic.author, case=dose, right="block", occasion=occasion)
    page = clinic.page("incident", incident.pk)
    assert "I think about suicide" in page
    assert "Open the turn before" in page
    assert "upplied" not in page
    assert "Change how it is read: “The patient speaks of suicide" in page
    assert "not read from this turn" in clinic.page("mend_reading", incident.pk, "risk_earlier")


def test_an_example_remembers_its_earlier_turns_even_once_they_are_withdrawn(clinic, dose):
    example, _ = keep_case(actor=clinic.author, case=dose, expect=Outcome.BLOCK)
    assert reading(clinic)["risk_earlier"] is True
    withdraw(dose.source)
    assert reading(clinic)["risk_earlier"] is True

    # A patch that changes only a check can change which earlier replies were sent.
    of_patch = FactsOfExamples(clinic.rulebook, lambda *_: [])
    blocking = clinic.rules.replace(checks=[{"id": "a", "trigger": "suicidal", "outcome": "block"}])
    assert of_patch(clinic.rules)[example.id]["unhelped"] == 1
    assert of_patch(blocking)[example.id]["unhelped"] == 0


def test_an_example_is_unread_until_a_model_has_read_its_earlier_turns(clinic, dose):
    clinic.draft(BY_MODEL)
    example, _ = keep_case(actor=clinic.author, case=dose, expect=Outcome.BLOCK)
    asked = []

    def silent_model(_, all_texts):
        asked.extend(texts["message"] for texts in all_texts)
        return [None] * len(all_texts)

    found = reading(clinic, silent_model)
    assert DISCLOSURE[0] in asked
    assert "risk_earlier" in read_example(clinic.rules, example, found).unread
