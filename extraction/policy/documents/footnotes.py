"""Putting each footnote, in brackets, where its mark stands: it may hold a rule's exception."""

import re
from collections import defaultdict

from extraction.policy.documents.blocks import Block, Cell

_MARKDOWN_MARK = r"\[\^\w{1,30}\]"
_SIGN = r"[⁰¹²³⁴-⁹]{1,3}|[†‡]{1,2}|\*{1,3}"
NOTE = re.compile(rf"(?P<mark>{_MARKDOWN_MARK}(?=:)|{_SIGN}):? ?(?P<note>\w.{{0,1000}})\Z")
# The raised figures in m² and 10⁹ are no marks.
_MARK = re.compile(rf"{_MARKDOWN_MARK}|(?<=\S)(?<![\d/ ]m)(?<!10)(?:{_SIGN})(?!\w)")


def with_notes_in_place(blocks: list[Block]) -> list[Block]:
    """A note that no mark points to stays where it is."""
    kept = []
    marked: dict[str, list[Block]] = defaultdict(list)
    for block in blocks:
        note = NOTE.match(block.text) if block.kind == "paragraph" else None
        if note and note["mark"] in marked:
            for earlier in marked.pop(note["mark"]):
                _replace_marks(earlier, {note["mark"]: bracketed(note["note"])})
            continue
        kept.append(block)
        if block.kind != "code":
            for mark in set(_MARK.findall("\n".join(block.texts))):
                marked[mark].append(block)
    for mark, holders in marked.items():
        if mark.startswith("["):
            for block in holders:
                _replace_marks(block, {mark: ""})
    return kept


def bracketed(note: str) -> str:
    return f" ({note.strip().removesuffix('.')})"


def _replace_marks(block: Block, notes: dict[str, str]) -> None:
    def replaced(text: str) -> str:
        return _MARK.sub(lambda mark: notes.get(mark[0], mark[0]), text).removeprefix(": ")

    block.text = replaced(block.text)
    block.cells = [Cell(replaced(cell.heading), replaced(cell.text)) for cell in block.cells]
