"""Rows of text cells under their headings, and finding the header among the rows above it."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import TypeVar

from rulebase import limits, spellings
from rulebase.errors import InputError
from rulebase.formats.cases.cells import Typed as Typed
from rulebase.formats.cases.chats import Chat, Turn, characters_said

Line = tuple[int, list[str]]
AnyRow = TypeVar("AnyRow")
LINES_SEARCHED_FOR_HEADER = 40
_CHARACTERS_A_BATCH = 16_000_000
_NUMBER = re.compile(r"\s*[+-]?\d[\d.,\s]*")
_TOTAL = re.compile(r"\s*(grand |sub)?totals?:?\s*", re.IGNORECASE)


@dataclass(slots=True)
class Row:
    number: int
    cells: dict[str, str]
    chat: Chat | None = None  # of a chat log, which gave the cells `message` and `reply`
    # For `message` or `reply`, the log's own keys that the cell was made from, and so repeats.
    made_from: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Of a table with a row for each speaker's words: what was said, in order, each with its row.
    spoken: Sequence[tuple[Turn, "Row"]] = ()


@dataclass(slots=True)
class BadRow:
    number: int
    cause: str
    cells: dict[str, str]


def characters_in(row: Row | BadRow) -> int:
    characters = len("".join(row.cells.values()))  # Quicker than adding up their lengths.
    if isinstance(row, Row) and row.chat:
        characters += characters_said(row.chat.turns)
    return characters


def in_batches(
    rows: Iterable[AnyRow], most: int, size_of: Callable[[AnyRow], int]
) -> Iterator[list[AnyRow]]:
    """A batch of long rows ends early, so that memory is bounded whatever the file holds."""
    batch = []
    size = 0
    for row in rows:
        batch.append(row)
        size += size_of(row)
        if len(batch) == most or size > _CHARACTERS_A_BATCH:
            yield batch
            batch = []
            size = 0
    if batch:
        yield batch


def too_many_columns(number: int) -> InputError:
    return InputError(f"row {number}: there are more than {limits.COLUMNS:,} columns")


def too_long(number: int) -> InputError:
    return InputError(f"row {number}: it is longer than {limits.ROW_CHARACTERS:,} characters")


def is_filled(cells: Sequence[str]) -> bool:
    return any(map(str.strip, cells))


def known_headings(cells: Sequence[str], known: Collection[str]) -> int:
    keys = {spellings.name_key(cell) for cell in cells if len(cell) < 200}
    return sum(key in known for key in keys)


def _width(cells: Sequence[str]) -> int:
    return max((position for position, cell in enumerate(cells, 1) if cell.strip()), default=0)


def header_position(lines: Sequence[Line], known: Collection[str]) -> int:
    """The first row that looks like a header.

    A title or a note above it is narrower than the rows below.
    """
    usual = Counter(_width(cells) for _, cells in lines).most_common(1)[0][0]
    filled = [sum(bool(cell.strip()) for cell in cells) for _, cells in lines]
    full = min(usual, max(filled))
    wide = [position for position, count in enumerate(filled) if count > full / 2]
    scores = [known_headings(cells, known) for _, cells in lines]
    if max(scores) > 1:
        return scores.index(max(scores))
    first_full = next((position for position in wide if filled[position] >= full), wide[0])
    for position in wide:
        if scores[position] and position <= first_full:
            return position
    return first_full


def under_header(lines: Iterator[Line], known: Collection[str]) -> Iterator[Row | BadRow]:
    filled = (
        line if len(line[1]) <= limits.COLUMNS else _narrowed(*line)
        for line in lines
        if is_filled(line[1])
    )
    top = list(islice(filled, LINES_SEARCHED_FOR_HEADER))
    if not top:
        raise InputError("the file is empty")
    position = header_position(top, known)
    number, header = top[position]
    headings = _headings(number, header, known)
    below = top[position + 1 :]
    if len(below) > 1 and _is_units(header, below[0][1], below[1][1]):
        below = below[1:]
    # Files joined end to end repeat the header. Under the headings `A,B`, the row `A,B` is data.
    can_repeat = any(len(cell.strip()) > 1 for cell in header)
    for number, cells in chain(below, filled):
        if (cells == header and can_repeat) or _is_total(cells):
            continue
        row = dict(zip(headings, cells, strict=False))
        if len(cells) > len(headings) and is_filled(cells[len(headings) :]):
            for column, cell in enumerate(cells[len(headings) :], len(headings) + 1):
                row[f"column {column}"] = cell
            cause = (
                f"it has {_width(cells)} cells under {len(headings)} headings; "
                "a separator in a cell needs quotes"
            )
            yield BadRow(number, cause, row)
        elif len(cells) == 1 and len(headings) > 2:
            yield BadRow(number, f"it has 1 cell under {len(headings)} headings", row)
        else:
            if len(row) != len(headings):
                row = dict.fromkeys(headings, "") | row
            yield Row(number, row)


def _narrowed(number: int, cells: list[str]) -> Line:
    if is_filled(cells[limits.COLUMNS :]):
        raise too_many_columns(number)
    return number, cells[: limits.COLUMNS]


def _is_units(header: Sequence[str], cells: Sequence[str], following: Sequence[str]) -> bool:
    """A row with no id, and with words only above numbers."""
    if spellings.name_key(header[0]) != "id" or cells[0].strip() or not following[0].strip():
        return False
    pairs = [(cell, below) for cell, below in zip(cells, following, strict=False) if cell.strip()]
    return all(not _NUMBER.fullmatch(cell) and _NUMBER.fullmatch(below) for cell, below in pairs)


def _is_total(cells: Sequence[str]) -> bool:
    if not _TOTAL.fullmatch(cells[0]):
        return False
    sums = [cell for cell in cells[1:] if cell.strip()]
    return bool(sums) and all(map(_NUMBER.fullmatch, sums))


def _headings(number: int, header: Sequence[str], known: Collection[str]) -> list[str]:
    headings: dict[str, str] = {}
    for position, cell in enumerate(header, 1):
        heading = " ".join(cell.replace("\0", "").split()) or f"column {position}"
        key = spellings.name_key(heading)
        if key in known and key in headings and heading.casefold() == headings[key].casefold():
            raise InputError(
                f"row {number}: two columns are headed “{heading}”; rename or remove one"
            )
        if heading in headings.values():
            heading = f"{heading} ({position})"
        headings[heading if key in headings else key] = heading
    return list(headings.values())
