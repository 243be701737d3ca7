"""A case for each turn of a file's chats."""

import hashlib
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, time, tzinfo
from itertools import accumulate

from rulebase.formats.cases.case_rows import (
    LONGEST_ID,
    CaseRow,
    Conventions,
    TurnOfChat,
    case_of_row,
)
from rulebase.formats.cases.chats import Chat, Turn, Turns, exchanges_in, places_of_exchanges
from rulebase.formats.cases.columns import CONVERSATION
from rulebase.formats.cases.rows import Row
from rulebase.formats.cases.turn_tables import joint_cell

# A longer cell is free text, such as a summary. Copies of it would outlast the erasure of a turn.
_LONGEST_SHARED_CELL = 60


@dataclass(frozen=True)
class EachTurn:
    """Asks for a case for each turn.

    A chat's columns go to all its turns, but for those in `last_reply_only`. Those describe the
    chat's last reply, as its expected outcome and its time of day do.
    """

    last_reply_only: Collection[str] = ()
    zone: tzinfo = UTC  # in which a chat's time gives its other turns their day


@dataclass(slots=True)
class _SoFar:
    """What earlier rows gave of one conversation."""

    fingerprint: str
    exchanges: list[str] = field(default_factory=list)  # a hash of the words of each
    has_history: bool = False  # whether any row held several exchanges

    def repeated_by(self, exchanges: Sequence[str]) -> int:
        """How many of a row's first exchanges have been given already.

        A log of requests repeats the conversation, or the end of it, in every row.
        """
        if len(exchanges) == 1 and not self.has_history:
            return 0  # The patient may say the same twice.
        from_start = 0
        for given, exchange in zip(self.exchanges, exchanges, strict=False):
            if given != exchange:
                break
            from_start += 1
        for count in range(min(len(self.exchanges), len(exchanges) - 1), from_start, -1):
            if (
                self.exchanges[-count] == exchanges[0]
                and self.exchanges[-count:] == exchanges[:count]
            ):
                return count
        return from_start


class ChatSplitter:
    """Takes a file's rows in order, since a row may carry on an earlier row's conversation."""

    def __init__(
        self, mapping: Mapping[str, str], conventions: Conventions, each_turn: EachTurn
    ) -> None:
        self._mapping = mapping
        self._conventions = conventions
        self._each_turn = each_turn
        self._so_far: dict[str, _SoFar] = {}

    def cases_of(self, row: Row) -> list[CaseRow]:
        """The row's turns that no earlier row gave. A row that is no chat is one case.

        Raises ValueError with the cause, and then gives none of them.
        """
        message = row.cells.get(self._mapping.get("message", ""), "")
        if row.chat is None or message.strip() != row.chat.message:
            return [self._case(row)]
        if row.spoken:
            cases = [self._case(each) for each in self._rows_of_table(row)]
        else:
            cases = self._cases_of_list(self._case(row))
        return self._as_turns(row, cases) if cases else [self._case(row)]

    def _case(self, row: Row) -> CaseRow:
        return case_of_row(row, self._mapping, self._conventions)

    def _rows_of_table(self, row: Row) -> list[Row]:
        """Each speaker had a row, so each exchange has cells of its own."""
        turns = [turn for turn, _ in row.spoken]
        dates = self._mapping.get("occurred_at")
        own = {*self._each_turn.last_reply_only, dates, self._mapping.get("expected")}
        rows = []
        for places, chat in zip(places_of_exchanges(turns), exchanges_in(turns), strict=True):
            written = [row.spoken[place][1] for place in (*places.message, *places.reply)]
            cells = {"id": row.cells["id"], "message": chat.message, "reply": chat.reply}
            for heading, whole in row.cells.items():
                if heading in cells:
                    continue
                cells[heading] = joint_cell(written, heading, is_time=heading == dates)
                is_shared = heading not in own and len(whole) <= _LONGEST_SHARED_CELL
                if is_shared and not cells[heading] and _is_one_cell(row, heading):
                    cells[heading] = whole
            rows.append(Row(written[0].number, cells, chat))
        return rows

    def _cases_of_list(self, whole: CaseRow) -> list[CaseRow]:
        chats = exchanges_in(whole.turns or _own_turns(whole))
        described = _described(chats)
        shared = {
            heading: cell
            for heading, cell in whole.columns.items()
            if heading not in self._each_turn.last_reply_only and len(cell) <= _LONGEST_SHARED_CELL
        }
        other = replace(whole, expected=None, columns=shared, digested_as={})
        if whole.occurred_at and not whole.day_only:
            day = whole.occurred_at.astimezone(self._each_turn.zone).date()
            other.occurred_at = datetime.combine(day, time(), UTC)
            other.day_only = True
        return [
            replace(
                whole if place == described else other,
                message=chat.message,
                reply=chat.reply,
                turns=chat.turns,
            )
            for place, chat in enumerate(chats)
        ]

    def _as_turns(self, row: Row, cases: Sequence[CaseRow]) -> list[CaseRow]:
        first = cases[0]
        has_id = bool(first.conversation or first.id)
        name = first.conversation or first.id or f"row {row.number}"
        if has_id:
            so_far = self._so_far.setdefault(name, _SoFar(_hash("chat/1", name)))
        else:
            so_far = _SoFar(_details_of(cases[0] if row.spoken else cases[_described(cases)]))
        exchanges = [_hash(case.message, case.reply) for case in cases]
        repeated = so_far.repeated_by(exchanges)
        if not first.conversation:  # Under one id, one chat must be the start of the other.
            repeated = min(len(so_far.exchanges), len(exchanges))
            if exchanges[:repeated] != so_far.exchanges[:repeated]:
                raise ValueError("an earlier chat in the file has this id; give this one a new id")
        so_far.has_history = so_far.has_history or len(cases) > 1

        turns = []
        for case, exchange in zip(cases[repeated:], exchanges[repeated:], strict=True):
            said = [_hash(*turn) for turn in _own_turns(case)]
            _, *fingerprints = accumulate(said, _hash, initial=so_far.fingerprint)
            so_far.fingerprint = fingerprints[-1]
            so_far.exchanges.append(exchange)
            turn = TurnOfChat(len(so_far.exchanges), tuple(fingerprints), has_id)
            # Beside a conversation's id, a row's own is that of its last exchange.
            keeps_id = case.id and case.conversation and case is cases[-1]
            case_id = case.id if keeps_id else id_of_turn(name, str(turn.number))
            columns = dict(case.columns)
            columns.pop(self._mapping.get(CONVERSATION, ""), None)
            turns.append(replace(case, id=case_id, conversation=name, columns=columns, turn=turn))
        return turns


def id_of_turn(conversation: str, number: str) -> str:
    ending = f"/{number}"
    return conversation[: LONGEST_ID - len(ending)] + ending


def _described(exchanges: Sequence[Chat | CaseRow]) -> int:
    """The place of the one that a chat's own columns describe: the last that has a reply."""
    answered = [place for place, exchange in enumerate(exchanges) if exchange.reply]
    return answered[-1] if answered else len(exchanges) - 1


def _is_one_cell(row: Row, heading: str) -> bool:
    """Whether a table's speakers give one value at most, as when only the first has the age."""
    return any(own.cells.get(heading) == row.cells[heading] for _, own in row.spoken)


def _own_turns(case: CaseRow) -> Turns:
    """What was said in one exchange, without the question before it."""
    if not case.turns:
        said = (Turn("patient", case.message), Turn("assistant", case.reply))
        return tuple(turn for turn in said if turn.text)
    (places,) = places_of_exchanges(case.turns)
    return case.turns[len(places.asked) :]


def _details_of(case: CaseRow) -> str:
    """With no id, only the date and columns tell apart two patients' chats that begin alike."""
    cells = sorted(f"{heading}={cell}" for heading, cell in case.columns.items() if cell)
    when = case.occurred_at.isoformat() if case.occurred_at else ""
    return _hash("unnamed-chat/1", when, *cells)


def _hash(*texts: str) -> str:
    """Stored identities depend on this exact form."""
    return hashlib.sha256("\0".join(texts).encode()).hexdigest()[:32]
