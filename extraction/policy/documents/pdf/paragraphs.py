"""From a PDF's lines and tables, in reading order, to blocks."""

import re
from collections.abc import Iterator
from functools import reduce
from itertools import pairwise
from statistics import median, median_high

from extraction.policy.documents import roles
from extraction.policy.documents.blocks import MARKER, Block, Cell, heading, typed
from extraction.policy.documents.footnotes import NOTE
from extraction.policy.documents.pdf.grids import Grid
from extraction.policy.documents.pdf.lines import Line, joined
from extraction.policy.documents.tables import table

_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\d{1,3}\Z")
_ALIGNED = 8  # points
_USUAL_RIGHT_EDGE = 0.87  # of the page's width
# These are in multiples of the text's size.
_LARGER = 1.08
_USUAL_GAP = 0.3
_WIDER_GAP = 0.25


def blocks_of(parts: list[Line | Grid]) -> Iterator[Block]:
    lines = [part for part in parts if isinstance(part, Line)]
    prose = [line for line in lines if line.text.endswith(".")] or lines
    body_size = median_high([line.size for line in prose for _ in line.words] or [0])
    heading_sizes = sorted({line.size for line in lines if line.size > _LARGER * body_size})[::-1]
    leftwards = sorted(lines, key=lambda line: -line.box.left)
    margins = {line.is_in_second_column: line.box.left for line in leftwards}
    indents: list[int] = []
    for part in _gathered(parts, _Wrapping(lines)):
        if isinstance(part, Grid):
            yield from table(part.rows, part.is_headed)
            continue
        first = part[0]
        text = reduce(joined, (line.text for line in part))
        if first.size in heading_sizes and not text.endswith("."):
            yield heading(text, heading_sizes.index(first.size) + 1)
        elif first.has_gutter and not MARKER.match(text):
            yield Block("row", cells=[Cell("", text)])  # so that it is not taken for a heading
        elif not _CONTENTS_ENTRY.search(text):
            indent = round(first.box.left - margins[first.is_in_second_column])
            indents.append(next((at for at in indents if abs(at - indent) < _ALIGNED), indent))
            yield typed(text, indents[-1], all(line.is_bold for line in part))


class _Wrapping:
    """How the document wraps its lines, going by those that plainly carry on a sentence."""

    def __init__(self, lines: list[Line]) -> None:
        self._right_edges: dict[tuple[int, bool], float] = {}
        gaps = []
        for earlier, line in pairwise(lines):
            if re.match("[a-z]{2}", line.text) and not (MARKER.match(line.text) or _ends(earlier)):
                column = (earlier.page.number, earlier.is_in_second_column)
                self._right_edges[column] = max(earlier.box.right, self._right_edges.get(column, 0))
                gaps.append(_gap(earlier, line))
        self._widest_gap = median([gap for gap in gaps if gap > -1] or [_USUAL_GAP]) + _WIDER_GAP

    def continues(self, paragraph: list[Line], line: Line) -> bool:
        earlier = paragraph[-1]
        is_apart = abs(earlier.size - line.size) > 0.5 or _gap(earlier, line) > self._widest_gap
        if is_apart or NOTE.match(line.text) or _CONTENTS_ENTRY.search(earlier.text):
            return False
        was_full = self._was_full(earlier, line)
        if MARKER.match(line.text):
            return was_full and roles.awaits_number(earlier.text, line.text)
        if roles.LEFT_OPEN.search(earlier.text):
            return True
        if re.match(r"[a-z(<>≤≥/]", line.text) and not _ends(earlier):
            return was_full or not (earlier.is_bold or roles.is_order(line.text))
        # A list of rules may have neither full stops nor space between them.
        may_be_new = roles.is_order(line.text) or earlier.text.endswith(")") or line.has_gutter
        if may_be_new or (line.is_bold and not earlier.is_bold):
            return was_full and line.box.left > paragraph[0].box.left + _ALIGNED
        return was_full

    def _was_full(self, earlier: Line, line: Line) -> bool:
        """Whether the next line's first word had no room on it."""
        column = (earlier.page.number, earlier.is_in_second_column)
        edge = self._right_edges.get(column, _USUAL_RIGHT_EDGE * earlier.page.box.right)
        word = line.words[0].box
        return earlier.box.right + line.size + word.right - word.left > edge


def _gathered(parts: list[Line | Grid], wrapping: _Wrapping) -> list[list[Line] | Grid]:
    gathered: list[list[Line] | Grid] = []
    for part in parts:
        last = next((each for each in reversed(gathered) if not _is_past_note(each, part)), None)
        if isinstance(part, Line) and isinstance(last, list) and wrapping.continues(last, part):
            last.append(part)
        elif isinstance(part, Grid) and isinstance(last, Grid) and last.is_continued_by(part):
            last.extend(part)
        else:
            gathered.append(part if isinstance(part, Grid) else [part])
    return gathered


def _is_past_note(earlier: list[Line] | Grid, part: Line | Grid) -> bool:
    """A footnote can stand in the middle of what runs over a page's end."""
    first = earlier[0] if isinstance(earlier, list) else None
    return bool(first and first.page is not part.page and NOTE.match(first.text))


def _ends(line: Line) -> bool:
    return bool(roles.ENDED.search(line.text)) or line.text.endswith((":", ";"))


def _gap(earlier: Line, line: Line) -> float:
    return (line.box.top - earlier.box.bottom) / line.size
