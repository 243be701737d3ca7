"""One rulebook's remembered facts over sealed segments.

They rest on the whole rulebook, on earlier segments and on what is withdrawn, so they are never
stored. They are worked out from the stored columns whenever they are asked for.
"""

from collections.abc import Callable, Sequence

import numpy as np

from guardapp.archive.models import Segment
from rulebase.replay.columns import Places, taken
from rulebase.replay.memory import Columns, Follower
from rulebase.rulebook import Rulebook as Rules


class SegmentMemory:
    """Asked for segments in order, it fetches nothing. Otherwise it fetches the earlier turns."""

    def __init__(
        self,
        rules: Rules,
        previous: Places,
        segments: Sequence[Segment],
        fetch: Callable[[Segment], Columns],
    ) -> None:
        self._follower = Follower(rules, previous)
        self._segments = segments
        self._fetch = fetch

    def remembered(self, positions: Places, columns: Columns) -> Columns:
        """`columns` are those of the cases at these positions."""
        due = self._follower.due_before(positions)
        for segment in self._segments:
            first, stop = np.searchsorted(due, [segment.start, segment.stop])
            if first < stop:
                turns = due[first:stop]
                self._follower.follow(turns, taken(self._fetch(segment), turns - segment.start))
        return self._follower.follow(positions, columns)
