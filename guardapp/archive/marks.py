"""Knowing a text again without keeping it.

A mark is a hash that ignores case, spacing and punctuation.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from guardapp.archive.attributes import LONGEST_ATTRIBUTE
from guardapp.archive.cases import short_hash
from guardapp.archive.models import Case, ErasedText

CALL_COLUMN = "litellm_call_id"
SHORTEST_DISTINCTIVE = 16  # characters; many patients write "Thank you"
_MOST_CELLS_JOINED = 12
_NOT_LETTERS = re.compile(r"[\W_]+")
_BETWEEN_PARAGRAPHS = re.compile(r"\n\s*\n(?:Patient: |Assistant: )?|^Patient: ")
_JSON_STRING = re.compile(r'"(?:[^"\\]|\\.)*+"')


def folded(text: str) -> str:
    return _NOT_LETTERS.sub("", unicodedata.normalize("NFKC", text)).casefold()


def mark_of(text: str) -> str:
    """Empty for a text with no letter or digit."""
    letters = folded(text)
    return short_hash("mark/1", letters)[:16] if letters else ""


def paragraphs_of(text: str) -> list[str]:
    """A chat's message has a paragraph for each of the patient's turns."""
    return [paragraph for paragraph in _BETWEEN_PARAGRAPHS.split(text) if folded(paragraph)]


def own_texts(case: Case) -> tuple[str, str]:
    """The message and the reply.

    Where there is no message, the reply or a long cell stands for it.
    """
    if case.message:
        return case.message, case.reply
    long_cells = [cell for cell in case.columns.values() if len(cell) > LONGEST_ATTRIBUTE]
    return case.reply or max(long_cells, key=len, default=""), ""


def erased_text_of(case: Case, was_requested: bool) -> ErasedText:
    """Not yet saved."""
    message, reply = own_texts(case)
    paragraphs = paragraphs_of(message)
    has_distinctive_message = len(message) >= SHORTEST_DISTINCTIVE
    is_long = max(len(message), len(reply)) > LONGEST_ATTRIBUTE
    return ErasedText(
        case=case,
        rulebook_id=case.rulebook_id,
        message=[mark_of(paragraph) for paragraph in paragraphs],
        lead=mark_of(max(paragraphs, key=len, default="")),
        reply=mark_of(reply),
        has_distinctive_message=has_distinctive_message,
        is_distinctive=is_long or (has_distinctive_message and bool(reply)),
        was_requested=was_requested,
    )


def erased_text_of_copy(case: Case, original: ErasedText) -> ErasedText:
    """A copy with no message of its own is known by its original's marks.

    That happens when no column was chosen for the message.
    """
    own = erased_text_of(case, original.was_requested)
    if not own.message:
        for name in ("message", "lead", "reply", "has_distinctive_message", "is_distinctive"):
            setattr(own, name, getattr(original, name))
    return own


@dataclass
class Sighting:
    """Texts that came together, as a case or a row, and may repeat an erased exchange."""

    texts: Sequence[str]
    identity: str = ""
    digest: str = ""
    call: str = ""

    @classmethod
    def of_case(cls, case: Case) -> Self:
        turns = [turn.text for turn in case.exchange.turns]
        texts = [case.message, case.reply, *turns, *case.columns.values()]
        return cls(texts, case.identity, case.digest, case.columns.get(CALL_COLUMN, ""))

    @classmethod
    def of_cells(
        cls, cells: Mapping[str, str], identity: str = "", is_malformed: bool = False
    ) -> Self:
        """In a malformed row, a separator with no quotes may have cut a text into several cells."""
        values = list(cells.values())
        return cls([*values, *_joined(values)] if is_malformed else values, identity)

    @cached_property
    def pieces(self) -> set[str]:
        whole = {text for outer in self.texts for text in (outer, *_json_strings(outer)) if text}
        return whole | {
            paragraph for text in whole for paragraph in _BETWEEN_PARAGRAPHS.split(text)
        }

    @cached_property
    def marks(self) -> set[str]:
        return set(map(mark_of, self.pieces)) - {""}

    def has_message(self, erased: ErasedText) -> bool:
        return bool(erased.message) and self.marks.issuperset(erased.message)

    def has_exchange(self, erased: ErasedText) -> bool:
        return self.has_message(erased) and (not erased.reply or erased.reply in self.marks)

    def quotes(self, text: str) -> bool:
        """Whether a distinctive text is here, whole or within a longer one."""
        letters = folded(text)
        if len(text) < SHORTEST_DISTINCTIVE or not letters:
            return False
        return any(letters in folded(piece) for piece in self.pieces)


def _joined(cells: Sequence[str]) -> Iterator[str]:
    for start in range(len(cells)):
        for stop in range(start + 2, min(start + _MOST_CELLS_JOINED, len(cells)) + 1):
            yield ",".join(cells[start:stop])


def _json_strings(text: str) -> Iterable[str]:
    """The strings in a cell that holds JSON, even if it is broken."""
    if not text.startswith(("{", "[")):
        return []
    strings = []
    for quoted in _JSON_STRING.findall(text):
        with suppress(ValueError):
            strings.append(json.loads(quoted, strict=False))
    return strings
