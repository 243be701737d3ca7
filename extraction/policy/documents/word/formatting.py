"""How a paragraph looks. Word spreads that over the paragraph, its list and a chain of styles."""

import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn
from docx.oxml.parser import parse_xml

Element = Any  # lxml has no types

_BODY_TEXT = 9  # the outline level of what is no heading
_MOST_STYLES_IN_A_CHAIN = 10


def child(element: Element, path: str) -> Element:
    return None if element is None else element.find(path, nsmap)


def value(element: Element, path: str, attribute: str = "w:val") -> str:
    found = child(element, path)
    return "" if found is None else str(found.get(qn(attribute), ""))


def number(text: str, default: int = 0) -> int:
    return int(text) if re.fullmatch(r"-?[0-9]{1,9}", text) else default


def is_on(element: Element, path: str) -> bool:
    return child(element, path) is not None and value(element, path) not in ("0", "false", "none")


def parts_of(document: Document, relationship: str) -> Iterator[Element]:
    for related in document.part.rels.values():
        if related.reltype == relationship and not related.is_external:
            yield parse_xml(related.target_part.blob)


def by_id(document: Document, relationship: str, tag: str, key: str) -> dict[str, Element]:
    parts = parts_of(document, relationship)
    return {each.get(qn(key)): each for part in parts for each in part.findall(tag, nsmap)}


class Formatting:
    def __init__(self, document: Document) -> None:
        numbering = RELATIONSHIP_TYPE.NUMBERING
        self._styles = by_id(document, RELATIONSHIP_TYPE.STYLES, "w:style", "w:styleId")
        self._lists = by_id(document, numbering, "w:num", "w:numId")
        self._list_kinds = by_id(document, numbering, "w:abstractNum", "w:abstractNumId")
        self._counts: Counter[tuple[str, int]] = Counter()

    def style_name(self, paragraph: Element) -> str:
        return value(self._styles.get(value(paragraph, "w:pPr/w:pStyle")), "w:name").lower()

    def heading_level(self, paragraph: Element) -> int:
        """1 for the title, 2 for "Heading 1" and so on; 0 if it is no heading."""
        name = self.style_name(paragraph)
        if name == "title":
            return 1
        if numbered := re.fullmatch(r"heading ([1-9])", name):
            return int(numbered[1]) + 1
        outline = number(self._inherited(paragraph, "w:pPr/w:outlineLvl"), _BODY_TEXT)
        return outline + 2 if 0 <= outline < _BODY_TEXT else 0

    def is_set(self, run: Element, setting: str) -> bool:
        """Whether a run of text is bold, hidden and so on."""
        path = f"w:rPr/{setting}"
        return is_on(self._deciding(run, path), path)

    def size(self, run: Element) -> int:
        return number(value(self._deciding(run, "w:rPr/w:sz"), "w:rPr/w:sz"))

    def indent(self, paragraph: Element) -> int:
        """Where its first line starts, in twentieths of a point. Only the order matters."""
        _, depth, level = self._place_in_list(paragraph)
        for holder in (paragraph, level, *self._chain(value(paragraph, "w:pPr/w:pStyle"))):
            if left := value(holder, "w:pPr/w:ind", "w:left") or value(
                holder, "w:pPr/w:ind", "w:start"
            ):
                return number(left) - number(value(holder, "w:pPr/w:ind", "w:hanging")) + depth
        return depth

    def next_marker(self, paragraph: Element) -> str:
        """Its bullet or number. Ask once for each paragraph, in order."""
        name, depth, level = self._place_in_list(paragraph)
        if level is None:
            return ""
        style = value(level, "w:numFmt")
        if style == "bullet":
            return "•"
        self._counts[name, depth] += 1
        for deeper in range(depth + 1, _BODY_TEXT):
            del self._counts[name, deeper]

        def counted(slot: re.Match[str]) -> str:
            count = self._counts[name, int(slot[1]) - 1] or 1
            return str(count) if style.startswith("decimal") else ascii_lowercase[(count - 1) % 26]

        return re.sub(r"%(\d)", counted, value(level, "w:lvlText")[:100]).strip()

    def _place_in_list(self, paragraph: Element) -> tuple[str, int, Element]:
        name = self._inherited(paragraph, "w:pPr/w:numPr/w:numId")
        depth = max(number(self._inherited(paragraph, "w:pPr/w:numPr/w:ilvl")), 0)
        kind = self._list_kinds.get(value(self._lists.get(name), "w:abstractNumId"))
        return name, depth, child(kind, f"w:lvl[@w:ilvl='{depth}']")

    def _inherited(self, paragraph: Element, path: str) -> str:
        holders = (paragraph, *self._chain(value(paragraph, "w:pPr/w:pStyle")))
        return next(filter(None, (value(holder, path) for holder in holders)), "")

    def _deciding(self, run: Element, path: str) -> Element:
        paragraph = next(run.iterancestors(qn("w:p")), None)
        holders = (
            run,
            *self._chain(value(run, "w:rPr/w:rStyle")),
            *self._chain(value(paragraph, "w:pPr/w:pStyle")),
        )
        return next((holder for holder in holders if child(holder, path) is not None), None)

    def _chain(self, name: str) -> list[Element]:
        styles: list[Element] = []
        while name in self._styles and len(styles) < _MOST_STYLES_IN_A_CHAIN:
            styles.append(self._styles[name])
            name = value(styles[-1], "w:basedOn")
        return styles
