"""A table's rows as blocks, each cell with its column's heading."""

import re
from collections.abc import Iterator
from itertools import pairwise, zip_longest

from extraction.policy.documents import roles
from extraction.policy.documents.blocks import Block, Cell

_ROW_NUMBER = re.compile(r"(?:\d{1,3}\.?)?")
_NUMBERING_HEADING = re.compile(r"(?:#|no\.?|number|ref\.?|id|item|rule)?", re.IGNORECASE)


def table(rows: list[list[str]], is_headed: bool = False) -> Iterator[Block]:
    """`is_headed` says that the file marks the first row as headings; otherwise its words decide.

    A merged cell is given in each row and column that it covers.
    """
    rows = [row for row in rows if any(row)]
    while len(rows) > 1 and _is_band(rows[0]):
        yield Block("heading", rows.pop(0)[0], look="caption")
    headings: list[str] = []
    if len(rows) > 1 and (is_headed or _are_headings(rows[0])):
        headings, *rows = rows
        if len(rows) > 1 and _are_subheadings(headings, rows[0]):
            pairs = zip(headings, rows.pop(0), strict=True)
            headings = [", ".join(dict.fromkeys(filter(None, pair))) for pair in pairs]
        rows = [row for row in rows if row != headings]  # They are repeated on each page.
    if _has_row_numbers(headings, rows):
        headings = headings[1:]
        rows = [row[1:] if _ROW_NUMBER.fullmatch(row[0]) else row for row in rows]
    # A column that is empty throughout has no cell to carry its heading.
    columns = zip_longest(*rows, fillvalue="")
    unused = [
        name for name, cells in zip_longest(headings, columns) if name and not any(cells or ())
    ]
    if unused:
        yield Block("row", cells=[Cell("", name) for name in unused])

    group = ""
    for number, row in enumerate(rows, 1):
        if _is_band(row) and number < len(rows):
            yield Block("heading", row[0], look="band")
            continue
        if any(row):
            # An empty first cell means "as above".
            group = row[0] or group
            yield Block("row", cells=_cells(headings, [group, *row[1:]]))


def _is_band(row: list[str]) -> bool:
    """A title that runs across the table."""
    return len(row) > 1 and set(row) <= {row[0], ""} and roles.is_title(row[0])


def _are_headings(row: list[str]) -> bool:
    worded = [cell.rstrip(".") for cell in row if cell not in ("", "#")]
    # "Under 12" may head a later column of a wide table.
    has_figures = any(map(str.isdigit, "".join(row if len(row) == 2 else row[:1])))
    return len(row) > 1 and not has_figures and all(roles.is_title(cell, 5) for cell in worded)


def _are_subheadings(headings: list[str], row: list[str]) -> bool:
    """As "Adults" and "Children" are, under one "Most in a day" that spans them both."""
    has_span = any(left and left == right for left, right in pairwise(headings))
    return has_span and len(row) == len(headings) and row[0] in ("", headings[0])


def _has_row_numbers(headings: list[str], rows: list[list[str]]) -> bool:
    """Other numbers in a first column, such as ages, are part of the rule."""
    firsts = [row[0].rstrip(".") for row in rows if row[0] and not _is_band(row)]
    if headings and headings[0]:
        is_named_so = bool(_NUMBERING_HEADING.fullmatch(headings[0]))
        return is_named_so and all(_ROW_NUMBER.fullmatch(first) for first in firsts)
    return firsts == [str(number) for number in range(1, len(firsts) + 1)]


def _cells(headings: list[str], row: list[str]) -> list[Cell]:
    cells = [Cell(*pair) for pair in zip_longest(headings, row, fillvalue="") if pair[1]]
    return list(dict.fromkeys(cells))
