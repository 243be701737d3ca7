"""The list of rounds, and one round's page."""

from collections.abc import Collection
from typing import Any

from django.core.paginator import Paginator
from django.db.models import Count, QuerySet
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, render

from guardapp.accounts.models import User
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Role, Rulebook
from guardapp.pages.access import Request, page
from guardapp.pages.rating import figures
from guardapp.rating import actions
from guardapp.rating.blinding import is_still_rating, unfinished_rounds, visible_items
from guardapp.rating.discussion import was_disputed
from guardapp.rating.leading import moves_open_to
from guardapp.rating.models import Item, ItemState, Rating, Round, RoundState
from guardapp.rating.queue import available_to

_DISPUTES_SHOWN = 100
_PAGE = 50


def _counts(rounds: Collection[Round]) -> dict[int, dict[str, int]]:
    """By the id of the round: how many of its items are in each state.

    They show how often the raters agreed, so no one still rating gets them.
    """
    counts = {round_.pk: dict.fromkeys(ItemState.values, 0) for round_ in rounds}
    items = Item.objects.present().filter(round__in=rounds)
    for round_id, state, count in items.values_list("round", "state").annotate(Count("pk")):
        counts[round_id][state] = count
    return counts


@page()
def rounds(request: Request, rulebook: Rulebook) -> HttpResponse:
    rules = rulebook.draft.rules
    unfinished = set(unfinished_rounds(request.user, rulebook))
    shown = Paginator(rulebook.rounds.order_by("-pk"), _PAGE).get_page(request.GET.get("page"))
    counts = _counts([each for each in shown if each not in unfinished])
    context = {
        "page": shown,
        "rounds": [(each, counts.get(each.pk)) for each in shown],
        "facts": {name: rules.facts[name] for name in model_facts(rules)},
    }
    return render(request, "rating/rounds.html", context | {"nav": "rounds"})


def visible_in(user: User, round_: Round) -> QuerySet[Item]:
    return (
        visible_items(user, round_.rulebook)
        .filter(round=round_)
        .select_related("case")
        .defer("case__turns", "case__message", "case__reply", "case__columns")
        .order_by("pk")
    )


def _people(round_: Round, raters: list[User]) -> list[tuple[User, bool, int]]:
    """Everyone who rates the round or could, with how many ratings they have made."""
    if not raters or not round_.is_under_way:
        return []
    ratings = Rating.objects.filter(item__in=round_.items.present(), replaced=False)
    done = dict(ratings.values_list("rater").annotate(Count("pk")))
    everyone = dict.fromkeys([*raters, *round_.rulebook.people_with(Role.RATER)])
    return [(user, user in raters, done.get(user.pk, 0)) for user in everyone]


def _results(request: Request, round_: Round) -> dict[str, Any]:
    """All that shows what anyone answered."""
    user = request.user
    visible = visible_in(request.user, round_)
    # Erasure keeps figures, so an erased case that was fully rated still counts in them.
    counted = visible.filter(pk__in=round_.items.not_withdrawn())
    hidden = round_.items.not_withdrawn().count() - counted.count()
    if round_.raters.exists():  # An open item's one rating would be given away by the table.
        counted = counted.exclude(state=ItemState.OPEN)
    rated = list(counted.prefetch_related("ratings__rater", "rulings"))
    present = visible.filter(pk__in=round_.items.present())
    to_settle = None
    if request.can["adjudicate"]:
        to_settle = actions.disputes_to_settle(user, round_).first()
    results = {
        "counts": _counts([round_])[round_.pk],
        "hidden": hidden,
        "disputes": actions.disputes_for(user, round_).select_related("case")[:_DISPUTES_SHOWN],
        "to_settle": to_settle,
        "unlinked": list(visible.filter(case=None).values_list("external_id", flat=True)),
        "page": Paginator(present.filter(state=ItemState.CLOSED), _PAGE).get_page(
            request.GET.get("page")
        ),
    }
    if round_.state == RoundState.CANCELLED:
        return results
    if round_.state == RoundState.CLOSED:
        remarks = dict(present.values_list("pk").annotate(Count("remarks")))
        disputed = [item for item in rated if item.pk in remarks and was_disputed(item)]
        results["discussed"] = [
            (item, round_.in_order(item.labels), remarks[item.pk]) for item in disputed
        ]
    if not hidden:  # With the disputes left out, the figures would flatter the raters.
        comparisons = figures.comparisons(round_, rated)
        results["agreements"] = figures.agreements(round_, rated)
        results["mine"] = next((each for each in comparisons if each.user_id == user.pk), None)
        results["comparisons"] = [
            each for each in comparisons if request.can["lead"] or each.user_id == user.pk
        ]
    return results


@page()
def round_page(request: Request, rulebook: Rulebook, round_id: int) -> HttpResponse:
    round_ = get_object_or_404(rulebook.rounds, pk=round_id)
    raters = list(round_.raters.order_by("username"))
    is_blind = is_still_rating(request.user, round_)
    context = {
        "round": round_,
        "is_blind": is_blind,
        "to_rate": available_to(request.user, round_).count() if request.user in raters else 0,
        "gone": round_.items.count() - round_.items.present().count(),
        "model_facts": model_facts(rulebook.draft.rules),
        "people": _people(round_, raters),
        "moves": moves_open_to(round_),
        "nav": "rounds",
    }
    if not is_blind:
        context |= _results(request, round_)
    return render(request, "rating/round.html", context)
