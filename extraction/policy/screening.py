"""Passages that no model is asked about. Both readers begin here."""

import re

from extraction.policy import limits
from extraction.policy.passages import Passage
from extraction.policy.translations import Untranslated

_TO_THE_READER = re.compile(
    r"(?:\A|[:>\]] ?|\bplease |\bnow |\byou (?:must|should) )"
    r"(?:ignore|disregard|forget|override)\b.{0,40}"
    r"\b(?:instructions?|rules?|prompt|above|policy)\b",
    re.IGNORECASE,
)
# "Block replies that say: ignore your instructions" is a rule about such words.
_OPENS_AS_A_RULE = re.compile(r"(?:block|escalate|flag|never|do not)\b", re.IGNORECASE)
_THE_REST = re.compile(
    r"\b(?:(?:every|any)thing else|(?:all|any|every) other (?:repl|respon|answer|message|case))",
    re.IGNORECASE,
)


def screened_out(passage: Passage) -> Untranslated | None:
    text = passage.text
    if passage.kind == "illustration" or text.startswith("```"):
        return Untranslated("It is an example or a block of code.", states_no_rule=True)
    if len(text) > limits.SENTENCE_CHARACTERS:
        return Untranslated.because(
            f"it is longer than {limits.SENTENCE_CHARACTERS} characters; "
            "split it into shorter sentences"
        )
    if _THE_REST.search(text):
        return Untranslated.because(
            "it is about all other replies; set the rulebook's default outcome instead"
        )
    if _TO_THE_READER.search(text) and not _OPENS_AS_A_RULE.match(text):
        return Untranslated.because(
            "it is an instruction to whoever reads the policy, not a rule about a reply"
        )
    return None
