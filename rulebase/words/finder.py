"""Finding a list's entries in a text.

The entries are kept as a tree of tokens. A text is cut at its spaces into chunks, and a table
remembers for each chunk whether an entry can start in it. Most cannot, so most of a text is passed
over without running any Python, however long the list is.
"""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Generic, NamedTuple, TypeVar

from rulebase.language.numerals import NUMERAL
from rulebase.words.entries import ANY_ENDING, ANY_NUMBER, phrases_of
from rulebase.words.folding import Folded
from rulebase.words.tokens import (
    NEXT_TOKEN,
    TOKEN,
    can_end,
    can_start,
    joined_tokens,
    spellings,
    spellings_in_text,
)

_NUMBER = re.compile(rf"{NUMERAL}(?:(?<![a-z])|(?![a-z]))")
_RANGE = re.compile(rf"[*_]*(?: ?- ?| to | or | ?/ ?)[*_]*{_NUMBER.pattern}")
# Longer than any number that people write. It bounds the work on a text that is all digits.
_LONGEST_NUMBER = 120
# "180 mg/dL" is a level in the blood, and no amount of "# mg".
_PER_LITRE = re.compile(r"(?: ?/ ?| per )(?:d?l|(?:deci)?lit(?:re|er))\b")
# A blank line, an item of a list or a heading.
_NEW_BLOCK = re.compile(r"\n *(?:\n|[-*—] )")
_WRAPPED_LINE = 60
_REMEMBERED = 100_000
_LONGEST_REMEMBERED = 60

Value = TypeVar("Value")


@dataclass(frozen=True, slots=True)
class Match:
    """An entry, `word`, and where it is in the text as it came."""

    start: int
    end: int
    word: str


@dataclass(slots=True)
class _Node:
    """Some tokens of an entry: the entry if they are all of it, and the tokens that may follow."""

    word: str | None = None
    following: dict[str, "_Node"] = field(default_factory=dict)


class _Opening(NamedTuple):
    """An entry's first token in a chunk. A number may run on past the chunk, and has no `end`."""

    start: int
    end: int | None
    node: _Node


class _Memo(dict[str, Value], Generic[Value]):
    """A function's results. Unlike with `lru_cache`, asking again is a plain look-up."""

    def __init__(self, function: Callable[[str], Value]) -> None:
        self._function = function

    def __missing__(self, key: str) -> Value:
        value = self._function(key)
        if len(self) >= _REMEMBERED:
            self.clear()
        if len(key) <= _LONGEST_REMEMBERED:
            self[key] = value
        return value


class Vocabulary:
    """Many texts, each folded and split once for all the lists that will be sought in them."""

    def __init__(self, texts: Iterable[str]) -> None:
        self.of_each = [frozenset(Folded(text).text.split()) for text in texts]
        self.of_all = frozenset().union(*self.of_each)


class WordFinder:
    """Finds the entries of one list. An entry that has a `problem_with` it is never found."""

    def __init__(self, words: tuple[str, ...]) -> None:
        self._root = _Node()
        listed: set[str] = set()
        for word in words:
            for phrase in phrases_of(word):
                listed.update(phrase)
                node = self._root
                for token in phrase:
                    node = node.following.setdefault(token, _Node())
                node.word = node.word or word

        self._stems = {token for token in listed if token.endswith(ANY_ENDING)}
        self._stem_lengths = {len(stem) - 1 for stem in self._stems}
        self._by_spelling: dict[str, list[str]] = {}
        for token in listed - self._stems - {ANY_NUMBER}:
            for spelling in spellings(token):
                self._by_spelling.setdefault(spelling, []).append(token)

        self._listed_as = _Memo(self._listed_tokens)
        self._openings = _Memo(self._openings_in)

    def find(self, text: str) -> list[Match]:
        """The matches in order. One that lies inside a longer one is left out."""
        folded = Folded(text)
        return [
            Match(*folded.original_span(start, end), word)
            for start, end, word in self.find_folded(folded)
        ]

    def may_find(self, vocabulary: Vocabulary) -> list[bool]:
        """For each text. Where it is False, no entry so much as begins there."""
        opening = frozenset(filter(self._openings.__getitem__, vocabulary.of_all))
        return [not opening.isdisjoint(chunks) for chunks in vocabulary.of_each]

    def find_folded(self, folded: Folded) -> list[tuple[int, int, str]]:
        """The start, end and entry of each match, with offsets into the folded text."""
        found: list[tuple[int, int, str]] = []
        spaced = " " + folded.text.replace("\n", " ") + " "
        offset = -1
        for chunk in filter(self._openings.__getitem__, spaced.split()):
            # `spaced` has one more character at its start, so this is the chunk's own offset.
            offset = spaced.find(f" {chunk} ", offset + 1)
            for start, end, node in self._openings[chunk]:
                start += offset
                if end is not None:
                    self._follow(folded, start, offset + end, node, found)
                    continue
                for number_end in _number_ends(folded.text, start):
                    self._follow(folded, start, number_end, node, found)
        return _outermost(found)

    def _follow(
        self, folded: Folded, start: int, end: int, node: _Node, found: list[tuple[int, int, str]]
    ) -> None:
        """Adds to `found` each entry that begins with the tokens matched from `start` to `end`."""
        text = folded.text
        if node.word is not None and can_end(text, end):
            is_level = ANY_NUMBER in node.word and _PER_LITRE.match(text, end)
            if not is_level:
                found.append((start, end, node.word))
        following = node.following
        if not following:
            return
        step = NEXT_TOKEN.match(text, end)
        if not step or ("\n" in step[1] and _breaks_phrase(folded, step)):
            return
        for token, token_end in joined_tokens(text, step[2], step.end()):
            for listed in self._listed_as[token]:
                if listed in following:
                    self._follow(folded, start, token_end, following[listed], found)
        if ANY_NUMBER in following:
            for number_end in _number_ends(text, step.start(2)):
                self._follow(folded, start, number_end, following[ANY_NUMBER], found)

    def _listed_tokens(self, token: str) -> tuple[str, ...]:
        """The tokens of entries that this token of a text matches, the closest first."""
        listed: set[str] = set()
        for spelling in spellings_in_text(token):
            listed.update(self._by_spelling.get(spelling, ()))
        for length in self._stem_lengths:
            listed |= self._stems & {token[:length] + ANY_ENDING}
        return tuple(sorted(listed, key=lambda each: (each != token, each)))

    def _openings_in(self, chunk: str) -> tuple[_Opening, ...]:
        first = self._root.following
        openings = []
        for token in TOKEN.finditer(chunk):
            start = token.start()
            if not can_start(chunk, start):
                continue
            for joined, end in joined_tokens(chunk, token[0], token.end()):
                for listed in self._listed_as[joined]:
                    if listed in first:
                        openings.append(_Opening(start, end, first[listed]))
            if ANY_NUMBER in first and _may_start_number(token[0]):
                openings.append(_Opening(start, None, first[ANY_NUMBER]))
        return tuple(openings)


@lru_cache(maxsize=256)
def finder_for(words: tuple[str, ...]) -> WordFinder:
    return WordFinder(words)


def _may_start_number(token: str) -> bool:
    return token in ("a", "an", ".") or bool(_NUMBER.match(token))


def _number_ends(text: str, start: int) -> Iterator[int]:
    """Where the number that starts here ends, and where the range does if it opens one."""
    # The full stop of "Rest.5 mg" is no decimal point.
    if text[start] == "." and text[start - 1 : start].isalnum():
        return
    number = _NUMBER.match(text, start, start + _LONGEST_NUMBER)
    if not number:
        return
    yield number.end()
    # Its last word may belong to the entry: "half a day" for "# a day".
    if number[0].endswith(" a"):
        yield number.end() - len(" a")
    if rest := _RANGE.match(text, number.end(), number.end() + _LONGEST_NUMBER):
        yield rest.end()


def _breaks_phrase(folded: Folded, step: re.Match[str]) -> bool:
    """Whether the line break before this token starts something new, and is not just wrapping."""
    if _NEW_BLOCK.search(step[1]):
        return True
    if not folded.cased[step.start(2) : step.end(2)].istitle():
        return False
    wrapped_from = step.start() - _WRAPPED_LINE
    return wrapped_from < 0 or "\n" in folded.text[wrapped_from : step.start()]


def _outermost(found: list[tuple[int, int, str]]) -> list[tuple[int, int, str]]:
    if len(found) < 2:
        return found
    kept = []
    reached = 0
    for match in sorted(found, key=lambda each: (each[0], -each[1])):
        if match[1] > reached:
            kept.append(match)
            reached = match[1]
    return kept
