"""JSON and JSON Lines, including chat logs."""

import json
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, TextIO

import ijson

from rulebase import limits, spellings
from rulebase.errors import InputError
from rulebase.formats.cases.cells import cell_text
from rulebase.formats.cases.chats import chat_of, read_turns
from rulebase.formats.cases.columns import guess_mapping
from rulebase.formats.cases.delimited import bounded_lines
from rulebase.formats.cases.logs import CONVERSATION_KEYS, decoded, may_be_log, with_chat
from rulebase.formats.cases.rows import BadRow, Row, too_long, too_many_columns
from rulebase.formats.cases.turn_shapes import is_turn

_GROUPS_OF_COLUMNS = ("facts", "attributes", "metadata")
_LISTS_OF_CASES = ("cases", "exchanges", "rows", "records", "items", "data", "results", "traces")
_PREFIXES_OF_CASES = frozenset(f"{key}.item" for key in _LISTS_OF_CASES)
_EVENTS_SEARCHED = 100_000  # A list longer than this is no part of one case.
_MOST_DIGITS = 4_000
_ENDLESS_NUMBER = re.compile(rb"[0-9](?<![0-9]{2})[0-9]{%d}" % (_MOST_DIGITS - 1))


def json_rows(text: TextIO, facts: Collection[str] = ()) -> Iterator[Row | BadRow]:
    """Rows are numbered by line in JSON Lines, and from 1 in a list.

    `facts` are the name keys of facts.
    """
    first, second = (
        next((line.strip() for line in _heads(text) if line.strip()), "") for _ in range(2)
    )
    text.seek(0)
    if first.startswith("["):
        is_chat_a_line = second.startswith("[") and _is_chat(decoded(first))
        return _from_lines(text, facts) if is_chat_a_line else _from_stream(text, "item", facts)
    prefix = _list_prefix(text, facts)
    if prefix == "" and first != "{" and (first.endswith("}") or second.startswith("{")):
        return _from_lines(text, facts)
    return _from_stream(text, prefix, facts)


def _is_chat(value: object) -> bool:
    return isinstance(value, list) and any(map(is_turn, value))


def _heads(text: TextIO) -> Iterator[str]:
    return iter(lambda: text.readline(limits.ROW_CHARACTERS), "")


class _Utf8:
    """ijson reads UTF-8 bytes, whatever the file's own encoding.

    It would gather a value of any length.
    """

    def __init__(self, text: TextIO) -> None:
        self._text = text
        self.row = 1
        self.gathered = 0
        self._tail = b""

    def read(self, size: int) -> bytes:
        if self.gathered > limits.ROW_CHARACTERS:
            raise too_long(self.row)
        self.gathered += size
        block = self._text.read(size).encode()
        # ijson crashes the process on a whole number that Python refuses to convert,
        # so it meets a syntax error first.
        if endless := _ENDLESS_NUMBER.search(self._tail + block):
            return block[: max(endless.end() - len(self._tail), 0)] + b"\x01"
        self._tail = (self._tail + block)[-_MOST_DIGITS:]
        return block


@dataclass
class _Opening:
    """What the first object of a file shows."""

    keys: list[str] = field(default_factory=list)
    prefix: str = ""  # of its first list of objects that could be cases
    has_prose: bool = False
    is_followed: bool = False  # by another object


def _list_prefix(text: TextIO, facts: Collection[str]) -> str:
    """Where the cases are, if an object wraps them as in `{"cases": [...]}`.

    A case may hold such a list too.
    """
    opening = _opening_of(text)
    if not opening.prefix or opening.prefix.lower() in ("cases.item", "exchanges.item"):
        return opening.prefix
    names = set(map(spellings.name_key, opening.keys))
    fields = guess_mapping(opening.keys).keys() - {"occurred_at", "conversation"}
    signs_of_a_case = len(fields) + len(names.intersection(facts))
    has_chat = not names.isdisjoint(CONVERSATION_KEYS)
    if opening.is_followed:  # JSON Lines, unless each line is only a page of an API's results.
        is_case = has_chat or signs_of_a_case > 0 or opening.has_prose
    else:  # A wrapper may have an `id`, or a `message` such as "ok".
        is_case = has_chat or signs_of_a_case > 1
    return "" if is_case else opening.prefix


def _opening_of(text: TextIO) -> _Opening:
    opening = _Opening()
    source = _Utf8(text)
    has_ended = False
    events_since_list = 0
    try:
        for path, event, value in ijson.parse(source, multiple_values=True):
            source.gathered = 0
            if has_ended:
                opening.is_followed = True
                break
            if path.count(".") > limits.DOCUMENT_DEPTH or len(opening.keys) > limits.COLUMNS:
                break
            if opening.prefix:
                events_since_list += 1
                if events_since_list > _EVENTS_SEARCHED:
                    break
            elif event == "start_map" and path.lower() in _PREFIXES_OF_CASES:
                opening.prefix = path
            if event == "map_key" and not path:
                opening.keys.append(value)
            if event == "string" and "." not in path and " " in value:
                opening.has_prose = True
            has_ended = event == "end_map" and not path
    except (ijson.JSONError, ArithmeticError, ValueError):
        opening.is_followed = has_ended
    finally:
        text.seek(0)
    return opening


def _from_lines(text: TextIO, facts: Collection[str]) -> Iterator[Row | BadRow]:
    for number, line in enumerate(bounded_lines(text), 1):
        if line.strip():
            try:
                item = json.loads(
                    line.strip().removesuffix(","), parse_float=Decimal, parse_int=Decimal
                )
                yield _row(number, item, facts)
            except json.JSONDecodeError as error:
                yield BadRow(
                    number,
                    f"it is not valid JSON at character {error.pos + 1}",
                    {"line": line.strip()},
                )
            except (RecursionError, ArithmeticError):
                yield BadRow(
                    number,
                    "it is nested too deep, or holds an endless number",
                    {"line": line.strip()},
                )


def _from_stream(text: TextIO, prefix: str, facts: Collection[str]) -> Iterator[Row | BadRow]:
    number = 0
    source = _Utf8(text)

    def bounded_events() -> Iterator[tuple[str, str, Any]]:
        for event in ijson.parse(source, multiple_values=True):
            if not event[0].startswith(prefix):
                source.gathered = 0
            if event[1].startswith("start") and event[0].count(".") > limits.DOCUMENT_DEPTH:
                raise InputError(
                    f"row {number + 1}: it is nested more than {limits.DOCUMENT_DEPTH} deep"
                )
            yield event

    try:
        for number, item in enumerate(ijson.items(bounded_events(), prefix), 1):
            source.row = number + 1
            source.gathered = 0
            yield _row(number, item, facts)
    except (ijson.JSONError, ArithmeticError, ValueError):
        # The parser's own message quotes the file, which may be patient text.
        hint = "JSON allows no comment, no NaN and no comma before a closing bracket"
        raise InputError(
            f"row {number + 1}: the JSON is not valid there, or ends too soon; {hint}"
        ) from None


def _row(number: int, item: object, facts: Collection[str]) -> Row | BadRow:
    if _is_chat(item):
        item = {"messages": item}
    if not isinstance(item, dict):
        return BadRow(number, "it is not an object of keys and values", {"line": cell_text(item)})
    cells: dict[str, str] = {}
    for key, value in item.items():
        if isinstance(value, dict) and spellings.fold(key) in _GROUPS_OF_COLUMNS:
            cells |= {inner: cell_text(each) for inner, each in value.items() if inner not in item}
        else:
            cells[key] = cell_text(value)
    if len(cells) > limits.COLUMNS:
        raise too_many_columns(number)
    row = Row(number, cells)
    if may_be_log(item) or isinstance(item.get("reply"), dict):
        return with_chat(row, item, facts)
    return row


def exchange_of(turns: list[Any]) -> dict[str, str]:
    """The `message` and `reply` of a list of `role` and `content` objects."""
    chat = chat_of(read_turns(turns))
    return {"message": chat.message, "reply": chat.reply}
