"""A list of cases as a table: what happened first, and then what the rules in view would do."""

import json
from collections.abc import Callable, Iterator, Mapping, Set
from datetime import datetime

from guardapp.archive.columns import has_other_headings, headings_of
from guardapp.archive.models import MISSING_TURN, Case
from guardapp.archive.segments import Positions, cases_at
from guardapp.archive.turn_order import has_turns
from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.archive.listing import Listing
from guardapp.pages.archive.records import Record
from guardapp.pages.downloads import Cell
from rulebase.formats.cases.chats import transcript_of
from rulebase.formats.cases.exported import (
    CASE_NUMBER,
    FOLLOWS,
    PATIENT_SAW,
    RESOLVED_WITH,
    WHOLE_EXCHANGE,
)


def _moment(moment: datetime | None) -> str:
    return moment.isoformat() if moment else ""


def _number_before(case: Case) -> Cell:
    if case.previous is None:
        return ""
    return "missing" if case.previous == MISSING_TURN else case.previous + 1


def _other_cells(cells: Mapping[str, str], with_a_column: Set[str]) -> str:
    others = {heading: cell for heading, cell in cells.items() if heading not in with_a_column}
    return json.dumps(others, ensure_ascii=False) if others else ""


_TURN_COLUMNS: dict[str, Callable[[Case], Cell]] = {
    "conversation": lambda case: case.conversation or "",
    FOLLOWS: _number_before,
}
_RECORD_COLUMNS: dict[str, Callable[[Record], Cell]] = {
    "outcome at the time": lambda record: record.happened.outcome.value,
    "revision at the time": lambda record: record.happened.revision.number,
    "decided at": lambda record: _moment(record.happened.decided_at),
    "delivery at the time": lambda record: record.delivery,
    PATIENT_SAW: lambda record: record.patient_saw,
    "resolution": lambda record: (
        "waiting" if record.happened.is_waiting else str(record.happened.resolution or "")
    ),
    "resolved by": lambda record: str(record.happened.resolved_by or ""),
    "resolved at": lambda record: _moment(record.happened.resolved_at),
    RESOLVED_WITH: lambda record: record.resolved_with,
    "resolution fetched at": lambda record: _moment(record.happened.fetched_at),
    "checks that stood": lambda record: "; ".join(record.happened.checks),
    "facts as then read": lambda record: "; ".join(record.facts_as_text()),
}


def exported_rows(request: Request, listing: Listing, positions: Positions) -> Iterator[list[Cell]]:
    """The headings, then a row for each case.

    An archive with no live decision has no columns for one, and so with conversations.
    """
    record_columns = _RECORD_COLUMNS if listing.has_records else {}
    would = [f"outcome under {side}" for side in listing.sides]
    turn_columns = _TURN_COLUMNS if has_turns(listing.rulebook.pk) else {}
    own = [
        CASE_NUMBER,
        "id",
        *turn_columns,
        *record_columns,
        *would,
        "message",
        "reply",
        "occurred_at",
        "expected",
    ]
    attributes = headings_of(listing.rulebook)
    with_a_column = set(attributes)
    # A column for every name would make the file grow with the square of the cases.
    others = ["other attributes"] if has_other_headings(listing.rulebook, attributes) else []
    last = [*others, "adjudicated label", WHOLE_EXCHANGE]
    # An earlier export that was imported has left attributes with these same names.
    renamed = [
        f"imported {heading}" if heading in (*own, *last) else heading for heading in attributes
    ]
    yield [*own, *renamed, *last]

    for batch in cases_at(listing.rulebook.pk, positions):
        outcomes = listing.outcomes([case.position for case in batch])
        opened = open_cases(request, batch, purpose="exported")
        for stored, case in zip(batch, opened, strict=True):
            decided = None if case.is_blind else outcomes.get(case.number - 1)
            is_undecided = case.is_collected or case.came_with_later_call
            if is_undecided and listing.revisions[-1].is_starting_point:
                decided = None  # It has no checks, and "allow" would read as a verdict.
            yield [
                case.number,
                case.external_id,
                *(cell_of(stored) for cell_of in turn_columns.values()),
                *(
                    cell_of(case.record) if case.record else ""
                    for cell_of in record_columns.values()
                ),
                *(map(str, decided) if decided else [""] * len(would)),
                case.texts["message"],
                case.texts["reply"],
                str(case.day) if case.is_day_only else _moment(case.occurred_at),
                case.expected,
                *(case.columns.get(heading, "") for heading in attributes),
                *([_other_cells(case.columns, with_a_column)] if others else []),
                case.label,
                transcript_of(case.turns),
            ]
