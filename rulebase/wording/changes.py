"""How two rulebooks differ, in sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

from rulebase.acceptance import memory_changed_by, needs_acceptance
from rulebase.changes import Aspect, ItemChange, item_changes
from rulebase.edits import NAMED_SECTIONS
from rulebase.english import listed, quoted, sentence, some_of
from rulebase.facts import Fact
from rulebase.findings import Change
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Example, Rulebook
from rulebase.wording.items import NOUNS as NOUNS
from rulebase.wording.items import (
    WORDS_IN_A_SENTENCE,
    aspect_in_words,
    facts_using,
    setting_in_words,
    some_words,
)
from rulebase.wording.items import item_in_full as item_in_full
from rulebase.wording.items import item_rule as item_rule
from rulebase.wording.items import item_title as item_title
from rulebase.wording.rules import Words

_VERDICTS = {
    "same": (
        "Given the same facts, every case that the proofs cover has the same outcome as before."
    ),
    "stricter": (
        "Stricter: some cases get a stricter outcome and, "
        "given the same facts, none gets a milder one."
    ),
    "looser": (
        "Looser: some cases get a milder outcome and, "
        "given the same facts, none gets a stricter one."
    ),
    "mixed": "Mixed: some cases get a milder outcome, and others a stricter one.",
    "undecided": (
        "Undecided: the prover ran out of time comparing the two, "
        "so some case may get a milder outcome."
    ),
    "not_checked": (
        "Not checked: a fact changed its type or unit, so the two cannot be compared case by case."
    ),
}
_ASPECTS = {
    Aspect.NAME: "short name",
    Aspect.NAME_AND_COLUMN: "short name, and with it the column,",
    Aspect.CHOICE_NAMES: "name of a choice",
    Aspect.RULE: "rule",
    Aspect.WORDING: "wording",
    Aspect.MEANING: "meaning",
    Aspect.VALUES: "values",
    Aspect.SOURCE: "source",
    Aspect.WORDS: "words",
    Aspect.ASSUMPTION: "uncertainty default",
    Aspect.CRITICAL_MARK: "critical mark",
    Aspect.OVERRIDES: "overrides",
    Aspect.PATIENT_TEXT: "text for the patient",
    Aspect.READINGS: "readings",
    Aspect.PASSAGE: "passage of the policy",
    Aspect.GROUP: "group",
    Aspect.YIELDING: "giving way",
    Aspect.QUESTION: "question",
    Aspect.UNIT: "unit",
    Aspect.CASE: "case",
    Aspect.LAST_FACTS: "last facts",
    Aspect.CALLING: "call for a clinician",
    Aspect.RATING: "rating",
    Aspect.CONTROLS: "controls",
    Aspect.OWNER: "owner",
    Aspect.REVIEW_DATE: "review date",
}
_SETTINGS = {
    "name": "the rulebook’s name",
    "default": "the default",
    "if_suspect": "what happens to suspect cases",
    "fallback": "what the patient sees by default",
    "min_sensitivity": "the floor on sensitivity",
    "blocks_call_clinician": "whether every blocked reply calls a clinician",
    "urgent_due_minutes": "how soon an urgent item in the queue is due",
    "other_due_minutes": "how soon other items in the queue are due",
    "min_trial_cases": "the trial that is needed before signing",
    "intended_use": "the intended use",
}
# Beside the changes that need accepting, these reach far enough to be worth a close look.
_FAR_REACHING = {
    ("settings", Aspect.RULE),
    ("settings", Aspect.INTENDED_USE),
    ("checks", Aspect.REMOVED),
    ("checks", Aspect.CRITICAL_MARK),
    ("facts", Aspect.MEANING),
    ("facts", Aspect.VALUES),
    ("facts", Aspect.SOURCE),
    ("facts", Aspect.ASSUMPTION),
    ("lists", Aspect.WORDS),
    ("calculations", Aspect.RULE),
    ("calculations", Aspect.UNIT),
    ("hazards", Aspect.RATING),
}
_FACTS_IN_A_SENTENCE = 5


@dataclass(frozen=True)
class Difference:
    verb: Literal["added", "removed", "changed"]
    section: str
    key: str
    says: str
    before: str = ""
    after: str = ""
    needs_attention: bool = False
    aspect: str = ""
    # In full, where a list or a word fact changed. `after` names only the first few.
    words_removed: tuple[str, ...] = ()
    words_added: tuple[str, ...] = ()
    # Of an added check: its group, and whether it allows replies or sets other checks aside.
    group: str = ""
    can_release: bool = False

    @property
    def has_more_words(self) -> bool:
        return max(len(self.words_removed), len(self.words_added)) > WORDS_IN_A_SENTENCE

    def __str__(self) -> str:
        if self.verb == "changed":
            return f"{self.says} Before: {self.before} Now: {self.after}"
        return f"{self.says} {self.after or self.before}"


def verdict_sentence(change: Change) -> str:
    return _VERDICTS[change.verdict]


def differences(old: Rulebook, new: Rulebook) -> list[Difference]:
    """Those that need attention come first."""
    now = Words(new)
    found = [difference_of(change, now) for change in item_changes(old, new)]
    return sorted(found, key=lambda difference: not difference.needs_attention)


def difference_of(change: ItemChange, now: Words) -> Difference:
    section, key, aspect = change.section, change.key, change.aspect
    was = type(now)(change.old)
    attention = (section, aspect) in _FAR_REACHING or needs_acceptance(change)
    if section == "settings":
        says = f"Changed {_SETTINGS[key]}."
        before = setting_in_words(was.rulebook, key)
        after = setting_in_words(now.rulebook, key)
        return Difference("changed", section, key, says, before, after, attention)
    if aspect in (Aspect.NAME, Aspect.NAME_AND_COLUMN, Aspect.CHOICE_NAMES):
        says = (
            f"Changed the {_ASPECTS[aspect]} of the "
            f"{NOUNS[section]} {quoted(sentence(now.name(key)))}."
        )
        before, after = change.before, change.after
        if aspect is Aspect.CHOICE_NAMES:
            before, after = listed(before), listed(after)
        return Difference("changed", section, key, says, before, after, attention, _ASPECTS[aspect])
    if aspect is Aspect.REMOVED:
        says = f"Removed {_named(was, section, key, change.before)}."
        in_full = item_in_full(was, section, change.before)
        return Difference("removed", section, key, says, in_full, "", attention)
    name = _named(now, section, key, change.after)
    if aspect is Aspect.ADDED:
        in_full = item_in_full(now, section, change.after)
        added = Difference("added", section, key, f"Added {name}.", "", in_full, attention)
        if isinstance(check := change.after, Check):
            can_release = bool(check.overrides) or check.outcome is Outcome.ALLOW
            return replace(added, group=check.group, can_release=can_release)
        return replace(added, words_added=getattr(change.after, "words", ()))
    says = f"Changed the {_ASPECTS[aspect]} of {name}."
    label = _ASPECTS[aspect]
    if aspect is Aspect.SOURCE and (of_memory := _of_memory(name, change.before, change.after)):
        says, label = of_memory, "way of being remembered"
    if aspect is Aspect.CASE:
        before, after = _of_cases(change.before, change.after)
    elif aspect is Aspect.LAST_FACTS:
        says = f"Refreshed the last facts of {name}."
        before, after = _of_last_facts(now, change.before, change.after)
    else:
        before = aspect_in_words(was, section, change.before, aspect)
        after = aspect_in_words(now, section, change.after, aspect)
    changed = Difference("changed", section, key, says, before, after, attention, label)
    if aspect in (Aspect.WORDS, Aspect.SOURCE) and change.before.words and change.after.words:
        changed = _with_words_changed(changed, change.before.words, change.after.words)
    if section == "calculations" and aspect is Aspect.RULE:
        changed = _with_items_changed(changed, was, now)
    if aspect is Aspect.WORDS:
        changed = replace(changed, after=f"{changed.after} {facts_using(now, key)}")
    if needs_acceptance(change) and (bearing := _bearing_on_memory(change, was)):
        changed = replace(changed, after=f"{changed.after} {bearing}")
    return changed


def _of_memory(name: str, before: Fact, after: Fact) -> str:
    """It is empty unless the change of source is one to how the fact is remembered."""
    if before.memory == after.memory:
        return ""
    if before.memory is None:
        return sentence(f"{name} is now remembered from turn to turn")
    if after.memory is None:
        return sentence(f"{name} is no longer remembered from turn to turn")
    return f"Changed how {name} is remembered."


def _bearing_on_memory(change: ItemChange, was: Words) -> str:
    """A term that only an update uses would otherwise seem to matter to nothing."""
    others = [
        quoted(sentence(was.name(name)))
        for name in memory_changed_by(change)
        if (change.section, change.key) != ("facts", name)
    ]
    if not others:
        return ""
    return f"This bears on what is remembered for {some_of(others, _FACTS_IN_A_SENTENCE)}."


def _of_cases(before: Example, after: Example) -> tuple[str, str]:
    fixed = "It points at no case, and its facts are fixed."
    if not before.case:
        return fixed, "It points at an archived case, which is read again each time."
    pointed = "It points at an archived case."
    return pointed, "It points at another case." if after.case else fixed


def _of_last_facts(words: Words, before: Example, after: Example) -> tuple[str, str]:
    """It names the facts, and leaves a patient's values to the example's own page."""
    differing = [
        quoted(words.name(name))
        for name in words.rulebook.facts
        if before.last_facts.get(name) != after.last_facts.get(name)
    ]
    was = "As they were read then."
    if not differing:
        return was, "No known value differs."
    return was, f"They differ in {some_of(differing, _FACTS_IN_A_SENTENCE)}."


def _with_items_changed(difference: Difference, was: Words, now: Words) -> Difference:
    """Of a score, only the items that differ: one moved limit would be lost among the rest."""
    before = Counter(was.rulebook.calculations[difference.key].items)
    after = Counter(now.rulebook.calculations[difference.key].items)
    if before == after or not before & after:
        return difference
    gone = [was.item(item) for item in (before - after).elements()]
    new = [now.item(item) for item in (after - before).elements()]
    return replace(
        difference,
        before=" ".join(gone) or "No such item.",
        after=f"{' '.join(new) or 'No such item.'} The other items are the same.",
    )


def _with_words_changed(
    difference: Difference, before: Sequence[str], after: Sequence[str]
) -> Difference:
    """What was removed comes first, since it may release replies."""
    kept = set(before) & set(after)
    removed = tuple(word for word in before if word not in kept)
    added = tuple(word for word in after if word not in kept)
    says = [difference.after]
    if removed:
        says.append(f"Removed: {some_words(removed)}.")
    if added:
        says.append(f"Added: {some_words(added)}.")
    if not removed and not added:
        says.append("The words are the same.")
    return replace(difference, after=" ".join(says), words_removed=removed, words_added=added)


def _named(words: Words, section: str, key: str, item: Any) -> str:
    noun = NOUNS[section]
    if section in NAMED_SECTIONS or (section != "exclusions" and item.text):
        return f"the {noun} {quoted(item_title(words, section, key, item))}"
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"
