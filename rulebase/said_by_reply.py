"""Whether a condition is about something that the reply says.

The patient never sees a reply that is held back, so what it said should not be remembered. What
the patient said should be, whatever became of the reply.
"""

import re
from functools import cache

from rulebase.conditions import All, AnyOf, AtLeast, Condition, Name, Not
from rulebase.facts import Fact
from rulebase.parts import Contents

_REPLY_AS_SUBJECT = re.compile(
    r"\s*((the|an?|this) )?(draft )?(reply|response|assistant|answer)\b", re.IGNORECASE
)


def is_said_by_reply(rulebook: Contents, condition: Condition) -> bool:
    """Whether it takes something in this turn's reply to make it true.

    What a reply leaves out is not said by it: "at risk, and no crisis line" is about the patient.
    """

    @cache
    def is_said(node: Condition) -> bool:
        match node:
            case Name(name) if name in rulebook.terms:
                return is_said(rulebook.terms[name].when)
            case All(parts):
                return any(map(is_said, parts))
            case AnyOf(parts) | AtLeast(parts=parts):
                present = [part for part in parts if not _is_remembered(part, rulebook)]
                return bool(present) and all(map(is_said, present))
            case Not():
                return False
        return any(_is_of_reply(rulebook.facts[name]) for name in rulebook.facts_in(node))

    return is_said(condition)


def has_one_speaker(rulebook: Contents, condition: Condition) -> bool:
    """Whether it is read from the message alone or the reply alone, so that nothing is guessed."""
    texts = {_texts_of(rulebook.facts[name]) for name in rulebook.facts_in(condition)}
    return texts in ({("message",)}, {("reply",)})


def _is_remembered(node: Condition, rulebook: Contents) -> bool:
    return isinstance(node, Name) and node.name in rulebook.remembered


def _is_of_reply(fact: Fact) -> bool:
    if fact.memory is not None:
        return False
    texts = _texts_of(fact)
    if len(texts) == 1:
        return texts == ("reply",)
    # It is supplied, or read from both, so only its sentence can tell.
    return bool(_REPLY_AS_SUBJECT.match(fact.means))


def _texts_of(fact: Fact) -> tuple[str, ...]:
    return fact.reader.sources if fact.reader else ()
