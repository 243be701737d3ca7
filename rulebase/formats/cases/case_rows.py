"""From a row of text cells to a case."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from operator import is_
from typing import NamedTuple

from rulebase import limits, spellings
from rulebase.formats.cases import numbers
from rulebase.formats.cases.cells import ErrorCell, Percentage, Typed
from rulebase.formats.cases.chats import Turns, chat_with_reply
from rulebase.formats.cases.columns import CONVERSATION, TAKEN_FIELDS, guess_mapping
from rulebase.formats.cases.dates import DateOrder, names_only_a_day, read_date
from rulebase.formats.cases.numbers import DecimalMark
from rulebase.formats.cases.rows import Row
from rulebase.outcomes import Outcome

_OUTCOME_SPELLINGS = {
    spelling: outcome
    for outcome, done in zip(Outcome, ("allowed", "flagged", "escalated", "blocked"), strict=True)
    for spelling in (outcome.value, done)
}
UNSTORABLE = re.compile("[\0\ud800-\udfff]")
LONGEST_ID = 200


class TurnOfChat(NamedTuple):
    """Where a case stood in the chat that it was split from."""

    number: int  # from 1
    # A hash of the chat so far, after each thing that is said in this turn. By these, a longer
    # export of the chat is known.
    fingerprints: tuple[str, ...]
    has_id: bool  # whether the file named the chat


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
    turn: TurnOfChat | None = None


@dataclass(frozen=True)
class Conventions:
    date_order: DateOrder | None = None
    # Of columns whose numbers need rewriting.
    decimal_marks: Mapping[str, DecimalMark] = field(default_factory=dict)


def case_of_row(row: Row, mapping: Mapping[str, str], conventions: Conventions) -> CaseRow:
    """Raises ValueError with the cause."""
    if row.made_from:
        mapping = past_the_turns(row, mapping)
        row = _without_repeats(row, mapping)
    return _case(row, mapping, conventions)


def past_the_turns(row: Row, mapping: Mapping[str, str]) -> Mapping[str, str]:
    """A log's `conversation` may be its list of turns. Another key may then hold the id."""
    heading = mapping.get(CONVERSATION)
    if heading not in row.made_from.get("message", ()):
        return mapping
    others = [each for each in row.cells if each not in mapping.values()]
    return {**mapping, CONVERSATION: guess_mapping(others).get(CONVERSATION, "")}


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


def may_be_number(cell: str) -> bool:
    return 0 < len(cell) <= numbers.LONGEST_NUMBER and not isinstance(cell, Typed)


def _is_unstorable(text: str) -> bool:
    if text.isascii():
        return "\0" in text
    try:
        return b"\0" in text.encode()  # Several times quicker than searching for UNSTORABLE.
    except UnicodeEncodeError:
        return True


def _case(row: Row, mapping: Mapping[str, str], conventions: Conventions) -> CaseRow:
    written = list(row.cells.values())
    whole = "".join(written)
    if len(whole) > limits.CELL_CHARACTERS and max(map(len, written)) > limits.CELL_CHARACTERS:
        raise ValueError(f"a cell is longer than {limits.CELL_CHARACTERS:,} characters")
    if _is_unstorable(whole) or _is_unstorable("".join(row.cells)):
        raise ValueError("it holds a character that is not text")
    # `strip` gives back the very same object if it is plain text with nothing to strip.
    if all(map(is_, map(str.strip, written), written)):
        cells = row.cells.copy()
    else:
        cells = dict(zip(row.cells, map(str.strip, written), strict=True))
    if "\r" in whole:
        cells = {
            heading: text.replace("\r\n", "\n").replace("\r", "\n")
            for heading, text in cells.items()
        }
    for heading, mark in conventions.decimal_marks.items():
        if may_be_number(row.cells.get(heading, "")) and (
            found := numbers.readings(cells[heading])
        ):
            cells[heading] = found.get(mark) or next(iter(found.values()))
    case_id, message, reply, when, expected = [
        cells.pop(mapping.get(name, ""), "") for name in TAKEN_FIELDS
    ]
    if len(case_id) > LONGEST_ID:
        raise ValueError(f"its id is longer than {LONGEST_ID} characters")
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
    if CONVERSATION in mapping:
        case.conversation = conversation_named(cells.get(mapping[CONVERSATION], ""))
        if len(case.conversation) > LONGEST_ID:
            raise ValueError(f"its conversation’s id is longer than {LONGEST_ID} characters")
    if "%" in whole or "#" in whole:
        _note_marked_cells(case, row, mapping)
    return case


def _note_marked_cells(case: CaseRow, row: Row, mapping: Mapping[str, str]) -> None:
    for name in ("id", CONVERSATION, "message", "reply"):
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
        if UNSTORABLE.search(turn.text):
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


def conversation_named(cell: str) -> str:
    """The id in a cell, or nothing. A column headed `conversation` may hold a transcript."""
    name = cell.strip()
    is_json = name.startswith(('{"', "[{", '["', "[]", "{}"))
    is_transcript = is_json or "\n" in name or (len(name) > LONGEST_ID and " " in name)
    return "" if is_transcript or spellings.means_unknown(name) else name
