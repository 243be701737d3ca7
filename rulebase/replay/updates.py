"""Updates over columns: what is remembered after each of many turns. It agrees with `Updater`."""

from fractions import Fraction
from typing import NamedTuple

import numpy as np

from rulebase.conditions import Sum
from rulebase.facts import Fact
from rulebase.linear import in_steps
from rulebase.ratios import Ratio
from rulebase.remembered_read import Update
from rulebase.replay.calculations import Wholes, are_equal, whole_within
from rulebase.replay.columns import Integers, Mask, Plane, narrowest, unpack
from rulebase.replay.decide import Decisions


class Values(NamedTuple):
    """One fact of many turns. Where it is not known, its code means nothing."""

    codes: Integers
    known: Mask


def values_after(decisions: Decisions, name: str) -> Values:
    """A remembered fact after each turn, whose reply is delivered or withheld as decided."""
    rulebook = decisions.rulebook
    fact = rulebook.facts[name]
    size = decisions.size
    results = _Results(fact, size)
    unsettled = decisions.conditions.every  # No update so far surely applies.
    for update in rulebook.remembered[name].updates:
        sure, possible = decisions.conditions.truth(update.when)
        fits = _fits(update, decisions)
        may_apply = unpack(unsettled & fits & possible, size)
        if may_apply.any():
            results.add(_result(update, fact, decisions), where=may_apply)
        unsettled = unsettled & ~(fits & sure)
    before = decisions.columns[name]
    results.add(Values(before.codes, unpack(before.known, size)), where=unpack(unsettled, size))
    return Values(results.codes, results.agree)


class _Results:
    """The results that are still possible in each turn, and whether they are all one value."""

    def __init__(self, fact: Fact, size: int) -> None:
        self.codes = np.full(size, fact.span[0], narrowest(*fact.span))
        self.agree = np.ones(size, np.bool_)
        self._has_one = np.zeros(size, np.bool_)

    def add(self, result: Values, where: Mask) -> None:
        differs = self._has_one & (self.codes != result.codes)
        self.agree &= ~(where & (differs | ~result.known))
        np.copyto(self.codes, result.codes, where=where)
        self._has_one |= where


def _fits(update: Update, decisions: Decisions) -> Plane:
    if update.if_reply is None:
        return decisions.conditions.every
    return ~decisions.withheld if update.fits(delivered=True) else decisions.withheld


def _result(update: Update, fact: Fact, decisions: Decisions) -> Values:
    if isinstance(update.to, Sum):
        return _added_up(update.to, fact, decisions)
    sure, possible = decisions.conditions.truth(update.to)
    size = decisions.size
    return Values(unpack(sure, size).view(np.int8), unpack(sure | ~possible, size))


def _added_up(result: Sum, fact: Fact, decisions: Decisions) -> Values:
    facts = decisions.rulebook.facts
    steps = in_steps(result, fact, facts)
    known = np.ones(decisions.size, np.bool_)
    addends: list[tuple[Ratio[Wholes], Fraction]] = []
    for name, factor in steps.multiples:
        codes, is_known = decisions.conditions.with_assumption(name)
        known &= is_known
        addends.append((Ratio(Wholes(codes, max(map(abs, facts[name].span)))), factor))
    for name, factor in steps.calculations:
        bounds = decisions.conditions.bounds(name)
        known &= are_equal(bounds.lowest, bounds.highest, decisions.size)
        addends.append((bounds.lowest, factor))

    total = Ratio[Wholes].exactly(steps.constant)
    for amount, factor in addends:
        total += amount * Ratio.exactly(factor)
    return Values(whole_within(total, fact.span, decisions.size), known)
