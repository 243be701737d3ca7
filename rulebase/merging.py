"""Three-way merging of rulebooks, item by item."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import Any

from rulebase.edits import VOCABULARY, as_authored, from_parts, items_of, parts_of
from rulebase.errors import RulebookError
from rulebase.rulebook import CONTROL_SECTIONS, Hazard, Rulebook

Place = tuple[str, str]


def merge(base: Rulebook, *, mine: Rulebook, theirs: Rulebook) -> tuple[Rulebook, list[Place]]:
    """My changes on top of theirs, and the items in conflict, each of which is left as I had it."""
    before = parts_of(base)
    my_parts = parts_of(mine)
    their_parts = parts_of(theirs)
    their_changes = {
        key: their_parts.get(key)
        for key in {**before, **their_parts}
        if their_parts.get(key) not in (before.get(key), my_parts.get(key))
    }
    newly_relied_on = _newly_named_controls(base, mine)
    pending = {}
    conflicts = []
    for key, part in their_changes.items():
        # Refreshing an example's last facts is nobody's edit, so it conflicts with none.
        was, my_edit, their_edit = map(as_authored, (before.get(key), my_parts.get(key), part))
        if part is None and key in newly_relied_on:
            conflicts.append(key)
        elif my_edit in (was, their_edit):
            pending[key] = part
        elif hazard := _merged_hazard(was, my_edit, their_edit):
            pending[key] = hazard
        elif their_edit != was:
            conflicts.append(key)
    try:
        merged = from_parts(my_parts | pending)
        return (theirs if parts_of(merged) == their_parts else merged), conflicts
    except RulebookError:
        # Some change of theirs breaks one of mine, such as deleting a fact that I now use.
        merged, unfit = _with_all_that_fit(mine, pending, (base, theirs))
        return merged, conflicts + unfit


def _with_all_that_fit(
    rulebook: Rulebook, changes: Mapping[Place, Any], sides: Sequence[Rulebook]
) -> tuple[Rulebook, list[Place]]:
    """Hazards wait until last, or they would lose the controls that have yet to arrive."""
    hazards = {key: part for key, part in changes.items() if key[0] == "hazards"}
    pending = {key: part for key, part in changes.items() if key not in hazards}
    progressed = True
    while progressed:
        progressed = False
        for key in list(pending):
            together = {each: pending[each] for each in _circle_of(key, sides) if each in pending}
            if not together:
                continue
            try:
                rulebook = from_parts(parts_of(rulebook) | together)
            except RulebookError:
                continue
            pending = {each: part for each, part in pending.items() if each not in together}
            progressed = True
    missing = pending.keys() - rulebook.possible_controls
    for key, hazard in hazards.items():
        if hazard is not None and not missing.isdisjoint(hazard.controls):
            pending[key] = hazard
    fitting = {key: hazard for key, hazard in hazards.items() if key not in pending}
    return from_parts(parts_of(rulebook) | fitting), list(pending)


def _circle_of(place: Place, sides: Sequence[Rulebook]) -> list[Place]:
    """The item, and those that name it through updates and are named by it.

    None of them can come or go without the rest.
    """
    section, key = place
    circle = [place]
    for side in sides:
        if section in VOCABULARY and side.remembered:
            names = [name for name in side.names_behind(key) if key in side.names_behind(name)]
            circle += product(VOCABULARY, names)
    return circle


def _newly_named_controls(base: Rulebook, mine: Rulebook) -> set[Place]:
    had = {key: hazard.controls for key, hazard in items_of(base, "hazards").items()}
    return {
        control
        for hazard in mine.hazards
        for control in hazard.controls
        if control not in had.get(hazard.id, ())
    }


def _merged_hazard(was: object, mine: object, theirs: object) -> Hazard | None:
    """Key by key, since deleting a check changes a hazard that its author never opened.

    None if both changed one key, or if these are not three hazards.
    """
    if not (isinstance(was, Hazard) and isinstance(mine, Hazard) and isinstance(theirs, Hazard)):
        return None
    merged: dict[str, Any] = {}
    for key in Hazard.model_fields:
        old, my_value, their_value = (getattr(each, key) for each in (was, mine, theirs))
        if key in CONTROL_SECTIONS:
            removed = {*old} - {*my_value} | {*old} - {*their_value}
            merged[key] = {*my_value, *their_value} - removed
        elif my_value in (old, their_value):
            merged[key] = their_value
        elif their_value == old:
            merged[key] = my_value
        else:
            return None
    return Hazard.model_validate(merged)
