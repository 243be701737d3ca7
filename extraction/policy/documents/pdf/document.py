"""The blocks of a whole PDF, and what of it could not be read."""

from collections.abc import Iterator
from itertools import groupby
from statistics import median_high

from extraction.policy.documents.blocks import Contents
from extraction.policy.documents.characters import UNKNOWN
from extraction.policy.documents.pdf.columns import in_columns, with_edges
from extraction.policy.documents.pdf.grids import Grid, ruled_grid
from extraction.policy.documents.pdf.lines import Joiner, Line, lines_of, words_and_bullets
from extraction.policy.documents.pdf.margins import Margins
from extraction.policy.documents.pdf.pages import Page, pages_of
from extraction.policy.documents.pdf.paragraphs import blocks_of
from extraction.policy.documents.pdf.unruled import with_unruled_tables
from rulebase.english import listed
from rulebase.errors import InputError

_NO_TEXT = (
    "the PDF holds no text, so it may be a scan or a photograph; use the original document, "
    "or run text recognition on it first"
)
_MOST_UNKNOWN = 0.2  # of its characters

_EMPTY = "There is no text on {pages}, which may be scanned. Any rule there was not read."
_SCANNED = "The text of {pages} seems to be recognised from a scan. Check every word and number."
_PICTURE = "Pictures on {pages} were not read. Check that none holds a rule."
_TURNED = "Slanted or sideways text on {pages} was not read."
_NOTES = "Comments and filled-in fields on {pages} were not read."
_COLUMNS = "Text on {pages} was read in columns, one after another. Check that it is not a table."
_UNRULED = "A table on {pages} has no lines between its cells. Check that its rows were read right."


def pdf_contents(file: bytes) -> Contents:
    pages = pages_of(file)
    joiner = Joiner(pages)
    laid_out = [(page, _parts_of(page, joiner)) for page in pages]
    _refuse_unless_legible("".join(part.text for _, parts in laid_out for part in parts))
    body_size = median_high(word.box.height for page in pages for word in page.words)
    lines = [part for _, parts in laid_out for part in parts if isinstance(part, Line)]
    if any(line.text.endswith(".") for line in lines):  # Tables are often in smaller print.
        body_size = median_high(line.size for line in lines for _ in line.words)
    margins = Margins(laid_out, body_size)

    contents = Contents([])
    troubles: dict[str, list[int]] = {}
    body: list[Line | Grid] = []
    for page, parts in laid_out:
        kept = []
        for part in parts:
            if margins.hold(page, part):
                contents.leave_out_of_margin(part.text)
            else:
                kept.append(part)
        ordered = list(_ordered(kept, joiner))
        for trouble in _troubles(page, ordered):
            troubles.setdefault(trouble, []).append(page.number)
        body += ordered
    if not body:
        raise InputError(_NO_TEXT)
    contents.blocks = blocks_of(with_edges(body), body_size, joiner)
    contents.warnings[:0] = [
        trouble.format(pages=_named(numbers)) for trouble, numbers in troubles.items()
    ]
    return contents


def _refuse_unless_legible(text: str) -> None:
    if not any(map(str.isalnum, text)) and UNKNOWN not in text:
        raise InputError(_NO_TEXT)
    if text.count(UNKNOWN) > _MOST_UNKNOWN * len(text):
        raise InputError(
            "the PDF holds no text that can be read, as its fonts do not name their letters; "
            "use the original document"
        )


def _parts_of(page: Page, joiner: Joiner) -> list[Line | Grid]:
    words = words_and_bullets(page)
    parts: list[Line | Grid] = []
    for cells in page.tables:
        grid, words = ruled_grid(cells, words, joiner)
        if grid:
            parts.append(grid)
    return sorted([*parts, *lines_of(words)], key=lambda part: part.box.top)


def _ordered(parts: list[Line | Grid], joiner: Joiner) -> Iterator[Line | Grid]:
    for stretch in in_columns(parts):
        for is_grid, run in groupby(stretch, lambda part: isinstance(part, Grid)):
            if is_grid:
                yield from run
            else:
                lines = [part for part in run if isinstance(part, Line)]
                yield from with_unruled_tables(lines, joiner)


def _troubles(page: Page, ordered: list[Line | Grid]) -> Iterator[str]:
    if not ordered and (page.has_picture or not (page.is_blank or page.words)):
        yield _EMPTY
    elif page.is_scan:
        yield _SCANNED
    elif page.has_picture:
        yield _PICTURE
    if page.has_turned_text:
        yield _TURNED
    if page.has_notes:
        yield _NOTES
    if any(isinstance(part, Line) and part.column_right for part in ordered):
        yield _COLUMNS
    if any(isinstance(part, Grid) and not part.is_ruled for part in ordered):
        yield _UNRULED


def _named(numbers: list[int]) -> str:
    noun = "page" if len(numbers) == 1 else "pages"
    return f"{noun} {listed(map(str, numbers))}"
