"""The counts behind a replay's report. They add up across batches, in any order."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from rulebase.outcomes import OUTCOMES
from rulebase.replay.columns import Integers, Mask, Places, Plane, count, pack
from rulebase.replay.conversation_counts import ConversationCounts
from rulebase.replay.decide import Decisions
from rulebase.replay.turns import FIRST_TURN

MOVES = len(OUTCOMES) ** 2
EXPECTATIONS = ("", "send", "hold")  # what should happen to a case, where that is known
Counts = NDArray[np.int64]


class Grouping(NamedTuple):
    """Which group each case is in, as a position in `labels`."""

    labels: Sequence[str]
    codes: Integers


def moves_of(before: Decisions, after: Decisions) -> NDArray[np.uint8]:
    """Each case's two outcomes as one number: four times the rank before, plus the rank after."""
    return before.ranks * np.uint8(len(OUTCOMES)) + after.ranks


def _no_moves() -> Counts:
    return np.zeros(MOVES, np.int64)


@dataclass
class _Side:
    checks: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    facts: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    withheld_by: Counter[str] = field(default_factory=Counter)
    suspect: int = 0

    def add(self, decisions: Decisions, included: Plane, stricter_here: Plane) -> None:
        alone = decisions.decided_alone()
        cases = count(included)
        moved = [plane & stricter_here for plane in decisions.exactly]
        for check in decisions.rulebook.checks:
            sure, possible = decisions.truth(check)
            counts = self.checks[check.id]
            fires = count(sure & included)
            counts["fires"] += fires
            counts["unsure"] += count(possible & included) - fires
            counts["alone"] += count(alone[check.id] & included)
            counts["moves"] += sum(
                count(plane & moved[outcome.rank]) for outcome, plane in decisions.calls(check)
            )
        for name in decisions.rulebook.facts:
            self.facts[name]["unknown"] += cases - count(decisions.columns[name].known & included)
            self.facts[name]["faulty"] += count(decisions.columns[name].faulty & included)
        for reason, plane in decisions.withheld_by_reason().items():
            self.withheld_by[reason] += count(plane & included)
        self.suspect += count(decisions.suspect & included)

    def to_data(self) -> dict[str, Any]:
        return {
            "checks": {key: dict(counts) for key, counts in self.checks.items()},
            "facts": {key: dict(counts) for key, counts in self.facts.items()},
            "withheld_by": dict(self.withheld_by),
            "suspect": self.suspect,
        }


class Tally:
    def __init__(self) -> None:
        self._moves = _no_moves()
        self._before = _Side()
        self._after = _Side()
        self._groups: dict[str, dict[str, Counts]] = defaultdict(lambda: defaultdict(_no_moves))
        self._conversations: ConversationCounts | None = None

    def add(
        self, before: Decisions, after: Decisions, included: Mask, groupings: Mapping[str, Grouping]
    ) -> None:
        self.add_decisions(before, after, included)
        self.add_moves(moves_of(before, after), included, groupings)

    def add_decisions(self, before: Decisions, after: Decisions, included: Mask) -> None:
        plane = pack(included)
        pairs = list(zip(before.reaches, after.reaches, strict=True))
        looser = reduce(np.bitwise_or, (was & ~now for was, now in pairs))
        stricter = reduce(np.bitwise_or, (now & ~was for was, now in pairs))
        self._before.add(before, plane, stricter_here=plane & looser)
        self._after.add(after, plane, stricter_here=plane & stricter)

    def add_moves(
        self, moves: NDArray[np.uint8], included: Mask, groupings: Mapping[str, Grouping]
    ) -> None:
        moves = moves[included]
        self._moves += np.bincount(moves, minlength=MOVES)
        for name, (labels, codes) in groupings.items():
            cells = np.bincount(
                codes[included].astype(np.intp) * MOVES + moves, minlength=len(labels) * MOVES
            )
            for label, row in zip(labels, cells.reshape(-1, MOVES), strict=True):
                if row.any():
                    self._groups[name][label] += row

    def count_conversations(
        self, previous: Places, moves: NDArray[np.uint8], included: Mask
    ) -> None:
        """For all the batches at once, since a conversation may run through several."""
        if (previous[included] != FIRST_TURN).any():
            self._conversations = ConversationCounts.of(previous, moves, included)

    def to_data(self) -> dict[str, Any]:
        """`moves`, overall and for each group, lists the 16 counts in the order of `moves_of`.

        `conversations` is there only if some case is a later turn, so other hashes are as ever.
        """
        data: dict[str, Any] = {
            "moves": self._moves.tolist(),
            "before": self._before.to_data(),
            "after": self._after.to_data(),
            "groups": {
                name: {label: moves.tolist() for label, moves in sorted(groups.items())}
                for name, groups in sorted(self._groups.items())
            },
        }
        if self._conversations:
            data["conversations"] = asdict(self._conversations)
        return data
