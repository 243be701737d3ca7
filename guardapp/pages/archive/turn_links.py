"""Links from a case to the turns on each side of it, where the reader may open them."""

from dataclasses import dataclass

from django.urls import reverse

from guardapp.archive.models import MISSING_TURN, Case, ImportState
from guardapp.pages.access import Request
from guardapp.pages.queue.counts import without_blind

_MOST_FOLLOWING = 4  # There are several only where a turn was sent again in other words.
_KEPT_IN_QUERY = ("draft", "replay")


@dataclass(frozen=True)
class TurnLink:
    says: str
    address: str


def links_to_cases(request: Request, case: Case) -> list[TurnLink]:
    """Each turn is shown under the same rules as this one."""
    query = {key: request.GET[key] for key in _KEPT_IN_QUERY if key in request.GET}
    return [
        TurnLink(says, reverse("case", args=[case.rulebook_id, position + 1], query=query))
        for position, says in _neighbours(case).items()
    ]


def links_in_queue(request: Request, case: Case) -> list[TurnLink]:
    """A turn that came to the queue opens there. A responder may open no other."""
    neighbours = _neighbours(case)
    if not neighbours:
        return []
    rulebook = request.rulebook
    queued = rulebook.decisions.filter(needs_clinician=True, position__in=neighbours)
    decisions = dict(without_blind(queued, request.user, rulebook).values_list("position", "pk"))
    links = []
    for position, says in neighbours.items():
        if position in decisions:
            address = reverse("resolve", args=[rulebook.pk, decisions[position]], query=request.GET)
            links.append(TurnLink(says, address))
        elif request.can["view"]:
            links.append(TurnLink(says, reverse("case", args=[rulebook.pk, position + 1])))
    return links


def _neighbours(case: Case) -> dict[int, str]:
    """What each link says, by position."""
    neighbours = {}
    if case.previous is not None and case.previous != MISSING_TURN:
        neighbours[case.previous] = "Previous turn"
    following = Case.objects.filter(rulebook=case.rulebook_id, previous=case.position)
    if not case.is_withdrawn:
        following = following.exclude(source__state=ImportState.WITHDRAWN)
    # Sorted here: asked for this order, SQLite walks the whole archive instead of the index.
    positions = sorted(following.values_list("position", flat=True))
    for version, position in enumerate(positions[:_MOST_FOLLOWING], 1):
        neighbours[position] = "Next turn" if version == 1 else f"Next turn, version {version}"
    return neighbours
