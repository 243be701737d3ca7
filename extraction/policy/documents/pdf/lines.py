"""Gathering words into lines, and joining a line to the next."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from statistics import median_high

from extraction.policy.documents.characters import RAISED, UNKNOWN, one_line
from extraction.policy.documents.pdf.pages import Box, Page, Word

# Distances are in multiples of the text's size.
_SAME_LINE = 0.55
_NARROWEST_SPACE = 0.12
_PARAGRAPH_GAP = 0.45
_FARTHEST_BULLET = 2.5
_UNDECODED = re.compile(r"\(cid:\d+\)")
_BROKEN_WORD = re.compile(r"([^\W\d]{1,30})([-‐])\Z")
_COMPOUND_STARTS = "non anti self beta alpha long short high low life end well first over follow"
_COMPOUND_ENDS = "term based related induced dose acting risk free of the to up old line like only"


@dataclass
class Line:
    words: list[Word]  # from left to right
    # The edges of the column that it stands in.
    column_left: float = 0
    column_right: float = 0

    @cached_property
    def box(self) -> Box:
        top = median_high(word.box.top for word in self.words)
        bottom = median_high(word.box.bottom for word in self.words)
        return Box(self.words[0].box.left, top, self.words[-1].box.right, bottom)

    @cached_property
    def size(self) -> float:
        return round(median_high(word.box.height for word in self.words for _ in word.text), 1)

    @cached_property
    def is_bold(self) -> bool:
        worded = [word for word in self.words if re.search(r"[^\W\d]{2}", word.text)]
        return bool(worded) and all(word.is_bold for word in worded)

    @cached_property
    def text(self) -> str:
        text = ""
        reached = self.box.left
        for word in self.words:
            if word.box.left - reached > _NARROWEST_SPACE * self.size:
                text += " "
            is_small = word.box.height < 0.9 * self.size
            is_raised = is_small and word.box.bottom < self.box.bottom - 0.2 * self.size
            text += word.text.translate(RAISED) if is_raised else word.text
            reached = word.box.right
        return one_line(_UNDECODED.sub(UNKNOWN, re.sub("\xad\\Z", "‐", text)))

    def is_apart_from(self, earlier: "Line") -> bool:
        return self.box.top - earlier.box.bottom > _PARAGRAPH_GAP * self.size


def lines_of(words: Iterable[Word]) -> list[Line]:
    groups: list[list[Word]] = []
    largest = Box(0, 0, 0, 0)  # of the line so far
    for word in sorted(words, key=lambda word: word.box.middle):
        size = max(largest.height, word.box.height)
        if not groups or word.box.middle - largest.middle > _SAME_LINE * size:
            groups.append([])
            largest = word.box
        groups[-1].append(word)
        if word.box.height > largest.height:
            largest = word.box
    return [Line(sorted(group, key=lambda word: word.box.left)) for group in groups]


def words_and_bullets(page: Page) -> list[Word]:
    """A dot that is drawn just before a word is that word's bullet."""
    words = [word for word in page.words if word.box.height > 0 and word.text.strip()]
    bullets = {}
    for dot in page.dots[: len(words)]:
        beside = [word.box for word in words if word.box.top < dot.middle < word.box.bottom]
        after = min((box for box in beside if box.right > dot.left), default=None)
        if after and 0 < after.left - dot.right < _FARTHEST_BULLET * after.height:
            bullets[after] = Word("•", after._replace(left=dot.left, right=dot.right))
    return [*words, *bullets.values()]


class Joiner:
    """A hyphen at a line's end may belong to the word or only break it. Other uses decide."""

    def __init__(self, pages: list[Page]) -> None:
        texts = (line.text for page in pages for line in lines_of(words_and_bullets(page)))
        unbroken = re.sub(r"(?<!\w)\w+[-‐]\n\w+", "", "\n".join(texts).lower())
        self._used = set(re.findall(r"\w+(?:-\w+)*", unbroken))

    def joined(self, earlier: str, later: str) -> str:
        if not re.search(r"\w[-‐–/]\Z", earlier[-2:]) or later.startswith(("and ", "or ")):
            return f"{earlier} {later}"
        broken = _BROKEN_WORD.search(earlier[-32:])
        rest = re.match(r"[a-z]+", later)
        if broken and rest and self._is_one_word(broken[1].lower(), broken[2], rest[0]):
            return earlier[:-1] + later
        return earlier + later

    def _is_one_word(self, start: str, hyphen: str, end: str) -> bool:
        if f"{start}-{end}" in self._used:
            return False
        if start + end in self._used or hyphen != "-":  # Typesetters add a hyphen of their own.
            return True
        are_words = any(len(part) > 3 and part in self._used for part in (start, end))
        return not (are_words or start in _COMPOUND_STARTS.split() or end in _COMPOUND_ENDS.split())
