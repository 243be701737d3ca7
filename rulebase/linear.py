"""Comparisons and sums over the facts' codes, with like terms collected."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from math import lcm

from rulebase.conditions import Choice, Comparison, Sum, names_in
from rulebase.facts import Fact


@dataclass(frozen=True)
class Multiple:
    name: str
    factor: int
    least: int  # the ends of `factor * code` over the fact's range
    most: int


@dataclass(frozen=True)
class Difference:
    """A comparison as `left - right`, in whole numbers."""

    multiples: tuple[Multiple, ...]
    constant: int
    # The whole factor of each calculation, whose value may be a fraction.
    calculations: tuple[tuple[str, int], ...] = ()


def difference(comparison: Comparison, facts: Mapping[str, Fact]) -> Difference:
    """A name that is not among the facts is a calculation's."""
    named = tuple((name, facts[name]) for name in names_in(comparison) if name in facts)
    return _difference(comparison, named)


@lru_cache(maxsize=16_384)
def _difference(comparison: Comparison, named: tuple[tuple[str, Fact], ...]) -> Difference:
    facts = dict(named)
    factors: dict[str, Fraction] = defaultdict(Fraction)
    constant = Fraction()
    for sign, side in ((1, comparison.left), (-1, comparison.right)):
        if isinstance(side, Choice):
            constant -= facts[str(comparison.left.lone_name)].choices.index(side.text)
            continue
        for addend in side.addends:
            if addend.name is None:
                constant += sign * Fraction(addend.factor)
            else:
                decimals = facts[addend.name].decimals if addend.name in facts else 0
                factors[addend.name] += sign * Fraction(addend.factor) / 10**decimals
    scale = lcm(constant.denominator, *(factor.denominator for factor in factors.values()))
    whole = {name: int(factor * scale) for name, factor in factors.items() if factor}
    return Difference(
        tuple(
            Multiple(name, factor, *sorted(factor * end for end in facts[name].span))
            for name, factor in whole.items()
            if name in facts
        ),
        int(constant * scale),
        tuple((name, factor) for name, factor in whole.items() if name not in facts),
    )


@dataclass(frozen=True)
class Steps:
    """A sum, counted in the steps of the fact that it is given to.

    In a valid rulebook every part of it is whole. A name whose factor comes to zero is kept, since
    the sum is still unknown when that name is.
    """

    constant: Fraction
    multiples: tuple[tuple[str, Fraction], ...]  # the factor of each fact's code
    calculations: tuple[tuple[str, Fraction], ...]  # the factor of each calculation's value


def in_steps(total: Sum, given_to: Fact, facts: Mapping[str, Fact]) -> Steps:
    factors: dict[str, Fraction] = defaultdict(Fraction)
    constant = Fraction()
    for addend in total.addends:
        factor = Fraction(addend.factor) * 10**given_to.decimals
        if addend.name is None:
            constant += factor
        elif addend.name in facts:
            factors[addend.name] += factor / 10 ** facts[addend.name].decimals
        else:
            factors[addend.name] += factor
    return Steps(
        constant,
        tuple((name, factor) for name, factor in factors.items() if name in facts),
        tuple((name, factor) for name, factor in factors.items() if name not in facts),
    )
