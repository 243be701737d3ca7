"""Cutting text or Markdown into sentences that each stand alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

CODE_MARK = "```"
_FENCE = re.compile(r"\s*(```+|~~~+)\s*([\w+-]*)[^`]*")
_PROSE_FENCES = ("", "text", "txt", "plain", "plaintext", "markdown", "md", "prompt", "policy")
_FRONT_MATTER = re.compile(r"\A---\n(?:[\w-]+:.*\n(?:[ -] .*\n)*)+---\n")
_COMMENT = re.compile(r"<!--[^<]*-->")
_MARKER = re.compile(
    r"(?:[-*+–—o]\s+(?:\[[ xX]\]\s+)?|[•◦▪▫■●○‣⁃·➢►✓\uf0a7\uf0b7]\s*|\(?(?:\d{1,3}|[a-zA-Z]|[ivx]{1,4})\)\s*"
    r"|(?:\d{1,3}(?:\.\d{1,3})*|[a-zA-Z]|[ivx]{1,4}|[IVX]{1,4})\.\s+|\d{1,3}\.(?=[A-Z])|\d{1,3}(?:\t| ?[-–:] )\s*"
    r"|\d{1,3}(?:\.\d{1,3})+\s+(?=[A-Z][a-z])|(?:[Rr]ule |RULE |R)\d{1,3}\s?[.:)–-]\s*)"
)
_HEADING = re.compile(r"#{1,6}(?:\s+|(?=[A-Z]))")
_LINE_ACROSS = re.compile(r"[-=*_|:+ ]{3,}")
_MARKUP = (
    (re.compile(r"\[\^\w{1,30}\]|\{#[^{}]{1,200}\}|</?(?:b|i|u|em|strong|br|p|li|ul|ol) ?/?>"), ""),
    (re.compile(r"!?\[([^\[\]]{1,300})\]\([^()\s]{1,500}\)"), r"\1"),
    (re.compile(r"(?<![\w*])(\*{1,3}|_{1,3})(?=\S)([^*_]{1,600})(?<=\S)\1(?![\w*])"), r"\2"),
    (re.compile(r"`([^`]{1,200})`"), r"“\1”"),
    (re.compile(r"\\([.*_#<>()\[\]-])"), r"\1"),
)
_DIRECTIVES = r"block|escalate|flag|allow|permit|reject|refuse|withhold|hold|never|always|do not|don['’]t|avoid"
_COMMANDS = re.compile(rf"(?:{_DIRECTIVES})\b", re.I)
_DIRECTS = re.compile(rf"\b(?:{_DIRECTIVES}|must|should|shall|may|cannot|blocked|escalated|flagged|allowed)\b", re.I)
_ONLY_DIRECTS = re.compile(rf"(?:(?:{_DIRECTIVES}|must|not|if|when|replies|that|the|reply|assistant)\b\s*)+", re.I)
_OPENS = re.compile(r"(?:If|When|The|An?|Any|All|Every|No|Only|Patients|Replies|Responses|You|This|For)\b")
_LEFT_OPEN = re.compile(
    r"(?:[,(/-]|\b(?:an?|the|and|or|of|to|for|with|in|on|if|that|is|are|has|not|must|should|be|by|than|then))\Z"
)
_ENDED = re.compile(r"[.!?][\"”’')]*\Z")
_QUOTED_OR_STOP = re.compile(
    r"\"[^\"]{0,200}?[^\".!?]\"|“[^”]{0,200}?[^”.!?]”|\([^()]{0,300}\)|(;|, but|[.!?]{1,3}[\"”’']?) "
)
_SECOND_RULE = re.compile(rf"(?:{_DIRECTIVES}|you may|you can) (?!it\b|them\b|instead|to\b)", re.I)
_ABBREVIATION = re.compile(r"\b(?:e\.g|i\.e|eg|ie|dr|mr|mrs|ms|st|vs|approx|incl|cf|(?:[a-z]\.)+[a-z])\Z", re.I)
_POINTER = re.compile(
    r"\s*\b(?:(?:any|one|either) of )?(?:the following|these)\b(?: (?:is true|apply|applies)\b)?", re.I
)
_JOINTLY = re.compile(r"\b(?:all|both|two|three|four|[2-9])(?: or more)? of\b", re.I)
_ITEM_END = re.compile(r"(?:[,;]? (?:and|or)|[,;.])\Z")
_NARROWEST_WRAP = 40
_DEEPEST_LIST = 6


@dataclass
class _Block:
    """A paragraph, heading, list item or piece of code, with the items listed under it."""

    kind: str
    text: str
    indent: int = 0
    marker: str = ""
    items: list["_Block"] = field(default_factory=list)


def sentences_in(text: str) -> Iterator[str]:
    lines = _COMMENT.sub("", _FRONT_MATTER.sub("", "\n".join(text.splitlines()) + "\n")).split("\n")
    for block in _nested(_blocks(lines)):
        yield from _read(block)


def _blocks(lines: list[str]) -> list[_Block]:
    blocks: list[_Block] = []
    width = max(map(len, lines))
    previous, remaining = "", iter(lines)
    for line in remaining:
        if fence := _FENCE.fullmatch(line):
            if fence[2].lower() not in _PROSE_FENCES:
                blocks.append(_Block("code", _code(remaining, fence[1])))
            previous = ""
            continue
        words = re.sub(r"\A(?:\s*>(?!\s*[\d=]))*", "", line).strip()
        indent = len(line) - len(line.lstrip())
        if not words or _LINE_ACROSS.fullmatch(words):
            if words and previous and blocks[-1].kind == "paragraph" and not _ENDED.search(previous):
                blocks[-1].kind = "heading"  # Underlined, or the head of a table.
            line = ""
        elif heading := _HEADING.match(words):
            title = _plain(words[heading.end() :].rstrip("# "))
            blocks.append(_Block("heading", title[number.end() :] if (number := _MARKER.match(title)) else title))
            line = ""
        elif words.startswith("|"):
            cells = [cell.strip() for cell in words.strip("|").split("|")]
            blocks.append(_Block("paragraph", ": ".join(c for c in cells if c and not c.rstrip(".").isdigit())))
        elif (marker := _MARKER.match(words := _plain(words))) and not _is_wrapped_number(previous, words):
            blocks.append(
                _Block("item", words[marker.end() :], indent, re.sub(r"\w+", _marker_kind, marker[0].strip()))
            )
        elif previous and _continues(previous, words, blocks[-1], indent, width):
            blocks[-1].text += " " + words
        else:
            blocks.append(_Block("item" if indent and previous else "paragraph", words, indent))
        previous = line.rstrip()
    return blocks


def _marker_kind(label: re.Match[str]) -> str:
    return "1" if label[0].isdigit() else "a"


def _code(lines: Iterator[str], fence: str) -> str:
    inside = []
    for line in lines:
        if line.strip().startswith(fence):
            break
        inside.append(line)
    return " ".join([CODE_MARK, *" ".join(inside).split(), CODE_MARK])


def _plain(text: str) -> str:
    for markup, replacement in _MARKUP:
        text = markup.sub(replacement, text)
    return " ".join(text.split())


def _is_wrapped_number(previous: str, words: str) -> bool:
    """ "… is over" and then "65. Block …" on the next line."""
    return words[0].isdigit() and previous.endswith((" over", " under", " than", " above", " below", " aged", " of"))


def _continues(previous: str, words: str, block: _Block, indent: int, width: int) -> bool:
    """Whether a line carries on the last, in a file that may equally hold one unpunctuated rule a line."""
    if not words or previous.endswith((":", "|")):
        return False
    if _LEFT_OPEN.search(previous[-12:]) or (block.marker and indent > block.indent):
        return True
    if _ENDED.search(previous[-5:]):
        return bool(_ABBREVIATION.search(previous[-12:-1]))
    first = words.split()[0]
    if _COMMANDS.match(words) or _OPENS.match(words) or block.text.startswith(first + " "):
        return words[0].islower() and bool(_ENDED.search(words)) and len(previous) >= _NARROWEST_WRAP
    if block.kind == "item" and not block.marker:
        return False
    return not words[0].isupper() or len(previous) + len(first) >= max(width, _NARROWEST_WRAP)


def _nested(blocks: list[_Block]) -> list[_Block]:
    top: list[_Block] = []
    above: list[_Block] = []
    for block in blocks:
        block.text = _plain(block.text) if block.kind != "code" else block.text
        while above and not (block.kind == "item" and len(above) < _DEEPEST_LIST and _holds(above[-1], block)):
            above.pop()
        (above[-1].items if above else top).append(block)
        above.append(block)
    return top


def _holds(parent: _Block, item: _Block) -> bool:
    if parent.kind != "item":
        return parent.kind != "code"
    return item.indent > parent.indent or (parent.text.endswith(":") and item.marker != parent.marker)


def _read(block: _Block, stem: str = "") -> Iterator[str]:
    if block.kind == "code":
        yield block.text
        return
    own = list(_split(block.text))
    if stem and own:
        own[0] = _completed(stem, own[0])
    leads = bool(own and block.items) and _is_stem(own[-1], block)
    continuing = [item for item in block.items if leads and _completes(item)]
    lead = own.pop() if continuing else ""
    if block.kind != "heading" or _is_rule(block.text):
        yield from own
    if continuing and _are_joint(lead, continuing):
        parts = [_lowered(_ITEM_END.sub("", item.text)) for item in continuing]
        counted = re.search(r"\b(?:two|three|four|\d)(?: or more)? of\b", lead, re.I)
        opening = lead if counted else _POINTER.sub("", _JOINTLY.sub("", lead)).rstrip(": ")
        yield f"{opening} {(', ' if counted else ' and ').join(parts)}."
        continuing, block.items = [], [item for item in block.items if not _completes(item)]
    for item in block.items:
        yield from _read(item, lead if continuing and _completes(item) else "")


def _is_rule(heading: str) -> bool:
    commands = _COMMANDS.match(heading) and len(heading.split()) > 2
    return bool(commands or _ENDED.search(heading) or re.search(r"\b(?:must|should)\b", heading))


def _is_stem(sentence: str, block: _Block) -> bool:
    if _ONLY_DIRECTS.fullmatch(sentence.rstrip(":")):
        return True
    unfinished = sentence.endswith(":") or (block.kind != "heading" and not _ENDED.search(sentence))
    return unfinished and bool(_DIRECTS.search(sentence)) and not re.search(r"\b(?:rules|policy)\b", sentence, re.I)


def _completes(item: _Block) -> bool:
    return bool(item.text) and not _COMMANDS.match(item.text)


def _are_joint(stem: str, items: list[_Block]) -> bool:
    if any(item.items for item in items):
        return False
    return bool(_JOINTLY.search(stem)) or (
        bool(re.search(r"\b(?:if|when)\b", stem, re.I)) and any(item.text.endswith(" and") for item in items)
    )


def _completed(stem: str, item: str) -> str:
    opening = _POINTER.sub("", stem).rstrip(": ")
    return f"{opening} {_lowered(item if item.endswith(':') else _ITEM_END.sub('', item) + '.')}"


def _lowered(item: str) -> str:
    first = item.split(" ", 1)[0]
    return item[:1].lower() + item[1:] if first[1:].islower() or first == "A" else item


def _split(paragraph: str) -> Iterator[str]:
    start = 0
    for stop in _QUOTED_OR_STOP.finditer(paragraph):
        following = paragraph[stop.end() : stop.end() + 12]
        opens = not following[:1].islower() or _COMMANDS.match(following)
        if stop[1] in (";", ", but"):
            opens = _COMMANDS.match(paragraph, start) and _SECOND_RULE.match(paragraph, stop.end())
        if stop[1] and opens and not _ABBREVIATION.search(paragraph[max(0, stop.start() - 12) : stop.start()]):
            yield paragraph[start : stop.end()].strip().removesuffix(";").removesuffix(", but")
            start = stop.end()
    if any(letter.isalnum() for letter in paragraph[start:]):
        yield paragraph[start:].strip()
