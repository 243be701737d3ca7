"""Where an import's rows come from.

Usually that is its uploaded file. A correction reads what the earlier import stored.
"""

import json
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from guardapp.archive.bad_rows import WHY, as_mended
from guardapp.archive.days import day_of, is_day_only
from guardapp.archive.models import Case, Import
from rulebase.formats.cases import BadRow, CaseFile
from rulebase.formats.cases.chats import Chat
from rulebase.formats.cases.columns import taken_headings
from rulebase.formats.cases.exported import WHOLE_EXCHANGE, as_exported
from rulebase.formats.cases.rows import Row, Typed

_BATCH = 1_000


class Upload(CaseFile):
    def rows(self) -> Iterator[Row | BadRow]:
        for row in super().rows():
            yield as_mended(row) if WHY in row.cells else row

    def first_as_written(self) -> Row | BadRow | None:
        return next(super().rows(), None)


class GivenRows(CaseFile):
    """Rows that have already been read."""

    def __init__(self, given: Sequence[Row | BadRow]) -> None:
        super().__init__(Path())
        self._given = given

    def rows(self) -> Iterator[Row | BadRow]:
        return iter(self._given)


class StoredRows(CaseFile):
    """A finished import's cases, numbered from 1, and then its bad rows.

    All are under the file's own headings.
    """

    def __init__(self, source: Import) -> None:
        super().__init__(Path())
        self._source = source
        self._taken = taken_headings(source.mapping)

    def rows(self) -> Iterator[Row | BadRow]:
        numbers = count(1)
        for first, stop in self._source.ranges:
            for start in range(first, stop, _BATCH):
                cases = self._source.rulebook.cases.filter(
                    position__range=(start, min(start + _BATCH, stop) - 1)
                )
                for case in cases.order_by("position"):
                    yield self._row_of(next(numbers), case)
        rejected = self._source.rejected_rows.order_by("number")
        for pk in list(rejected.values_list("pk", flat=True)):
            stored = rejected.get(pk=pk)
            cells = json.loads(stored.cells)
            if stored.is_malformed or not cells:
                yield BadRow(next(numbers), stored.cause, cells)
                continue
            row = Row(
                next(numbers),
                {heading: self._cell(heading, cell) for heading, cell in cells.items()},
            )
            yield as_exported(row) if WHOLE_EXCHANGE in cells else row

    def _cell(self, heading: str, cell: str) -> str:
        """The numbers of an unmapped column were settled when it was stored."""
        return cell if heading in self._taken else Typed(cell)

    def _row_of(self, number: int, case: Case) -> Row:
        fields = {
            "id": case.external_id,
            "message": case.message,
            "reply": case.reply,
            "occurred_at": _date_of(case),
            "expected": case.expected,
        }
        mapping = self._source.mapping
        cells = {heading: fields[name] for name, heading in mapping.items() if name in fields}
        cells |= {heading: Typed(cell) for heading, cell in case.columns.items()}
        chat = Chat(case.message, case.reply, case.exchange.turns) if case.turns else None
        return Row(number, cells, chat)


def _date_of(case: Case) -> str:
    if case.occurred_at is None:
        return ""
    if is_day_only(case.occurred_at, case.day_only):
        return day_of(case.occurred_at, case.day_only).isoformat()
    return case.occurred_at.isoformat()


def position_of_row(source: Import, number: int) -> int | None:
    """The position of the case that `StoredRows` gave this number. None for one of its bad rows."""
    offset = number - 1
    for start, stop in source.ranges:
        if offset < stop - start:
            return int(start + offset)
        offset -= stop - start
    return None


def open_upload(source: Import) -> Upload:
    facts = source.rulebook.draft.rules.facts
    return Upload(source.path, [WHY, *(fact.column or name for name, fact in facts.items())])


def open_file(source: Import) -> CaseFile:
    return StoredRows(source.corrects) if source.corrects else open_upload(source)


def is_json(source: Import) -> bool:
    if source.corrects:
        return False
    with source.path.open("rb") as file:
        opening = file.read(4096).lstrip(b"\xef\xbb\xbf\xff\xfe\0 \t\r\n")
    return source.path.suffix == ".json" or opening.startswith((b"{", b"["))


def import_mended_by(source: Import) -> Import | None:
    """The import whose bad rows this upload holds, if it holds any."""
    if source.corrects:
        return source.mends
    first = open_upload(source).first_as_written()
    if first is None or WHY not in first.cells:
        return None
    earlier = source.rulebook.imports.filter(rejected__gt=0, pk__lt=source.pk).order_by("-pk")
    headings = as_mended(first).cells.keys()
    alike = [
        each
        for each in earlier
        if not headings.isdisjoint([*each.mapping.values(), *each.headings])
    ]
    number = next(iter(first.cells.values())).strip()
    if number.isascii() and number.isdecimal() and len(number) < 16:
        for each in alike:
            if each.rejected_rows.filter(number=number, cause=first.cells[WHY]).exists():
                return each
    return next(iter(alike or earlier), None)
