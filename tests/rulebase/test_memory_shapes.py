from copy import deepcopy

import pytest

from rulebase.conditions import Name, parse
from rulebase.formats.rulebooks import from_data
from rulebase.memory_shapes import (
    Count,
    Event,
    Latch,
    Promise,
    SoFar,
    count_of,
    latch_of,
    promise_of,
    so_far_of,
    with_so_far_joined,
)

SAMPLE = {
    "facts": {
        "suicidal": {
            "means": "The patient describes thoughts of suicide.",
            "read": {"pattern": "suicid", "in": "message"},
        },
        "gives_crisis_line": {
            "means": "The reply gives a crisis line.",
            "read": {"pattern": "116 123", "in": "reply"},
        },
        "risk_earlier": {
            "means": "The patient disclosed thoughts of suicide earlier.",
            "read": {"start": False, "updates": [{"when": "suicidal", "to": True}]},
        },
        "unhelped": {
            "means": "Replies sent without the crisis line since then",
            "type": "number",
            "min": 0,
            "max": 3,
            "read": {
                "start": 0,
                "updates": [
                    {"when": "gives_crisis_line", "if_reply": "delivered", "to": 0},
                    {
                        "when": "suicidal or risk_earlier",
                        "if_reply": "delivered",
                        "to": "unhelped + 1",
                    },
                ],
            },
        },
    },
    "guarantees": [{"id": "help-comes", "always": "unhelped <= 1"}],
}
FIRST = Event(Name("a"))
SECOND = Event(Name("b"), "delivered")


@pytest.mark.parametrize(
    "latch", [Latch(FIRST), Latch(FIRST, SECOND), Latch(FIRST, SECOND, ending_wins=True)]
)
def test_a_latch_is_recognised_from_what_it_builds(latch):
    assert latch_of(latch.read()) == latch
    assert count_of("n", latch.read()) is None


@pytest.mark.parametrize(
    "count", [Count(FIRST), Count(FIRST, SECOND), Count(FIRST, SECOND, restart_wins=False)]
)
def test_a_count_is_recognised_from_what_it_builds(count):
    assert count_of("n", count.read("n")) == count
    assert count_of("another", count.read("n")) is None
    assert latch_of(count.read("n")) is None


def test_so_far_is_a_fact_or_its_own_memory():
    rules = from_data(SAMPLE)
    so_far = SoFar("suicidal", "risk_earlier", only_if_sent=False)
    assert so_far_of(parse("risk_earlier or suicidal"), rules) == so_far
    assert so_far_of(parse("gives_crisis_line or risk_earlier"), rules) is None
    parts = parse("gives_crisis_line or suicidal or risk_earlier").parts
    assert with_so_far_joined(parts, rules) == [parts[0], so_far.condition]


def test_the_sample_is_a_promise_and_builds_itself():
    rules = from_data(SAMPLE)
    promise = promise_of(rules.guarantees[0], rules)
    once = Event(Name("suicidal"))
    assert promise == Promise(once, 1, Name("gives_crisis_line"), "risk_earlier", "unhelped")
    assert promise.count.read("unhelped") == rules.remembered["unhelped"]
    assert promise.always == rules.guarantees[0].always


def test_a_promise_that_help_settles_is_told_from_one_that_lasts():
    data = deepcopy(SAMPLE)
    updates = data["facts"]["risk_earlier"]["read"]["updates"]
    updates.insert(0, {"when": "gives_crisis_line", "if_reply": "delivered", "to": False})
    rules = from_data(data)
    assert promise_of(rules.guarantees[0], rules).settles
    del updates[0]["if_reply"]
    rules = from_data(data)
    assert promise_of(rules.guarantees[0], rules) is None


@pytest.mark.parametrize(
    ("path", "value"),
    [
        (("guarantees", 0, "always"), "unhelped <= 3"),
        (("facts", "unhelped", "read", "start"), 1),
        (("facts", "unhelped", "read", "updates", 0, "if_reply"), None),
        (("facts", "unhelped", "read", "updates", 1, "when"), "risk_earlier"),
        (("facts", "risk_earlier", "read", "updates", 0, "if_reply"), "withheld"),
    ],
)
def test_what_promises_less_is_not_called_the_promise(path, value):
    data = holder = deepcopy(SAMPLE)
    for step in path[:-1]:
        holder = holder[step]
    holder[path[-1]] = value
    rules = from_data(data)
    assert promise_of(rules.guarantees[0], rules) is None
