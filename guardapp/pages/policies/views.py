"""Giving a policy to be read, and going through what was proposed."""

from pathlib import PurePath
from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.formats import date_format
from django.utils.text import Truncator
from django.utils.timezone import localtime

from extraction.policy import Policy, limits
from guardapp.authoring import policies as actions
from guardapp.authoring.drafts import delete_item, stamp
from guardapp.authoring.models import PolicyReading, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.authoring.policy_versions import (
    PASTED,
    Lineage,
    earlier_readings,
    likely_earlier_version,
)
from guardapp.jobs.models import Job, JobState
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.drafts.editor import editor_address
from guardapp.pages.forms import Form, Paragraphs, posted, set_choices
from guardapp.pages.policies.handoff import Handoff
from guardapp.pages.policies.opening import open_policy
from rulebase.english import counted

_POLICIES_A_PAGE = 50


class PolicyForm(Form):
    text = Paragraphs(
        "The policy",
        8,
        max_length=limits.POLICY_BYTES,
        required=False,
        help_text="Paste it here. One rule to a sentence reads best. Leave out patients’ details.",
    )
    file = forms.FileField(
        label="Or choose a file",
        required=False,
        help_text="Word (.docx), PDF, plain text, Markdown or Unmask’s YAML.",
    )
    purpose = Paragraphs(
        "What is the assistant for?",
        required=False,
        help_text="For example: explaining test results and how to prepare for appointments. "
        "Without this, we cannot tell whether a rule holds back too much.",
    )
    replaces = forms.ChoiceField(
        label="Is it a new version of an earlier policy?",
        required=False,
        help_text="You will see what changed, and which checks came from it.",
    )

    def __init__(self, rulebook: Rulebook, *given: Any) -> None:
        super().__init__(*given)
        self._rulebook = rulebook
        if earlier := _choices_of(earlier_readings(rulebook)):
            first = [("", "Suggest one by its name and wording"), ("none", "No")]
            set_choices(self, "replaces", first + earlier)
        else:
            del self.fields["replaces"]

    def earlier_version(self, policy: Policy) -> PolicyReading | None:
        if chosen := self.cleaned_data.get("replaces"):
            return self._rulebook.policies.filter(pk=whole(chosen)).first()
        return likely_earlier_version(self._rulebook, policy)

    def clean(self) -> None:
        has_text = bool(self.cleaned_data.get("text"))
        has_file = bool(self.cleaned_data.get("file"))
        if has_text == has_file and not self.errors:
            self.add_error("text", "Paste the policy or choose a file, but not both.")


def _choices_of(readings: QuerySet[PolicyReading]) -> list[tuple[str, str]]:
    return [
        (str(pk), f"{Truncator(name).chars(60)}, {date_format(localtime(when), 'j M Y, H:i')}")
        for pk, name, when in readings.values_list("pk", "name", "created_at")
    ]


@page()
def policies(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = PolicyForm(rulebook, posted(request), request.FILES or None)
    if form.is_valid():
        with form.showing_refusals():
            if file := form.cleaned_data["file"]:
                content = file.read(limits.FILE_BYTES + 1)
                name = PurePath(file.name).stem
            else:
                content = form.cleaned_data["text"]
                name = PASTED
            policy = open_policy(rulebook.pk, content, name, form.cleaned_data["purpose"])
            reading = actions.start_reading(
                actor=request.user,
                rulebook=rulebook,
                policy=policy,
                replaces=form.earlier_version(policy),
            )
            return redirect("policy", rulebook.pk, reading.pk)
    readings = rulebook.policies.select_related("created_by", "job").defer(
        "policy_json", "existing", "proposal_json"
    )
    shown = Paginator(readings.order_by("-pk"), _POLICIES_A_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": shown, "nav": "policies"}
    return render(request, "policies/list.html", context)


@page()
def policy(request: Request, rulebook: Rulebook, policy_id: int) -> HttpResponse:
    reading = get_object_or_404(rulebook.policies, pk=policy_id)
    handoff = Handoff(reading, rulebook.draft.rules) if reading.proposal_json else None
    context = {
        "reading": reading,
        "handoff": handoff,
        "seen": stamp(reading.proposal_json),
        "warnings": reading.policy.warnings,
        "earlier": _choices_of(earlier_readings(rulebook, reading)),
        "sampling": _unfinished_sampling(reading),
        "nav": "policies",
    }
    return render(request, "policies/handoff.html", context)


def _unfinished_sampling(reading: PolicyReading) -> Job | None:
    jobs = Job.objects.filter(handler=actions.READ_SAMPLE.handler, arguments__reading_id=reading.pk)
    job = jobs.order_by("pk").last()
    return job if job and job.state != JobState.DONE else None


@action(Permission.EDIT)
def choose(request: Request, rulebook: Rulebook, policy_id: int) -> HttpResponse:
    reading: PolicyReading = get_object_or_404(rulebook.policies, pk=policy_id)
    given = request.POST
    actor = request.user
    seen = given.get("seen", "")
    items = []
    for name in given.getlist("item"):
        section, _, key = name.partition(" ")
        items.append((section, key))
    section, key = items[0] if items else ("", "")
    old_key, _, old_seen = given.get("earlier", "").partition(" ")
    if "all" in given:
        return _accept_all(request, reading, items)
    if "edit" in given and items:
        return _edit(request, reading, section, key)
    if "separate" in given:
        actions.undo_merge(actor=actor, reading=reading, seen=seen, index=whole(given["separate"]))
    elif "reject" in given:
        actions.reject(actor=actor, reading=reading, seen=seen, section=section, key=key)
    elif "count" in given:
        actions.request_sample(actor=actor, reading=reading, seen=seen)
    elif "replaces" in given:
        earlier = rulebook.policies.filter(pk=whole(given["replaces"])).first()
        actions.compare_with(actor=actor, reading=reading, seen=seen, earlier=earlier)
    elif "replace" in given:
        actions.replace_check(
            actor=actor, reading=reading, seen=seen, key=key, old_key=old_key, old_seen=old_seen
        )
        messages.success(request, "The check is replaced. You can undo this.")
    elif "delete" in given:
        delete_item(actor=actor, rulebook=rulebook, section="checks", key=old_key, seen=old_seen)
        messages.success(request, "The check is deleted. You can undo this.")
    else:
        actions.accept(actor=actor, reading=reading, seen=seen, items=items)
    fragment = f"{section}-{key}" if items else None
    return redirect(reverse("policy", args=[rulebook.pk, reading.pk], fragment=fragment))


def _needs_editing(reading: PolicyReading, section: str, key: str) -> bool:
    return bool(reading.proposal_json) and section == "checks" and key in reading.unsafe_allows


def _edit(request: Request, reading: PolicyReading, section: str, key: str) -> HttpResponse:
    rulebook = reading.rulebook
    if not _needs_editing(reading, section, key):
        seen = request.POST.get("seen", "")
        reading = actions.accept(
            actor=request.user, reading=reading, seen=seen, items=[(section, key)]
        )
    draft = Rulebook.objects.get(pk=rulebook.pk).draft.rules
    if here := reading.key_in(draft, section, key) or Lineage(reading, draft).carried(section, key):
        return redirect(editor_address(rulebook, section, here))
    query = {"policy": reading.pk, "proposed": key}
    return redirect(reverse("edit", args=[rulebook.pk, "checks"], query=query))


def _accept_all(
    request: Request, reading: PolicyReading, items: list[tuple[str, str]]
) -> HttpResponse:
    items = [item for item in items if not _needs_editing(reading, *item)]
    seen = request.POST.get("seen", "")
    reading = actions.accept(actor=request.user, reading=reading, seen=seen, items=items)
    if items:
        messages.success(
            request, "They are in the draft. Its findings show where the rules collide."
        )
    handoff = Handoff(reading, Rulebook.objects.get(pk=reading.rulebook_id).draft.rules)
    if handoff.to_edit:
        checks = counted(len(handoff.to_edit), "allow check was", "allow checks were")
        messages.warning(request, f"{checks} left out, to be edited first.")
    if handoff.to_replace:
        checks = counted(len(handoff.to_replace), "check was", "checks were")
        messages.warning(
            request, f"{checks} left out, as the draft has an earlier version to replace."
        )
    if handoff.to_edit or handoff.to_replace:
        return redirect("policy", reading.rulebook_id, reading.pk)
    return redirect("findings", reading.rulebook_id)
