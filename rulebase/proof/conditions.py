"""Conditions as formulas, in three values: steps 3 and 4 of deciding."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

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
    Operator,
)
from rulebase.linear import Difference, Multiple, difference
from rulebase.proof.calculations import Calculations
from rulebase.proof.formulas import FALSE, TRUE, Formula, Formulas, Integer, constant
from rulebase.rulebook import Rulebook


@dataclass(frozen=True)
class Slot:
    """One fact of a scene. `code` counts only where `known`; for a yes/no fact it is a Boolean."""

    code: Integer
    known: Formula = TRUE
    faulty: Formula = FALSE


class Truth(NamedTuple):
    """Three values as two formulas: true is `sure`, false is not `possible`, unknown is between."""

    sure: Formula
    possible: Formula


_UNKNOWN = Truth(sure=FALSE, possible=TRUE)


class _Branch(NamedTuple):
    """Where `guard` holds, a fact has this code, or is unknown if that is None."""

    guard: Formula
    code: Integer | None


class Conditions:
    """Conditions over a set of slots, before or after unknown facts take their assumed values."""

    def __init__(
        self, rulebook: Rulebook, formulas: Formulas, slots: Mapping[str, Slot], assuming: bool
    ) -> None:
        self._rulebook = rulebook
        self._f = formulas
        self._slots = slots
        self._assuming = assuming
        self._named: dict[str, Truth] = {}
        self.calculations = Calculations(rulebook, formulas, self._code_or, self.truth)

    def truth(self, condition: Condition) -> Truth:
        f = self._f
        match condition:
            case Constant(value):
                return Truth(constant(value), constant(value))
            case Name(name):
                return self._of_name(name)
            case Not(part):
                return self._negated(self.truth(part))
            case All(parts):
                # True when every part is true, and false when any part is false.
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(f.all(*sure), f.all(*possible))
            case AnyOf(parts):
                # True when any part is true, and false when every part is false.
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(f.any(*sure), f.any(*possible))
            case AtLeast(needed, parts, weights):
                # True once enough weight is true, and false once too little still could be.
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(
                    f.at_least(needed, sure, weights), f.at_least(needed, possible, weights)
                )
            case Comparison():
                return self._compared(
                    difference(condition, self._rulebook.facts), condition.operator
                )
            case OneOf(name, choices):
                listed = self._rulebook.facts[name].choices
                return self._one_of(name, [listed.index(choice) for choice in choices])

    def _negated(self, truth: Truth) -> Truth:
        """True where it was false, and false where it was true. Unknown stays unknown."""
        return Truth(self._f.no(truth.possible), self._f.no(truth.sure))

    def _of_name(self, name: str) -> Truth:
        if name not in self._named:
            if name in self._rulebook.terms:
                self._named[name] = self.truth(self._rulebook.terms[name].when)
            else:
                self._named[name] = self._by_branch(name, _as_yes_no)
        return self._named[name]

    def _branches(self, name: str) -> list[_Branch]:
        """Step 3: an unknown fact that is not faulty takes its assumed value.

        Exactly one guard holds.
        """
        f = self._f
        slot = self._slots[name]
        assumed = self._rulebook.facts[name].assumed_code if self._assuming else None
        branches = [_Branch(slot.known, slot.code)]
        if assumed is None:
            branches.append(_Branch(f.no(slot.known), None))
        else:
            branches.append(_Branch(f.all(f.no(slot.known), f.no(slot.faulty)), assumed))
            branches.append(_Branch(slot.faulty, None))
        return [branch for branch in branches if branch.guard is not FALSE]

    def _by_branch(self, name: str, test: Callable[[Integer | None], Truth]) -> Truth:
        """The test of whichever code the fact has."""
        f = self._f
        slot = self._slots[name]
        if slot.known is TRUE and slot.faulty is FALSE:
            return test(slot.code)
        tested = [(branch.guard, test(branch.code)) for branch in self._branches(name)]
        return Truth(
            sure=f.any(*(f.all(guard, truth.sure) for guard, truth in tested)),
            possible=f.any(*(f.all(guard, truth.possible) for guard, truth in tested)),
        )

    def _one_of(self, name: str, positions: list[int]) -> Truth:
        """The choice is at one of these positions. Of an unknown choice, that is always unknown."""

        def test(code: Integer | None) -> Truth:
            if code is None:
                return _UNKNOWN
            is_listed = self._f.any(
                *(self._f.within(position, code, position) for position in positions)
            )
            return Truth(is_listed, is_listed)

        return self._by_branch(name, test)

    def _compared(self, form: Difference, operator: Operator) -> Truth:
        """Bounds left minus right by putting each unknown at the ends of its range."""
        if form.calculations:
            return self._settled(*self.calculations.signs(form), operator, threshold=0)
        threshold = -form.constant
        if len(form.multiples) == 1:
            return self._compared_alone(form.multiples[0], operator, threshold)
        least = self._f.sum(
            self._code_or(each.name, each.least, each.factor) for each in form.multiples
        )
        most = self._f.sum(
            self._code_or(each.name, each.most, each.factor) for each in form.multiples
        )
        return self._settled(least, most, operator, threshold)

    def _compared_alone(self, multiple: Multiple, operator: Operator, threshold: int) -> Truth:
        """The usual case, one fact against a number, needs no arithmetic on unknowns."""

        def test(code: Integer | None) -> Truth:
            if code is None:
                return self._settled(multiple.least, multiple.most, operator, threshold)
            exact = self._f.times(multiple.factor, code)
            return self._settled(exact, exact, operator, threshold)

        return self._by_branch(multiple.name, test)

    def _code_or(self, name: str, if_unknown: int, factor: int = 1) -> Integer:
        """The fact's code times the factor if it has a code, or else one end of that range."""
        term: Integer = if_unknown
        for guard, code in self._branches(name):
            if code is not None:
                term = self._f.choose(guard, self._f.times(factor, code), term)
        return term

    def _settled(self, least: Integer, most: Integer, operator: Operator, threshold: int) -> Truth:
        """Compares a whole number that lies from `least` to `most` with the threshold."""
        f = self._f

        def up_to(limit: int) -> Truth:
            """True if even the most is within the limit, and false if even the least is not."""
            return Truth(sure=f.at_most(most, limit), possible=f.at_most(least, limit))

        def equal() -> Truth:
            not_above = up_to(threshold)
            not_below = self._negated(up_to(threshold - 1))
            return Truth(
                f.all(not_above.sure, not_below.sure), f.all(not_above.possible, not_below.possible)
            )

        match operator:
            case "<=":
                return up_to(threshold)
            case "<":
                return up_to(threshold - 1)
            case ">":
                return self._negated(up_to(threshold))
            case ">=":
                return self._negated(up_to(threshold - 1))
            case "==":
                return equal()
            case "!=":
                return self._negated(equal())


def _as_yes_no(code: Integer | None) -> Truth:
    if code is None:
        return _UNKNOWN
    is_yes = code if isinstance(code, Formula) else constant(code)
    return Truth(is_yes, is_yes)
