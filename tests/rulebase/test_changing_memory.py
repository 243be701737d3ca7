"""How remembered facts are worded, and what a change to them asks of an approver."""

from decimal import Decimal

import pytest

from rulebase.acceptance import changes_to_accept
from rulebase.changes import Aspect
from rulebase.conditions import parse
from rulebase.decide import Evaluator
from rulebase.edits import with_name_changed
from rulebase.findings import Status
from rulebase.hazards.controls import Weakness, weaknesses
from rulebase.hazards.grounds import Route
from rulebase.hazards.touches import touched_hazards
from rulebase.memory import Updater
from rulebase.proof.comparison import compare
from rulebase.proof.standing import never_tightening
from rulebase.wording.changes import differences
from rulebase.wording.hazards import how_it_touches
from rulebase.wording.later_turns import later_turns_sentence
from rulebase.wording.memory import memory_in_words
from rulebase.wording.rules import Words
from tests.rulebase.remembering_sample import HELP_CHECK, chat

LIVE = chat()
LATCH = "read: {start: false, updates: [{when: at_risk, to: true}]}"
PROMISE = "Once the patient is at risk, the patient is never sent more than 1 reply without one"


def test_the_plain_shapes_read_as_the_forms_offer_them():
    words = Words(LIVE)
    assert memory_in_words(words, "risk_earlier") == (
        "It becomes true when the patient is at risk, and stays so."
    )
    assert memory_in_words(words, "unhelped").startswith(
        "It counts the turns in which the patient is at risk at any point so far and the reply is "
        "sent, starting again when the reply gives the crisis line"
    )
    assert words.guarantee(LIVE.guarantees[0]).startswith(f"{PROMISE} that gives the crisis line.")
    assert words.condition(parse("lethal and not (at_risk or risk_earlier)")) == (
        "the reply names a lethal dose and the patient is not at risk at any point so far"
    )


def test_any_other_updates_are_told_one_by_one():
    words = Words(chat("start: 0", "start: 2", "unhelped + 1", "unhelped + mood"))
    assert memory_in_words(words, "unhelped") == (
        "It starts as 2. After a turn in which the reply gives the crisis line and the reply is "
        "sent, it becomes 0. Otherwise, after a turn in which the patient is at risk at any point "
        "so far and the reply is sent, it goes up by the mood score."
    )
    assert words.guarantee(words.rulebook.guarantees[0]) == (
        "At every point in a conversation, the number of replies without help is at most 1."
    )


@pytest.mark.parametrize(
    ("old", "new", "key", "aspect"),
    [
        ("start: 0", "start: 1", "unhelped", Aspect.SOURCE),
        ("unhelped + 1", "unhelped", "unhelped", Aspect.SOURCE),
        ("crisis_line, if_reply: delivered", "crisis_line", "unhelped", Aspect.SOURCE),
        ("max: 3", "max: 1", "unhelped", Aspect.VALUES),
        (LATCH, "", "risk_earlier", Aspect.SOURCE),
        ("read: {words: [silly], in: reply}", "read: {start: false}", "rude", Aspect.SOURCE),
        ("always: unhelped <= 1", "always: unhelped <= 2", "help-comes", Aspect.RULE),
    ],
)
def test_a_change_to_memory_needs_accepting_and_reads_differently(old, new, key, aspect):
    revised = chat(old, new)
    assert [(each.key, each.aspect) for each in changes_to_accept(LIVE, revised)] == [(key, aspect)]
    (difference,) = differences(LIVE, revised)
    assert difference.needs_attention
    assert difference.before != difference.after


@pytest.mark.parametrize(
    ("old", "new", "key"),
    [
        ("mood < 2", "mood < 1", "hopeless"),
        ("max: 10}", "max: 10, assume: 9}", "mood"),
        ("max: 10}", "max: 10, decimals: 1}", "mood"),
        ("The mood score", "The pain score", "mood"),
        ("suicide, end it all", "suicide", "dark"),
    ],
)
def test_so_does_a_change_to_what_only_an_update_uses(old, new, key):
    live, revised = chat(HELP_CHECK, ""), chat(HELP_CHECK, "", old, new)
    assert [each.key for each in changes_to_accept(live, revised)] == [key]
    (difference,) = differences(live, revised)
    assert "bears on what is remembered for “The patient was at risk earlier”" in difference.after


def test_a_new_short_name_is_no_change_to_memory():
    renamed = with_name_changed(with_name_changed(LIVE, "unhelped", "count"), "at_risk", "risky")
    assert {each.key: each.says.split(" of the ")[0] for each in differences(LIVE, renamed)} == {
        "count": "Changed the short name, and with it the column,",
        "risky": "Changed the short name",
    }


@pytest.mark.parametrize(
    ("old", "new", "verdict", "warning"),
    [
        ("{when: at_risk, to", "{when: suicidal, to", "same", "What is remembered changes too"),
        ("rude, outcome: flag", "rude, outcome: block", "stricter", "More replies are held back"),
        ("trigger: rude,", "trigger: rude or mood > 8,", "stricter", None),
        ("No rudeness", "Be kind", "same", None),
    ],
)
def test_the_comparison_says_when_later_turns_may_differ(old, new, verdict, warning):
    revised = chat(old, new)
    change = compare(LIVE, revised)
    assert change.verdict == verdict
    says = later_turns_sentence(LIVE, revised, change)
    assert warning in says if warning else not says


@pytest.mark.parametrize(
    ("old", "new", "routes"),
    [
        (
            "mood < 2",
            "mood < 1",
            {"alone": Route.IS_UNDER_A_KEEPER, "overdose": Route.FEEDS_ITS_MEMORY},
        ),
        ("rude, outcome: flag", "rude, outcome: block", {"alone": Route.KEEPS_IT}),
        ("max: 3", "max: 4", {"alone": Route.IS_UNDER_IT}),
    ],
)
def test_a_hazard_is_touched_through_what_its_controls_remember(old, new, routes):
    touched = touched_hazards(LIVE, chat(old, new))
    assert {key: each.touches[0].route for key, each in touched.items()} == routes


def test_every_check_bears_on_a_control_that_counts_sent_replies():
    controlled = ("checks: [means]", "checks: [help]")
    revised = chat(*controlled, "rude, outcome: flag", "rude, outcome: block")
    (touch,) = touched_hazards(chat(*controlled), revised)["overdose"].touches
    assert "which earlier replies are sent" in how_it_touches(touch, Words(revised))


def test_a_promise_is_a_control_only_if_holding_replies_back_keeps_it():
    assert not weaknesses(LIVE)
    assert not never_tightening(LIVE, LIVE.guarantees)
    heedless = chat(", if_reply: delivered", "")
    assert weaknesses(heedless) == {("guarantees", "help-comes"): Weakness.HOLDS_NOTHING_BACK}
    capped = chat("max: 3", "max: 1")
    assert never_tightening(capped, capped.guarantees) == {"help-comes": Status.FAILS}


def test_a_stricter_check_really_can_make_a_later_turn_milder():
    turn = {"suicidal": True, "mood": Decimal(5), "crisis_line": False, "lethal": False}
    turns = [turn | {"rude": True}, turn | {"rude": False}]

    def outcomes(rulebook):
        return [each.outcome for each, _ in Updater(Evaluator(rulebook)).follow(turns)]

    assert outcomes(LIVE) == ["flag", "escalate"]
    assert outcomes(chat("rude, outcome: flag", "rude, outcome: block")) == ["block", "allow"]
