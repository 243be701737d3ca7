"""Putting a page that is set in two or three columns into reading order."""

from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby, pairwise
from statistics import median

from extraction.policy.documents.blocks import MARKER
from extraction.policy.documents.pdf.grids import Grid
from extraction.policy.documents.pdf.lines import Line, lines_of

Part = Line | Grid

_NARROWEST_GUTTER = 0.8  # times the text's size
_FEWEST_LINES = 3
_FULL = 0.7  # of a column's width
_SECOND_COLUMN_STARTS = (0.3, 0.66)  # of the text's width
_MOST_TRIES = 10
_USUAL_RIGHT_EDGE = 520  # points: the right margin of A4 or Letter


def in_columns(parts: list[Part]) -> list[list[Part]]:
    """Stretches of the page, in reading order. A line in a column is given that column's edges."""
    for start in _likely_starts(parts):
        stretches: list[list[Part]] = []
        is_found = False
        for is_across, group in groupby(parts, partial(_crosses, start=start)):
            run = list(group)
            columns = None if is_across else _columns(run, start, is_last=run[-1] is parts[-1])
            is_found = is_found or bool(columns)
            if columns:
                stretches += [*columns, []]
            elif stretches:
                stretches[-1] += run
            else:
                stretches.append(run)
        if is_found:
            return stretches
    return [parts]


def _likely_starts(parts: list[Part]) -> list[int]:
    """Where words start, again and again, after a wide space near the middle."""
    lines = [part for part in parts if isinstance(part, Line)]
    starts = Counter(int(line.box.left) for line in lines)
    for line in lines:
        for earlier, word in pairwise(line.words):
            if word.box.left - earlier.box.right > _NARROWEST_GUTTER * line.size:
                starts[int(word.box.left)] += 1
    left = min((part.box.left for part in parts), default=0)
    width = max((part.box.right for part in parts), default=0) - left
    least, most = (left + share * width for share in _SECOND_COLUMN_STARTS)
    return sorted(x for x, count in starts.items() if count > 1 and least < x < most)[:_MOST_TRIES]


def _crosses(part: Part, start: int) -> bool:
    if isinstance(part, Grid):
        return part.box.left < start - 2 < part.box.right
    gutter = start - _NARROWEST_GUTTER * part.size / 2
    return any(word.box.left < start - 2 and word.box.right > gutter for word in part.words)


def _columns(run: list[Part], start: int, is_last: bool) -> list[list[Part]] | None:
    below: list[Part] = []
    if not is_last:  # A short heading before text that spans the page is in neither column.
        while len(run) > 1 and run[-1].box.right < start and _has_gap_before_last(run):
            below.insert(0, run[-1])
            run = run[:-1]
    first = _side(run, start, is_left=True)
    rest = _side(run, start, is_left=False)
    if not _are_prose(first, rest, start):
        return None
    return [with_edges(first), *map(with_edges, in_columns(rest)), below]


def _has_gap_before_last(run: list[Part]) -> bool:
    earlier, last = run[-2:]
    return isinstance(last, Line) and last.box.top - earlier.box.bottom > last.size / 2


def _side(run: list[Part], start: int, is_left: bool) -> list[Part]:
    def is_here(left: float) -> bool:
        return (left < start - 2) == is_left

    words = [word for part in run if isinstance(part, Line) for word in part.words]
    grids = [part for part in run if isinstance(part, Grid) and is_here(part.box.left)]
    side: list[Part] = [*grids, *lines_of(word for word in words if is_here(word.box.left))]
    return sorted(side, key=lambda part: part.box.top)


def _are_prose(first: list[Part], rest: list[Part], start: int) -> bool:
    """Otherwise they are the columns of a table."""
    left = [part for part in first if isinstance(part, Line)]
    right = [part for part in rest if isinstance(part, Line)]
    if min(len(left), len(right)) < _FEWEST_LINES:
        return False
    if all(sum(bool(MARKER.match(line.text)) for line in side) > 1 for side in (left, right)):
        return True
    left_tops = _paragraph_tops(left)
    right_tops = _paragraph_tops(right)
    level = sum(any(abs(top - other) < 1 for other in right_tops) for top in left_tops)
    are_level = level == min(len(left_tops), len(right_tops))
    if are_level and (level > 2 or (level > 1 and left[0].is_bold)):
        return False
    margin = min(line.box.left for line in left)
    full = [line for line in left if line.box.right - margin > _FULL * (start - margin)]
    is_wrapped = sum(map(_is_running_text, full)) >= len(left) / 4
    has_wrapped_lines = any(line.text[:1].islower() for line in left)
    return is_wrapped and has_wrapped_lines


def _is_running_text(line: Line) -> bool:
    words = line.words[1:] if MARKER.match(line.text) else line.words
    gaps = [word.box.left - earlier.box.right for earlier, word in pairwise(words)]
    # Justified text widens all its spaces alike.
    return len(gaps) > 2 and max(gaps) < median(gaps) + _NARROWEST_GUTTER * line.size


def _paragraph_tops(lines: list[Line]) -> list[float]:
    later = [line for earlier, line in pairwise(lines) if line.is_apart_from(earlier)]
    return [line.box.top for line in [lines[0], *later]]


def with_edges(parts: list[Part]) -> list[Part]:
    """Lines that have no edges yet are given those of these parts as a whole."""
    lines = [part for part in parts if isinstance(part, Line) and not part.column_right]
    left = min((line.box.left for line in lines), default=0)
    right = _right_edge(lines)
    return [
        replace(part, column_left=left, column_right=right)
        if isinstance(part, Line) and not part.column_right
        else part
        for part in parts
    ]


def _right_edge(lines: list[Line]) -> float:
    """Where lines wrap. A few may run past it, and in a list of short rules none reaches it."""
    wrapped = [earlier for earlier, line in pairwise(lines) if line.text[:1].islower()]
    if not wrapped:
        return max([_USUAL_RIGHT_EDGE, *(line.box.right for line in lines)])
    ends = sorted(line.box.right for line in wrapped)
    all_ends = sorted(line.box.right for line in lines)
    return max(ends[len(ends) * 9 // 10], all_ends[len(all_ends) * 8 // 10])
