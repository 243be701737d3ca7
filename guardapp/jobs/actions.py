import logging
from dataclasses import dataclass
from datetime import datetime, timedelta

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from guardapp.errors import RefusedError
from guardapp.jobs.broker import send
from guardapp.jobs.celery import RUN_JOB
from guardapp.jobs.models import ACTIVE, Job, JobState

MOST_LOST_WORKERS = 3
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Work:
    """A kind of job.

    The handler is named and not imported, which keeps Z3 and torch out of the web process.
    """

    handler: str
    queue: str


def enqueue(work: Work, rulebook: int | None, **arguments: int | str) -> Job:
    key = " ".join(
        [work.handler, *(f"{name}={value}" for name, value in sorted(arguments.items()))]
    )
    fields = {
        "handler": work.handler,
        "queue": work.queue,
        "rulebook": rulebook,
        "arguments": arguments,
    }
    with transaction.atomic():
        job, created = Job.objects.filter(state__in=ACTIVE).get_or_create(
            key=key, defaults={**fields, "due_at": _later()}
        )
        if created:
            _send(job)
    return job


def _later() -> datetime:
    return timezone.now() + settings.JOB_LEASE


def _send(job: Job) -> None:
    transaction.on_commit(lambda: send(RUN_JOB, job.pk, job.queue))


@transaction.atomic
def retry(*, job: Job) -> None:
    stopped = Job.objects.filter(pk=job.pk, state__in=(JobState.FAILED, JobState.CANCELLED))
    if Job.objects.filter(key=job.key, state__in=ACTIVE).exists():
        raise RefusedError("This work is already under way.")
    # Its age starts again, so that it neither looks long overdue nor is pruned as it finishes.
    if not stopped.update(
        state=JobState.QUEUED, error="", lost_workers=0, due_at=_later(), created_at=timezone.now()
    ):
        raise RefusedError("This work has already finished.")
    _send(job)


def cancel(*, job: Job) -> None:
    Job.objects.filter(pk=job.pk, state__in=ACTIVE).update(state=JobState.CANCELLED)


def sweep() -> None:
    """Takes back jobs whose worker died, and sends again those whose message may have been lost."""
    overdue = Job.objects.filter(due_at__lt=timezone.now())
    for job in overdue.filter(state__in=ACTIVE):
        unchanged = overdue.filter(pk=job.pk, state=job.state, attempt=job.attempt)
        lost = int(job.state == JobState.RUNNING)
        if job.lost_workers + lost >= MOST_LOST_WORKERS:
            unchanged.update(
                state=JobState.FAILED, error="Its worker stopped each time it was tried."
            )
            logger.error("job lost its worker too often", extra={"fields": {"job": job.pk}})
        elif unchanged.update(
            state=JobState.QUEUED, due_at=_later(), lost_workers=F("lost_workers") + lost
        ):
            if lost:
                logger.warning("job lost its worker", extra={"fields": {"job": job.pk}})
            _send(job)


def latest(work: Work, rulebook: int, within: timedelta | None = None) -> Job | None:
    jobs = Job.objects.filter(handler=work.handler, rulebook=rulebook)
    return (
        (jobs.filter(created_at__gt=timezone.now() - within) if within else jobs)
        .order_by("pk")
        .last()
    )
