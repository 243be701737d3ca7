"""Correcting the reading of a fact, on a case's page or a reported case's."""

from collections.abc import Mapping
from dataclasses import dataclass

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.urls import reverse

from extraction.facts.teaching import can_be_taught
from guardapp.archive.models import Case
from guardapp.authoring.models import Revision, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, action, whole
from guardapp.pages.archive.case_access import Opened, open_cases
from guardapp.pages.archive.explained import Explained
from guardapp.pages.posts.origins import page_of_form
from guardapp.teaching import actions
from guardapp.teaching.case_labels import Said, said_of
from guardapp.teaching.labels import Origin, Winner, winners
from guardapp.teaching.lessons import lesson_key, subject_of
from guardapp.teaching.models import SKIPPED, Label
from rulebase.facts import Fact
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import amount, kind_of

_SETTLED_BY = {Origin.AGREEMENT: "The raters agreed on", Origin.ADJUDICATION: "It was adjudicated"}
_MOST_BUTTONS = 5


@dataclass(frozen=True)
class Correctable:
    """One fact of a case, with what people have said of it."""

    name: str
    key: str
    means: str
    reading: str
    options: list[tuple[str, bool]]  # each with whether it is what was read; a number has none
    values: str  # what it can take, in words
    labels: list[Label]
    settled: str  # a sentence, if a rating round has settled it
    has_my_correction: bool
    is_remembered: bool  # It is worked out from other facts, which are the ones to correct.

    @property
    def has_buttons(self) -> bool:
        return 0 < len(self.options) <= _MOST_BUTTONS


def correctable(
    request: Request, explained: Explained, name: str, said: Mapping[str, Said]
) -> Correctable:
    fact = explained.words.rulebook.facts[name]
    read = explained.decision.facts[name]
    about_it = said.get(name) or Said([], None)
    mine = [each for each in about_it.labels if each.corrects and each.by == request.user]
    # Saying it again would do nothing, unless someone has since said otherwise.
    just_said = mine[-1].answer if mine and mine[-1] == about_it.labels[-1] else ""
    options = {option: value for option, value in fact.kind.options.items() if option != just_said}
    return Correctable(
        name=name,
        key=lesson_key(fact),
        means=explained.facts[name]["means"],
        reading=_reading(explained, name),
        options=[(option, value == read) for option, value in options.items()],
        values=kind_of(fact),
        labels=about_it.labels,
        settled=_settled(fact, about_it.winner),
        has_my_correction=bool(mine),
        is_remembered=fact.memory is not None,
    )


def correctable_facts(
    request: Request, case: Case, opened: Opened, rules: Rules
) -> list[Correctable]:
    """A model's facts, those that are labelled, and the one that was asked for."""
    if opened.explained is None:  # The case is blind.
        return []
    said = said_of(request.rulebook, case, rules)
    return [
        correctable(request, opened.explained, name, said)
        for name, fact in rules.facts.items()
        if fact.memory is None
        and (can_be_taught(fact) or name in said or name == request.GET.get("correct"))
    ]


def _reading(explained: Explained, name: str) -> str:
    shown = explained.facts[name]
    if shown["source"] == "Supplied":
        return f"{shown['value']}, as supplied"
    return str(shown["value"])


def _settled(fact: Fact, winner: Winner | None) -> str:
    if winner is None or winner.origin not in _SETTLED_BY:
        return ""
    value = "“cannot tell”" if winner.value is None else amount(fact, winner.value)
    return f"{_SETTLED_BY[winner.origin]} {value}."


def save_correction(request: Request, case: Case, explained: Explained) -> None:
    """Acts on the form in `teaching/correction.html`. `explained` is the reading that it showed."""
    name = request.POST.get("fact", "")
    fact = explained.words.rulebook.facts.get(name)
    if fact is None or lesson_key(fact) != request.POST.get("key"):
        raise RefusedError("That fact has changed since you opened the page. Look again first.")
    if fact.memory is not None:
        raise RefusedError(
            "A remembered fact cannot be corrected. Correct the reading of the earlier turn."
        )
    subject = subject_of(request.rulebook, name, fact)
    given = SKIPPED if "take_back" in request.POST else request.POST.get("answer") or "?"
    was_read = _reading(explained, name)
    actions.correct(actor=request.user, subject=subject, case=case, given=given, was_read=was_read)
    if given == SKIPPED:
        messages.success(request, "Your correction is taken back.")
    elif _settled(fact, winners(subject, among=[case]).get(case.position)):
        use = "teaches" if can_be_taught(fact) else "counts"
        messages.warning(
            request,
            f"Your correction is kept, but the rating round’s label is the one that {use}. "
            "To change that, have its item reopened.",
        )
    else:
        use = ", for when the fact is next taught" if can_be_taught(fact) else ""
        messages.success(
            request,
            f"Your correction is kept as a label{use}. The original reading stays on record.",
        )


@action(Permission.CORRECT)
def correct(request: Request, rulebook: Rulebook, number: int) -> HttpResponse:
    case = get_object_or_404(rulebook.cases, position=number - 1)
    revision = Revision.objects.filter(
        rulebook=rulebook, number=whole(request.POST.get("revision"))
    ).first()
    rules = revision.rules if revision else rulebook.draft.pinned_rules
    (opened,) = open_cases(request, [case], rules)
    if opened.explained is None:
        raise RefusedError("You rate this case, so you cannot correct it until it is closed.")
    save_correction(request, case, opened.explained)
    back = page_of_form(request)
    if not back.startswith(case_page := reverse("case", args=[rulebook.pk, number])):
        back = case_page
    return redirect(f"{back}#corrections")
