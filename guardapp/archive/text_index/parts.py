"""How the index divides an archive, and erasing from it."""

from collections.abc import Sequence

from guardapp.archive.models import Case, IndexPart
from guardapp.archive.text_index.entries import entries
from guardapp.archive.text_index.terms import BUCKETS

# Each is a number of positions, and a multiple of the one before.
BLOCK = 256  # has one entry in the database's text index
STRETCH = 4_096  # has one sieve, and is searched by the index only once it is whole
PART = 32_768  # is erased together


def covered_up_to(part: IndexPart) -> int:
    return part.stop - part.stop % STRETCH


def sieve_number(offset: int, bucket: int) -> int:
    """Of a bucket's row, for the stretch that begins so far into its part."""
    return offset // STRETCH * BUCKETS + bucket


def erase_from_index(cases: Sequence[Case]) -> None:
    """For cases of one rulebook whose text changes. The caller holds the archive's lock.

    Their parts go whole, and are indexed again from the text that is left.
    """
    if not cases:
        return
    starts = {case.position - case.position % PART for case in cases}
    parts = IndexPart.objects.filter(rulebook=cases[0].rulebook_id, start__in=starts)
    # The lock waits for an entry that is being added, so that it goes too.
    for part in parts.select_for_update():
        entries().erase(part)
        part.delete()
