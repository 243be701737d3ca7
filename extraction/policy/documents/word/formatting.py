"""How a paragraph looks. Word spreads that over the paragraph, its list and a chain of styles."""

import re
from collections import Counter
from collections.abc import Iterator
from string import ascii_lowercase
from typing import Any

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import nsmap, qn

from extraction.policy.documents.word.package import parts_of

Element = Any  # lxml has no types

_BODY_TEXT = 9  # the outline level of what is no heading
_MOST_STYLES_IN_A_CHAIN = 10


def value(element: Element, path: str, attribute: str = "w:val") -> str:
    """Empty if it is not there. A switch such as bold needs no value to be on."""
    found = None if element is None else element.find(path, nsmap)
    unsaid = "on" if attribute == "w:val" else ""
    return "" if found is None else str(found.get(qn(attribute), unsaid))


class Formatting:
    def __init__(self, document: Document) -> None:
        parts = list(parts_of(document, RELATIONSHIP_TYPE.STYLES, RELATIONSHIP_TYPE.NUMBERING))

        def by_id(tag: str, key: str) -> dict[str, Element]:
            return {each.get(qn(key)): each for part in parts for each in part.findall(tag, nsmap)}

        self._styles = by_id("w:style", "w:styleId")
        self._lists = by_id("w:num", "w:numId")
        self._list_kinds = by_id("w:abstractNum", "w:abstractNumId")
        self._counts: Counter[tuple[str, int]] = Counter()

    def setting(self, element: Element, path: str) -> str:
        """A paragraph's or a run's own, or else that of its styles."""
        return next(filter(None, (value(each, path) for each in self._with_styles(element))), "")

    def is_on(self, element: Element, path: str) -> bool:
        return self.setting(element, path) not in ("", "0", "false", "none")

    def heading_level(self, paragraph: Element) -> int:
        """1 for the title, 2 for "Heading 1" and so on; 0 if it is no heading."""
        if named := re.fullmatch(r"(?i)title|heading (\d)", self.setting(paragraph, "w:name")):
            return int(named[1] or 0) + 1
        outline = int(self.setting(paragraph, "w:pPr/w:outlineLvl") or _BODY_TEXT)
        return outline + 2 if outline < _BODY_TEXT else 0

    def indent(self, paragraph: Element) -> int:
        """Where its first line starts, in twentieths of a point. Only the order matters."""
        _, depth, level = self._place_in_list(paragraph)
        for holder in (paragraph, level, *self._with_styles(paragraph)):
            left, start, hanging = (
                value(holder, "w:pPr/w:ind", f"w:{side}") for side in ("left", "start", "hanging")
            )
            if left or start:
                return round(float(left or start) - float(hanging or 0)) + depth
        return depth

    def next_marker(self, paragraph: Element) -> str:
        """Its bullet or number. Ask once for each paragraph, in order."""
        name, depth, level = self._place_in_list(paragraph)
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
        name = self.setting(paragraph, "w:pPr/w:numPr/w:numId")
        depth = max(int(self.setting(paragraph, "w:pPr/w:numPr/w:ilvl") or 0), 0)
        kind = self._list_kinds.get(value(self._lists.get(name), "w:abstractNumId"))
        return name, depth, None if kind is None else kind.find(f"w:lvl[@w:ilvl='{depth}']", nsmap)

    def _with_styles(self, element: Element) -> Iterator[Element]:
        yield element
        paragraph = (
            element if element.tag == qn("w:p") else next(element.iterancestors(qn("w:p")), None)
        )
        for name in (value(element, "w:rPr/w:rStyle"), value(paragraph, "w:pPr/w:pStyle")):
            for _ in range(_MOST_STYLES_IN_A_CHAIN):
                if name not in self._styles:
                    break
                yield self._styles[name]
                name = value(self._styles[name], "w:basedOn")
