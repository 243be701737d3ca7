"""What an edit to the draft would change in the archive, from columns that are already built."""

from dataclasses import dataclass

import numpy as np

from guardapp.archive.segments import Extent, NotIndexedError, archive_size
from guardapp.archive.work import request_index
from guardapp.authoring.models import Rulebook
from rulebase.replay.columns import unpack
from rulebase.replay.rates import Moves
from rulebase.replay.tally import MOVES, moves_of
from rulebase.rulebook import Rulebook as Rules


def newest_sealed(rulebook: Rulebook, segments: int) -> Extent:
    """Raises NotIndexedError until the first cases are sealed."""
    extent = Extent.current(rulebook)
    if extent.stop < archive_size(rulebook):
        request_index(rulebook)
    if not extent.segments:
        raise NotIndexedError
    return extent.newest(segments)


@dataclass(frozen=True)
class Impact:
    moves: Moves
    newly_called: int  # cases whose outcome stays as it is, and which now call a clinician
    no_longer_called: int  # cases that called a clinician, and are now blocked with nobody told


def impact_between(extent: Extent, before: Rules, after: Rules) -> Impact:
    tables = []
    newly_called = no_longer_called = 0
    for loaded in extent.load(extent.column_keys(before).values()):
        included = extent.included(loaded.segment)
        was, now = loaded.decisions(before), loaded.decisions(after)
        tables.append(np.bincount(moves_of(was, now)[included], minlength=MOVES).tolist())
        gained = unpack(now.clinician_called & ~was.clinician_called, now.size)
        lost = unpack(was.clinician_called & ~now.clinician_called & now.withheld, now.size)
        newly_called += int(np.count_nonzero(included & gained & (was.ranks == now.ranks)))
        no_longer_called += int(np.count_nonzero(included & lost))
    return Impact(Moves.total(tables), newly_called, no_longer_called)
