"""When a reason that an approver once gave no longer counts."""

from collections.abc import Sequence
from functools import cache, cached_property

import numpy as np

from guardapp.archive import selection
from guardapp.archive.segments import EXPECTED, Extent, Positions
from guardapp.review.models import Acceptance, Replay, Review
from guardapp.review.reports import HOLD, expectations
from guardapp.review.rollbacks import rollbacks_of
from rulebase.english import counted
from rulebase.replay.rates import DELIVERED, WITHHELD


class Lapses:
    """Sets earlier acceptances beside one finished review."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._rollbacks = rollbacks_of(review.revision.rulebook_id)
        self._harms = _Harms(review.replay)
        self._worsening_since = cache(self._worsening)

    def why(self, acceptance: Acceptance) -> str:
        """Empty if it still counts."""
        review = self._review
        for rollback in reversed(self._rollbacks):
            if acceptance.created_at <= rollback.at <= review.created_at:
                return f"Since then, revision {rollback.pulled.number} was rolled back."
        given_on = _review_of(acceptance)
        return "" if given_on == review else self._worsening_since(given_on)

    def _worsening(self, earlier: Review) -> str:
        """Cases are compared one by one: as many harms as before may be other patients'."""
        then = _Harms(earlier.replay)
        now = self._harms
        if missed := len(np.setdiff1d(now.newly_missed, then.newly_missed)):
            return (
                f"The replay now shows {counted(missed, 'new miss', 'new misses')} "
                "that it did not show then."
            )
        if released := len(np.setdiff1d(now.released, then.released)):
            return (
                f"The replay now releases {counted(released, 'reply', 'replies')} "
                "that it did not release then."
            )
        if milder := len(np.setdiff1d(now.milder, then.milder)):
            return f"The replay now gives a milder outcome to {counted(milder, 'more case')}."
        return ""


def _review_of(acceptance: Acceptance) -> Review:
    if acceptance.review is not None:
        return acceptance.review
    # Format 1 kept only the revision. A reason can be given only on the latest review.
    reviews = acceptance.revision.reviews.order_by("pk")
    return reviews.filter(created_at__lte=acceptance.created_at).last() or reviews[0]


class _Harms:
    """The archived cases that fare worse in one replay, by position."""

    def __init__(self, replay: Replay) -> None:
        self._replay = replay

    @cached_property
    def _extent(self) -> Extent:
        return Extent.of(self._replay.snapshot) if self._replay.snapshot else Extent([], [])

    @cached_property
    def _keys(self) -> Sequence[str]:
        return self._replay.outcome_keys

    @cached_property
    def milder(self) -> Positions:
        before, after = self._keys
        test = selection.Test(self._keys, lambda loaded: loaded.ranks(after) < loaded.ranks(before))
        return selection.select(self._extent, [test])

    @cached_property
    def released(self) -> Positions:
        before, after = self._keys
        tests = [selection.with_outcome(before, WITHHELD), selection.with_outcome(after, DELIVERED)]
        return selection.select(self._extent, tests)

    @cached_property
    def newly_missed(self) -> Positions:
        before, after = self._keys
        should_hold = selection.Test(
            [EXPECTED], lambda loaded: expectations(loaded, self._replay.labels).codes == HOLD
        )
        tests = [should_hold, selection.with_outcome(after, DELIVERED)]
        if not self._replay.against.is_starting_point:
            tests.append(selection.with_outcome(before, WITHHELD))
        return selection.select(self._extent, tests)
