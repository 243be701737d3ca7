"""The checks on which a guarantee depends.

A check is left out only where the guarantee would fare the same without it, so the answer may be
too wide but is never too narrow. No solver is needed.
"""

import random
from collections.abc import Iterable
from functools import cache, cached_property

from rulebase.acceptance import names_in_guarantee
from rulebase.conditions import Condition
from rulebase.conditions.logic import conjuncts
from rulebase.decide import Evaluator
from rulebase.edits import exclusion_key
from rulebase.hazards.controls import Place
from rulebase.hazards.ties import Ties, constraints_of
from rulebase.kleene import Scope
from rulebase.later_turns import following_outcomes
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Guarantee, Rulebook

_RANDOM_WORLDS = 20


class Support:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._ties = cache(self._ties_among_those_reaching)
        self._never_quiet = cache(self._groups_never_quiet)

    def of(self, guarantee: Guarantee) -> set[Place]:
        """Its checks, with any exclusions, impossible cases and settings that work with them.

        The checks that override these are not listed.
        """
        rulebook = self._rulebook
        if alone := self._enough_alone(guarantee):
            return _places(alone)
        if guarantee.always is not None:
            names = names_in_guarantee(rulebook, guarantee)
            return self._everything() if following_outcomes(rulebook, names) else set()
        default = {("settings", "default")}
        line = guarantee.at_least or Outcome.FLAG
        if rulebook.default.rank >= line.rank:  # Any allow check can lift it.
            return self._everything()
        if guarantee.at_most:  # Any check that is stricter can break it.
            return default | set(self._ties(guarantee.at_most.rank + 1).facts_of)
        tied = self._ties(line.rank).around(names_in_guarantee(rulebook, guarantee))
        return default | tied | self._never_quiet(line.rank)

    def _everything(self) -> set[Place]:
        rulebook = self._rulebook
        return {("settings", "default"), *_places(rulebook.checks), *constraints_of(rulebook)}

    def _enough_alone(self, guarantee: Guarantee) -> list[Check]:
        """The checks that plainly keep it, each by itself, even when facts are unknown."""
        if guarantee.when is None or guarantee.at_least is None:
            return []
        rulebook = self._rulebook
        given = set(conjuncts(guarantee.when))
        line = guarantee.at_least.rank
        return [
            check
            for check in rulebook.checks
            if given.issuperset(conjuncts(check.condition))
            and min(_ranks_of(check)) >= line
            and not rulebook.overriders[check.id]
            and not self._rests_on_an_assumption(check.condition)
        ]

    def _rests_on_an_assumption(self, condition: Condition) -> bool:
        rulebook = self._rulebook
        return any(rulebook.facts[name].assume is not None for name in rulebook.facts_in(condition))

    def _ties_among_those_reaching(self, rank: int) -> Ties:
        rulebook = self._rulebook
        facts_of = constraints_of(rulebook)
        for check in rulebook.checks:
            if max(_ranks_of(check)) >= rank:
                conditions = (each.condition for each in rulebook.bearing_on(check.id))
                facts_of["checks", check.id] = rulebook.facts_in(*conditions)
        return Ties(facts_of)

    def _groups_never_quiet(self, rank: int) -> set[Place]:
        """Checks that share no fact with a guarantee still keep it, if they catch every case.

        One world in which a group catches nothing shows that it does not.
        """
        found: set[Place] = set()
        for group in self._ties(rank).groups():
            if not any(self._is_quiet(group, scope, rank) for scope in self._some_worlds):
                found |= group
        return found

    def _is_quiet(self, group: set[Place], scope: Scope, rank: int) -> bool:
        exclusions, impossible = self._evaluator.violations(scope)
        broken = {("exclusions", exclusion_key(each)) for each in exclusions}
        broken |= {("impossible", key) for key in impossible}
        return group.isdisjoint(broken) and not any(
            self._rulebook.check_by_id[key].outcome.rank >= rank
            and self._evaluator.stands(key, scope)
            for section, key in group
            if section == "checks"
        )

    @cached_property
    def _evaluator(self) -> Evaluator:
        return Evaluator(self._rulebook)

    @cached_property
    def _some_worlds(self) -> list[Scope]:
        """Every fact at its lowest, each example, and some chosen at random but always the same."""
        facts = self._rulebook.facts
        lowest = {name: fact.span[0] for name, fact in facts.items()}
        worlds = [lowest]
        for example in self._rulebook.examples:
            codes = {name: facts[name].code(value) for name, value in example.facts.items()}
            worlds.append(lowest | {name: code for name, code in codes.items() if code is not None})
        chance = random.Random(0)
        for _ in range(_RANDOM_WORLDS):
            worlds.append({name: chance.randint(*fact.span) for name, fact in facts.items()})
        return [self._evaluator.scope(world) for world in worlds]


def _ranks_of(check: Check) -> tuple[int, int]:
    """Of what it calls for when it fires, and when it is unsure."""
    return check.outcome.rank, (check.unsure_outcome or Outcome.ALLOW).rank


def _places(checks: Iterable[Check]) -> set[Place]:
    return {("checks", check.id) for check in checks}
