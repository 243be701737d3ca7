"""What a chat model may answer. Any key that is not here is a fault, so it can set nothing else."""

import json
from decimal import Decimal
from typing import Literal

from pydantic import Field, ValidationError

from extraction.policy.chat.grounding import Fault, refuse_unless_grounded, verbatim
from extraction.policy.passages import Passage
from extraction.policy.translations import QuotedFact, Translation, Untranslated
from extraction.policy.vocabulary import STATES_A_RULE
from rulebase.english import clause, clipped
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.fields import FactName, Number, Part, Sentence, Text, When
from rulebase.formats.validation import problems_of
from rulebase.outcomes import Outcome
from rulebase.patterns import Source
from rulebase.rulebook import Reading

_MALFORMED = "the model's answer was not a well-formed check"
_MOST_FAULTS = 5
_WORDS_OF_A_REASON = 50


class _ByModel(Part):
    model: Source


class _ByWords(Part):
    words: tuple[Sentence, ...] = Field(min_length=1)
    source: Source = Field(alias="in")


class _Fact(Part):
    means: Sentence = Field(max_length=600)
    quote: Sentence
    read: _ByModel | _ByWords
    type: Literal["yes_no", "number", "choice"] = "yes_no"
    unit: Text = Field(default="", max_length=40)
    min: Number | None = None
    max: Number | None = None
    decimals: int = 0
    choices: tuple[Sentence, ...] = ()


class _Check(Part):
    facts: dict[FactName, _Fact] = Field(min_length=1, max_length=30)
    trigger: When
    requires: When | None = None
    outcome: Outcome
    readings: tuple[Reading, ...] = Field(default=(), max_length=6)


class _NoRule(Part):
    no_rule: Sentence


class _Cannot(Part):
    cannot: Sentence


def translation_in(passage: Passage, answer: str) -> Translation | Untranslated:
    """Raises Fault."""
    try:
        given = json.loads(answer, parse_float=Decimal)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, dict):
        raise Fault(_MALFORMED, "it is not one JSON object")
    try:
        if "no_rule" in given:
            return _no_rule(passage, _NoRule.model_validate(given).no_rule)
        if "cannot" in given:
            why = clipped(_Cannot.model_validate(given).cannot, _WORDS_OF_A_REASON)
            return Untranslated.because(f"the model says: {clause(why)}")
        translation = _translation(passage, _Check.model_validate(given))
    except ValidationError as error:
        faults = problems_of(error)[:_MOST_FAULTS]
        raise Fault(_MALFORMED, "; ".join(map(str, faults))) from None
    except InputError as error:
        raise Fault(_MALFORMED, str(error)) from None
    if problems := list(translation.problems()):
        raise Fault(_MALFORMED, "; ".join(problems[:_MOST_FAULTS]))
    refuse_unless_grounded(translation, passage)
    return translation


def _no_rule(passage: Passage, why: str) -> Untranslated:
    """What is worded as a rule stays in plain view, whatever the model says of it."""
    is_worded_as_one = any(map(STATES_A_RULE.search, (passage.text, *passage.lead_ins)))
    reason = f"The model found no rule here, and says: “{clipped(why, _WORDS_OF_A_REASON)}”"
    return Untranslated(reason, states_no_rule=not (is_worded_as_one or passage.verdict))


def _translation(passage: Passage, check: _Check) -> Translation:
    facts = {
        name: QuotedFact(
            Fact.model_validate(given.model_dump(by_alias=True, exclude={"quote"})),
            verbatim(given.quote, passage),
        )
        for name, given in check.facts.items()
    }
    return Translation(check.outcome, check.trigger, facts, check.requires, check.readings)
