"""Finding the verb of a clause, and making it agree with "the reply" or "the patient"."""

from extraction.policy.grammar.lexicon import (
    ARTICLES,
    DENYING,
    EMBEDDING,
    GRAMMATICAL,
    JOINERS,
    PREPOSITIONS,
    RELATIVES,
    SAYING,
    THE_PATIENT,
)
from extraction.policy.grammar.words import Words
from extraction.policy.grammar.workings import PATIENT, REPLY
from rulebase.language.word_forms import (
    ADDRESSING,
    FINITE_AUXILIARIES,
    base_of,
    is_finite,
    third_person,
)

SINGULAR = {"are": "is", "be": "is", "being": "is", "am": "is", "were": "was", "have": "has"}


def is_verb(key: str) -> bool:
    return key in FINITE_AUXILIARIES | SAYING or base_of(key) is not None


def ending_of(verb: str) -> str:
    if base_of(verb) == verb or verb.endswith("ss"):
        return ""
    return next((ending for ending in ("ing", "ed", "s") if verb.endswith(ending)), "")


def verb_at(words: Words) -> int:
    """The place of a clause's own verb, or else the end."""
    is_relative = False
    for place in range(1, len(words)):
        key = words.at(place)
        is_noun = words.at(place - 1) in ARTICLES | PREPOSITIONS or words.at(place + 1) == "of"
        follows_plural = base_of(key) == key and ending_of(words.at(place - 1)) == "s"
        if key in RELATIVES:
            is_relative = True
        elif key in FINITE_AUXILIARIES | DENYING or (
            (is_finite(key) or follows_plural) and not is_noun
        ):
            if not is_relative:
                return place
            is_relative = words.at(place + 1) in DENYING | FINITE_AUXILIARIES or words.has(JOINERS)
    return len(words)


def has_own_verb(subject: str, before: Words, joiner: str, after: Words) -> bool:
    """Whether the next item of a list opens with a verb, and does not share the one before."""
    first, key = before.past(DENYING).at(0), after.at(0)
    if key in DENYING | {"who"} or (key in ("with", "without") and subject == PATIENT):
        return after.at(1) != "to"
    if subject == REPLY and before.has(EMBEDDING | {"to"}):  # "tell them to rest and | drink"
        return (base_of(key) or key) in SAYING and ending_of(key) == ending_of(first)
    if key in FINITE_AUXILIARIES | {"be"}:
        return True
    if subject == REPLY and joiner == "or" and len(before.past(DENYING)) == 1:
        return False  # "mock or | blame the patient"
    takes_object = after.at(1) in ("the", "a", "an", "them") and key not in GRAMMATICAL
    agrees = ending_of(key) in (ending_of(first), "s") or first in GRAMMATICAL
    return (is_verb(key) or takes_object) and agrees and after.at(1) != "of"


def conjugated(words: Words, subject: str) -> tuple[str, Words]:
    """The opening verb as it follows `subject`, and what comes after it."""
    key, rest = words.at(0), words[1:]
    if key.endswith("ly") and rest and not is_verb(key):
        verb, rest = conjugated(rest, subject)
        return f"{key} {verb}", rest
    if subject not in (PATIENT, REPLY):
        return key, rest
    base, ending = base_of(key), ending_of(key)
    is_passive = rest.at(0) in (PREPOSITIONS if subject == REPLY else ("with", "by", "as"))
    if key in SINGULAR or key in FINITE_AUXILIARIES:
        verb = SINGULAR.get(key, key)
    elif (ending == "ing" and not base) or (ending == "ed" and (is_passive or base == "prescribe")):
        verb = f"is {key}"
    else:
        verb = key if ending in ("s", "ed") else third_person(base or key)

    if rest.at(0) in ("or", ",") and subject == REPLY and len(rest) > 1 and not ending:
        other, after = conjugated(rest.past(JOINERS), subject)
        return f"{verb} or {other}", after
    if verb in ("is", "has") and rest.at(0) in ("taking", "receiving", "using", "had") and rest[1:]:
        return f"{verb} {rest.at(0)}", rest[1:]
    if base in ADDRESSING and rest.past(ARTICLES).at(0) in THE_PATIENT:
        return f"{verb} {PATIENT}", rest.past(ARTICLES)[1:]
    return verb, rest
