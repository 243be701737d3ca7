"""Handing items to raters, and taking their ratings."""

from collections import Counter
from collections.abc import Collection, Mapping
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Count, F, OuterRef, QuerySet, Subquery
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from guardapp.rating.actions import answers_to, end_stint, require_present, settle_by_agreement
from guardapp.rating.blinding import is_still_rating
from guardapp.rating.models import Claim, Item, Items, ItemState, Rating, Round, RoundState, Stint

HELD_FOR = timedelta(minutes=30)


def require_rater(user: User, round_: Round) -> None:
    require(user, round_.rulebook, Permission.RATE)
    if not round_.raters.filter(pk=user.pk).exists():
        raise PermissionDenied("You are not one of this round’s raters.")


def available_to(rater: User, round_: Round) -> QuerySet[Item]:
    """Open items that the rater has not rated, with a place that nobody has filled or holds."""
    if round_.state != RoundState.RUNNING:
        return round_.items.none()
    return _with_a_place_for(rater, round_.items.present(), [round_])


def count_available(rater: User, running: Collection[Round]) -> Counter[int]:
    """By the id of the round."""
    items = _with_a_place_for(rater, Item.objects.present().filter(round__in=running), running)
    return Counter(dict(items.values_list("round").annotate(Count("pk"))))


def _with_a_place_for(rater: User, items: Items, rounds: Collection[Round]) -> Items:
    claims = Claim.objects.filter(item__round__in=rounds, skipped=False).exclude(rater=rater)
    held = claims.filter(held_until__gt=timezone.now())
    holders = list(held.values_list("item", "item__round__ratings_needed"))
    needed = dict(holders)
    # An item closes with its last rating, so only one that someone is holding can be both open and
    # full.
    ratings = Rating.objects.filter(item__in=needed, replaced=False)
    taken = Counter(item for item, _ in holders) + Counter(ratings.values_list("item", flat=True))
    full = [item for item, places in taken.items() if places >= needed[item]]
    rated = Rating.objects.filter(rater=rater).values("item")
    return items.filter(state=ItemState.OPEN).exclude(pk__in=rated).exclude(pk__in=full)


@transaction.atomic
def claim_next(*, rater: User, round_: Round) -> Item | None:
    require_rater(rater, round_)
    round_.lock()
    available = available_to(rater, round_)
    mine = Claim.objects.filter(rater=rater, item__round=round_)
    skipped_at = Subquery(mine.filter(item=OuterRef("pk"), skipped=True).values("held_until"))
    held = available.filter(pk__in=mine.filter(skipped=False).values("item"))
    unseen = available.exclude(pk__in=mine.values("item")).order_by("pk")
    skipped = available.annotate(skipped_at=skipped_at).order_by(F("skipped_at").asc())
    item = held.first() or unseen.first() or skipped.first()
    if item:
        Claim.objects.update_or_create(
            item=item,
            rater=rater,
            defaults={"held_until": timezone.now() + HELD_FOR, "skipped": False},
        )
    return item


@transaction.atomic
def skip(*, rater: User, item: Item) -> None:
    require_rater(rater, item.round)
    item.claims.filter(rater=rater).update(skipped=True, held_until=timezone.now())


def can_correct(rater: User, rating: Rating) -> bool:
    """It goes by the rater's own progress alone.

    If it went by the item's state, it would show who agreed.
    """
    round_ = rating.item.round
    is_final = round_.stints.filter(rater=rater, finished_at__gte=rating.created_at).exists()
    return not is_final and is_still_rating(rater, round_)


@transaction.atomic
def rate(
    *,
    rater: User,
    item: Item,
    answers: Mapping[str, str],
    note: str = "",
    until_finished: bool = False,
) -> None:
    """With `until_finished`, a rater can still go back after their last case."""
    round_ = item.round
    require_rater(rater, round_)
    given = answers_to(round_, answers)
    round_.lock()
    item = Item.objects.get(pk=item.pk)
    earlier = item.ratings.filter(rater=rater, replaced=False).first()
    if earlier and (earlier.answers, earlier.note) == (given, note):
        return  # A double click.
    if round_.state != RoundState.RUNNING:
        raise RefusedError(f"This round is {round_.state}, so this rating was not saved.")
    require_present(item)
    if earlier and not can_correct(rater, earlier):
        raise RefusedError("You have finished this round, so your rating can no longer be changed.")
    if earlier:
        item.ratings.filter(pk=earlier.pk).update(replaced=True)
    elif not available_to(rater, round_).filter(pk=item.pk).exists():
        raise RefusedError(
            "This case waited too long and went to another rater, so this rating was not needed."
        )
    Rating.objects.create(
        item=item, rater=rater, rater_name=rater.username, answers=given, note=note
    )
    item.claims.filter(rater=rater).delete()
    ratings = item.current_ratings
    # A ruling outlasts a correction.
    if len(ratings) == round_.ratings_needed and not item.rulings.exists():
        settle_by_agreement(item, [rating.answers for rating in ratings])
        item.save()
    if until_finished:
        Stint.objects.update_or_create(
            round=round_, rater=rater, defaults={"held_until": timezone.now() + HELD_FOR}
        )
    record(rater, "item.rated", round_.rulebook_id, round=round_.pk, item=item.pk)


@transaction.atomic
def finish(*, rater: User, round_: Round) -> None:
    """The rater gives up going back, and so may see what the others answered."""
    require_rater(rater, round_)
    round_.lock()
    if round_.state == RoundState.PAUSED:
        raise RefusedError("This round is paused. You can finish once it is resumed.")
    if available_to(rater, round_).exists():
        raise RefusedError("You still have cases to rate in this round.")
    end_stint(rater, round_)
    record(rater, "round.rater_finished", round_.rulebook_id, round=round_.pk)
