"""The blocks of a Word document, as it reads with its tracked changes accepted.

python-docx's own `paragraphs` and `text` pass over insertions, content controls and text boxes
without a word, so this walks the XML.
"""

import re
from collections.abc import Iterator

from docx.document import Document
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn

from extraction.policy import limits
from extraction.policy.documents import roles
from extraction.policy.documents.blocks import MARKER, Block, Contents, heading, run_on, typed
from extraction.policy.documents.characters import RAISED, UNKNOWN, one_line
from extraction.policy.documents.footnotes import bracketed
from extraction.policy.documents.tables import table
from extraction.policy.documents.word.formatting import (
    Element,
    Formatting,
    by_id,
    child,
    is_on,
    number,
    parts_of,
    value,
)
from extraction.policy.documents.word.package import DAMAGED, opened
from rulebase.errors import InputError

_TRACKED = "The file has tracked changes. It was read as if they were all accepted."
_PICTURES = "Pictures, diagrams and embedded files were not read. Check that none holds a rule."
_WARNINGS = {
    **dict.fromkeys(["w:ins", "w:del", "w:moveFrom", "w:moveTo"], _TRACKED),
    **dict.fromkeys(["pic:pic", "dgm:relIds", "c:chart", "w:object", "w:altChunk"], _PICTURES),
    "w:commentReference": "Comments in the margin were not read.",
    "w:txbxContent": "Each text box was read after the paragraph that it is attached to. "
    "Check which heading it belongs under.",
}
_UNSEEN_TEXT = "Text that is hidden or struck through was left out."
# Older programs are given a second copy of each text box.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), _FALLBACK}
_SIGNS = {qn("w:tab"): " ", qn("w:ptab"): " ", qn("w:br"): "\n", qn("w:cr"): "\n"}
_SIGNS[qn("w:noBreakHyphen")] = "-"
_UNDERLINED = {"<": "≤", ">": "≥"}
_WIDEST_TABLE = 63  # Word's own limit
_LONGEST_HEADING = 15  # words


def word_contents(file: bytes) -> Contents:
    document = opened(file)
    try:
        return _Reader(document).contents()
    except (SyntaxError, ValueError, RecursionError):
        raise InputError(DAMAGED) from None


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, whatever wraps them."""
    tags = [qn(name) for name in names]
    for each in element:
        if each.tag in tags:
            yield each
        elif each.tag not in _LEFT_OUT and child(each, "w:sdtPr/w:showingPlcHdr") is None:
            yield from _within(each, *names)


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._formatting = Formatting(document)
        self._notes = {
            qn("w:footnoteReference"): by_id(
                document, RELATIONSHIP_TYPE.FOOTNOTES, "w:footnote", "w:id"
            ),
            qn("w:endnoteReference"): by_id(
                document, RELATIONSHIP_TYPE.ENDNOTES, "w:endnote", "w:id"
            ),
        }
        self._warnings: list[str] = []
        self._pieces = 0

    def contents(self) -> Contents:
        root = self._document.element
        for tag, warning in _WARNINGS.items():
            if next(root.iter(qn(tag)), None) is not None:
                self._warnings.append(warning)
        blocks = list(self._blocks(root))
        if not any(any(block.texts) for block in blocks):
            raise InputError("the Word file holds no text; text in pictures cannot be read")
        contents = Contents(blocks, list(dict.fromkeys(self._warnings)))
        for margin in (RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER):
            for part in parts_of(self._document, margin):
                contents.leave_out_of_margin(self._on_one_line(part))
        return contents

    def _count(self, pieces: int = 1) -> None:
        self._pieces += pieces
        if self._pieces > limits.WORD_PIECES:
            raise InputError(
                f"the Word file has more than {limits.WORD_PIECES:,} paragraphs, cells and runs "
                "of text; read it in parts"
            )

    def _blocks(self, container: Element) -> Iterator[Block]:
        for element in _within(container, "w:p", "w:tbl"):
            self._count()
            if element.tag == qn("w:tbl"):
                yield from self._table(element)
            elif not self._formatting.style_name(element).startswith("toc "):
                yield from self._paragraph(element)
                for box in _within(element, "w:txbxContent"):
                    yield from self._blocks(box)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        runs = [(run, self._text_of(run)) for run in _within(paragraph, "w:r", "m:r")]
        lines = _lines("".join(text for _, text in runs))
        if not lines:
            return
        marker = self._formatting.next_marker(paragraph)
        if re.search(r"[^\W\d]{3}", marker) and not MARKER.fullmatch(marker):
            lines[0] = f"{marker} {lines[0]}"  # as in "Exception 1:"
            marker = ""
        level = self._formatting.heading_level(paragraph)
        # Numbered clauses are often given a heading's style.
        is_clause = lines[0].endswith((".", ":")) and (
            roles.directs(lines[0]) or len(lines[0].split()) > _LONGEST_HEADING
        )
        if level and not is_clause:
            yield heading(" ".join(lines), level)
            return
        worded = [run for run, text in runs if any(map(str.isalpha, text))]
        is_bold = bool(worded) and all(self._formatting.is_set(run, "w:b") for run in worded)
        indent = self._formatting.indent(paragraph)
        first = Block("item", lines[0], indent, marker) if marker else typed(lines[0], indent)
        first.is_bold = is_bold
        first.size = self._formatting.size(worded[0]) if worded else 0
        yield first
        for line in lines[1:]:
            yield typed(line, indent + bool(marker))

    def _text_of(self, run: Element) -> str:
        self._count()
        text = "".join(map(self._characters_of, run))
        if not text.strip():
            return text
        if any(
            self._formatting.is_set(run, each) for each in ("w:vanish", "w:strike", "w:dstrike")
        ):
            self._warnings.append(_UNSEEN_TEXT)
            return ""
        if value(run, "w:rPr/w:vertAlign") == "superscript":
            return text.translate(RAISED)  # Otherwise 10⁹ would be 109.
        if text.strip() in _UNDERLINED and is_on(run, "w:rPr/w:u"):
            return text.replace(text.strip(), _UNDERLINED[text.strip()])
        return text

    def _characters_of(self, element: Element) -> str:
        if element.tag in (qn("w:t"), qn("m:t")):
            return str(element.text or "").replace("\n", " ")
        if element.tag == qn("w:sym"):
            code = int(element.get(qn("w:char"), "0"), 16) & 0xFF
            return chr(0xF000 + code) if element.get(qn("w:font")) == "Symbol" else UNKNOWN
        if element.tag in self._notes:
            # Each note is taken once, so one that refers to itself cannot go round for ever.
            note = self._notes[element.tag].pop(element.get(qn("w:id")), None)
            return "" if note is None else bracketed(self._on_one_line(note))
        return _SIGNS.get(element.tag, "")

    def _on_one_line(self, container: Element) -> str:
        return _run_on(list(self._blocks(container)))

    def _table(self, element: Element) -> Iterator[Block]:
        rows = list(_within(element, "w:tr"))
        cells = [list(_within(row, "w:tc")) for row in rows]
        if all(len(row) <= 1 for row in cells):  # a box around ordinary text
            for row in rows:
                yield from self._blocks(row)
            return
        grid: list[list[str]] = []
        is_headed = is_on(rows[0], "w:trPr/w:tblHeader")
        for row, row_cells in zip(rows, cells, strict=True):
            texts = [""] * min(number(value(row, "w:trPr/w:gridBefore")), _WIDEST_TABLE)
            blocks_in_row = []
            for cell in row_cells:
                blocks = list(self._blocks(cell))
                blocks_in_row += blocks
                text = _run_on(blocks)
                is_merged = child(cell, "w:tcPr/w:vMerge") is not None
                if is_merged and value(cell, "w:tcPr/w:vMerge") != "restart" and grid:
                    above = grid[-1][len(texts) : len(texts) + 1]
                    text = run_on([*above, text])
                span = min(max(number(value(cell, "w:tcPr/w:gridSpan")), 1), _WIDEST_TABLE)
                self._count(span)
                texts += [text] * span
            if not grid and all(block.is_bold for block in blocks_in_row):
                is_headed = True
            grid.append(texts)
        yield from table(grid, is_headed)


def _run_on(blocks: list[Block]) -> str:
    return run_on([block.on_one_line for block in blocks])


def _lines(text: str) -> list[str]:
    """A break inside a paragraph may start a typed item or a new rule, or may only wrap a line."""
    lines: list[str] = []
    for line in filter(None, map(one_line, text.split("\n"))):
        is_new_rule = line[0].isupper() and roles.is_order(line)
        if not lines or MARKER.match(line) or is_new_rule or lines[-1].endswith((".", ":")):
            lines.append(line)
        else:
            lines[-1] += " " + line
    return lines
