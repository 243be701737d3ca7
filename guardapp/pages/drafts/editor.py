"""The page on which one item of the draft is edited."""

import secrets
from typing import Any

from django.contrib import messages
from django.db import transaction
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django_htmx.http import trigger_client_event

from guardapp.archive.columns import unclaimed_columns
from guardapp.authoring import drafts
from guardapp.authoring.models import Rulebook, UnfinishedForm
from guardapp.authoring.permissions import Permission
from guardapp.authoring.unfinished import discard_typing, kept_typing, mark_closed
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.builder import NEW_FACT, Fields
from guardapp.pages.drafts.case_forms import ExampleForm
from guardapp.pages.drafts.column_guesses import suggested_fields
from guardapp.pages.drafts.conflicts import Row, conflict_of
from guardapp.pages.drafts.fact_form import FactForm
from guardapp.pages.drafts.fact_warnings import unfit_cells_warning
from guardapp.pages.drafts.kept_typing import finish_typing, keep_typing
from guardapp.pages.drafts.lists import PAGE_OF
from guardapp.pages.drafts.merging import CollisionError, Seen
from guardapp.pages.drafts.prefilling import prefilled
from guardapp.pages.drafts.previews import Preview, preview_of
from guardapp.pages.drafts.proposed import Proposed, proposed_in, rules_for
from guardapp.pages.drafts.reading_times import reading_times
from guardapp.pages.drafts.resuming import present_name, resumed_fields, with_present_names
from guardapp.pages.drafts.samples import sample_readings
from guardapp.pages.drafts.section_forms import FORMS
from guardapp.pages.drafts.sources import ByWords
from guardapp.pages.drafts.word_matches import word_matches
from guardapp.pages.examples import on_form as examples
from guardapp.pages.findings.views import leading_to_fresh_findings
from guardapp.pages.teaching.on_form import loses_teaching
from guardapp.review.work import draft_proof
from rulebase.edits import SECTIONS, VOCABULARY
from rulebase.wording.items import NOUNS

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


def _present_key(rulebook: Rulebook, section: str, key: str) -> str:
    """A form that was left open follows its fact, term or calculation through a renaming."""
    if section in VOCABULARY:
        return present_name(key, rulebook.draft.rules, rulebook.draft.renamed)
    return _single(section) or key


def _posted(request: Request, rulebook: Rulebook) -> Fields:
    fields = Fields({name: request.POST.getlist(name) for name in request.POST})
    return with_present_names(fields, rulebook.draft.rules, rulebook.draft.renamed)


@page(Permission.EDIT)
@examples.unless_blind
@leading_to_fresh_findings
def edit(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    form_class = _form_class(section)
    if request.method != "POST":
        return _open(request, rulebook, form_class, _present_key(rulebook, section, key))
    if "do" in request.POST:
        return _redraw(
            request,
            rulebook,
            form_class,
            _present_key(rulebook, section, key),
            _posted(request, rulebook),
        )
    conflict = None
    with transaction.atomic():
        rulebook = rulebook.locked()  # The form is merged with the very draft that it then changes.
        key = _present_key(rulebook, section, key)
        fields = _posted(request, rulebook)
        form = form_class(rules_for(rulebook, fields), key, fields, bound=True)
        if form.is_valid():
            with form.showing_refusals():
                try:
                    return _save(request, rulebook, form)
                except CollisionError as collision:
                    conflict = conflict_of(form, collision.mine, collision.names)
    # Typing that is kept has not seen the conflict, so whoever resumes it is shown the conflict
    # again.
    keep_typing(request, rulebook, section, key, _posted(request, rulebook))
    return _render(request, rulebook, form, conflict=conflict)


def _open(
    request: Request, rulebook: Rulebook, form_class: type[DraftForm], key: str
) -> HttpResponse:
    rules = rulebook.draft.rules
    section = form_class.section
    if section == "examples" and (kept := examples.to_example_already_kept(request, rulebook)):
        return kept
    item = form_class.part(rules, key)
    resumed = None if request.GET else _kept_for(request, rulebook, section, key)
    if key and item is None and resumed is None:
        messages.info(request, f"That {NOUNS[section]} is not in the draft.")
        return redirect(PAGE_OF[section], rulebook.pk)
    their_changes: list[Row] = []
    if resumed:
        fields, their_changes = resumed_fields(form_class, rulebook.draft, key, resumed)
    elif key:
        fields = form_class.fields_for(item, rules)
        values = form_class(rules, key, fields, bound=False).values_in_draft
        fields["seen"] = str(Seen.of(item, values))
    else:
        fields = prefilled(request, rulebook, section) or form_class.blank_fields()
    if "incident" in request.GET:
        fields["incident"] = request.GET["incident"]
    fields["token"] = secrets.token_hex(16)
    form = form_class(rules_for(rulebook, fields), key, fields, bound=False)
    return _render(request, rulebook, form, resumed=resumed, their_changes=their_changes)


def _kept_for(
    request: Request, rulebook: Rulebook, section: str, key: str
) -> UnfinishedForm | None:
    kept = kept_typing(request.user, rulebook.draft).filter(section=section).reverse()
    return next((each for each in kept if _present_key(rulebook, section, each.key) == key), None)


def _save(request: Request, rulebook: Rulebook, form: DraftForm) -> HttpResponse:
    proposed = _proposed(rulebook, form)
    key = proposed.save(request, form) if proposed else _commit(request, rulebook, form)
    finish_typing(request, rulebook, form.section, form.key, is_saved=True)
    rulebook = Rulebook.objects.get(pk=rulebook.pk)
    draft_proof(rulebook)
    says = "Saved to the draft."
    if form.key and form.item is not None and form.seen.item != drafts.stamp(form.item):
        says += " It had been changed since you opened it, and those changes are kept too."
    if form.section == "examples":
        says += examples.verdict_after_saving(rulebook, key)
    messages.success(request, says)
    if form.section == "facts":
        warning = unfit_cells_warning(rulebook, key, rulebook.draft.rules.facts[key])
        if warning:
            messages.warning(request, warning)
        if loses_teaching(form.item, rulebook.draft.rules.facts[key]):
            messages.warning(request, "The fact is no longer taught. Its labels are kept.")
    if proposed:
        return redirect(proposed.address)
    if back := _back_to_reported_case(request, rulebook):
        return back
    fragment = f"{form.section}-{key}" if form.section in SECTIONS else None
    return redirect(reverse(PAGE_OF[form.section], args=[rulebook.pk], fragment=fragment))


def _proposed(rulebook: Rulebook, form: DraftForm) -> Proposed | None:
    """If the form was opened on a check that was proposed from a policy."""
    return proposed_in(rulebook, form.posted) if form.section == "checks" else None


def _back_to_reported_case(request: Request, rulebook: Rulebook) -> HttpResponse | None:
    """If the form was opened from one."""
    incident = rulebook.incidents.filter(pk=whole(request.POST.get("incident"))).first()
    return redirect("incident", rulebook.pk, incident.pk) if incident else None


def _commit(request: Request, rulebook: Rulebook, form: DraftForm) -> str:
    """The form was built from the draft, under the rulebook's lock."""
    changed, key = form.merged_into_draft()
    drafts.apply(actor=request.user, rulebook=rulebook, change=lambda _: changed)
    return key


def _redraw(
    request: Request, rulebook: Rulebook, form_class: type[DraftForm], key: str, fields: Fields
) -> HttpResponse:
    """A button or a picker changed the shape of the form."""
    verb, path, argument, *_ = (*str(fields["do"]).split(":", 2), "", "")
    rules = rulebook.draft.rules
    new_fact = None
    if verb == "suggest" and argument in (columns := unclaimed_columns(rulebook)):
        for name, value in suggested_fields(argument, columns[argument], rules).items():
            fields[f"{path}-{name}" if path else name] = value
    if verb == "upgrade":
        fields["source"] = ByWords.value
        fields["words"] = fields.get("phrases", "")
    if verb == "create":
        new_fact = _create_fact(request, rulebook, fields, path)
        rulebook = Rulebook.objects.get(pk=rulebook.pk)
    if verb == "cancel":
        fields[f"{path}-name"] = ""
    if form_class is ExampleForm:
        examples.switch(request, key, fields, verb, path)
    form = form_class(rules_for(rulebook, fields), key, fields, bound=False)
    form.do(verb, path, argument)
    new_fact = new_fact or _fact_being_made(form)
    if new_fact:  # A remembered fact has rows of its own.
        new_fact.do(verb, path, argument)
    return trigger_client_event(_render(request, rulebook, form, new_fact), "redrawn", after="swap")


@transaction.atomic
def _create_fact(
    request: Request, rulebook: Rulebook, fields: Fields, path: str
) -> FactForm | None:
    """Adds the fact that is being made inside a row, and has the row name it.

    Returns the fact's form if it is refused.
    """
    form = FactForm(rulebook.locked().draft.rules, "", fields, bound=True, prefix=_NEW_FACT_PREFIX)
    if form.is_valid():
        with form.showing_refusals():
            fields[f"{path}-name"] = _commit(request, rulebook, form)
            for name in [name for name in fields if name.startswith(f"{_NEW_FACT_PREFIX}-")]:
                del fields[name]
            return None
    return form


def _fact_being_made(form: DraftForm) -> FactForm | None:
    if not any(row.name == NEW_FACT for row in form.rows):
        return None
    blank = {
        f"{_NEW_FACT_PREFIX}-{name}": values for name, values in FactForm.blank_fields().lists()
    }
    fields = Fields(blank | dict(form.posted.lists()))
    return FactForm(form.rules, "", fields, bound=False, prefix=_NEW_FACT_PREFIX)


def _preview(request: Request, rulebook: Rulebook, form: DraftForm) -> Preview:
    shown = preview_of(request, rulebook, form)
    if shown.is_waiting and form.rules.facts.keys() - rulebook.draft.rules.facts.keys():
        shown.is_waiting = False  # The archive is only ever read for the draft's own facts.
        shown.impact = ["Its effect on the archive is counted once it is saved."]
    return shown


def _render(
    request: Request,
    rulebook: Rulebook,
    form: DraftForm,
    new_fact: FactForm | None = None,
    **context: Any,
) -> HttpResponse:
    form.ready_groups()
    new_fact = new_fact or _fact_being_made(form)
    rows = [*form.rows, *(new_fact.rows if new_fact else ())]
    making = [row for row in rows if row.name == NEW_FACT]
    for row in making[1:]:  # Only one fact is made at a time.
        row.name = ""
    if new_fact:
        new_fact.ready_groups()
    key = "" if _single(form.section) else form.key
    is_adding_a_fact = new_fact is not None or (form.section == "facts" and not key)
    context |= {
        "form": form,
        "section": form.section,
        "new_fact": new_fact,
        "proposed": _proposed(rulebook, form),
        "noun": NOUNS.get(form.section),
        "columns": list(unclaimed_columns(rulebook)) if is_adding_a_fact else [],
        "address": editor_address(rulebook, form.section, key),
        "preview_address": editor_address(rulebook, form.section, key, "preview"),
        "leave_address": editor_address(rulebook, form.section, key, "leave"),
        "nav": form.section if _single(form.section) else PAGE_OF[form.section],
    }
    if isinstance(form, ExampleForm):
        context |= examples.case_context(request, form)
    if not request.htmx:
        context["preview"] = _preview(
            request, rulebook, type(form)(form.rules, form.key, form.posted.copy(), bound=True)
        )
    return render(request, f"drafts/forms/{form.section}.html", context)


@action(Permission.EDIT)
@examples.unless_blind
def preview(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    """Keeps what has been typed, and says what it would mean."""
    key = _present_key(rulebook, section, key)
    fields = _posted(request, rulebook)
    form_class = _form_class(section)
    verb = request.POST.get("do")
    if verb == "close":
        mark_closed(actor=request.user, draft=rulebook.draft, token=request.POST.get("token", ""))
    elif verb not in ("sample", "matches", "time", "poll"):
        keep_typing(request, rulebook, section, key, fields, is_open=verb != "keep-and-close")
    if verb in ("close", "keep-and-close"):
        return HttpResponse(status=204)
    form = form_class(rules_for(rulebook, fields), key, fields, bound=True)
    if verb == "time":
        return render(request, "drafts/reading_time_lines.html", reading_times(rulebook, form))
    if verb == "matches":
        return render(request, "drafts/word_matches.html", word_matches(request, rulebook, form))
    if verb == "sample":
        return render(request, "drafts/sample.html", sample_readings(request, rulebook, form))
    context = {
        "preview": _preview(request, rulebook, form),
        "form": form,
        "kept": verb != "poll",
        "preview_address": request.path,
    }
    return render(request, form.preview_template, context)


@action(Permission.EDIT)
def leave(request: Request, rulebook: Rulebook, section: str, key: str = "") -> HttpResponse:
    """Discards what was typed, or deletes the item."""
    form_class = _form_class(section)
    if "every_copy" in request.POST:
        discard_typing(
            actor=request.user, draft=rulebook.draft, section=section, key=_single(section) or key
        )
        messages.success(request, "What you had typed is discarded.")
        return redirect(PAGE_OF[section], rulebook.pk)
    key = _present_key(rulebook, section, key)
    if "delete" in request.POST and section in SECTIONS:
        form = form_class(rulebook.draft.rules, key, _posted(request, rulebook), bound=False)
        try:
            drafts.delete_item(
                actor=request.user, rulebook=rulebook, section=section, key=key, seen=form.seen.item
            )
        except drafts.ConflictError:
            if form.item is not None:
                return _render(
                    request, rulebook, form, conflict=conflict_of(form, {}, (), was_deleting=True)
                )
            messages.info(request, f"That {NOUNS[section]} had already been deleted.")
        else:
            messages.success(request, f"The {NOUNS[section]} is deleted. You can undo this.")
    if finish_typing(request, rulebook, section, key, is_saved=False):
        messages.info(
            request, "Another tab may still have this form open, so what you typed there is kept."
        )
    if proposed := proposed_in(rulebook, _posted(request, rulebook)):
        return redirect(proposed.address)
    return _back_to_reported_case(request, rulebook) or redirect(PAGE_OF[section], rulebook.pk)
