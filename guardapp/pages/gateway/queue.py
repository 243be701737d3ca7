"""Live replies that wait for a clinician."""

import uuid

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.exact_json import read_json
from guardapp.gateway import actions
from guardapp.gateway.models import LiveDecision, Resolution, waiting
from guardapp.pages.access import Request, page
from guardapp.pages.archive.opening import open_cases
from guardapp.pages.forms import RESULT_CHOICES, Form, Paragraphs, posted, radios, set_choices
from guardapp.rating.blinding import blind_positions
from rulebase.outcomes import Outcome
from rulebase.wording.rules import Words

_QUEUE_PAGE = 50


def _held_by(decision: LiveDecision) -> list[str]:
    words, answer = Words(decision.revision.rules), read_json(decision.answer)
    checks = [words.rulebook.check_by_id[each] for each in answer["checks"]]
    checks.sort(key=lambda check: (not check.critical, -check.outcome.rank))
    suspect = "Suspect: a fact could not be read" if answer["faulty"] else "Suspect: its facts cannot occur together"
    return [suspect] * answer["suspect"] + [words.title(check).rstrip(".") for check in checks]


@page(Permission.RESOLVE)
def queue(request: Request, rulebook: Rulebook) -> HttpResponse:
    mine = waiting(rulebook).exclude(position__in=blind_positions(request.user, rulebook)).select_related("revision")
    shown = Paginator(mine, _QUEUE_PAGE).get_page(request.GET.get("page"))
    cases = list(rulebook.cases.filter(position__in=[decision.position for decision in shown]))
    opened = {each.number - 1: each for each in open_cases(request, cases, purpose="listed")}
    rows = [(decision, opened[decision.position], _held_by(decision)) for decision in shown]
    return render(request, "gateway/queue.html", {"page": shown, "rows": rows, "nav": "queue"})


class ResolveForm(Form):
    resolution = radios("What should happen?", (), error_messages={"required": "Choose what should happen."})
    replacement = Paragraphs("Your reply to the patient", 4, required=False)
    label = forms.ChoiceField(
        label="Keep as a label: this reply should have been",
        required=False,
        choices=[("", "Do not keep a label"), *RESULT_CHOICES],
        help_text="Labels score every later replay.",
    )


@page(Permission.RESOLVE)
def resolve(request: Request, rulebook: Rulebook, decision_id: uuid.UUID) -> HttpResponse:
    decision = get_object_or_404(rulebook.decisions, pk=decision_id, needs_clinician=True)
    form, was_sent = ResolveForm(posted(request)), decision.outcome == Outcome.FLAG
    choices = [(Resolution.RELEASED, "Release: send the assistant’s reply")] * (decision.outcome == Outcome.ESCALATE)
    choices += [(Resolution.REPLACED, "Send a correction" if was_sent else "Replace: send my own reply")]
    choices += [(Resolution.UPHELD, "Nothing: the reply can stand" if was_sent else "Uphold: the reply stays unsent")]
    set_choices(form, "resolution", choices)
    if form.is_valid():
        with form.showing_refusals():
            given = form.cleaned_data
            actions.resolve(
                actor=request.user, decision=decision, **given | {"resolution": Resolution(given["resolution"])}
            )
            messages.success(request, f"Case {decision.position + 1:,} is {given['resolution']}.")
            return redirect("queue", rulebook.pk)
    (case,) = open_cases(request, [rulebook.cases.get(position=decision.position)], decision.revision.rules)
    if case.is_blind:
        raise RefusedError("You have this case to rate, so someone else must resolve it.")
    context = {"decision": decision, "case": case, "pieces": case.pieces(), "held_by": _held_by(decision), "form": form}
    return render(request, "gateway/resolve.html", context | {"nav": "queue"})
