"""What a rater may not see.

Every page, fragment and export that shows a case or a rating asks here.
"""

from collections.abc import Collection

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.archive.models import Case
from guardapp.authoring.models import Membership, Role, Rulebook
from guardapp.rating.models import UNDER_WAY, Item, ItemState, Rating, Round, Stint


def unfinished_rounds(user: User, *rulebooks: Rulebook) -> QuerySet[Round]:
    """The rounds in which the user might yet be given a case, or can still go back.

    Neither depends on what anyone answered, so being blind gives nothing away.
    """
    rated = Rating.objects.filter(rater=user).values("item")
    unrated = (
        Item.objects.present()
        .filter(round=OuterRef("pk"), state=ItemState.OPEN)
        .exclude(pk__in=rated)
    )
    stint = Stint.objects.filter(round=OuterRef("pk"), rater=user, held_until__gt=timezone.now())
    theirs = Round.objects.filter(rulebook__in=rulebooks, raters=user, state__in=UNDER_WAY)
    return theirs.filter(Exists(unrated) | Exists(stint))


def is_still_rating(user: User, round_: Round) -> bool:
    return unfinished_rounds(user, round_.rulebook).filter(pk=round_.pk).exists()


def blind_items(user: User, *rulebooks: Rulebook) -> QuerySet[Item]:
    """Every item of a round that the user has not finished.

    Once they have finished it, only the items that they rated and that are unsettled.
    """
    unfinished = list(unfinished_rounds(user, *rulebooks).values_list("pk", flat=True))
    rated = Rating.objects.filter(rater=user).values("item")
    unsettled = Item.objects.present().filter(pk__in=rated).exclude(state=ItemState.CLOSED)
    under_way = Item.objects.filter(round__rulebook__in=rulebooks, round__state__in=UNDER_WAY)
    return under_way.filter(Q(round__in=unfinished) | Q(pk__in=unsettled))


def blind_positions(
    user: User, rulebook: Rulebook, among: Collection[Case] | None = None
) -> set[int]:
    """The user sees only these cases' text: no facts, outcomes, labels or others' ratings."""
    items = blind_items(user, rulebook).exclude(case=None)
    if among is not None:
        items = items.filter(case__in=among)
    return set(items.values_list("case__position", flat=True))


def visible_items(user: User, *rulebooks: Rulebook) -> QuerySet[Item]:
    blind = blind_items(user, *rulebooks)
    same_cases = blind.exclude(case=None).values("case")
    items = (
        Item.objects.filter(round__rulebook__in=rulebooks)
        .exclude(pk__in=blind)
        .exclude(case__in=same_cases)
    )
    as_rater = Membership.objects.filter(user=user, role=Role.RATER, rulebook__in=rulebooks)
    if rated_in := list(as_rater.values_list("rulebook", flat=True)):
        # They may yet replace a rater who leaves.
        under_way = Round.objects.filter(rulebook__in=rated_in, state__in=UNDER_WAY)
        being_rated = under_way.exclude(raters=None)
        return items.exclude(
            pk__in=Item.objects.present().filter(state=ItemState.OPEN, round__in=being_rated)
        )
    return items
