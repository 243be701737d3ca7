"""The draft as a whole: trying it, undoing, files, conflicts and submitting."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.text import slugify

from extraction.facts.observing import Exchange, observe_one
from guardapp.archive.live_reader import read_now
from guardapp.archive.segments import usable_positions
from guardapp.archive.work import model_facts
from guardapp.audit.actions import record
from guardapp.authoring import drafts
from guardapp.authoring.actions import obstacle_to_submitting
from guardapp.authoring.models import Role, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.archive.opening import Explained
from guardapp.pages.downloads import file_download
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.other_forms import TryForm
from guardapp.pages.forms import Form, Paragraphs, posted
from guardapp.rating.blinding import blind_items
from guardapp.review.actions import submit
from rulebase import edits
from rulebase.formats.rulebooks import load_file, to_data, to_json, to_yaml
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.changes import differences

SUGGESTED_SAMPLE = 300


@page()
def try_it(request: Request, rulebook: Rulebook) -> HttpResponse:
    rules = rulebook.draft.pinned_rules
    form = TryForm(
        rules, "", Fields({name: request.POST.getlist(name) for name in request.POST}), bound=request.method == "POST"
    )
    # A rater could otherwise paste in a case that they are about to rate.
    context: dict[str, Any] = {"form": form, "nav": "try", "is_rating": blind_items(request.user, rulebook).exists()}
    if form.is_valid():
        texts = {} if context["is_rating"] else {source: form.cleaned_data[source] for source in ("message", "reply")}
        columns = {rules.facts[name].column or name: value for name, value in form.given_facts().items()}
        context["explained"] = Explained(rules, texts, observe_one(rules, Exchange(texts, columns), read_now))
    return render(request, "drafts/try_result.html" if request.htmx else "drafts/try.html", context)


@action(Permission.EDIT)
def undo(request: Request, rulebook: Rulebook) -> HttpResponse:
    summary = drafts.undo(actor=request.user, rulebook=rulebook, version=whole(request.POST.get("version")))
    messages.success(request, f"Undone: {summary}")
    back = request.POST.get("page")
    return redirect(
        back if back in ("facts", "promises", "assumptions", "findings", "changes") else "draft", rulebook.pk
    )


class FileForm(Form):
    file = forms.FileField(label="Rulebook file", help_text="One exported from Guardapp, or an Unmask regex manifest.")


@page()
def files(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = FileForm(posted(request), request.FILES if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            rules = load_file(form.cleaned_data["file"])
            drafts.import_rules(
                actor=request.user, rulebook=rulebook, version=whole(request.POST.get("version")), rules=rules
            )
            messages.success(request, "The draft now holds the file’s rules. You can undo this.")
            return redirect("draft", rulebook.pk)
    return render(request, "drafts/files.html", {"form": form, "nav": "files"})


def rules_download(request: Request, rulebook: Rulebook, rules: Rules, label: str) -> HttpResponseBase:
    record(request.user, "rulebook.exported", rulebook.pk, version=label)
    name = f"{slugify(rules.name)[:60] or 'rulebook'}-{label}"
    if request.GET.get("format") == "json":
        return file_download(f"{name}.json", to_json(rules), "application/json")
    return file_download(f"{name}.yaml", to_yaml(rules), "application/yaml")


@page()
def export(request: Request, rulebook: Rulebook) -> HttpResponseBase:
    return rules_download(request, rulebook, rulebook.draft.rules, "draft")


class SampleForm(Form):
    sample_size = forms.IntegerField(
        label="Cases to replay",
        required=False,
        min_value=1,
        max_value=100_000,
        widget=forms.NumberInput({"class": "short"}),
        help_text="A model reads slowly, so you may replay a random sample. Leave it empty for the whole archive.",
    )


class SubmitForm(SampleForm):
    reason = Paragraphs(
        "Why are you making this change?",
        3,
        help_text="Approvers read this, and it stays in the history. Leave out patients’ details.",
        error_messages={"required": "Say why you are making this change."},
    )
    field_order = ["reason"]


@page()
def changes(request: Request, rulebook: Rulebook) -> HttpResponse:
    draft, live = rulebook.draft, rulebook.live
    by_model = bool(model_facts(draft.rules) or model_facts(live.rules))
    suggested = SUGGESTED_SAMPLE if by_model and len(usable_positions(rulebook)) > SUGGESTED_SAMPLE else None
    form = SubmitForm(posted(request), initial={"sample_size": suggested})
    if not by_model:
        del form.fields["sample_size"]
    if form.is_valid():
        with form.showing_refusals():
            revision = submit(
                actor=request.user, rulebook=rulebook, version=whole(request.POST.get("version")), **form.cleaned_data
            )
            return redirect("revision", rulebook.pk, revision.number)
    found = differences(live.rules, draft.pinned_rules)
    context = {
        "form": form,
        "differences": found,
        "conflicts": [
            (section, key, [d for d in found if (d.section, d.key) == (section, key)])
            for section, key in draft.conflicts
        ],
        "obstacle": obstacle_to_submitting(rulebook),
        "approvers": rulebook.people_with(Role.APPROVER)
        .exclude(pk__in=[request.user.pk, *draft.editors.values_list("pk", flat=True)])
        .count(),
        "nav": "changes",
    }
    return render(request, "drafts/changes.html", context)


@action(Permission.EDIT)
def settle_conflict(request: Request, rulebook: Rulebook) -> HttpResponse:
    given = request.POST
    drafts.settle_conflict(
        actor=request.user,
        rulebook=rulebook,
        version=whole(given.get("version")),
        section=given.get("section", ""),
        key=given.get("key", ""),
        take_live="take_live" in given,
    )
    return redirect("changes", rulebook.pk)


@action(Permission.EDIT)
def mend_check(request: Request, rulebook: Rulebook, key: str) -> HttpResponse:
    """The one-click next steps of a finding: choosing a reading, or marking the check critical."""

    def change(rules: Rules) -> Rules:
        check = rules.check_by_id[key]
        if 0 <= (number := whole(request.POST.get("reading"))) < len(check.readings):
            return edits.with_reading_chosen(rules, check, check.readings[number])
        return edits.with_item(rules, "checks", key, to_data(check) | {"critical": True})

    drafts.edit(
        actor=request.user,
        rulebook=rulebook,
        seen=request.POST.get("seen", ""),
        part=lambda r: r.check_by_id.get(key, "deleted"),
        change=change,
    )
    messages.success(request, "Saved to the draft. You can undo this.")
    return redirect("findings", rulebook.pk)
