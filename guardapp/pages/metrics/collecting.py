"""The metrics. They are read from the database, so every web process gives the same answer.

A label is a rulebook's number or a word from a fixed list, and never anything that someone wrote.
"""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import product
from typing import Any

from django.db.models import Count, Min, QuerySet
from django.utils import timezone
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from guardapp.authoring.models import Rulebook
from guardapp.gateway.models import DUE_AS_URGENT, overdue, waiting_in
from guardapp.jobs.heartbeats import live_schedulers, live_workers
from guardapp.jobs.models import ACTIVE, Job, JobState
from guardapp.jobs.queues import QUEUES
from guardapp.notifying.models import Delivery, DeliveryState
from guardapp.review.predicted import predicted_moves
from guardapp.watching.models import OPEN, Alert
from guardapp.watching.tallying import lags_of
from guardapp.watching.totals import decisions_by_outcome
from rulebase.outcomes import OUTCOMES


class DatabaseCollector(Collector):
    def collect(self) -> Iterator[Metric]:
        with_live = Rulebook.objects.select_related("live_revision").defer(
            "live_revision__document"
        )
        rulebooks = list(with_live.order_by("pk"))
        yield from _decisions(rulebooks)
        yield from _queues(rulebooks)
        yield from _deliveries(rulebooks)
        yield from _watching(rulebooks)
        yield from _jobs()


def _gauge(
    name: str, meaning: str, labels: Sequence[str], values: Mapping[tuple[object, ...], float]
) -> Metric:
    gauge = GaugeMetricFamily(f"guardapp_{name}", meaning, labels=labels)
    for key, value in values.items():
        gauge.add_metric([str(part) for part in key], value)
    return gauge


def _for_each_rulebook(name: str, meaning: str, values: Mapping[Rulebook, float]) -> Metric:
    return _gauge(name, meaning, ["rulebook"], {(each.pk,): n for each, n in values.items()})


def _decisions(rulebooks: Sequence[Rulebook]) -> Iterator[Metric]:
    counter = CounterMetricFamily(
        "guardapp_decisions", "Live decisions, by outcome.", labels=["rulebook", "outcome"]
    )
    by_rulebook = decisions_by_outcome(rulebooks)
    for rulebook in rulebooks:
        counts = by_rulebook[rulebook.pk]
        for outcome in OUTCOMES:
            counter.add_metric([str(rulebook.pk), outcome.value], counts[outcome])
    yield counter
    yield _for_each_rulebook(
        "live_revision",
        "The number of the live revision, or 0 if nothing is signed.",
        {each: 0 if each.live.is_starting_point else each.live.number for each in rulebooks},
    )


def _queues(rulebooks: Sequence[Rulebook]) -> Iterator[Metric]:
    now = timezone.now()
    rows = (
        waiting_in(rulebooks)
        .values("rulebook")
        .annotate(
            waiting=Count("position"),
            due_as_urgent=Count("position", filter=DUE_AS_URGENT),
            overdue=Count("position", filter=overdue(now)),
            oldest=Min("created_at"),
        )
    )
    found: dict[int, Mapping[str, Any]] = {row["rulebook"]: row for row in rows}
    empty = {"waiting": 0, "due_as_urgent": 0, "overdue": 0, "oldest": now}
    queues = {each: found.get(each.pk, empty) for each in rulebooks}
    for name, key, meaning in (
        ("queue_waiting", "waiting", "Replies waiting for a clinician."),
        ("queue_urgent", "due_as_urgent", "Waiting replies that are urgent, or may be."),
        ("queue_overdue", "overdue", "Waiting replies that are overdue."),
    ):
        yield _for_each_rulebook(name, meaning, {each: q[key] for each, q in queues.items()})
    yield _for_each_rulebook(
        "queue_oldest_age_seconds",
        "How long the oldest waiting reply has waited, or 0 if there is none.",
        {each: max(0, (now - q["oldest"]).total_seconds()) for each, q in queues.items()},
    )


def _by_channel(
    rulebooks: Sequence[Rulebook], deliveries: QuerySet[Delivery]
) -> dict[tuple[object, ...], float]:
    counts = Counter[tuple[object, ...]]()
    for rulebook, webhook, count in deliveries.values_list("notice__rulebook", "webhook").annotate(
        Count("pk")
    ):
        counts[rulebook, "webhook" if webhook else "email"] += count
    keys = product([each.pk for each in rulebooks], ("email", "webhook"))
    return {key: counts[key] for key in keys}


def _deliveries(rulebooks: Sequence[Rulebook]) -> Iterator[Metric]:
    yield _gauge(
        "deliveries_failing",
        "Notifications that have failed and will be tried again.",
        ["rulebook", "channel"],
        _by_channel(rulebooks, Delivery.objects.filter(due_at__isnull=False, failures__gt=0)),
    )
    yield _gauge(
        "deliveries_failed",
        "Notifications that were given up on.",
        ["rulebook", "channel"],
        _by_channel(rulebooks, Delivery.objects.filter(state=DeliveryState.FAILED)),
    )


def _watching(rulebooks: Sequence[Rulebook]) -> Iterator[Metric]:
    alerts = Alert.objects.filter(OPEN).values_list("watch__rulebook", "acknowledged_at")
    counts = Counter((rulebook, "true" if at else "false") for rulebook, at in alerts)
    keys = product([each.pk for each in rulebooks], ("false", "true"))
    yield _gauge(
        "alerts_open",
        "Live rates that have left what the replay predicted.",
        ["rulebook", "acknowledged"],
        {key: counts[key] for key in keys},
    )
    predicted = predicted_moves([each.live.pk for each in rulebooks])
    lags = lags_of([each for each in rulebooks if each.live.pk in predicted])
    yield _for_each_rulebook(
        "watching_lag_seconds",
        "The age of the oldest decision not yet watched. Absent if there is no prediction.",
        {each: lag.total_seconds() for each, lag in lags.items()},
    )


def _jobs() -> Iterator[Metric]:
    states = [state.value for state in (*ACTIVE, JobState.FAILED)]
    rows = Job.objects.filter(state__in=states).values_list("queue", "state").annotate(Count("pk"))
    counts = {(queue, state): count for queue, state, count in rows}
    yield _gauge(
        "jobs",
        "Jobs that are queued, running or failed.",
        ["queue", "state"],
        {key: counts.get(key, 0) for key in product(QUEUES, states)},
    )
    workers = Counter(queue for worker in live_workers() for queue in worker.queues)
    yield _gauge(
        "workers",
        "Live workers that serve each queue of jobs.",
        ["queue"],
        {(queue,): workers[queue] for queue in QUEUES},
    )
    yield _gauge("schedulers", "Live schedulers.", [], {(): len(live_schedulers())})
