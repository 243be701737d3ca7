"""How many decisions have had each outcome, without counting them all again."""

from collections import Counter
from collections.abc import Collection

from django.db.models import Count, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from guardapp.archive.segments import archive_size
from guardapp.authoring.models import Rulebook
from guardapp.gateway.models import LiveDecision
from guardapp.watching.models import Total
from rulebase.outcomes import OUTCOMES

_POSITIONS_AT_A_TIME = 50_000


def _by_outcome(decisions: QuerySet[LiveDecision]) -> Counter[str]:
    return Counter(dict(decisions.values_list("outcome").annotate(Count("position")).order_by()))


def _total_of(rulebook: Rulebook) -> Total:
    return Total.objects.filter(rulebook=rulebook).first() or Total(rulebook=rulebook)


def add_to_total(rulebook: Rulebook) -> None:
    """A case and its decision are stored together, so none can yet appear below the size."""
    total = _total_of(rulebook)
    start = total.next_position
    stop = min(archive_size(rulebook), start + _POSITIONS_AT_A_TIME)
    if stop <= start:
        return
    new = _by_outcome(rulebook.decisions.filter(position__gte=start, position__lt=stop))
    Total.objects.get_or_create(rulebook=rulebook)
    Total.objects.filter(rulebook=rulebook, next_position=start).update(
        next_position=stop, outcomes=Counter(total.outcomes) + new
    )


def decisions_by_outcome(rulebooks: Collection[Rulebook]) -> dict[int, Counter[str]]:
    """By the id of the rulebook. Up to this moment, however far the scheduler has got.

    It is one statement, so that a total and the decisions after it are read at the same moment.
    """
    total = Total.objects.filter(rulebook=OuterRef("pk"))
    later = LiveDecision.objects.filter(rulebook=OuterRef("pk"), position__gte=OuterRef("start"))
    counted_later = [
        Subquery(later.filter(outcome=each).values("rulebook").annotate(n=Count("pk")).values("n"))
        for each in OUTCOMES
    ]
    rows = (
        Rulebook.objects.filter(pk__in=[each.pk for each in rulebooks])
        .annotate(start=Coalesce(Subquery(total.values("next_position")), 0))
        .values_list("pk", Subquery(total.values("outcomes")), *counted_later)
    )
    counts = {}
    for rulebook_id, in_total, *since in rows:
        counts[rulebook_id] = Counter[str](in_total or {})
        counts[rulebook_id].update(
            {each.value: count or 0 for each, count in zip(OUTCOMES, since, strict=True)}
        )
    return counts
