"""Large seeded rulebooks and columns. They are synthetic and mean nothing clinically."""

import random

import numpy as np

from rulebase.formats.rulebooks import from_data
from rulebase.replay.columns import Column

LEVELS = ["home", "weeks", "days", "emergency"]


def rulebook_data(facts, checks, seed=1):
    """70% yes/no facts, 20% numbers, 10% choices.

    A check joins three or four tests, some in `or` or `at_least`.
    """
    rng, declared = random.Random(seed), {}
    for n in range(facts):
        shape = {}
        if n % 10 in (7, 8):
            shape = {"type": "number", "min": 0, "max": 120}
        elif n % 10 == 9:
            shape = {"type": "choice", "choices": LEVELS}
        declared[f"f{n}"] = {
            "means": f"The patient has sign {n}.",
            **shape,
            **({"assume": False} if n % 50 == 0 else {}),
        }
    yes_no = [name for name, fact in declared.items() if "type" not in fact]

    def test(name):
        kind = declared[name].get("type")
        if kind == "number":
            return rng.choice(
                [f"{name} > {rng.randint(70, 115)}", f"{name} < {rng.randint(5, 40)}"]
            )
        if kind == "choice":
            return f'{name} {rng.choice(["==", ">="])} "{rng.choice(LEVELS[2:])}"'
        return name if rng.random() < 0.8 else f"not {name}"

    def condition():
        a, b, c, d = map(test, rng.sample(list(declared), 4))
        return rng.choice(
            [f"{a} and {b} and {c}"] * 7
            + [f"{a} and {b} and ({c} or {d})"] * 2
            + [f"{a} and at_least(2, {b}, {c}, {d})"]
        )

    listed = []
    for n in range(checks):
        outcome = rng.choices(["allow", "flag", "escalate", "block"], [20, 10, 35, 35])[0]
        check = {"id": f"c{n}", "text": f"Rule {n}", "trigger": condition(), "outcome": outcome}
        if outcome == "allow" and listed and rng.random() < 0.25:
            check["overrides"] = [rng.choice(listed)["id"]]
        if outcome != "allow" and rng.random() < 0.05:
            check["if_unsure"] = "skip"
        if rng.random() < 0.1:
            check["readings"] = [
                {"label": label, "when": condition(), "outcome": outcome}
                for label in ("one", "other")
            ]
        listed.append(check)
    holding = [check for check in listed if check["outcome"] == "block"]
    return {
        "name": "Synthetic",
        "facts": declared,
        "exclusions": [yes_no[n : n + 3] for n in range(0, facts // 7, 3)],
        "impossible": [{"id": f"i{n}", "when": condition()} for n in range(facts // 50)],
        "safe": [{"id": f"s{n}", "when": condition()} for n in range(3)],
        "checks": listed,
        "guarantees": [
            *(
                {"id": f"g{n}", "when": check["trigger"], "at_least": "escalate"}
                for n, check in enumerate(holding[:8])
            ),
            *({"id": f"worse-{name}", "never_laxer_with": name} for name in ("f1", "f7")),
        ],
    }


def essay_data(facts, checks, seed=1, *, most_ways=3, group_size=4, allow_share=0.5):
    """The essay's model: yes/no facts, all in exclusion groups, and an "or" of "and"s a check."""
    rng, names = random.Random(seed), [f"f{n}" for n in range(facts)]

    def way():
        chosen = rng.sample(names, rng.randint(2, 3))
        return " and ".join(name if rng.random() < 0.75 else f"not {name}" for name in chosen)

    def condition():
        return " or ".join(f"({way()})" for _ in range(rng.randint(1, most_ways)))

    listed = []
    for n in range(checks):
        outcome = "allow" if rng.random() < allow_share else "block"
        check = {"id": f"c{n}", "text": f"Rule {n}", "trigger": condition(), "outcome": outcome}
        if n % 10 == 0:
            check["readings"] = [
                {"label": label, "when": condition(), "outcome": outcome}
                for label in ("one", "other")
            ]
        listed.append(check)
    return {
        "name": "Synthetic",
        "facts": {name: {"means": f"The patient has sign {name[1:]}."} for name in names},
        "exclusions": [names[n : n + group_size] for n in range(0, facts - 1, group_size)],
        "safe": [{"id": "safe", "when": condition()}],
        "checks": listed,
    }


def two_revisions(facts=60, checks=100):
    """The second rewrites a tenth of the checks."""
    data, other = rulebook_data(facts, checks), rulebook_data(facts, checks, seed=2)
    rewritten = [
        c | {"trigger": o["trigger"]} if n % 10 == 0 else c
        for n, (c, o) in enumerate(zip(data["checks"], other["checks"], strict=True))
    ]
    return from_data(data), from_data(data | {"checks": rewritten})


def columns(rulebook, size, seed=1):
    """One fact in ten is yes, and one value in a hundred is unknown."""
    rng, made = np.random.default_rng(seed), {}
    for name, fact in rulebook.facts.items():
        codes = (
            rng.random(size) < 0.1
            if fact.type == "yes_no"
            else rng.integers(0, fact.span[1] + 1, size)
        )
        made[name] = Column.of_codes(fact, codes, rng.random(size) >= 0.01, np.zeros(size, bool))
    return made
