"""The parts of an example's form that need the archive: its case, and switching to and from one."""

from functools import wraps
from typing import Any

from django.contrib import messages
from django.http import HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect

from guardapp.archive.models import Case
from guardapp.authoring.models import Rulebook
from guardapp.errors import RefusedError
from guardapp.examples.actions import BLIND
from guardapp.examples.naming import fixed_example_of, number_in_title
from guardapp.examples.pointers import example_of, pointer_to
from guardapp.pages.access import Request, View, whole
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.archive.remembered import notes_on
from guardapp.pages.drafts.base_form import flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.case_forms import ExampleForm, typed_fact
from guardapp.pages.examples.blinding import blind_keys
from guardapp.pages.examples.today import Today
from guardapp.rating.blinding import blind_positions
from guardapp.rating.questions import outcome_range
from rulebase.edits import items_of
from rulebase.english import quoted
from rulebase.outcomes import Outcome
from rulebase.rulebook import Example


def unless_blind(view: View) -> View:
    """Wraps a view of the editor."""

    @wraps(view)
    def opened(
        request: Request, rulebook: Rulebook, section: str, key: str = ""
    ) -> HttpResponseBase:
        if section == "examples":
            _refuse_if_blind(request, key, request.POST.get("case"))
        return view(request, rulebook, section=section, key=key)

    return opened


def _refuse_if_blind(request: Request, key: str, named: object) -> None:
    """For the example in the draft, and for the case that its form now names."""
    saved = items_of(request.rulebook.draft.rules, "examples").get(key)
    keys = {saved.case if saved else None, named} - {None, ""}
    if keys and keys & blind_keys(request.user, request.rulebook):
        raise RefusedError(BLIND)


def to_example_already_kept(request: Request, rulebook: Rulebook) -> HttpResponse | None:
    """A case is kept once, so a link to keep it again leads to its example."""
    case = rulebook.cases.filter(position=whole(request.GET.get("case")) - 1).first()
    if case is None or blind_positions(request.user, rulebook, among=[case]):
        return None
    if example := example_of(case, rulebook.draft.rules):
        messages.info(request, f"Case {case.number} is already kept, as this example.")
        return redirect("edit", rulebook.pk, "examples", example.id)
    return None


def fields_from_case(request: Request, rulebook: Rulebook, number: int) -> Fields:
    """The right outcome is the adjudicated one, or else the reported or the imported one."""
    case = get_object_or_404(rulebook.cases, position=number - 1)
    (opened,) = open_cases(request, [case])
    if opened.is_blind:
        messages.info(request, f"You are rating case {number}, so it cannot be kept yet.")
        return Fields()
    warn_of_fixed_example(request, case)
    values: dict[str, Any] = {"case": pointer_to(case).key}
    if right := opened.label or opened.reported or opened.expected:
        mildest, strictest = outcome_range(right)
        values |= {"expect": mildest, "up_to": None if strictest is mildest else strictest}
    return flat(values)


def warn_of_fixed_example(request: Request, case: Case) -> None:
    if fixed := fixed_example_of(case.number, request.rulebook.draft.rules):
        messages.warning(
            request,
            f"The draft also has the example {quoted(fixed.text)}, whose facts are fixed. "
            "Mending how a fact is read will not mend that one, so switch it or delete it.",
        )


def switch(request: Request, key: str, fields: Fields, verb: str, argument: str) -> None:
    """Changes the typed fields, for the buttons that fix the facts or point at a case."""
    form = ExampleForm(request.rulebook.draft.rules, key, fields, bound=False)
    if verb == "fix" and form.points_at_a_case:
        _fix_facts(request.rulebook, form)
    if verb == "point":
        try:
            _point(request, key, fields, argument or str(fields.get("case_number", "")))
        except RefusedError as refusal:
            fields["case_refusal"] = str(refusal)


def _fix_facts(rulebook: Rulebook, form: ExampleForm) -> None:
    fields = form.posted
    for name, value in _today(rulebook, form).explained.decision.facts.items():
        if not fields.get(f"fact-{name}"):
            fields[f"fact-{name}"] = typed_fact(form.rules, name, value)
    fields["former_case"] = str(fields["case"])
    fields["case"] = ""


def _point(request: Request, key: str, fields: Fields, typed: str) -> None:
    rulebook = request.rulebook
    number = whole(typed.strip().replace(",", ""))
    case = rulebook.cases.filter(position=number - 1).first()
    if case is None:
        raise RefusedError("Give the number of a case in this archive.")
    if blind_positions(request.user, rulebook, among=[case]):
        raise RefusedError(f"You are rating case {number}, so it cannot be kept yet.")
    kept = example_of(case, rulebook.draft.rules)
    if kept and kept.id != key:
        raise RefusedError(f"Case {number} is already kept, as {quoted(kept.text or kept.id)}.")
    if fields.get("message") or fields.get("reply"):
        raise RefusedError("A case takes the place of the message and the reply. Empty them first.")
    # Values that stayed would be taken in place of what is read.
    for name in rulebook.draft.rules.facts:
        fields[f"fact-{name}"] = ""
    if number_in_title(str(fields.get("text", ""))):
        fields["text"] = ""
    fields["case"] = str(kept.case) if kept else pointer_to(case).key
    fields["case_number"] = ""


def _today(rulebook: Rulebook, form: ExampleForm) -> Today:
    """Of the case alone, whatever else the form holds."""
    case = str(form.posted["case"])
    example = Example(
        id="unsaved", case=case, last_facts=form.last_facts_of(case), expect=Outcome.ALLOW
    )
    return Today(rulebook, example)


def case_context(request: Request, form: ExampleForm) -> dict[str, Any]:
    _refuse_if_blind(request, form.key, form.posted.get("case"))  # Kept typing may name one too.
    rulebook = request.rulebook
    if not form.points_at_a_case:
        return {"likely_case": _likely_case(rulebook, form)}
    today = _today(rulebook, form)
    if today.case is None:
        return {"today": today, "explained": today.explained}
    (opened,) = open_cases(request, [today.case], with_turns_before=True)
    explained = today.explained_with(notes_on(opened.before))
    return {"today": today, "explained": explained, "case": opened, "pieces": opened.pieces()}


def verdict_after_saving(rulebook: Rulebook, key: str) -> str:
    example = items_of(rulebook.draft.rules, "examples")[key]
    return f" {Today(rulebook, example).verdict}" if example.case else ""


def _likely_case(rulebook: Rulebook, form: ExampleForm) -> Case | None:
    """The case from which fixed facts seem to have been taken."""
    live = items_of(rulebook.live.rules, "examples").get(form.key)
    key = form.posted.get("former_case") or (live and live.case)
    if pointer := rulebook.pointers.filter(key=key or "").first():
        return pointer.case
    number = number_in_title(str(form.posted.get("text", "")))
    return rulebook.cases.filter(position=number - 1).first() if number else None
