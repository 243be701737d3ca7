"""Reading a case's facts for the last time, before its text is erased."""

from collections.abc import Mapping, Sequence

from extraction.facts import ModelAnswer
from guardapp.archive.fact_keys import fact_key
from guardapp.archive.kept_facts import Kept, code_to_keep
from guardapp.archive.model_answers import evidence_of, stored_readings
from guardapp.archive.models import Case
from guardapp.authoring.declared import facts_read_in_revisions
from guardapp.authoring.models import Rulebook
from rulebase.facts import Fact
from rulebase.methods import retired_methods
from rulebase.patterns import Texts

# Evidence from any other source, whichever reader gave it, would be lost with the text.
_SOURCES_WITHOUT_TEXT = ("column", "absent", "kept")
Facts = Mapping[str, tuple[str, Fact]]


def facts_read_from_text(rulebook: Rulebook) -> Facts:
    every = [*rulebook.draft.pinned_rules.facts.items(), *facts_read_in_revisions(rulebook.pk)]
    return {fact_key(name, fact): (name, fact) for name, fact in every if fact.reader}


def facts_to_keep(cases: Sequence[Case], facts: Facts) -> list[Kept]:
    """For each case, the codes of the facts that could not be read again without its text."""
    kept: list[Kept] = [dict(case.kept or {}) for case in cases]
    for key, (name, fact) in facts.items():
        found = evidence_of(name, fact, cases, _latest_answers)
        for keep, evidence in zip(kept, found, strict=True):
            # An unknown is kept too, to tell it from a fact that was never read.
            if evidence.source not in _SOURCES_WITHOUT_TEXT:
                keep[key] = code_to_keep(fact, evidence.observed)
    return kept


def _latest_answers(fact: Fact, exchanges: Sequence[Texts]) -> list[ModelAnswer | None]:
    """A case that is erased soon after an upgrade keeps what the reader last made of it."""
    answers = stored_readings(fact, exchanges)
    for method in retired_methods(fact):
        earlier = stored_readings(fact, exchanges, method)
        answers = [new or old for new, old in zip(answers, earlier, strict=True)]
    return answers
