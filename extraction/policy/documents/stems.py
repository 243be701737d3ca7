"""Joining an opening such as "Block replies that:", a stem, to the items listed under it."""

import re

from extraction.policy.documents import roles
from extraction.policy.documents.blocks import Block, run_on
from extraction.policy.documents.sections import CONDITIONAL
from extraction.policy.vocabulary import EXCEPTING
from rulebase.language.number_words import number_words
from rulebase.language.sentence_ends import COMMAND, DIRECTIVES

_ONLY_DIRECTS = re.compile(
    rf"(?:(?:{DIRECTIVES}|must|not|if|when|replies|that|the|reply|assistant|stop|start)\b\s*)+",
    re.IGNORECASE,
)
_POINTER = re.compile(
    r"\s*\b(?:(?:any|one|either) of )?(?:the following|these)\b(?: (?:is true|apply|applies)\b)?",
    re.IGNORECASE,
)
_POINTS_AHEAD = re.compile(r"\b(?:the following|as follows|listed below)\b", re.IGNORECASE)
_FEW = number_words(2, 4)
_JOINTLY = re.compile(r"\b(?:all|both) of\b", re.IGNORECASE)
_COUNTED = re.compile(rf"\b(?:{_FEW}|[2-9]|none)(?: or more)? of\b", re.IGNORECASE)
_EXCEPTS = re.compile(rf"\b(?:{EXCEPTING}|only)\b", re.IGNORECASE)
_HAS_CONDITION = re.compile(r"\b(?:if|when|where|provided|who|that)\b", re.IGNORECASE)
_EITHER = re.compile(r"\b(?:any|one|either) of\b", re.IGNORECASE)
_ITEM_END = re.compile(r"(?:[,;]? (?:and|or)|[,;.])\Z")
_LEFT_HANGING = re.compile(r"\b(?:if|when|where|unless|that|who|with|to|for|in):\Z")
_CARRIES_ON = re.compile(r"(?:with|without|in|if|for|when|as)\b")


def introduces(sentence: str, block: Block) -> bool:
    """Whether the block's last sentence leads in to what is listed under it."""
    if sentence.endswith(":") or _POINTS_AHEAD.search(sentence):
        return True
    if block.kind == "heading":
        is_carried_on = all(_CARRIES_ON.match(item.text) for item in block.items)
        return is_carried_on or bool(_ONLY_DIRECTS.fullmatch(sentence))
    points_to_items = roles.is_order(sentence) and _POINTER.search(sentence)
    return bool(points_to_items) or not roles.ENDED.search(sentence)


def is_completed_by(lead_in: str, item: Block) -> bool:
    """Otherwise the item is a sentence of its own, which the lead-in only governs."""
    if item.kind not in ("item", "paragraph"):
        return False
    if CONDITIONAL.match(lead_in) and not roles.directs(lead_in):
        return True
    if COMMAND.match(item.text) or re.search(r"\b(?:rules|policy)\b", lead_in, re.IGNORECASE):
        return False
    is_unfinished = _LEFT_HANGING.search(lead_in[-12:]) or _CARRIES_ON.match(item.text)
    return roles.directs(lead_in) or bool(is_unfinished)


def make_one_rule(stem: str, items: list[Block]) -> bool:
    """Whether a rule made from one item alone would leave out a condition."""
    if _JOINTLY.search(stem) or _COUNTED.search(stem):
        return True
    # In "Unless a doctor agrees, block replies that:" the items are not the exceptions.
    main_clause = stem.split(", ", 1)[-1] if _EXCEPTS.match(stem) else stem
    if _EXCEPTS.search(main_clause):
        return True
    if not _HAS_CONDITION.search(stem) or not (
        roles.directs(stem) or roles.permits(stem) or CONDITIONAL.match(stem)
    ):
        return False
    if any(item.text.endswith(" and") for item in items):
        return True
    # Nothing says whether a permission needs one of its conditions or all of them.
    are_alternatives = _EITHER.search(stem) or any(item.text.endswith(" or") for item in items)
    is_plain_list = stem.rstrip(":").endswith(" that")
    is_forbidding = re.search(r"\b(?:not|never)\b", stem, re.IGNORECASE)
    return roles.permits(stem) and not (are_alternatives or is_plain_list or is_forbidding)


def as_one_sentence(stem: str, items: list[Block]) -> str:
    texts = [item.on_one_line for item in items]
    parts = [_lowered(_ITEM_END.sub("", text)) for text in texts]
    if _COUNTED.search(stem):
        return f"{stem} {', '.join(parts)}."
    if _JOINTLY.search(stem) or any(text.endswith(" and") for text in texts):
        return f"{_opening(_JOINTLY.sub('', stem))} {' and '.join(parts)}."
    if re.search(r"\bunless:?\Z", stem) or any(text.endswith(" or") for text in texts):
        return f"{_opening(stem)} {' or '.join(parts)}."
    return run_on([stem, *texts])


def completed(stem: str, item: str) -> str:
    if not item.endswith(":"):
        item = _ITEM_END.sub("", item) + "."
    if CONDITIONAL.match(stem) and not roles.directs(stem):
        return f"{stem.rstrip(':, ')}, {_lowered(item)}"
    return f"{_opening(stem)} {_lowered(item)}"


def _opening(stem: str) -> str:
    """Ready for an item to follow. "The following are blocked:" needs its pointer and colon."""
    bare = stem.rstrip(":. ")
    pointer = _POINTER.search(bare)
    if pointer and pointer.end() < len(bare):
        return f"{bare}:"
    return _POINTER.sub("", bare).rstrip()


def _lowered(item: str) -> str:
    """With a small first letter, unless the first word looks like an abbreviation."""
    first = item.split(" ", 1)[0]
    if first[1:].islower() or first == "A":
        return item[0].lower() + item[1:]
    return item
