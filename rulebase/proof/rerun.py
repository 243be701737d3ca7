"""Each fault stated a second time, for the one-case evaluator.

Nothing is shown on Z3's word alone.
"""

from collections.abc import Mapping
from itertools import combinations

from rulebase.conditions import Condition
from rulebase.decide import Evaluator
from rulebase.findings import EnginesDisagreeError
from rulebase.kleene import Scope
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Guarantee, Rulebook

Codes = Mapping[str, int]


def confirm(shows: object) -> None:
    if not shows:
        raise EnginesDisagreeError


class Rerun:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self.evaluator = Evaluator(rulebook)
        self._spans = {name: fact.span for name, fact in rulebook.facts.items()}
        self._rivals = rulebook.rivals

    def is_world(self, scope: Scope, changed: Codes) -> bool:
        facts = self._rulebook.facts
        in_range = all(
            facts[name].span[0] <= code <= facts[name].span[1] for name, code in changed.items()
        )
        return in_range and not any(self.evaluator.violations(scope))

    def stays_a_world(self, scope: Scope, changed: Codes) -> bool:
        """As `is_world`, but quicker, for a scope that was a world before these changes."""
        for name, code in changed.items():
            least, most = self._spans[name]
            if not least <= code <= most:
                return False
            if code and any(map(scope.__getitem__, self._rivals[name])):
                return False
        return not (self._rulebook.impossible and self.evaluator.impossible_cases(scope))

    def matters(self, check: Check, world: Codes, hidden: tuple[str, ...]) -> bool:
        """Whether this is a view of a world, and deleting the check changes what becomes of it."""
        if not self.is_world(self.evaluator.scope(world), world):
            return False
        view = {**world, **dict.fromkeys(hidden)}
        kept = self.evaluator.decide_codes(view)
        # A check whose condition is false has no part in either decision.
        others = {call.check.id for call in kept.calls} - {check.id}
        among = [each for each in self._rulebook.overriders_first if each.id in others]
        deleted = self.evaluator.decide_codes(view, among=among)
        loses_call = kept.clinician_called and not deleted.clinician_called
        return kept.outcome is not deleted.outcome or (check.calls_clinician and loses_call)

    def outcome(self, world: Codes, hidden: tuple[str, ...] = ()) -> Outcome:
        return self.evaluator.decide_codes({**world, **dict.fromkeys(hidden)}).outcome

    def holds(self, condition: Condition | None, scope: Scope) -> bool:
        return condition is not None and bool(self.evaluator.truth(condition, scope))

    def holds_back(self, check_id: str | None, scope: Scope) -> bool:
        if check_id is not None:
            return self.evaluator.stands(check_id, scope)
        allow_checks = (check for check in self._rulebook.checks if check.outcome is Outcome.ALLOW)
        return not any(self.evaluator.stands(check.id, scope) for check in allow_checks)

    def safe_region(self, scope: Scope) -> str | None:
        return next(
            (region.id for region in self._rulebook.safe if self.holds(region.when, scope)), None
        )

    def readings_differ(self, check: Check, scope: Scope) -> bool:
        for first, second in combinations(check.readings, 2):
            applying = [reading for reading in (first, second) if self.holds(reading.when, scope)]
            if len(applying) == 1 or (applying and first.outcome is not second.outcome):
                return True
        return False

    def breaks(self, guarantee: Guarantee, scope: Scope, outcome: Outcome) -> bool:
        least = guarantee.at_least or Outcome.ALLOW
        most = guarantee.at_most or Outcome.BLOCK
        return self.holds(guarantee.when, scope) and not least.rank <= outcome.rank <= most.rank

    def are_within(self, guarantee: Guarantee, *worlds: Codes) -> bool:
        return guarantee.within is None or all(
            self.holds(guarantee.within, self.evaluator.scope(world)) for world in worlds
        )

    def varied_outcome(self, world: Codes, name: str, code: int) -> Outcome:
        """The outcome of the same world with one fact changed, which must be a world too."""
        varied = {**world, name: code}
        confirm(self.is_world(self.evaluator.scope(varied), {name: code}))
        return self.outcome(varied)
