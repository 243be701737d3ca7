"""Where a turn stands in its conversation."""

from dataclasses import dataclass
from enum import StrEnum

from guardapp.archive.cases import short_hash
from guardapp.gateway.turns.calls import EarlierTurn


@dataclass(frozen=True)
class Place:
    previous: int | None  # the archived turn that it comes after, as `Case.previous`
    unseen: tuple[EarlierTurn, ...] = ()  # those between the two, which are yet to be archived
    trail: str = ""  # up to `previous`, in a conversation with no id


def longer_trail(trail: str, said: str, shown: str) -> str:
    """A conversation with an id has no trail, so that no call without the id can find it."""
    return short_hash(trail, said, shown) if trail else ""


class Basis(StrEnum):
    """Where a turn's memory came from."""

    NEW = "new"
    CARRIED = "carried"
    REBUILT = "rebuilt"
    UNKNOWN = "unknown"


@dataclass(frozen=True)
class Standing:
    """A turn's place once all the turns before it are archived."""

    previous: int | None
    trail: str
    number: int
    basis: Basis
    # A model left part of this turn or an earlier one unread, so the next turn should try again.
    is_provisional: bool
