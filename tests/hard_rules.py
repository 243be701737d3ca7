"""Legal checks that Z3 cannot settle in any time that a person would wait."""

import random
from typing import Any

from rulebase.rulebook import Rulebook

_FACTS = [f"sign_{number}" for number in range(40)]
_NUMBERS = [f"count_{number}" for number in range(12)]
_LARGEST = 10**18 - 1


def hard_data(checks: int = 24, seed: int = 0) -> dict[str, Any]:
    """Weighted counts over 40 facts take turns with equalities on numbers of 18 digits."""
    chance = random.Random(seed)
    facts: dict[str, Any] = {name: {"means": f"The patient has {name}."} for name in _FACTS}
    for name in _NUMBERS:
        facts[name] = {"means": f"The {name}", "type": "number", "min": 0, "max": _LARGEST}
    conditions = [(_exact_sum, _exact_count)[n % 2 == 0](chance) for n in range(checks)]
    return {
        "facts": facts,
        "checks": [
            {"id": f"hard-{number}", "trigger": condition, "outcome": "block"}
            for number, condition in enumerate(conditions)
        ],
    }


def hard_rules(checks: int = 24) -> Rulebook:
    return Rulebook.model_validate(hard_data(checks))


def _exact_count(chance: random.Random) -> str:
    """Some of the weights must add up to exactly one number, which is a knapsack problem."""
    weights = [chance.randrange(10**11, 10**12) for _ in _FACTS]
    parts = ", ".join(f"worth({n}, {name})" for n, name in zip(weights, _FACTS, strict=True))
    needed = sum(weights) // 2
    return f"at_least({needed}, {parts}) and not at_least({needed + 1}, {parts})"


def _exact_sum(chance: random.Random) -> str:
    terms = " + ".join(f"{chance.randrange(10**16, 10**17)} * {name}" for name in _NUMBERS)
    return f"{terms} == {chance.randrange(_LARGEST // 2, _LARGEST) * 30}"
