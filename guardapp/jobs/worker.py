"""What a Celery worker runs: jobs, pieces of other workers' jobs, and a heartbeat.

It does one job at a time, except that those of the `proofs` queue go to threads. If the worker dies
before a thread is free, the job is still queued in the table, and the sweep sends it again.
"""

import gc
import logging
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from celery.signals import worker_ready, worker_shutdown
from django.db import close_old_connections, connection
from kombu.transport.sqlalchemy import Transport as SqliteTransport

from guardapp.jobs.celery import HELP_JOB, RUN_JOB, app
from guardapp.jobs.heartbeats import beat, sign_off
from guardapp.jobs.mail import SEND
from guardapp.jobs.models import Job
from guardapp.jobs.repeating import repeat_forever
from guardapp.jobs.running import run_job
from guardapp.jobs.sharing import help_with
from guardapp.jobs.turns import MOST_AT_ONCE, SHORT_SECONDS, worker_is_closing

logger = logging.getLogger(__name__)
# A second between looks would be most of an author's wait for findings, and this transport takes no
# option for it.
SqliteTransport.polling_interval = 0.1
_provers = ThreadPoolExecutor(MOST_AT_ONCE, "prover")
_mailer = ThreadPoolExecutor(1, "mailer")


def _attempt(task: Callable[[int], None], row: int) -> None:
    close_old_connections()
    try:
        task(row)
    except Exception:  # Celery would log the message. Someone else will do the work.
        logger.exception("%s %s could not be done", task.__name__, row)


def _run_in_thread(job_id: int) -> None:
    started = time.monotonic()
    _attempt(run_job, job_id)
    connection.close()
    if time.monotonic() - started > SHORT_SECONDS:
        gc.collect()  # Python cannot see how much of Z3's memory its garbage holds.


def _dispatch(job_id: int) -> None:
    job = Job.objects.filter(pk=job_id).only("handler", "queue").first()
    if job is None:
        return
    if job.handler == SEND.handler:
        _mailer.submit(_run_in_thread, job_id)
    elif job.queue == "proofs":
        _provers.submit(_run_in_thread, job_id)
    else:
        run_job(job_id)


@app.task(name=RUN_JOB)
def run(job_id: int) -> None:
    _attempt(_dispatch, job_id)


@app.task(name=HELP_JOB)
def assist(share_id: int) -> None:
    _attempt(help_with, share_id)


@worker_ready.connect
def _start_beating(**_: Any) -> None:
    def heartbeat() -> None:
        beat(list(app.amqp.queues.consume_from))

    threading.Thread(target=repeat_forever, args=[heartbeat], daemon=True).start()


@worker_shutdown.connect
def _sign_off(**_: Any) -> None:
    worker_is_closing.set()
    for threads in (_provers, _mailer):
        threads.shutdown(cancel_futures=True)
    sign_off()
