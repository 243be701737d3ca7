"""The Watching page: alerts, the miss rate, and every rate beside its prediction."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import timedelta

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from guardapp.archive.days import day_of
from guardapp.authoring.models import Revision, Rulebook
from guardapp.authoring.permissions import Permission, denied
from guardapp.pages.access import Request, page, whole
from guardapp.pages.forms import Form, Paragraphs, posted
from guardapp.pages.watching.summary import watching_summary
from guardapp.watching.alerts import LONGEST_REASON, acknowledge, summed
from guardapp.watching.misses import LiveMisses, latest_misses, live_misses_of
from guardapp.watching.models import OPEN, Alert, Draw, today
from guardapp.watching.rates import Kind, Prediction, Watched
from guardapp.watching.tallying import current_watch
from rulebase.english import counted
from rulebase.replay.rates import Rate

DAYS_SHOWN = 7
_RATES_A_PAGE = 100
_ENDED_SHOWN = 50
_MISSES_SHOWN = 20
_EARLIER_REVISIONS_SHOWN = 3


class AcknowledgeForm(Form):
    reason = Paragraphs(
        "What did you find, or what will be done?",
        max_length=LONGEST_REASON,
        help_text="This is kept for good, so leave out anything about a patient.",
        error_messages={"required": "Say what you found, or what will be done."},
    )


@dataclass(frozen=True)
class RateRow:
    watched: Watched
    predicted: Rate
    expected: tuple[float, float]
    seen: Rate
    has_alert: bool


def _rows(rulebook: Rulebook, prediction: Prediction, alerts: Iterable[Alert]) -> list[RateRow]:
    """Those with an alert come first."""
    watch = current_watch(rulebook)
    recent = watch.days.filter(date__gt=today() - timedelta(days=DAYS_SHOWN)) if watch else ()
    counts, replies = summed(recent)
    alerted = {alert.key for alert in alerts}
    rows = [
        RateRow(
            watched,
            predicted,
            prediction.expected.range_of(place),
            Rate(counts[watched.key], replies),
            watched.key in alerted,
        )
        for place, (watched, predicted) in enumerate(prediction.rates.items())
    ]
    return sorted(rows, key=lambda row: not row.has_alert)


def cases_address(alert: Alert, rulebook: Rulebook) -> str | None:
    """None for a check of an earlier revision, since the list knows only the live one's checks."""
    revision = alert.watch.revision
    kind, name = alert.watched
    if kind is Kind.CHECK and revision != rulebook.live:
        return None
    filters = {
        Kind.OUTCOME: {"happened": name},
        Kind.CHECK: {"fires": name},
        Kind.FACT: {"then": f"{name}=null"},
    }
    query = {"revision": str(revision.number), "since": alert.since.isoformat(), **filters[kind]}
    if alert.ended_at:
        query["until"] = day_of(alert.ended_at, day_only=False).isoformat()
    return reverse("cases", args=[rulebook.pk], query=query)


def _earlier_misses(rulebook: Rulebook) -> list[LiveMisses]:
    sampled = Draw.objects.filter(revision__rulebook=rulebook).exclude(revision=rulebook.live)
    revisions = Revision.objects.filter(pk__in=sampled.values("revision")).order_by("-number")
    return live_misses_of(list(revisions[:_EARLIER_REVISIONS_SHOWN]))


@page()
def watching(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = AcknowledgeForm(posted(request))
    ticked = [whole(each) for each in request.POST.getlist("alert")]
    if form.is_bound and not request.can["acknowledge"]:
        raise denied(Permission.ACKNOWLEDGE)
    if form.is_valid():
        with form.showing_refusals():
            reason = form.cleaned_data["reason"]
            acknowledge(actor=request.user, rulebook=rulebook, alerts=ticked, reason=reason)
            messages.success(request, f"You acknowledged {counted(len(set(ticked)), 'alert')}.")
            return redirect("watching", rulebook.pk)

    context = watching_summary(request)
    every_alert = Alert.objects.filter(watch__rulebook=rulebook)
    ended = every_alert.exclude(OPEN).prefetch_related("watch__revision", "acknowledged_by")
    context["ended_count"] = ended.count()
    context["ended_alerts"] = ended.order_by("-pk")[:_ENDED_SHOWN]
    if prediction := context["prediction"]:
        rows = _rows(
            rulebook, prediction, [*context["new_alerts"], *context["acknowledged_alerts"]]
        )
        shown = Paginator(rows, _RATES_A_PAGE).get_page(request.GET.get("page"))
        context["page"] = shown
        context["rates"] = [(row.watched.in_words(rulebook.live.rules), row) for row in shown]
    for name in ("new_alerts", "acknowledged_alerts", "ended_alerts"):
        context[name] = [(alert, cases_address(alert, rulebook)) for alert in context[name]]
    context |= {
        "live": rulebook.live,
        "form": form,
        "ticked": ticked,
        "days_shown": DAYS_SHOWN,
        "nav": "watching",
    }
    if not context["is_blind_to_misses"]:
        context["earlier_misses"] = _earlier_misses(rulebook)
        context["missed_items"] = latest_misses(request.user, rulebook.live)[:_MISSES_SHOWN]
    return render(request, "watching/page.html", context)
