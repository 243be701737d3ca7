"""The page on which one item of the draft is edited."""

import secrets
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import trigger_client_event

from guardapp.archive.columns import unclaimed_columns
from guardapp.authoring import drafts
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, page
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.builder import NEW_FACT, Fields
from guardapp.pages.drafts.fact_form import FactForm, suggested_fields
from guardapp.pages.drafts.lists import PAGE_OF
from guardapp.pages.drafts.prefilling import prefilled
from guardapp.pages.drafts.previews import preview_of
from guardapp.pages.drafts.samples import sample_readings
from guardapp.pages.drafts.section_forms import FORMS
from guardapp.review.work import draft_proof
from rulebase.edits import SECTIONS
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.changes import NOUNS, item_rule
from rulebase.wording.rules import Words

_NOT_KEPT = ("csrfmiddlewaretoken", "do")
_NEW_FACT_PREFIX = "new"


def editor_address(rulebook: Rulebook, section: str, key: str, view: str = "edit") -> str:
    return reverse(view, args=[rulebook.pk, section, *filter(None, [key])])


def _form_class(section: str) -> type[DraftForm]:
    if section not in FORMS:
        raise Http404
    return FORMS[section]


def _single(section: str) -> str:
    """Settings and defaults exist once, so they are never new."""
    return "" if section in SECTIONS else section


@page(Permission.EDIT)
def edit(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    form_class, key = _form_class(section), _single(section) or key
    if request.method != "POST":
        return _open(request, rulebook, form_class, key)
    fields = Fields({name: request.POST.getlist(name) for name in request.POST})
    if "do" in fields:
        return _redraw(request, rulebook, form_class, key, fields)
    form = form_class(rulebook.draft.rules, key, fields, bound=True)
    conflict = None
    if form.is_valid():
        with form.showing_refusals():
            try:
                return _save(request, rulebook, form)
            except drafts.ConflictError as error:
                rules = Rulebook.objects.get(pk=rulebook.pk).draft.rules
                theirs = form.part(rules, key)
                now = (
                    "It has been deleted."
                    if theirs is None
                    else item_rule(Words(rules), section, theirs)
                    if section in SECTIONS
                    else ""
                )
                conflict = {
                    "says": str(error),
                    "now": now,
                    "own_words": getattr(theirs, "text", "") or getattr(theirs, "means", ""),
                }
                fields["seen"] = drafts.stamp(theirs)
    _keep(request, rulebook, section, key, fields)
    return _render(request, rulebook, form, conflict=conflict)


def _open(request: Request, rulebook: Rulebook, form_class: type[DraftForm], key: str) -> HttpResponse:
    rules, section = rulebook.draft.rules, form_class.section
    item = form_class.part(rules, key)
    unfinished = rulebook.draft.unfinished.filter(user=request.user, section=section, key=key).exclude(fields=None)
    resumed = None if request.GET else unfinished.order_by("updated_at").last()
    if key and item is None and resumed is None:
        messages.info(request, f"That {NOUNS[section]} is not in the draft.")
        return redirect(PAGE_OF[section], rulebook.pk)
    if resumed and resumed.fields:
        fields = Fields(resumed.fields)
    else:
        fields = (
            form_class.fields_for(item, rules)
            if key
            else prefilled(request, rulebook, section) or form_class.blank_fields()
        )
        fields["seen"] = drafts.stamp(item)
    fields["token"] = secrets.token_hex(16)
    if resumed:
        unfinished.filter(pk=resumed.pk).update(token=fields["token"])
    return _render(request, rulebook, form_class(rules, key, fields, bound=False), resumed=resumed)


def _save(request: Request, rulebook: Rulebook, form: DraftForm) -> HttpResponse:
    key = _commit(request, rulebook, form, form.posted.get("seen", ""))
    _keep(request, rulebook, form.section, form.key, None)
    draft_proof(Rulebook.objects.get(pk=rulebook.pk))
    messages.success(request, "Saved to the draft.")
    return redirect(
        reverse(
            PAGE_OF[form.section],
            args=[rulebook.pk],
            fragment=f"{form.section}-{key}" if form.section in SECTIONS else None,
        )
    )


def _commit(request: Request, rulebook: Rulebook, form: DraftForm, seen: str) -> str:
    keys = []

    def change(rules: Rules) -> Rules:
        changed, key = form.applied_to(rules)
        keys.append(key)
        return changed

    drafts.edit(
        actor=request.user, rulebook=rulebook, seen=seen, part=lambda rules: form.part(rules, form.key), change=change
    )
    return keys[0]


def _keep(request: Request, rulebook: Rulebook, section: str, key: str, fields: Fields | None) -> None:
    kept = fields and {name: values for name, values in fields.lists() if name not in _NOT_KEPT}
    token = request.POST.get("token", "")
    drafts.keep_unfinished(actor=request.user, draft=rulebook.draft, token=token, section=section, key=key, fields=kept)


def _redraw(
    request: Request, rulebook: Rulebook, form_class: type[DraftForm], key: str, fields: Fields
) -> HttpResponse:
    """A button or a picker changed the shape of the form."""
    verb, path, argument, *_ = (*str(fields["do"]).split(":", 2), "", "")
    rules, new_fact = rulebook.draft.rules, None
    if verb == "suggest" and argument in (columns := unclaimed_columns(rulebook)):
        for name, value in suggested_fields(argument, columns[argument], rules).items():
            fields[f"{path}-{name}" if path else name] = value
    if verb == "create":
        new_fact = FactForm(rules, "", fields, bound=True, prefix=_NEW_FACT_PREFIX)
        if new_fact.is_valid():
            with new_fact.showing_refusals():
                fields[f"{path}-name"] = _commit(request, rulebook, new_fact, drafts.stamp(None))
                rulebook, new_fact = Rulebook.objects.get(pk=rulebook.pk), None
                for name in [name for name in fields if name.startswith(f"{_NEW_FACT_PREFIX}-")]:
                    del fields[name]
    if verb == "cancel":
        fields[f"{path}-name"] = ""
    form = form_class(rulebook.draft.rules, key, fields, bound=False)
    form.do(verb, path, argument)
    return trigger_client_event(_render(request, rulebook, form, new_fact), "redrawn", after="swap")


def _render(
    request: Request, rulebook: Rulebook, form: DraftForm, new_fact: FactForm | None = None, **context: Any
) -> HttpResponse:
    making = [node for group in form.ready_groups().values() for node in group.walk() if node.name == NEW_FACT]
    for node in making[1:]:
        node.name = ""
    if making and new_fact is None:
        fields = Fields(
            {f"{_NEW_FACT_PREFIX}-{name}": values for name, values in FactForm.blank_fields().lists()}
            | dict(form.posted.lists())
        )
        new_fact = FactForm(form.rules, "", fields, bound=False, prefix=_NEW_FACT_PREFIX)
    key = "" if _single(form.section) else form.key
    context |= {
        "form": form,
        "new_fact": new_fact,
        "noun": NOUNS.get(form.section),
        "columns": list(unclaimed_columns(rulebook)) if new_fact or (form.section == "facts" and not key) else [],
        "address": editor_address(rulebook, form.section, key),
        "preview_address": editor_address(rulebook, form.section, key, "preview"),
        "leave_address": editor_address(rulebook, form.section, key, "leave"),
        "nav": form.section if _single(form.section) else PAGE_OF[form.section],
    }
    if not request.htmx:
        context["preview"] = preview_of(rulebook, type(form)(form.rules, form.key, form.posted, bound=True))
    return render(request, f"drafts/forms/{form.section}.html", context)


@action(Permission.EDIT)
def preview(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    """Keeps what has been typed, and says what it would mean."""
    key, fields = _single(section) or key, Fields({name: request.POST.getlist(name) for name in request.POST})
    form = _form_class(section)(rulebook.draft.rules, key, fields, bound=True)
    if request.POST.get("do") == "sample":
        return render(request, "drafts/sample.html", sample_readings(request, rulebook, form))
    if request.POST.get("do") != "poll":
        _keep(request, rulebook, section, key, fields)
    context = {"preview": preview_of(rulebook, form), "kept": request.POST.get("do") != "poll"}
    return render(request, "drafts/preview.html", context | {"preview_address": request.path})


@action(Permission.EDIT)
def leave(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    """Discards what was typed, or deletes the item."""
    _form_class(section)
    if "delete" in request.POST and section in SECTIONS:
        drafts.delete_item(
            actor=request.user, rulebook=rulebook, section=section, key=key, seen=request.POST.get("seen", "")
        )
        messages.success(request, f"The {NOUNS[section]} is deleted. You can undo this.")
    _keep(request, rulebook, section, _single(section) or key, None)
    return redirect(PAGE_OF[section], rulebook.pk)
