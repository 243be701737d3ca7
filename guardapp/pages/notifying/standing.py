"""Whether a rulebook's queue reaches anyone, as a page says it."""

from dataclasses import dataclass

from django.db.models import Q

from guardapp.authoring.models import Rulebook
from guardapp.notifying.models import Delivery, Event
from guardapp.notifying.reach import Reach, faults_of, reach_of


@dataclass(frozen=True)
class Standing:
    headline: str
    reasons: list[str]
    is_alarming: bool


def standing_of(rulebook: Rulebook) -> Standing:
    urgent = reach_of(rulebook, Event.URGENT)
    overdue = reach_of(rulebook, Event.OVERDUE)
    webhooks = rulebook.webhooks.filter(removed_at=None).order_by("pk")
    # Everyone who is emailed about urgent replies is emailed about overdue ones too.
    reasons = [*overdue.faults, *filter(None, faults_of(list(webhooks)).values())]
    for reach in (urgent, overdue):
        if not reach.anyone:
            reasons += reach.gaps
    if not (urgent.anyone or overdue.anyone):
        headline = "Nobody can be notified of urgent or overdue replies."
    elif not urgent.anyone:
        headline = "Nobody can be notified of an urgent reply until it is overdue."
    elif not overdue.anyone:
        headline = f"{_who('Urgent', urgent)} Nobody can be notified of overdue replies."
    elif urgent.in_words == overdue.in_words:
        headline = _who("Urgent and overdue", urgent)
    else:
        headline = f"{_who('Urgent', urgent)} {_who('Overdue', overdue)}"
    if urgent.anyone and not _has_worked(urgent):
        headline += " This is untested: no message has been accepted lately."
    return Standing(headline, list(dict.fromkeys(reasons)), not (urgent.anyone and overdue.anyone))


def _who(kind: str, reach: Reach) -> str:
    return f"{kind} replies are set to notify {reach.in_words}."


def _has_worked(reach: Reach) -> bool:
    to_them = Delivery.objects.filter(Q(person__in=reach.people) | Q(webhook__in=reach.webhooks))
    return to_them.filter(tried_at__isnull=False, problem="").exists()
