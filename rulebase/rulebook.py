"""The rulebook, which is frozen and cannot be built invalid."""

from collections import defaultdict
from collections.abc import Mapping
from functools import cached_property
from graphlib import TopologicalSorter
from typing import Any, Self

from pydantic import model_validator

from rulebase.bounds import Calculated
from rulebase.errors import RulebookError
from rulebase.facts import FAULTY
from rulebase.methods import method_problems
from rulebase.parts import CONTROL_SECTIONS as CONTROL_SECTIONS
from rulebase.parts import LISTED_SECTIONS as LISTED_SECTIONS
from rulebase.parts import Check as Check
from rulebase.parts import Contents
from rulebase.parts import Example as Example
from rulebase.parts import Guarantee as Guarantee
from rulebase.parts import Hazard as Hazard
from rulebase.parts import IfUnsure as IfUnsure
from rulebase.parts import Reading as Reading
from rulebase.parts import Region as Region
from rulebase.parts import Term as Term
from rulebase.ranges import declared_ranges
from rulebase.references import reference_problems
from rulebase.update_problems import update_problems

BUILT_IN_FALLBACK = (
    "We cannot answer this automatically. Please contact your care team. "
    "If you think this is an emergency, call your emergency number now."
)


def _id_of(item: Check | Guarantee | Mapping[str, object]) -> str:
    return str(item.get("id")) if isinstance(item, Mapping) else item.id


class Rulebook(Contents):
    @model_validator(mode="after")
    def _must_refer_soundly(self) -> Self:
        if problems := [*reference_problems(self), *method_problems(self.facts)]:
            raise RulebookError(problems)
        self.__dict__["calculation_ranges"] = declared_ranges(self)  # It raises if one is unsound.
        if problems := list(update_problems(self)):
            raise RulebookError(problems)
        self.__dict__["examples"] = tuple(map(self._with_typed_facts, self.examples))
        return self

    def _with_typed_facts(self, example: Example) -> Example:
        """Last facts are a record, which must not keep a fact from being deleted."""
        last = {name: value for name, value in example.last_facts.items() if name in self.facts}
        typed = {"facts": self._typed(example.facts), "last_facts": self._typed(last)}
        return example.model_copy(update=typed)

    def _typed(self, values: Mapping[str, object]) -> dict[str, object]:
        """A faulty value stays as written: an example may show what happens to a suspect case."""
        typed: dict[str, object] = {}
        for name, given in values.items():
            observed = self.facts[name].observe(given)
            typed[name] = str(given) if observed is FAULTY else observed
        return typed

    def replace(self, **changes: object) -> Self:
        """A changed copy, validated afresh. A hazard loses any control that is deleted."""
        data: dict[str, Any] = {key: getattr(self, key) for key in type(self).model_fields}
        data |= changes
        if self.hazards and "hazards" not in changes:
            present = {
                (section, _id_of(item))
                for section in CONTROL_SECTIONS
                for item in data[section] or ()
            }
            data["hazards"] = [hazard.keeping_controls(present) for hazard in self.hazards]
        return self.model_validate(data)

    @cached_property
    def calculation_ranges(self) -> Mapping[str, Calculated]:
        return declared_ranges(self)

    def names_behind(self, *names: str) -> list[str]:
        """These, and all that they rest on in this turn or, through updates, in earlier ones."""
        seen: dict[str, None] = {}
        pending = list(reversed(names))
        while pending:
            name = pending.pop()
            if name not in seen:
                memory = self.remembered.get(name)
                pending.extend(reversed(memory.names if memory else self.definitions.get(name, ())))
            seen[name] = None
        return list(seen)

    @cached_property
    def deciding_facts(self) -> frozenset[str]:
        """The facts whose values, short of being faulty, can change this turn's outcome."""
        conditions = [check.condition for check in self.checks] + [
            case.when for case in self.impossible
        ]
        return frozenset(self.facts_in(*conditions)).union(*self.exclusions)

    @cached_property
    def checks_resting_on(self) -> Mapping[str, list[Check]]:
        resting: dict[str, list[Check]] = {name: [] for name in self.facts}
        for check in self.checks:
            for name in self.facts_in(check.condition):
                resting[name].append(check)
        return resting

    @cached_property
    def rivals(self) -> Mapping[str, frozenset[str]]:
        """For each fact, the others that share an exclusion with it."""
        rivals = dict.fromkeys(self.facts, frozenset[str]())
        for group in self.exclusions:
            for name in group:
                rivals[name] |= frozenset(group) - {name}
        return rivals

    @cached_property
    def check_by_id(self) -> Mapping[str, Check]:
        return {check.id: check for check in self.checks}

    @cached_property
    def overriders(self) -> Mapping[str, tuple[str, ...]]:
        found = defaultdict(list)
        for check in self.checks:
            for overridden in check.overrides:
                found[overridden].append(check.id)
        return {check.id: tuple(sorted(found[check.id])) for check in self.checks}

    @cached_property
    def overriders_first(self) -> tuple[Check, ...]:
        return tuple(
            self.check_by_id[each] for each in TopologicalSorter(self.overriders).static_order()
        )

    def hazards_controlled_by(self, section: str, key: str) -> list[Hazard]:
        return [hazard for hazard in self.hazards if (section, key) in hazard.controls]

    def bearing_on(self, check_id: str) -> tuple[Check, ...]:
        """The check and all that decide whether it is set aside, overriders first."""
        if not self.overriders[check_id]:
            return (self.check_by_id[check_id],)
        wanted = {check_id}
        for check in reversed(self.overriders_first):
            if check.id in wanted:
                wanted.update(self.overriders[check.id])
        return tuple(check for check in self.overriders_first if check.id in wanted)
