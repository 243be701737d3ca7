"""Finding page headers, footers and numbers."""

import re
from collections import Counter

from extraction.policy.documents.footnotes import NOTE
from extraction.policy.documents.pdf.grids import Grid
from extraction.policy.documents.pdf.lines import Line
from extraction.policy.documents.pdf.pages import Page
from extraction.policy.documents.roles import is_verdict

# Points from the page's top or bottom.
_MARGIN = 95
_EDGE = 52
_PAGE_NUMBER = re.compile(r"[-– ]*(?:page )?\d{1,3}(?: ?(?:of|/) ?\d{1,3})?[-– ]*", re.IGNORECASE)


class Margins:
    def __init__(self, pages: list[tuple[Page, list[Line | Grid]]], body_size: float) -> None:
        self._body_size = body_size
        # Odd and even pages may differ, and the first may have none.
        self._fewest_repeats = max(2, len(pages) // 3)
        self._repeats = Counter(
            key for page, parts in pages for part in parts for key in _keys(page, part)
        )

    def hold(self, page: Page, part: Line | Grid) -> bool:
        if any(self._repeats[key] >= self._fewest_repeats for key in _keys(page, part)):
            return True
        if isinstance(part, Grid) or NOTE.match(part.text):
            return False
        depth = _depth(page, part)
        is_small_print = depth < _EDGE and part.size < 0.9 * self._body_size
        return is_small_print or (depth < _MARGIN and _is_page_number(page, part.text))


def _is_page_number(page: Page, text: str) -> bool:
    """A number alone may be the end of a rule, unless it is this page's."""
    return text == str(page.number) if text.isdigit() else bool(_PAGE_NUMBER.fullmatch(text))


def _depth(page: Page, part: Line | Grid) -> float:
    down = part.box.middle - page.top
    return min(down, page.height - down)


def _keys(page: Page, part: Line | Grid) -> set[tuple[str, int]]:
    """Alike on two pages if the text is at one height, and differs at most by a rising number."""
    text = part.text
    if _depth(page, part) > _MARGIN or text.endswith(":") or is_verdict(text):
        return set()
    texts = {text}
    for number in re.finditer(r"(?<![\w.])\d{1,3}(?![\w.)])", text[:300]):
        offset = int(number[0]) - page.number
        texts.add(f"{text[: number.start()]}<page {offset:+}>{text[number.end() :]}")
    return {(each, round(part.box.top / 4)) for each in texts}
