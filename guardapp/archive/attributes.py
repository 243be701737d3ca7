"""Which of the cases' headings can be grouped by, and their columns.

Callers may send any names and values. The cases keep them all, but only so many get a column.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from guardapp.archive.blobs import HEADINGS, OF_ATTRIBUTES, compressed, headings_blob
from guardapp.archive.case_batches import Cells
from guardapp.archive.cases import short_hash
from guardapp.archive.models import Segment
from rulebase.facts import Fact
from rulebase.formats.cases.columns import headings_for

LONGEST_ATTRIBUTE = 60
MOST_GROUPS = 200
MOST_ATTRIBUTES = 100
SMALLEST_GROUP = 5  # A replay's report never names a value that fewer cases share.
_RARE = 20  # A heading is rare if fewer than one case in this many has it.
Attributes = dict[str, list[str]]  # the values of each
Labels = dict[str, list[str] | None]  # None where they are too many or too long to group by


def attribute_key(name: str) -> str:
    return f"{OF_ATTRIBUTES}{short_hash(name)}"


def compressed_if_rare(codes: bytes) -> bytes:
    """So that a heading takes room in proportion to the cases that have it."""
    filled = len(codes) - codes.count(0)
    return compressed(codes) if filled * _RARE < len(codes) else codes


class _Codes(dict[str, int]):
    """Numbers each value as it first comes, so that a longer column begins with a shorter."""

    def __missing__(self, value: str) -> int:
        if len(self) > MOST_GROUPS or len(value) > LONGEST_ATTRIBUTE:
            raise OverflowError
        self[value] = len(self)
        return self[value]


@dataclass(slots=True)
class _Gathered:
    first_place: int
    cases: int = 0
    codes: _Codes | None = field(default_factory=lambda: _Codes({"": 0}))
    # For each batch: its offset, the places in it, and their codes.
    parts: list[tuple[int, Sequence[int], bytes]] = field(default_factory=list)

    def add(self, offset: int, cells: Cells) -> None:
        self.cases += len(cells.places)
        if self.codes is None:
            return
        try:
            coded = bytes(map(self.codes.__getitem__, cells.values))
        except OverflowError:
            self.codes = None
        else:
            self.parts.append((offset, cells.places, coded))

    def column(self, size: int) -> bytes:
        column = np.zeros(size, np.uint8)
        for offset, places, coded in self.parts:
            where = slice(len(places)) if isinstance(places, range) else np.array(places)
            column[offset:][where] = np.frombuffer(coded, np.uint8)
        return column.tobytes()


class AttributeColumns:
    """Gathers one segment's cells, in time and room that grow with the cells alone."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._gathered: dict[str, _Gathered] = {}

    def add(self, offset: int, by_heading: Mapping[str, Cells]) -> None:
        for heading, cells in by_heading.items():
            if heading not in self._gathered:
                self._gathered[heading] = _Gathered(offset + cells.places[0])
            self._gathered[heading].add(offset, cells)

    def finished(self) -> tuple[Labels, dict[str, bytes]]:
        """The segment's `attributes`, and its blobs."""
        listed = self._listed()
        labels: Labels = {}
        blobs = {}
        for heading, each in self._gathered.items():
            if heading in listed:
                labels[heading] = None if each.codes is None else list(each.codes)
                if each.codes is not None:
                    blobs[attribute_key(heading)] = compressed_if_rare(each.column(self._size))
        if len(listed) < len(self._gathered):
            first_places = {name: each.first_place for name, each in self._gathered.items()}
            blobs[HEADINGS] = compressed(headings_blob(first_places))
        return labels, blobs

    def _listed(self) -> set[str]:
        """A wide file keeps all its columns, since they are not rare."""
        cases = Counter({heading: each.cases for heading, each in self._gathered.items()})
        if len(cases) <= MOST_ATTRIBUTES:
            return set(cases)
        common = {heading for heading, count in cases.items() if count * _RARE >= self._size}
        rare = Counter({heading: cases[heading] for heading in cases if heading not in common})
        most_used = rare.most_common(MOST_ATTRIBUTES)
        return common | {heading for heading, count in most_used if count >= SMALLEST_GROUP}


def attributes_of(segments: Sequence[Segment], unlisted: Collection[str]) -> Attributes:
    """One that lacks a column in any segment is left out, or its groups would miss cases."""
    values: dict[str, set[str]] = defaultdict(set)
    crowded = set()
    for segment in segments:
        for name, labels in segment.attributes.items():
            if labels is None:
                crowded.add(name)
            else:
                values[name].update(labels)
    return {
        name: sorted(labels)
        for name, labels in values.items()
        if name not in crowded and name not in unlisted
    }


def not_supplying(headings: Collection[str], facts: Iterable[tuple[str, Fact]]) -> list[str]:
    supplying = set().union(*headings_for(facts, headings))
    return [heading for heading in headings if heading not in supplying]


def offered(attributes: Attributes, facts: Iterable[tuple[str, Fact]]) -> Attributes:
    """Those that supply none of the named facts. Of too many, those with the most values."""
    names = not_supplying(attributes, facts)
    kept = set(sorted(names, key=lambda name: (-len(attributes[name]), name))[:MOST_ATTRIBUTES])
    return {name: attributes[name] for name in names if name in kept}
