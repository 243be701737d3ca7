"""The passages that a fact's card quotes: what was found, or what came nearest."""

from collections.abc import Iterable
from typing import NamedTuple

from extraction.facts.observing import Evidence
from guardapp.pages.archive.passages import InContext, in_context
from rulebase.diagnosis.clues import Clue, Sign
from rulebase.facts import FAULTY, Fact
from rulebase.patterns import Span, Texts

_MOST_QUOTED = 3
_OF_CLUES = {
    Sign.MENTION_SKIPPED: "Skipped, because {words}:",
    Sign.MENTION_IN_DOUBT: "Left in doubt, because {words}:",
    Sign.SIMILAR_WORDS: "The nearest words:",
    Sign.RELATED_WORDS: "The nearest words:",
    Sign.NUMBER_IN_TEXT: "A number that was not taken:",
}


class Quotation(NamedTuple):
    lead: str
    passages: list[InContext]


def quotations(
    fact: Fact, evidence: Evidence, clues: Iterable[Clue], texts: Texts
) -> list[Quotation]:
    def quoting(lead: str, spans: Iterable[Span]) -> Quotation:
        there = [span for span in spans if (texts.get(span.source) or "")[span.start : span.end]]
        return Quotation(lead, [in_context(texts, span) for span in there[:_MOST_QUOTED]])

    pointed_to = [clue for clue in clues if clue.sign in _OF_CLUES]
    of_clues = [quoting(_OF_CLUES[c.sign].format(words=c.words), c.spans) for c in pointed_to]
    quoted = {span for clue in pointed_to for span in clue.spans}
    own = quoting(_lead_of(fact, evidence), [each for each in evidence.spans if each not in quoted])
    if own.passages:
        return [own, *of_clues]
    was_mentioned = any(c.sign in (Sign.MENTION_SKIPPED, Sign.MENTION_IN_DOUBT) for c in pointed_to)
    if was_mentioned:
        return of_clues
    return [Quotation(_with_no_passage(fact, evidence, texts), []), *of_clues]


def _lead_of(fact: Fact, evidence: Evidence) -> str:
    if not fact.needs_model:
        return "Left in doubt:" if evidence.observed is None else "Found:"
    if evidence.score is None:
        return "The model’s passage:"
    return f"The model’s passage, with a score of {evidence.score:.2f}:"


def _with_no_passage(fact: Fact, evidence: Evidence, texts: Texts) -> str:
    if evidence.source == "column":
        if evidence.observed is FAULTY:
            return "It came with the case, with a value that it cannot take."
        if evidence.observed is None:
            return "It was left empty, or given as unknown."
        return "It came with the case."
    if fact.memory is not None:
        return "There is no passage for it in this turn."
    if fact.reader is None:
        return "It was not supplied with the case."
    if evidence.failed or evidence.source == "unread":
        return "The model gave no answer."
    missing = [source for source in fact.reader.sources if not texts.get(source)]
    if len(missing) == len(fact.reader.sources):
        return "There is no text to quote."
    if missing and evidence.observed is None:
        return f"It could not be ruled out, because the case has no {missing[0]}."
    if fact.needs_model:
        score = "" if evidence.score is None else f" Its score was {evidence.score:.2f}."
        return f"The model gave no passage.{score}"
    if evidence.observed in (None, False):
        return "The search found nothing."
    return "No passage was kept."
