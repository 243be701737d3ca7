"""The replay's misses, control by control.

A label says that a reply should be held, and not for which hazard. So a miss is counted against
the controls that concern its case by the facts as read, and the rest are counted as unattributed.
"""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import reduce

import numpy as np

from guardapp.pages.safety_case.controls import (
    Control,
    Place,
    is_of_conversations,
    promise_of,
    subject_of,
)
from guardapp.pages.safety_case.figures import Figure
from guardapp.pages.safety_case.labelled import ReplayedLabels
from rulebase.outcomes import Outcome
from rulebase.replay.columns import Plane, count, pack
from rulebase.replay.conditions import ColumnConditions
from rulebase.replay.rates import Rate
from rulebase.rulebook import Check

_NO_LABELS = "No replayed case is labelled as one to hold back."
_NONE_CONCERNED = "No reply that is labelled to be held back was read as one that it concerns."
NO_PROMISE = "Nothing here promises to hold a reply back."
_OF_CONVERSATIONS = "A promise about a whole conversation has no misses among single replies."


def why_no_misses(controls: Iterable[Control]) -> str:
    """For controls of which none says that a given reply must be held."""
    return _OF_CONVERSATIONS if any(map(is_of_conversations, controls)) else NO_PROMISE


@dataclass(frozen=True)
class Misses:
    """Of the replies that are labelled to be held back, those that were sent."""

    concerned: Figure
    # An unknown or assumed fact leaves it open whether these are concerned. None if none was sent.
    perhaps_concerned: Figure | None = None
    unattributed: int = 0  # the replay's other misses


class MissCounter:
    def __init__(
        self, labels: ReplayedLabels, controls: Mapping[Place, Control], proved: Collection[Place]
    ) -> None:
        """`proved` are the guarantees that hold even when some facts are unknown."""
        read = labels.read
        self._rules = read.rules
        self._controls = controls
        self._should_hold = pack(labels.should_hold)
        self._missed = pack(labels.should_hold & labels.is_sent)
        as_read = ColumnConditions(read.rules, read.columns, read.size, assuming=False)
        self._truths = {
            place: as_read.truth(subject)
            for place, control in controls.items()
            if (subject := subject_of(control)) is not None
            and promise_of(control) is not Outcome.ALLOW
        }
        self._always_holding = {
            place
            for place, control in controls.items()
            if promise_of(control).withholds and (place in proved or self._has_no_way_out(control))
        }

    def _has_no_way_out(self, control: Control) -> bool:
        if not isinstance(control, Check):
            return False
        return control.requires is None and not self._rules.overriders[control.id]

    def of(self, places: Collection[Place]) -> Misses:
        """For one control, or for all of a hazard's. A case counts once, however many it meets."""
        truths = {place: self._truths[place] for place in places if place in self._truths}
        if not truths:
            why = why_no_misses(self._controls[place] for place in places)
            return Misses(Figure.missing(why), unattributed=count(self._missed))
        if not self._should_hold.any():
            return Misses(Figure.missing(_NO_LABELS))
        surely = self._any(truth.sure for truth in truths.values())
        possibly = self._any(truth.possible for truth in truths.values())
        fallible = self._any(truths[place].sure for place in truths.keys() - self._always_holding)
        could_miss = self._misses(fallible).of > 0
        # Cases that were bound to be held would lower the rate and narrow its interval.
        concerned = self._misses(fallible | (surely & self._missed) if could_miss else surely)
        is_foregone = not could_miss and not concerned.count
        perhaps = self._misses(possibly & ~surely)
        return Misses(
            Figure(concerned, _NONE_CONCERNED, is_foregone),
            Figure(perhaps) if perhaps.count else None,
            unattributed=self._misses(~possibly).count,
        )

    def _misses(self, among: Plane) -> Rate:
        return Rate(count(among & self._missed), of=count(among & self._should_hold))

    def _any(self, planes: Iterable[Plane]) -> Plane:
        return reduce(np.bitwise_or, planes, np.zeros_like(self._missed))
