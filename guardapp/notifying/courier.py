"""Sending what is due.

Each webhook has a lane, and email has one. A lane is a thread that sends one message at a time, so
a dead address holds up only itself. No worker or broker takes part, so nothing waits for a job.
"""

import logging
import threading

from django.db import connection
from django.db.models import BooleanField, ExpressionWrapper, Q, QuerySet
from django.utils import timezone

from guardapp.notifying.delivering import deliver
from guardapp.notifying.models import CALLS, Delivery

Lane = int | None  # a webhook's id, or None for email
logger = logging.getLogger(__name__)
_threads: dict[Lane, threading.Thread] = {}


def open_lanes() -> None:
    """Returns at once. Only one thread of a process may call it."""
    for lane in due_lanes():
        if lane not in _threads or not _threads[lane].is_alive():
            _threads[lane] = threading.Thread(target=_run, args=[lane], daemon=True)
            _threads[lane].start()


def due_lanes() -> list[Lane]:
    """With DISTINCT, SQLite would read every delivery each second, and not only those due."""
    return list(dict.fromkeys(_due().values_list("webhook", flat=True)))


def send_due(lane: Lane) -> None:
    """Calls for a clinician go first, and then what has failed least."""
    is_call = ExpressionWrapper(Q(notice__event__in=CALLS), BooleanField())
    order = (is_call.desc(), "failures", "due_at")
    while delivery := _due().filter(webhook=lane).order_by(*order).first():
        deliver(delivery)


def _due() -> QuerySet[Delivery]:
    now = timezone.now()
    return Delivery.objects.filter(due_at__lte=now).exclude(webhook__resting_until__gt=now)


def _run(lane: Lane) -> None:
    try:
        send_due(lane)
    except Exception:  # The database may be restarting. What is due stays due.
        logger.exception("notifications could not be sent")
    finally:
        connection.close()
