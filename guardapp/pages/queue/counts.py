"""How much waits in a queue, in one query that reads no case."""

from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Aggregate, Count, Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.authoring.models import Membership, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.gateway.claims import queue_workers
from guardapp.gateway.models import DUE_AS_URGENT, LiveDecision, overdue, waiting, waiting_in
from guardapp.rating.blinding import blind_items


@dataclass(frozen=True)
class Counts:
    waiting: int
    urgent: int  # with those that may be
    overdue: int
    mine: int
    unclaimed: int
    # These change when one item takes another's place between two counts.
    last_arrival: datetime | None
    last_urgent_arrival: datetime | None
    last_claim: datetime | None

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.waiting + other.waiting,
            self.urgent + other.urgent,
            self.overdue + other.overdue,
            self.mine + other.mine,
            self.unclaimed + other.unclaimed,
            _later(self.last_arrival, other.last_arrival),
            _later(self.last_urgent_arrival, other.last_urgent_arrival),
            _later(self.last_claim, other.last_claim),
        )

    @property
    def pressing(self) -> str:
        """Such as "1 urgent, 2 overdue"."""
        parts = []
        if self.urgent:
            parts.append(f"{self.urgent:,} urgent")
        if self.overdue:
            parts.append(f"{self.overdue:,} overdue")
        return ", ".join(parts)

    @property
    def in_words(self) -> str:
        if not self.waiting:
            return "nothing waiting"
        return ", ".join(filter(None, [f"{self.waiting:,} waiting", self.pressing]))

    @property
    def title(self) -> str:
        """What goes before a page's title. It is short, since a tab shows only the start."""
        if not self.waiting:
            return ""
        return f"({self.waiting:,}) {self.pressing} · " if self.pressing else f"({self.waiting:,}) "


_NOTHING_WAITING = Counts(0, 0, 0, 0, 0, None, None, None)


def _later(*moments: datetime | None) -> datetime | None:
    return max(filter(None, moments), default=None)


def without_blind(
    decisions: QuerySet[LiveDecision], user: User, rulebook: Rulebook
) -> QuerySet[LiveDecision]:
    """That a case is in the queue would tell its rater the outcome."""
    blind = blind_items(user, rulebook).exclude(case=None)
    return decisions.exclude(position__in=blind.values("case__position"))


def unclaimed(rulebook: Rulebook) -> Q:
    return ~Q(claimed_by__in=list(queue_workers(rulebook).values_list("pk", flat=True)))


def _figures(user: User, is_unclaimed: Q) -> dict[str, Aggregate]:
    """In the order of the fields of `Counts`, and not by their names: `urgent` is also a column."""
    return {
        "all": Count("*"),
        "due_as_urgent": Count("position", filter=DUE_AS_URGENT),
        "overdue": Count("position", filter=overdue(timezone.now())),
        "mine": Count("position", filter=Q(claimed_by=user)),
        "unclaimed": Count("position", filter=is_unclaimed),
        "last_arrival": Max("created_at"),
        "last_urgent_arrival": Max("created_at", filter=DUE_AS_URGENT),
        "last_claim": Max("claimed_at"),
    }


def counts_of(decisions: QuerySet[LiveDecision], user: User, rulebook: Rulebook) -> Counts:
    figures = _figures(user, unclaimed(rulebook))
    found = decisions.order_by().aggregate(**figures)
    return Counts(*(found[name] for name in figures))


def counts_across(user: User, rulebooks: Collection[Rulebook]) -> dict[Rulebook, Counts]:
    """What `counts_for` gives for each."""
    decisions = waiting_in(rulebooks)
    blind = blind_items(user, *rulebooks)
    if blind.exists():
        its_case = {"case__rulebook": OuterRef("rulebook"), "case__position": OuterRef("position")}
        decisions = decisions.exclude(Exists(blind.filter(**its_case)))
    holder_works_the_queue = Membership.objects.filter(
        rulebook=OuterRef("rulebook"),
        user=OuterRef("claimed_by"),
        user__is_active=True,
        role__in=Permission.RESOLVE.holders,
    )
    figures = _figures(user, Q(claimed_by=None) | ~Q(Exists(holder_works_the_queue)))
    rows = decisions.values_list("rulebook").annotate(**figures)
    found = {rulebook_id: Counts(*values) for rulebook_id, *values in rows}
    return {each: found.get(each.pk, _NOTHING_WAITING) for each in rulebooks}


def counts_for(user: User, rulebook: Rulebook) -> Counts:
    return counts_of(without_blind(waiting(rulebook), user, rulebook), user, rulebook)
