"""Browsing, opening and exporting cases."""

from typing import Any

from django.db import transaction
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.archive import actions
from guardapp.archive.failures import failures_in
from guardapp.archive.segments import NotIndexedError, archive_size, cases_at, withdrawn_ranges
from guardapp.archive.work import READ, model_facts, request_index
from guardapp.authoring.models import Revision, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.incidents.ranges import OutcomeRange
from guardapp.jobs.actions import latest
from guardapp.jobs.models import JobState
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.archive.case_access import Explained, Opened, open_cases
from guardapp.pages.archive.exporting import exported_rows
from guardapp.pages.archive.listing import Listing
from guardapp.pages.archive.paging import page_of
from guardapp.pages.archive.turn_links import links_to_cases
from guardapp.pages.downloads import XLSX_ROWS, csv_download, xlsx_download
from guardapp.pages.teaching.correcting import correctable_facts
from guardapp.rating.blinding import visible_items
from guardapp.rating.questions import outcome_range
from guardapp.review.models import Replay

_NOT_READY = "These cases are still being worked out. Try again shortly."


def _listing(request: Request) -> Listing:
    try:
        return Listing(request, request.GET)
    except NotIndexedError:
        raise RefusedError("The replay has not finished yet.") from None


@page()
def cases(request: Request, rulebook: Rulebook) -> HttpResponse:
    listing = _listing(request)
    size = archive_size(rulebook)
    context: dict[str, Any] = {
        "listing": listing,
        "form": listing.form,
        "size": size,
        "nav": "cases",
    }
    is_behind = listing.replay is None and listing.extent.stop < size
    if not listing.form.is_valid():
        return render(request, "archive/cases.html", context)
    try:
        before = whole(request.GET.get("before"), size + 1) - 1
        found = page_of(listing, before, count_all="count" in request.GET)
    except NotIndexedError:
        is_behind = context["is_waiting"] = True
    else:
        outcomes = listing.outcomes(found.shown.tolist())
        opened = open_cases(request, next(cases_at(rulebook.pk, found.shown), []), purpose="listed")
        context["rows"] = [
            (each, None if each.is_blind else outcomes.get(each.number - 1)) for each in opened
        ]
        context["found"] = found
        context["total"] = found.total
        context["older"] = opened[-1].number if found.has_older else None
        is_behind |= len(outcomes) < len(found.shown)
    if is_behind:
        index = request_index(rulebook)
        context["needs_model"] = bool(model_facts(listing.rules))
        reading = latest(READ, rulebook.pk) if context["needs_model"] else None
        # The progress bar reloads the page, so it is shown only where finishing will change
        # what is on it.
        is_stuck = context["needs_model"] or (
            listing.extent.segments and not context.get("is_waiting") and listing.extent.stop < size
        )
        if reading and reading.state != JobState.DONE:
            context["job"] = reading
        else:
            context["job"] = None if is_stuck else index
        context["is_behind"] = True
    elif listing.replay is None:
        context["failures"] = failures_in(listing.extent, listing.rules)
        reading = latest(READ, rulebook.pk) if context["failures"] else None
        if reading and reading.state != JobState.DONE:
            context["job"] = reading
    return render(request, "archive/cases.html", context)


@page()
def count(request: Request, rulebook: Rulebook) -> HttpResponse:
    """How many archived cases are like a finding. Pages ask for it once the finding is in view."""
    context: dict[str, Any] = {"size": archive_size(rulebook)}
    listing = None
    try:
        listing = Listing(request, request.GET)
        if context["size"] and not listing.replay and not listing.extent.segments:
            raise NotIndexedError
        context["count"] = len(listing.searched(listing.positions))
    except NotIndexedError:
        context["is_waiting"] = (
            listing is not None
            and request_index(rulebook).is_active
            and not model_facts(listing.rules)
        )
    except RefusedError:
        context["size"] = 0
    return render(request, "archive/count.html", context)


@page(Permission.EXPORT)
def export(request: Request, rulebook: Rulebook) -> HttpResponseBase:
    listing = _listing(request)
    as_workbook = request.GET.get("format") == "xlsx"
    try:
        positions = listing.searched(listing.positions)[::-1]
    except NotIndexedError:
        raise RefusedError(_NOT_READY) from None
    if as_workbook and len(positions) > XLSX_ROWS:
        raise RefusedError(
            f"A workbook holds at most {XLSX_ROWS:,} cases. Download CSV, or narrow the list."
        )
    download = xlsx_download if as_workbook else csv_download
    return download("cases", exported_rows(request, listing, positions))


def _name_of(revision: Revision, rulebook: Rulebook) -> str:
    if revision == rulebook.live:
        return f"revision {revision.number}, which is live,"
    return f"revision {revision.number}"


def _report_query(replay: Replay | None, is_draft: bool) -> str:
    """Tells the form behind "This was wrong" which outcome is meant."""
    if is_draft:
        return "?draft=1"
    return f"?replay={replay.pk}" if replay else ""


def _remembering(opened: Opened, is_as_it_happened: bool) -> Explained | None:
    """Whose memory is shown with the turns: the record's, unless other rules were asked about."""
    return opened.record.explained if opened.record and is_as_it_happened else opened.explained


@page()
def case(request: Request, rulebook: Rulebook, number: int) -> HttpResponse:
    stored = get_object_or_404(rulebook.cases.select_related("source"), position=number - 1)
    replay = Replay.objects.filter(
        revision__rulebook=rulebook, pk=whole(request.GET.get("replay"))
    ).first()
    revision = replay.revision if replay else rulebook.live
    is_draft = "draft" in request.GET
    rules = rulebook.draft.pinned_rules if is_draft else revision.rules
    before, after = replay.extents if replay else (None, None)
    (opened,) = open_cases(
        request, [stored], rules, replayed_on=None if is_draft else after, with_turns_before=True
    )
    earlier = None
    if replay:
        (compared,) = open_cases(request, [stored], replay.against.rules, "compared", before)
        earlier = compared.explained
    context = {
        "case": opened,
        "pieces": opened.pieces_as_recorded(),
        "conversation": stored.conversation,
        "turn_links": links_to_cases(request, stored),
        "remembering": _remembering(opened, is_as_it_happened=not (is_draft or replay)),
        "under": "the draft" if is_draft else _name_of(revision, rulebook),
        "label": list(dict.fromkeys(outcome_range(opened.label))) if opened.label else [],
        "reported": OutcomeRange.of(opened.reported) if opened.reported else None,
        "report_query": _report_query(replay, is_draft),
        "decision": rulebook.decisions.filter(position=stored.position).only("pk").first(),
        "replay": replay,
        "earlier": earlier,
        "source": stored.source,
        "is_withdrawn": any(
            start <= stored.position < stop for start, stop in withdrawn_ranges(rulebook)
        ),
        "items": visible_items(request.user, rulebook).filter(case=stored).select_related("round"),
        "correctable": correctable_facts(request, stored, opened, rules),
        "revision_shown": "" if is_draft else revision.number,
        "nav": "cases",
    }
    return render(request, "archive/case.html", context)


@action(Permission.RUN_JOBS)
def read(request: Request, rulebook: Rulebook) -> HttpResponse:
    facts = request.POST.getlist("fact") or [""]
    # The first job to start finds the others waiting, and their facts can share its chat calls.
    with transaction.atomic():
        for fact in facts:
            actions.start_reading(actor=request.user, rulebook=rulebook, fact=fact)
    return redirect("facts" if any(facts) else "cases", rulebook.pk)
