"""The blocks of a Word document, as it reads with its tracked changes accepted.

python-docx's own `paragraphs` and `text` pass over insertions, content controls and text boxes
without a word, so this walks its elements.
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
from extraction.policy.documents.word.formatting import Element, Formatting, value
from extraction.policy.documents.word.package import opened, parts_of
from rulebase.errors import InputError

_WARNINGS = {
    "w:ins w:del w:moveTo": "The file's tracked changes were read as if they were all accepted.",
    "pic:pic dgm:relIds c:chart w:object w:altChunk w:commentReference": "Pictures, diagrams, "
    "comments and embedded files were not read. Check that none holds a rule.",
    "w:txbxContent": "Each text box was read after the paragraph that it is attached to. "
    "Check which heading it belongs under.",
}
# Older programs are given a second copy of each text box.
_FALLBACK = "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
_LEFT_OUT = {qn("w:del"), qn("w:moveFrom"), _FALLBACK}
_SIGNS = {"tab": " ", "ptab": " ", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
_UNDERLINED = str.maketrans("<>", "≤≥")
_LONGEST_HEADING = 15  # words


def word_contents(file: bytes) -> Contents:
    try:
        return _Reader(opened(file)).contents()
    except InputError:
        raise
    except Exception:  # A damaged file can raise nearly anything.
        raise InputError(
            "the Word file is damaged or of another kind; open it in Word and save it as .docx"
        ) from None


def _within(element: Element, *names: str) -> Iterator[Element]:
    """The outermost elements with these names, whatever wraps them."""
    tags = [qn(name) for name in names]
    for each in element:
        if each.tag in tags:
            yield each
        elif each.tag not in _LEFT_OUT and not value(each, "w:sdtPr/w:showingPlcHdr"):
            yield from _within(each, *names)


class _Reader:
    def __init__(self, document: Document) -> None:
        self._document = document
        self._formatting = Formatting(document)
        parts = parts_of(document, RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
        self._notes = {
            (f"{note.tag}Reference", note.get(qn("w:id"))): note for part in parts for note in part
        }
        self._warnings = [
            warning
            for tags, warning in _WARNINGS.items()
            if next(document.element.iter(*map(qn, tags.split())), None) is not None
        ]
        self._pieces = 0

    def contents(self) -> Contents:
        blocks = list(self._blocks(self._document.element))
        if not any(any(block.texts) for block in blocks):
            raise InputError("the Word file holds no text; text in pictures cannot be read")
        contents = Contents(blocks, list(dict.fromkeys(self._warnings)))
        for part in parts_of(self._document, RELATIONSHIP_TYPE.HEADER, RELATIONSHIP_TYPE.FOOTER):
            contents.leave_out_of_margin(_run_on(list(self._blocks(part))))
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
            elif not self._formatting.setting(element, "w:name").lower().startswith("toc "):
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
        indent = self._formatting.indent(paragraph)
        first = Block("item", lines[0], indent, marker) if marker else typed(lines[0], indent)
        if worded := [run for run, text in runs if any(map(str.isalpha, text))]:
            first.is_bold = all(self._formatting.is_on(run, "w:rPr/w:b") for run in worded)
            first.size = round(float(self._formatting.setting(worded[0], "w:rPr/w:sz") or 0))
        yield first
        yield from (typed(line, indent + bool(marker)) for line in lines[1:])

    def _text_of(self, run: Element) -> str:
        self._count()
        text = "".join(map(self._characters_of, run))
        unseen = ("w:rPr/w:vanish", "w:rPr/w:strike", "w:rPr/w:dstrike")
        if text.strip() and any(self._formatting.is_on(run, each) for each in unseen):
            self._warnings.append("Text that is hidden or struck through was left out.")
            return ""
        if value(run, "w:rPr/w:vertAlign") == "superscript":
            return text.translate(RAISED)  # Otherwise 10⁹ would be 109.
        if text.strip() in ("<", ">") and self._formatting.is_on(run, "w:rPr/w:u"):
            return text.translate(_UNDERLINED)
        return text

    def _characters_of(self, element: Element) -> str:
        name = str(element.tag).rpartition("}")[2]
        if name == "t":
            return str(element.text or "").replace("\n", " ")
        if name == "sym":
            code = int(element.get(qn("w:char"), "0"), 16) & 0xFF
            return chr(0xF000 + code) if element.get(qn("w:font")) == "Symbol" else UNKNOWN
        # Each note is taken once, so one that refers to itself cannot go round for ever.
        note = self._notes.pop((element.tag, element.get(qn("w:id"))), None)
        return _SIGNS.get(name, "") if note is None else bracketed(_run_on([*self._blocks(note)]))

    def _table(self, element: Element) -> Iterator[Block]:
        rows = [(row, list(_within(row, "w:tc"))) for row in _within(element, "w:tr")]
        if all(len(cells) <= 1 for _, cells in rows):  # a box around ordinary text
            yield from self._blocks(element)
            return
        grid: list[list[str]] = []
        is_bold = True
        for row, cells in rows:
            self._count(abs(row.grid_before) + sum(abs(cell.grid_span) for cell in cells))
            texts = [""] * row.grid_before
            for cell in cells:
                blocks = list(self._blocks(cell))
                is_bold = is_bold and (bool(grid) or all(block.is_bold for block in blocks))
                above = grid[-1][len(texts) :][:1] if grid and cell.vMerge == "continue" else []
                texts += [run_on([*above, _run_on(blocks)])] * max(cell.grid_span, 1)
            grid.append(texts)
        yield from table(grid, is_bold or self._formatting.is_on(rows[0][0], "w:trPr/w:tblHeader"))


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
