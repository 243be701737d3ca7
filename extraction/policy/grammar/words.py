"""A passage as words. A quotation, a bracket, a threshold or a set phrase is one word."""

import re
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from extraction.policy.grammar import numbers
from extraction.policy.grammar.lexicon import BOUND, BRACKET, JOINERS, PLAINER, QUOTE

_KEYS = {wording: key for key, wordings in PLAINER.items() for wording in wordings.split("|")}
_SET_PHRASES = "|".join(map(re.escape, sorted(_KEYS, key=len, reverse=True)))
# They are tried in this order. Any other word's key is itself, in small letters.
_SHAPES = (
    (QUOTE, re.compile(r"\"[^\"]+\"|“[^”]+”|‘[^’]+’|'[^']+'(?!\w)")),
    (BRACKET, re.compile(r"\((?:[^()]|\([^()]*\))*\)|\[[^\[\]]*\]")),
    (BOUND, numbers.BOUND),
    ("", re.compile(rf"(?:{_SET_PHRASES})(?![\w-])", re.IGNORECASE)),
    ("", re.compile(r"\w+(?:[-–'/.]\w+|,\d{3})*(?:\(s\)|[+%])?|--|\S")),
)


class Word(NamedTuple):
    key: str
    written: str  # with any space before it


@dataclass(frozen=True)
class Words:
    all: tuple[Word, ...] = ()

    def __len__(self) -> int:
        return len(self.all)

    def __getitem__(self, stretch: slice) -> "Words":
        return Words(self.all[stretch])

    def __add__(self, other: "Words") -> "Words":
        return Words(self.all + other.all)

    @property
    def text(self) -> str:
        return "".join(word.written for word in self.all).strip(" ,")

    def at(self, index: int) -> str:
        """The key of that word, or "" past either end. -1 is the last."""
        return self.all[index].key if -len(self) <= index < len(self) else ""

    def places(self, keys: Container[str]) -> Iterator[int]:
        return (index for index, word in enumerate(self.all) if word.key in keys)

    def find(self, keys: Container[str], start: int = 0) -> int:
        """The place of the first of these words, or else the end."""
        return next((index for index in self.places(keys) if index >= start), len(self))

    def has(self, keys: Container[str]) -> bool:
        return self.find(keys) < len(self)

    def split(self, key: str) -> list["Words"]:
        """The stretches between each `key`, less the commas and conjunctions at their ends."""
        place = self.find({key})
        rest = self[place + 1 :].split(key) if place < len(self) else []
        return [self[:place].trimmed(JOINERS), *rest]

    def past(self, keys: Container[str]) -> "Words":
        """Without any of these words at its start."""
        return self[1:].past(keys) if self and self.at(0) in keys else self

    def trimmed(self, keys: Container[str]) -> "Words":
        """Without any of these words at either end."""
        return self[:-1].trimmed(keys) if self and self.at(-1) in keys else self.past(keys)

    def without(self, keys: Container[str]) -> "Words":
        return Words(tuple(word for word in self.all if word.key not in keys))

    def inside(self, index: int) -> "Words":
        """The words in that bracket."""
        text = self[index : index + 1].text
        return words_in(text[1:-1] if text[0] in "([" else text)


def words_in(text: str) -> Words:
    """Without the full stop, or a capital that the first word has only for being first."""
    text = " " + " ".join(text.split()).rstrip(".;,!")
    text = re.sub(r"(?<=\w)’(?=\w)", "'", text)
    first = text.split(" ", 2)[1]
    if first == "A" or (first[1:].islower() and first[1].isalpha()):
        text = text[:2].lower() + text[2:]
    found = []
    end = 0
    while text[end:].strip():
        start = end + text.startswith(" ", end)
        key, match = next((key, m) for key, shape in _SHAPES if (m := shape.match(text, start)))
        plain = match[0].lower()
        found.append(Word(key or _KEYS.get(plain, plain), text[end : match.end()]))
        end = match.end()
    return Words(tuple(found))
