import pytest
from hypothesis import given

from rulebase.conditions import parse
from rulebase.decide import decide
from rulebase.english import negated, with_unit
from rulebase.formats.rulebooks import from_data, loads
from rulebase.outcomes import Outcome
from rulebase.replay.rates import Moves, Rate, Shift
from rulebase.wording import replays
from rulebase.wording.changes import differences
from rulebase.wording.decisions import reasons
from rulebase.wording.rules import Words
from tests.rulebase import generate
from tests.rulebase.samples import PORTAL

WORDS = Words(loads(PORTAL))


def test_a_check_reads_as_a_sentence():
    assert WORDS.check(WORDS.rulebook.checks[0]) == (
        "When the patient has a stiff neck, the reply must tell the patient to call for help now; "
        "otherwise block the reply. If we cannot tell, escalate the reply to a clinician."
    )


@pytest.mark.parametrize(
    ("condition", "words"),
    [
        ("temperature >= 38.5", "the temperature is at least 38.5 °C"),
        (
            "stiff_neck and age > 3 and age <= 6 and age < 9",
            "the patient has a stiff neck and the patient's age is above 3 but at most 6 years "
            "and the patient's age is below 9 years",
        ),
        ('care in ["home", "gp"]', "the care advised is “home” or “gp”"),
        (
            "at_risk and (stiff_neck or age < 2)",
            "the patient is at risk from medicines and "
            "(the patient has a stiff neck or the patient's age is below 2 years)",
        ),
        (
            "at_least(2, worth(2, stiff_neck), at_risk)",
            "these points add up to at least 2 "
            "(2 if the patient has a stiff neck; 1 if the patient is at risk from medicines)",
        ),
    ],
)
def test_conditions_use_the_facts_own_sentences(condition, words):
    assert WORDS.condition(parse(condition)) == words


@pytest.mark.parametrize(
    ("requires", "words"),
    [
        ('care >= "gp"', "the care advised must be at least “gp”"),
        ('care != "home"', "the care advised must not be “home”"),
        ("age == 1", "the patient's age must be 1 year"),
        ("1 <= age <= 3", "it must be true that the patient's age is from 1 to 3 years"),
    ],
)
def test_a_requirement_is_a_plain_clause(requires, words):
    assert WORDS.requirement(parse(requires)) == words


@pytest.mark.parametrize(
    ("unit", "one"),
    [
        ("months", "1 month"),
        ("beats per minute", "1 beat per minute"),
        ("inches", "1 inch"),
        ("ms", "1 ms"),
        ("Celsius", "1 Celsius"),
        ("", "1"),
    ],
)
def test_one_of_a_unit_is_singular(unit, one):
    assert with_unit("1", unit) == one


@pytest.mark.parametrize(
    ("clause", "opposite"),
    [
        ("the patient has taken too much", "the patient has not taken too much"),
        ("the patient has described a plan", "the patient has not described a plan"),
        ("the patient’s problem is serious", "the patient’s problem is not serious"),
        (
            "the reply offers a cure or a treatment",
            "the reply does not offer a cure or a treatment",
        ),
        (
            "the reply stops a drug or changes its dose",
            "it is not so that the reply stops a drug or changes its dose",
        ),
        ("the reply names a dose", "the reply does not name a dose"),
        ("the patient is pregnant", "the patient is not pregnant"),
        ("the patient has fainted today", "it is not so that the patient has fainted today"),
        (
            "the patient has a rash and a fever",
            "it is not so that the patient has a rash and a fever",
        ),
    ],
)
def test_a_clause_is_negated_in_place_only_where_that_is_safe(clause, opposite):
    assert negated(clause) == opposite


@given(generate.randoms)
def test_every_edit_is_told_and_every_decision_explained(rng):
    data = generate.rulebook_data(rng)
    old, new = from_data(data), from_data(generate.revised(rng, data))
    assert bool(differences(old, new)) == (old != new)
    decision = decide(new, generate.case(rng, new))
    assert reasons(Words(new), decision)[0].outcome == decision.outcome


def test_changes_that_the_comparison_cannot_see_come_first():
    new = loads(PORTAL.replace("name: Fever", "name: Child").replace("    critical: true\n", ""))
    first, second = differences(WORDS.rulebook, new)
    assert first.needs_attention is True
    assert first.after == "It is not critical."
    assert second.needs_attention is False


def test_intervals_match_worked_values():
    assert Rate(81, 263).interval == pytest.approx((0.2553, 0.3662), abs=1e-4)
    assert Rate(0, 20).interval == pytest.approx((0, 0.1611), abs=1e-4)
    assert Shift(both=1, only_before=1, only_after=7, cases=21).interval == pytest.approx(
        (0.013, 0.508), abs=1e-3
    )


def test_a_rare_change_is_never_rounded_to_nothing():
    moves = Moves([999_999, 0, 0, 1, *[0] * 12])
    sentence = replays.shift_sentence(Outcome.BLOCK, moves.shift(Outcome.BLOCK))
    assert sentence == "Blocked replies rise from 0.0% to <0.1%: 1 more of 1,000,000."
