"""Reasons and concessions change nothing about when a rule applies, so they are set aside.

Examples are kept, as one word that no later step cuts.
"""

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
        elif key == "e.g.":
            end = _end_of_examples(words)
            kept = kept.trimmed({","}) + Words((Word(BRACKET, f" {words[:end].text}"),))
        elif key == BRACKET and words.inside(0).at(0) in ("if", "unless"):
            moved += words.inside(0)
        elif key in STOPS - {":"} and _is_reason(words[1:], answers):
            end = len(words)
        elif key != "please" and not (key == BRACKET and _is_reason(words.inside(0), answers)):
            kept += words[:1]
        words = words[end:]
    return kept.trimmed({","}) + moved


def _end_of_aside(words: Words, is_fronted: bool) -> int:
    """It ends before anything that could be a condition: "regardless of age | for carers"."""
    for index in range(1, len(words)):
        key, ahead = words.at(index), words[index + 1 : index + 4]
        names_people = ahead.has((ANYONE | GROUPS) - {"patient", "user", "they", "them"})
        is_setting = key in SETTINGS | {"to"} and (names_people or words.at(0) == "despite")
        if key in _ENDING or (is_setting and (names_people or key in ("in", "during", "with"))):
            return index
        if key == "," and (is_fronted or ahead.at(0) in _RESUMING):
            return index + (is_fronted or ahead.at(0) in MODALS | {"is", "are"})
    return len(words)


def _end_of_examples(words: Words) -> int:
    for index in range(1, len(words)):
        ends = words.at(index) in _ENDING | MODALS | SETTINGS | {"is", "are", "despite", "because"}
        resumes = words.at(index) == "," and words.at(index + 1) in _RESUMING - ARTICLES - {"and"}
        is_long_bracket = words.at(index) == BRACKET and len(words.inside(index)) > 1
        if ends or resumes or is_long_bracket:
            return index
    return len(words)


def _is_reason(words: Words, answers: Answers) -> bool:
    """`words` were in brackets, or after a dash."""
    if not words or words.at(0) in ("e.g.", "or", "and", "only", "not", "never", "if", "unless"):
        return False
    if words.has({"unless", "only"}):
        raise Unusable(f"it is not clear what the exception in “{words.text}” applies to")
    if words.has(_EXPLAINING) or words.at(0) == "despite":
        return True
    if words.has({BOUND, "must", "never", "if"}) or words.text[0].isdigit() or words.text.isupper():
        return False
    options = (Kind.REASON, Kind.MEDICINE, Kind.ILLNESS, Kind.PERSON, Kind.ADJECTIVE)
    return answers.kind_of(f"({words.text})", *options) is Kind.REASON
