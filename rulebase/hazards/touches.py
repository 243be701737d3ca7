"""Which hazards a change touches, and how."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from rulebase.acceptance import is_harmless
from rulebase.changes import Aspect, ItemChange, item_changes
from rulebase.edits import NAMED_SECTIONS, items_of
from rulebase.hazards.controls import Place
from rulebase.hazards.grounds import Grounds, Route
from rulebase.rulebook import Hazard, Rulebook

_COMING_OR_GOING = (Aspect.ADDED, Aspect.REMOVED)
# These say who is told and what they read, and never whether a reply is sent.
_OF_TELLING = (Aspect.CRITICAL_MARK, Aspect.CALLING, Aspect.PATIENT_TEXT, Aspect.YIELDING)
# Where an item bears on a control from afar, only these aspects of it reach the control.
_FELT = {
    Route.OVERRIDES_IT: (*_COMING_OR_GOING, Aspect.RULE, Aspect.OVERRIDES),
    Route.DECIDES_EARLIER_TURNS: tuple(each for each in Aspect if each not in _OF_TELLING),
    Route.IS_UNDER_A_LIMIT: (*_COMING_OR_GOING, Aspect.RULE, Aspect.VALUES),
}


@dataclass(frozen=True)
class Touch:
    change: ItemChange
    route: Route
    controls: tuple[Place, ...]  # Those that it reaches by that route; none, for the hazard itself.


@dataclass(frozen=True)
class Touched:
    """`before` is None for a new hazard, and `after` for one that is deleted."""

    before: Hazard | None
    after: Hazard | None
    touches: tuple[Touch, ...]  # the most direct first


def touched_hazards(old: Rulebook, new: Rulebook) -> dict[str, Touched]:
    """By id. A hazard is left out only if nothing has changed that bears on it or its controls."""
    if not (old.hazards or new.hazards) or not (changes := item_changes(old, new)):
        return {}
    old = changes[0].old  # It has the new names.
    felt = [each for each in changes if _can_be_felt(each, new)]
    old_grounds, new_grounds = Grounds(old), Grounds(new)
    old_hazards, new_hazards = items_of(old, "hazards"), items_of(new, "hazards")
    found = {}
    for key in {**new_hazards, **old_hazards}:
        before, after = old_hazards.get(key), new_hazards.get(key)
        own = [each for each in changes if (each.section, each.key) == ("hazards", key)]
        touches = [Touch(change, Route.ITSELF, ()) for change in own]
        if before and after and felt:
            # What a control rested on before matters as much as what it rests on now.
            sides = [(control, old_grounds.of(control)) for control in before.controls]
            sides += [(control, new_grounds.of(control)) for control in after.controls]
            touches += sorted(_reaching(felt, sides), key=lambda touch: touch.route)
        if touches:
            found[key] = Touched(before, after, tuple(touches))
    return found


def _can_be_felt(change: ItemChange, new: Rulebook) -> bool:
    if change.section in NAMED_SECTIONS and change.aspect in _COMING_OR_GOING:
        # Whatever begins or ceases to use it has changed too, and says more. That is not so where
        # it has only passed its name on, as when a fact becomes a term.
        return change.section != "lists" and change.key in change.old.names & new.names
    return change.section != "hazards" and not is_harmless(change)


def _route_of(change: ItemChange, routes: Mapping[Place, Route]) -> Route | None:
    route = routes.get((change.section, change.key))
    if route is not None:
        return route if change.aspect in _FELT.get(route, tuple(Aspect)) else None
    if change.section == "checks" and change.aspect in (*_COMING_OR_GOING, Aspect.OVERRIDES):
        # A check may keep a guarantee only for as long as it has no exception.
        overridden = (
            key for each in (change.before, change.after) if each for key in each.overrides
        )
        if any(routes.get(("checks", key)) is Route.KEEPS_IT for key in overridden):
            return Route.KEEPS_IT
    return None


def _reaching(
    changes: Iterable[ItemChange], sides: list[tuple[Place, dict[Place, Route]]]
) -> Iterator[Touch]:
    for change in changes:
        routes_taken = ((_route_of(change, routes), control) for control, routes in sides)
        reached = [(route, control) for route, control in routes_taken if route is not None]
        if reached:
            nearest = min(route for route, _ in reached)
            controls = dict.fromkeys(control for route, control in reached if route is nearest)
            yield Touch(change, nearest, tuple(controls))
