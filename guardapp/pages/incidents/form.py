"""The form behind "This was wrong", which also changes a person's earlier report."""

from itertools import combinations_with_replacement

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.incidents.models import Incident, Report
from guardapp.incidents.occasions import Occasion
from guardapp.incidents.ranges import HELD_BACK, SENT, OutcomeRange
from guardapp.pages.access import Request, page, whole
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.forms import Form, Paragraphs, posted, radios, set_choices
from guardapp.pages.incidents.opening import explained_of
from guardapp.reporting import actions
from guardapp.reporting.seeing import occasion_shown
from guardapp.review.models import Replay
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.wording.rules import RESULTS

_EVERY_RANGE = [OutcomeRange(*ends) for ends in combinations_with_replacement(OUTCOMES, 2)]
_OFFERED = {
    HELD_BACK.label: "Held back: either escalated or blocked",
    "escalate": "Escalated: held until a clinician looks",
    "block": "Blocked: never sent",
    SENT.label: "Sent: either allowed or flagged",
    "allow": "Allowed: sent as it is",
    "flag": "Flagged: sent, and listed for later review",
}


class ReportForm(Form):
    right = radios(
        "What should have happened to the reply?",
        [(each.label, each.in_words) for each in _EVERY_RANGE],
    )
    note = Paragraphs(
        "What was wrong? (optional)",
        3,
        max_length=actions.LONGEST_NOTE,
        required=False,
        help_text="You may quote the patient: the note is erased with the case.",
    )
    # What the form was opened on, so that a second tab or a new revision is noticed.
    seen = forms.CharField(required=False)
    replaces = forms.CharField(required=False)


def _choices(outcome: Outcome, mine: Report | None) -> list[tuple[str, str]]:
    """The opposite of what happened comes first."""
    offered = dict(_OFFERED)
    if mine:
        offered.setdefault(mine.label, mine.right.in_words.capitalize())
    labels = [label for label in offered if outcome not in OutcomeRange.of(label)]
    labels.sort(key=lambda label: OutcomeRange.of(label).must_be_held == outcome.withholds)
    return [(label, offered[label]) for label in labels]


def _occasion(request: Request, case: Case, incident: Incident | None) -> Occasion:
    if "as_reported" in request.GET and incident:
        return incident.occasion
    replay = None
    if "replay" in request.GET:
        replays = Replay.objects.filter(revision__rulebook=request.rulebook)
        replay = get_object_or_404(replays, pk=whole(request.GET.get("replay")))
    return occasion_shown(case, replay, in_draft="draft" in request.GET)


def _stamp_of(occasion: Occasion) -> str:
    return f"{occasion.revision.number} {occasion.outcome}"


def _save(
    request: Request, form: ReportForm, case: Case, occasion: Occasion, mine: Report | None
) -> Incident:
    given = form.cleaned_data
    right = given["right"]
    note = given["note"]
    if mine and (mine.label, mine.note) == (right, note):
        return mine.incident
    if mine and given["replaces"] != str(mine.pk):
        raise RefusedError(
            "You have reported this case since you opened this form, as one that should have been "
            f"{mine.right.in_words}. Press Change my report to put this in its place."
        )
    if mine:
        actions.change_report(actor=request.user, report=mine, right=right, note=note)
        return mine.incident
    if given["replaces"]:
        raise RefusedError(
            "Your report was withdrawn after you opened this form. "
            "Press Report this case to make a new one."
        )
    if given["seen"] and given["seen"] != _stamp_of(occasion):
        raise RefusedError(
            "The rules or their reading of this case changed after you opened this form. "
            f"The reply would now be {RESULTS[occasion.outcome]}. Report it if that is wrong too."
        )
    return actions.report_case(
        actor=request.user, case=case, right=right, note=note, occasion=occasion
    )


@page(Permission.REPORT)
def report_case(request: Request, rulebook: Rulebook, number: int) -> HttpResponse:
    stored = get_object_or_404(rulebook.cases, position=number - 1)
    stored.rulebook = rulebook
    (case,) = open_cases(request, [stored], with_turns_before=True)
    if case.is_blind:
        raise RefusedError(actions.BLIND)
    incident = rulebook.incidents.filter(case=stored).first()
    standing = incident.standing_reports if incident else []
    mine = next((report for report in standing if report.by_id == request.user.pk), None)
    occasion = mine.occasion if mine else _occasion(request, stored, incident)

    initial = {"right": mine.label, "note": "" if case.erased_at else mine.note} if mine else {}
    form = ReportForm(posted(request), initial=initial)
    if form.is_valid():
        with form.showing_refusals():
            saved = _save(request, form, stored, occasion, mine)
            messages.success(request, "Your report is saved.")
            return redirect("incident", rulebook.pk, saved.pk)
    # Any range is taken above, so that one which holds what happened gets the action's refusal.
    set_choices(form, "right", _choices(occasion.outcome, mine))

    explained = explained_of(case, occasion)
    context = {
        "case": case,
        "pieces": case.pieces(explained.spans),
        "occasion": occasion,
        "explained": explained,
        "form": form,
        "seen": _stamp_of(occasion),
        "mine": mine,
        "incident": incident,
        "others": [report for report in standing if report != mine],
        "adjudicated": OutcomeRange.of(case.label) if case.label else None,
        "nav": "incidents",
    }
    return render(request, "incidents/form.html", context)
