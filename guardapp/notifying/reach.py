"""Whether an event would reach anyone now, and if not, why not."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.db.models import OuterRef, QuerySet, Subquery

from guardapp.accounts.models import User
from guardapp.authoring.models import Rulebook
from guardapp.jobs.heartbeats import live_schedulers
from guardapp.notifying.models import Delivery, Event, Webhook
from guardapp.notifying.recipients import people_for
from guardapp.notifying.signing import can_sign
from rulebase.english import counted, listed, quoted, some_of


@dataclass(frozen=True)
class Reach:
    """`people` and `webhooks` are set up, and their latest attempt, if any, did not fail."""

    people: list[User]
    webhooks: list[Webhook]
    # Sentences on what is not set up. One way of telling is enough, so these may not matter.
    gaps: list[str]
    # Sentences on what is set up and not working.
    faults: list[str]

    @property
    def anyone(self) -> bool:
        return bool(self.people or self.webhooks)

    @property
    def reasons(self) -> list[str]:
        return [*self.faults, *self.gaps]

    @property
    def in_words(self) -> str:
        """Such as "2 people by email and 1 webhook"."""
        parts = []
        if self.people:
            parts.append(f"{counted(len(self.people), 'person', 'people')} by email")
        if self.webhooks:
            parts.append(counted(len(self.webhooks), "webhook"))
        return listed(parts) if parts else "nobody"


def reach_of(rulebook: Rulebook, event: Event = Event.URGENT) -> Reach:
    """A reply that is not urgent is told only once it is overdue: ask about `Event.OVERDUE`."""
    email = _by_email(rulebook, event)
    webhook = _by_webhook(rulebook, event)
    gaps = [*email.gaps, *webhook.gaps]
    faults = [*email.faults, *webhook.faults]
    if not live_schedulers():
        stopped = "The scheduler is not running, and nothing is sent without it."
        return Reach([], [], gaps, [stopped, *faults])
    return Reach(email.people, webhook.webhooks, gaps, faults)


def latest_emails(people: Collection[User]) -> dict[int, Delivery]:
    """By the id of the person: the delivery that was tried last, if any was."""
    return _latest_tries(User.objects.filter(pk__in=[each.pk for each in people]), "person")


def latest_calls(webhooks: Collection[Webhook]) -> dict[int, Delivery]:
    """By the id of the webhook: the delivery that was tried last, if any was."""
    return _latest_tries(Webhook.objects.filter(pk__in=[each.pk for each in webhooks]), "webhook")


def _latest_tries(recipients: QuerySet[Any], field: str) -> dict[int, Delivery]:
    tried = Delivery.objects.filter(**{field: OuterRef("pk")}, tried_at__isnull=False)
    latest = recipients.values_list(
        Subquery(tried.order_by("-tried_at").values("pk")[:1]), flat=True
    )
    return {getattr(each, f"{field}_id"): each for each in Delivery.objects.filter(pk__in=latest)}


def _is_failing(latest: Delivery | None) -> bool:
    return latest is not None and bool(latest.problem)


def _by_email(rulebook: Rulebook, event: Event) -> Reach:
    people = people_for(rulebook, event)
    gaps = []
    if not settings.EMAIL_HOST:
        gaps.append("No mail server is set up.")
    if not people:
        who = "No author or approver" if event is Event.ALERT else "Nobody who works the queue"
        gaps.append(f"{who} has an email address.")
    if gaps:
        return Reach([], [], gaps, [])
    latest = latest_emails(people)
    failing = [each for each in people if _is_failing(latest.get(each.pk))]
    names = some_of([str(person) for person in failing], 3)
    faults = [f"The latest email to {names} failed."] if failing else []
    return Reach([each for each in people if each not in failing], [], [], faults)


def _by_webhook(rulebook: Rulebook, event: Event) -> Reach:
    webhooks = rulebook.webhooks.filter(removed_at=None).order_by("pk")
    faults = faults_of([each for each in webhooks if event in each.events])
    if not faults:
        purpose = f" for {event.label.lower()}" if webhooks else ""
        return Reach([], [], [f"No webhook is set{purpose}."], [])
    working = [webhook for webhook, fault in faults.items() if not fault]
    return Reach([], working, [], [fault for fault in faults.values() if fault])


def faults_of(webhooks: Collection[Webhook]) -> dict[Webhook, str]:
    """Empty for one that is not known to have a fault."""
    latest = latest_calls(webhooks)
    return {each: _fault_of(each, latest.get(each.pk)) for each in webhooks}


def _fault_of(webhook: Webhook, latest: Delivery | None) -> str:
    if webhook.gone_at:
        return f"The webhook {quoted(webhook.name)} asked to be sent nothing more."
    if not can_sign(webhook):
        return f"The secret of the webhook {quoted(webhook.name)} cannot be read: replace it."
    if _is_failing(latest):
        return f"The latest delivery to the webhook {quoted(webhook.name)} failed."
    return ""
