"""One reply in the queue: claiming it, and resolving it."""

import uuid

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.gateway import actions, claims
from guardapp.gateway.models import LiveDecision, Resolution
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.archive.turn_links import links_in_queue
from guardapp.pages.forms import RESULT_CHOICES, Form, Paragraphs, posted, radios, set_choices
from guardapp.pages.idleness import is_refresh
from guardapp.pages.queue.items import Item, OpenedItem
from guardapp.pages.queue.pulse import pulse_of


class ResolveForm(Form):
    resolution = radios(
        "What should happen?", (), error_messages={"required": "Choose what should happen."}
    )
    replacement = Paragraphs("Your reply to the patient", 4, required=False)
    label = forms.ChoiceField(
        label="Keep as a label: this reply should have been",
        required=False,
        choices=[("", "Do not keep a label"), *RESULT_CHOICES],
        help_text="Labels score every later replay.",
    )


def _choices(decision: LiveDecision, is_erased: bool) -> list[tuple[Resolution, str]]:
    """Each says only what will happen.

    If the caller cannot fetch the resolution, nothing is sent.
    """
    if decision.was_delivered:
        uphold = "Nothing: the reply can stand"
        replace = "Send a correction"
    else:
        uphold = "Uphold: the reply stays unsent"
        replace = "Replace: send my own reply"
    release = "Release: send the assistant’s reply"
    if not decision.can_be_fetched:
        release = "Release: I will give the patient the assistant’s reply myself"
        replace = "Replace: I will give the patient my own reply, and record it here"

    choices = []
    if decision.can_be_released and not is_erased:
        choices.append((Resolution.RELEASED, release))
    if not is_erased:
        choices.append((Resolution.REPLACED, replace))
    return [*choices, (Resolution.UPHELD, uphold)]


def _say_resolved(request: Request, decision: LiveDecision, resolution: Resolution) -> None:
    done = f"Case {decision.position + 1:,} is {resolution}."
    if resolution is Resolution.UPHELD:
        messages.success(request, done)
    elif decision.can_be_fetched:
        messages.success(
            request, f"{done} The patient gets the reply only when their app fetches it."
        )
    else:
        messages.warning(
            request,
            f"{done} Nothing will reach the patient through Guardapp: contact them yourself.",
        )


def _queued(request: Request, decision_id: uuid.UUID) -> LiveDecision:
    decision = get_object_or_404(request.rulebook.decisions, pk=decision_id, needs_clinician=True)
    claims.require_may_work_on(request.user, decision)
    return decision


def _list_address(request: Request) -> str:
    """An item's address carries the filter of the list that led to it."""
    return reverse("queue", args=[request.rulebook.pk], query=request.GET)


@page(Permission.RESOLVE)
def resolve(request: Request, rulebook: Rulebook, decision_id: uuid.UUID) -> HttpResponse:
    decision = _queued(request, decision_id)
    workers = claims.workers_by_id(rulebook)
    if is_refresh(request):
        news = {"pulse": pulse_of(request), "item": Item(decision, workers)}
        return render(request, "queue/resolve_news.html", news)

    form = ResolveForm(posted(request))
    if not request.can["label"]:
        del form.fields["label"]
    # A form that was opened before the text was erased gets the action's own refusal, which
    # says why.
    set_choices(form, "resolution", _choices(decision, is_erased=False))
    if form.is_valid():
        with form.showing_refusals():
            resolution = Resolution(form.cleaned_data["resolution"])
            actions.resolve(
                actor=request.user,
                decision=decision,
                **form.cleaned_data | {"resolution": resolution},
            )
            _say_resolved(request, decision, resolution)
            return redirect(_list_address(request))
        decision.refresh_from_db()  # A colleague may have just got there first.

    stored = rulebook.cases.get(position=decision.position)
    (case,) = open_cases(request, [stored], with_turns_before=True)
    assert case.record is not None
    set_choices(form, "resolution", _choices(decision, is_erased=case.erased_at is not None))
    context = {
        "item": OpenedItem(decision, workers, case),
        "decision": decision,
        "happened": case.record.happened,
        "case": case,
        "conversation": stored.conversation,
        "explained": case.record.explained,
        "pieces": case.pieces_as_recorded(),
        "turn_links": links_in_queue(request, stored),
        "form": form,
        "list_address": _list_address(request),
        "nav": "queue",
    }
    return render(request, "queue/resolve.html", context)


@action(Permission.RESOLVE)
def claim(request: Request, rulebook: Rulebook, decision_id: uuid.UUID) -> HttpResponse:
    decision = _queued(request, decision_id)
    if "let_go" in request.POST:
        claims.let_go(actor=request.user, decision=decision)
    else:
        take_from = whole(request.POST.get("take_from"))
        claims.claim(actor=request.user, decision=decision, take_from=take_from)
    if request.htmx:  # The page stays, with whatever has been typed in it.
        return HttpResponse(status=204, headers={"HX-Trigger": "queue-changed"})
    return redirect(reverse("resolve", args=[rulebook.pk, decision.pk], query=request.GET))
