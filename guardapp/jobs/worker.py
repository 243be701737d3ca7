"""What a Celery worker runs: the one task, and a sweep in the background."""

import logging
import sqlite3
import threading
import time
from contextlib import closing
from typing import Any

from celery.signals import worker_ready
from django.conf import settings
from django.db import close_old_connections, connection
from django.utils.module_loading import import_string
from kombu.transport.sqlalchemy import Transport as SqliteTransport

from guardapp.jobs.actions import sweep
from guardapp.jobs.celery import RUN_JOB, app
from guardapp.jobs.heartbeats import beat
from guardapp.jobs.running import run_job

logger = logging.getLogger(__name__)
# A second between looks would be most of an author's wait for findings, and this transport takes no option for it.
SqliteTransport.polling_interval = 0.1


@app.task(name=RUN_JOB)
def run(job_id: int) -> None:
    close_old_connections()
    try:
        run_job(job_id)
    except Exception:  # Celery would log the message. The lease runs out, and the job is tried again.
        logger.exception("job %s could not be run", job_id)


def _forget_delivered_messages() -> None:
    """The SQLite transport never deletes them."""
    with closing(sqlite3.connect(settings.DATA_FOLDER / "queue.sqlite3", timeout=30)) as queue, queue:
        queue.execute("DELETE FROM kombu_message WHERE NOT visible")


def _sweep_forever() -> None:
    while True:
        try:
            beat(list(app.amqp.queues.consume_from))
            sweep()
            for chore in settings.CHORES:
                import_string(chore)()
            if not settings.REDIS_URL:
                _forget_delivered_messages()
        except Exception:
            logger.exception("the sweep failed")
        connection.close()
        time.sleep(settings.JOB_LEASE.total_seconds() / 4)


@worker_ready.connect
def _start_sweeping(**_: Any) -> None:
    threading.Thread(target=_sweep_forever, daemon=True).start()
