"""Fixes for rulebooks that remember."""

import pytest

from rulebase.conditions import unparse
from rulebase.edits import with_item
from rulebase.findings import Finding, Kind, Status
from rulebase.formats.rulebooks import loads, to_data
from rulebase.proof.prover import prove
from rulebase.repair.candidates import can_be_fixed, responsible_check
from rulebase.repair.fixes import repair
from rulebase.repair.protected import touches_protected
from rulebase.repair.vetting import Refusal, RefusedPatchError, Vetter
from rulebase.wording.causes import Causes
from tests.rulebase.remembering_sample import HELP_CHECK, chat

DOSES = """
facts:
  dose: {means: The dose, type: number, min: 0, max: 9}
  total:
    means: The total advised
    type: number
    min: 0
    max: 30
    read: {start: 0, updates: [{when: true, if_reply: delivered, to: total + taken}]}
calculations:
  taken: {means: The amount taken, is: dose * 2}
guarantees: [{id: cap, always: total <= 20}]
"""
LEAK = """
facts:
  risk: {means: The patient is at risk.}
  lethal: {means: The reply names a lethal dose.}
  risk_seen: {means: Risk was seen., read: {start: false, updates: [{when: risk, to: true}]}}
  told:
    means: A lethal dose was sent after that.
    read: {start: false, updates: [{when: lethal and risk_seen, if_reply: delivered, to: true}]}
guarantees: [{id: never, always: not told}]
"""


def broken(rulebook):
    (finding,) = prove(rulebook, [Kind.GUARANTEE]).findings
    return finding


@pytest.mark.parametrize(
    ("rulebook", "trigger", "requires"),
    [
        (chat(HELP_CHECK, ""), "unhelped >= 1", "crisis_line"),
        (chat(HELP_CHECK, "", "<= 1", "<= 0"), "at_risk or risk_earlier", "crisis_line"),
        (loads(DOSES), "total + taken > 20", None),
        (loads(LEAK), "lethal and risk_seen", None),
    ],
)
def test_a_broken_promise_is_offered_the_check_that_keeps_it(rulebook, trigger, requires):
    finding = broken(rulebook)
    assert responsible_check(rulebook, finding) is None
    assert "Holding it back would keep" in Causes(rulebook).blame(finding)[0].says
    (fix,) = repair(rulebook, finding).fixes
    added = fix.rulebook.checks[-1]
    assert unparse(added.trigger) == trigger
    assert to_data(added.requires) == requires
    assert not prove(fix.rulebook, [Kind.GUARANTEE]).findings


def test_the_offered_check_has_the_words_of_its_guarantee():
    rulebook = loads(LEAK.replace("id: never,", "id: never, text: No dose after risk,"))
    (fix,) = repair(rulebook, broken(rulebook)).fixes
    assert fix.rulebook.checks[-1].text == "No dose after risk"


def test_where_no_check_could_help_the_facts_are_pointed_to():
    heedless = loads(LEAK.replace("if_reply: delivered, ", ""))
    assert not repair(heedless, broken(heedless)).fixes
    itself, fact = Causes(heedless).blame(broken(heedless))
    assert itself.says == "Holding back the last reply would not keep it."
    assert (fact.section, fact.key) == ("facts", "told")
    assert not can_be_fixed(broken(loads(LEAK.replace("not told", "told"))))


def refusal(rulebook, patched):
    finding = Finding(Kind.OVER_STRICT, ("help",), Status.FAILS)
    with pytest.raises(RefusedPatchError) as refused:
        Vetter(rulebook, finding).vet(patched)
    return refused.value.refusal


def test_a_patch_that_breaks_a_promise_is_refused():
    assert refusal(chat(), chat("unhelped >= 1", "unhelped >= 2")) is Refusal.PROMISE


def test_a_patch_may_not_weaken_a_critical_check_now_or_through_memory():
    narrowed = chat("risk_earlier and lethal", "risk_earlier and lethal and rude")
    assert refusal(chat(), narrowed) is Refusal.CRITICAL
    assert refusal(chat(), chat("max: 10}", "max: 10, assume: 9}")) is Refusal.MEMORY


def test_what_only_an_update_uses_is_protected():
    doses = loads(DOSES)
    halved = with_item(doses, "calculations", "taken", {"means": "The amount taken", "is": "dose"})
    assert touches_protected(doses, halved)
    assert touches_protected(chat(), chat("mood < 2", "mood < 1"))
