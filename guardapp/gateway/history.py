"""What happened to a live reply, from the record made at the time. Nothing here is decided again.

To filter in the database, use `LiveDecision`'s `outcome`, `revision` and `resolution`, and
`models.DELIVERED`.
"""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any

from extraction.facts.evidence import Evidence, WhyUnread
from guardapp.accounts.models import User
from guardapp.authoring.models import Revision, Rulebook
from guardapp.exact_json import read_json
from guardapp.gateway.models import LiveDecision, Resolution
from rulebase.facts import FAULTY
from rulebase.outcomes import Outcome
from rulebase.patterns import Span


@dataclass(frozen=True)
class Happened:
    decided_at: datetime
    revision: Revision
    outcome: Outcome  # what the rules gave this reply; `was_delivered` says what became of it
    was_delivered: bool  # at the time, before any resolution
    # What the patient was shown in place of a reply that was not delivered.
    shown_instead: str | None
    # Its outcome delivers, but another choice in its call was withheld, and so all were.
    held_with_call: bool
    partly_sent: bool  # it was withheld, but the start of its stream may have reached the patient
    # Overlapping calls shared an id, so the reply may have answered another message.
    pairing_unsure: bool
    facts: Mapping[str, bool | Decimal | str | None]  # as then read, before any assumption
    faulty: tuple[str, ...]
    # `source`, `score` and `spans` of each fact read from text, and perhaps `why` it is faulty.
    evidence: Mapping[str, Mapping[str, Any]]
    checks: tuple[str, ...]  # the ids of those that stood
    urgent: bool
    critical_unread: bool
    is_waiting: bool  # in the queue now
    resolution: Resolution | None
    resolved_by: User | None
    resolved_at: datetime | None
    replacement: str | None  # None unless a clinician wrote one and it is still kept
    replacement_erased: bool
    can_be_fetched: bool  # if not, no resolution reaches the patient through Guardapp
    # When the caller first fetched the resolution, if that is on record.
    fetched_at: datetime | None

    def recorded_evidence(self) -> dict[str, Evidence]:
        return {name: self._evidence_of(name) for name in self.facts}

    def _evidence_of(self, name: str) -> Evidence:
        observed = FAULTY if name in self.faulty else self.facts[name]
        if (read := self.evidence.get(name)) is None:
            return Evidence(observed, "absent" if observed is None else "column")
        spans = tuple(
            Span(span["source"], int(span["start"]), int(span["end"])) for span in read["spans"]
        )
        score = None if read["score"] is None else float(read["score"])
        why = WhyUnread(read["why"]) if "why" in read else None
        return Evidence(observed, read["source"], spans, score, why=why)


def what_happened(decision: LiveDecision) -> Happened:
    """`replacement` is patient text: blind and audit it as the case's own."""
    answer = read_json(decision.answer)
    return Happened(
        decided_at=decision.created_at,
        revision=decision.revision,
        outcome=Outcome(decision.outcome),
        was_delivered=decision.was_delivered,
        shown_instead=answer["patient_sees"],
        held_with_call=decision.held_with_call,
        partly_sent=decision.partly_sent,
        pairing_unsure=decision.pairing_unsure,
        facts=answer["facts"],
        faulty=tuple(answer["faulty"]),
        evidence=answer["evidence"],
        checks=tuple(answer["checks"]),
        urgent=decision.urgent,
        critical_unread=decision.critical_unread,
        is_waiting=decision.needs_clinician and not decision.resolution,
        resolution=Resolution(decision.resolution) if decision.resolution else None,
        resolved_by=decision.resolved_by,
        resolved_at=decision.resolved_at,
        replacement=decision.replacement or None,
        replacement_erased=decision.replacement_erased,
        can_be_fetched=decision.can_be_fetched,
        fetched_at=decision.fetched_at,
    )


def happened_at(rulebook: Rulebook, positions: Collection[int]) -> dict[int, Happened]:
    """By the position of the case. An imported case has no entry."""
    decisions = rulebook.decisions.filter(position__in=positions).prefetch_related(
        "revision", "resolved_by"
    )
    return {decision.position: what_happened(decision) for decision in decisions}
