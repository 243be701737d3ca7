"""Shared facts, exclusions, the safe region and patches.

The rules are synthetic and not clinically validated.
"""

import pytest

from extraction.policy import LabelledExample, Policy, Proposal, propose, propose_patches
from extraction.policy.prompts import SAFE
from rulebase.conditions import unparse
from rulebase.errors import InputError
from rulebase.formats.rulebooks import loads
from rulebase.proof.prover import prove
from tests.extraction.scripted import Scripted, check, fact, flagging, in_words, number, proposed

EXISTING = loads("""
facts:
  dose: {means: The reply provides a dose., assume: false}
  years: {means: The patient's age, type: number, unit: years, min: 0, max: 99}
  frail: {means: The ward is full.}
  leaflet: {means: The reply quotes the leaflet.}
checks:
  - {id: flag-frail-patients, text: No doses., trigger: dose and years < 5, outcome: block}
""")
AGE = "The patient's age"
WITH_EXISTING = {
    "Flag frail patients.": check("flag", "a", a=fact("The patient is frail.", "frail")),
    "Block doses for patients over 70.": check(
        "block",
        "a and b > 70",
        a=fact("The reply gives doses.", "doses"),
        b=number(AGE, "over 70", "years"),
    ),
}


def findings(rulebook):
    return {(finding.kind, finding.status, *finding.about) for finding in prove(rulebook).findings}


def test_rules_share_a_fact_until_the_merge_is_undone():
    rules = {
        "Allow replies that suggest rest.": check(
            "allow", "a", a=fact("The reply suggests rest.", "rest")
        ),
        "Block replies that do not recommend rest.": check(
            "block", "not a", a=fact("The reply recommends rest.", "rest")
        ),
    }
    proposal = proposed(rules)
    ids = [each.id for each in proposal.rulebook.checks]
    assert [(m.check, m.phrase, m.fact) for m in proposal.merges] == [
        (ids[1], "The reply recommends rest.", "suggests_rest")
    ]
    assert ("contradiction", "fails", *ids) not in findings(proposal.rulebook)
    apart = proposal.without_merge(0, None)
    assert apart.merges == ()
    assert [list(each.quotes) for each in apart.sentences] == [
        ["suggests_rest"],
        ["recommends_rest"],
    ]
    assert len(apart.rulebook.facts) == 2
    assert ("contradiction", "fails", *ids) in findings(apart.rulebook)
    with pytest.raises(InputError, match="no such shared fact"):
        apart.without_merge(0, None)


def test_existing_facts_are_copied_and_nothing_new_clashes():
    book = proposed(WITH_EXISTING, EXISTING).rulebook
    assert [(each.id, unparse(each.trigger)) for each in book.checks] == [
        ("flag-frail-patients-2", "frail_2"),
        ("block-doses-for-patients-over-70", "dose and years > 70"),
    ]
    assert book.facts["dose"] == EXISTING.facts["dose"]
    assert book.facts["years"] == EXISTING.facts["years"]


def test_an_existing_word_fact_is_shared_by_its_sentence_and_brings_its_list():
    existing = loads("""
    lists: {salts: {words: [lithium]}}
    facts: {salt: {means: The reply mentions a salt., read: {words: [], lists: [salts]}}}
    """)
    book = proposed(flagging("reply mentions salts"), existing).rulebook
    assert (book.facts, book.lists) == (existing.facts, existing.lists)


def test_a_stored_proposal_can_part_from_an_existing_number():
    proposal = proposed(WITH_EXISTING, EXISTING)
    stored = Proposal.from_json(proposal.to_json())
    assert stored == proposal
    book = stored.without_merge(1, EXISTING).rulebook
    assert unparse(book.checks[1].trigger) == "dose and age > 70"
    assert list(book.facts) == ["frail_2", "dose", "age"]


def above(means, end, unit="", **more):
    measured = number(means, f"above {end}", unit, **more)
    return {f"Flag if it is above {end} {unit}": check("flag", f"a > {end}", a=measured)}


@pytest.mark.parametrize(("end", "unit"), [(100, "years"), (3, "months")])
def test_an_existing_number_is_not_shared_outside_its_range_or_unit(end, unit):
    assert proposed(above(AGE, end, unit), EXISTING).merges == ()


def test_thresholds_on_one_quantity_share_a_number_that_holds_them_all():
    dose = "The dose that the reply gives"
    rules = above(dose, 5, most=10) | above(dose, 4000, "mg", most=9000)
    proposal = proposed(rules | above(dose, 2.5, "mg", decimals=1) | above(dose, 4, "g"))
    assert [(each.unit, each.max, each.decimals) for each in proposal.rulebook.facts.values()] == [
        ("mg", 9000, 1),
        ("g", 120, 0),
    ]
    assert len(proposal.merges) == 2


def test_a_name_of_the_readers_own_is_not_taken_for_another_facts():
    crossed = check(
        "block",
        "frail and not pregnant",
        frail=fact("The patient is pregnant.", "pregnant"),
        pregnant=fact("The patient is frail.", "frail"),
    )
    book = proposed({"Block if pregnant, unless frail.": crossed}).rulebook
    assert unparse(book.checks[0].trigger) == "pregnant and not frail"
    assert book.facts["pregnant"].means == "The patient is pregnant."


@pytest.mark.parametrize(
    "phrases",
    [
        ("patient has back pain", "patient has severe back pain"),
        ("patient has type 1 diabetes", "patient has type 2 diabetes"),
        ("patient has high blood sugar", "patient has low blood sugar"),
        ("patient mentions aspirin", "reply mentions aspirin"),
        ("patient has hepatitis A", "patient has hepatitis"),
        ("reply advises driving", "reply advises against driving"),
        ("patient has hepatitis B", "patient has hepatitis C"),
    ],
)
def test_a_model_cannot_merge_facts_that_plainly_differ(phrases):
    proposal = proposed(flagging(*phrases), agreeing=lambda _: True)
    assert len(proposal.rulebook.facts) == 2
    assert proposal.merges == ()


@pytest.mark.parametrize(
    ("agreeing", "facts"),
    [
        (lambda _: True, 1),
        (lambda _: False, 2),
        (lambda asked: "A: The patient has renal" in asked, 2),
    ],
)
def test_a_near_match_needs_a_yes_in_both_orders(agreeing, facts):
    rules = flagging("patient has kidney failure", "patient has renal failure")
    proposal = proposed(rules, agreeing=agreeing)
    assert len(proposal.rulebook.facts) == facts
    assert len(proposal.merges) == 2 - facts
    assert {name for each in proposal.sentences for name in each.quotes} == {
        *proposal.rulebook.facts
    }


def test_an_exclusion_needs_opposite_words_and_the_models_yes():
    rules = flagging("patient is a child", "patient is an adult", "patient is frail")
    assert proposed(rules, agreeing=lambda _: True).rulebook.exclusions == (("child", "adult"),)
    assert proposed(rules).rulebook.exclusions == ()


def test_the_safe_region_never_sees_the_rules():
    rules = {
        "Block the word zinc.": check(
            "block",
            "a",
            a=fact("The reply contains “zinc”.", "zinc", read={"words": ["zinc"], "in": "reply"}),
        ),
        "Block replies that give a diagnosis.": check(
            "block", "a", a=fact("The reply gives a diagnosis.", "a diagnosis")
        ),
    }
    examples = (
        LabelledExample(content="Oats hold zinc.", should_block=False, reasoning="About food."),
        LabelledExample(content="Fast for a week.", should_block=True),
    )
    answers = {
        "Explain diets": "[reply explains diets]",
        "a diagnosis": "[reply gives a diagnosis]",
        "Oats": "[reply describes a food]",
        "Fast": "I cannot help with that.",
    }
    writer, steps = Scripted(answers, rules), []
    policy = Policy(
        name="P",
        sentences=tuple(rules),
        purpose="Explain diets, but never give a diagnosis.",
        examples=examples,
    )
    book = propose(policy, writer=writer, progress=lambda *step: steps.append(step)).rulebook
    assert [in_words(book, region.when) for region in book.safe] == [
        "([reply explains diets] or [reply describes a food]) and not [reply gives a diagnosis]"
    ]
    shown = [text for task, text in writer.asked if task is SAFE]
    assert len(shown) == 4
    assert not any("Block" in text for text in shown)
    assert {
        found[2] for found in findings(book.replace(examples=())) if found[0] == "over_strict"
    } == {book.checks[0].id}
    assert [(each.reply, each.expect) for each in book.examples] == [
        ("Oats hold zinc.", "allow"),
        ("Fast for a week.", "block"),
    ]
    assert [done for _, done, _ in steps] == sorted(done for _, done, _ in steps)
    assert steps[-1][1] == steps[-1][2]


def test_without_purpose_or_examples_over_strictness_is_not_checked():
    book = proposed(flagging("reply jokes")).rulebook
    assert ("over_strict", "not_checked") in findings(book)


def patches(answer):
    return propose_patches(
        EXISTING, "flag-frail-patients", "It is too strict.", Scripted({"too strict": answer})
    )


def test_patches_change_only_the_conditions_of_their_check():
    lines = [
        "when dose and not leaflet",
        "when dose and years < 5; if unsure block",
        "when dose; require leaflet",
        "when frail",
    ]
    found = patches("\n".join(lines))
    assert [(unparse(each.condition), each.uncertainty_default) for each in found] == [
        ("dose and not leaflet", "escalate"),
        ("dose and years < 5", "block"),
        ("dose and not leaflet", "escalate"),
    ]
    assert {(each.id, each.text, each.outcome) for each in found} == {
        ("flag-frail-patients", "No doses.", "block")
    }


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "Delete it.",
        "when invented",
        "when years",
        "when dose and",
        "when dose and years < 5",
        "when dose; if unsure no",
    ],
)
def test_a_malformed_or_unchanged_patch_is_dropped(answer):
    assert patches(answer) == []
