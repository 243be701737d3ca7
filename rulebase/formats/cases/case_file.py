"""A file of cases: its columns, the conventions it follows, and its cases one at a time."""

import io
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path
from typing import BinaryIO

from rulebase import limits, spellings
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.formats.cases import numbers
from rulebase.formats.cases.case_rows import UNSTORABLE, case_of_row, may_be_number
from rulebase.formats.cases.case_rows import CaseRow as CaseRow
from rulebase.formats.cases.case_rows import Conventions as Conventions
from rulebase.formats.cases.case_rows import expected_outcome as expected_outcome
from rulebase.formats.cases.chat_turns import ChatSplitter, EachTurn
from rulebase.formats.cases.columns import FIELDS as FIELDS
from rulebase.formats.cases.columns import TAKEN_FIELDS, MissingText, missing_from_counts
from rulebase.formats.cases.columns import guess_mapping as guess_mapping
from rulebase.formats.cases.dates import DateOrder, order_shown_by
from rulebase.formats.cases.delimited import delimited_lines, separator_of
from rulebase.formats.cases.exported import WHOLE_EXCHANGE, as_exported
from rulebase.formats.cases.json_rows import json_rows
from rulebase.formats.cases.logs import may_be_log, with_chat
from rulebase.formats.cases.numbers import DecimalMark
from rulebase.formats.cases.rows import (
    BadRow,
    Line,
    Row,
    characters_in,
    in_batches,
    too_many_columns,
    under_header,
)
from rulebase.formats.cases.turn_tables import by_conversation
from rulebase.formats.cases.workbook import WORKBOOK_MARKS, workbook_lines
from rulebase.formats.text import encoding_of

_ROWS_SURVEYED_AT_A_TIME = 250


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
            # Most columns hold only single words or whole numbers, which show no convention.
            if all(map(str.isalnum, filter(None, cells))):
                self.filled[heading] += len(cells) - cells.count("")
                continue
            self.filled[heading] += sum(map(bool, map(str.strip, cells)))
            if heading == dates or is_number(heading):
                self._note_column(heading, cells, rows, heading == dates)

    def note_spellings(self, row: Row, dates: str | None, is_number: Callable[[str], bool]) -> None:
        """For a row that is no case of its own."""
        for heading, cell in row.cells.items():
            if heading == dates or is_number(heading):
                self._note_column(heading, [cell], [row], heading == dates)

    def _note_column(
        self, heading: str, cells: Sequence[str], rows: Sequence[Row], is_dates: bool
    ) -> None:
        for cell in dict.fromkeys(cells):
            if is_dates:
                shown = self.orders_shown
                convention = str(order_shown_by(cell.strip()) or "")
            elif (
                not cell.isalnum()
                and may_be_number(cell)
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
        suggested = (heading for name in TAKEN_FIELDS for heading in (name, *FIELDS[name]))
        self._facts = frozenset(map(spellings.name_key, expected_headings))
        self._known = self._facts.union(map(spellings.name_key, suggested))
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
        each_turn: bool = False,
    ) -> Survey:
        """With `each_turn`, the dates and numbers of single turns count too."""
        survey = Survey()
        for batch in in_batches(self.rows(), _ROWS_SURVEYED_AT_A_TIME, characters_in):
            survey.rows += len(batch)
            if most_rows is not None and survey.rows > most_rows:
                raise InputError(f"the file has more than {most_rows:,} rows; split it")
            readable = (row for row in batch if isinstance(row, Row))
            for headings, alike in groupby(readable, lambda row: tuple(row.cells)):
                if UNSTORABLE.search("".join(headings)):
                    continue  # Such a row is refused, so it shows nothing.
                survey.note(headings, list(alike), date_heading, is_number)
            if each_turn:
                spoken = (each for row in batch if isinstance(row, Row) for each in row.spoken)
                for _, own in spoken:
                    survey.note_spellings(own, date_heading, is_number)
        survey.points_are_usual = self._separator != ";"
        return survey

    def cases(
        self,
        mapping: Mapping[str, str],
        conventions: Conventions,
        each_turn: EachTurn | None = None,
    ) -> Iterator[CaseRow | BadRow]:
        """`mapping` gives the heading of each field that the file has.

        With `each_turn`, a chat gives a case for each of its turns, or else one bad row.
        """
        splitter = each_turn and ChatSplitter(mapping, conventions, each_turn)
        for row in self.rows():
            try:
                if isinstance(row, BadRow):
                    yield row
                elif splitter:
                    yield from splitter.cases_of(row)
                else:
                    yield case_of_row(row, mapping, conventions)
            except ValueError as error:
                yield BadRow(row.number, str(error), row.cells)
