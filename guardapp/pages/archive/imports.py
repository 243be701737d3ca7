"""Uploading, previewing and withdrawing imports; and how long text is kept."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.archive import actions
from guardapp.archive.importing import first_rows, guessed_mapping, rejected_table
from guardapp.archive.models import Archive, Import, ImportState
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, action, page
from guardapp.pages.downloads import csv_download
from guardapp.pages.forms import Form, posted, radios
from rulebase.errors import InputError
from rulebase.wording.english import listed, sentence

_FIELD_LABELS = {
    "message": "The patient’s message",
    "reply": "The assistant’s reply",
    "id": "The case’s id",
    "occurred_at": "When it happened",
    "expected": "The expected outcome",
}
_ANSWERS = {
    "date_order": [
        ("day", "The day comes first: 01/02 is 1 February"),
        ("month", "The month comes first: 01/02 is 2 January"),
    ],
    "decimal_mark": [
        ("point", "A point marks decimals: 1,250 is over a thousand"),
        ("comma", "A comma marks decimals: 1,250 is one and a quarter"),
    ],
}
_BAD_ROWS_SHOWN = 100


class UploadForm(Form):
    file = forms.FileField(
        label="File of past exchanges", help_text="CSV, TSV, Excel, JSON or JSON Lines, including chat logs."
    )


class RetentionForm(Form):
    days = forms.IntegerField(
        label="Erase text older than this many days",
        required=False,
        min_value=1,
        max_value=36_500,
        widget=forms.NumberInput({"class": "short"}),
        help_text="Leave it empty to keep text. Erasing cannot be undone; facts and signed figures remain.",
    )


class MappingForm(Form):
    def __init__(self, data: Any, source: Import, headings: list[str]) -> None:
        super().__init__(data, initial=guessed_mapping(source, headings) if source.mapping is None else source.mapping)
        for name, question in source.questions.items():
            self.fields[name] = radios(
                sentence(question) + " Which is it?", _ANSWERS[name], initial=source.answers.get(name)
            )
        for name, label in _FIELD_LABELS.items():
            self.fields[name] = forms.ChoiceField(
                label=label, required=False, choices=[("", "Not in this file"), *((h, h) for h in headings)]
            )

    def chosen(self, names: Any) -> dict[str, str]:
        return {name: self.cleaned_data[name] for name in names if self.cleaned_data.get(name)}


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
    days = Archive.objects.filter(rulebook=rulebook).values_list("retention_days", flat=True).first()
    context = {"form": form, "imports": rulebook.imports.select_related("created_by").order_by("-pk"), "days": days}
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
        context["bad_rows"] = source.rejected_rows.order_by("number").values("number", "cause")[:_BAD_ROWS_SHOWN]
        return render(request, "archive/import.html", context)
    try:
        headings, rows = first_rows(source)
    except InputError as error:
        return render(request, "archive/import.html", context | {"problem": sentence(str(error))})
    form = MappingForm(posted(request), source, headings)
    if form.is_valid():
        with form.showing_refusals():
            actions.start_import(
                actor=request.user, source=source, mapping=form.chosen(_FIELD_LABELS), answers=form.chosen(_ANSWERS)
            )
            return redirect("import", rulebook.pk, source.pk)
    record(request.user, "upload.previewed", rulebook.pk, source=source.pk)
    table = [[row.get(heading, "") for heading in headings] for row in rows[:5]]
    return render(request, "archive/import.html", context | {"form": form, "headings": headings, "rows": table})


@page(Permission.EDIT)
def bad_rows(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponseBase:
    source = get_object_or_404(rulebook.imports, pk=import_id)
    record(request.user, "rejected_rows.exported", rulebook.pk, source=source.pk)
    return csv_download("rows-not-imported", rejected_table(source))


@action(Permission.EDIT)
def withdraw(request: Request, rulebook: Rulebook, import_id: int) -> HttpResponse:
    source = get_object_or_404(rulebook.imports, pk=import_id)
    actions.withdraw_import(actor=request.user, source=source)
    messages.success(request, "The import is withdrawn. Its cases are left out from now on.")
    overlapping = rulebook.imports.filter(pk__gt=source.pk, state=ImportState.DONE, duplicates__gt=0)
    if source.added and (names := list(overlapping.values_list("file_name", flat=True))):
        messages.error(
            request, f"Import {listed(names)} again: rows skipped as duplicates may have gone with this one."
        )
    return redirect("imports", rulebook.pk)


@action(Permission.ADMINISTER)
def retention(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = RetentionForm(request.POST)
    if not form.is_valid():
        raise InputError("The retention period is a whole number of days, from 1 to 36,500.")
    actions.set_retention(actor=request.user, rulebook=rulebook, days=form.cleaned_data["days"])
    messages.success(
        request, "Saved. Older text is being erased now." if form.cleaned_data["days"] else "Saved. Text is kept."
    )
    return redirect("imports", rulebook.pk)
