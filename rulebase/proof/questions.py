"""Each theorem as formulas for Z3 to satisfy together, within the rulebook's worlds."""

from functools import cached_property
from itertools import combinations

from rulebase.facts import Fact
from rulebase.findings import About, Kind
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.conditions import Slot
from rulebase.proof.formulas import FALSE, Formula, Formulas, Integer
from rulebase.proof.scenes import Scene
from rulebase.proof.turns import Turn
from rulebase.rulebook import Check, Guarantee, Region, Rulebook

Question = tuple[Formula, ...]


def milder(formulas: Formulas, first: Scene, second: Scene) -> Formula:
    """The first scene reaches some outcome that the second does not."""
    f = formulas
    return f.any(
        *(f.all(first.reaches(outcome), f.no(second.reaches(outcome))) for outcome in OUTCOMES)
    )


def variable_for(formulas: Formulas, role: str, name: str, fact: Fact) -> Formula:
    return formulas.variable(role, name, None if fact.kind.is_boolean else fact.span)


class Questions:
    """The questions about one rulebook.

    `world` is a case with every fact known, and `view` is that same case with any of its facts
    hidden.
    """

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        self.formulas = f = Formulas()
        self.values = {
            name: variable_for(f, "value", name, fact) for name, fact in rulebook.facts.items()
        }
        self.hidden = {name: f.variable("hidden", name) for name in rulebook.facts}
        self.start = {name: rulebook.facts[name].start_code for name in rulebook.remembered}
        all_known = {name: Slot(value) for name, value in self.values.items()}
        some_hidden = {
            name: Slot(value, known=f.no(self.hidden[name])) for name, value in self.values.items()
        }
        self.world = Scene(rulebook, f, all_known)
        self.view = Scene(rulebook, f, some_hidden)
        # A world respects the exclusions and the impossible cases.
        # Every question is asked with this.
        self.is_world = f.no(self.world.suspect)

    @cached_property
    def turn(self) -> Turn:
        """The world as a turn of a conversation."""
        return Turn(self.rulebook, self.formulas, self.values, self.world)

    def behind(self, kind: Kind, about: About) -> Question:
        """The question behind a finding. Raises LookupError if the rulebook has no such one."""
        rulebook = self.rulebook
        subject = about[0] if about else None
        guarantees = {each.id: each for each in rulebook.guarantees}
        match kind:
            case Kind.INCONSISTENT:
                return ()
            case Kind.OVER_STRICT:
                return self.over_strict(subject)
            case Kind.CONTRADICTION:
                return self.contradiction(*about)
            case Kind.AMBIGUITY:
                return self.ambiguity(rulebook.check_by_id[about[0]])
            case Kind.GUARANTEE:
                guarantee = guarantees[about[0]]
                if guarantee.never_laxer_with:
                    return self.never_laxer(guarantee, self.worse_value(guarantee))
                return self.guarantee(guarantee)
            case Kind.GUARANTEE_WHEN_UNSURE:
                return self.guarantee(guarantees[about[0]], self.view)
            case Kind.UNSAFE_DEFAULT:
                return self.unsafe_default(subject, self.view)
            case Kind.BOUNDARY_GAP if rulebook.facts[about[0]].kind.is_quantity:
                return self.boundary_gap(about[0])
            case Kind.NEVER_APPLIES:
                return self.applies(about[0])
            case Kind.REDUNDANT:
                return self.matters(about[0])
            case Kind.VACUOUS:
                items: list[Region | Guarantee] = [*rulebook.guarantees, *rulebook.safe]
                covering = {each.id: each for each in items if each.when is not None}
                return self.can_hold(covering[about[0]])
        raise LookupError(kind)

    def hiding(self, names: tuple[str, ...]) -> Scene:
        """The view of the world that hides exactly these facts."""
        return self.world.varied({name: Slot(self.values[name], known=FALSE) for name in names})

    @cached_property
    def in_safe_region(self) -> Formula:
        """The world lies in some safe region."""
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
        """A world where two readings differ.

        If they have one outcome, exactly one of them applies. If they have two, either does.
        """
        f = self.formulas
        readings = [(reading, self.world.holds(reading.when)) for reading in check.readings]
        differences = []
        for (first, first_applies), (second, second_applies) in combinations(readings, 2):
            if first.outcome is second.outcome:
                differences.append(f.differ(first_applies, second_applies))
            else:
                differences.append(f.any(first_applies, second_applies))
        return (f.any(*differences),)

    def guarantee(self, guarantee: Guarantee, scene: Scene | None = None) -> Question:
        """A world where `when` holds, whose outcome (or that of a view of it) is out of bounds."""
        assert guarantee.when is not None
        scene = scene or self.world
        applies = self.world.holds(guarantee.when)
        if guarantee.at_least is not None:
            too_mild = self.formulas.no(scene.reaches(guarantee.at_least))
            return applies, too_mild
        assert guarantee.at_most is not None
        if guarantee.at_most is Outcome.BLOCK:  # Nothing is stricter.
            return applies, FALSE
        too_strict = scene.reaches(OUTCOMES[guarantee.at_most.rank + 1])
        return applies, too_strict

    def broken(self, guarantee: Guarantee) -> Formula:
        """The remembered facts make an `always` guarantee false."""
        assert guarantee.always is not None
        return self.formulas.no(self.world.holds(guarantee.always))

    def worse_value(self, guarantee: Guarantee) -> Integer:
        """The fact's value in the second world.

        A yes/no fact has only one worse value; any other is left open.
        """
        name = str(guarantee.never_laxer_with)
        fact = self.rulebook.facts[name]
        if fact.kind.is_boolean:
            return guarantee.direction == "up"
        return self.formulas.variable("worse", name, fact.span)

    def never_laxer(self, guarantee: Guarantee, worse: Integer) -> Question:
        """Two worlds, alike except that the second has a worse fact and a milder outcome.

        Both meet `within`.
        """
        f = self.formulas
        name = str(guarantee.never_laxer_with)
        value = self.values[name]
        second = self.world.varied({name: Slot(worse)})
        if self.rulebook.facts[name].kind.is_boolean:
            is_worse = f.equals(value, not worse)
        elif guarantee.direction == "up":
            is_worse = f.no(f.at_most(worse, value))
        else:
            is_worse = f.no(f.at_most(value, worse))
        second_is_world = f.no(second.suspect)
        question = is_worse, second_is_world, milder(f, self.world, second)
        if guarantee.within is None:
            return question
        return *question, self.world.holds(guarantee.within), second.holds(guarantee.within)

    def unsafe_default(self, check_id: str | None, view: Scene) -> Question:
        """A world where the check stands, with a view that is delivered."""
        return self.holds_back(check_id), self.formulas.no(view.withheld)

    def lets_go(self, check_id: str) -> Question:
        """A world where the check stands, with a view that it does not itself withhold.

        Without one, `unsafe_default` has no answer either, whatever the other checks are.
        """
        withholds = self.view.standings[check_id].reaches[Outcome.ESCALATE.rank]
        return self.holds_back(check_id), self.formulas.no(withholds)

    def boundary_gap(self, name: str) -> Question:
        """A delivered world between withheld worlds, one step below and above in this fact."""
        f = self.formulas
        value = self.values[name]
        least, most = self.rulebook.facts[name].span
        below = self.world.varied({name: Slot(f.sum([value, -1]))})
        above = self.world.varied({name: Slot(f.sum([value, 1]))})
        is_delivered = f.no(self.world.withheld)
        has_neighbours = f.within(least + 1, value, most - 1)
        neighbours_are_worlds = f.no(below.suspect), f.no(above.suspect)
        neighbours_are_withheld = (
            self._withheld_unlike_the_world(below),
            self._withheld_unlike_the_world(above),
        )
        return has_neighbours, is_delivered, *neighbours_are_worlds, *neighbours_are_withheld

    def _withheld_unlike_the_world(self, neighbour: Scene) -> Formula:
        """The neighbour is withheld, given that the world is delivered.

        A reason to withhold that the two share is then false, and leaving those out keeps the
        search local.
        """
        own_reasons = _disjuncts(neighbour.withheld) - _disjuncts(self.world.withheld)
        return self.formulas.any(*own_reasons)

    def applies(self, check_id: str) -> Question:
        """A world where the check fires. Without one, it never applies."""
        return (self.world.fires(check_id),)

    def matters(self, check_id: str) -> Question:
        """A view whose outcome changes when the check is deleted. Without one, it is redundant.

        A check that is set to call a clinician also matters where nothing else calls one.
        """
        f = self.formulas
        without = self.view.without(check_id)
        changes = f.any(
            *(f.differ(self.view.reaches(each), without.reaches(each)) for each in OUTCOMES)
        )
        if self.rulebook.check_by_id[check_id].calls_clinician:
            changes = f.any(
                changes, f.all(self.view.clinician_called, f.no(without.clinician_called))
            )
        # A check whose condition is false changes nothing. Saying so is only for speed.
        fires_or_is_unsure = self.view.standings[check_id].truth.possible
        return fires_or_is_unsure, changes

    def alone(self, check: Check) -> Question:
        """A world where the check is the only reason for its outcome, so that it likely matters."""
        own = self.world.standings[check.id].reaches[check.outcome.rank]
        others = _disjuncts(self.world.reaches(check.outcome)) - {own}
        return own, *map(self.formulas.no, others)

    def can_hold(self, item: Region | Guarantee) -> Question:
        """A world where `when` holds. Without one, the item is vacuous."""
        assert item.when is not None
        return (self.world.holds(item.when),)

    def releases(self, overrider: str, overridden: str) -> Question:
        """A delivered view that a check would have withheld, had the overrider not set it aside."""
        f = self.formulas
        check = self.rulebook.check_by_id[overridden]
        sure, possible = self.view.standings[overridden].truth
        ways_to_hold = []
        if check.outcome.withholds:
            ways_to_hold.append(sure)
        if check.unsure_outcome is not None and check.unsure_outcome.withholds:
            ways_to_hold.append(f.all(possible, f.no(sure)))
        would_hold = f.any(*ways_to_hold)
        return self.view.standings[overrider].fires_and_stands, would_hold, f.no(self.view.withheld)


def _disjuncts(formula: Formula) -> set[Formula]:
    return set(formula.parts) if formula.operator == "or" else {formula}
