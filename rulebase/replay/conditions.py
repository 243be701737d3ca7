"""Conditions over columns, in three values."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, reduce
from typing import NamedTuple

import numpy as np

from rulebase.bounds import Bounds
from rulebase.conditions import (
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
)
from rulebase.linear import Difference, difference
from rulebase.ratios import Ratio
from rulebase.replay.calculations import ColumnCalculations, Wholes
from rulebase.replay.columns import Column, Integers, Plane, narrowest, pack, unpack, words
from rulebase.rulebook import Rulebook

_MOST_COUNTED_ON_PLANES = 16


class Truth(NamedTuple):
    """True is `sure`, false is not `possible`, and unknown is between."""

    sure: Plane
    possible: Plane

    def __invert__(self) -> "Truth":
        return Truth(~self.possible, ~self.sure)


class ColumnConditions:
    """`assuming` says whether unknown facts have taken their assumed values."""

    def __init__(
        self, rulebook: Rulebook, columns: Mapping[str, Column], size: int, assuming: bool = True
    ) -> None:
        self._rulebook = rulebook
        self._columns = columns
        self._size = size
        self._assuming = assuming
        self.none: Plane = np.zeros(words(size), "<u8")
        self.every: Plane = ~self.none
        self._atoms: dict[Condition, Truth] = {}

    @cached_property
    def _calculations(self) -> ColumnCalculations:
        """Made only if needed: it refers back, so the planes then wait for the collector."""
        return ColumnCalculations(self._rulebook, self._size, self.with_assumption, self.truth)

    def truth(self, condition: Condition) -> Truth:
        match condition:
            case Not(part):
                return ~self.truth(part)
            case All(parts) | AnyOf(parts):
                join = np.bitwise_and if isinstance(condition, All) else np.bitwise_or
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(reduce(join, sure), reduce(join, possible))
            case AtLeast(needed, parts, weights):
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(
                    self.at_least(needed, sure, weights), self.at_least(needed, possible, weights)
                )
        if condition not in self._atoms:
            self._atoms[condition] = self._atom(condition)
        return self._atoms[condition]

    def bounds(self, name: str) -> Bounds[Ratio[Wholes]]:
        """The least and the most that a fact or a calculation can be in each case."""
        return self._calculations.of_name(name)

    def at_least(self, needed: int, planes: Sequence[Plane], weights: Sequence[int]) -> Plane:
        if needed > sum(weights):
            return self.none
        if needed > _MOST_COUNTED_ON_PLANES:
            kind = narrowest(0, sum(weights))
            total = sum(
                unpack(p, self._size).astype(kind) * weight
                for p, weight in zip(planes, weights, strict=True)
            )
            return pack(np.asarray(total >= needed))
        reached = [self.every] + [self.none] * needed
        for plane, weight in zip(planes, weights, strict=True):
            reached[1:] = [
                reached[n] | (plane & reached[max(n - weight, 0)]) for n in range(1, needed + 1)
            ]
        return reached[needed]

    def _atom(self, condition: Constant | Name | OneOf | Comparison) -> Truth:
        facts = self._rulebook.facts
        match condition:
            case Constant(value):
                return Truth(self.every, self.every) if value else Truth(self.none, self.none)
            case Name(name) if name not in facts:
                return self.truth(self._rulebook.terms[name].when)
            case Name(name):
                return self._of_fact(name, self._columns[name].values.view("<u8"), bool, None)
            case OneOf(name, choices):
                positions = [facts[name].choices.index(choice) for choice in choices]
                listed = reduce(
                    np.bitwise_or,
                    (self._columns[name].values == position for position in positions),
                )
                return self._of_fact(name, pack(listed), positions.__contains__, None)
        form = difference(condition, facts)
        operator = condition.operator
        if operator in ("==", "!="):
            not_above = self._at_most(form, 0)
            not_below = ~self._at_most(form, -1)
            truth = Truth(not_above.sure & not_below.sure, not_above.possible & not_below.possible)
        else:
            truth = self._at_most(form, 0 if operator in ("<=", ">") else -1)
        return ~truth if operator in (">", ">=", "!=") else truth

    def _assumed(self, name: str) -> int | None:
        return self._rulebook.facts[name].assumed_code if self._assuming else None

    def _of_fact(
        self, name: str, where_known: Plane, test: Callable[[int], bool], if_unknown: bool | None
    ) -> Truth:
        column = self._columns[name]
        assumed = self._assumed(name)
        sure = possible = where_known & column.known
        unknown = ~column.known
        if assumed is not None:
            if test(assumed):
                sure = possible = sure | (unknown & ~column.faulty)
            unknown = column.faulty
        if if_unknown is None:
            return Truth(sure, possible | unknown)
        if if_unknown:
            return Truth(sure | unknown, possible | unknown)
        return Truth(sure, possible)

    def _at_most(self, form: Difference, limit: int) -> Truth:
        """`limit` is 0 for "at most zero" and -1 for "below zero"."""
        if form.calculations:
            lowest, highest = self._calculations.signs(form)
            return Truth(pack(highest <= limit), pack(lowest <= limit))
        limit -= form.constant
        if len(form.multiples) == 1:
            return self._one_at_most(form, limit)
        reach = sum(abs(each.least) + abs(each.most) + abs(each.factor) for each in form.multiples)
        kind = narrowest(-reach, reach)
        least = np.zeros(self._size, kind)
        most = np.zeros(self._size, kind)
        for multiple in form.multiples:
            codes, known = self.with_assumption(multiple.name)
            exact = codes.astype(kind) * multiple.factor * known
            unknown = (~known).astype(kind)
            least += exact + unknown * multiple.least
            most += exact + unknown * multiple.most
        return Truth(pack(most <= limit), pack(least <= limit))

    def _one_at_most(self, form: Difference, limit: int) -> Truth:
        """The usual case, one fact, is one comparison of the stored codes with no arithmetic."""
        (only,) = form.multiples
        codes = self._columns[only.name].values
        if only.factor > 0:
            holds = codes <= limit // only.factor
        else:
            holds = codes >= -(limit // -only.factor)
        # The fact's range may settle the comparison even where its value is unknown.
        if_unknown = None
        if only.most <= limit:
            if_unknown = True
        elif only.least > limit:
            if_unknown = False
        return self._of_fact(
            only.name, pack(holds), lambda code: only.factor * code <= limit, if_unknown
        )

    def with_assumption(self, name: str) -> tuple[Integers, np.typing.NDArray[np.bool_]]:
        """A number's or a choice's codes after any assumption, and where they count."""
        column = self._columns[name]
        assumed = self._assumed(name)
        known = unpack(column.known, self._size)
        if assumed is None:
            return column.values, known
        return np.where(known, column.values, assumed), unpack(~column.faulty, self._size)
