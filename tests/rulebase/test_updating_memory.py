"""The updater defines a conversation, so it is held to the contract as the oracle restates it."""

from decimal import Decimal

import pytest
from hypothesis import given, settings

from rulebase.decide import Evaluator
from rulebase.facts import FAULTY
from rulebase.formats.rulebooks import from_data, loads
from rulebase.memory import Updater
from tests.rulebase import generate, oracle
from tests.rulebase.chats import HELPED

QUIET = {"suicidal": False, "gives_crisis_line": False, "risk_earlier": False, "unhelped": 0}


@settings(max_examples=max(1, settings().max_examples // 2))
@given(generate.randoms)
def test_each_turn_leaves_what_the_oracle_says(rng):
    rulebook = from_data(generate.remembering_data(rng))
    updater = Updater(Evaluator(rulebook))
    for _ in range(4):
        turns = [generate.later_turn(rng, rulebook) for _ in range(5)]
        memory = oracle.starting_memory(rulebook)
        for turn, (decision, after) in zip(turns, updater.follow(turns), strict=True):
            supplied = memory | turn
            released = oracle.memory_after(rulebook, supplied, delivered=True)
            assert updater.after(decision, delivered=True) == released
            memory = oracle.memory_after(rulebook, supplied)
            assert after == memory


@pytest.mark.parametrize(
    ("turn", "risk_earlier", "unhelped"),
    [
        ({}, False, 0),
        ({"suicidal": True}, True, 1),
        ({"suicidal": True, "gives_crisis_line": True}, True, 0),
        ({"risk_earlier": True, "unhelped": 1}, True, 1),  # The reply is held, so is not counted.
        ({"suicidal": True, "unhelped": 3}, True, 3),
        ({"suicidal": None}, None, None),
        ({"suicidal": None, "risk_earlier": True}, True, 1),
        ({"gives_crisis_line": None}, False, 0),  # Reset or not, it is 0.
        ({"suicidal": True, "unhelped": None}, True, None),
        ({"suicidal": FAULTY}, None, 0),  # A suspect turn is held.
    ],
)
def test_what_one_turn_leaves(turn, risk_earlier, unhelped):
    ((_, memory),) = Updater(Evaluator(loads(HELPED))).follow([QUIET | turn])
    assert memory["risk_earlier"] is risk_earlier
    assert memory["unhelped"] == (None if unhelped is None else Decimal(unhelped))
