"""Ranking what best explains the errors, once for each set of rules, facts and labels."""

import hashlib
from dataclasses import dataclass, field
from functools import lru_cache
from threading import Lock

from guardapp.authoring.documents import stored
from guardapp.pages.suspects.counting import Counting
from rulebase.replay.columns import Mask
from rulebase.suspects import Effect, Ranking, Suspect, effect_of, rank

_MOST_RANKED = 10
_MOST_SEARCHED = 3_000  # Someone is waiting. Each change is still counted on all the cases.
# Whoever reloads the page waits for the search that is under way, and starts no other.
_searching = Lock()


@dataclass(frozen=True)
class HeldOut:
    """The first change that half of the cases suggest, and what it does to the other half."""

    suspect: Suspect
    effect: Effect
    cases: int


@dataclass
class _Question:
    """Equal to another if all that a ranking depends on is. The cache keeps only the digest."""

    digest: str
    counting: Counting | None = field(compare=False)

    def __hash__(self) -> int:
        return hash(self.digest)

    def take(self) -> Counting:
        counting, self.counting = self.counting, None
        assert counting is not None
        return counting


def ranking_of(counting: Counting) -> Ranking:
    with _searching:
        return _ranking(_Question(_digest(counting), counting))


def held_out_of(counting: Counting) -> HeldOut | None:
    """None if the labels are too few, or if half of them suggest no change."""
    with _searching:
        return _held_out(_Question(_digest(counting), counting))


def _ranked(counting: Counting, included: Mask) -> Ranking:
    read, should_hold = counting.read, counting.labelled.should_hold
    return rank(
        counting.rules,
        read.columns,
        should_hold,
        included,
        _MOST_RANKED,
        _MOST_SEARCHED,
        read.recall,
    )


def _digest(counting: Counting) -> str:
    digest = hashlib.sha256(stored(counting.rules).encode())
    digest.update(counting.labelled.key.encode() + counting.read.counted.tobytes())
    for column in (*counting.read.columns.values(), *counting.read.with_earlier_turns):
        digest.update(column.to_bytes())
    return digest.hexdigest()


@lru_cache(maxsize=32)
def _ranking(question: _Question) -> Ranking:
    counting = question.take()
    return _ranked(counting, counting.read.counted)


@lru_cache(maxsize=32)
def _held_out(question: _Question) -> HeldOut | None:
    counting = question.take()
    if counting.halves is None:
        return None
    rules, read = counting.rules, counting.read
    should_hold = counting.labelled.should_hold
    choosing, others = counting.halves
    for suspect in _ranked(counting, choosing).suspects:
        if suspect.edit:
            edited = suspect.edit.applied_to(rules)
            effect = effect_of(rules, edited, read.columns, should_hold, others, read.recall)
            return HeldOut(suspect, effect, int(others.sum()))
    return None
