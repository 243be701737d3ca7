"""Tables that are drawn with lines, also where they run over a page's end."""

from dataclasses import dataclass
from functools import reduce

from extraction.policy.documents.pdf.lines import Line, joined, lines_of
from extraction.policy.documents.pdf.pages import Box, Page, Word
from extraction.policy.documents.roles import ENDED

_MOST_CELLS = 2_000  # More is a drawing.


@dataclass
class Grid:
    box: Box
    page: Page
    rows: list[list[str]]
    is_headed: bool

    @property
    def text(self) -> str:
        return " ".join(cell for row in self.rows for cell in dict.fromkeys(row))

    def is_continued_by(self, later: "Grid") -> bool:
        has_own_headings = later.is_headed and later.rows[0] != self.rows[0]
        is_as_wide = len(later.rows[0]) == len(self.rows[0])
        return later.page.number > self.page.number and is_as_wide and not has_own_headings

    def extend(self, later: "Grid") -> None:
        rows = later.rows[1:] if later.rows[0] == self.rows[0] else later.rows
        if rows and _is_rest_of(self.rows[-1], rows[0]):
            self.rows[-1] = list(map(joined, self.rows[-1], rows.pop(0)))
        self.rows += rows
        self.page = later.page


def _is_rest_of(earlier: list[str], row: list[str]) -> bool:
    """Whether a row was cut in two by the page's end."""
    if row[0] and not (row[0][0].islower() and earlier[0][:1].isupper()):
        return False
    pairs = [(first, rest) for first, rest in zip(earlier, row, strict=True) if rest]
    is_mid_sentence = any(rest[0].islower() and not ENDED.search(first) for first, rest in pairs)
    return is_mid_sentence or len(pairs) < len(row) - 1


def parts_of(page: Page) -> list[Line | Grid]:
    """In the order that the file stores their first words."""
    outside = dict.fromkeys(page.words)
    places = {word: place for place, word in enumerate(outside)}
    parts: dict[int, Line | Grid] = {}
    for cells in page.tables:
        lefts = sorted({cell.left for cell in cells})
        tops = sorted({cell.top for cell in cells})
        if len(lefts) * len(tops) > _MOST_CELLS:
            continue
        held: dict[Box | None, list[Word]] = {None: []}
        for word in outside:
            centre = (word.box.left + word.box.right) / 2
            held.setdefault(_cell_at(cells, centre, word.box.middle), []).append(word)
        rest = held.pop(None)
        texts = {
            cell: reduce(joined, (line.text for line in lines_of(words, page)), "")
            for cell, words in held.items()
        }
        columns = [[texts.get(_cell_at(cells, left, top), "") for top in tops] for left in lefts]
        rows = [list(row) for row in zip(*filter(any, columns), strict=True) if any(row)]
        if rows and len(rows[0]) > 1:  # Otherwise it is only a box around text.
            first, *_ = held.values()
            box = Box(lefts[0], tops[0], lefts[-1], max(cell.bottom for cell in cells))
            top_row = [word for cell in cells if cell.top == tops[0] for word in held.get(cell, [])]
            parts[places[first[0]]] = Grid(box, page, rows, Line(top_row, page).is_bold)
            outside = dict.fromkeys(rest)
    parts |= {places[line.words[-1]]: line for line in lines_of(list(outside), page)}
    return [parts[place] for place in sorted(parts)]


def _cell_at(cells: list[Box], x: float, y: float) -> Box | None:
    return next((at for at in cells if at.left <= x < at.right and at.top <= y < at.bottom), None)
