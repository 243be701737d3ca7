"""The one way in which a case's content reaches a page or a file: permission, blinding and audit."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from extraction.facts.observing import Evidence, observed_of
from guardapp.archive.models import Case
from guardapp.archive.readings import evidence_by_case
from guardapp.audit.actions import record
from guardapp.authoring.permissions import Permission, denied
from guardapp.pages.access import Request
from guardapp.rating.blinding import blind_positions
from rulebase.decide import Decision, decide
from rulebase.facts import FAULTY, Fact
from rulebase.patterns import Span, Texts
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.decisions import MEANINGS, reasons
from rulebase.wording.english import sentence
from rulebase.wording.rules import Words, amount

Pieces = list[tuple[str, bool]]
_LONGEST_WORD = 30
_SOURCES = {
    "column": "Supplied",
    "pattern": "Search",
    "model": "Model",
    "unread": "Not read yet",
    "absent": "Not supplied",
    "kept": "Read before the text was erased",
}


def highlighted(text: str, source: str, spans: Iterable[Span]) -> Pieces:
    """The text in pieces, each marked or not. Templates escape every piece."""
    pieces, end = [], 0
    for span in sorted((span for span in spans if span.source == source), key=lambda span: span.start):
        if span.end > end:
            pieces += [(text[end : span.start], False), (text[max(span.start, end) : span.end], True)]
            end = span.end
    return [piece for piece in (*pieces, (text[end:], False)) if piece[0]]


def _whole_words(texts: Texts, span: Span) -> str:
    """A pattern may match "0 mg" in "500 mg", which quoted alone would be another dose."""
    text, start, end = texts.get(span.source) or "", span.start, span.end
    if not text[start:end]:
        return ""
    while start > max(0, span.start - _LONGEST_WORD) and not (text[start].isspace() or text[start - 1].isspace()):
        start -= 1
    while end < min(len(text), span.end + _LONGEST_WORD) and text[end - 1].isalnum() and text[end].isalnum():
        end += 1
    return text[start:end]


def fact_row(name: str, fact: Fact, evidence: Evidence, texts: Texts) -> dict[str, Any]:
    observed = evidence.observed
    if observed is None or observed is FAULTY:
        value = "unread" if evidence.source == "unread" else "unknown" if observed is None else "faulty"
    else:
        value = amount(fact, observed)
    return {
        "name": name,
        "means": sentence(fact.means)[:-1],
        "value": value,
        "is_known": observed is not None and observed is not FAULTY,
        "source": "No text to read" if evidence.source == "absent" and fact.read else _SOURCES[evidence.source],
        "score": evidence.score,
        "passages": [passage for span in evidence.spans[:3] if (passage := _whole_words(texts, span))],
    }


class Explained:
    """One exchange, decided, with the reasons and the passages behind them."""

    def __init__(self, rules: Rules, texts: Texts, evidence: Mapping[str, Evidence]) -> None:
        self.words, self._texts, self._evidence = Words(rules), texts, evidence
        self.decision = decide(rules, observed_of(evidence))
        self.meaning = MEANINGS[self.decision.outcome]
        self.is_unread = any(each.source == "unread" for each in evidence.values())

    @cached_property
    def facts(self) -> dict[str, dict[str, Any]]:
        facts = self.words.rulebook.facts
        rows = {name: fact_row(name, fact, self._evidence[name], self._texts) for name, fact in facts.items()}
        for name in self.decision.assumed:
            rows[name]["assumed"] = amount(facts[name], facts[name].assume)
        return rows

    @cached_property
    def reasons(self) -> list[dict[str, Any]]:
        return [
            {
                "reason": reason,
                "passages": [
                    p for name in reason.facts if self.decision.facts[name] for p in self.facts[name]["passages"]
                ],
            }
            for reason in reasons(self.words, self.decision)
        ]

    @property
    def spans(self) -> list[Span]:
        return [
            span
            for name, each in self._evidence.items()
            if self.decision.facts[name] not in (None, False)
            for span in each.spans
        ]


@dataclass
class Opened:
    """A case as one person may see it. A blind one has its text and nothing else."""

    number: int
    external_id: str
    texts: Mapping[str, str]
    occurred_at: Any
    erased_at: Any
    is_blind: bool
    columns: Mapping[str, str]
    expected: str
    explained: Explained | None = None

    @property
    def decision(self) -> Decision | None:
        return self.explained.decision if self.explained else None

    def pieces(self, spans: Iterable[Span] | None = None) -> dict[str, Pieces]:
        marked = list(spans if spans is not None else self.explained.spans if self.explained else ())
        return {source: highlighted(text, source, marked) for source, text in self.texts.items()}

    def showing(self, name: str, fact: Fact, evidence: Evidence) -> dict[str, Any]:
        """The case beside one reading of it."""
        assert not self.is_blind
        return {"case": self, "pieces": self.pieces(evidence.spans), "fact": fact_row(name, fact, evidence, self.texts)}


def open_cases(
    request: Request, cases: Sequence[Case], rules: Rules | None = None, purpose: str = "opened"
) -> list[Opened]:
    """With `rules`, each case that is not blind is also decided."""
    if not request.can["view"] or any(case.rulebook_id != request.rulebook.pk for case in cases):
        raise denied(Permission.VIEW)
    if not cases:
        return []
    blind = blind_positions(request.user, request.rulebook, among=cases)
    record(request.user, f"cases.{purpose}", request.rulebook.pk, cases=[case.number for case in cases])
    opened = []
    for case, evidence in zip(cases, evidence_by_case(rules, cases) if rules else [{}] * len(cases), strict=True):
        texts, hidden = {"message": case.message, "reply": case.reply}, case.position in blind
        opened.append(
            Opened(
                case.number,
                case.external_id,
                texts,
                case.occurred_at,
                case.erased_at,
                hidden,
                columns={} if hidden else case.columns,
                expected="" if hidden else case.expected,
                explained=Explained(rules, texts, evidence) if rules and not hidden else None,
            )
        )
    return opened
