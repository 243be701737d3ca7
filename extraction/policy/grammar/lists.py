"""Cutting words at "and", "or" and commas, and joining the conditions that the items become."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from extraction.policy.grammar.lexicon import JOINERS
from extraction.policy.grammar.words import Words
from extraction.policy.grammar.workings import Workings, every, some
from rulebase.conditions import Condition

_EITHER, _BOTH = "“and” means any one of them", "“and” means all of them together"
# The ways in which a doubtful "and" may be read, the likelier first.
MAY_BE_EITHER: tuple[str, ...] = (_EITHER, _BOTH)
MAY_BE_BOTH: tuple[str, ...] = (_BOTH, _EITHER)
_OR_FIRST, _AND_FIRST = "“or” joins its neighbours first", "“and” joins its neighbours first"


class Item(NamedTuple):
    words: Words
    joiner: str  # "and" or "or", which joins it to the item before
    is_loose: bool = False  # whether a comma comes before that word


def items_of(words: Words, opens_item: Callable[[Words, str, Words], bool]) -> list[Item]:
    """`opens_item` is given the item so far, a joiner, and all that follows.

    A comma counts as the next "and" or "or", and is given as "" if there is none.
    """
    items = []
    start, joiner, is_loose = 0, "", False
    for place in words.places(JOINERS):
        before, after = words[start:place].trimmed({","}), words[place + 1 :]
        said = words.at(words.find({"and", "or", "but"}, place)).replace("but", "and")
        if before and after and after.at(0) not in JOINERS and opens_item(before, said, after):
            items.append(Item(before, joiner, is_loose))
            start, joiner, is_loose = place + 1, said or "and", words.at(place - 1) == ","
    return [*items, Item(words[start:], joiner, is_loose)]


def joined(
    work: Workings, items: Sequence[Item], read: Callable[[Words], Condition], *doubt: str
) -> Condition:
    """With no `doubt`, "and" means both."""
    parts = [read(item.words) for item in items]
    joiners = {item.joiner for item in items[1:]}
    if joiners == {"and"}:
        return some(parts) if doubt and work.settle(*doubt) == _EITHER else every(parts)
    if "and" not in joiners:
        return some(parts)
    loose = {item.joiner for item in items if item.is_loose}
    if len(loose) == 1:
        outer = loose.pop()
    else:
        outer = "and" if work.settle(_OR_FIRST, _AND_FIRST) == _OR_FIRST else "or"
    runs: list[list[Condition]] = [[]]
    for item, part in zip(items, parts, strict=True):
        if item.joiner == outer:
            runs.append([])
        runs[-1].append(part)
    return every(map(some, runs)) if outer == "and" else some(map(every, runs))
