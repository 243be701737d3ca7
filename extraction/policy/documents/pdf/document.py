"""The blocks of a whole PDF, and what of it could not be read."""

import re
from collections import Counter
from itertools import pairwise

from extraction.policy.documents.blocks import Contents
from extraction.policy.documents.characters import UNKNOWN
from extraction.policy.documents.pdf.grids import Grid, parts_of
from extraction.policy.documents.pdf.lines import Line
from extraction.policy.documents.pdf.pages import pages_of
from extraction.policy.documents.pdf.paragraphs import blocks_of
from extraction.policy.documents.roles import is_verdict
from rulebase.english import listed
from rulebase.errors import InputError

_MOST_UNKNOWN = 0.2  # of its characters
_MARGIN = 95  # points from the page's top or bottom
_PAGE_NUMBER = r"(?i)[-– ]*(?:page )?{}(?: ?(?:of|/) ?\d+)?[-– ]*"

_EMPTY = "There is no text on {}, which may be scanned. Any rule there was not read."
_UNREAD = "Pictures, slanted text or comments on {} were not read. Check that none holds a rule."
_COLUMNS = (
    "Text on {} is in columns, or in a table with no lines, and may have been read in the wrong "
    "order. Compare each sentence with the file."
)


def pdf_contents(file: bytes) -> Contents:
    pages = [(page, parts_of(page)) for page in pages_of(file)]
    repeats = Counter(key for _, parts in pages for part in parts for key in _margin_keys(part))
    fewest = max(2, len(pages) // 3)  # Odd and even pages may differ.
    contents = Contents([])
    troubles: dict[str, list[str]] = {_EMPTY: [], _UNREAD: [], _COLUMNS: []}
    body: list[Line | Grid] = []
    for page, parts in pages:
        kept = []
        for part in parts:
            keys = _margin_keys(part)
            is_number = keys and re.fullmatch(_PAGE_NUMBER.format(page.number), part.text)
            if is_number or any(repeats[key] >= fewest for key in keys):
                contents.leave_out_of_margin(part.text)
            else:
                kept.append(part)
        if page.has_unread or not kept:
            troubles[_UNREAD if kept else _EMPTY].append(str(page.number))
        downwards = sorted(kept, key=lambda part: part.box.top)
        is_in_columns = any(
            upper.box.bottom > lower.box.middle for upper, lower in pairwise(downwards)
        )
        if is_in_columns or any(isinstance(part, Line) and part.has_gutter for part in kept):
            troubles[_COLUMNS].append(str(page.number))
        body += kept if is_in_columns else downwards  # Files store one column after another.

    text = "".join(part.text for part in body)
    if not any(map(str.isalnum, text)) or text.count(UNKNOWN) > _MOST_UNKNOWN * len(text):
        raise InputError(
            "the PDF holds no text that can be read, so it may be a scan or a photograph; "
            "use the original document, or run text recognition on it first"
        )
    contents.blocks = list(blocks_of(body))
    for trouble, numbers in troubles.items():
        if numbers:
            noun = "page" if len(numbers) == 1 else "pages"
            contents.warnings.append(trouble.format(f"{noun} {listed(numbers)}"))
    return contents


def _margin_keys(part: Line | Grid) -> set[tuple[str, int]]:
    """Alike on two pages if the text is at one height, and differs at most by a rising number."""
    page, text = part.page, part.text
    is_in_body = page.box.top + _MARGIN < part.box.middle < page.box.bottom - _MARGIN
    if is_in_body or text.endswith(":") or is_verdict(text):
        return set()
    texts = {text}
    for number in re.finditer(r"(?<![\w.])\d{1,3}(?![\w.)])", text[:300]):
        offset = int(number[0]) - page.number
        texts.add(f"{text[: number.start()]}<page {offset:+}>{text[number.end() :]}")
    return {(each, round(part.box.top / 4)) for each in texts}
