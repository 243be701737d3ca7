"""How cases join up into conversations.

`previous` gives each case the place of the turn before it, which is always lower. Two turns may
follow the same one, as when a reply is written again.
"""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulebase.replay.columns import Mask, Places

FIRST_TURN = -1
UNREADABLE = -2  # There was a turn before, but nothing can be told of it.


def link_turns(conversations: Iterable[Hashable]) -> Places:
    """`previous`, from each case's conversation in order of arrival. None or "" is no id."""
    latest: dict[Hashable, int] = {}
    previous = []
    for place, conversation in enumerate(conversations):
        previous.append(latest.get(conversation, FIRST_TURN))
        if conversation is not None and conversation != "":
            latest[conversation] = place
    return np.array(previous, np.int64)


def only_through(previous: Places, readable: Mask) -> Places:
    """With every link to a case that is not readable cut."""
    is_cut = (previous >= 0) & ~readable[np.maximum(previous, 0)]
    return np.where(is_cut, UNREADABLE, previous)


def links_among(previous: Places, places: Places) -> Places:
    """`previous` for only these cases, given in rising order. A link to any other is cut."""
    before = previous[places]
    found = np.searchsorted(places, before)
    is_among = places[found] == before
    return np.where(is_among, found, np.where(before == FIRST_TURN, FIRST_TURN, UNREADABLE))


def earlier_turns(previous: Places, places: Places, passed_over: Mask | None = None) -> Places:
    """The other cases that lead up to these, in rising order.

    The search stops at any that is `passed_over`.
    """
    is_seen = np.zeros(len(previous), np.bool_) if passed_over is None else passed_over.copy()
    is_seen[places] = True
    found = [np.zeros(0, np.int64)]
    while len(places):
        before = previous[places]
        before = before[before >= 0]
        places = np.unique(before[~is_seen[before]])
        is_seen[places] = True
        found.append(places)
    return np.sort(np.concatenate(found))


class Traced(NamedTuple):
    first_turns: Places
    counts: NDArray[np.int64]


def trace_back(previous: Places, marked: Mask | None = None) -> Traced:
    """Each case's first turn, and how many turns lie before it, or how many `marked` ones.

    Each pass doubles how far back a case has looked, so a long conversation takes few.
    """
    is_later = previous >= 0
    reached = np.where(is_later, previous, np.arange(len(previous)))
    counts = (is_later if marked is None else is_later & marked[reached]).astype(np.int64)
    while is_later[reached].any():
        counts += counts[reached]
        reached = reached[reached]
    return Traced(reached, counts)


def after_any(previous: Places, marked: Mask) -> Mask:
    """The cases that come after a marked turn of their conversation."""
    if not marked.any():
        return np.zeros(len(previous), np.bool_)
    return trace_back(previous, marked).counts > 0
