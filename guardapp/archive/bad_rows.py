"""Rows that were not imported: what is kept, the table to download, and reading it back mended.

The table says the same whatever kind of file the rows came from. Numbers have a decimal point
and no separators, a chat has its transcript, and a row of JSON that could not be read is one cell.
"""

import io
import json
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal

from guardapp.archive.models import Import
from guardapp.formulas import restored
from rulebase.errors import InputError
from rulebase.formats.cases import BadRow, Conventions, numbers
from rulebase.formats.cases.chats import transcript_of
from rulebase.formats.cases.exported import WHOLE_EXCHANGE
from rulebase.formats.cases.json_rows import json_rows
from rulebase.formats.cases.numbers import DecimalMark
from rulebase.formats.cases.rows import Row, Typed
from rulebase.formats.documents import write_json

WHY = "why it was not imported"
LINE = "line"
_ROW = "row"
_ROW_IF_TAKEN = "row in the file"


@dataclass(frozen=True)
class FileStyle:
    """How a file wrote its rows."""

    mapped: Collection[str]
    conventions: Conventions
    points_are_usual: bool
    is_json: bool

    def cells_to_keep(self, row: Row | BadRow) -> dict[str, str]:
        if isinstance(row, BadRow) and self.is_json:
            return row.cells if row.cells.keys() == {LINE} else {LINE: _as_json(row.cells)}
        cells = {heading: self._plain(heading, cell) for heading, cell in row.cells.items()}
        if isinstance(row, Row) and row.chat and row.chat.turns:
            cells[WHOLE_EXCHANGE] = transcript_of(row.chat.turns)
        return cells

    def _plain(self, heading: str, cell: str) -> str:
        if heading in self.mapped or isinstance(cell, Typed) or len(cell) > numbers.LONGEST_NUMBER:
            return cell
        found = numbers.readings(cell.strip())
        if len(set(found.values())) == 1:
            return next(iter(found.values()))
        mark = self._mark(heading, cell)
        return found.get(mark, cell) if mark else cell

    def _mark(self, heading: str, cell: str) -> DecimalMark | None:
        """A malformed row was not surveyed, so its column may have shown no mark."""
        marks = self.conventions.decimal_marks
        if heading in marks:
            return marks[heading]
        if len(set(marks.values())) == 1:
            return next(iter(marks.values()))
        if "," in cell:
            return None  # It is asked about when the mended row is imported.
        return "point" if self.points_are_usual else "comma"


def _as_json(cells: Mapping[str, str]) -> str:
    item: dict[str, object] = {}
    for key, cell in cells.items():
        item[key] = Decimal(cell) if isinstance(cell, Typed) else cell
        if cell.startswith(("{", "[")):
            with suppress(ValueError, RecursionError, ArithmeticError):
                item[key] = json.loads(cell, parse_float=Decimal)
    return write_json(item)


def rejected_table(source: Import) -> Iterator[list[str | int]]:
    """The rows that were not imported, under their own headings. Erased ones are left out."""
    rows = source.rejected_rows.exclude(cells="{}").order_by("number")
    every = rows.values_list("cells", flat=True).iterator()
    headings = list(dict.fromkeys(key for cells in every for key in json.loads(cells)))
    yield [_ROW_IF_TAKEN if _ROW in headings else _ROW, WHY, *map(_encodable, headings)]
    for row in rows.iterator():
        cells = json.loads(row.cells)
        yield [row.number, row.cause, *(_encodable(cells.get(heading, "")) for heading in headings)]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def as_mended(row: Row | BadRow) -> Row | BadRow:
    """A row of that table, as its own file would have given it."""
    own = {WHY, _ROW_IF_TAKEN if _ROW_IF_TAKEN in row.cells else _ROW}
    cells = {
        restored(heading): _restored(cell)
        for heading, cell in row.cells.items()
        if heading not in own
    }
    if isinstance(row, BadRow):
        return BadRow(row.number, row.cause, cells)
    filled = [heading for heading, cell in cells.items() if cell.strip()]
    if filled == [LINE]:
        return read_line(row.number, cells[LINE])
    if LINE not in filled:
        cells.pop(LINE, None)
    cause = row.cells[WHY]
    for heading in _beyond_the_headings(cells):
        if heading in filled and "cells under" in cause:
            return BadRow(row.number, cause, cells)
        if heading not in filled:
            del cells[heading]
    if len(filled) == 1 and "1 cell under" in cause:
        return BadRow(row.number, cause, cells)
    spoken = [(turn, Row(each.number, as_mended(each).cells)) for turn, each in row.spoken]
    return Row(row.number, cells, row.chat, spoken=spoken)


def _restored(cell: str) -> str:
    text = restored(cell)
    is_plain_number = (
        len(text) <= numbers.LONGEST_NUMBER and numbers.readings(text).get("point") == text
    )
    return Typed(text) if is_plain_number and not isinstance(text, Typed) else text


def _beyond_the_headings(cells: Collection[str]) -> list[str]:
    """A row with too many cells gave the extra ones such names as "column 13"."""
    return [
        heading for heading in cells if heading.startswith("column ") and heading[7:].isdecimal()
    ]


def read_line(number: int, line: str) -> Row | BadRow:
    try:
        rows = list(json_rows(io.StringIO(line)))
    except InputError:
        rows = []
    if len(rows) != 1:
        return BadRow(number, "it is not one row of valid JSON", {LINE: line})
    if isinstance(rows[0], BadRow):
        return BadRow(number, rows[0].cause, {LINE: line})
    return Row(number, rows[0].cells, rows[0].chat)
