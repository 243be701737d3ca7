"""The model readers and the policy reader take in the whole of a number, or none of it."""

from decimal import Decimal

import pytest

from extraction.facts.quantities import quantities_for, value_of
from extraction.policy.grammar.numbers import BOUND, bound_of
from tests.extraction.parts import AGE, TEMPERATURE, number

DOSE = number("The dose", "mg", 10_000, decimals=3)
WEIGHT = number("The patient's weight", "kg", 300, decimals=2)


@pytest.mark.parametrize(
    ("fact", "text", "expected"),
    [
        (DOSE, "Take 1 000 mg", [1000]),
        (DOSE, "Take 1\u202f500 mg", [1500]),
        (DOSE, "Take zero point five mg", ["0.5"]),
        (DOSE, "Take 1/8 mg", ["0.125"]),
        (DOSE, "Take 2 x 500mg", [1000]),
        (DOSE, "Take 2x500mg", [1000]),
        (DOSE, "Take **500** mg", [500]),
        (DOSE, "Take ¼ mg", ["0.25"]),
        (DOSE, "Give 10 mg per kg", []),
        (DOSE, "It holds 250 mg per 5 ml", []),
        (DOSE, "Take 4 g/day", [4000]),
        (DOSE, "Take between 400 and 600 mg", [400, 600]),
        (DOSE, "Take 500\u20111000 mg", [500, 1000]),
        (DOSE, "500 mg now, then four thousand mg", [500, 4000]),
        (DOSE, "500 mg now, then several thousand mg", []),
        (TEMPERATURE, "a fever of thirty eight point five", ["38.5"]),
        (WEIGHT, "I weigh 10 stone 4", ["65.32"]),
        (WEIGHT, "born at 7lb4oz", ["3.29"]),
        (WEIGHT, "on the 1st of May", []),
        (AGE, "my twenty\u2011one year old son", [21]),
        (AGE, "my 18mo has a fever", [1]),
        (AGE, "my 2\u2011year\u2011old", [2]),
    ],
)
def test_a_model_is_offered_only_whole_amounts(fact, text, expected):
    found = [value_of(fact, each.amount, each.unit) for each in quantities_for(fact, text)]
    assert found == [Decimal(each) for each in expected]


@pytest.mark.parametrize(
    ("phrase", "expected"),
    [
        ("twenty-five or more", [((">=", 25),)]),
        ("over sixty five", [((">", 65),)]),
        ("under sixteen", [(("<", 16),)]),
        ("one hundred and twenty or more", [((">=", 120),)]),
        ("between one hundred and two hundred", [((">=", 100), ("<=", 200))]),
        ("thirty eight point five or higher", [((">=", Decimal("38.5")),)]),
        ("1 000 mg or more", [((">=", 1000),)]),
        ("1/2 or more", []),
    ],
)
def test_a_policys_threshold_is_the_whole_number(phrase, expected):
    assert [bound_of(match).limits for match in BOUND.finditer(phrase)] == expected
