"""Tables with a row for each turn, gathered into a row for each conversation."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

from rulebase import spellings
from rulebase.errors import InputError
from rulebase.formats.cases.chats import Turns, chat_of
from rulebase.formats.cases.columns import guess_mapping
from rulebase.formats.cases.dates import read_date
from rulebase.formats.cases.logs import decoded
from rulebase.formats.cases.rows import BadRow, Row, characters_in, in_batches
from rulebase.formats.cases.turn_shapes import is_role, speaker_called, turns_in

# Each list is in order of preference.
_ROLE = (
    "role",
    "speaker",
    "sender",
    "from",
    "author",
    "sender type",
    "author role",
    "message role",
)
_TEXT = (
    "content",
    "text",
    "message",
    "utterance",
    "value",
    "body",
    "parts",
    "message text",
    "message content",
)
_CONVERSATION = (
    *(
        "conversation id",
        "conv id",
        "thread id",
        "chat id",
        "dialogue id",
        "dialog id",
        "session id",
    ),
    *(
        "conversation",
        "thread",
        "chat",
        "dialogue",
        "session",
        "case id",
        "exchange id",
        "encounter id",
    ),
)
_PLACE = (
    "turn",
    "turn index",
    "turn number",
    "turn no",
    "turn id",
    "message index",
    "sequence",
    "seq",
    "position",
)
_TURN_ID = ("id", "message id", "turn id")
_ROWS_SEARCHED = 200
_MOST_HELD = 200_000_000  # characters, of conversations that have begun and not yet ended


class _Layout(NamedTuple):
    role: str
    text: str
    conversation: str  # empty if the file is one conversation
    place: str
    time: str
    dropped: frozenset[str]  # what describes one turn only


def by_conversation(read: Callable[[], Iterator[Row | BadRow]]) -> Iterator[Row | BadRow]:
    """The rows that `read` gives, gathered if they are turns.

    Those are read twice: conversations may be mingled.
    """
    rows = read()
    top = next(in_batches(rows, _ROWS_SEARCHED, characters_in), [])
    layout = _layout_of([row for row in top if isinstance(row, Row)])
    if layout is None:
        yield from chain(top, rows)
        return
    to_come = Counter(_conversation_of(row, layout) for row in chain(top, rows))
    begun: dict[str, list[Row | BadRow]] = {}
    held = 0
    for row in read():
        name = _conversation_of(row, layout)
        if layout.conversation and not name:
            if isinstance(row, BadRow):
                yield row
            else:
                yield BadRow(row.number, "it names no conversation", row.cells)
            continue
        begun.setdefault(name, []).append(row)
        held += characters_in(row)
        if held > _MOST_HELD:
            raise InputError(
                f"row {row.number}: too many conversations are unfinished; "
                "sort the file by conversation"
            )
        to_come[name] -= 1
        if not to_come[name]:
            held -= sum(map(characters_in, begun[name]))
            yield from _gathered(name, begun.pop(name), layout)


def _conversation_of(row: Row | BadRow, layout: _Layout) -> str:
    return row.cells.get(layout.conversation, "").strip()


def _layout_of(rows: Sequence[Row]) -> _Layout | None:
    headings = list(dict.fromkeys(heading for row in rows for heading in row.cells))
    guessed = guess_mapping(headings)
    texts = _among(headings, _TEXT)
    roles = [heading for heading in _among(headings, _ROLE) if _names_both_speakers(heading, rows)]
    if not texts or not roles or "reply" in guessed:
        return None
    conversations = _among(headings, _CONVERSATION)
    if not conversations:
        conversations = [
            heading for heading in _among(headings, ("id",)) if _repeats(heading, rows)
        ]
    places = _among(headings, _PLACE)
    time = guessed.get("occurred_at", "")
    dropped = frozenset(
        [roles[0], texts[0], *conversations[:1], *places[:1], *_among(headings, _TURN_ID)]
    )
    if not conversations and set(headings) - dropped - {time}:
        raise InputError(
            "the file has a row for each turn, "
            "but no column says which conversation a turn belongs to; "
            "head that column `conversation_id`"
        )
    return _Layout(
        roles[0], texts[0], next(iter(conversations), ""), next(iter(places), ""), time, dropped
    )


def _among(headings: Collection[str], names: Iterable[str]) -> list[str]:
    by_key = {spellings.name_key(heading): heading for heading in headings}
    return [by_key[key] for key in map(spellings.name_key, names) if key in by_key]


def _names_both_speakers(heading: str, rows: Sequence[Row]) -> bool:
    return {"patient", "assistant"} <= {speaker_called(row.cells.get(heading, "")) for row in rows}


def _repeats(heading: str, rows: Sequence[Row]) -> bool:
    return len({row.cells.get(heading) for row in rows}) < len(rows)


def _gathered(name: str, rows: Sequence[Row | BadRow], layout: _Layout) -> Iterator[Row | BadRow]:
    causes = {}
    for row in rows:
        if cause := _fault_in(row, layout):
            causes[row.number] = cause
    if causes:  # With a turn missing, the rest would be another conversation.
        shared = f"row {min(causes)}, of the same conversation, cannot be read"
        yield from (BadRow(row.number, causes.get(row.number, shared), row.cells) for row in rows)
        return
    ordered = _in_order([row for row in rows if isinstance(row, Row)], layout)
    spoken = [(turn, row) for row in ordered for turn in _said_in(row, layout)]
    chat = chat_of([turn for turn, _ in spoken])
    cells = {"id": name, "message": chat.message, "reply": chat.reply}
    for heading in dict.fromkeys(chain.from_iterable(row.cells for row in ordered)):
        if heading not in layout.dropped and heading not in cells:
            cells[heading] = joint_cell(ordered, heading, is_time=heading == layout.time)
    yield Row(rows[0].number, cells, chat, spoken=spoken)


def joint_cell(rows: Iterable[Row], heading: str, is_time: bool = False) -> str:
    """What several rows say under one heading. Turns that disagree about a fact make it faulty."""
    cells = (row.cells.get(heading, "") for row in rows)
    values = list(dict.fromkeys(cell for cell in cells if cell.strip()))
    return values[0] if len(values) == 1 or (values and is_time) else "; ".join(values)


def _said_in(row: Row, layout: _Layout) -> Turns:
    """One turn, or none if the row is empty or a tool's."""
    return turns_in([{"role": row.cells[layout.role], "content": _content_of(row.cells, layout)}])


def _fault_in(row: Row | BadRow, layout: _Layout) -> str:
    if isinstance(row, BadRow):
        return row.cause
    if not is_role(row.cells.get(layout.role, "")):
        return "its speaker is neither the patient nor the assistant"
    return ""


def _content_of(turn: dict[str, str], layout: _Layout) -> object:
    text = turn.get(layout.text, "")
    parts = decoded(text)
    is_parts = isinstance(parts, list) and any(
        isinstance(part, dict) and "text" in part for part in parts
    )
    return parts if is_parts else text


def _in_order(turns: list[Row], layout: _Layout) -> list[Row]:
    """By their numbers, or else their times, or else as the file has them."""
    with suppress(KeyError, ValueError):
        return sorted(turns, key=lambda turn: int(turn.cells[layout.place].removesuffix(".0")))
    with suppress(KeyError, ValueError):
        return sorted(turns, key=lambda turn: read_date(turn.cells[layout.time].strip(), None))
    return turns
