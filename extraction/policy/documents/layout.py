"""The blocks of a policy in text or Markdown.

Many policies are pasted from a word processor, so this goes by how lines look: their bullets and
numbers, their indents, and whether they were wrapped.
"""

import re
from collections.abc import Iterator
from itertools import groupby

from extraction.policy.documents.blocks import Block, heading, typed
from extraction.policy.documents.footnotes import NOTE
from extraction.policy.documents.markdown import Line, lines_in, plain, without_notes
from extraction.policy.documents.roles import ENDED, LEFT_OPEN, awaits_number, directs, is_order
from extraction.policy.documents.tables import table
from rulebase.language.sentence_ends import RULE_ABBREVIATION

_UNSPACED_HEADING = re.compile(r"#{1,6}(?=[A-Z])")
_LINE_ACROSS = re.compile(r"[-=*_|:+ ]{3,}")
_ADMONITION = re.compile(r"!!! (\w+)(?: \"(.+)\")?")
_BOLD = re.compile(r"(?:\S+ )??(\*\*|__)[^*_]+\1:?")
_OPENS_SENTENCE = re.compile(
    r"(?:If|When|The|An?|Any|All|Every|No|Only|Patients|Replies|Responses|You|This|For)\b"
)
_NARROWEST_WRAP = 40


def blocks_in(text: str) -> list[Block]:
    text = without_notes(text)
    width = _width_of_wrapping(text)
    lines = _with_pasted_tables([_by_its_looks(line) for line in lines_in(text)])
    blocks: list[Block] = []
    rows: list[list[str]] = []
    is_headed = False
    previous = ""  # the line before, if the next could carry on from it
    for line in [*lines, Line("gap")]:
        if line.kind == "row":
            rows.append([plain(cell) for cell in line.cells])
        elif line.kind == "underline" and rows:
            is_headed = is_headed or len(rows) == 1
        elif rows:
            blocks += table(rows, is_headed)
            rows = []
            is_headed = False

        if line.kind == "text":
            _add_text(blocks, line, previous, width)
        elif line.kind == "code":
            blocks.append(Block("code", line.words))
        elif line.kind == "heading":
            blocks.append(heading(plain(line.words), line.level))
        elif line.kind == "underline" and previous:
            is_title = blocks[-1].kind == "paragraph" and not ENDED.search(previous)
            if is_title:
                blocks[-1] = heading(blocks[-1].text, line.level or 2)
        previous = line.written.rstrip()
    for block in blocks:
        if block.kind != "code":
            block.text = plain(block.text)  # Emphasis can run from one line to the next.
    return blocks


def _width_of_wrapping(text: str) -> int:
    """If no line plainly carries on a sentence, the text was not wrapped and no line is full."""
    is_wrapped = re.search(r"[^\s.:]\n *[a-z]{2}", text)
    return max(map(len, text.split("\n"))) if is_wrapped else 2 * len(text)


def _by_its_looks(line: Line) -> Line:
    """What is not quite Markdown: "#Title", a row with no table, or a line drawn across."""
    if line.kind != "text":
        return line
    if not line.words:
        return Line("gap")
    if _LINE_ACROSS.fullmatch(line.words):
        return Line("underline")
    if hashes := _UNSPACED_HEADING.match(line.words):
        return Line("heading", line.words.strip("# "), level=len(hashes[0]))
    if line.words.startswith("|"):
        return Line("row", cells=tuple(line.words[1:].removesuffix("|").split("|")))
    if note := _ADMONITION.fullmatch(line.words):
        return Line("text", f"- {note[2] or note[1]}:", line.written + ":")
    return line


def _with_pasted_tables(lines: list[Line]) -> Iterator[Line]:
    """A table pasted from a word processor has a tab between its cells."""
    for has_tabs, group in groupby(lines, lambda line: "\t" in typed(line.words).text):
        run = list(group)
        if has_tabs and len(run) > 1:
            yield from (Line("row", cells=tuple(line.written.split("\t"))) for line in run)
        else:
            yield from run


def _add_text(blocks: list[Block], line: Line, previous: str, width: int) -> None:
    words = plain(line.words)
    indent = len(line.written) - len(line.written.lstrip())
    bold = _BOLD.fullmatch(line.words)
    block = typed(words, indent)
    block.is_bold = bool(bold) and (bool(block.marker) or line.words[0] in "*_")
    if block.marker and awaits_number(previous, words):
        blocks[-1].text += " " + words
    elif block.marker:
        blocks.append(block)
    elif previous and not block.is_bold and _continues(previous, words, blocks[-1], indent, width):
        blocks[-1].text += " " + words
    elif previous and indent and (indent > blocks[-1].indent or blocks[-1].kind == "item"):
        blocks.append(Block("item", words, indent))
    else:
        blocks.append(Block("paragraph", words, indent, is_bold=block.is_bold))


def _continues(previous: str, words: str, block: Block, indent: int, width: int) -> bool:
    """Whether a line carries on the last. A file may equally hold one unpunctuated rule a line."""
    if not words or previous.endswith((":", "|")) or NOTE.match(words):
        return False
    if words[0].isupper() and (block.is_bold or block.text.isupper() or is_order(words)):
        return bool(LEFT_OPEN.search(previous[-12:]))
    ending = previous[-12:]
    hangs_under_item = block.marker and indent > block.indent
    if LEFT_OPEN.search(ending) or hangs_under_item:
        return True
    if ENDED.search(previous[-5:]):
        return bool(RULE_ABBREVIATION.search(ending[:-1]))
    first = words.split()[0]
    starts_like_the_last = block.text.startswith(first + " ")
    if is_order(words) or _OPENS_SENTENCE.match(words) or starts_like_the_last:
        ends_a_sentence = words[0].islower() and bool(ENDED.search(words))
        return ends_a_sentence and len(previous) >= _NARROWEST_WRAP
    if block.kind == "item" and not block.marker:
        return False
    had_no_room = len(previous) + len(first) >= max(width, _NARROWEST_WRAP)
    ends_a_long_rule = (
        directs(block.text) and ENDED.search(words) and len(previous) >= _NARROWEST_WRAP
    )
    if not words[0].isupper():
        return True
    return bool(had_no_room or ends_a_long_rule) and not previous.endswith(")")
