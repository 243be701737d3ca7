"""Cutting a text into sentences and overlapping windows. No word is left out of either."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

SENTENCE_CHARACTERS = 600
WINDOW_CHARACTERS = 1200
_OVERLAP_CHARACTERS = 120
_LEAD_IN_CHARACTERS = 120
_SHORT_ANSWER_WORDS = 4

_BULLET = r"(?:[-*•–]|\d{1,2}[.)])[ \t]"
# A line break before a small letter or a digit is taken for wrapping, since "no" may end the line before it.
_BREAK = re.compile(rf"[.!?…][\"”’')\]*]{{0,3}}(?=\s)|[。！？]|\n(?=[ \t]{{0,12}}(?:\r?\n|{_BULLET}|[A-Z#*]))")
_NOT_AN_END = re.compile(r"(?:\b(?:dr|mrs?|ms|st|vs|approx|e\.g|i\.e|[a-z]\.[a-z])|\n\s*\d{1,2})\.\Z", re.IGNORECASE)
_ITEM = re.compile(_BULLET)


@dataclass(frozen=True)
class Passage:
    """`words` is what a model is shown: the text from `start` to `end`, after any line that introduces it."""

    start: int
    end: int
    words: str


def sentences(text: str) -> list[Passage]:
    """An item keeps its list's lead-in and a short answer its question: "Denies:" and "No." change what they mean."""
    found: list[Passage] = []
    lead_in = ""
    for start, end in _sentence_bounds(text):
        words = _spaced(text[start:end])
        if _ITEM.match(words):
            words = f"{lead_in} {_ITEM.sub('', words, count=1)}".strip()
        elif words.endswith(":") and len(words) <= _LEAD_IN_CHARACTERS:
            lead_in = words
        elif text[start - 1 : start] == "\n":
            lead_in = ""
        if found and found[-1].words.endswith("?") and _is_short_answer(words):
            question = found.pop()
            start, words = question.start, f"{question.words} {words}"
        found.append(Passage(start, end, words))
    return found


def windows(text: str, size: int = WINDOW_CHARACTERS) -> list[Passage]:
    """Runs of whole sentences. Each repeats the last sentence of the one before, where there is room."""
    runs: list[list[tuple[int, int]]] = []
    for start, end in _sentence_bounds(text):
        if runs and end - runs[-1][0][0] <= size:
            runs[-1].append((start, end))
        elif runs and end - runs[-1][-1][0] <= size:
            runs.append([runs[-1][-1], (start, end)])
        else:
            runs.append([(start, end)])
    return [Passage(run[0][0], run[-1][1], _spaced(text[run[0][0] : run[-1][1]])) for run in runs]


def _sentence_bounds(text: str) -> Iterator[tuple[int, int]]:
    start = 0
    ends = [mark.end() for mark in _BREAK.finditer(text) if not _is_abbreviation(text, mark.end())]
    for end in (*ends, len(text)):
        piece = text[start:end]
        if piece.strip():
            yield from _pieces(text, end - len(piece.lstrip()), start + len(piece.rstrip()))
        start = end


def _is_abbreviation(text: str, end: int) -> bool:
    return bool(_NOT_AN_END.search(f"\n{text[:end]}" if end <= 8 else text[end - 8 : end]))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Text without full stops is cut between words, with an overlap so that no phrase is only seen in halves."""
    while end - start > SENTENCE_CHARACTERS:
        limit = start + SENTENCE_CHARACTERS
        space = text.rfind(" ", limit - _OVERLAP_CHARACTERS, limit)
        cut = limit if space < 0 else space
        yield start, cut
        start = text.find(" ", cut - _OVERLAP_CHARACTERS, cut) + 1 or cut - _OVERLAP_CHARACTERS
    yield start, end


def _is_short_answer(words: str) -> bool:
    return len(words.split()) <= _SHORT_ANSWER_WORDS and not words.endswith(("?", ":"))


def _spaced(text: str) -> str:
    return " ".join(text.split())
