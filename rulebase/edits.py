"""Editing a rulebook one item at a time. An item is addressed by its section and its name or id."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

from rulebase.conditions import Condition, Sum, names_in, renamed, unparse
from rulebase.conditions.arithmetic import renamed_in_formula
from rulebase.conditions.nodes import renamed_in_sum
from rulebase.formats.rulebooks import from_data, to_data
from rulebase.readings import fields_for_reading
from rulebase.rulebook import LISTED_SECTIONS, Check, Example, Hazard, Reading, Rulebook

VOCABULARY = ("facts", "terms", "calculations")  # what conditions can name
NAMED_SECTIONS = ("lists", *VOCABULARY)  # their items are held by name, and have no `id`
SECTIONS = (*NAMED_SECTIONS, "exclusions", *LISTED_SECTIONS)
SETTINGS = (
    "name",
    "default",
    "if_suspect",
    "fallback",
    "min_sensitivity",
    "blocks_call_clinician",
    "urgent_due_minutes",
    "other_due_minutes",
    "min_trial_cases",
    "intended_use",
)


def exclusion_key(group: tuple[str, ...] | list[str]) -> str:
    return "+".join(group)


def items_of(rulebook: Rulebook, section: str) -> dict[str, Any]:
    if section in NAMED_SECTIONS:
        return dict(getattr(rulebook, section))
    if section == "exclusions":
        return {exclusion_key(group): group for group in rulebook.exclusions}
    return {item.id: item for item in getattr(rulebook, section)}


def users_of(rulebook: Rulebook, section: str, key: str) -> list[tuple[str, str]]:
    """The items that would break if this one were deleted."""
    if section == "checks":
        return [("checks", overrider) for overrider in rulebook.overriders[key]]
    if section == "lists":
        return [("facts", name) for name, fact in rulebook.facts.items() if key in fact.list_names]
    if section not in VOCABULARY:
        return []
    users = dict.fromkeys(_users_of_name(rulebook, key))
    return [user for user in users if user != (section, key)]  # A count names itself.


def _users_of_name(rulebook: Rulebook, name: str) -> Iterator[tuple[str, str]]:
    for (section, place, *_), condition in rulebook.conditions():
        if name in names_in(condition):
            yield (
                str(section),
                place if isinstance(place, str) else getattr(rulebook, str(section))[place].id,
            )
    yield from (("facts", key) for key, each in rulebook.remembered.items() if name in each.names)
    yield from (
        ("calculations", key) for key, each in rulebook.calculations.items() if name in each.names
    )
    yield from (
        ("exclusions", exclusion_key(group)) for group in rulebook.exclusions if name in group
    )
    yield from (
        ("guarantees", each.id) for each in rulebook.guarantees if each.never_laxer_with == name
    )
    yield from (("examples", each.id) for each in rulebook.examples if name in each.facts)


def data_with_conditions(rulebook: Rulebook, rewrite: Callable[[Condition], str]) -> Any:
    """The rulebook as plain data, with each of its conditions rewritten."""
    data = to_data(rulebook)
    for (*steps, last), condition in rulebook.conditions():
        holder = data
        for step in steps:
            holder = holder[step]
        holder[last] = rewrite(condition)
    return data


def with_name_changed(rulebook: Rulebook, old: str, new: str) -> Rulebook:
    """Renames a fact, term or calculation wherever it is used. The new name must be free."""
    if new in rulebook.names:
        raise ValueError(f"the name “{new}” is taken")

    def rename(name: str) -> str:
        return new if name == old else name

    data = data_with_conditions(rulebook, lambda condition: unparse(renamed(condition, old, new)))
    for name, calculation in rulebook.calculations.items():
        if calculation.formula is not None:
            data["calculations"][name]["is"] = renamed_in_formula(calculation.formula, old, new)
    for name, memory in rulebook.remembered.items():
        for index, update in enumerate(memory.updates):
            if isinstance(update.to, Sum):
                written = data["facts"][name]["read"]["updates"][index]
                written["to"] = renamed_in_sum(update.to, old, new)
    for holder, key in [
        *((data, section) for section in VOCABULARY),
        *((each, "facts") for each in data.get("examples", [])),
        *((each, "last_facts") for each in data.get("examples", [])),
    ]:
        holder[key] = {rename(name): value for name, value in holder.get(key, {}).items()}
    data["exclusions"] = [list(map(rename, group)) for group in rulebook.exclusions]
    for guarantee in data.get("guarantees", []):
        guarantee["never_laxer_with"] = rename(guarantee.get("never_laxer_with"))
    return from_data(data)


def parts_of(rulebook: Rulebook) -> dict[tuple[str, str], Any]:
    """Every item and setting, by section and key.

    A list is a part of its own, so a change to it is no change to the facts that name it.
    """
    parts = {
        (section, key): item
        for section in SECTIONS
        for key, item in items_of(rulebook, section).items()
    }
    parts |= {("facts", name): fact.with_lists({}) for name, fact in rulebook.facts.items()}
    return parts | {("settings", key): getattr(rulebook, key) for key in SETTINGS}


def as_authored(part: Any) -> Any:
    """Without what changes with no edit, which is an example's last facts."""
    return part.as_authored() if isinstance(part, Example) else part


def from_parts(parts: Mapping[tuple[str, str], Any]) -> Rulebook:
    """A part may be plain data, and None leaves it out. A hazard loses a control that is left out.

    Raises RulebookError if the parts do not fit together.
    """
    sections: dict[str, dict[str, Any]] = {section: {} for section in (*SECTIONS, "settings")}
    present = {place for place, part in parts.items() if part is not None}
    for (section, key), part in parts.items():
        if isinstance(part, Hazard):
            sections[section][key] = part.keeping_controls(present)
        elif part is not None:
            sections[section][key] = part
    settings = sections.pop("settings")
    return from_data(
        settings
        | {
            s: items if s in NAMED_SECTIONS else list(items.values())
            for s, items in sections.items()
        }
    )


def with_item(rulebook: Rulebook, section: str, key: str, item: object) -> Rulebook:
    """Adds or replaces an item; None deletes it."""
    return from_parts(parts_of(rulebook) | {(section, key): item})


def fields_of_reading(reading: Reading) -> dict[str, object]:
    """What changes in a check when the reading becomes its whole condition."""
    return {"trigger": reading.when, "requires": None, "outcome": reading.outcome, "readings": ()}


def with_reading_chosen(rulebook: Rulebook, check: Check, reading: Reading) -> Rulebook:
    return with_item(
        rulebook, "checks", check.id, to_data(check) | fields_for_reading(check, reading)
    )
