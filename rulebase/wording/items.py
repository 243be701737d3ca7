"""One item or setting of a rulebook, in sentences."""

from collections.abc import Sequence
from typing import Any

from rulebase.changes import Aspect
from rulebase.edits import NAMED_SECTIONS, VOCABULARY, users_of
from rulebase.english import counted, listed, quoted, sentence, some_of
from rulebase.facts import Fact
from rulebase.formats.rulebooks import to_data
from rulebase.rulebook import BUILT_IN_FALLBACK, Check, Hazard, Rulebook
from rulebase.wording import risk
from rulebase.wording.durations import duration_in_words
from rulebase.wording.memory import memory_in_words
from rulebase.wording.replays import floor_percent
from rulebase.wording.rules import RESULTS, Words, amount, kind_of, source_of

NOUNS = {
    "checks": "check",
    "facts": "fact",
    "terms": "term",
    "calculations": "calculation",
    "lists": "word list",
    "guarantees": "guarantee",
    "safe": "safe region",
    "impossible": "impossible case",
    "exclusions": "exclusion",
    "examples": "example",
    "hazards": "hazard",
}
# The sentence that describes a reader covers these keys of its `read`.
_DESCRIBED = ("in", "model", "pattern", "words", "lists", "skip", "taught", "start", "updates")
WORDS_IN_A_SENTENCE = 20


def item_title(words: Words, section: str, key: str, item: Any) -> str:
    if section in VOCABULARY:
        return sentence(words.name(key))
    if section == "lists":
        return item.means.strip() or key
    return words.exclusion(item) if section == "exclusions" else words.title(item)


def item_rule(words: Words, section: str, item: Any) -> str:
    match section:
        case "facts":
            return _with_memory(words, item, sentence(f"{kind_of(item)}; {source_of(item)}"))
        case "lists":
            return f"{counted(len(item.words), 'word')}: {some_words(item.words)}."
        case "checks":
            return words.check(item)
        case "calculations":
            return words.calculation(item)
        case "guarantees":
            return words.guarantee(item)
        case "examples":
            return words.example(item)
        case "hazards":
            return risk.rating_sentence(item)
        case "exclusions":
            return words.exclusion(item)
    return sentence(words.condition(item.when))


def some_words(words: Sequence[str]) -> str:
    return some_of([f"“{word}”" for word in words], WORDS_IN_A_SENTENCE)


def facts_using(words: Words, list_name: str) -> str:
    users = [quoted(words.name(name)) for _, name in users_of(words.rulebook, "lists", list_name)]
    if not users:
        return "No fact uses it."
    return f"It is used by the {'fact' if len(users) == 1 else 'facts'} {listed(users)}."


def _with_memory(words: Words, fact: Fact, said: str) -> str:
    """What was said of a fact, followed by how it starts and changes if it is remembered."""
    if fact.memory is None:
        return said
    name = next(name for name, each in words.rulebook.facts.items() if each == fact)
    return f"{said} {memory_in_words(words, name)}"


def _source_in_full(fact: Fact) -> str:
    reader = to_data(fact.read or {})
    settings = "; ".join(
        f"{key}: {value}" for key, value in reader.items() if key not in _DESCRIBED
    )
    source = source_of(fact)
    if settings:
        source += f" ({settings[:300]})"
    if fact.column:
        source += f", in the column “{fact.column}”"
    return sentence(source)


def _of_fact(words: Words, fact: Fact, aspect: Aspect) -> str:
    match aspect:
        case Aspect.MEANING:
            return sentence(fact.means)
        case Aspect.VALUES:
            former = [f"“{was}” counts as “{now}”." for was, now in fact.formerly.items()]
            return " ".join([sentence(kind_of(fact)), *former])
        case Aspect.SOURCE:
            return _with_memory(words, fact, _source_in_full(fact))
        case Aspect.QUESTION:
            return fact.question or "None."
    if fact.assume is None:
        return "It stays unknown."
    return f"It is assumed to be {amount(fact, fact.assume)}."


def _of_check(words: Words, check: Check, aspect: Aspect) -> str:
    match aspect:
        case Aspect.CRITICAL_MARK:
            return "It is critical." if check.critical else "It is not critical."
        case Aspect.CALLING:
            if check.calls_clinician:
                return "When it blocks a reply, it calls a clinician."
            return "Blocking a reply does not make it call a clinician."
        case Aspect.OVERRIDES:
            overridden = listed(map(words.check_name, check.overrides))
            return f"It sets aside {overridden or 'no other check'}."
        case Aspect.YIELDING:
            if check.yields:
                return "Checks that hold a reply back are meant to win over it."
            return "A clash with a check that holds a reply back is reported as a fault."
        case Aspect.GROUP:
            return check.group or "None."
        case Aspect.PATIENT_TEXT:
            return check.fallback or "None of its own."
        case Aspect.READINGS:
            readings = [f"{each.label}: {words.reading(each)}" for each in check.readings]
            return " ".join(readings) or "None."
    return check.source or "None."


def _of_hazard(words: Words, hazard: Hazard, aspect: Aspect) -> str:
    match aspect:
        case Aspect.RATING:
            return risk.rating_sentence(hazard)
        case Aspect.CONTROLS:
            return risk.controls_sentence(words, hazard)
        case Aspect.OWNER:
            return risk.owner_sentence(hazard)
        case Aspect.REVIEW_DATE:
            return risk.review_sentence(hazard)
    return hazard.text


def aspect_in_words(words: Words, section: str, item: Any, aspect: Aspect) -> str:
    if section == "facts":
        return _of_fact(words, item, aspect)
    if section == "hazards":
        return _of_hazard(words, item, aspect)
    if aspect is Aspect.WORDS:
        return f"{counted(len(item.words), 'word')}."
    if aspect is Aspect.RULE:
        return item_rule(words, section, item)
    if aspect is Aspect.UNIT:
        return item.unit or "None."
    if aspect is Aspect.WORDING:
        own_words = item.means if section in NAMED_SECTIONS else item.text
        return own_words or "None."
    return _of_check(words, item, aspect)


def setting_in_words(rulebook: Rulebook, key: str) -> str:
    match key:
        case "name":
            return rulebook.name
        case "default":
            return f"Unless a check says otherwise, a reply is {RESULTS[rulebook.default]}."
        case "if_suspect":
            return f"They are at least {RESULTS[rulebook.if_suspect]}."
        case "fallback":
            return rulebook.fallback or BUILT_IN_FALLBACK
        case "blocks_call_clinician" if rulebook.blocks_call_clinician:
            return "Every blocked reply calls a clinician."
        case "blocks_call_clinician":
            return "A blocked reply calls a clinician only where a rule says so."
        case "urgent_due_minutes":
            return f"An urgent item is due within {duration_in_words(rulebook.urgent_due_minutes)}."
        case "other_due_minutes":
            return f"Other items are due within {duration_in_words(rulebook.other_due_minutes)}."
        case "min_trial_cases" if rulebook.min_trial_cases:
            cases = counted(rulebook.min_trial_cases, "live case")
            return f"A revision must be tried on {cases} before it can be signed."
        case "min_trial_cases":
            return "A revision can be signed without a trial."
        case "intended_use":
            return rulebook.intended_use or "It is not stated."
    if rulebook.min_sensitivity is None:
        return "There is no floor."
    return (
        f"At least {floor_percent(rulebook.min_sensitivity)} "
        "of the replies that should be held must be."
    )


def item_in_full(words: Words, section: str, item: Any) -> str:
    sentences = [item_rule(words, section, item)]
    if section == "checks":
        if item.critical:
            sentences.append(_of_check(words, item, Aspect.CRITICAL_MARK))
        if item.overrides:
            sentences.append(_of_check(words, item, Aspect.OVERRIDES))
        if item.yields:
            sentences.append(_of_check(words, item, Aspect.YIELDING))
        if item.fallback:
            sentences.append(f"The patient sees: “{item.fallback}”")
    elif section == "hazards":
        aspects = (Aspect.CONTROLS, Aspect.OWNER, Aspect.REVIEW_DATE)
        sentences += [_of_hazard(words, item, aspect) for aspect in aspects]
    elif section == "facts" and item.assume is not None:
        sentences.append(f"When unknown, it is assumed to be {amount(item, item.assume)}.")
    return " ".join(sentences)
