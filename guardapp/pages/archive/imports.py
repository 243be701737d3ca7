"""Uploading, previewing, correcting and withdrawing imports; and how long text is kept."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.archive import actions
from guardapp.archive.importing import headings_in, rejected_table, top_rows
from guardapp.archive.models import Archive, ErasedText, Import, ImportState
from guardapp.archive.sources import position_of_row
from guardapp.archive.turn_choices import choices_of
from guardapp.archive.turn_order import files_that_follow
from guardapp.archive.turn_warnings import warnings_of
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, page
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.archive.import_form import MappingForm
from guardapp.pages.archive.import_preview import first_turns, row_dated_backwards
from guardapp.pages.downloads import csv_download
from guardapp.pages.forms import Form, posted
from rulebase.english import listed, sentence
from rulebase.errors import InputError
from rulebase.formats.cases import missing_text
from rulebase.formats.cases.rows import Row

_BAD_ROWS_SHOWN = 100
_ROWS_SHOWN = 5
_IMPORTS_A_PAGE = 50


class UploadForm(Form):
    file = forms.FileField(
        label="File of past exchanges",
        help_text="CSV, TSV, Excel, JSON or JSON Lines, including chat logs.",
    )


class RetentionForm(Form):
    days = forms.IntegerField(
        label="Erase text older than this many days",
        required=False,
        min_value=1,
        max_value=36_500,
        widget=forms.NumberInput({"class": "short"}),
        help_text=(
            "Leave it empty to keep text. "
            "Erasing cannot be undone; facts and signed figures remain."
        ),
    )


@page()
def imports(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = UploadForm(posted(request), request.FILES if request.method == "POST" else None)
    if form.is_valid():
        with form.showing_refusals():
            file = form.cleaned_data["file"]
            return redirect(
                "import",
                rulebook.pk,
                actions.upload(actor=request.user, rulebook=rulebook, file=file, name=file.name).pk,
            )
    days = (
        Archive.objects.filter(rulebook=rulebook).values_list("retention_days", flat=True).first()
    )
    # A corrected import is listed once, as it now is.
    current = rulebook.imports.filter(was_corrected=False).select_related("created_by")
    context = {
        "form": form,
        "page": Paginator(current.order_by("-pk"), _IMPORTS_A_PAGE).get_page(
            request.GET.get("page")
        ),
        "days": days,
    }
    return render(
        request,
        "archive/imports.html",
        context | {"retention": RetentionForm(initial={"days": days}), "nav": "imports"},
    )


@page(Permission.EDIT)
def one_import(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponse:
    source = get_object_or_404(rulebook.imports.select_related("job"), pk=import_id)
    context: dict[str, Any] = {"source": source, "nav": "imports"}
    if source.state != ImportState.UPLOADED:
        context["bad_rows"] = source.rejected_rows.order_by("number").values("number", "cause")[
            :_BAD_ROWS_SHOWN
        ]
        context["erased_bad_rows"] = source.rejected_rows.filter(cells="{}").count()
        context["erased_cases"] = _erased_cases(source)
        context["is_each_turn"] = is_each_turn = choices_of(source).each_turn
        context["can_be_corrected"] = not is_each_turn and (source.added or source.rejected)
        context["turn_warnings"] = warnings_of(source)
        if source.corrects and source.state == ImportState.DONE:
            context["turn_warnings"] += _left_without_earlier_turns(source.corrects)
        context["correction"] = source.corrections.order_by("pk").last()
        return render(request, "archive/import.html", context)
    try:
        rows = top_rows(source)
    except InputError as error:
        return render(request, "archive/import.html", context | {"problem": sentence(str(error))})
    headings = headings_in(rows)
    form = MappingForm(posted(request), source, headings, rows)
    if form.is_valid():
        with form.showing_refusals():
            actions.start_import(
                actor=request.user,
                source=source,
                mapping=form.mapping,
                answers=form.answers,
                turns=form.turns,
            )
            return redirect("import", rulebook.pk, source.pk)
    return render(
        request, "archive/import.html", context | _preview(request, source, form, headings, rows)
    )


def _left_without_earlier_turns(withdrawn: Import) -> list[str]:
    names = files_that_follow(withdrawn)
    if not names:
        return []
    return [
        f"Turns in {listed(names)} followed cases that are no longer in use, so what they "
        "remember is now unknown. To join them up, withdraw them and import them again."
    ]


def _erased_cases(source: Import) -> int:
    if source.state != ImportState.DONE or not source.ranges:
        return 0
    return ErasedText.objects.filter(rulebook=source.rulebook_id, case__source=source).count()


def _opens_blind(request: Request, source: Import) -> bool:
    """A correction's preview shows stored cases, so they are opened as on any other page."""
    positions = [position_of_row(source, number) for number in range(1, _ROWS_SHOWN + 1)]
    cases = source.rulebook.cases.filter(
        position__in=[each for each in positions if each is not None]
    )
    return any(opened.is_blind for opened in open_cases(request, list(cases), purpose="listed"))


def _preview(
    request: Request,
    source: Import,
    form: MappingForm,
    headings: list[str],
    rows: list[Row],
) -> dict[str, Any]:
    mapping = form.mapping
    missing = missing_text([row.cells for row in rows], mapping, source.rulebook.draft.rules.facts)
    if source.corrects is None:
        record(request.user, "upload.previewed", source.rulebook_id, source=source.pk)
    elif _opens_blind(request, source.corrects):
        rows = []
    return {
        "form": form,
        "headings": headings,
        "rows": [
            [row.cells.get(heading, "") for heading in headings] for row in rows[:_ROWS_SHOWN]
        ],
        "missing": missing if missing and missing.fields else None,
        "turns": first_turns(rows, mapping) if "each_turn" in form.fields else [],
        "backwards_row": row_dated_backwards(source, rows, mapping),
    }


@page(Permission.EDIT)
def correct(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponse:
    source = get_object_or_404(rulebook.imports, pk=import_id)
    if (
        source.state != ImportState.DONE
        or source.corrections.filter(state=ImportState.IMPORTING).exists()
    ):
        if request.method == "POST":
            messages.error(
                request, "Nothing was changed: this import has since been corrected or withdrawn."
            )
        return redirect("import", rulebook.pk, source.pk)
    if choices_of(source).each_turn:
        messages.error(request, actions.TURNS_CANNOT_BE_CORRECTED)
        return redirect("import", rulebook.pk, source.pk)
    proposed = Import(rulebook=rulebook, pk=source.pk, corrects=source, mapping=source.mapping)
    context: dict[str, Any] = {"source": source, "is_correcting": True, "nav": "imports"}
    try:
        rows = top_rows(proposed)
    except InputError as error:
        return render(request, "archive/import.html", context | {"problem": sentence(str(error))})
    headings = list(dict.fromkeys([*headings_in(rows), *source.mapping.values(), *source.headings]))
    form = MappingForm(posted(request), proposed, headings, rows)
    if form.is_valid():
        with form.showing_refusals():
            correction = actions.correct_mapping(
                actor=request.user, source=source, mapping=form.mapping
            )
            return redirect("import", rulebook.pk, correction.pk)
    return render(
        request, "archive/import.html", context | _preview(request, proposed, form, headings, rows)
    )


@page(Permission.EDIT)
def bad_rows(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponseBase:
    source = get_object_or_404(rulebook.imports, pk=import_id)
    record(request.user, "rejected_rows.exported", rulebook.pk, source=source.pk)
    return csv_download("rows-not-imported", rejected_table(source))


@action(Permission.EDIT)
def withdraw(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponse:
    source = get_object_or_404(rulebook.imports, pk=import_id)
    if source.was_corrected:
        raise InputError(
            "Nothing was withdrawn: this import’s columns have been corrected. "
            "Withdraw it as it now is."
        )
    actions.withdraw_import(actor=request.user, source=source)
    if source.corrects and source.corrects.state == ImportState.DONE:
        messages.success(
            request, "The correction is abandoned. The import keeps the columns that it had."
        )
        return redirect("imports", rulebook.pk)
    messages.success(request, "The import is withdrawn. Its cases are left out from now on.")
    overlapping = rulebook.imports.filter(
        pk__gt=source.pk, state=ImportState.DONE, duplicates__gt=0
    )
    if source.added and (names := list(overlapping.values_list("file_name", flat=True))):
        messages.error(
            request,
            f"Import {listed(names)} again: "
            "rows skipped as duplicates may have gone with this one.",
        )
    for warning in _left_without_earlier_turns(source):
        messages.error(request, warning)
    return redirect("imports", rulebook.pk)


@action(Permission.ADMINISTER)
def retention(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = RetentionForm(request.POST)
    if not form.is_valid():
        raise InputError("The retention period is a whole number of days, from 1 to 36,500.")
    actions.set_retention(actor=request.user, rulebook=rulebook, days=form.cleaned_data["days"])
    if form.cleaned_data["days"]:
        messages.success(request, "Saved. Older text is being erased now.")
    else:
        messages.success(request, "Saved. Text is kept.")
    return redirect("imports", rulebook.pk)
