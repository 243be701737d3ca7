"""One reply in the queue, in words."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any

from django.utils import timezone

from extraction.facts.evidence import WhyUnread
from guardapp.accounts.models import User
from guardapp.archive.marks import CALL_COLUMN
from guardapp.exact_json import read_json
from guardapp.gateway.models import LiveDecision
from guardapp.gateway.unread import decision_in, unread_critical_checks
from guardapp.pages.archive.case_access import Opened
from guardapp.pages.unread import WHY_UNREAD
from rulebase.english import counted
from rulebase.formats.cases.columns import heading_for
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import Words


def duration(length: timedelta) -> str:
    """Short enough to take in at a glance, and never rounded up."""
    hours, minutes = divmod(int(length.total_seconds()) // 60, 60)
    if hours >= 48:
        return counted(hours // 24, "day")
    if hours:
        return f"{hours} h {minutes} min" if minutes else f"{hours} h"
    return f"{minutes} min" if minutes else "under a minute"


def attribute_names(rules: Rules, columns: Collection[str]) -> list[str]:
    """A case stores the caller's facts and attributes together."""
    not_attributes = {CALL_COLUMN}
    for name, fact in rules.facts.items():
        not_attributes |= {name, heading_for(name, fact, columns) or name}
    return [name for name in columns if name not in not_attributes]


def _could_not_be_read(evidence: Iterable[Mapping[str, Any]]) -> str:
    causes = {WHY_UNREAD[WhyUnread(each["why"])].lower() for each in evidence if "why" in each}
    because = f" ({'; '.join(sorted(causes))})" if causes else ""
    return f"Suspect: a fact could not be read{because}"


@dataclass
class Item:
    """What the gateway's record says of a queued reply. None of it is the case's content."""

    decision: LiveDecision
    workers: Mapping[int, User]  # those whose claims count, by id

    @property
    def holder(self) -> User | None:
        return self.workers.get(self.decision.claimed_by_id or 0)

    @property
    def _ended_at(self) -> datetime:
        return self.decision.resolved_at or timezone.now()

    @property
    def waited(self) -> str:
        return duration(max(self._ended_at - self.decision.created_at, timedelta()))

    @property
    def is_late(self) -> bool:
        return self.decision.due_at is not None and self._ended_at > self.decision.due_at

    @property
    def timing(self) -> str:
        if self.decision.due_at is None:
            return "No due time was set"
        gap = duration(abs(self._ended_at - self.decision.due_at))
        if self.decision.resolution:
            return f"Late by {gap}" if self.is_late else "On time"
        return f"Overdue by {gap}" if self.is_late else f"Due in {gap}"

    @cached_property
    def unread(self) -> list[str]:
        """The critical checks that could not be read."""
        if not self.decision.critical_unread:
            return []
        rules = self.decision.revision.rules
        checks = unread_critical_checks(rules, decision_in(rules, self.decision.answer))
        return [Words(rules).title(check).rstrip(".") for check in checks]

    @cached_property
    def held_by(self) -> list[str]:
        words = Words(self.decision.revision.rules)
        answer = read_json(self.decision.answer)
        checks = [words.rulebook.check_by_id[each] for each in answer["checks"]]
        checks.sort(key=lambda check: (not check.critical, -check.outcome.rank))
        titles = [words.title(check).rstrip(".") for check in checks]
        reasons = [title for title in titles if title not in self.unread]
        if answer["faulty"]:
            reasons.insert(0, _could_not_be_read(answer["evidence"].values()))
        elif answer["suspect"]:
            reasons.insert(0, "Suspect: its facts cannot occur together")
        return reasons


@dataclass
class OpenedItem(Item):
    """With its case, whose id and attributes may identify a patient."""

    case: Opened

    @property
    def resolution(self) -> str:
        return self.case.record.resolution if self.case.record else ""

    @property
    def caller_id(self) -> str:
        return self.case.external_id or self.case.columns.get(CALL_COLUMN, "")

    @cached_property
    def attributes(self) -> list[tuple[str, str]]:
        columns = self.case.columns
        names = attribute_names(self.decision.revision.rules, columns)
        return [(name, columns[name]) for name in sorted(names) if columns[name]]
