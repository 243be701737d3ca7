"""Which sentences two versions of a policy share, and how the others changed."""

import re
from collections.abc import Iterator, Sequence, Set
from dataclasses import dataclass, replace
from difflib import SequenceMatcher
from itertools import pairwise
from typing import Literal

from extraction.policy.accounting.labels import without_numbering
from extraction.policy.accounting.proposals import definitions_behind
from extraction.policy.proposal import Proposal, Sentence

_ALIKE = 0.5  # the share of their words that two wordings of one sentence have in common
_WORD = re.compile(r"\d+(?:\.\d+)?|\w+|[<>≤≥=%+]|(?<![\w-])-(?=\d)")

Kind = Literal["unchanged", "changed", "added", "removed"]
Edit = Literal["kept", "removed", "added"]


@dataclass(frozen=True)
class Change:
    """`old` and `new` are places among each version's sentences."""

    kind: Kind
    old: int | None
    new: int | None
    is_redefined: bool = False  # A definition that it uses has changed.


def changes_between(old: Proposal, new: Proposal) -> list[Change]:
    """One for each new sentence, in order, and then one for each sentence that is gone."""
    changes = sentence_changes(old.sentences, new.sentences)
    altered = [each for each in changes if each.kind != "unchanged"]
    was = {old.sentences[each.old] for each in altered if each.old is not None}
    now = {new.sentences[each.new] for each in altered if each.new is not None}
    for place, change in enumerate(changes):
        if change.old is None or change.new is None:
            continue
        if _rests_on(old.sentences[change.old], was, old) or _rests_on(
            new.sentences[change.new], now, new
        ):
            changes[place] = replace(change, kind="changed", is_redefined=True)
    return changes


def _rests_on(sentence: Sentence, altered: set[Sentence], proposal: Proposal) -> bool:
    """A definition counts even if it was not translated, or the check left its term out."""
    definitions = [each for each in altered if each.source.defines or each.terms or each.lists]
    if not definitions or sentence in definitions:
        return False
    said = f" {' '.join(_words(sentence.text))} "
    names = (" ".join(_words(each.source.defines)).removesuffix("s") for each in definitions)
    if any(f" {name} " in said or f" {name}s " in said for name in names if name):
        return True
    return not altered.isdisjoint(definitions_behind(sentence, proposal))


def sentence_changes(old: Sequence[Sentence], new: Sequence[Sentence]) -> list[Change]:
    """Moving, renumbering or repunctuating a sentence does not change it. A new heading does."""
    has_headings = all(each.passage for each in (*old, *new))
    before = [_wording(each, has_headings) for each in old]
    after = [_wording(each, has_headings) for each in new]
    unpaired: dict[tuple[str, ...], list[int]] = {}
    for place, wording in enumerate(before):
        unpaired.setdefault(wording, []).append(place)
    paired = {}
    for place, wording in enumerate(after):
        if unpaired.get(wording):
            paired[place] = Change("unchanged", unpaired[wording].pop(0), place)
    left = {place for places in unpaired.values() for place in places}
    fresh = [place for place in range(len(new)) if place not in paired]
    for was, now in _likeliest_first(old, sorted(left), new, fresh):
        if was in left and now not in paired:
            left.remove(was)
            paired[now] = Change("changed", was, now)
    changes = [paired.get(place) or Change("added", None, place) for place in range(len(new))]
    return changes + [Change("removed", place, None) for place in sorted(left)]


def _likeliest_first(
    old: Sequence[Sentence], gone: Sequence[int], new: Sequence[Sentence], fresh: Sequence[int]
) -> list[tuple[int, int]]:
    after = {place: set(_words(new[place].text)) for place in fresh}
    ranked = []
    for was in gone:
        before = set(_words(old[was].text))
        for now in fresh:
            share = _shared(before, after[now])
            if share > _ALIKE:
                has_moved = old[was].source.headings[-1:] != new[now].source.headings[-1:]
                ranked.append((-share, has_moved, abs(was - now), was, now))
    return [(was, now) for *_, was, now in sorted(ranked)]


def _wording(sentence: Sentence, has_headings: bool) -> tuple[str, ...]:
    """The first release stored no headings, so its sentences are compared without any."""
    passage = sentence.source
    lines = [without_numbering(sentence.text, is_heading=False)]
    if has_headings:
        lines += [without_numbering(each, is_heading=True) for each in passage.headings]
        lines += [*passage.lead_ins, passage.verdict]
    return tuple(" ".join(_words(line)) for line in lines)


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _shared(first: Set[object], second: Set[object]) -> float:
    return 2 * len(first & second) / (len(first) + len(second) or 1)


def likeness(first: Sequence[str], second: Sequence[str]) -> float:
    """From 0 to 1: how many pairs of neighbouring words two policies have in common."""
    pairs = [{pair for text in each for pair in pairwise(_words(text))} for each in (first, second)]
    return _shared(*pairs)


def word_edits(old: str, new: str) -> Iterator[tuple[Edit, str]]:
    before, after = old.split(), new.split()
    steps = SequenceMatcher(None, before, after, autojunk=False).get_opcodes()
    for step, start, end, new_start, new_end in steps:
        if start < end:
            yield "kept" if step == "equal" else "removed", " ".join(before[start:end])
        if step in ("insert", "replace"):
            yield "added", " ".join(after[new_start:new_end])
