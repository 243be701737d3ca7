"""The ranges to which a "never laxer" guarantee might sensibly be limited."""

from fractions import Fraction
from typing import NamedTuple

from rulebase import exact
from rulebase.conditions import Comparison, Condition, Operator, Sum, all_of
from rulebase.conditions.logic import conjuncts
from rulebase.repair.places import comparisons_in
from rulebase.rulebook import Guarantee, Rulebook

_LEAST_SHARE_KEPT = Fraction(1, 3)


class Split(NamedTuple):
    """Two values for `within`, which overlap in the one value at which the range is cut."""

    kept: Condition
    cut_off: Condition


def splits_for(rulebook: Rulebook, guarantee: Guarantee) -> list[Split]:
    """Those that keep most come first. Each is at one of the rulebook's thresholds.

    Only the mild end is cut off, where a number can be dangerous again, as a low temperature is.
    To cut off the worse end would hide the very fault that the guarantee looks for. A third of
    the range is kept, and another threshold: with none, nothing would be left to promise.
    """
    name = str(guarantee.never_laxer_with)
    fact = rulebook.facts[name]
    if not fact.kind.is_quantity:
        return []
    least, most = fact.span
    cuts = _cuts(rulebook, name)
    fewest_values = (most - least + 1) * _LEAST_SHARE_KEPT
    given = conjuncts(guarantee.within) if guarantee.within else []

    def bounded(operator: Operator, code: int) -> Condition:
        limit = Sum.of(exact.unscaled(code, fact.decimals))
        return all_of([*given, Comparison(Sum.of(name), operator, limit)])

    if guarantee.direction == "up":
        starts = [cut for cut in cuts[:-1] if most - cut + 1 >= fewest_values]
        return [Split(bounded(">=", start), bounded("<=", start)) for start in starts]
    ends = [cut - 1 for cut in reversed(cuts[1:]) if cut - least >= fewest_values]
    return [Split(bounded("<=", end), bounded(">=", end)) for end in ends]


def _cuts(rulebook: Rulebook, name: str) -> list[int]:
    """The code of the first value above each threshold that the checks put on the fact."""
    fact = rulebook.facts[name]
    deciding = [
        when
        for path, when in rulebook.conditions()
        if path[0] not in ("facts", "safe", "guarantees")
    ]
    cuts = set()
    for test in comparisons_in(*deciding):
        if test.left.lone_name != name or not isinstance(test.right, Sum):
            continue
        if test.right.lone_number is None or (code := fact.code(test.right.lone_number)) is None:
            continue
        if test.operator not in ("<=", ">"):
            cuts.add(code)
        if test.operator not in ("<", ">="):
            cuts.add(code + 1)
    least, most = fact.span
    return sorted(cut for cut in cuts if least < cut <= most)
