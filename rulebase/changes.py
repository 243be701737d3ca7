"""How two rulebooks differ, as data.

`wording.changes` puts it in sentences, and `acceptance` weighs it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from rulebase.edits import SETTINGS, items_of
from rulebase.renaming import renaming_between
from rulebase.rulebook import Rulebook


class Aspect(StrEnum):
    """What about an item has changed."""

    NAME = "name"
    NAME_AND_COLUMN = "name_and_column"
    CHOICE_NAMES = "choice_names"
    ADDED = "added"
    REMOVED = "removed"
    RULE = "rule"
    WORDING = "wording"
    MEANING = "meaning"
    VALUES = "values"
    SOURCE = "source"
    WORDS = "words"
    ASSUMPTION = "assumption"
    CRITICAL_MARK = "critical_mark"
    OVERRIDES = "overrides"
    PATIENT_TEXT = "patient_text"
    READINGS = "readings"
    PASSAGE = "passage"
    SUSPECT_OUTCOME = "suspect_outcome"
    SENSITIVITY_FLOOR = "sensitivity_floor"
    GROUP = "group"
    YIELDING = "yielding"
    QUESTION = "question"
    UNIT = "unit"
    CASE = "case"
    LAST_FACTS = "last_facts"
    CALLING = "calling"
    DUE_TIME = "due_time"
    TRIAL_SIZE = "trial_size"
    INTENDED_USE = "intended_use"
    RATING = "rating"
    CONTROLS = "controls"
    OWNER = "owner"
    REVIEW_DATE = "review_date"


_OF_A_REGION = {Aspect.RULE: ("when",), Aspect.WORDING: ("text",)}

# The keys of the format that make up each aspect.
# An item's id or name is not here: it says which item it is.
KEYS: Mapping[str, Mapping[Aspect, tuple[str, ...]]] = {
    "settings": {
        Aspect.WORDING: ("name",),
        Aspect.RULE: ("default",),
        Aspect.SUSPECT_OUTCOME: ("if_suspect",),
        Aspect.PATIENT_TEXT: ("fallback",),
        Aspect.SENSITIVITY_FLOOR: ("min_sensitivity",),
        Aspect.CALLING: ("blocks_call_clinician",),
        Aspect.DUE_TIME: ("urgent_due_minutes", "other_due_minutes"),
        Aspect.TRIAL_SIZE: ("min_trial_cases",),
        Aspect.INTENDED_USE: ("intended_use",),
    },
    "checks": {
        Aspect.RULE: ("trigger", "requires", "outcome", "if_unsure"),
        Aspect.CRITICAL_MARK: ("critical",),
        Aspect.CALLING: ("calls_clinician",),
        Aspect.OVERRIDES: ("overrides",),
        Aspect.YIELDING: ("yields",),
        Aspect.GROUP: ("group",),
        Aspect.PATIENT_TEXT: ("fallback",),
        Aspect.READINGS: ("readings",),
        Aspect.PASSAGE: ("source",),
        Aspect.WORDING: ("text",),
    },
    "facts": {
        Aspect.MEANING: ("means",),
        Aspect.VALUES: ("type", "unit", "min", "max", "decimals", "choices", "formerly"),
        Aspect.SOURCE: ("read", "column"),
        Aspect.ASSUMPTION: ("assume",),
        Aspect.QUESTION: ("question",),
    },
    "lists": {Aspect.WORDS: ("words",), Aspect.WORDING: ("means",)},
    "terms": {Aspect.RULE: ("when",), Aspect.WORDING: ("means",)},
    "calculations": {
        Aspect.RULE: ("formula", "items"),
        Aspect.UNIT: ("unit",),
        Aspect.WORDING: ("means",),
    },
    "guarantees": {
        Aspect.RULE: (
            "when",
            "at_least",
            "at_most",
            "never_laxer_with",
            "direction",
            "within",
            "always",
        ),
        Aspect.WORDING: ("text",),
    },
    "safe": _OF_A_REGION,
    "impossible": _OF_A_REGION,
    "exclusions": {},
    "examples": {
        Aspect.RULE: ("facts", "message", "reply", "expect", "up_to"),
        Aspect.CASE: ("case",),
        Aspect.LAST_FACTS: ("last_facts",),
        Aspect.WORDING: ("text",),
    },
    "hazards": {
        Aspect.RATING: ("severity", "likelihood", "severity_after", "likelihood_after"),
        Aspect.CONTROLS: ("checks", "guarantees"),
        Aspect.OWNER: ("owner",),
        Aspect.REVIEW_DATE: ("review_on",),
        Aspect.WORDING: ("text",),
    },
}


@dataclass(frozen=True)
class ItemChange:
    """One aspect of one item.

    `before` and `after` are the whole item or setting, and None where it is absent.

    A renaming is a change of its own, whose `before` and `after` are the names, and other changes
    use the new names.
    """

    section: str
    key: str
    aspect: Aspect
    before: Any
    after: Any
    # The rulebook that it changes, respelled with the new names.
    old: Rulebook = field(repr=False, compare=False)

    def value_in(self, rulebook: Rulebook) -> object:
        """What this aspect of this item is in any rulebook, or None if the item is not there."""
        if self.section == "settings":
            return getattr(rulebook, self.key)
        item = items_of(rulebook, self.section).get(self.key)
        if item is not None and self.section == "facts":
            item = item.standing_alone()  # A list's name says nothing of what it holds.
        if item is None or self.aspect not in KEYS[self.section]:
            return item
        return tuple(getattr(item, key) for key in KEYS[self.section][self.aspect])


def aspect_of(section: str, key: str) -> Aspect:
    for aspect, keys in KEYS[section].items():
        if key in keys:
            return aspect
    raise LookupError(f"no aspect of {section} covers the key “{key}”")


def item_changes(old: Rulebook, new: Rulebook) -> list[ItemChange]:
    renaming = renaming_between(old, new)
    former_facts = old.facts
    old = renaming.rulebook
    found = []
    for was, now in renaming.names.items():
        if now in new.terms:
            found.append(ItemChange("terms", now, Aspect.NAME, was, now, old))
        elif now in new.calculations:
            found.append(ItemChange("calculations", now, Aspect.NAME, was, now, old))
        elif former_facts[was].column or new.facts[now].column:
            found.append(ItemChange("facts", now, Aspect.NAME, was, now, old))
        else:  # It is supplied by the column that has its name, which is now another.
            found.append(ItemChange("facts", now, Aspect.NAME_AND_COLUMN, was, now, old))
    for name, spellings in renaming.choices.items():
        found.append(
            ItemChange(
                "facts", name, Aspect.CHOICE_NAMES, tuple(spellings), tuple(spellings.values()), old
            )
        )
    found += _of_settings(old, new)
    for section in KEYS:
        if section != "settings":
            found += _of_section(section, old, new)
    return found


def _of_settings(old: Rulebook, new: Rulebook) -> Iterator[ItemChange]:
    for key in SETTINGS:
        before, after = getattr(old, key), getattr(new, key)
        if before != after:
            yield ItemChange("settings", key, aspect_of("settings", key), before, after, old)


def _of_section(section: str, old: Rulebook, new: Rulebook) -> Iterator[ItemChange]:
    old_items = items_of(old, section)
    new_items = items_of(new, section)
    for key in {**old_items, **new_items}:
        before, after = old_items.get(key), new_items.get(key)
        for aspect in _changed_aspects(section, before, after):
            yield ItemChange(section, key, aspect, before, after, old)


def _changed_aspects(section: str, before: Any, after: Any) -> list[Aspect]:
    if before is None:
        return [Aspect.ADDED]
    if after is None:
        return [Aspect.REMOVED]
    if before == after:
        return []
    # Starting from the item's own keys makes one that no aspect covers an error,
    # and never a silence.
    differing = [
        key for key in type(after).model_fields if getattr(before, key) != getattr(after, key)
    ]
    aspects = {aspect_of(section, key) for key in differing}
    if Aspect.CASE in aspects:
        aspects.discard(Aspect.LAST_FACTS)  # They are another case's, and were not refreshed.
    return [aspect for aspect in KEYS[section] if aspect in aspects]
