"""From a PDF's lines and tables, in reading order, to blocks."""

import re
from dataclasses import dataclass
from itertools import pairwise
from statistics import median

from extraction.policy.documents import roles
from extraction.policy.documents.blocks import Block, heading, typed
from extraction.policy.documents.footnotes import NOTE
from extraction.policy.documents.pdf.grids import Grid
from extraction.policy.documents.pdf.lines import Joiner, Line
from extraction.policy.documents.tables import table

_CONTENTS_ENTRY = re.compile(r"(?:\. ?){5}\d{1,3}\Z")
_LARGER = 1.08
_ALIGNED = 8  # points
# Gaps between lines, in multiples of the text's size.
_USUAL_GAP = 0.3
_WIDER_GAP = 0.25


@dataclass
class _Paragraph:
    text: str
    first: Line
    last: Line

    def extend(self, line: Line, joiner: Joiner) -> None:
        self.text = joiner.joined(self.text, line.text)
        self.last = line


def blocks_of(parts: list[Line | Grid], body_size: float, joiner: Joiner) -> list[Block]:
    gathered = _gathered(parts, joiner)
    sizes = {part.first.size for part in gathered if isinstance(part, _Paragraph)}
    heading_sizes = sorted((size for size in sizes if size > _LARGER * body_size), reverse=True)
    indents: list[int] = []
    blocks: list[Block] = []
    for part in gathered:
        if isinstance(part, Grid):
            blocks += table(part.rows, part.is_headed)
        elif part.first.size in heading_sizes and not part.text.endswith("."):
            blocks.append(heading(part.text, heading_sizes.index(part.first.size) + 1))
        else:
            indent = round(part.first.box.left - part.first.column_left)
            indent = next((each for each in indents if abs(each - indent) < _ALIGNED), indent)
            if indent not in indents:
                indents.append(indent)
            blocks.append(typed(part.text, indent, part.first.is_bold and part.last.is_bold))
    return blocks


def _gathered(parts: list[Line | Grid], joiner: Joiner) -> list[_Paragraph | Grid]:
    widest_gap = _gap_in_paragraphs(parts) + _WIDER_GAP
    gathered: list[_Paragraph | Grid] = []
    notes: list[_Paragraph] = []  # They wait until the paragraph that they interrupt has ended.
    for part in parts:
        last = gathered[-1] if gathered else None
        if isinstance(part, Grid):
            if isinstance(last, Grid) and last.is_continued_by(part):
                last.extend(part, joiner)
            else:
                gathered += [*notes, part]
                notes = []
        elif _CONTENTS_ENTRY.search(part.text) or not part.text:
            continue
        elif NOTE.match(part.text):
            notes.append(_Paragraph(part.text, part, part))
        elif notes and _is_below(notes[-1].last, part) and _continues(notes[-1], part, widest_gap):
            notes[-1].extend(part, joiner)
        elif isinstance(last, _Paragraph) and _continues(last, part, widest_gap):
            last.extend(part, joiner)
        else:
            gathered += [*notes, _Paragraph(part.text, part, part)]
            notes = []
    return [*gathered, *notes]


def _is_below(earlier: Line, line: Line) -> bool:
    return line.box.top > earlier.box.top


def _gap(earlier: Line, line: Line) -> float:
    return (line.box.top - earlier.box.bottom) / line.size


def _gap_in_paragraphs(parts: list[Line | Grid]) -> float:
    """Measured where a line plainly carries on a sentence."""
    lines = [part for part in parts if isinstance(part, Line)]
    gaps = [
        _gap(earlier, line)
        for earlier, line in pairwise(lines)
        if line.text[:2].isalpha() and line.text[0].islower() and _was_full(earlier, line)
    ]
    return median([gap for gap in gaps if gap > -1] or [_USUAL_GAP])


def _was_full(earlier: Line, line: Line) -> bool:
    """Whether the next line's first word had no room on it."""
    first = line.words[0].box
    return earlier.box.right + first.right - first.left + line.size > earlier.column_right


def _continues(paragraph: _Paragraph, line: Line, widest_gap: float) -> bool:
    earlier = paragraph.last
    if abs(earlier.size - line.size) > 0.5:
        return False
    is_ended = bool(roles.ENDED.search(earlier.text)) or earlier.text.endswith((":", ";"))
    is_left_open = bool(roles.LEFT_OPEN.search(earlier.text))
    was_full = _was_full(earlier, line)
    if _gap(earlier, line) > widest_gap:
        return False
    if typed(line.text).marker:
        return roles.awaits_number(earlier.text, line.text) and was_full
    if (line.text[0].islower() or line.text[0] in "(<>≤≥/") and not is_ended:
        return was_full or is_left_open or not (earlier.is_bold or roles.is_order(line.text))
    if earlier.is_bold != line.is_bold and not is_left_open:
        return was_full and not line.is_bold
    if line.text[0].isupper() and roles.is_order(line.text) and not is_left_open:
        return was_full and _hangs(paragraph, line)
    if earlier.text.endswith(")") and not _hangs(paragraph, line):
        return False  # a rule that ends with its reason and no full stop
    return was_full or (is_left_open and not is_ended)


def _hangs(paragraph: _Paragraph, line: Line) -> bool:
    """Whether it is indented under the paragraph's first line."""
    first = paragraph.first
    return line.box.left - line.column_left > first.box.left - first.column_left + _ALIGNED
