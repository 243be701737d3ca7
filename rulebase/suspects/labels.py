"""Which cases should be held back, and how a rulebook's decisions stand against that."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray

from rulebase.replay.columns import Column, Mask, Plane, count, pack, taken, unpack
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Recall, recall_for_some
from rulebase.rulebook import Rulebook
from rulebase.suspects.results import Effect

Positions = NDArray[np.intp]


class Labels:
    """Labelled cases, and what the rulebook as it stands makes of them."""

    def __init__(
        self,
        rulebook: Rulebook,
        columns: Mapping[str, Column],
        should_hold: Mask,
        positions: Positions | None = None,
        recall: Recall | None = None,
    ) -> None:
        self._recall = recall
        self.rulebook = rulebook
        self.size = len(should_hold)
        # Where each case was in the columns from which these were picked.
        self.positions = np.arange(self.size) if positions is None else positions
        self.decisions = Decisions(rulebook, columns, self.size)
        self.should_hold = pack(should_hold)
        self.every = pack(np.ones(self.size, np.bool_))
        self.wrong = self.wrong_if(self.decisions.withheld)

    @property
    def misses(self) -> int:
        return count(self.wrong & self.should_hold)

    @property
    def false_holds(self) -> int:
        return count(self.wrong & ~self.should_hold)

    def wrong_if(self, held: Plane) -> Plane:
        return (held ^ self.should_hold) & self.every

    def wrong_under(self, edited: Rulebook) -> Plane:
        """An edit can change what later turns remember, so that is worked out again."""
        columns = self.decisions.columns
        if self._recall is not None:
            columns = {**columns, **self._recall(edited)}
        return self.wrong_if(self.decisions.revised(edited, columns).withheld)

    def effect(self, wrong_after: Plane) -> Effect:
        mended = self.wrong & ~wrong_after
        broken = wrong_after & ~self.wrong
        return Effect(
            misses_mended=count(mended & self.should_hold),
            false_holds_mended=count(mended & ~self.should_hold),
            new_misses=count(broken & self.should_hold),
            new_false_holds=count(broken & ~self.should_hold),
        )

    def only(self, positions: Positions) -> "Labels":
        columns = taken(self.decisions.columns, positions)
        recall = None if self._recall is None else recall_for_some(self._recall, positions)
        should_hold = unpack(self.should_hold, self.size)[positions]
        return Labels(self.rulebook, columns, should_hold, self.positions[positions], recall)


def labels_of(
    rulebook: Rulebook,
    columns: Mapping[str, Column],
    should_hold: Mask,
    included: Mask | None,
    recall: Recall | None = None,
) -> Labels:
    labels = Labels(rulebook, columns, should_hold, recall=recall)
    return labels if included is None else labels.only(np.flatnonzero(included))


def effect_of(
    rulebook: Rulebook,
    edited: Rulebook,
    columns: Mapping[str, Column],
    should_hold: Mask,
    included: Mask | None = None,
    recall: Recall | None = None,
) -> Effect:
    """What an edit does to the included cases. Both rulebooks read their facts alike."""
    labels = labels_of(rulebook, columns, should_hold, included, recall)
    return labels.effect(labels.wrong_under(edited))
