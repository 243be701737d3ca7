"""Tables that are drawn with lines, and tables that run over a page's end."""

from dataclasses import dataclass

from extraction.policy.documents.blocks import run_on, typed
from extraction.policy.documents.pdf.lines import Joiner, Line, lines_of
from extraction.policy.documents.pdf.pages import Box, Word
from extraction.policy.documents.roles import ENDED

_ALIGNED = 3  # points
_MOST_CELLS = 2_000  # on a page; more is a drawing


@dataclass
class Grid:
    box: Box
    rows: list[list[str]]
    is_headed: bool
    is_ruled: bool = True

    @property
    def text(self) -> str:
        return " ".join(cell for row in self.rows for cell in dict.fromkeys(row))

    def is_continued_by(self, later: "Grid") -> bool:
        is_on_next_page = later.box.top < self.box.bottom
        is_as_wide = len(later.rows[0]) == len(self.rows[0])
        has_own_headings = later.is_headed and later.rows[0] != self.rows[0]
        is_aligned = abs(later.box.left - self.box.left) < 5 * _ALIGNED
        return is_on_next_page and is_as_wide and is_aligned and not has_own_headings

    def extend(self, later: "Grid", joiner: Joiner) -> None:
        rows = later.rows[1:] if later.rows[0] == self.rows[0] else later.rows
        if rows and _is_rest_of(self.rows[-1], rows[0]):
            halves = zip(self.rows[-1], rows[0], strict=True)
            self.rows[-1] = [joiner.joined(first, rest).strip() for first, rest in halves]
            rows = rows[1:]
        self.rows += rows
        self.box = later.box


def _is_rest_of(earlier: list[str], row: list[str]) -> bool:
    """Whether a row was cut in two by the page's end."""
    if row[0] and not (row[0][0].islower() and earlier[0][:1].isupper()):
        return False
    pairs = [(first, rest) for first, rest in zip(earlier, row, strict=True) if rest]
    is_mid_sentence = any(rest[0].islower() and not ENDED.search(first) for first, rest in pairs)
    return is_mid_sentence or len(pairs) < len(row) - 1


def ruled_grid(
    cells: list[Box], words: list[Word], joiner: Joiner
) -> tuple[Grid | None, list[Word]]:
    """The table, unless it is only a box around text, and the words that are outside it."""
    lefts = sorted({cell.left for cell in cells})
    tops = sorted({cell.top for cell in cells})
    if len(lefts) < 2 or len(lefts) * len(tops) > _MOST_CELLS:
        return None, words

    def cell_at(x: float, y: float) -> Box | None:
        return next((cell for cell in cells if cell.holds(x, y)), None)

    inside: dict[Box | None, list[Word]] = {cell: [] for cell in [*cells, None]}
    for word in words:
        inside[cell_at((word.box.left + word.box.right) / 2, word.box.middle)].append(word)
    outside = inside.pop(None)
    texts = {cell: cell_text(lines_of(held), joiner) for cell, held in inside.items()}
    rows = [[texts.get(cell_at(left, top), "") for left in lefts] for top in tops]
    columns = [column for column in zip(*rows, strict=True) if any(column)]
    rows = [list(row) for row in zip(*columns, strict=True) if any(row)]
    if len(columns) < 2:
        return None, words
    first_row = [word for cell in cells if cell.top == tops[0] for word in inside[cell]]
    box = Box(
        lefts[0], tops[0], max(cell.right for cell in cells), max(cell.bottom for cell in cells)
    )
    return Grid(box, rows, bool(first_row) and Line(first_row).is_bold), outside


def cell_text(lines: list[Line], joiner: Joiner) -> str:
    items: list[str] = []
    for line in lines:
        if line.text.startswith(("•", "\uf0b7")):
            items.append(typed(line.text).text)
        elif items:
            items[-1] = joiner.joined(items[-1], line.text)
        else:
            items.append(line.text)
    return run_on(items)
