"""Which facts' unknowns cause the draft to hold back the most replies."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from django.urls import reverse

from guardapp.archive.segments import Extent, archive_size
from guardapp.archive.work import request_index
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, page
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import outcome_labels
from guardapp.review.models import Replay
from guardapp.review.unsure_holds import FactHolds, Holds, holds_of
from rulebase.english import quoted
from rulebase.facts import Fact

_MOST_ROWS = 10
_MOST_FACTS_BEHIND = 3


def _counted(request: Request, rulebook: Rulebook) -> tuple[Holds, Replay | None]:
    """On the archive or, until a model has read that, on the latest replay's cases if it can."""
    rules = rulebook.draft.pinned_rules
    labels = {str(position): label for position, label in outcome_labels(rulebook).items()}
    # A figure could give away the facts of a case that this person is still rating.
    blind = list(blind_positions(request.user, rulebook))
    holds = holds_of(Extent.current(rulebook), rules, labels, blind)
    if holds.cases or not any(rules.facts[name].needs_model for name in holds.unread_facts):
        return holds, None
    finished = Replay.objects.filter(revision__rulebook=rulebook, as_signed=None).exclude(hash="")
    replay = finished.order_by("pk").last()
    if replay is None or replay.snapshot is None or replay.outdated_facts:
        return holds, None
    on_replay = holds_of(Extent.of(replay.snapshot), rules, labels, blind)
    if on_replay.cases and not on_replay.unread_cases:
        return on_replay, replay
    return holds, None


def _remedies(rulebook: Rulebook, name: str, fact: Fact) -> list[tuple[str, str]]:
    if fact.memory is not None:
        return _remedies_for_memory(rulebook, name)
    form = reverse("edit", args=[rulebook.pk, "facts", name])
    remedies = []
    if fact.needs_model and fact.kind.is_boolean:
        remedies.append(("Teach it", reverse("teach", args=[rulebook.pk, name])))
    elif fact.needs_model:
        remedies.append(("Reword it", form))
    elif fact.reader is not None:
        remedies.append(("Add words", form))
    assumption = "id_assume_yes_no" if fact.kind.is_boolean else "id_assume"
    return [*remedies, ("Assume a value", f"{form}#{assumption}")]


def _remedies_for_memory(rulebook: Rulebook, name: str) -> list[tuple[str, str]]:
    """An assumed value would overrule what was said, so the help is in what it remembers."""
    rules = rulebook.draft.rules
    behind = [each for each in rules.names_behind(name) if each in rules.facts]
    observed = [each for each in behind if each not in rules.remembered]
    return [
        (
            f"Improve {quoted(rules.facts[each].means)}",
            reverse("edit", args=[rulebook.pk, "facts", each]),
        )
        for each in observed[:_MOST_FACTS_BEHIND]
    ]


def _row(rulebook: Rulebook, counts: FactHolds, replay: Replay | None) -> dict[str, Any]:
    def address(why: str) -> str:
        query = {"draft": "1", "held_by": counts.name, "held_as": why}
        if replay:
            query["replay"] = str(replay.pk)
        return reverse("cases", args=[rulebook.pk], query=query)

    fact = rulebook.draft.rules.facts[counts.name]
    return {
        "means": fact.means,
        "counts": counts,
        "addresses": {why: address(why) for why in ("unknown", "alone", "faulty")},
        "remedies": _remedies(rulebook, counts.name, fact) if counts.unknown else [],
    }


@page()
def unknowns(request: Request, rulebook: Rulebook) -> HttpResponse:
    """A part of the draft's pages, which fetch it once they are shown."""
    facts = rulebook.draft.rules.facts
    holds, replay = _counted(request, rulebook)
    by_model = [name for name in facts if name in holds.unread_facts and facts[name].needs_model]
    size = archive_size(rulebook)
    is_behind = bool(holds.unread_cases) or Extent.current(rulebook).stop < size
    # Columns that need no model, or whose answers are all stored, only have to be built.
    is_building = is_behind and request_index(rulebook).is_active
    rows = holds.worst_first
    context = {
        "size": size,
        "holds": holds,
        "replay": replay,
        "rows": [_row(rulebook, each, replay) for each in rows[:_MOST_ROWS]],
        "more": len(rows[_MOST_ROWS:]),
        "unread": [facts[name].means for name in by_model],
        # Waiting for a model could take hours, so then the page asks again only once.
        "asks_again": is_building and not holds.cases and not (by_model and "again" in request.GET),
    }
    return render(request, "drafts/unknowns.html", context)
