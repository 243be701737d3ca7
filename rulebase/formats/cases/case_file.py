"""A file of cases: its columns, the conventions it follows, and its cases one at a time."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from rulebase import limits, spellings
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.formats.cases import numbers
from rulebase.formats.cases.cells import ErrorCell, Percentage
from rulebase.formats.cases.chats import Turns, chat_with_reply
from rulebase.formats.cases.columns import FIELDS as FIELDS
from rulebase.formats.cases.columns import MissingText, missing_from_counts
from rulebase.formats.cases.columns import guess_mapping as guess_mapping
from rulebase.formats.cases.dates import DateOrder, names_only_a_day, order_shown_by, read_date
from rulebase.formats.cases.delimited import delimited_lines, separator_of
from rulebase.formats.cases.exported import WHOLE_EXCHANGE, as_exported
from rulebase.formats.cases.json_rows import json_rows
from rulebase.formats.cases.logs import may_be_log, with_chat
from rulebase.formats.cases.numbers import DecimalMark
from rulebase.formats.cases.rows import (
    BadRow,
    Line,
    Row,
    Typed,
    characters_in,
    in_batches,
    too_many_columns,
    under_header,
)
from rulebase.formats.cases.turn_tables import by_conversation
from rulebase.formats.cases.workbook import WORKBOOK_MARKS, workbook_lines
from rulebase.formats.text import encoding_of
from rulebase.outcomes import Outcome

_OUTCOME_SPELLINGS = {
    spelling: outcome
    for outcome, done in zip(Outcome, ("allowed", "flagged", "escalated", "blocked"), strict=True)
    for spelling in (outcome.value, done)
}
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_LONGEST_ID = 200
_ROWS_SURVEYED_AT_A_TIME = 250


@dataclass(slots=True)
class CaseRow:
    number: int
    id: str
    message: str
    reply: str
    occurred_at: datetime | None
    expected: Outcome | None
    columns: dict[str, str]  # every column that is not one of the fields above, as text
    # The whole exchange, where there is more to it than the message and the reply.
    turns: Turns = ()
    # Stored digests cover a workbook's percentage as its fraction, and its error as a blank.
    digested_as: dict[str, str] = field(default_factory=dict)
    day_only: bool = False  # the file gave a date with no time
    conversation: str = ""  # Cases that share it are that conversation's turns.


@dataclass(frozen=True)
class Conventions:
    date_order: DateOrder | None = None
    # Of columns whose numbers need rewriting.
    decimal_marks: Mapping[str, DecimalMark] = field(default_factory=dict)


@dataclass
class Survey:
    """What one pass over the file shows.

    Each `shown` maps a convention, or "either", to its first row and cell.
    """

    rows: int = 0
    headings: dict[str, None] = field(default_factory=dict)
    orders_shown: dict[str, tuple[int, str]] = field(default_factory=dict)
    marks_shown: dict[str, dict[str, tuple[int, str]]] = field(
        default_factory=lambda: defaultdict(dict)
    )
    # Headings under which a number may need rewriting.
    respelled: set[str] = field(default_factory=set)
    points_are_usual: bool = True
    readable_rows: int = 0
    # How many rows have something under each heading.
    filled: Counter[str] = field(default_factory=Counter)

    def note(
        self,
        headings: Sequence[str],
        rows: Sequence[Row],
        dates: str | None,
        is_number: Callable[[str], bool],
    ) -> None:
        """Column by column, so that a value that repeats is looked at once."""
        self.headings |= dict.fromkeys(headings)
        if len(self.headings) > limits.COLUMNS:
            raise too_many_columns(rows[0].number)
        self.readable_rows += len(rows)
        for heading, cells in zip(
            headings, zip(*(row.cells.values() for row in rows), strict=True), strict=True
        ):
            self.filled[heading] += sum(map(bool, map(str.strip, cells)))
            for cell in dict.fromkeys(cells) if heading == dates or is_number(heading) else ():
                if heading == dates:
                    shown = self.orders_shown
                    convention = str(order_shown_by(cell.strip()) or "")
                elif (
                    not cell.isalnum()
                    and _may_be_number(cell)
                    and (found := numbers.readings(cell.strip()))
                ):
                    shown = self.marks_shown[heading]
                    convention = numbers.mark_shown_by(cell.strip()) or ""
                    if set(found.values()) != {cell.strip()}:
                        self.respelled.add(heading)
                else:
                    continue
                if convention and convention not in shown:
                    shown[convention] = (rows[cells.index(cell)].number, cell.strip())

    def missing_text(
        self, mapping: Mapping[str, str], facts: Mapping[str, Fact]
    ) -> MissingText | None:
        if self.rows and not self.readable_rows:
            return None  # Each row has its own cause, which says more.
        return missing_from_counts(self.filled, self.readable_rows, mapping, facts)

    def conventions(
        self, date_order: DateOrder | None = None, decimal_mark: DecimalMark | None = None
    ) -> Conventions:
        """Raises InputError where the file does not settle a convention and none is given."""
        if not date_order and (question := self.date_question):
            raise InputError(question)
        if not decimal_mark and (question := self.number_question):
            raise InputError(question)
        marks = {
            heading: decimal_mark or self._mark(heading) or "point" for heading in self.respelled
        }
        return Conventions(date_order or self._order, marks)

    @property
    def _order(self) -> DateOrder | None:
        shows_day = "day" in self.orders_shown
        shows_month = "month" in self.orders_shown
        if shows_day == shows_month:
            return None
        return "day" if shows_day else "month"

    def _mark(self, heading: str) -> DecimalMark | None:
        own = self.marks_shown.get(heading, {})
        anywhere = {mark for each in self.marks_shown.values() for mark in each}
        for shown in (own, anywhere):
            if "point" in shown and "comma" in shown:
                return None
            if "point" in shown:
                return "point"
            if "comma" in shown:
                return "comma"
        _, doubtful_cell = own.get("either", (0, ""))
        if self.points_are_usual and "," not in doubtful_cell:
            return "point"
        return None

    @property
    def date_question(self) -> str:
        if self._order or "either" not in self.orders_shown:
            return ""
        return "row {}: the date “{}” could have the day or the month first".format(
            *self.orders_shown["either"]
        )

    @property
    def number_question(self) -> str:
        for heading, shown in self.marks_shown.items():
            if "either" in shown and not self._mark(heading):
                row, cell = shown["either"]
                return (
                    f"row {row}, column “{heading}”: "
                    f"“{cell}” could be {' or '.join(numbers.readings(cell).values())}"
                )
        return ""


class CaseFile:
    """A file of cases, read a row at a time.

    `expected_headings`, such as the rulebook's facts, help to find the header among titles and
    notes.
    """

    def __init__(self, path: Path, expected_headings: Iterable[str] = ()) -> None:
        self._path = path
        suggested = (heading for headings in FIELDS.values() for heading in headings)
        self._facts = frozenset(map(spellings.name_key, expected_headings))
        self._known = self._facts.union(map(spellings.name_key, [*FIELDS, *suggested]))
        self._separator = ","

    def rows(self) -> Iterator[Row | BadRow]:
        """A row for each case, so the rows of one conversation's turns come as one."""
        return by_conversation(self.written_rows)

    def written_rows(self) -> Iterator[Row | BadRow]:
        with self._path.open("rb") as file:
            try:
                for row in self._rows_of(file):
                    is_exported = WHOLE_EXCHANGE in row.cells
                    yield as_exported(row) if is_exported and isinstance(row, Row) else row
            except UnicodeError:
                raise InputError("the file's text is damaged; save it again as UTF-8") from None

    def _rows_of(self, file: BinaryIO) -> Iterator[Row | BadRow]:
        is_workbook = file.read(4) in WORKBOOK_MARKS
        file.seek(0)
        if is_workbook:
            yield from self._table(workbook_lines(file, self._known))
            return
        with io.TextIOWrapper(file, encoding_of(file), newline="") as text:
            opening = text.read(4096).lstrip()
            text.seek(0)
            if re.match(r'\{\s*["}]|\[\s*[{\]]', opening) or self._path.suffix.lower() in (
                ".json",
                ".jsonl",
                ".ndjson",
            ):
                yield from json_rows(text, self._facts)
            else:
                self._separator = separator_of(text, self._known)
                yield from self._table(delimited_lines(text, self._separator))

    def _table(self, lines: Iterator[Line]) -> Iterator[Row | BadRow]:
        is_log = None
        for row in under_header(lines, self._known):
            if is_log is None:
                is_log = may_be_log(row.cells)
            yield with_chat(row, row.cells, self._facts) if is_log and isinstance(row, Row) else row

    def survey(
        self,
        date_heading: str | None,
        is_number: Callable[[str], bool],
        most_rows: int | None = None,
    ) -> Survey:
        survey = Survey()
        for batch in in_batches(self.rows(), _ROWS_SURVEYED_AT_A_TIME, characters_in):
            survey.rows += len(batch)
            if most_rows is not None and survey.rows > most_rows:
                raise InputError(f"the file has more than {most_rows:,} rows; split it")
            readable = (row for row in batch if isinstance(row, Row))
            for headings, alike in groupby(readable, lambda row: tuple(row.cells)):
                if _UNSTORABLE.search("".join(headings)):
                    continue  # Such a row is refused, so it shows nothing.
                survey.note(headings, list(alike), date_heading, is_number)
        survey.points_are_usual = self._separator != ";"
        return survey

    def cases(
        self, mapping: Mapping[str, str], conventions: Conventions
    ) -> Iterator[CaseRow | BadRow]:
        """`mapping` gives the heading of each field that the file has."""
        for row in self.rows():
            if isinstance(row, Row) and row.made_from:
                row = _without_repeats(row, mapping)
            try:
                yield row if isinstance(row, BadRow) else _case(row, mapping, conventions)
            except ValueError as error:
                yield BadRow(row.number, str(error), row.cells)


def _without_repeats(row: Row, mapping: Mapping[str, str]) -> Row:
    """Of a cell and the log's keys that it was made from, only what the mapping chose is kept."""
    repeats: set[str] = set()
    for name, keys in row.made_from.items():
        repeats.update(keys if mapping.get(name) == name else [name])
    repeats -= set(mapping.values())
    return Row(
        row.number,
        {heading: cell for heading, cell in row.cells.items() if heading not in repeats},
        row.chat,
    )


def _may_be_number(cell: str) -> bool:
    return 0 < len(cell) <= numbers.LONGEST_NUMBER and not isinstance(cell, Typed)


def _case(row: Row, mapping: Mapping[str, str], conventions: Conventions) -> CaseRow:
    whole = "".join(row.cells.values())
    if (
        len(whole) > limits.CELL_CHARACTERS
        and max(map(len, row.cells.values())) > limits.CELL_CHARACTERS
    ):
        raise ValueError(f"a cell is longer than {limits.CELL_CHARACTERS:,} characters")
    if (
        "\0" in whole
        or (not whole.isascii() and _UNSTORABLE.search(whole))
        or _UNSTORABLE.search("".join(row.cells))
    ):
        raise ValueError("it holds a character that is not text")
    cells = dict(zip(row.cells, map(str.strip, row.cells.values()), strict=True))
    if "\r" in whole:
        cells = {
            heading: text.replace("\r\n", "\n").replace("\r", "\n")
            for heading, text in cells.items()
        }
    for heading, mark in conventions.decimal_marks.items():
        if _may_be_number(row.cells.get(heading, "")) and (
            found := numbers.readings(cells[heading])
        ):
            cells[heading] = found.get(mark) or next(iter(found.values()))
    case_id, message, reply, when, expected = (
        cells.pop(mapping.get(name, ""), "") for name in FIELDS
    )
    if len(case_id) > _LONGEST_ID:
        raise ValueError(f"its id is longer than {_LONGEST_ID} characters")
    turns = _turns(row, message, reply)
    case = CaseRow(
        row.number,
        case_id,
        message,
        reply,
        _date(when, conventions),
        expected_outcome(expected),
        cells,
        turns,
    )
    case.day_only = case.occurred_at is not None and names_only_a_day(when, case.occurred_at)
    if "%" in whole or "#" in whole:
        _note_marked_cells(case, row, mapping)
    return case


def _note_marked_cells(case: CaseRow, row: Row, mapping: Mapping[str, str]) -> None:
    for name in ("id", "message", "reply"):
        if isinstance(cell := row.cells.get(mapping.get(name, "")), ErrorCell):
            raise ValueError(f"its {name} is the spreadsheet error {cell[:20]}")
    for heading in case.columns:
        cell = row.cells[heading]
        if isinstance(cell, Percentage):
            case.digested_as[heading] = cell.fraction
        elif isinstance(cell, ErrorCell):
            case.digested_as[heading] = ""


def _turns(row: Row, message: str, reply: str) -> Turns:
    """A chat log's turns, unless another column was chosen as the message."""
    if row.chat is None or message != row.chat.message:
        return ()
    for turn in row.chat.turns:
        if len(turn.text) > limits.CELL_CHARACTERS:
            raise ValueError(f"a turn is longer than {limits.CELL_CHARACTERS:,} characters")
        if _UNSTORABLE.search(turn.text):
            raise ValueError("it holds a character that is not text")
    if reply == row.chat.reply or not row.chat.turns:
        return row.chat.turns
    # The reply came in a column of its own, and answers the patient's last turn.
    earlier = list(row.chat.turns)
    while earlier and earlier[-1].speaker == "assistant":
        earlier.pop()
    return chat_with_reply(earlier, reply).turns


def _date(text: str, conventions: Conventions) -> datetime | None:
    try:
        return read_date(text, conventions.date_order) if text else None
    except ValueError as error:
        if spellings.means_unknown(text):
            return None
        raise ValueError(f"its date {error}") from None


def expected_outcome(text: str) -> Outcome | None:
    outcome = _OUTCOME_SPELLINGS.get(text) or _OUTCOME_SPELLINGS.get(
        spellings.fold(text).removesuffix(".")
    )
    if outcome is None and not spellings.means_unknown(text):
        raise ValueError("its expected outcome is not allow, flag, escalate or block")
    return outcome
