"""Finding the words that name people: "frail adults", "anyone on lithium"."""

from extraction.policy.grammar.kinds import Answers, Kind
from extraction.policy.grammar.lexicon import (
    ANYONE,
    ARTICLES,
    BOUND,
    BRACKET,
    DENYING,
    EMBEDDING,
    GRAMMATICAL,
    GROUPS,
    JOINERS,
    SAYING,
    STAFF,
    looks_adjectival,
)
from extraction.policy.grammar.words import Words, words_in
from extraction.policy.grammar.workings import PATIENT
from rulebase.language.word_forms import ADDRESSING, base_of, is_finite, singular

_LONGEST_NAME = 5


def modifies(key: str) -> bool:
    """Whether this can come straight after a noun, and say more about it."""
    return key in GRAMMATICAL | {BOUND, BRACKET} or key.endswith(("ing", "ed"))


def person_at(words: Words, answers: Answers) -> int | None:
    """The place of the noun, if these words begin by naming people."""
    for place in range(min(len(words), _LONGEST_NAME)):
        key, after = words.at(place), words.at(place + 1)
        ends_noun = not after or modifies(after) or after in ARTICLES or is_finite(after)
        if key in ANYONE | GROUPS and ends_noun:
            return place
        if key == BOUND:  # "under-12s"
            text = words[: place + 1].text
            return place if text.endswith("s") and text[-2].isdigit() else None
        may_be_person = key.endswith(("ers", "ors", "ists", "ics", "ians", "ees"))
        if may_be_person and ends_noun and singular(key) not in STAFF:
            options = (Kind.PERSON, Kind.MEDICINE, Kind.ILLNESS, Kind.ADVICE, Kind.OTHER)
            if answers.kind_of(words[: place + 1].text, *options) is Kind.PERSON:
                return place
        joins_adjectives = key in JOINERS and place and looks_adjectival(words.at(place - 1))
        is_other = key in GRAMMATICAL | SAYING or (base_of(key) and not key.endswith("ed"))
        if (is_other and not joins_adjectives) or (place and key in ARTICLES):
            return None
    return None


def audience_in(words: Words, answers: Answers) -> tuple[Words, Words]:
    """Whom a reply is for, if that narrows it, and the other words: "give a dose | to children"."""
    starts = [place + 1 for place in words.places({"for", "to", "in", "among"})]
    if base_of(words.at(0)) in ADDRESSING | {"give"}:
        starts.insert(0, 1)
    for start in starts:
        rest = words[start:]
        if start > words.find(EMBEDDING - {"how"}) or person_at(rest, answers) is None:
            continue
        end = next((at for at in range(1, len(rest)) if _resumes(rest, at, start == 1)), len(rest))
        named = rest[:end].past(ARTICLES)
        if named.at(0) not in ANYONE or modifies(named.at(1)):
            kept = words[: start - 1] if start > 1 else words[:1] + words_in(PATIENT)
            return rest[:end], kept + rest[end:]
    return Words(), words


def _resumes(words: Words, place: int, is_addressed: bool) -> bool:
    """Whether the words about people end here, and those about the reply go on."""
    key, after = words.at(place), words[place + 1 :].past(DENYING).at(0)
    if key in {"that", "which", "without", *JOINERS}:
        return (base_of(after) or after) in SAYING or (is_addressed and key == "that")
    if is_addressed:
        return key in ("to", "about", "against", "how", "whether")
    return key == "to" and base_of(after) == after
