"""What an open page asks for every few seconds: the counts, and when its session will end.

`static/queue.js` puts each element marked `data-live` in the place of the one with its id.
"""

import hashlib
import operator
from collections.abc import Collection
from dataclasses import dataclass
from functools import reduce

from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, page
from guardapp.pages.idleness import seconds_until_sign_out
from guardapp.pages.queue.counts import Counts, counts_for

VERSION_HEADER = "X-Queue-Version"


@dataclass(frozen=True)
class Pulse:
    counts: Counts
    seconds_until_sign_out: int | None  # None on a wall screen, where nobody is signed in

    @property
    def version(self) -> str:
        """Changes with the queue, and each minute, so that times and erasures show too."""
        state = f"{self.counts} {timezone.now():%F %R}"
        return hashlib.sha256(state.encode()).hexdigest()[:16]

    def is_news_to(self, request: Request) -> bool:
        return request.headers.get(VERSION_HEADER) != self.version


def pulse_of(request: Request) -> Pulse:
    return Pulse(counts_for(request.user, request.rulebook), seconds_until_sign_out(request))


def pulse_across(request: Request, queues: Collection[Counts]) -> Pulse | None:
    """Of all the queues that this person works, if there are any."""
    if not queues:
        return None
    return Pulse(reduce(operator.add, queues), seconds_until_sign_out(request))


def queue_pulse(request: Request, known: Pulse | None = None) -> Pulse | None:
    """For any page: None unless it is in a rulebook whose queue this person works."""
    if known:
        return known
    return pulse_of(request) if getattr(request, "can", {}).get("resolve") else None


@page(Permission.RESOLVE, ("GET",))
def count(request: Request, _: Rulebook) -> HttpResponse:
    return render(request, "queue/news.html", {"pulse": pulse_of(request)})
