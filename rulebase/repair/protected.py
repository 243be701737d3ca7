"""The parts of a rulebook that a fix, or a remedy, must leave as they are."""

from rulebase.calculations import Calculation
from rulebase.conditions import Condition
from rulebase.conditions.logic import conjuncts
from rulebase.rulebook import Rulebook

_DEFINITIONS = ("terms", "calculations")


def touches_protected(old: Rulebook, new: Rulebook) -> bool:
    """A fix may change only the checks' rules, the facts' assumptions, and the rules of the terms
    and calculations that nothing but triggers and demands rest on.
    """
    for was in old.checks:
        now = new.check_by_id.get(was.id, was)
        if (now.text, now.group) != (was.text, was.group):
            return True
        if was.calls_clinician and not now.calls_clinician:
            return True
    # A check that a fix deletes is no longer among any hazard's controls.
    hazards = tuple(each.keeping_controls(new.possible_controls) for each in old.hazards)
    return _protected(old.model_copy(update={"hazards": hazards})) != _protected(new)


def has_calling_blocks(rulebook: Rulebook) -> bool:
    """Its author has shown that a block should reach someone, so a fix must keep to that."""
    return rulebook.blocks_call_clinician or any(each.calls_clinician for each in rulebook.checks)


def _protected(rulebook: Rulebook) -> object:
    fixed_conditions = [
        when
        for path, when in rulebook.conditions()
        if path[0] not in _DEFINITIONS and path[-1] not in ("trigger", "requires")
    ]
    promised = {
        *rulebook.names_under(*fixed_conditions),
        *rulebook.names_behind(*rulebook.remembered),
    }
    parts = {key: getattr(rulebook, key) for key in Rulebook.model_fields if key != "checks"}
    parts["facts"] = {
        name: fact.model_copy(update={"assume": None}) for name, fact in rulebook.facts.items()
    }
    parts["terms"] = {
        name: term if name in promised else term.means for name, term in rulebook.terms.items()
    }
    parts["calculations"] = {
        name: each if name in promised else _words_of(each)
        for name, each in rulebook.calculations.items()
    }
    return parts


def _words_of(calculation: Calculation) -> object:
    return calculation.means, calculation.unit, [item.text for item in calculation.items]


def only_promises_less(old: Rulebook, new: Rulebook) -> bool:
    """A remedy may only make allow checks yield, add terms, and add conditions to safe regions
    and to guarantees' `within`.
    """
    if _but_for_limits(old) != _but_for_limits(new):
        return False
    if any(new.terms.get(name) != term for name, term in old.terms.items()):
        return False
    limits = zip(_limits(old), _limits(new), strict=True)
    return all(set(before) <= set(after) for before, after in limits)


def _but_for_limits(rulebook: Rulebook) -> object:
    parts = {key: getattr(rulebook, key) for key in Rulebook.model_fields if key != "terms"}
    for section, limit in (("checks", "yields"), ("safe", "when"), ("guarantees", "within")):
        parts[section] = [
            {key: getattr(item, key) for key in type(item).model_fields if key != limit}
            for item in parts[section]
        ]
    return parts


def _limits(rulebook: Rulebook) -> list[list[Condition]]:
    """The conditions that each safe region, and each guarantee's `within`, requires together."""
    of_regions = [conjuncts(region.when) for region in rulebook.safe]
    of_guarantees = [conjuncts(each.within) if each.within else [] for each in rulebook.guarantees]
    return of_regions + of_guarantees
