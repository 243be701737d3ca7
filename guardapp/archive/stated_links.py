"""Rows that say which case they follow: those of an export, and the stored rows of a correction."""

from collections.abc import Sequence
from typing import NamedTuple

from guardapp.archive.models import MISSING_TURN, Import
from guardapp.archive.row_reading import ReadRow
from guardapp.archive.sources import position_of_row
from rulebase.formats.cases.exported import CASE_NUMBER, FOLLOWS


class Link(NamedTuple):
    """In the positions that the cases had where they came from."""

    position: int
    previous: int | None
    conversation: str | None = None  # its name in this archive, if it has one already


class StatedLinks:
    def __init__(self, source: Import) -> None:
        self._source = source
        self._now_at: dict[int, int] = {}
        corrected = source.corrects
        heading = source.mapping.get("conversation")
        is_kept = corrected and heading and corrected.mapping.get("conversation") == heading
        self._corrected = corrected if is_kept else None

    def of_rows(self, batch: Sequence[ReadRow]) -> dict[int, Link]:
        """By row number."""
        if self._corrected:
            return _as_stored(self._corrected, batch)
        if "conversation" not in self._source.mapping:
            return {}
        links = {each.row.number: _as_exported(each) for each in batch}
        return {number: link for number, link in links.items() if link}

    def note(self, link: Link, position: int) -> None:
        self._now_at[link.position] = position

    def previous_of(self, link: Link) -> int | None:
        if link.previous is None:
            return None
        if self._corrected and not any(
            start <= link.previous < stop for start, stop in self._corrected.ranges
        ):
            return link.previous  # A turn of another import stays where it is.
        return self._now_at.get(link.previous, MISSING_TURN)


def _as_stored(corrected: Import, batch: Sequence[ReadRow]) -> dict[int, Link]:
    numbers = {position_of_row(corrected, each.row.number): each.row.number for each in batch}
    positions = [position for position in numbers if position is not None]
    cases = corrected.rulebook.cases.filter(position__in=positions)
    links = (Link(*row) for row in cases.values_list("position", "previous", "conversation"))
    return {numbers[link.position]: link for link in links}


def _as_exported(read: ReadRow) -> Link | None:
    cells = read.row.cells
    position = _position_of(cells.get(CASE_NUMBER, ""))
    if FOLLOWS not in cells or position == MISSING_TURN:
        return None
    return Link(position, _position_of(cells[FOLLOWS]) if cells[FOLLOWS].strip() else None)


def _position_of(number: str) -> int:
    digits = number.strip().removesuffix(".0")
    return int(digits) - 1 if digits.isdecimal() and len(digits) < 16 else MISSING_TURN
