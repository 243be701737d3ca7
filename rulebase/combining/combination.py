"""Putting the sections together, and settling the settings."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from rulebase import edits
from rulebase.combining.checks import place_checks
from rulebase.combining.facts import place_facts
from rulebase.combining.items import place_by_id, place_definitions, place_exclusions
from rulebase.combining.ledger import Clash, Ledger, Place, Settlement
from rulebase.combining.memory import place_updates, wrongly_shared
from rulebase.rulebook import Rulebook

_SETTINGS = tuple(key for key in edits.SETTINGS if key != "name")
# Rules that leave these alone have no view on them, so ours stay without a question.
_UNSTATED_IF_USUAL = (
    "blocks_call_clinician",
    "urgent_due_minutes",
    "other_due_minutes",
    "min_trial_cases",
)


@dataclass(frozen=True)
class Combination:
    ours: Rulebook
    theirs: Rulebook
    keys: Mapping[Place, str]  # what each of their items is called in the result
    added: Mapping[Place, Any]  # by its place in the result; a setting that changes is here too
    shared: tuple[Place, ...]
    clashes: tuple[Clash, ...]

    @cached_property
    def rulebook(self) -> Rulebook:
        """Raises RulebookError if it is too large, or their rules cannot use an item of ours."""
        if not self.added:
            return self.ours
        return edits.from_parts(edits.parts_of(self.ours) | dict(self.added))


def combine(
    ours: Rulebook, theirs: Rulebook, chosen: Mapping[Place, Settlement], group: str
) -> Combination:
    """`chosen` settles clashes by the place of their item. Any other clash keeps both items.

    The checks that are added go into `group`.
    """
    return _combination(Ledger(ours, theirs, chosen, prefers_ours=False), group)


def propose(ours: Rulebook, theirs: Rulebook, group: str) -> Combination:
    """How to begin, before anyone has chosen.

    Where they have nothing but other versions of our items, it keeps ours. So rules that were added
    once, with some of ours in place of theirs, are not added again.
    """
    keeping_ours = _combination(Ledger(ours, theirs, {}, prefers_ours=True), group)
    if not keeping_ours.added:
        return keeping_ours
    return combine(ours, theirs, {}, group)


def _with_names_placed(blank: Ledger) -> Ledger:
    """It starts again each time that two remembered facts turn out to differ."""
    unlike = blank.unlike
    while True:
        ledger = Ledger(blank.ours, blank.theirs, blank.chosen, blank.prefers_ours, unlike)
        _place_settings(ledger)
        place_by_id(ledger, "lists")
        place_facts(ledger)
        place_definitions(ledger)
        if (pair := wrongly_shared(ledger)) is None:
            return ledger
        unlike |= {pair}


def _combination(blank: Ledger, group: str) -> Combination:
    ledger = _with_names_placed(blank)
    place_updates(ledger)
    place_exclusions(ledger)
    place_checks(ledger, group)
    for section in ("impossible", "safe", "guarantees", "examples", "hazards"):
        place_by_id(ledger, section)
    return Combination(
        ours=ledger.ours,
        theirs=ledger.theirs,
        keys=ledger.keys,
        added=ledger.added,
        shared=tuple(dict.fromkeys(ledger.shared)),
        clashes=tuple(ledger.clashes),
    )


def _place_settings(ledger: Ledger) -> None:
    for key in _SETTINGS:
        place = ("settings", key)
        ours, theirs = getattr(ledger.ours, key), getattr(ledger.theirs, key)
        usual = Rulebook.model_fields[key].default
        if theirs in (ours, "", None) or (key in _UNSTATED_IF_USUAL and theirs == usual):
            continue
        # With no checks yet, a setting that nobody has touched protects nothing.
        is_untouched = not ledger.ours.checks and ours == usual
        takes_theirs = is_untouched or ledger.chosen.get(place) is Settlement.USE_THEIRS
        if takes_theirs:
            ledger.added[place] = theirs
        if not is_untouched:
            options = (Settlement.USE_OURS, Settlement.USE_THEIRS)
            settlement = Settlement.USE_THEIRS if takes_theirs else Settlement.USE_OURS
            ledger.clashes.append(Clash(place, place, options, settlement))
