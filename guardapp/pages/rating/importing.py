"""Importing ratings made elsewhere."""

from pathlib import Path
from tempfile import TemporaryDirectory

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render

from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.pages.access import Request, page
from guardapp.pages.forms import Form, posted, set_choices
from guardapp.rating.importing import Imported, import_file
from guardapp.rating.questions import possible_questions
from guardapp.uploads import save_file
from rulebase.errors import InputError
from rulebase.formats.rating_table import Wanted, listed
from rulebase.formats.ratings import names_in

_MOST_IDS_SHOWN = 50


class RatingsForm(Form):
    name = forms.CharField(label="Name of the round", max_length=200)
    file = forms.FileField(
        help_text="CSV, TSV, Excel or JSON, with a column for each rater or a row for each rating. "
        "An export from Label Studio, or of a round, also works."
    )
    question = forms.ChoiceField(label="What was asked", required=False)
    raters = forms.CharField(
        label="The raters’ columns",
        required=False,
        max_length=10_000,
        help_text=(
            "Their headings, separated by commas. "
            "For an export, or a row for each rating, leave this empty."
        ),
    )
    id_column = forms.CharField(
        label="Column of case ids", required=False, help_text="Links the ratings to archived cases."
    )
    final_column = forms.CharField(label="Column of final labels", required=False)
    rater_column = forms.CharField(label="Column that says who rated", required=False)
    question_name = forms.CharField(
        label="The question’s name in the file",
        required=False,
        help_text="The heading above its answers, or its name in Label Studio.",
    )

    def wanted(self) -> Wanted:
        given = self.cleaned_data
        return Wanted(
            raters=names_in(given["raters"]),
            item=given["id_column"],
            rater=given["rater_column"],
            final=given["final_column"],
            question=given["question_name"],
        )


@page(Permission.LEAD)
def import_round(request: Request, rulebook: Rulebook) -> HttpResponse:
    form = RatingsForm(posted(request), request.FILES if request.method == "POST" else None)
    questions = possible_questions(rulebook.draft.rules)
    choices = [(key, question.text) for key, question in questions.items()]
    set_choices(form, "question", [*choices, ("", "Something else (for agreement only)")])
    if form.is_valid():
        given = form.cleaned_data
        with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as folder:
            path = Path(folder, "ratings")
            save_file(given["file"], path)
            try:
                imported = import_file(
                    actor=request.user,
                    rulebook=rulebook,
                    name=given["name"],
                    path=path,
                    question=questions.get(given["question"]),
                    wanted=form.wanted(),
                )
            except InputError as refusal:
                _show_refusal(form, refusal)
            else:
                _report(request, imported)
                return redirect("round", rulebook.pk, imported.round.pk)
    return render(request, "rating/import.html", {"form": form, "nav": "rounds"})


def _show_refusal(form: Form, refusal: InputError) -> None:
    for line in str(refusal).splitlines():
        form.add_error(None, line[:1].upper() + line[1:])
    form.add_error("file", "Nothing was imported. Choose the file again.")  # A browser forgets it.


def _report(request: Request, imported: Imported) -> None:
    counts = f"Items imported: {imported.items:,}. Linked to an archived case: {imported.linked:,}."
    messages.success(request, " ".join([counts, *imported.notes]))
    if imported.unlinked_ids:
        ids = listed(imported.unlinked_ids, _MOST_IDS_SHOWN)
        warning = (
            f"No archived case has these ids, so their ratings count only towards agreement: {ids}."
        )
        messages.warning(request, warning)
    elif not imported.linked:
        messages.info(
            request,
            "No column of case ids was named, so these ratings count only towards agreement.",
        )
