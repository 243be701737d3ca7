"""What makes remembered facts and `always` guarantees invalid.

It is asked of a rulebook whose conditions, terms and calculations are already sound.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import lcm

from rulebase.bounds import constant_value
from rulebase.conditions import Sum
from rulebase.conditions.arithmetic import Figure, Formula, Quantity
from rulebase.errors import Problem
from rulebase.facts import Fact
from rulebase.linear import in_steps
from rulebase.parts import Contents
from rulebase.references import sum_problems


def update_problems(rulebook: Contents) -> Iterator[Problem]:
    for name, memory in rulebook.remembered.items():
        for index, update in enumerate(memory.updates):
            if isinstance(update.to, Sum):
                path = ("facts", name, "read", "updates", index, "to")
                causes = _result_problems(update.to, rulebook.facts[name], rulebook)
                yield from (Problem(path, cause) for cause in causes)
    for index, guarantee in enumerate(rulebook.guarantees):
        if guarantee.always is None:
            continue
        for name in rulebook.facts_in(guarantee.always):
            if name not in rulebook.remembered:
                cause = f"“{name}” is not remembered, so it has no value between turns"
                yield Problem(("guarantees", index, "always"), cause)


def _result_problems(result: Sum, fact: Fact, rulebook: Contents) -> Iterator[str]:
    if causes := list(sum_problems(result, rulebook)):
        yield from causes
        return
    steps = in_steps(result, fact, rulebook.facts)
    amounts = [steps.constant, *(factor for _, factor in steps.multiples)]
    for name, factor in steps.calculations:
        denominator = _denominator(Quantity(name), rulebook)
        if denominator is None:
            yield f"“{name}” divides by a fact, so it can be a number that this fact cannot hold"
            return
        amounts.append(factor / denominator)
    if any(amount.denominator != 1 for amount in amounts):
        yield f"the sum can have more than {fact.decimals} decimals, and is never rounded"


def _denominator(formula: Formula, rulebook: Contents) -> int | None:
    """A number that makes every value of the formula whole, if there is one."""
    if isinstance(formula, Figure):
        return Fraction(formula.number).denominator
    if isinstance(formula, Quantity):
        if formula.name in rulebook.facts:
            return int(10 ** rulebook.facts[formula.name].decimals)
        named = rulebook.calculations[formula.name].formula
        return 1 if named is None else _denominator(named, rulebook)

    left = _denominator(formula.left, rulebook)
    if formula.sign == "/":
        divisor = constant_value(formula.right)
        return None if left is None or divisor is None else left * divisor.numerator
    right = _denominator(formula.right, rulebook)
    if left is None or right is None:
        return None
    return left * right if formula.sign == "*" else lcm(left, right)
