"""What the top of a file would be as turns, before it is imported."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from guardapp.archive.models import Import
from guardapp.archive.sources import GivenRows
from guardapp.archive.turn_warnings import DateOrderCheck
from guardapp.pages.archive.import_form import has_several_turns
from rulebase.errors import InputError
from rulebase.formats.cases import CaseRow, Conventions, EachTurn
from rulebase.formats.cases.rows import Row

_TURNS_SHOWN = 8


def first_turns(rows: Sequence[Row], mapping: Mapping[str, str]) -> list[CaseRow]:
    """Their words alone, from the first chats that have several."""
    chats = [row for row in rows if has_several_turns(row)]
    words = {name: mapping[name] for name in mapping.keys() - {"occurred_at", "expected"}}
    return list(islice(_readable(chats, words, Conventions(), EachTurn()), _TURNS_SHOWN))


def row_dated_backwards(
    source: Import, rows: Sequence[Row], mapping: Mapping[str, str]
) -> int | None:
    """The first that is dated before the turn above it."""
    if not mapping.keys() >= {"conversation", "occurred_at"}:
        return None
    survey = GivenRows(rows).survey(mapping["occurred_at"], lambda heading: False)
    try:
        conventions = survey.conventions(source.answers.get("date_order"))
    except InputError:  # The import will ask how the dates are written, and then look again.
        return None
    dates = DateOrderCheck()
    cases = _readable(rows, mapping, conventions)
    return next((case.number for case in cases if dates.runs_backwards(case)), None)


def _readable(
    rows: Sequence[Row],
    mapping: Mapping[str, str],
    conventions: Conventions,
    each_turn: EachTurn | None = None,
) -> Iterator[CaseRow]:
    cases = GivenRows(rows).cases(mapping, conventions, each_turn)
    return (case for case in cases if isinstance(case, CaseRow))
