"""One page of a case list, and how many cases the whole list has."""

from dataclasses import dataclass

import numpy as np

from guardapp.archive.segments import Positions
from guardapp.pages.archive.listing import Listing

CASES_A_PAGE = 50
# A search reads every text that may match. Among more cases than this, it counts only the newest
# few unless asked for all.
MOST_COUNTED_WHOLE = 20_000
NEWEST_COUNTED = 2_000


@dataclass(frozen=True)
class Page:
    shown: Positions
    has_older: bool
    count: int  # among the cases that were searched
    searched: int
    of: int

    @property
    def total(self) -> int | None:
        return self.count if self.searched == self.of else None


def page_of(listing: Listing, before: int, count_all: bool) -> Page:
    """The newest cases below the position `before`. Raises NotIndexedError."""
    positions = listing.positions
    counted = positions
    if listing.search and len(positions) > MOST_COUNTED_WHOLE and not count_all:
        counted = positions[:NEWEST_COUNTED]
    found = listing.searched(counted)
    older = found[found < before]
    if len(older) <= CASES_A_PAGE and len(counted) < len(positions):
        rest = positions[len(counted) :]
        wanted = CASES_A_PAGE + 1 - len(older)
        more = listing.searched(rest[rest < before], wanted)
        older = np.concatenate([older, more])
        # If no case was skipped on the way, what was found also adds to the count.
        if rest[0] < before:
            found = np.concatenate([found, more])
            counted = positions if len(more) < wanted else positions[positions >= more[-1]]
    return Page(
        older[:CASES_A_PAGE], len(older) > CASES_A_PAGE, len(found), len(counted), len(positions)
    )
