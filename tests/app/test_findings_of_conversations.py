"""A broken promise is told as a conversation, which opens in Try it."""

import pytest

from tests.app.clinic import finish_jobs
from tests.app.trying import RULES, Tab

MENDED = RULES.replace(
    "guarantees:",
    "  - {id: again, trigger: unhelped >= 1, requires: gives_help, outcome: block}\nguarantees:",
)
# The count goes up only on every other turn, so no two turns in a row are alike.
ALTERNATING = """
facts:
  odd: {means: The turn is odd., read: {start: false, updates: [{when: "true", to: not odd}]}}
  pairs:
    means: The pairs of turns
    type: number
    min: 0
    max: 9
    read: {start: 0, updates: [{when: odd, to: pairs + 1}]}
guarantees: [{id: short, text: It stays short, always: pairs < 7}]
"""


def findings(clinic, rules):
    clinic.draft(rules)
    tab = Tab(clinic, address=clinic.url("findings"))
    finish_jobs()
    return tab.reload()


def test_it_is_told_turn_by_turn_and_opens_with_the_breaking_turn_marked(clinic):
    tab = findings(clinic, RULES)
    assert "Turn 1 The patient speaks of suicide" in tab.says
    assert "Turn 3 breaks the guarantee" in tab.says

    tab.follow("Open it in Try it")
    assert tab.outcomes[1:] == ["allow", "allow"]
    assert tab.marked == [3]
    assert "No shorter conversation breaks" in tab.says
    assert "No shorter conversation" not in tab.send(do="remove:2").says
    assert tab.marked == []


@pytest.mark.parametrize(
    ("changed", "says"),
    [
        (MENDED, "They do not break it, but another conversation may."),
        (RULES.replace("Risk needs help", "Help for risk"), "The guarantee is still broken."),
        (RULES.partition("guarantees:")[0], "It does not have that guarantee."),
    ],
    ids=["mended", "reworded", "deleted"],
)
def test_try_it_says_what_a_changed_draft_makes_of_the_turns(clinic, changed, says):
    tab = findings(clinic, RULES).follow("Open it in Try it")
    clinic.draft(changed)
    tab.reload()
    assert "but the draft has changed since" in tab.says
    assert says in tab.says
    assert "No shorter conversation" not in tab.says


def test_a_revisions_finding_is_not_passed_off_as_the_drafts(clinic):
    clinic.submit(RULES)
    clinic.draft(MENDED)
    assert "Turn 3 breaks the guarantee" in clinic.page("revision_findings", 2)
    tab = Tab(clinic, clinic.client(clinic.approver), clinic.url("revision", 2))
    tab.follow("Open it in Try it")
    assert "in revision 2, but the draft is not the same as that revision" in tab.says
    assert tab.outcomes[1:] == ["allow", "block"]


def test_a_promise_that_holds_is_proved_for_every_length(clinic):
    tab = findings(clinic, MENDED)
    assert "conversations of every length" in tab.says
    assert "Open it in Try it" not in tab.says


def test_turns_that_are_alike_are_told_once(clinic):
    tab = findings(clinic, RULES.replace("unhelped <= 1", "unhelped <= 98"))
    assert "Turns 2 to 100" in tab.says
    assert tab.follow("Open it in Try it").marked == [100]


def test_the_middle_of_a_long_varied_conversation_is_folded(clinic):
    tab = findings(clinic, ALTERNATING)
    assert "<summary>Turns 4 to 11</summary>" in tab.html
    assert tab.follow("Open it in Try it").marked == [14]


def test_a_fault_that_no_conversation_reaches_says_so(clinic):
    never = "  - {id: never, when: unhelped > 1 and gives_help, at_least: block}\n"
    assert "No conversation reaches it" in findings(clinic, MENDED + never).says
