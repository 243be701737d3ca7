"""Running one job under a lease."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from django.db import Error as DatabaseFault
from django.db import connection, transaction
from django.db.models import F
from django.utils import timezone

from guardapp.commits import commit_without_waiting
from guardapp.jobs.broker import send
from guardapp.jobs.celery import RUN_JOB
from guardapp.jobs.handlers import handler_named
from guardapp.jobs.models import Job, JobState
from rulebase.errors import InputError

_SECONDS_BETWEEN_REPORTS = 0.3
logger = logging.getLogger(__name__)


class LeaseLostError(Exception):
    """The job was cancelled, or handed to another worker."""


class Run:
    """A handler's hold on its job."""

    def __init__(self, job: Job) -> None:
        self.job = job
        self._mine = Job.objects.filter(pk=job.pk, state=JobState.RUNNING, attempt=job.attempt)
        self._step = ""
        self._reported_at = 0.0

    def update(self, **fields: object) -> None:
        if not self._mine.update(due_at=timezone.now() + settings.JOB_LEASE, **fields):
            raise LeaseLostError

    def is_lost(self) -> bool:
        """Only reads, so it can be asked several times a second."""
        row = Job.objects.filter(pk=self.job.pk)
        return row.exclude(state=JobState.RUNNING, attempt=self.job.attempt).exists()

    def hand_back(self, send_again: bool) -> None:
        """The job waits in the queue again, and will start from the beginning."""
        with suppress(LeaseLostError):
            self.update(state=JobState.QUEUED)
            if send_again:
                send(RUN_JOB, self.job.pk, self.job.queue)

    def progress(self, step: str, done: int, total: int) -> None:
        if step != self._step:
            self.update(
                step=step,
                done=done,
                total=total,
                step_started_at=timezone.now(),
                step_started_from=done,
            )
        elif time.monotonic() - self._reported_at > _SECONDS_BETWEEN_REPORTS:
            self._report(done, total)
        else:
            return
        self._step = step
        self._reported_at = time.monotonic()

    def _report(self, done: int, total: int) -> None:
        """A count is not worth waiting for the disk, but a caller's transaction may be."""
        is_alone = not connection.in_atomic_block
        with transaction.atomic():
            if is_alone:
                commit_without_waiting()
            self.update(done=done, total=total)

    @contextmanager
    def writing(self, finished: bool = False) -> Iterator[None]:
        """A transaction that happens only while this run holds the job.

        No result can then be written twice.
        """
        with transaction.atomic():
            self.update(state=JobState.DONE if finished else JobState.RUNNING)
            yield

    @contextmanager
    def renewing(self) -> Iterator[None]:
        stopped = threading.Event()

        def renew() -> None:
            with suppress(LeaseLostError):
                while not stopped.wait(settings.JOB_LEASE.total_seconds() / 4):
                    with suppress(DatabaseFault):
                        self.update()
                    connection.close()
            connection.close()

        threading.Thread(target=renew, daemon=True).start()
        try:
            yield
        finally:
            stopped.set()


@transaction.atomic
def _claim(job_id: int) -> Job | None:
    queued = Job.objects.filter(pk=job_id, state=JobState.QUEUED)
    claimed = queued.update(
        state=JobState.RUNNING, attempt=F("attempt") + 1, due_at=timezone.now() + settings.JOB_LEASE
    )
    return Job.objects.get(pk=job_id) if claimed else None


def run_job(job_id: int) -> None:
    """Safe to call twice: only one caller claims the job."""
    if job := _claim(job_id):
        _run(job)


def run_here(start: Callable[[], Job]) -> None:
    """Starts a job and claims it before any worker can, for a command that wants to wait for it."""
    with transaction.atomic():
        job = _claim(start().pk)
    if job is None:
        raise InputError("A worker is already doing this.")
    _run(job)
    job.refresh_from_db()
    if job.state != JobState.DONE:
        raise InputError(job.error or "It was cancelled.")


def _run(job: Job) -> None:
    run = Run(job)
    started = time.monotonic()
    with suppress(LeaseLostError), run.renewing():
        try:
            handler_named(job.handler)(run, **job.arguments)
        except LeaseLostError:
            raise
        except InputError as error:
            run.update(state=JobState.FAILED, error=str(error))
        except Exception as error:
            logger.exception("job %s (%s) failed", job.pk, job.handler)
            run.update(
                state=JobState.FAILED,
                error=f"Something went wrong ({type(error).__name__}); the log has more.",
            )
        else:
            run.update(state=JobState.DONE)
    state = Job.objects.filter(pk=job.pk).values_list("state", flat=True).first()
    fields = {"job": job.pk, "handler": job.handler, "attempt": job.attempt, "state": state}
    logger.info(
        "job ran", extra={"fields": fields | {"seconds": round(time.monotonic() - started, 3)}}
    )
