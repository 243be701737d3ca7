"""The remedy for a misread fact, which depends on how the draft reads it."""

from django.http import HttpResponse
from django.shortcuts import render

from extraction.facts.teaching import can_be_taught
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, page
from guardapp.pages.remedies.links import REMEMBERED, supplied_sentence
from guardapp.pages.remedies.opening import Remedying, open_for_remedy
from guardapp.pages.remedies.teaching import teach
from guardapp.pages.remedies.words import change_words
from rulebase.word_edits import is_searched_for


@page()
def mend_reading(request: Request, rulebook: Rulebook, incident_id: int, name: str) -> HttpResponse:
    remedying = open_for_remedy(request, incident_id)
    name = remedying.name_now(name)
    fact = remedying.in_draft.rules.facts.get(name)
    if fact is None:
        return _no_remedy(request, remedying, "That fact is no longer in the draft.")
    was_sent = remedying.in_draft.evidence[name].source == "column"
    if was_sent or fact.read is None:
        return _no_remedy(request, remedying, supplied_sentence(remedying.incident, was_sent), name)
    if fact.memory is not None:
        return _no_remedy(request, remedying, REMEMBERED, name)
    if is_searched_for(fact):
        return change_words(request, remedying, name)
    if can_be_taught(fact):
        return teach(request, remedying, name)
    reason = "A number cannot be taught. Reword the fact, or have it found by its words instead."
    return _no_remedy(request, remedying, reason, name)


def _no_remedy(request: Request, remedying: Remedying, reason: str, name: str = "") -> HttpResponse:
    context = {"reason": reason, "name": name, "was_posted": request.method == "POST"}
    return render(request, "remedies/no_remedy.html", remedying.context() | context)
