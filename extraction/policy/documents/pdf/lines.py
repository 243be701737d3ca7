"""Gathering words into lines, and joining a line to the next."""

import re
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from statistics import median_high

from extraction.policy.documents.blocks import MARKER
from extraction.policy.documents.characters import RAISED, UNKNOWN, one_line
from extraction.policy.documents.pdf.pages import Box, Page, Word

# Distances are in multiples of the text's size.
_NARROWEST_SPACE = 0.12
_WIDEST_SPACE = 1.4
_WIDER_SPACE = 0.6  # than the rest of the line's; justified text widens them all alike
_FARTHEST_BULLET = 2.5


@dataclass
class Line:
    words: list[Word]
    page: Page

    @cached_property
    def box(self) -> Box:
        top = median_high(word.box.top for word in self.words for _ in word.text)
        bottom = median_high(word.box.bottom for word in self.words for _ in word.text)
        return Box(self.words[0].box.left, top, self.words[-1].box.right, bottom)

    @property
    def size(self) -> float:
        return round(self.box.height, 1)

    @property
    def is_bold(self) -> bool:
        fonts = [word.font for word in self.words if re.search(r"[^\W\d]{2}", word.text)]
        return bool(fonts) and all(re.search("(?i)bold|black", font) for font in fonts)

    @property
    def is_in_second_column(self) -> bool:
        return self.box.left > 0.45 * self.page.box.right

    @property
    def has_gutter(self) -> bool:
        words = self.words[1:] if MARKER.match(self.text) or self.text[0].isdigit() else self.words
        gaps = [(word.box.left - last.box.right) / self.size for last, word in pairwise(words)]
        return bool(gaps) and max(gaps) > min(_WIDEST_SPACE, median_high(gaps) + _WIDER_SPACE)

    @cached_property
    def text(self) -> str:
        text = ""
        reached = self.box.left
        for word in self.words:
            if word.box.left - reached > _NARROWEST_SPACE * self.size:
                text += " "
            is_raised = word.box.bottom < self.box.bottom - 0.2 * self.size
            is_small = word.box.height < 0.9 * self.size
            text += word.text.translate(RAISED) if is_raised and is_small else word.text
            reached = word.box.right
        return one_line(re.sub(r"\(cid:\d+\)", UNKNOWN, re.sub("\xad\\Z", "‐", text)))


def lines_of(words: list[Word], page: Page) -> list[Line]:
    groups: list[list[Word]] = []
    for word in words:
        if groups and word.box.is_level_with(groups[-1][-1].box):
            groups[-1].append(word)
        else:
            groups.append([*_bullets_before(word.box, page), word])
    lines = [Line(sorted(group, key=lambda word: word.box.left), page) for group in groups]
    return [line for line in lines if line.text and line.size]


def _bullets_before(start: Box, page: Page) -> list[Word]:
    """Browsers draw a list's bullets as shapes."""
    for dot in page.dots:
        if (
            dot.is_level_with(start)
            and 0 < start.left - dot.right < _FARTHEST_BULLET * start.height
        ):
            return [Word("•", start._replace(left=dot.left, right=dot.right), "")]
    return []


def joined(earlier: str, later: str) -> str:
    """A typed hyphen may be part of the word, so only a typesetter's own (U+2010) is dropped."""
    is_broken = re.search(r"\w[-‐–/]\Z|[<>=≤≥] ?-\Z", earlier[-3:])
    if is_broken and not later.startswith(("and ", "or ")):
        return earlier.removesuffix("‐") + later
    return f"{earlier} {later}".strip()
