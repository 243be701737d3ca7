"""A replay counted by conversations. A case with no other turn is a conversation by itself."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.replay.columns import Mask, Places
from rulebase.replay.turns import trace_back


@dataclass(frozen=True)
class ConversationCounts:
    """Each count after `total` is of the conversations that have at least one such reply."""

    total: int
    changed: int
    held_before: int
    held_after: int
    newly_sent: int
    newly_held: int
    # Not conversations but turns: those that come after a reply that is newly sent or newly held.
    later_turns: int

    @classmethod
    def of(cls, previous: Places, moves: NDArray[np.uint8], included: Mask) -> Self:
        """`moves` are as `moves_of` gives them."""
        before, after = np.divmod(moves, len(OUTCOMES))
        was_held = before >= Outcome.ESCALATE.rank
        is_held = after >= Outcome.ESCALATE.rank
        first_turns, changes_before = trace_back(previous, included & (was_held != is_held))

        def with_any(cases: Mask) -> int:
            has_one = np.zeros(len(previous), np.bool_)
            has_one[first_turns[included & cases]] = True
            return int(np.count_nonzero(has_one))

        return cls(
            total=with_any(included),
            changed=with_any(before != after),
            held_before=with_any(was_held),
            held_after=with_any(is_held),
            newly_sent=with_any(was_held & ~is_held),
            newly_held=with_any(is_held & ~was_held),
            later_turns=int(np.count_nonzero(changes_before[included])),
        )
