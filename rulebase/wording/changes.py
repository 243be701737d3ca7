"""How two rulebooks differ, in sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Literal

from rulebase.edits import SECTIONS, items_of
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.proof.findings import Change
from rulebase.rulebook import BUILT_IN_FALLBACK, Check, Rulebook
from rulebase.wording.english import listed, quoted, sentence
from rulebase.wording.rules import RESULTS, Words, amount, kind_of, source_of

NOUNS = {
    "checks": "check",
    "facts": "fact",
    "terms": "term",
    "guarantees": "guarantee",
    "safe": "safe region",
    "impossible": "impossible case",
    "exclusions": "exclusion",
    "examples": "example",
}
_VERDICTS = {
    "same": "Given the same facts, every case that the proofs cover has the same outcome as before.",
    "stricter": "Stricter: some cases get a stricter outcome, and no possible case gets a milder one.",
    "looser": "Looser: some cases get a milder outcome, and no possible case gets a stricter one.",
    "mixed": "Mixed: some cases get a milder outcome, and others a stricter one.",
    "undecided": "Undecided: the prover ran out of time comparing the two, so some case may get a milder outcome.",
    "not_checked": "Not checked: a fact changed its type or unit, so the two cannot be compared case by case.",
}
# The comparison of outcomes cannot see these, or they weaken what is proved.
_WATCHED = {
    "facts": {"meaning", "values", "source", "uncertainty default"},
    "checks": {"critical mark", "text for the patient"},
    "guarantees": {"rule"},
    "examples": {"rule"},
    "safe": {"rule"},
}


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

    def __str__(self) -> str:
        was, now = (f" Before: {self.before}", f" Now: {self.after}") if self.verb == "changed" else ("", "")
        return f"{self.says}{was}{now or ' ' + (self.after or self.before)}"


def verdict_sentence(change: Change) -> str:
    return _VERDICTS[change.verdict]


def item_title(words: Words, section: str, key: str, item: Any) -> str:
    if section in ("facts", "terms"):
        return sentence(words.name(key))
    return words.exclusion(item) if section == "exclusions" else words.title(item)


def item_rule(words: Words, section: str, item: Any) -> str:
    match section:
        case "facts":
            return sentence(f"{kind_of(item)}; {source_of(item)}")
        case "checks":
            return words.check(item)
        case "guarantees":
            return words.guarantee(item)
        case "examples":
            return words.example(item)
        case "exclusions":
            return words.exclusion(item)
    return sentence(words.condition(item.when))


def _fact_aspects(fact: Fact) -> dict[str, tuple[object, str]]:
    settings = "; ".join(
        f"{key}: {value}" for key, value in to_data(fact.read or {}).items() if key not in ("in", "model", "pattern")
    )
    source = (
        source_of(fact)
        + (f" ({settings[:300]})" if settings else "")
        + (f", in the column “{fact.column}”" * bool(fact.column))
    )
    assumed = "It stays unknown." if fact.assume is None else f"It is assumed to be {amount(fact, fact.assume)}."
    return {
        "meaning": (fact.means, sentence(fact.means)),
        "values": ((fact.type, fact.unit, fact.span, fact.decimals, fact.choices), sentence(kind_of(fact))),
        "source": ((fact.read, fact.column), sentence(source)),
        "uncertainty default": (fact.assume, assumed),
    }


def _check_aspects(words: Words, check: Check) -> dict[str, tuple[object, str]]:
    overridden = listed(map(words.check_name, check.overrides)) or "no other check"
    readings = " ".join(f"{each.label}: {words.reading(each)}" for each in check.readings)
    return {
        "rule": ((check.trigger, check.requires, check.outcome, check.uncertainty_default), words.check(check)),
        "critical mark": (check.critical, "It is critical." if check.critical else "It is not critical."),
        "overrides": (check.overrides, f"It sets aside {overridden}."),
        "text for the patient": (check.fallback, check.fallback or "None of its own."),
        "readings": (check.readings, readings or "None."),
        "passage of the policy": (check.source, check.source or "None."),
    }


def _aspects(words: Words, section: str, item: Any) -> dict[str, tuple[object, str]]:
    """Each aspect of an item: what to compare, and how to say it."""
    if section == "facts":
        return _fact_aspects(item)
    if section == "exclusions":
        return {}
    own_words = item.means if section == "terms" else item.text
    wording = {"wording": (own_words, own_words or "None.")}
    if section == "checks":
        return _check_aspects(words, item) | wording
    rule = {key: value for key, value in to_data(item).items() if key not in ("text", "means")}
    return {"rule": (rule, item_rule(words, section, item)), **wording}


def item_in_full(words: Words, section: str, item: Any) -> str:
    aspects = _aspects(words, section, item)
    extras = []
    if section == "checks":
        extras += [aspects["critical mark"][1]] * item.critical + [aspects["overrides"][1]] * bool(item.overrides)
        extras += [f"The patient sees: “{item.fallback}”"] * bool(item.fallback)
    elif section == "facts" and item.assume is not None:
        extras.append(f"When unknown, {aspects['uncertainty default'][1].replace('It', 'it', 1)}")
    return " ".join([item_rule(words, section, item), *extras])


def differences(old: Rulebook, new: Rulebook) -> list[Difference]:
    """Those that need attention come first."""
    was, now = Words(old), Words(new)
    found = list(_setting_differences(old, new))
    for section in sorted(SECTIONS, key=list(NOUNS).index):
        before, after = items_of(old, section), items_of(new, section)
        for key in {**before, **after}:
            words, item = (now, after[key]) if key in after else (was, before[key])
            titled = section in ("facts", "terms") or bool(getattr(item, "text", None))
            name = (
                f"the {NOUNS[section]} {quoted(item_title(words, section, key, item))}"
                if titled
                else _a(NOUNS[section])
            )
            if key not in before:
                found.append(
                    Difference("added", section, key, f"Added {name}.", after=item_in_full(now, section, item))
                )
            elif key not in after:
                watched = section in _WATCHED and section != "facts"
                found.append(
                    Difference(
                        "removed", section, key, f"Removed {name}.", item_in_full(was, section, item), "", watched
                    )
                )
            elif before[key] != item:
                earlier = _aspects(was, section, before[key])
                for aspect, (value, text) in _aspects(now, section, item).items():
                    if value != earlier[aspect][0]:
                        says, watched = f"Changed the {aspect} of {name}.", aspect in _WATCHED.get(section, ())
                        found.append(
                            Difference("changed", section, key, says, earlier[aspect][1], text, watched, aspect)
                        )
    return sorted(found, key=lambda difference: not difference.needs_attention)


def _a(noun: str) -> str:
    return f"{'an' if noun[0] in 'aeiou' else 'a'} {noun}"


def _setting_differences(old: Rulebook, new: Rulebook) -> Iterator[Difference]:
    def settings(rulebook: Rulebook) -> dict[str, tuple[str, str]]:
        return {
            "name": ("the rulebook’s name", rulebook.name),
            "default": ("the default", f"Unless a check says otherwise, a reply is {RESULTS[rulebook.default]}."),
            "if_suspect": ("what happens to suspect cases", f"They are at least {RESULTS[rulebook.if_suspect]}."),
            "fallback": ("what the patient sees by default", rulebook.fallback or BUILT_IN_FALLBACK),
        }

    before = settings(old)
    for key, (what, text) in settings(new).items():
        if text != before[key][1]:
            yield Difference("changed", "settings", key, f"Changed {what}.", before[key][1], text, key != "name")
