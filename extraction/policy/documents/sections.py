"""Nesting a document's blocks: each heading holds its section, and each lead-in its list.

Many headings are only typed to look like one, so those are found first.
"""

import re
from itertools import pairwise

from extraction.policy.documents import roles
from extraction.policy.documents.blocks import Block
from extraction.policy.documents.footnotes import with_notes_in_place
from rulebase.errors import InputError

CONDITIONAL = re.compile(r"(?:if|when|whenever|where)\b", re.IGNORECASE)
_FIRST_NUMBER = re.compile(r"\(?[1aAiI][.)]?")
_SECTION_NUMBER = re.compile(
    r"(?:(?:section|part|appendix|class) \w{1,4}: |\d{1,2} )", re.IGNORECASE
)
_CAPTION = re.compile(r"table \w{1,4}(?:\.\d+)?[:.]? ", re.IGNORECASE)
# These head only what follows directly, so any other heading ends them.
_MINOR_LOOKS = ("label", "examples", "caption", "band")
_DEEPEST = 40


def nested(blocks: list[Block]) -> list[Block]:
    blocks = [block for block in with_notes_in_place(blocks) if block.text or block.cells]
    _find_headings(blocks)
    top: list[Block] = []
    above: list[Block] = []
    for block in blocks:
        del above[_rank_among(above, block) :]
        while above and not _holds(above[-1], block):
            above.pop()
        if len(above) > _DEEPEST:
            raise InputError("the policy's headings and lists are nested too deeply")
        siblings = above[-1].items if above else top
        siblings.append(block)
        above.append(block)
    return top


def _find_headings(blocks: list[Block]) -> None:
    previous = None
    for block, following in pairwise(blocks):
        if look := _heading_look(previous, block, following):
            block.kind = "heading"
            block.look = look
        previous = block
    # Of two like headings with nothing between them, the first stands over the second.
    for block, following in pairwise(blocks):
        if block.look and block.look == following.look:
            block.look = f"outer {block.look}"
    if len(blocks) > 1 and blocks[0].level and blocks[0].level >= blocks[1].level > 0:
        blocks[0].level = -1  # the document's title


def _heading_look(previous: Block | None, block: Block, following: Block) -> str:
    """Empty unless the block is typed as a heading."""
    text = block.text
    if _is_caption(block, following):
        return "caption"
    if not _may_head(block, following) or not _is_worded_as_heading(block, following):
        return ""
    is_listed = _are_listed_together(block, following, previous)
    if roles.EXAMPLES_HEADING.match(text) and not block.marker:
        return "examples"
    if block.is_bold or (text.isupper() and not is_listed):
        return f"{'capitals' if text.isupper() else 'bold'} {block.size} {block.shape}"
    if not block.marker and text.endswith(":"):
        return "label"
    if not block.marker and _names_group_for(block, following):
        return "plain"
    if is_listed or not _without_number(text)[0].isupper():
        return ""
    if block.marker:
        return block.shape
    if _SECTION_NUMBER.match(text):
        return "section"
    # A short line alone could as well be a rule, so it must stand before something longer.
    is_before_bare_line = following.kind == "paragraph" and roles.is_title(following.text, 99)
    opens_a_section = following.text.endswith(":") or not is_before_bare_line
    return "plain" if opens_a_section and roles.is_title(text, 6) and "(" not in text else ""


def _is_caption(block: Block, following: Block) -> bool:
    """Such as "Table 1: Adults", which says whom every row is about."""
    is_over_table = block.kind == "paragraph" and following.kind == "row"
    return is_over_table and bool(_CAPTION.match(block.text)) and not roles.directs(block.text)


def _may_head(block: Block, following: Block) -> bool:
    is_numbered = block.kind == "item" and any(map(str.isalnum, block.marker))
    if not (block.kind == "paragraph" or is_numbered) or following.level:
        return False
    is_qualified = roles.hangs_on(following.text, "") and not block.is_bold
    is_definition = roles.defined_name(block.text, is_among_definitions=False)
    return not (is_qualified or is_definition or roles.hangs_on(block.text, ""))


def _is_worded_as_heading(block: Block, following: Block) -> bool:
    text = block.text
    is_label = text.endswith(":") and not block.marker and not roles.directs(text)
    if (is_label and following.kind == "paragraph") or _names_group_for(block, following):
        return True
    return roles.is_title(_without_number(text)) and not CONDITIONAL.match(text)


def _names_group_for(block: Block, following: Block) -> bool:
    is_before_rule = following.kind == "paragraph" and roles.is_order(following.text)
    return is_before_rule and roles.is_only_a_group(block.text)


def _without_number(title: str) -> str:
    number = _SECTION_NUMBER.match(title)
    return title[number.end() :] if number else title


def _are_listed_together(block: Block, following: Block, previous: Block | None) -> bool:
    """Whether it is one of a run of short items or lines, and so heads nothing."""

    def is_like(other: Block) -> bool:
        return (other.kind, other.shape, other.indent) == (block.kind, block.shape, block.indent)

    if block.marker and is_like(following) and not _FIRST_NUMBER.fullmatch(following.marker):
        return True
    if previous is None:
        return False
    is_introduced = previous.kind != "heading" and previous.text.endswith(":")
    is_unended = not roles.ENDED.search(previous.text) and not roles.LABEL.match(previous.text)
    return is_introduced or (is_like(previous) and is_unended and not block.text.isupper())


def _rank_among(above: list[Block], block: Block) -> int:
    """How many of the open blocks can still stand over this one."""
    for depth, other in enumerate(above):
        if other.kind == "heading" and _ends_section(other, block):
            return depth
    return len(above)


def _ends_section(heading: Block, block: Block) -> bool:
    if block.level:
        return not heading.level or heading.level >= block.level
    if block.look:
        if 0 < heading.size < block.size:
            return True
        is_minor = block.look.endswith(_MINOR_LOOKS)
        return heading.look == block.look or (heading.look in _MINOR_LOOKS and not is_minor)
    if heading.look == "examples" and roles.is_verdict(block.text):
        return True
    # "3. Block jokes" ends "2. Adults", unless it belongs to a list under that heading.
    if not block.marker or (heading.look, heading.indent) != (block.shape, block.indent):
        return False
    return not _FIRST_NUMBER.fullmatch(block.marker) and not _has_list_like(heading, block)


def _has_list_like(heading: Block, item: Block) -> bool:
    last = heading
    while last.items:
        last = last.items[-1]
        if (last.shape, last.indent) == (item.shape, item.indent):
            return True
    return False


def _holds(parent: Block, block: Block) -> bool:
    if parent.kind == "heading":
        # A label that opens a list or a table heads nothing after it.
        opens_list = parent.items and parent.items[0].kind in ("item", "row")
        if parent.look in _MINOR_LOOKS and opens_list and block.kind == "paragraph":
            return block.indent > parent.indent or roles.hangs_on(block.text, "")
        return not (parent.look == "examples" and block.look and parent.items)
    if block.kind == "heading" or parent.kind in ("code", "row"):
        return block.look in ("caption", "band") and parent.text.endswith(":")
    if parent.kind == "item" and block.indent > parent.indent:
        return True
    is_introducing = parent.text.endswith(":")
    if block.kind == "item":
        if parent.kind == "paragraph":
            return True
        is_numbered_under = block.marker.startswith(parent.marker.rstrip(".") + ".")
        is_other_list = block.shape != parent.shape and block.indent == parent.indent
        return is_other_list and (is_introducing or is_numbered_under)
    if block.kind == "paragraph" and is_introducing:
        return _continues_unmarked_list(parent, block)
    return block.kind == "row" and is_introducing


def _continues_unmarked_list(parent: Block, block: Block) -> bool:
    """A list whose bullets were lost, as they often are in pasting."""
    if not parent.items:
        return not block.text.endswith(":")
    last = parent.items[-1]
    if last.kind != "paragraph" or roles.directs(block.text) or block.text.endswith(":"):
        return False
    return not roles.ENDED.search(last.text) or block.text[0].islower()
