"""Each theorem as the formulas that Z3 is asked to satisfy together, within the rulebook's worlds."""

from functools import cached_property
from itertools import combinations

from rulebase.facts import Fact
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.formulas import FALSE, Formula, Formulas, Integer
from rulebase.proof.scenes import Scene, Slot
from rulebase.rulebook import Check, Guarantee, Region, Rulebook

Question = tuple[Formula, ...]


def milder(formulas: Formulas, first: Scene, second: Scene) -> Formula:
    """The second scene's outcome is milder than the first's."""
    return formulas.any(*(formulas.all(first.reaches(each), formulas.no(second.reaches(each))) for each in OUTCOMES))


def variable_for(formulas: Formulas, role: str, name: str, fact: Fact) -> Formula:
    return formulas.variable(role, name, None if fact.type == "yes_no" else fact.span)


class Questions:
    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.formulas = f = Formulas()
        self.values = {name: variable_for(f, "value", name, fact) for name, fact in rulebook.facts.items()}
        self.hidden = {name: f.variable("hidden", name) for name in rulebook.facts}
        self.world = Scene(rulebook, f, {name: Slot(value) for name, value in self.values.items()})
        self.view = Scene(rulebook, f, {name: Slot(v, f.no(self.hidden[name])) for name, v in self.values.items()})
        self.is_world = f.no(self.world.suspect)

    def hiding(self, names: tuple[str, ...]) -> Scene:
        return self.world.varied({name: Slot(self.values[name], known=FALSE) for name in names})

    @cached_property
    def in_safe_region(self) -> Formula:
        return self.formulas.any(*(self.world.holds(region.when) for region in self.rulebook.safe))

    def holds_back(self, check_id: str | None) -> Formula:
        """The check stands; or, for None, no allow check lifts the default."""
        return self.world.default_applies if check_id is None else self.world.stands(check_id)

    def over_strict(self, check_id: str | None) -> Question:
        """A world in a safe region where the check stands."""
        return self.holds_back(check_id), self.in_safe_region

    def contradiction(self, first: str, second: str) -> Question:
        """A world where both checks stand."""
        return self.world.stands(first), self.world.stands(second)

    def ambiguity(self, check: Check) -> Question:
        """A world where two readings differ: with one outcome exactly one applies, with two outcomes either does."""
        f = self.formulas
        readings = [(self.world.holds(reading.when), reading.outcome) for reading in check.readings]
        return (f.any(*(f.differ(a, b) if x is y else f.any(a, b) for (a, x), (b, y) in combinations(readings, 2))),)

    def guarantee(self, guarantee: Guarantee, scene: Scene | None = None) -> Question:
        """A world where `when` holds, whose outcome (or that of a view of it) is out of bounds."""
        assert guarantee.when is not None
        scene, applies = scene or self.world, self.world.holds(guarantee.when)
        if guarantee.at_least is not None:
            return applies, self.formulas.no(scene.reaches(guarantee.at_least))
        assert guarantee.at_most is not None
        too_strict = (
            FALSE if guarantee.at_most is Outcome.BLOCK else scene.reaches(OUTCOMES[guarantee.at_most.rank + 1])
        )
        return applies, too_strict

    def worse_value(self, guarantee: Guarantee) -> Integer:
        name = str(guarantee.never_laxer_with)
        fact = self.rulebook.facts[name]
        return (
            guarantee.direction == "up" if fact.type == "yes_no" else self.formulas.variable("worse", name, fact.span)
        )

    def never_laxer(self, guarantee: Guarantee, worse: Integer) -> Question:
        """Two worlds, alike except that the fact is worse in the second, whose outcome is milder."""
        f, name = self.formulas, str(guarantee.never_laxer_with)
        value, second = self.values[name], self.world.varied({name: Slot(worse)})
        if self.rulebook.facts[name].type == "yes_no":
            is_worse = f.equals(value, not worse)
        else:
            is_worse = f.no(f.at_most(worse, value) if guarantee.direction == "up" else f.at_most(value, worse))
        return is_worse, f.no(second.suspect), milder(f, self.world, second)

    def unsafe_default(self, check_id: str | None, view: Scene) -> Question:
        """A world where the check stands, with a view that is delivered."""
        return self.holds_back(check_id), self.formulas.no(view.withheld)

    def boundary_gap(self, name: str) -> Question:
        """A delivered world whose neighbours, one step below and above in this fact, are withheld worlds."""
        f, value = self.formulas, self.values[name]
        least, most = self.rulebook.facts[name].span
        below, above = (self.world.varied({name: Slot(f.sum([value, step]))}) for step in (-1, 1))
        delivered = f.no(self.world.withheld)
        # Only what changes with the fact can hold a neighbour of a delivered world; saying so keeps the search local.
        held = (f.any(*_disjuncts(side.withheld) - _disjuncts(self.world.withheld)) for side in (below, above))
        return f.within(least + 1, value, most - 1), delivered, f.no(below.suspect), f.no(above.suspect), *held

    def applies(self, check_id: str) -> Question:
        """A world where the check fires. Without one, it never applies."""
        return (self.world.fires(check_id),)

    def matters(self, check_id: str) -> Question:
        """A view whose outcome changes when the check is deleted. Without one, it is redundant."""
        f, without = self.formulas, self.view.without(check_id)
        changes = f.any(*(f.differ(self.view.reaches(each), without.reaches(each)) for each in OUTCOMES))
        return self.view.standings[check_id].truth.possible, changes

    def can_hold(self, item: Region | Guarantee) -> Question:
        """A world where `when` holds. Without one, the item is vacuous."""
        assert item.when is not None
        return (self.world.holds(item.when),)

    def releases(self, overrider: str, overridden: str) -> Question:
        """A delivered view in which the overrider sets aside a check that would have withheld it."""
        f, check = self.formulas, self.rulebook.check_by_id[overridden]
        sure, possible = self.view.standings[overridden].truth
        if_unsure = check.unsure_outcome is not None and check.unsure_outcome.withholds
        would_hold = f.any(
            sure if check.outcome.withholds else FALSE, f.all(possible, f.no(sure)) if if_unsure else FALSE
        )
        return self.view.standings[overrider].fires_and_stands, would_hold, f.no(self.view.withheld)


def _disjuncts(formula: Formula) -> set[Formula]:
    return set(formula.parts) if formula.operator == "or" else {formula}
