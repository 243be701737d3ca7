"""What a rater may not see. Every page, fragment and export that shows a case or a rating asks here."""

from collections.abc import Collection

from django.db.models import Q, QuerySet

from guardapp.accounts.models import User
from guardapp.archive.models import Case
from guardapp.authoring.models import Role, Rulebook
from guardapp.rating.models import Item, ItemState, Rating


def blind_items(user: User, rulebook: Rulebook) -> QuerySet[Item]:
    """Unclosed items that the user has rated, or might yet be given."""
    rated = Q(pk__in=Rating.objects.filter(rater=user).values("item"))
    may_rate = Q(state=ItemState.OPEN, round__in=user.rounds.all())
    return Item.objects.filter(rated | may_rate, round__rulebook=rulebook).exclude(state=ItemState.CLOSED)


def blind_positions(user: User, rulebook: Rulebook, among: Collection[Case] | None = None) -> set[int]:
    """Of these cases the user sees the text alone: no facts, outcomes, labels or other people's ratings."""
    items = blind_items(user, rulebook).exclude(case=None)
    return set((items if among is None else items.filter(case__in=among)).values_list("case__position", flat=True))


def visible_items(user: User, rulebook: Rulebook) -> QuerySet[Item]:
    blind = blind_items(user, rulebook)
    same_cases = blind.exclude(case=None).values("case")
    items = Item.objects.filter(round__rulebook=rulebook).exclude(pk__in=blind).exclude(case__in=same_cases)
    if rulebook.memberships.filter(user=user, role=Role.RATER).exists():  # They may yet replace a rater who leaves.
        return items.exclude(state=ItemState.OPEN, round__in=rulebook.rounds.exclude(raters=None))
    return items
