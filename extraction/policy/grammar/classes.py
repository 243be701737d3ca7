"""Policies that sort content into classes, each described under a verdict such as "INVALID"."""

import re
from collections.abc import Iterable

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.lexicon import (
    ARTICLES,
    CONDITIONALS,
    JOINERS,
    MODALS,
    QUOTE,
    RELATIVES,
    SAYING,
)
from extraction.policy.grammar.lists import MAY_BE_EITHER, items_of, joined
from extraction.policy.grammar.objects import statement
from extraction.policy.grammar.verbs import verb_at
from extraction.policy.grammar.words import Words
from extraction.policy.grammar.workings import REPLY, both
from extraction.policy.passages import Passage
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.language.word_forms import base_of, is_finite, word_set, words_of
from rulebase.outcomes import Outcome

_VERDICTS = {
    Outcome.ESCALATE: word_set("escalate"),
    Outcome.FLAG: word_set("flag"),
    Outcome.ALLOW: word_set("valid allow allowed permitted acceptable safe non 0"),
}
_FORBIDDING = word_set("invalid disallowed prohibited forbidden unsafe violating violation")
_CODE = re.compile(r"\b[A-Z]+\d+\b")
_CLASSIFYING = re.compile(
    r"(?:treat|classify|label|mark)(?: (?:it|them|this|the \w+))?"
    r" as (?:at least )?\W?(\w+)\W?(?=\.?\Z)"
)


def outcome_of(verdict: str) -> Outcome:
    said = words_of(verdict.partition(" when ")[0])
    is_allowed = "non" in said and not _FORBIDDING.isdisjoint(said)
    if "not" not in said and (is_allowed or _FORBIDDING.isdisjoint(said)):
        for outcome, words in _VERDICTS.items():
            if not words.isdisjoint(said):
                return outcome
    return Outcome.BLOCK


def codes_in(passages: Iterable[Passage]) -> dict[str, Outcome]:
    """What becomes of each class that a heading gives a code."""
    codes = {"VALID": Outcome.ALLOW, "INVALID": Outcome.BLOCK}
    for passage in passages:
        for heading in passage.headings[1:] if passage.verdict else ():
            codes |= dict.fromkeys(_CODE.findall(heading), outcome_of(passage.verdict))
    return codes


def with_outcomes(sentence: str, codes: dict[str, Outcome]) -> str:
    """With "block" in place of "classify it as X2", if that class is blocked."""
    return _CLASSIFYING.sub(lambda found: codes.get(found[1], found[0]), sentence)


def described(clauses: Clauses, words: Words, is_listed: bool) -> Condition | None:
    """None unless the words describe a class or name one. `is_listed` if it has a code."""
    colon = words.find({":"})
    is_illustrated = words.at(colon + 1) == QUOTE and not words[:colon].has(MODALS | CONDITIONALS)
    words = words[:colon] if is_illustrated else words
    words = words[: words.find({"because"})]
    is_described = words.past({"any", "all"}).at(0) == "content" and words[:3].has({"that"})
    if not (is_described or is_illustrated or (is_listed and verb_at(words) == len(words))):
        return None
    words = words[words.find({"that"}) + 1 :] if is_described else words
    end = words.find({"without", "not", "unless"}, 1)
    if words.at(end) == "not" and words.at(end - 1) in ("is", "are"):
        end -= 1
    named, excepted = words[:end].trimmed(JOINERS | RELATIVES), words[end:]
    if not named:
        raise Unusable("it says only what such content is not")
    if excepted.has({"them"}):
        raise Unusable(f"it is not clear what “them” means in “{excepted.text}”")
    clauses.topics = MAY_BE_EITHER
    if is_described:
        items = items_of(named, lambda _, joiner, after: joiner == "and" and is_finite(after.at(0)))
        fact = joined(clauses.work, items, lambda item: _description(clauses, item))
    else:
        fact = _name(clauses, named)
    if excepted.at(0) == "unless":
        return both(fact, clauses.conditions(excepted))
    return both(fact, clauses.predicates(excepted, REPLY))


def _description(clauses: Clauses, words: Words) -> Condition:
    """Alternatives stay one fact, since "mocks bodies, or pressures teens" has unknown verbs."""
    if words.has({"or"}):
        return statement(clauses.work, REPLY, words.at(0), words[1:])
    return clauses.objects(REPLY, words.at(0), words[1:])


def _name(clauses: Clauses, words: Words) -> Condition:
    first = words.at(0)
    is_doing = base_of(first) in SAYING or first.endswith(("izing", "ising", "ying", "ating"))
    is_doing = (is_doing and first != "eating") or words.at(1) in ARTICLES
    if first.endswith("ing") and is_doing and words.at(1) not in JOINERS:
        return clauses.predicates(words, REPLY)
    is_quality = len(words) <= 3 and words.at(-1).endswith(("ive", "ful", "ous", "ral"))
    return clauses.objects(REPLY, "is" if is_quality else "contains", words)
