"""Tables that have only white space between their cells."""

from collections.abc import Iterator
from itertools import pairwise

from extraction.policy.documents.blocks import MARKER
from extraction.policy.documents.pdf.grids import Grid, cell_text
from extraction.policy.documents.pdf.lines import Joiner, Line, lines_of
from extraction.policy.documents.pdf.pages import Box

Span = tuple[float, float]

# Distances are in multiples of the text's size.
_NARROWEST_GUTTER = 0.9
_CLEAR_GUTTER = 1.4
_WIDEST_TAB = 4
_MOST_LINES = 200


def with_unruled_tables(lines: list[Line], joiner: Joiner) -> Iterator[Line | Grid]:
    start = 0
    while start < len(lines):
        band, spans = _band_at_top(lines[start : start + _MOST_LINES])
        yield _grid(band, spans, joiner) if band else lines[start]
        start += len(band) or 1


def _band_at_top(lines: list[Line]) -> tuple[list[Line], list[Span]]:
    """The first lines, if they share a gutter, and their columns."""
    size = lines[0].size
    band: list[Line] = []
    spans: list[Span] = []
    for line in lines:
        wider = _merged([*spans, *_spans_of(line)], _NARROWEST_GUTTER * size)
        is_apart = bool(band) and line.is_apart_from(band[-1])
        is_heading = line.size > size * 1.05 and len(wider) > 1 and line.box.right < wider[1][0]
        if len(wider) < 2 or is_heading or (is_apart and len(wider) < len(spans)):
            break
        band.append(line)
        spans = wider
    if not band:
        return [], []
    second = spans[1][0]
    beside = [index for index, line in enumerate(band) if line.box.right > second]
    # Justified text has wide spaces, which can fall one under another by chance.
    is_clear = second - spans[0][1] > _CLEAR_GUTTER * size
    if len(beside) < (2 if is_clear else 3):
        return [], []
    # Short lines after a gap, such as the next rule, are no part of the first column.
    after = range(beside[-1] + 1, len(band))
    stop = next((at for at in after if band[at].is_apart_from(band[at - 1])), len(band))
    return band[:stop], spans


def _spans_of(line: Line) -> list[Span]:
    """What its words cover. The tab after a bullet or number is no gutter."""
    spans = [(word.box.left, word.box.right) for word in line.words]
    for index, (word, following) in enumerate(pairwise(line.words)):
        is_marker = MARKER.match(f"{word.text} Aa") or (index == 0 and word.text.isdigit())
        if is_marker and following.box.left - word.box.right < _WIDEST_TAB * line.size:
            spans.append((word.box.left, following.box.right))
    return spans


def _merged(spans: list[Span], narrowest: float) -> list[Span]:
    merged: list[Span] = []
    for left, right in sorted(spans):
        if merged and left - merged[-1][1] < narrowest:
            merged[-1] = (merged[-1][0], max(right, merged[-1][1]))
        else:
            merged.append((left, right))
    return merged


def _grid(band: list[Line], spans: list[Span], joiner: Joiner) -> Grid:
    rows = [[band[0]]]
    for earlier, line in pairwise(band):
        in_first_cell = line.box.left <= spans[0][1]
        is_new = not line.text[:1].islower() or earlier.is_bold
        if (in_first_cell and is_new and line.box.right > spans[1][0]) or line.is_apart_from(
            earlier
        ):
            rows.append([])
        rows[-1].append(line)
    texts = [[cell_text(_lines_within(row, span), joiner) for span in spans] for row in rows]
    box = Box(spans[0][0], band[0].box.top, spans[-1][1], band[-1].box.bottom)
    return Grid(box, texts, band[0].is_bold, is_ruled=False)


def _lines_within(lines: list[Line], span: Span) -> list[Line]:
    left, right = span
    return lines_of(word for line in lines for word in line.words if left <= word.box.left <= right)
