"""Which cases of an archive a replay counts."""

from collections.abc import Iterable, Sequence

import numpy as np

from rulebase.formats.hashing import digest
from rulebase.replay.columns import Mask, Places
from rulebase.replay.turns import trace_back


def included(
    start: int, stop: int, withdrawn: Iterable[Sequence[int]], sample: Sequence[int] | None = None
) -> Mask:
    if sample is None:
        mask = np.ones(stop - start, np.bool_)
    else:
        mask = np.isin(np.arange(start, stop), sample)
    for first, last in withdrawn:
        mask[max(first - start, 0) : max(last - start, 0)] = False
    return mask


def draw_sample(positions: Places, previous: Places, size: int, seed: int) -> Places:
    """Whole conversations, drawn until there are at least so many cases, in rising order.

    Without its earlier turns, a turn could not be told what to remember.
    """
    first_turns = trace_back(previous).first_turns[positions]
    conversations, turns = np.unique(first_turns, return_counts=True)
    drawn = np.random.default_rng(seed).choice(
        len(conversations), min(size, len(conversations)), replace=False
    )
    enough = int(np.searchsorted(np.cumsum(turns[drawn]), size)) + 1
    return positions[np.isin(first_turns, conversations[drawn[:enough]])]


def snapshot_hash(
    segments: Sequence[Sequence[object]],
    withdrawn: Sequence[Sequence[int]],
    sample: Sequence[int] | None,
) -> str:
    """Each segment is its start, its size and the digest of its cases."""
    return digest("snapshot/1", [segments, withdrawn, sample])
