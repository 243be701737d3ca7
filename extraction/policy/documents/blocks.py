"""What every kind of file is read into: a flat run of blocks, which `sections` then nests."""

import re
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from extraction.policy.documents import roles

MARKER = re.compile(
    r"[-*+–—o]\s+(?:\[[ xX]\]\s+)?"  # a dash, perhaps with a box to tick
    r"|[•◦▪▫■●○‣⁃·➢►✓\uf020-\uf0ff]\s*"  # Word's own bullets are private characters
    r"|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})\)\s*"  # (a)
    r"|(?:\d{1,3}(?:\.\d{1,3})*|[a-z]|[ivx]{1,4})\.\s+"  # iv.
    r"|(?:[A-Z]\d{0,2}|[IVX]{2,4})\.\s+(?![a-z])"  # B2., but not "C. difficile"
    r"|\d{1,3}\.(?=[A-Z])"  # 1.Block
    r"|\d{1,3}(?:\t| ?[-–:] )\s*(?=[A-Z])"  # 1 - Block, but not "12 - 17 years"
    r"|\d{1,3}(?:\.\d{1,3})+\s+(?=[A-Z](?:[a-z]|[A-Z]{2}| ))"  # 1.2 Block
    r"|(?:[Rr]ule |RULE |R)\d{1,3}\s?[.:)–-]\s*"
)
_DIGITS = re.compile(r"\d")
_MOST_WARNINGS = 20
_PARTED = re.compile(r"(?:[.,;:!?][\"”’')]{0,2}| and| or)\Z")


class Cell(NamedTuple):
    heading: str
    text: str


@dataclass
class Block:
    kind: Literal["paragraph", "heading", "item", "row", "code"]
    text: str = ""
    indent: int = 0
    marker: str = ""  # an item's bullet or number
    level: int = 0  # of a heading that the file marks as one; 1 is outermost
    look: str = ""  # of any other heading: those that look alike are of one rank
    is_bold: bool = False
    size: int = 0  # of its letters, where the file says
    cells: list[Cell] = field(default_factory=list)
    items: list["Block"] = field(default_factory=list)  # whatever stands under it

    @property
    def texts(self) -> list[str]:
        return [self.text, *(text for cell in self.cells for text in cell)]

    @property
    def on_one_line(self) -> str:
        """With all that is under it."""
        own = self.text or ", ".join(": ".join(filter(None, cell)) for cell in self.cells)
        return run_on([own, *(item.on_one_line for item in self.items)])

    @property
    def shape(self) -> str:
        """The same for the items of one list: "1." stands for "2." too."""
        return re.sub(r"\d+", "1", re.sub(r"[a-z]+", "a", re.sub(r"[A-Z]+", "A", self.marker)))


@dataclass
class Contents:
    blocks: list[Block]
    warnings: list[str] = field(default_factory=list)  # what was not read, for a clinician

    def leave_out_of_margin(self, text: str) -> None:
        """A page's header or footer is reported if it might be a rule or a rule's condition."""
        warning = f"A page header or footer was left out: “{text[:200]}”."
        may_matter = roles.directs(text) or roles.names_a_group(text)
        is_reported = any(
            _DIGITS.sub("", each) == _DIGITS.sub("", warning) for each in self.warnings
        )
        if may_matter and not is_reported and len(self.warnings) < _MOST_WARNINGS:
            self.warnings.append(warning)


def typed(words: str, indent: int = 0, is_bold: bool = False) -> Block:
    """A paragraph, or an item if it starts with a bullet or number."""
    marker = MARKER.match(words)
    if not marker:
        return Block("paragraph", words, indent, is_bold=is_bold)
    return Block("item", words[marker.end() :], indent, marker[0].strip(), is_bold=is_bold)


def heading(words: str, level: int) -> Block:
    return Block("heading", typed(words).text, level=level)


def run_on(parts: list[str]) -> str:
    """Several items as one line, with a semicolon wherever nothing else would part them."""
    line: list[str] = []
    for part in filter(None, parts):
        if line and not _PARTED.search(line[-1][-4:]):
            line[-1] += ";"
        line.append(part)
    return " ".join(line)
