"""One item with its ratings: settling its dispute, reopening it, and discussing it."""

from typing import Any

from django.contrib import messages
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render

from guardapp.accounts.models import User
from guardapp.authoring.models import Rulebook
from guardapp.errors import RefusedError
from guardapp.pages.access import Request, page
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.rating.controls import controls, posted_answers
from guardapp.rating import actions, discussion
from guardapp.rating.blinding import visible_items
from guardapp.rating.models import Item, ItemState, RoundState
from guardapp.rating.questions import CANNOT_TELL, OUTCOME


def text_of(request: Request, item: Item) -> dict[str, Any]:
    case = open_cases(request, [item.case], with_turns_before=True)[0] if item.case else None
    return {
        "item": item,
        "round": item.round,
        "case": case,
        "pieces": case.pieces() if case else {},
        "nav": "rounds",
    }


def visible_item(request: Request, item_id: int) -> Item:
    visible = visible_items(request.user, request.rulebook).select_related("round", "case")
    if item := visible.filter(pk=item_id).first():
        return item
    if Item.objects.filter(pk=item_id, round__rulebook=request.rulebook).exists():
        raise RefusedError(
            "You rate this case, so its ratings are hidden from "
            "you until you have finished the round and it is closed."
        )
    raise Http404


def _next_dispute(user: User, item: Item) -> Item | None:
    """Skipped disputes come round again after the last."""
    others = actions.disputes_to_settle(user, item.round).exclude(pk=item.pk)
    return others.filter(pk__gt=item.pk).first() or others.first()


def _act(request: Request, item: Item) -> HttpResponse:
    rulebook = request.rulebook
    reason = request.POST.get("reason", "")
    if "remark" in request.POST:
        discussion.add_remark(actor=request.user, item=item, text=request.POST["remark"])
        messages.success(request, "Your remark is added.")
        return redirect("item", rulebook.pk, item.pk)
    if "reopen" in request.POST:
        actions.reopen(actor=request.user, item=item, reason=reason)
        return redirect("item", rulebook.pk, item.pk)
    actions.adjudicate(
        actor=request.user, item=item, labels=posted_answers(request, item.round), reason=reason
    )
    messages.success(request, "The final label is recorded.")
    if following := _next_dispute(request.user, item):
        return redirect("item", rulebook.pk, following.pk)
    return redirect("round", rulebook.pk, item.round_id)


def _agreed_answers(item: Item) -> dict[str, str]:
    ratings = item.current_ratings
    if not ratings:
        return {}
    return {
        key: answer
        for key, answer in ratings[0].answers.items()
        if all(r.answers[key] == answer for r in ratings)
    }


def _history(item: Item) -> list[dict[str, Any]]:
    in_order = item.round.in_order
    events: list[dict[str, Any]] = [
        {"at": rating.created_at, "rating": rating, "answers": in_order(rating.answers)}
        for rating in item.ratings.filter(
            rater__in=item.ratings.filter(replaced=True).values("rater")
        )
    ]
    events += [
        {"at": ruling.created_at, "ruling": ruling, "answers": in_order(ruling.labels)}
        for ruling in item.rulings.select_related("by")
    ]
    return sorted(events, key=lambda event: event["at"])


def _discussion(user: User, item: Item) -> dict[str, Any]:
    is_open = (
        item.round.state == RoundState.CLOSED
        and discussion.was_disputed(item)
        and not item.why_it_left
    )
    return {
        "remarks": item.remarks.select_related("by").order_by("pk"),
        "can_remark": is_open and discussion.may_discuss(user, item.round),
        "longest_remark": discussion.LONGEST_REMARK,
    }


@page()
def item_page(request: Request, rulebook: Rulebook, item_id: int) -> HttpResponse:
    item = visible_item(request, item_id)
    refusal = ""
    if request.method == "POST":
        try:
            return _act(request, item)
        except RefusedError as error:
            item = visible_item(request, item_id)
            refusal = str(error)
    ratings = item.current_ratings
    agreed = _agreed_answers(item)
    context = text_of(request, item) | _discussion(request.user, item)
    context |= {
        "ratings": ratings,
        "rows": [
            (q, [r.answers[q.key] for r in ratings], q.key not in agreed, item.labels.get(q.key))
            for q in item.round.questions
        ],
        "history": _history(item),
        "can_be_example": item.case and item.labels.get(OUTCOME, CANNOT_TELL) != CANNOT_TELL,
        "refusal": refusal,
    }
    if item.state != ItemState.DISPUTED or not request.can["adjudicate"] or item.why_it_left:
        return render(request, "rating/item.html", context)
    if obstacle := actions.obstacle_to_adjudicating(request.user, item):
        return render(request, "rating/item.html", context | {"obstacle": obstacle})
    answers = posted_answers(request, item.round) if "reason" in request.POST else agreed
    context |= {
        "controls": controls(item.round, answers, ratings),
        "following": _next_dispute(request.user, item),
        "previous": item.round.items.filter(rulings__by=request.user)
        .exclude(pk=item.pk)
        .order_by("rulings")
        .last(),
        "left": actions.disputes_to_settle(request.user, item.round).count(),
    }
    return render(request, "rating/settle.html", context)
