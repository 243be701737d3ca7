"""A decision with its reasons: what some rules would do with an exchange."""

from collections.abc import Mapping
from functools import cached_property
from itertools import groupby
from typing import Any

from extraction.facts.observing import Evidence, observed_of
from guardapp.archive.model_answers import is_unanswered
from guardapp.gateway.unread import unread_critical_checks
from guardapp.pages.archive.calculated import calculation_rows
from guardapp.pages.archive.passages import whole_words
from guardapp.pages.archive.remembered import MemoryNotes
from guardapp.pages.unread import WHY_UNREAD
from rulebase.decide import decide
from rulebase.english import sentence
from rulebase.facts import FAULTY, Fact
from rulebase.memory import facts_behind_memory
from rulebase.outcomes import Outcome
from rulebase.patterns import Span, Texts
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.decisions import WOULD_MEAN, reasons, unsure_together
from rulebase.wording.rules import Words, amount

_MOST_PASSAGES = 3
_MOST_UNSURE_TOLD = 3
# A reader is shown by its own key, as "Model" is, so a new reader needs no entry here.
_SOURCES_IN_WORDS = {
    "column": "Supplied",
    "pattern": "Search",
    "words": "Search",
    "unread": "Not read yet",
    "absent": "Not supplied",
    "kept": "Read before the text was erased",
    "replayed": "As read for this replay",
}
_SOURCES_OF_MEMORY = {
    "remembered": "Remembered",
    "column": "Given with the case, in place of what was remembered",
    "unread": "An earlier turn is not read yet",
    "absent": "The earlier turns are not here",
}
_HIDDEN = {
    "value": "hidden",
    "is_known": False,
    "source": "You rate an earlier turn",
    "assumed": "",
}


def fact_row(name: str, fact: Fact, evidence: Evidence, texts: Texts) -> dict[str, Any]:
    passages = [whole_words(texts, span) for span in evidence.spans[:_MOST_PASSAGES]]
    return {
        "name": name,
        "means": sentence(fact.means)[:-1],
        "value": _value_in_words(fact, evidence),
        "is_known": evidence.observed is not None and evidence.observed is not FAULTY,
        "source": _source_in_words(fact, evidence),
        "why": WHY_UNREAD[evidence.why] if evidence.why else "",
        "score": evidence.score,
        "passages": [passage for passage in passages if passage],
    }


def _value_in_words(fact: Fact, evidence: Evidence) -> str:
    observed = evidence.observed
    if observed is not None and observed is not FAULTY:
        return amount(fact, observed)
    if evidence.source == "unread":
        return "unread"
    return "unknown" if observed is None else "faulty"


def _source_in_words(fact: Fact, evidence: Evidence) -> str:
    if fact.memory is not None and evidence.source in _SOURCES_OF_MEMORY:
        return _SOURCES_OF_MEMORY[evidence.source]
    if evidence.failed:
        return "The model could not read it"
    if evidence.source == "absent" and fact.read:
        return "No text to read"
    return _SOURCES_IN_WORDS.get(evidence.source, evidence.source.capitalize())


class Explained:
    """One exchange, decided, with the reasons and the passages behind them."""

    is_record = False
    tense = "would be"
    meanings = WOULD_MEAN

    def __init__(
        self,
        rules: Rules,
        texts: Texts,
        evidence: Mapping[str, Evidence],
        memory_notes: MemoryNotes | None = None,
    ) -> None:
        self.words = Words(rules)
        self.memory_notes = memory_notes or MemoryNotes()
        self._texts = texts
        self._evidence = evidence
        self.decision = decide(rules, observed_of(evidence))
        self.meaning = self.meanings[self.decision.outcome]
        self.is_unread = any(each.source == "unread" for each in evidence.values())

    @property
    def why_unread(self) -> list[str]:
        return list(dict.fromkeys(row["why"] for row in self.facts.values() if row["why"]))

    @property
    def to_read_again(self) -> list[str]:
        """The model facts that have no answer, in this turn or perhaps in an earlier one."""
        rules = self.words.rulebook
        names = [name for name, each in self._evidence.items() if is_unanswered(each)]
        if any(name in rules.remembered for name in names):
            names += facts_behind_memory(rules)
        return [name for name in dict.fromkeys(names) if rules.facts[name].needs_model]

    @property
    def tells_nobody(self) -> bool:
        """It is blocked and stays out of the queue, which an unread critical check would join."""
        decision = self.decision
        if decision.outcome is not Outcome.BLOCK or decision.clinician_called:
            return False
        return not unread_critical_checks(self.words.rulebook, decision)

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        facts = self.words.rulebook.facts
        rows = {
            name: fact_row(name, fact, self._evidence[name], self._texts)
            for name, fact in facts.items()
        }
        for name in self.decision.assumed:
            rows[name]["assumed"] = amount(facts[name], facts[name].assume)
        if self.memory_notes.is_hidden:
            for name in self.words.rulebook.remembered:
                rows[name] |= _HIDDEN
        return rows

    @property
    def facts_of_this_turn(self) -> list[dict[str, Any]]:
        remembered = self.words.rulebook.remembered
        return [row for name, row in self.facts.items() if name not in remembered]

    @property
    def remembered(self) -> list[dict[str, Any]]:
        """The rows of the remembered facts, each with how it came by its value."""
        rows = []
        for name in self.words.rulebook.remembered:
            note = self.memory_notes.by_fact.get(name, "")
            if self._evidence[name].source == "column":
                note = _SOURCES_OF_MEMORY["column"].lower()
            rows.append({**self.facts[name], "note": note})
        return rows

    @cached_property
    def reasons(self) -> list[dict[str, Any]]:
        rows = []
        for reason in reasons(self.words, self.decision, self.tense):
            passages = []
            for name in reason.facts:
                if self.decision.facts[name]:
                    passages += self.facts[name]["passages"]
            rows.append({"reason": reason, "passages": passages})
        return rows

    @cached_property
    def reasons_in_short(self) -> list[dict[str, Any]]:
        """Where many unsure checks call for the same, they are folded into one last row."""
        rows = []
        for _, group in groupby(self.reasons, lambda row: row["reason"].outcome):
            alike = list(group)
            unsure = [row for row in alike if row["reason"].is_unsure]
            if len(unsure) > _MOST_UNSURE_TOLD:
                alike = [row for row in alike if not row["reason"].is_unsure]
                together = unsure_together([row["reason"] for row in unsure])
                alike.append({"reason": together, "folded": unsure})
            rows += alike
        return rows

    @cached_property
    def calculations(self) -> list[dict[str, Any]]:
        return calculation_rows(self.words, self.decision)

    @property
    def spans(self) -> list[Span]:
        spans: list[Span] = []
        for name, evidence in self._evidence.items():
            if self.decision.facts[name] not in (None, False):
                spans += evidence.spans
        return spans
