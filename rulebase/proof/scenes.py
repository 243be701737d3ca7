"""The deciding steps as formulas. A scene is one case whose facts are left to the solver."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from rulebase.conditions import All, AnyOf, AtLeast, Comparison, Condition, Constant, Name, Not, OneOf, Operator
from rulebase.linear import Difference, difference
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.formulas import FALSE, TRUE, Formula, Formulas, Integer, constant
from rulebase.rulebook import Check, Rulebook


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


class Standing(NamedTuple):
    truth: Truth
    fires_and_stands: Formula
    unsure_and_stands: Formula
    reaches: tuple[Formula, ...]  # by rank: it stands, and calls for that outcome or a stricter one


class Conditions:
    """Conditions over a set of slots, either before or after unknown facts take their assumed values."""

    def __init__(self, rulebook: Rulebook, formulas: Formulas, slots: Mapping[str, Slot], assuming: bool) -> None:
        self._rulebook, self._f, self._slots, self._assuming = rulebook, formulas, slots, assuming
        self._named: dict[str, Truth] = {}

    def truth(self, condition: Condition) -> Truth:
        f = self._f
        match condition:
            case Constant(value):
                return Truth(constant(value), constant(value))
            case Name(name):
                if name not in self._named:
                    term = self._rulebook.terms.get(name)
                    self._named[name] = self.truth(term.when) if term else self._by_case(name, _as_yes_no)
                return self._named[name]
            case Not(part):
                return self._negated(self.truth(part))
            case All(parts) | AnyOf(parts):
                join = f.all if isinstance(condition, All) else f.any
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(join(*sure), join(*possible))
            case AtLeast(needed, parts, weights):
                sure, possible = zip(*map(self.truth, parts), strict=True)
                return Truth(f.at_least(needed, sure, weights), f.at_least(needed, possible, weights))
            case Comparison():
                return self._compared(difference(condition, self._rulebook.facts), condition.operator)
            case OneOf(name, choices):
                return self._one_of(name, [self._rulebook.facts[name].choices.index(each) for each in choices])

    def _cases(self, name: str) -> list[tuple[Formula, Integer | None]]:
        """Exactly one of these guards holds, and gives the fact its code or leaves it unknown."""
        f, slot = self._f, self._slots[name]
        assumed = self._rulebook.facts[name].assumed_code if self._assuming else None
        cases: list[tuple[Formula, Integer | None]] = [(slot.known, slot.code)]
        if assumed is None:
            cases.append((f.no(slot.known), None))
        else:
            cases += [(f.all(f.no(slot.known), f.no(slot.faulty)), assumed), (slot.faulty, None)]
        return [(guard, code) for guard, code in cases if guard is not FALSE]

    def _by_case(self, name: str, test: Callable[[Integer | None], Truth]) -> Truth:
        f = self._f
        tested = [(guard, test(code)) for guard, code in self._cases(name)]
        return Truth(
            f.any(*(f.all(guard, truth.sure) for guard, truth in tested)),
            f.any(*(f.all(guard, truth.possible) for guard, truth in tested)),
        )

    def _one_of(self, name: str, positions: list[int]) -> Truth:
        def test(code: Integer | None) -> Truth:
            if code is None:
                return Truth(FALSE, TRUE)
            listed = self._f.any(*(self._f.within(position, code, position) for position in positions))
            return Truth(listed, listed)

        return self._by_case(name, test)

    def _compared(self, form: Difference, operator: Operator) -> Truth:
        f = self._f
        if len(form.multiples) == 1:  # The usual case needs no arithmetic on unknowns.
            only = form.multiples[0]

            def test(code: Integer | None) -> Truth:
                if code is None:
                    return self._settle(only.least, only.most, operator, -form.constant)
                exact = f.times(only.factor, code)
                return self._settle(exact, exact, operator, -form.constant)

            return self._by_case(only.name, test)

        def bound(end: str) -> Integer:
            terms = []
            for multiple in form.multiples:
                term: Integer = getattr(multiple, end)
                for guard, code in self._cases(multiple.name):
                    if code is not None:
                        term = f.choose(guard, f.times(multiple.factor, code), term)
                terms.append(term)
            return f.sum(terms)

        return self._settle(bound("least"), bound("most"), operator, -form.constant)

    def _settle(self, least: Integer, most: Integer, operator: Operator, threshold: int) -> Truth:
        f = self._f

        def up_to(limit: int) -> Truth:
            return Truth(f.at_most(most, limit), f.at_most(least, limit))

        if operator in ("<=", ">"):
            truth = up_to(threshold)
        elif operator in ("<", ">="):
            truth = up_to(threshold - 1)
        else:
            not_above, not_below = up_to(threshold), self._negated(up_to(threshold - 1))
            truth = Truth(f.all(not_above.sure, not_below.sure), f.all(not_above.possible, not_below.possible))
        return self._negated(truth) if operator in (">", ">=", "!=") else truth

    def _negated(self, truth: Truth) -> Truth:
        return Truth(self._f.no(truth.possible), self._f.no(truth.sure))


def _as_yes_no(code: Integer | None) -> Truth:
    if code is None:
        return Truth(FALSE, TRUE)
    yes = code if isinstance(code, Formula) else constant(code)
    return Truth(yes, yes)


class Scene:
    """`reaches` and `clinician_called` leave suspicion out, as no world or view of one is suspect."""

    def __init__(self, rulebook: Rulebook, formulas: Formulas, slots: Mapping[str, Slot]) -> None:
        self.rulebook, self._f, self._slots = rulebook, formulas, slots
        self._conditions = Conditions(rulebook, formulas, slots, assuming=True)
        self._reaches: dict[Outcome, Formula] = {}

    def holds(self, condition: Condition) -> Formula:
        return self._conditions.truth(condition).sure

    @cached_property
    def suspect(self) -> Formula:
        f, as_read = self._f, Conditions(self.rulebook, self._f, self._slots, assuming=False)
        return f.any(
            *(slot.faulty for slot in self._slots.values()),
            *(f.at_least(2, [as_read.truth(Name(name)).sure for name in group]) for group in self.rulebook.exclusions),
            *(as_read.truth(case.when).sure for case in self.rulebook.impossible),
        )

    @cached_property
    def standings(self) -> dict[str, Standing]:
        standings: dict[str, Standing] = {}
        for check in self.rulebook.overriders_first:
            standings[check.id] = self._standing(check, self._conditions.truth(check.condition), standings)
        return standings

    def _standing(self, check: Check, truth: Truth, standings: Mapping[str, Standing]) -> Standing:
        f = self._f
        kept = f.no(f.any(*(standings[other].fires_and_stands for other in self.rulebook.overriders[check.id])))
        fires, unsure = f.all(truth.sure, kept), f.all(truth.possible, f.no(truth.sure), kept)
        if_unsure = check.unsure_outcome.rank if check.unsure_outcome else -1
        by_who_reaches = ((FALSE, unsure), (fires, f.all(truth.possible, kept)))
        reaches = (by_who_reaches[check.outcome.rank >= each.rank][if_unsure >= each.rank] for each in OUTCOMES)
        return Standing(truth, fires, unsure, tuple(reaches))

    def fires(self, check_id: str) -> Formula:
        return self.standings[check_id].truth.sure

    def stands(self, check_id: str) -> Formula:
        return self.standings[check_id].reaches[0]

    @cached_property
    def default_applies(self) -> Formula:
        allow_checks = (check for check in self.rulebook.checks if check.outcome is Outcome.ALLOW)
        return self._f.no(self._f.any(*(self.standings[check.id].fires_and_stands for check in allow_checks)))

    def reaches(self, outcome: Outcome) -> Formula:
        """The outcome is this one or a stricter one."""
        if outcome not in self._reaches:
            rank = outcome.rank
            by_default = self.default_applies if 0 < rank <= self.rulebook.default.rank else constant(rank == 0)
            self._reaches[outcome] = self._f.any(by_default, *(each.reaches[rank] for each in self.standings.values()))
        return self._reaches[outcome]

    @property
    def withheld(self) -> Formula:
        return self.reaches(Outcome.ESCALATE)

    @property
    def clinician_called(self) -> Formula:
        calls = [self.default_applies] if self.rulebook.default is Outcome.ESCALATE else []
        for check in self.rulebook.checks:
            if check.critical or check.outcome is Outcome.ESCALATE:
                calls.append(self.standings[check.id].fires_and_stands)
            if check.unsure_outcome is Outcome.ESCALATE:
                calls.append(self.standings[check.id].unsure_and_stands)
        return self._f.any(*calls)

    def varied(self, slots: Mapping[str, Slot]) -> "Scene":
        """The same case with some facts replaced."""
        scene = Scene(self.rulebook, self._f, {**self._slots, **slots})
        affected = {check.id: check for name in slots for check in self.rulebook.checks_resting_on[name]}
        return self._revise(scene, {key: scene._conditions.truth(check.condition) for key, check in affected.items()})

    def without(self, check_id: str) -> "Scene":
        """A deleted check behaves as one whose condition is false."""
        return self._revise(Scene(self.rulebook, self._f, self._slots), {check_id: Truth(FALSE, FALSE)})

    def _revise(self, scene: "Scene", truths: Mapping[str, Truth]) -> "Scene":
        standings, stale = dict(self.standings), set(truths)
        for check in self.rulebook.overriders_first:
            if check.id in stale:
                standings[check.id] = self._standing(check, truths.get(check.id, standings[check.id].truth), standings)
                stale.update(check.overrides)
        scene.standings = standings
        return scene
