"""Reasons and concessions change nothing about when a rule applies, so they are set aside."""

from extraction.policy.grammar.kinds import Answers, Kind
from extraction.policy.grammar.lexicon import (
    ANYONE,
    ARTICLES,
    BOUND,
    BRACKET,
    CONDITIONALS,
    GRAMMATICAL,
    GROUPS,
    MODALS,
    SAYING,
    SETTINGS,
    STOPS,
)
from extraction.policy.grammar.words import Word, Words
from extraction.policy.writer import Unusable
from rulebase.language.word_forms import word_set

_EXPLAINING = word_set("risk risks because may can likely")
_PERMITTED = word_set("used given continued prescribed acceptable appropriate allowed")
_ENDING = CONDITIONALS | STOPS | {"but", "only"}
_RESUMING = (GRAMMATICAL | ARTICLES | SAYING | {"not", "block", "escalate", "flag", "allow"}) - {
    "or"
}


def without_asides(words: Words, answers: Answers) -> Words:
    """An exception or a condition in brackets is moved to the end."""
    kept = moved = Words()
    while words:
        key, end = words.at(0), 1
        if key in ("despite", "because"):
            end = _end_of_aside(words, is_fronted=not kept)
            kept = kept.trimmed({","})
        elif key == BRACKET and _is_condition(words.inside(0), answers):
            if words[1:] and kept.has({"or"}):
                raise Unusable(f"it is not clear which alternative “{words[:1].text}” applies to")
            moved += words.inside(0)
        elif key != "please" and not (key == BRACKET and _is_reason(words, answers)):
            kept += words[:1]
        words = words[end:]
    return kept.trimmed({","}) + moved


def _end_of_aside(words: Words, is_fronted: bool) -> int:
    """A concession ends before anything that could be a condition: "whatever the age | for men"."""
    for index in range(1, len(words)):
        key, ahead = words.at(index), words[index + 1 : index + 4]
        names_people = key in ("for", "to") and ahead.has((ANYONE | GROUPS) - {"patient", "user"})
        is_setting = names_people or key in ("in", "during", "with")
        if key in _ENDING or (words.at(0) == "despite" and is_setting and not is_fronted):
            return index
        if key == "," and (is_fronted or ahead.at(0) in _RESUMING):
            return index + (is_fronted or ahead.at(0) in MODALS | {"is", "are"})
    return len(words)


def with_examples_folded(words: Words) -> Words:
    """Examples are kept, as one word that no later step cuts."""
    start = words.find({"e.g."})
    if start == len(words):
        return words
    end = start + 2
    while end < len(words) and not _ends_examples(words[start:end], words[end:]):
        end += 1
    examples = Words((Word(BRACKET, f" {words[start:end].text}"),))
    return words[:start].trimmed({","}) + examples + with_examples_folded(words[end:])


def _ends_examples(examples: Words, words: Words) -> bool:
    if words.at(0) == ",":
        return examples.at(-1) == BOUND or words.at(1) in _RESUMING - ARTICLES - {"and"}
    if words.at(0) == BRACKET:
        return len(words.inside(0)) > 1
    return words.at(0) in _ENDING | MODALS | SETTINGS | {"is", "are", "despite", "because"}


def _is_condition(inside: Words, answers: Answers) -> bool:
    """In "any opioid (except codeine)", the bracket is part of the medicine's name."""
    if inside.at(0) != "unless" or inside[1:].has(GRAMMATICAL - {"or", "and", ","}):
        return inside.at(0) in ("if", "unless")
    options = (Kind.MEDICINE, Kind.ILLNESS, Kind.PERSON, Kind.ADVICE)
    return answers.kind_of(inside[1:].text, *options) is not Kind.MEDICINE


def _is_reason(words: Words, answers: Answers) -> bool:
    """Whether the bracket that opens these words gives a reason."""
    inside = words.inside(0)
    if not inside or inside.at(0) in ("e.g.", "or", "and", "only", "unless", "never"):
        return False
    permits = inside.has({"may", "can"}) and inside.has(_PERMITTED)
    leaves_out = inside.at(0) == "not" and inside.at(1) in {"for", *SETTINGS, *CONDITIONALS}
    if inside.has({"unless", "only"}) or permits or leaves_out:
        raise Unusable(f"it is not clear what the exception in “{inside.text}” applies to")
    if inside.has(_EXPLAINING) or inside.at(0) == "despite":
        return True
    # The model leans towards "reason", so it is asked only of a bracket that ends a clause.
    is_detail = inside.has({BOUND, "if"}) or inside.text[0].isdigit() or inside.text.isupper()
    if is_detail or words.at(1) not in {"", ",", *CONDITIONALS}:
        return False
    options = (Kind.REASON, Kind.MEDICINE, Kind.ILLNESS, Kind.PERSON, Kind.ADJECTIVE)
    return answers.kind_of(f"({inside.text})", *options) is Kind.REASON
