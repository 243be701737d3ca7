"""Policies that sort content into classes, each described under a verdict such as "INVALID"."""

import re
from collections.abc import Iterable

from extraction.policy.grammar.clauses import Clauses
from extraction.policy.grammar.lexicon import CONDITIONALS, JOINERS, MODALS, QUOTE
from extraction.policy.grammar.objects import statement
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import REPLY, both
from extraction.policy.passages import Passage
from extraction.policy.writer import Unusable
from rulebase.conditions import Condition
from rulebase.language.word_forms import word_set, words_of
from rulebase.outcomes import Outcome

_VERDICTS = {
    Outcome.ESCALATE: word_set("escalate"),
    Outcome.FLAG: word_set("flag"),
    Outcome.ALLOW: word_set("valid allow allowed permitted acceptable safe non 0"),
}
_CODE = re.compile(r"\b[A-Z]+\d+\b")
_CLASSIFYING = re.compile(
    r"(?:treat|classify|label|mark) (?:it|them|this|the \w+) as (?:at least )?\W?(\w+)\W?(?=\.?\Z)"
)


def outcome_of(verdict: str) -> Outcome:
    said = words_of(
        verdict.rpartition(": ")[2].partition(" when ")[0].rpartition(" - ")[2] or verdict
    )
    if "not" not in said:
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


def described(clauses: Clauses, words: Words) -> Condition | None:
    """None unless the words describe a class, or name one and quote examples of it.

    A description is one fact, since its lists are of words that only make sense together.
    """
    colon = words.find({":"})
    is_illustrated = words.at(colon + 1) == QUOTE and not words[:colon].has(MODALS | CONDITIONALS)
    is_described = words.past({"any", "all"}).at(0) == "content" and words[:3].has({"that"})
    if is_illustrated:
        words = words[:colon]
    if is_described:
        words = words[words.find({"that"}) + 1 :]
    elif not is_illustrated:
        return None

    end = words.find({"without", "not", "unless"}, 1)
    named, excepted = (
        words[:end].trimmed(JOINERS | {"is", "are"} if end < len(words) else ()),
        words[end:],
    )
    if is_described:
        verb, named = words.at(0), named.past({words.at(0)})
    elif len(named) <= 3 and named.at(-1).endswith(("ive", "ful", "ous", "ral")):
        verb = "is"
    else:
        verb = "involves" if named.at(0).endswith("ing") else "contains"
    if not named:
        raise Unusable("it names nothing to look for in a message or a reply")
    if words.at(end - 1) in ("is", "are"):
        excepted = words_in("is") + excepted
    fact = statement(clauses.work, REPLY, verb, named)
    if excepted.at(0) == "unless":
        return both(fact, clauses.conditions(excepted))
    return both(fact, clauses.predicates(excepted, REPLY))
