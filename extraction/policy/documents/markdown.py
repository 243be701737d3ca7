"""Taking the Markdown out of a policy, with markdown-it. Plain text comes through as it is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock, blockquote
from markdown_it.tree import SyntaxTreeNode

from extraction.policy import limits
from rulebase.errors import InputError

_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "prompt", "policy")
_DEEPEST_NESTING = 40
_DEEPEST_FENCES = 5
_DEEPEST_BRACKETS = 3  # Each level costs another pass. Deeper brackets stay as text.
# Additions to Markdown that the parser does not know.
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+---\n")
_ANCHOR = re.compile(r"\{#[^{}]{1,200}\}")
# Other tags stay, since a policy may be about them or be laid out with them.
_HTML_COMMENT = re.compile(r"<!--[^<]*-->")
_HTML_STYLING = re.compile(r"</?(?:b|i|u|em|strong)>")
_HTML_BREAK = re.compile(r"</?(?:br|p|li|ul|ol) ?/?>")
_MAY_HAVE_MARKUP = re.compile(r"[*_`\\]|\]\(")
_LONGEST_MARKED_UP = 20_000
_COMPARISON = re.compile(r">[ \t]*[\d=]")


@dataclass(frozen=True)
class Line:
    """`words` still has any list marker and inline markup. `written` is the line in the file."""

    kind: Literal["text", "heading", "row", "code", "underline", "gap"]
    words: str = ""
    written: str = ""
    level: int = 0  # of a heading, or of the one that an underline makes
    cells: tuple[str, ...] = ()


def _quote_unless_comparison(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """A line that starts "> 39 °C" is no quotation."""
    if _COMPARISON.match(state.src, state.bMarks[start] + state.tShift[start]):
        return False
    return blockquote(state, start, end, silent)


def _parser(deepest: int) -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"html": False, "maxNesting": deepest})
    parser.enable("table")
    # An indented rule is not code, "[Note]: this" is not a link's address, and an entity could
    # spell a character that a reviewer cannot see.
    parser.disable(["code", "reference", "entity", "autolink"])
    interrupts = ["paragraph", "blockquote", "list"]
    parser.block.ruler.at("blockquote", _quote_unless_comparison, {"alt": interrupts})
    return parser


_BLOCK_PARSER = _parser(_DEEPEST_NESTING).disable("inline")
_INLINE_PARSER = _parser(_DEEPEST_BRACKETS)


def without_notes(text: str) -> str:
    """Without front matter and comments, and with one kind of line break."""
    text = "\n".join(text.splitlines()) + "\n"
    return _HTML_COMMENT.sub("", _FRONT_MATTER.sub("", text))


def lines_in(text: str, fences_around: int = 0) -> Iterator[Line]:
    written = text.split("\n")
    if sum(1 for line in written if line.strip()) > limits.LINES:
        raise InputError(f"the policy has more than {limits.LINES:,} lines; read it in parts")
    tokens = _BLOCK_PARSER.parse(text)
    # The parser would leave out, without a word, whatever lies deeper.
    is_too_deep = any(token.level >= _DEEPEST_NESTING - 1 for token in tokens)
    if is_too_deep or fences_around > _DEEPEST_FENCES:
        raise InputError("the policy's lists, quotations or code are nested too deeply")
    reached = 0
    for node, marker in _leaves(SyntaxTreeNode(tokens)):
        assert node.map
        start, end = node.map
        is_in_table_body = node.parent and node.parent.type == "tbody"
        if start > reached and not is_in_table_body:
            yield Line("gap")
        reached = end
        yield from _lines_of(node, marker, written[start:end], fences_around)


def _leaves(node: SyntaxTreeNode, marker: str = "") -> Iterator[tuple[SyntaxTreeNode, str]]:
    """Each block that holds words, with the list marker that stands before it, if any."""
    if node.type == "list_item":
        marker += f"{node.info}{node.markup} "
    if node.type in ("paragraph", "heading", "tr") or not node.children:
        if not node.is_root:
            yield node, marker
        return
    for child in node.children:
        yield from _leaves(child, marker)
        marker = ""


def _lines_of(
    node: SyntaxTreeNode, marker: str, written: list[str], fences_around: int
) -> Iterator[Line]:
    if node.type == "fence":
        yield from _fenced(node, fences_around)
    elif node.type == "tr":
        yield from _row(node, written[0])
    elif node.type == "hr":
        yield Line("underline")
    elif node.type == "list_item":
        yield Line("text", marker.strip(), written[0])  # Perhaps a number that ends a sentence.
    elif node.type == "heading" and node.markup.startswith("#"):
        title = node.children[0].content
        if marker:  # "- # of tablets is over 4"
            yield Line("text", f"{marker}{node.markup} {title}", written[0])
        else:
            yield Line("heading", title, level=len(node.markup))
    elif node.type in ("paragraph", "heading"):
        lines = (marker + node.children[0].content).split("\n")
        for words, as_written in zip(lines, written, strict=False):
            yield Line("text", words.strip(), as_written)
        if node.type == "heading":
            # Rules with a line under them are no title, so `layout` decides.
            yield Line("underline", level=int(node.tag[1]))


def _fenced(fence: SyntaxTreeNode, fences_around: int) -> Iterator[Line]:
    language = re.split(r"[^\w+-]", fence.info.strip())[0].lower()
    yield Line("gap")
    if language in _PROSE_FENCES:
        yield from lines_in(fence.content, fences_around + 1)
    else:
        yield Line("code", " ".join(["```", *fence.content.split(), "```"]))
    yield Line("gap")


def _row(row: SyntaxTreeNode, written: str) -> Iterator[Line]:
    cells = [cell.children[0].content for cell in row.children]
    as_written = re.split(r"(?<!\\)\|", written.strip(" >|"))
    if len(as_written) > len(cells):
        cells = as_written  # The parser leaves out the cells that have no heading.
    yield Line("row", cells=tuple(cells))
    if row.parent and row.parent.type == "thead":
        yield Line("underline")


def plain(text: str) -> str:
    """Without emphasis and links, and with code as a quotation."""
    text = _HTML_BREAK.sub(" ", _HTML_STYLING.sub("", _ANCHOR.sub("", text)))
    if _MAY_HAVE_MARKUP.search(text) and len(text) <= _LONGEST_MARKED_UP:
        text = _without_markup(text)
    return " ".join(text.split())


def _without_markup(text: str) -> str:
    (inline,) = _INLINE_PARSER.parseInline(text)
    words = ""
    closings: list[str] = []
    for token in inline.children or ():
        if token.type == "code_inline":
            words += f"“{token.content}”"
        elif token.type in ("em_open", "strong_open"):
            # To Markdown "2*3*4" has emphasis, and without the stars it would be 234.
            kept = token.markup if words[-1:].isalnum() else ""
            closings.append(kept)
            words += kept
        elif token.type in ("em_close", "strong_close"):
            words += closings.pop()
        else:
            words += token.content
    return words
