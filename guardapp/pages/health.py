"""What a load balancer or a monitor asks.

Neither answer needs a sign-in, so neither names a host or a person.
"""

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.db import Error as DatabaseFault
from django.http import HttpRequest, JsonResponse
from django.views.decorators.http import require_safe

from guardapp.jobs.backlog import long_waits
from guardapp.jobs.broker import broker_answers
from guardapp.jobs.heartbeats import live_schedulers, unserved_queues
from guardapp.pages.reconnecting import drop_connection
from guardapp.pages.write_probe import why_unwritable
from guardapp.room import database_folder, megabytes, room_in
from guardapp.schema import is_migrated


@login_not_required
@require_safe
def health(request: HttpRequest) -> JsonResponse:
    """The process answers.

    It asks nothing of the database, since restarting this process would not mend that.
    """
    return JsonResponse({"status": "alive"})


@login_not_required
@require_safe
def ready(request: HttpRequest) -> JsonResponse:
    """Only the database decides the status code.

    Without workers, pages open and the gateway still decides.
    """
    try:
        if not is_migrated():
            return _unavailable("the database is not migrated")
        if cause := why_unwritable():
            return _unavailable(f"the database cannot be written: {cause}")
        problems = [f"no worker serves the {queue} queue" for queue in unserved_queues()]
        problems += [] if live_schedulers() else ["no scheduler is running"]
        problems += long_waits()
    except DatabaseFault:
        return _unavailable("the database does not answer")
    problems += [] if broker_answers() else ["the broker does not answer"]
    problems += _disk_problems()
    return JsonResponse({"status": "degraded" if problems else "ready", "problems": problems})


def _unavailable(problem: str) -> JsonResponse:
    drop_connection()
    problems = [problem, *_disk_problems()]
    return JsonResponse({"status": "unavailable", "problems": problems}, status=503)


def _disk_problems() -> list[str]:
    """It warns at twice the reserve, before anything small is refused."""
    rooms = [room_in(folder) for folder in {settings.DATA_FOLDER, database_folder()}]
    low = {room.free for room in rooms if room.free < 2 * room.reserve}
    return [f"disk space is low: {megabytes(min(low))} is free"] if low else []
