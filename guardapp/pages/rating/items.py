"""One item on one screen: rating it, or settling its dispute."""

from collections.abc import Mapping
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.authoring import drafts
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, action, page
from guardapp.pages.archive.opening import open_cases
from guardapp.rating import actions, queue
from guardapp.rating.blinding import visible_items
from guardapp.rating.models import Item, ItemState, Rating, Round
from guardapp.rating.questions import CANNOT_TELL, OUTCOME, outcome_range, value_of
from rulebase import edits
from rulebase.rulebook import Rulebook as Rules


def _answers(request: Request, round_: Round) -> dict[str, str]:
    given = {}
    for question in round_.questions:
        chosen, typed = (request.POST.get(f"{part}-{question.key}", "") for part in ("answer", "typed"))
        if question.fact is None:
            given[question.key] = f"{chosen} to {typed}" if typed and chosen not in ("", CANNOT_TELL) else chosen
        else:
            given[question.key] = chosen or typed
    return given


def _controls(round_: Round, answers: Mapping[str, str]) -> list[dict[str, Any]]:
    controls = []
    for question in round_.questions:
        answer = answers.get(question.key, "")
        chosen, _, typed = (
            answer.partition(" to ") if question.fact is None else (answer, "", "" if answer == CANNOT_TELL else answer)
        )
        keys = "yn" if question.options == ["yes", "no"] else "123456789"
        options = [(option, keys[n : n + 1]) for n, option in enumerate(question.options)]
        controls.append(
            {"question": question, "options": [*options, (CANNOT_TELL, "c")], "chosen": chosen, "typed": typed}
        )
    return controls


def _text_of(request: Request, item: Item) -> dict[str, Any]:
    case = open_cases(request, [item.case])[0] if item.case else None
    return {"item": item, "round": item.round, "case": case, "pieces": case.pieces() if case else {}, "nav": "rounds"}


@page(Permission.RATE)
def rate_next(request: Request, rulebook: Rulebook, round_id: int) -> HttpResponse:
    return _next(request, get_object_or_404(rulebook.rounds, pk=round_id))


def _next(request: Request, round_: Round) -> HttpResponse:
    if item := queue.claim_next(rater=request.user, round_=round_):
        return redirect("rate", round_.rulebook_id, item.pk)
    messages.success(request, "There is nothing left for you to rate in this round. Thank you.")
    return redirect("round", round_.rulebook_id, round_.pk)


@page(Permission.RATE)
def rate(request: Request, rulebook: Rulebook, item_id: int) -> HttpResponse:
    item = get_object_or_404(Item.objects.select_related("round", "case"), pk=item_id, round__rulebook=rulebook)
    round_, refusal = item.round, ""
    round_.rulebook = rulebook
    queue.require_rater(request.user, round_)
    mine = Rating.objects.filter(item__round=round_, rater=request.user, replaced=False)
    earlier = mine.filter(item=item).first()
    answers, note = (earlier.answers, earlier.note) if earlier else ({}, "")
    if request.method == "POST":
        answers, note = _answers(request, round_), request.POST.get("note", "").strip()
        try:
            if "skip" in request.POST:
                queue.skip(rater=request.user, item=item)
            else:
                queue.rate(rater=request.user, item=item, answers=answers, note=note)
            return _next(request, round_)
        except RefusedError as error:
            refusal = str(error)
    done = mine.count()
    context = {
        "controls": _controls(round_, answers),
        "note": note,
        "refusal": refusal,
        "done": done,
        "total": done + queue.available_to(request.user, round_).count(),
        "previous": (mine.filter(pk__lt=earlier.pk) if earlier else mine)
        .order_by("pk")
        .values_list("item", flat=True)
        .last(),
        "is_final": item.state != ItemState.OPEN,
    }
    return render(request, "rating/rate.html", context | _text_of(request, item))


def _visible_item(request: Request, item_id: int) -> Item:
    if item := visible_items(request.user, request.rulebook).filter(pk=item_id).select_related("round", "case").first():
        return item
    if Item.objects.filter(pk=item_id, round__rulebook=request.rulebook).exists():
        raise RefusedError("You rate this case, so its ratings are hidden from you until it is closed.")
    raise Http404


@page()
def item_page(request: Request, rulebook: Rulebook, item_id: int) -> HttpResponse:
    item, refusal = _visible_item(request, item_id), ""
    ratings = item.current_ratings
    agreed = (
        {key: answer for key, answer in ratings[0].answers.items() if all(r.answers[key] == answer for r in ratings)}
        if ratings
        else {}
    )
    answers = _answers(request, item.round) if request.method == "POST" else agreed
    if request.method == "POST":
        try:
            if "reopen" in request.POST:
                actions.reopen(actor=request.user, item=item, reason=request.POST.get("reason", ""))
                return redirect("item", rulebook.pk, item.pk)
            actions.adjudicate(actor=request.user, item=item, labels=answers, reason=request.POST.get("reason", ""))
            messages.success(request, "The final label is recorded.")
            following = actions.disputes_for(request.user, item.round).first()
            return (
                redirect("item", rulebook.pk, following.pk)
                if following
                else redirect("round", rulebook.pk, item.round_id)
            )
        except RefusedError as error:
            item, refusal = _visible_item(request, item_id), str(error)
    context = {
        "ratings": ratings,
        "replaced": [rating for rating in item.ratings.all() if rating.replaced],
        "rows": [
            (q, [r.answers[q.key] for r in ratings], q.key not in agreed, item.labels.get(q.key))
            for q in item.round.questions
        ],
        "rulings": item.rulings.select_related("by").order_by("pk"),
        "controls": _controls(item.round, answers),
        "obstacle": actions.obstacle_to_adjudicating(request.user, item),
        "can_be_example": item.case and item.labels.get(OUTCOME, CANNOT_TELL) != CANNOT_TELL,
        "refusal": refusal,
    }
    return render(request, "rating/item.html", context | _text_of(request, item))


@action(Permission.EDIT)
def keep_as_example(request: Request, rulebook: Rulebook, item_id: int) -> HttpResponse:
    """The example holds the case's facts, the adjudicated ones in place of those that were read, and never its text."""
    item = _visible_item(request, item_id)
    if item.case is None or item.labels.get(OUTCOME, CANNOT_TELL) == CANNOT_TELL:
        raise RefusedError("Only a case with a final outcome can be kept as an example.")
    (opened,) = open_cases(request, [item.case], rulebook.draft.pinned_rules)
    assert opened.decision is not None
    decision, (mildest, strictest) = opened.decision, outcome_range(item.labels[OUTCOME])
    expect = min(max(decision.outcome, mildest, key=lambda each: each.rank), strictest, key=lambda each: each.rank)

    def add(rules: Rules) -> Rules:
        facts = {
            name: value_of(item.labels[name], fact) if name in item.labels else decision.facts.get(name)
            for name, fact in rules.facts.items()
        }
        example = {
            "text": f"Adjudicated case {opened.number}",
            "facts": {n: v for n, v in facts.items() if v is not None},
            "expect": expect,
        }
        key = f"case-{opened.number}"
        return edits.with_item(rules, "examples", key, {"id": key, **example})

    drafts.apply(actor=request.user, rulebook=rulebook, change=add)
    messages.success(request, "Kept as an example in the draft. Later revisions must pass it.")
    return redirect("promises", rulebook.pk)
