"""A reported case's page, and what can be done on it."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.incidents.listing import reading_job
from guardapp.pages.incidents.opening import Reported, open_incident
from guardapp.pages.incidents.states import StateView, complaint_of
from guardapp.rating.blinding import visible_items
from guardapp.rating.models import ItemState
from guardapp.rating.questions import OUTCOME
from guardapp.reporting import actions
from guardapp.reporting.progress import Tracker
from rulebase.errors import InputError
from rulebase.outcomes import Outcome


@page(methods=("GET", "HEAD"))
def incident(request: Request, rulebook: Rulebook, incident_id: int) -> HttpResponse:
    return _incident_page(request, open_incident(request, incident_id, with_turns_before=True))


def _incident_page(request: Request, reported: Reported, refusal: str = "") -> HttpResponse:
    rulebook = request.rulebook
    incident = reported.incident
    case = reported.case
    (progress,) = Tracker(rulebook, [incident]).progress()
    state = StateView(progress)
    adjudicated = visible_items(request.user, rulebook).filter(
        case=incident.case, state=ItemState.CLOSED, labels__has_key=OUTCOME
    )
    context = {
        "rulebook": rulebook,
        "reported": reported,
        "incident": incident,
        "case": case,
        "pieces": reported.pieces(),
        "progress": progress,
        "state": state,
        "job": reading_job(rulebook) if state.is_unread else None,
        "reports": [(report, complaint_of(report)) for report in incident.standing_reports],
        "earlier_reports": [report for report in incident.all_reports if report.ending],
        "has_reported": any(each.by_id == request.user.pk for each in incident.standing_reports),
        "adjudicated_item": adjudicated.select_related("round").order_by("closed_at").last(),
        "replaced_label": _replaced_label(reported),
        "decision": rulebook.decisions.filter(position=case.number - 1).only("pk").first(),
        "refusal": refusal,
        "nav": "incidents",
    }
    return render(request, "incidents/incident.html", context)


def _replaced_label(reported: Reported) -> Outcome | None:
    """The outcome that the case was imported with, if the reports go against it."""
    case = reported.case
    if case.label or not (case.expected and reported.incident.standing_reports):
        return None
    expected = Outcome(case.expected)
    return None if expected in reported.right else expected


@action(Permission.REPORT)
def withdraw_report(request: Request, rulebook: Rulebook, incident_id: int) -> HttpResponse:
    incident = open_incident(request, incident_id).incident
    report = incident.reports.filter(pk=whole(request.POST.get("report"))).first()
    if report is None:
        raise RefusedError("Choose the report to withdraw.")
    actions.withdraw_report(actor=request.user, report=report)
    messages.success(request, "The report is withdrawn, and no longer counts as a label.")
    return redirect("incident", rulebook.pk, incident_id)


@action(Permission.REPORT)
def close(request: Request, rulebook: Rulebook, incident_id: int) -> HttpResponse:
    reported = open_incident(request, incident_id, with_turns_before=True)
    reason = request.POST.get("reason", "").replace("\r\n", "\n")
    try:
        actions.close_incident(actor=request.user, incident=reported.incident, reason=reason)
    except InputError as refusal:
        # The page is shown again, so that the reason is not lost.
        return _incident_page(request, reported, str(refusal))
    messages.success(request, "It is closed. Its label still counts in replays.")
    return redirect("incident", rulebook.pk, incident_id)


@action(Permission.REPORT)
def reopen(request: Request, rulebook: Rulebook, incident_id: int) -> HttpResponse:
    incident = open_incident(request, incident_id).incident
    actions.reopen_incident(actor=request.user, incident=incident)
    messages.success(request, "It is no longer closed.")
    return redirect("incident", rulebook.pk, incident_id)
