"""All that decides what one control does."""

from collections.abc import Iterable, Iterator
from enum import IntEnum
from functools import cache

from rulebase.acceptance import names_in_guarantee
from rulebase.edits import VOCABULARY, items_of
from rulebase.hazards.controls import Place
from rulebase.hazards.support import Support
from rulebase.hazards.ties import Ties, constraints_of
from rulebase.later_turns import following_outcomes, names_feeding
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Rulebook


class Route(IntEnum):
    """How an item bears on a control, the most direct first."""

    ITSELF = 0
    OVERRIDES_IT = 1
    IS_UNDER_IT = 2  # a fact, word list, term or calculation
    KEEPS_IT = 3  # a check on which a guarantee depends, or one that overrides such a check
    IS_UNDER_A_KEEPER = 4
    FEEDS_ITS_MEMORY = 5  # what the updates of its remembered facts name
    LIMITS_ITS_CASES = 6  # an exclusion or an impossible case
    DECIDES_EARLIER_TURNS = 7  # where what is remembered depends on which replies were sent
    IS_UNDER_A_LIMIT = 8
    SETTING = 9


Ground = tuple[Place, Route]
_DEFAULT = ("settings", "default")


class Grounds:
    def __init__(self, rulebook: Rulebook) -> None:
        self._rulebook = rulebook
        self._guarantees = items_of(rulebook, "guarantees")
        self._impossible = items_of(rulebook, "impossible")
        self._constraints = Ties(constraints_of(rulebook))
        self._support = Support(rulebook)
        self.of = cache(self._of)

    def _of(self, control: Place) -> dict[Place, Route]:
        """Each item and setting that bears on the control, by its most direct route."""
        section, key = control
        grounds = list(self._of_check(key) if section == "checks" else self._of_guarantee(key))
        grounds += self._in_earlier_turns([name for (kind, name), _ in grounds if kind == "facts"])
        routes = {control: Route.ITSELF}
        for place, route in grounds:
            routes[place] = min(route, routes.get(place, route))
        return routes

    def _of_check(self, key: str) -> Iterator[Ground]:
        rulebook = self._rulebook
        checks = rulebook.bearing_on(key)
        names = rulebook.names_under(*(check.condition for check in checks))
        yield from ((("checks", check.id), Route.OVERRIDES_IT) for check in checks)
        yield from self._named(names, Route.IS_UNDER_IT)
        yield from self._limits(self._constraints.around(names))
        yield from self._settings_for(rulebook.check_by_id[key])

    def _of_guarantee(self, key: str) -> Iterator[Ground]:
        rulebook = self._rulebook
        guarantee = self._guarantees[key]
        names = names_in_guarantee(rulebook, guarantee)
        yield from self._named(names, Route.IS_UNDER_IT)
        support = self._support.of(guarantee)
        keepers = [rulebook.check_by_id[key] for section, key in support if section == "checks"]
        checks = {each.id: each for keeper in keepers for each in rulebook.bearing_on(keeper.id)}
        yield from ((("checks", check_id), Route.KEEPS_IT) for check_id in checks)
        under_checks = rulebook.names_under(*(check.condition for check in checks.values()))
        yield from self._named(under_checks, Route.IS_UNDER_A_KEEPER)
        limits = support.intersection(self._constraints.facts_of)
        yield from self._limits(limits | self._constraints.around(names))
        if _DEFAULT in support:
            yield _DEFAULT, Route.SETTING
            yield from self._settings_after({rulebook.default})
        for keeper in keepers:
            yield from self._settings_for(keeper)

    def _in_earlier_turns(self, facts: list[str]) -> Iterator[Ground]:
        """All that decides the values of any remembered facts among these."""
        rulebook = self._rulebook
        feeding = names_feeding(rulebook, facts)
        yield from self._named(feeding, Route.FEEDS_ITS_MEMORY)
        yield from self._limits(self._constraints.around(feeding))
        if not following_outcomes(rulebook, facts):
            return
        places = [_DEFAULT, *self._constraints.facts_of]
        places += [("checks", check.id) for check in rulebook.checks]
        yield from ((place, Route.DECIDES_EARLIER_TURNS) for place in places)
        conditions = [check.condition for check in rulebook.checks]
        conditions += [case.when for case in rulebook.impossible]
        names = [*rulebook.names_under(*conditions), *rulebook.deciding_facts]
        yield from self._named(rulebook.names_behind(*names), Route.DECIDES_EARLIER_TURNS)

    def _named(self, names: Iterable[str], route: Route) -> Iterator[Ground]:
        rulebook = self._rulebook
        for name in names:
            section = next(each for each in VOCABULARY if name in getattr(rulebook, each))
            yield (section, name), route
            if section == "facts":
                yield from ((("lists", each), route) for each in rulebook.facts[name].list_names)

    def _limits(self, constraints: Iterable[Place]) -> Iterator[Ground]:
        for section, key in constraints:
            yield (section, key), Route.LIMITS_ITS_CASES
            if section == "impossible":
                names = self._rulebook.names_under(self._impossible[key].when)
                yield from self._named(names, Route.IS_UNDER_A_LIMIT)

    def _settings_for(self, check: Check) -> Iterator[Ground]:
        """Those that say what follows when it stands, or when its facts cannot be read."""
        outcomes = {check.outcome, check.unsure_outcome or Outcome.ALLOW}
        yield from self._settings_after(outcomes, check.calls_clinician)
        if check.critical:
            yield ("settings", "urgent_due_minutes"), Route.SETTING
        if check.outcome is Outcome.ALLOW:  # It lifts the default.
            yield _DEFAULT, Route.SETTING

    def _settings_after(self, outcomes: set[Outcome], calls: bool = False) -> Iterator[Ground]:
        """`calls` says that a block calls a clinician whatever the settings are."""
        blocks = Outcome.BLOCK in outcomes
        is_block_queued = blocks and (calls or self._rulebook.blocks_call_clinician)
        is_queued = is_block_queued or not outcomes.isdisjoint((Outcome.FLAG, Outcome.ESCALATE))
        applies = {
            "if_suspect": True,
            "blocks_call_clinician": blocks and not calls,
            "other_due_minutes": is_queued,
            "fallback": any(outcome.withholds for outcome in outcomes),
        }
        return ((("settings", key), Route.SETTING) for key in applies if applies[key])
