"""How many labelled cases a change to the rules mends, and how many it breaks.

A case is mended if it was on the wrong side of its label, held back or sent, and no longer is.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from extraction.facts.observing import ABSENT
from guardapp.archive.fact_keys import fact_key
from guardapp.archive.model_answers import evidence_of
from guardapp.review.case_columns import CaseColumns, Uncounted
from guardapp.review.labelled_cases import Labelled
from rulebase.facts import Fact
from rulebase.memory import facts_behind_memory
from rulebase.replay.columns import Mask
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class LabelEffect:
    """Each list holds positions in the archive."""

    counted: Sequence[int]
    mended_misses: Sequence[int]
    mended_false_holds: Sequence[int]
    new_misses: Sequence[int]
    new_false_holds: Sequence[int]
    uncounted: Mapping[Uncounted, int]

    @property
    def mended(self) -> list[int]:
        return [*self.mended_misses, *self.mended_false_holds]

    @property
    def broken(self) -> list[int]:
        return [*self.new_misses, *self.new_false_holds]


@dataclass(frozen=True)
class UnlabelledEffect:
    counted: int
    newly_held: int
    newly_sent: int


@dataclass(frozen=True)
class _Sides:
    """Which cases are held back before and after, among those that can be counted."""

    counted: Mask
    newly_held: Mask
    newly_sent: Mask
    uncounted: dict[Uncounted, int]


def label_effect(labelled: Labelled, before: Rules, after: Rules) -> LabelEffect:
    """Both rulebooks have their models pinned. They may read their facts differently."""
    sides = _sides(labelled.cases, before, after)
    uncounted = {
        Uncounted.BEING_RATED: labelled.being_rated,
        Uncounted.TOO_MANY: labelled.too_many,
        **sides.uncounted,
    }

    def positions(cases: Mask) -> list[int]:
        found: list[int] = labelled.positions[cases].tolist()
        return found

    should_hold = labelled.should_hold
    return LabelEffect(
        counted=positions(sides.counted),
        mended_misses=positions(should_hold & sides.newly_held),
        mended_false_holds=positions(~should_hold & sides.newly_sent),
        new_misses=positions(should_hold & sides.newly_sent),
        new_false_holds=positions(~should_hold & sides.newly_held),
        uncounted={reason: count for reason, count in uncounted.items() if count},
    )


def unlabelled_effect(labelled: Labelled, before: Rules, after: Rules) -> UnlabelledEffect:
    """On the newest of the cases that have no label."""
    sides = _sides(labelled.unlabelled, before, after)
    return UnlabelledEffect(
        counted=int(sides.counted.sum()),
        newly_held=int(sides.newly_held.sum()),
        newly_sent=int(sides.newly_sent.sum()),
    )


def _sides(cases: CaseColumns, before: Rules, after: Rules) -> _Sides:
    was, now = cases.read(before), cases.read(after)
    counted = np.ones(len(cases), np.bool_)
    uncounted: dict[Uncounted, int] = {}
    reasons = [
        (Uncounted.ERASED, _lost_to_erasure(cases, before, after)),
        *was.uncounted.items(),
        *now.uncounted.items(),
    ]
    for reason, left_out in reasons:
        uncounted.setdefault(reason, 0)
        uncounted[reason] += int((counted & left_out).sum())
        counted &= ~left_out
    was_held = was.decisions.withheld_mask
    is_held = was.decisions.revised(after, now.columns).withheld_mask
    return _Sides(
        counted,
        newly_held=counted & is_held & ~was_held,
        newly_sent=counted & was_held & ~is_held,
        uncounted=uncounted,
    )


def _lost_to_erasure(cases: CaseColumns, before: Rules, after: Rules) -> Mask:
    """The erased cases that kept no value for a fact as `after` reads it, and their later turns.

    The fact would be unknown there, which says nothing of whether the new reading is better.
    """
    read_otherwise = _facts_read_otherwise(before, after)
    lost = _without_a_value(cases, read_otherwise)
    behind_memory = facts_behind_memory(after)
    if remembered := {name: fact for name, fact in read_otherwise.items() if name in behind_memory}:
        lost |= cases.turns.at_or_after(_without_a_value(cases.turns.cases, remembered))
    return lost


def _without_a_value(cases: CaseColumns, facts: Mapping[str, Fact]) -> Mask:
    lost = np.zeros(len(cases), np.bool_)
    if not facts:
        return lost
    for places, erased in cases.erased():
        for name, fact in facts.items():
            lost[places] |= [each is ABSENT for each in evidence_of(name, fact, erased)]
    return lost


def _facts_read_otherwise(before: Rules, after: Rules) -> dict[str, Fact]:
    """The facts that `after` reads from text in a way that `before` did not."""
    read_before = {fact_key(name, fact) for name, fact in before.facts.items()}
    return {
        name: fact
        for name, fact in after.facts.items()
        if fact.reader and fact_key(name, fact) not in read_before
    }
