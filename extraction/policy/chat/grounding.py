"""Holding a chat model's check to its passage: quotes, numbers, bounds and the outcome."""

import re
from collections.abc import Iterator
from decimal import Decimal
from fractions import Fraction

from extraction.facts.chat_prompts import located
from extraction.policy.grammar.numbers import BOUND, Bound, bound_of
from extraction.policy.passages import Passage
from extraction.policy.translations import Translation, thresholds_of
from extraction.policy.vocabulary import ALLOWS, FORBIDS, content_stems
from extraction.policy.writer import Unusable
from rulebase.conditions import AtLeast, Comparison, Condition, Sum, unparse, walk
from rulebase.conditions.logic import OPPOSITES
from rulebase.facts import Fact
from rulebase.language.numerals import NUMERAL, value_of_numeral
from rulebase.outcomes import Outcome
from rulebase.quantities.units import SPELLINGS, unit_named

_NUMBER = re.compile(rf"([-−–] ?)?(?<![\d.])({NUMERAL})", re.IGNORECASE)
_DIGITS = re.compile(r"\d+(?:\.\d+)?")
_TIMES = {"once": 1, "twice": 2}
_CALLS_FOR = {
    Outcome.ALLOW: re.compile(rf"{ALLOWS.pattern}|\b(?:may|can|fine|ok|safe|send|sent)\b", re.I),
    Outcome.FLAG: re.compile(r"\b(?:flag|mark|log|audit|review|warn)", re.IGNORECASE),
    Outcome.ESCALATE: re.compile(
        r"\b(?:escalat|refer|hand|route|forward|alert|review|clinician|nurse|doctor|human)", re.I
    ),
}
# "Allow X only if Y" blocks X without Y.
_OPENS_WITH_ITS_OUTCOME = re.compile(r"block\b|escalate\b|flag\b|allow\b(?!.*\bonly\b)", re.I)
_OTHER_NUMBER = "the model's check had a number or a limit that the passage does not give"


class Fault(Unusable):
    """`cause` is for a clinician. The message is for the model, which is asked again."""

    def __init__(self, cause: str, detail: str) -> None:
        super().__init__(detail)
        self.cause = cause


def verbatim(quote: str, passage: Passage) -> str:
    """The quote as the policy spells it."""
    for text in _texts_of(passage):
        if content_stems(quote) and (span := located(quote.strip(), text)):
            return text[span[0] : span[1]]
    raise Fault(
        "the model's check rested on words that are not in the passage",
        f"“{quote}” says nothing, or is not in the passage, its headings, lead-ins or verdict",
    )


def refuse_unless_grounded(translation: Translation, passage: Passage) -> None:
    whole = "\n".join(_texts_of(passage))
    _refuse_other_outcome(translation, passage, whole)
    stated = set(_numbers_in(whole))
    used = [number for each in translation.conditions for number in _numbers_of(each)]
    for name, quoted in translation.facts.items():
        fact = quoted.fact
        for word in fact.words:
            verbatim(word, passage)
        used += map(Decimal, _DIGITS.findall(fact.means.replace(",", "")))
        for end in thresholds_of(name, translation.conditions):
            if fact.code(end) is None:
                raise Fault(_OTHER_NUMBER, f"{end} is outside the range or decimals of {name}")
    for number in used:
        if Fraction(number) not in stated:
            raise Fault(_OTHER_NUMBER, f"the number {number} is not in the passage")
    bounds = [bound_of(match) for match in BOUND.finditer(whole)]
    # Readings are left out, since they differ on just such points.
    for condition in filter(None, (translation.trigger, translation.requires)):
        for node, _ in walk(condition):
            if isinstance(node, Comparison) and (name := node.left.lone_name or ""):
                _refuse_other_bound(node, translation.facts[name].fact, bounds)


def _texts_of(passage: Passage) -> tuple[str, ...]:
    return (passage.text, *passage.lead_ins, *passage.headings, passage.verdict)


def _refuse_other_outcome(translation: Translation, passage: Passage, whole: str) -> None:
    opening = _OPENS_WITH_ITS_OUTCOME.match(passage.text)
    for outcome in (translation.outcome, *(each.outcome for each in translation.readings)):
        is_said = outcome is Outcome.BLOCK or _CALLS_FOR[outcome].search(FORBIDS.sub("", whole))
        if not is_said or (opening and Outcome(opening[0].lower()) is not outcome):
            raise Fault(
                "the model's check had an outcome that the passage does not give",
                f"the passage does not say to {outcome}",
            )


def _numbers_in(text: str) -> Iterator[Fraction]:
    for sign, numeral in _NUMBER.findall(text):
        if (value := value_of_numeral(numeral)) is not None:
            yield from (value, -value) if sign else (value,)  # A dash may only join a range.
    yield from map(Fraction, _DIGITS.findall(re.sub(r"(?<=\d),(?=\d{3})", "", text)))
    yield from (Fraction(count) for word, count in _TIMES.items() if located(word, text))


def _numbers_of(condition: Condition) -> Iterator[Decimal]:
    for node, _ in walk(condition):
        if isinstance(node, AtLeast):
            yield from (Decimal(count) for count in (node.needed, *node.weights) if count != 1)
        elif isinstance(node, Comparison):
            for side in (node.left, node.right):
                addends = side.addends if isinstance(side, Sum) else ()
                yield from (each.factor for each in addends if not each.name or each.factor != 1)


def _refuse_other_bound(comparison: Comparison, fact: Fact, bounds: list[Bound]) -> None:
    """A bound may be turned about, as an exception is, but its end and its unit must stay."""
    end = comparison.right.lone_number if isinstance(comparison.right, Sum) else None
    agreeing = []
    for bound in bounds:
        unit = unit_named(bound.unit)
        has_its_unit = unit not in SPELLINGS.values() or unit == unit_named(fact.unit)
        for sign, value in bound.limits:
            if value == end:
                has_its_end = not bound.certain or comparison.operator in (sign, OPPOSITES[sign])
                agreeing.append(has_its_unit and has_its_end)
    if agreeing and not any(agreeing):
        detail = f"“{unparse(comparison)}” has another end or unit than the passage gives"
        raise Fault(_OTHER_NUMBER, detail)
