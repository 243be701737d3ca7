"""The deciding steps as formulas. A scene is one case whose facts are left to the solver.

The steps are numbered as in docs/rulebook.md, and `decide.py` is their definition.
"""

from collections.abc import Mapping
from functools import cached_property
from typing import NamedTuple

from rulebase.conditions import Condition, Name
from rulebase.linear import Steps
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.conditions import Conditions, Slot, Truth
from rulebase.proof.formulas import FALSE, TRUE, Formula, Formulas, Integer
from rulebase.rulebook import Check, Rulebook

__all__ = ["Conditions", "Scene", "Slot", "Standing", "Truth"]
_MILDEST = Outcome.ALLOW.rank


class Standing(NamedTuple):
    """What one check does in a scene."""

    truth: Truth
    fires_and_stands: Formula
    unsure_and_stands: Formula
    reaches: tuple[Formula, ...]  # by rank: it stands, and calls for that outcome or a stricter one


class Scene:
    """`reaches` and `clinician_called` leave suspicion out: no world or view is suspect."""

    def __init__(self, rulebook: Rulebook, formulas: Formulas, slots: Mapping[str, Slot]) -> None:
        self.rulebook = rulebook
        self._f = formulas
        self._slots = slots
        self._conditions = Conditions(rulebook, formulas, slots, assuming=True)
        self._reaches: dict[Outcome, Formula] = {}

    def holds(self, condition: Condition) -> Formula:
        """The condition is true, and not merely unknown."""
        return self._conditions.truth(condition).sure

    def added_up(self, steps: Steps) -> Integer:
        """The sum's value, in a scene whose facts are all known."""
        f = self._f
        calculations = self._conditions.calculations
        terms = [f.times(int(factor), self._slots[name].code) for name, factor in steps.multiples]
        terms += [calculations.whole_multiple(name, factor) for name, factor in steps.calculations]
        return f.sum([int(steps.constant), *terms])

    @cached_property
    def suspect(self) -> Formula:
        """Step 2: a fact is faulty, two members of an exclusion are true, or an impossible case is.

        This is judged on the facts as they were read, before any assumption.
        """
        f = self._f
        as_read = Conditions(self.rulebook, f, self._slots, assuming=False)
        faulty = [slot.faulty for slot in self._slots.values()]
        broken_exclusions = [
            f.at_least(2, [as_read.truth(Name(name)).sure for name in group])
            for group in self.rulebook.exclusions
        ]
        impossible = [as_read.truth(case.when).sure for case in self.rulebook.impossible]
        return f.any(*faulty, *broken_exclusions, *impossible)

    @cached_property
    def standings(self) -> dict[str, Standing]:
        standings: dict[str, Standing] = {}
        for check in self.rulebook.overriders_first:
            truth = self._conditions.truth(check.condition)
            standings[check.id] = self._standing(check, truth, standings)
        return standings

    def _standing(self, check: Check, truth: Truth, standings: Mapping[str, Standing]) -> Standing:
        """Steps 5 and 6. `standings` already has every check that overrides this one."""
        f = self._f
        overriders = [standings[other] for other in self.rulebook.overriders[check.id]]
        # A check is set aside when a check that overrides it fires and stands.
        kept = f.no(f.any(*(overrider.fires_and_stands for overrider in overriders)))
        # It fires when its condition is true, and is unsure when its condition is unknown.
        fires = f.all(truth.sure, kept)
        unsure = f.all(truth.possible, f.no(truth.sure), kept)
        fires_or_is_unsure = f.all(truth.possible, kept)

        def reaches(outcome: Outcome) -> Formula:
            """The check calls for this outcome or a stricter one."""
            by_firing = check.outcome.rank >= outcome.rank
            by_doubt = (
                check.unsure_outcome is not None and check.unsure_outcome.rank >= outcome.rank
            )
            if by_firing and by_doubt:
                return fires_or_is_unsure
            if by_firing:
                return fires
            if by_doubt:
                return unsure
            return FALSE

        return Standing(truth, fires, unsure, tuple(reaches(outcome) for outcome in OUTCOMES))

    def fires(self, check_id: str) -> Formula:
        """The check's condition is true, whether or not it is set aside."""
        return self.standings[check_id].truth.sure

    def stands(self, check_id: str) -> Formula:
        """The check calls for some outcome, and is not set aside."""
        return self.standings[check_id].reaches[_MILDEST]

    @cached_property
    def default_applies(self) -> Formula:
        """No allow check fires and stands."""
        allow_checks = [check for check in self.rulebook.checks if check.outcome is Outcome.ALLOW]
        lifted = self._f.any(*(self.standings[check.id].fires_and_stands for check in allow_checks))
        return self._f.no(lifted)

    def reaches(self, outcome: Outcome) -> Formula:
        """Step 7: the default or a standing check calls for this outcome or a stricter one."""
        if outcome not in self._reaches:
            by_checks = [standing.reaches[outcome.rank] for standing in self.standings.values()]
            self._reaches[outcome] = self._f.any(self._default_reaches(outcome), *by_checks)
        return self._reaches[outcome]

    def _default_reaches(self, outcome: Outcome) -> Formula:
        if outcome is Outcome.ALLOW:  # Nothing is milder, so every case reaches it.
            return TRUE
        if self.rulebook.default.rank >= outcome.rank:
            return self.default_applies
        return FALSE

    @property
    def withheld(self) -> Formula:
        """The outcome is escalate or block."""
        return self.reaches(Outcome.ESCALATE)

    @property
    def clinician_called(self) -> Formula:
        """The default or a standing check calls for escalation, or a critical check fires.

        A block calls one too, if the rulebook or the blocking check is set to.
        """
        calls = []
        if self.rulebook.blocks_call_clinician:
            calls.append(self.reaches(Outcome.BLOCK))
        if self.rulebook.default is Outcome.ESCALATE:
            calls.append(self.default_applies)
        for check in self.rulebook.checks:
            if check.critical or check.outcome is Outcome.ESCALATE:
                calls.append(self.standings[check.id].fires_and_stands)
            if check.unsure_outcome is Outcome.ESCALATE:
                calls.append(self.standings[check.id].unsure_and_stands)
            if check.calls_clinician:
                calls.append(self.standings[check.id].reaches[Outcome.BLOCK.rank])
        return self._f.any(*calls)

    def varied(self, slots: Mapping[str, Slot]) -> "Scene":
        """The same case with some facts replaced."""
        scene = Scene(self.rulebook, self._f, {**self._slots, **slots})
        affected = [check for name in slots for check in self.rulebook.checks_resting_on[name]]
        truths = {check.id: scene._conditions.truth(check.condition) for check in affected}
        scene.standings = self._standings_with(truths)
        return scene

    def without(self, check_id: str) -> "Scene":
        """The same case with one check deleted, which is to say with its condition false."""
        scene = Scene(self.rulebook, self._f, self._slots)
        scene.standings = self._standings_with({check_id: Truth(FALSE, FALSE)})
        return scene

    def _standings_with(self, truths: Mapping[str, Truth]) -> dict[str, Standing]:
        """Works out afresh only the checks with a new truth, and those that they set aside."""
        standings = dict(self.standings)
        stale = set(truths)
        for check in self.rulebook.overriders_first:
            if check.id in stale:
                truth = truths.get(check.id, standings[check.id].truth)
                standings[check.id] = self._standing(check, truth, standings)
                stale.update(check.overrides)
        return standings
