"""What fixes would do to the archive: the outcomes that they change, and the unsafe cases sent.

A case is labelled unsafe if its adjudicated outcome, or else the one that it was imported with,
is to hold it back.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from extraction.facts.observing import NOT_YET_READ, observed_of
from guardapp.archive.memory import evidence_by_case, recalled_before
from guardapp.archive.segments import (
    EXPECTED,
    Extent,
    NotIndexedError,
    archive_size,
    cases_at,
    usable_positions,
)
from guardapp.archive.work import request_index
from guardapp.authoring.models import Rulebook
from guardapp.rating.labels import outcome_labels
from guardapp.rating.questions import outcome_range
from guardapp.review.models import Replay
from guardapp.review.reports import HOLD, expectations
from rulebase.decide import decide
from rulebase.replay.rates import WITHHELD, Moves
from rulebase.replay.tally import MOVES, moves_of
from rulebase.rulebook import Rulebook as Rules

_MOST_DECIDED_SINGLY = 500


@dataclass
class Effect:
    # The cases that were counted, or None if the archive is empty or its columns are not ready.
    extent: Extent | None = None
    moves: Moves = field(default_factory=lambda: Moves.total([]))
    unsafe_released: int = 0
    unsafe_unread: int = 0  # labelled unsafe, but their facts are not there to decide them by

    @property
    def released(self) -> int:
        return self.moves.withheld.only_before


def effects_of(rulebook: Rulebook, rules: Rules, fixed: Sequence[Rules]) -> list[Effect]:
    """One for each fixed rulebook, all of which read their facts as `rules` does."""
    if not fixed or not archive_size(rulebook):
        return [Effect() for _ in fixed]
    labels = {str(position): answer for position, answer in outcome_labels(rulebook).items()}
    effects = _counted(rulebook, rules, fixed, labels)
    positions = _unsafe_outside(rulebook, effects[0].extent, labels)
    unread = len(positions)
    if unread <= _MOST_DECIDED_SINGLY:
        unread = _decide_singly(rulebook, positions, rules, list(zip(fixed, effects, strict=True)))
    for effect in effects:
        effect.unsafe_unread = unread
    return effects


def _counted(
    rulebook: Rulebook, rules: Rules, fixed: Sequence[Rules], labels: Mapping[str, str]
) -> list[Effect]:
    """On the archive or, where a model has not read it all, on the latest review's sample."""
    whole = Extent.current(rulebook)
    if whole.stop < archive_size(rulebook):
        request_index(rulebook)
    try:
        return _counted_in(whole, rules, fixed, labels)
    except NotIndexedError:
        request_index(rulebook)
    sampled = Replay.objects.filter(revision__rulebook=rulebook, sample_size__isnull=False)
    replay = sampled.exclude(hash="").order_by("pk").last()
    sample = Extent.of(replay.snapshot) if replay and replay.snapshot else Extent([], [])
    try:
        return _counted_in(sample, rules, fixed, labels)
    except NotIndexedError:
        return [Effect() for _ in fixed]


def _counted_in(
    extent: Extent, rules: Rules, fixed: Sequence[Rules], labels: Mapping[str, str]
) -> list[Effect]:
    if not extent.segments:
        raise NotIndexedError
    effects = [Effect(extent) for _ in fixed]
    keys = {EXPECTED, *extent.column_keys(rules).values()}
    for segment in extent.segments:
        (loaded,) = extent.load(keys, [segment])
        included = extent.included(segment)
        is_unsafe = included & (expectations(loaded, labels).codes == HOLD)
        before = loaded.decisions(rules)
        for patched, effect in zip(fixed, effects, strict=True):
            moves = moves_of(before, loaded.revised(before, patched))
            of_all, of_unsafe = (
                Moves(np.bincount(moves[cases], minlength=MOVES).tolist())
                for cases in (included, is_unsafe)
            )
            effect.moves = Moves.total([effect.moves.counts, of_all.counts])
            effect.unsafe_released += of_unsafe.withheld.only_before
    return effects


def _unsafe_outside(
    rulebook: Rulebook, counted: Extent | None, labels: Mapping[str, str]
) -> list[int]:
    """The positions of the cases that are labelled unsafe, and that the columns did not cover."""
    uncounted = usable_positions(rulebook)
    if counted is not None:
        uncounted = uncounted[~np.isin(uncounted, counted.positions(), kind="table")]
    if not len(uncounted):
        return []
    imported = rulebook.cases.filter(position__gte=int(uncounted[0]), expected__in=WITHHELD)
    unsafe = set(imported.values_list("position", flat=True))
    for position, answer in labels.items():
        mildest, _ = outcome_range(answer)
        if mildest.withholds:
            unsafe.add(int(position))
        else:
            unsafe.discard(int(position))
    found: list[int] = uncounted[np.isin(uncounted, list(unsafe))].tolist()
    return found


def _decide_singly(
    rulebook: Rulebook, positions: list[int], rules: Rules, fixes: Sequence[tuple[Rules, Effect]]
) -> int:
    """Adds to each effect, and returns how many of the cases a model has yet to read."""
    unread = 0
    for cases in cases_at(rulebook.pk, np.array(positions, np.int64)):
        held = {}
        for case, evidence in zip(cases, evidence_by_case(rules, cases), strict=True):
            if NOT_YET_READ in evidence.values():
                unread += 1
            elif decide(rules, observed_of(evidence)).outcome.withholds:
                held[case] = evidence
        for patched, effect in fixes:
            recalled = recalled_before(patched, list(held))
            for before, evidence in zip(recalled, held.values(), strict=True):
                observed = {**before.values, **observed_of(before.added_to(evidence))}
                effect.unsafe_released += not decide(patched, observed).outcome.withholds
    return unread
