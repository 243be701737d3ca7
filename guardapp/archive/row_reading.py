"""From the rows of an import's file to the cases that they would be, with their keys."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from guardapp.archive.attributes import LONGEST_ATTRIBUTE
from guardapp.archive.bad_rows import LINE
from guardapp.archive.cases import keys_of, short_hash
from guardapp.archive.erased import ERASED, Keyed
from guardapp.archive.models import Import
from rulebase.formats.cases import BadRow, CaseRow, Conventions, EachTurn
from rulebase.formats.cases.case_rows import (
    LONGEST_ID,
    case_of_row,
    conversation_named,
    past_the_turns,
)
from rulebase.formats.cases.chat_turns import ChatSplitter
from rulebase.formats.cases.rows import Row, characters_in


@dataclass(slots=True)
class ReadRow:
    """A row as its file has it, and what came of it."""

    row: Row | BadRow
    cases: Sequence[Keyed] = ()  # several, if it is a chat that was split into turns
    cause: str = ""  # why it is not imported
    conversation: str = ""  # as the file names it
    as_one_case: Keyed | None = None  # what a chat that was split would otherwise have been
    characters: int = field(init=False)

    def __post_init__(self) -> None:
        self.characters = characters_in(self.row)


class RowReader:
    """Takes a file's rows in order."""

    def __init__(
        self, source: Import, conventions: Conventions, each_turn: EachTurn | None
    ) -> None:
        self._rulebook = source.rulebook_id
        self._mapping = source.mapping
        self._conventions = conventions
        self._splitter = each_turn and ChatSplitter(source.mapping, conventions, each_turn)

    def read(self, row: Row | BadRow) -> ReadRow:
        if isinstance(row, BadRow):
            return self._refused(row, row.cause)
        try:
            if self._splitter:
                return self._split(row, self._splitter.cases_of(row))
            keyed = self._one_case(row)
        except ValueError as error:
            return self._refused(row, str(error))
        case = keyed[0]
        if case.conversation:
            case.conversation = storable_name(case.conversation)
        return ReadRow(row, (keyed,), conversation=case.conversation)

    def _one_case(self, row: Row) -> Keyed:
        case = case_of_row(row, self._mapping, self._conventions)
        return case, *keys_of(self._rulebook, case)

    def _split(self, row: Row, cases: Sequence[CaseRow]) -> ReadRow:
        read = ReadRow(row, [self._keyed_turn(case) for case in cases])
        if cases:
            read.conversation = storable_name(cases[0].conversation)
        if cases and cases[0].turn:
            with suppress(ValueError):
                read.as_one_case = self._one_case(row)
        return read

    def _keyed_turn(self, case: CaseRow) -> Keyed:
        identity, digest = keys_of(self._rulebook, case)
        if case.turn:
            identity = identity_of_turn(self._rulebook, case.turn.fingerprints[-1])
        return case, identity, digest

    def _refused(self, row: Row | BadRow, cause: str) -> ReadRow:
        mapping = past_the_turns(row, self._mapping) if isinstance(row, Row) else self._mapping
        heading = mapping.get("conversation")
        name = conversation_in(row.cells, heading) if heading else ""
        return ReadRow(row, cause=cause, conversation=name)


def identity_of_turn(rulebook: int, fingerprint: str) -> str:
    """By its words and all before them, since a longer export moves the chat's columns on."""
    return short_hash(str(rulebook), "turn", fingerprint)


def storable_name(conversation: str) -> str:
    """Erasure leaves a conversation's id, so one that may be a sentence is stored as a hash."""
    if conversation == ERASED:
        return ""
    if len(conversation) > LONGEST_ATTRIBUTE and " " in conversation:
        return short_hash("conversation", conversation)
    return conversation


def conversation_in(cells: Mapping[str, str], heading: str) -> str:
    """The conversation of a row that is not imported, or nothing if that cannot be told."""
    cell = cells.get(heading) or _value_in_broken_json(cells.get(LINE, ""), heading)
    has_extra_cells = re.fullmatch(r"column \d+", next(reversed(list(cells)), ""))
    if has_extra_cells and heading != next(iter(cells)):
        return ""  # A stray separator may have moved its cell.
    name = conversation_named(cell)
    return storable_name(name) if len(name) <= LONGEST_ID and name.isprintable() else ""


def _value_in_broken_json(line: str, key: str) -> str:
    if found := re.search(rf'"{re.escape(key)}"\s*:\s*("[^"\\]*"|\d{{1,40}}\b)', line):
        return found[1].strip('"')
    return ""
