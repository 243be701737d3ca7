"""Telling whether a finding is the fault that it was in another revision."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from rulebase.acceptance import names_in_guarantee
from rulebase.conditions import Condition
from rulebase.edits import as_authored, parts_of
from rulebase.findings import Finding, Kind
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.later_turns import following_outcomes
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules

_SECTIONS = {
    Kind.GUARANTEE: "guarantees",
    Kind.GUARANTEE_WHEN_UNSURE: "guarantees",
    Kind.VACUOUS: "guarantees",
    Kind.EXAMPLE: "examples",
    Kind.BOUNDARY_GAP: "facts",
}


class Fingerprints:
    """A finding names what it is about, and not where the fault lies.

    So its fingerprint covers all that places it.
    """

    def __init__(self, rules: Rules) -> None:
        self._rules = rules
        self._parts = parts_of(rules)
        self._of_item = cache(self._item)
        self._of_name = cache(self._name)

    def of(self, finding: Finding) -> str:
        section = _SECTIONS.get(finding.kind, "checks")
        region = self._of_item("safe", finding.safe_region) if finding.safe_region else ""
        parts = [finding.key, region, *(self._of_item(section, key) for key in finding.about)]
        if finding.kind is Kind.BOUNDARY_GAP:
            parts.append(self._of_checks_on(finding.about))
        elif finding.kind is Kind.GUARANTEE_WHEN_UNSURE:
            guarantee = self._parts["guarantees", finding.about[0]]
            parts.append(self._of_checks_on(names_in_guarantee(self._rules, guarantee)))
        elif finding.kind is Kind.GUARANTEE and self._follows_outcomes(finding.about[0]):
            parts.append(self._of_checks_on(self._rules.facts))
        elif finding.kind is Kind.OVER_STRICT:
            others = (each.id for each in self._rules.safe if each.id != finding.safe_region)
            parts += sorted(self._of_item("safe", key) for key in others)
        return "+".join(parts)

    def _follows_outcomes(self, key: str) -> bool:
        """Whether it is an `always` guarantee that any check can keep or break."""
        guarantee = self._parts["guarantees", key]
        names = names_in_guarantee(self._rules, guarantee)
        return guarantee.always is not None and bool(following_outcomes(self._rules, names))

    def _item(self, section: str, key: str) -> str:
        """The item with its facts and terms; for a check, its overriders too."""
        items = (
            self._rules.bearing_on(key)
            if section == "checks"
            else (as_authored(self._parts.get((section, key))),)
        )
        conditions = [condition for item in items for condition in _conditions_of(item)]
        written = [_without(to_data(item), "group") for item in items]
        parts = [written, self._names_under(conditions), self._rules.default.value]
        return digest("item/1", parts)[:16]

    def _of_checks_on(self, names: Iterable[str]) -> str:
        """What the checks on these facts do, whatever their words.

        It covers all that they set aside or are set aside by.
        """
        rules = self._rules
        resting = [check for name in names for check in rules.checks_resting_on.get(name, ())]
        related = {key for check in resting for key in (check.id, *check.overrides)}
        checks = {check.id: check for key in related for check in rules.bearing_on(key)}
        conditions = [check.condition for check in checks.values()]
        conditions += [case.when for case in rules.impossible]
        effects = {
            key: to_data(
                (check.condition, check.outcome, check.uncertainty_default, check.overrides)
            )
            for key, check in checks.items()
        }
        ruled_out = to_data((tuple(case.when for case in rules.impossible), rules.exclusions))
        return digest("checks-on/1", [effects, ruled_out, self._names_under(conditions)])[:16]

    def _names_under(self, conditions: Iterable[Condition]) -> object:
        rules = self._rules
        names = rules.names_behind(*rules.names_under(*conditions))
        return {name: self._of_name(name) for name in names}

    def _name(self, name: str) -> object:
        rules = self._rules
        if name in rules.facts:
            return _without(to_data(rules.facts[name].standing_alone()), "question")
        return _without(to_data(rules.terms.get(name) or rules.calculations[name]), "question")


def _without(data: Any, key: str) -> Any:
    """A check's group and a fact's question have no part in any fault."""
    return data and {each: value for each, value in data.items() if each != key}


def _conditions_of(item: object) -> list[Condition]:
    if isinstance(item, Check):
        return [item.condition, *(reading.when for reading in item.readings)]
    conditions = (getattr(item, key, None) for key in ("when", "within", "always"))
    return [each for each in conditions if each is not None]
