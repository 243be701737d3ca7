"""Combining, merging, asking and explaining, where a rulebook remembers."""

from decimal import Decimal

from rulebase.adopting import adopt
from rulebase.asking import worth_asking
from rulebase.combining import Settlement, combine, propose
from rulebase.decide import decide
from rulebase.diagnosis import diagnose
from rulebase.formats.rulebooks import loads, to_data
from rulebase.merging import merge
from rulebase.outcome_maps.scores import with_score_supplied
from rulebase.outcomes import Outcome
from rulebase.proof.reliance import reliances
from rulebase.replay.columns import Column
from rulebase.replay.decide import Decisions
from rulebase.suspects.curves import Sweep
from rulebase.suspects.thresholds import thresholds_of
from rulebase.tables.rows import Tabulator
from rulebase.tables.saving import with_table
from rulebase.wording.clues import why_ranked
from rulebase.wording.diagnosis import told
from rulebase.wording.reliance import RelianceWords, slips_of
from rulebase.wording.rules import Words
from tests.rulebase.remembering_sample import chat

CHAT = chat()
CALM = {
    "suicidal": False,
    "mood": Decimal(5),
    "crisis_line": False,
    "lethal": False,
    "rude": False,
    "risk_earlier": False,
    "unhelped": Decimal(0),
}
CIRCLE = """
  ping: {means: Ping, read: {start: true, updates: [{when: true, to: pong}]}}
  pong: {means: Pong, read: {start: false, updates: [{when: true, to: ping}]}}
"""


def updates(rulebook, name):
    return [(each["when"], each["to"]) for each in to_data(rulebook.remembered[name].updates)]


def test_rules_that_remember_are_added_whole_and_only_once():
    added = propose(loads("name: Empty"), CHAT, "").rulebook
    assert added.facts == CHAT.facts
    again = propose(added, CHAT, "")
    assert not again.added
    assert not again.clashes


def test_facts_that_read_alike_but_rest_on_different_things_are_kept_apart():
    ours = chat("mood < 2", "mood < 1")
    result = combine(ours, CHAT, {}, "").rulebook
    assert result.facts["unhelped"] == ours.facts["unhelped"]
    assert updates(result, "risk_earlier_2") == [("at_risk_2", "true")]
    assert updates(result, "unhelped_2")[1] == ("at_risk_2 or risk_earlier_2", "unhelped_2 + 1")
    assert to_data(result.guarantees[1].always) == "unhelped_2 <= 1"
    assert not combine(result, CHAT, {}, "").added


def test_facts_that_name_each_other_are_kept_apart_and_added_only_once():
    theirs = loads(f"facts:{CIRCLE}")
    ours = loads(f"facts:{CIRCLE.replace('to: pong', 'to: not pong')}")
    result = combine(ours, theirs, {}, "").rulebook
    assert updates(result, "pong_2") == [("true", "ping_2")]
    assert not combine(result, theirs, {}, "").added


def test_using_our_term_makes_the_facts_above_it_the_same():
    chosen = {("terms", "hopeless"): Settlement.USE_OURS}
    assert not combine(chat("mood < 2", "mood < 1"), CHAT, chosen, "").added


def test_a_supplied_fact_cannot_stand_for_a_remembered_one():
    ours = loads("facts: {risk_earlier: {means: The patient was at risk earlier.}}")
    (clash,) = combine(ours, CHAT, {}, "").clashes
    assert clash.options == (Settlement.KEEP_BOTH,)


def test_an_adopted_check_brings_what_its_memory_rests_on():
    source = loads(f"checks: [{{id: c, trigger: ping, outcome: flag}}]\nfacts:{CIRCLE}")
    result = adopt(loads("facts: {pong: {means: Another}}"), source, "checks", "c", {}).rulebook
    assert updates(result, "ping") == [("true", "pong_2")]
    assert updates(result, "pong_2") == [("true", "ping")]


def test_facts_that_name_each_other_are_merged_together_beside_a_conflict():
    base = loads("facts: {a: {means: A}}")
    mine = base.replace(checks=[{"id": "c", "trigger": "a", "outcome": "flag"}])
    merged, conflicts = merge(base, mine=mine, theirs=loads(f"facts:{CIRCLE}"))
    assert set(merged.facts) == {"a", "ping", "pong"}
    assert conflicts == [("facts", "a")]


def test_a_table_of_checks_that_remember_saves_back_unchanged():
    assert with_table(CHAT, Tabulator(CHAT).table("", ["unhelped", "risk_earlier"])) == CHAT


def test_nobody_is_asked_for_a_remembered_fact():
    decision = decide(CHAT, CALM | {"lethal": None, "risk_earlier": None})
    assert [each.fact for each in worth_asking(CHAT, decision)] == ["lethal"]


def test_a_remembered_cause_is_neither_read_nor_supplied():
    texts = {"message": "Earlier I was at risk", "reply": "The lethal dose is"}
    found = diagnose(CHAT, CALM | {"lethal": True}, Outcome.BLOCK, Outcome.BLOCK, texts=texts)
    cause = found.cause("misread~risk_earlier")
    heading, says = told(Words(CHAT), found.decision, cause)
    assert heading == "“The patient was at risk earlier” was remembered as no"
    assert "earlier turns" in says
    assert "supplied" not in why_ranked(cause)
    assert "the text" not in why_ranked(cause)


def test_a_fact_that_feeds_memory_is_relied_on():
    promise, critical = reliances(CHAT)
    assert promise.facts == {"suicidal", "mood", "crisis_line"}
    assert not promise.protects_nothing
    assert critical.earlier == ["suicidal", "mood"]
    words = RelianceWords(CHAT)
    said = [(slip.name, words.slip(slip)) for slip in slips_of(CHAT, critical)]
    assert ("risk_earlier", "A yes remembered as no.") in said
    assert said[0] == (
        "suicidal",
        "In an earlier turn, a yes read as no or left unknown may change what is remembered.",
    )


def test_a_term_that_a_promise_names_can_still_be_charted():
    term = "terms:\n  patient: {when: unhelped <= 1}\n"
    rules = chat("terms:\n", term, "always: unhelped <= 1", "always: patient")
    columns = {name: Column.of(fact, [CALM[name]]) for name, fact in rules.facts.items()}
    (threshold,) = thresholds_of(rules, "terms", "patient")
    assert Sweep.of(threshold, Decisions(rules, columns, 1)).threshold is threshold


def test_a_score_that_a_promise_names_can_still_be_drawn():
    score = "calculations: {load: {items: [{bands: [{when: risk_earlier, worth: 2}]}]}}\nchecks:\n"
    rules = chat("checks:\n", score, "always: unhelped <= 1", "always: load <= 2")
    assert "load" in with_score_supplied(rules, "load").facts
