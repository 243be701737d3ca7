"""The page for rules that remember nothing: one exchange, decided as it is typed."""

from typing import Any

from django.http import HttpResponse
from django.shortcuts import render

from extraction.facts.observing import Exchange
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request
from guardapp.pages.drafts.asking import question_rows
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.case_forms import TryForm
from guardapp.pages.trying.deciding import (
    columns_for,
    is_rating,
    reader_for_one_page,
    tried_with,
    waiting_to_try,
)


def try_exchange(request: Request, rulebook: Rulebook) -> HttpResponse:
    rules = rulebook.draft.pinned_rules
    form = TryForm(
        rules,
        "",
        Fields({name: request.POST.getlist(name) for name in request.POST}),
        bound=request.method == "POST",
    )
    rating = is_rating(request, rulebook)
    context: dict[str, Any] = {"form": form, "nav": "try", "is_rating": rating}
    if form.is_valid():
        texts = {}
        if not rating:
            texts = {source: form.cleaned_data[source] for source in ("message", "reply")}
        exchange = Exchange(texts, columns_for(rules, form.given_facts()))
        with waiting_to_try(rulebook.pk, rules):
            tried = tried_with(rules, exchange, reader_for_one_page())
        questions = question_rows(tried.words, tried.decision)
        context |= {
            "explained": tried,
            "questions": questions,
            "yes_no_count": sum(question["is_yes_no"] for question in questions),
            "is_past_asking": not questions and None in tried.decision.facts.values(),
        }
    return render(request, "drafts/try_result.html" if request.htmx else "drafts/try.html", context)
