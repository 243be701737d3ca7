"""Ruling out cases that cannot match a search.

The database's index finds the blocks that have the search's terms. Most blocks have every everyday
word somewhere, so the sieve then keeps the cases that may have all the words themselves.
"""

from collections.abc import Sequence

import numpy as np

from guardapp.archive.models import IndexPart, SieveRow
from guardapp.archive.search import Search
from guardapp.archive.segments import Positions
from guardapp.archive.text_index.entries import entries
from guardapp.archive.text_index.parts import BLOCK, PART, STRETCH, covered_up_to, sieve_number
from guardapp.archive.text_index.terms import (
    ANYTHING,
    Wanted,
    buckets_wanted,
    term_of_id,
    terms_wanted,
)
from rulebase.replay.columns import Mask


def narrowed(rulebook: int, search: Search, positions: Positions) -> Positions:
    """Those that may match, in the order given. Any that the index does not cover may."""
    wanted = terms_wanted(search)
    if not (len(positions) and wanted.terms):
        return positions
    last = int(positions.max())
    around = IndexPart.objects.filter(
        rulebook=rulebook, stop__gt=int(positions.min()), start__lte=last
    )
    parts = list(around)
    if not parts:
        return positions

    size = last - last % PART + PART
    may_match = _in_blocks(entries().blocks_with(parts, wanted), size)
    _sift(may_match, parts, buckets_wanted(search))
    whatever_the_words = Wanted([], [[term_of_id(search.id), ANYTHING]])
    may_match |= _in_blocks(entries().blocks_with(parts, whatever_the_words), size)

    # A part that was erased meanwhile has answered nothing.
    standing = set(around.values_list("pk", flat=True))
    is_covered = np.zeros(size, np.bool_)
    for part in parts:
        is_covered[part.start : covered_up_to(part)] = part.pk in standing
    return positions[(may_match | ~is_covered)[positions]]


def _in_blocks(blocks: list[int], size: int) -> Mask:
    is_chosen = np.zeros(size // BLOCK, np.bool_)
    is_chosen[blocks] = True
    return np.repeat(is_chosen, BLOCK)


def _sift(may_match: Mask, parts: Sequence[IndexPart], buckets: list[int]) -> None:
    """Clears the cases that have nothing in one of the buckets."""
    starts = {
        part.pk: part.start for part in parts if may_match[part.start : part.start + PART].any()
    }
    offsets = {
        sieve_number(offset, bucket): offset
        for offset in range(0, PART, STRETCH)
        for bucket in buckets
    }
    rows = SieveRow.objects.filter(part__in=starts, number__in=offsets)
    for part, number, cases in rows.values_list("part", "number", "cases"):
        start = starts[part] + offsets[number]
        may_match[start : start + STRETCH] &= np.unpackbits(np.frombuffer(cases, np.uint8)) == 1
