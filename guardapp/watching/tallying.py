"""Counting the live revision's decisions by day, a few at a time and after they were answered."""

from collections import Counter, defaultdict
from collections.abc import Collection
from datetime import date, datetime, timedelta

from django.db import transaction
from django.db.models import OuterRef, QuerySet, Subquery
from django.utils import timezone

from guardapp.archive.days import day_of
from guardapp.authoring.models import Revision, Rulebook
from guardapp.gateway.models import LiveDecision
from guardapp.gateway.unread import decision_in
from guardapp.giving_way import give_way
from guardapp.review.rollbacks import goings_live, live_stamp
from guardapp.review.work import current_review
from guardapp.watching.models import Watch
from guardapp.watching.rates import Prediction, events_in

DECISIONS_AT_A_TIME = 200
# How far back a watch begins, on an installation that was already running when it was upgraded.
_LOOK_BACK = timedelta(days=30)


def prediction_of(revision: Revision) -> Prediction | None:
    """From the replay that was signed. None if there was none, or it had no cases."""
    review = current_review(revision)
    return Prediction.of(review.replay.report) if review and review.replay.hash else None


def position_after(decisions: QuerySet[LiveDecision], before: datetime) -> int:
    """The position that follows the last of these to be made before that moment."""
    earlier = decisions.filter(created_at__lt=before).order_by("created_at")
    last = earlier.values_list("position", flat=True).last()
    return 0 if last is None else last + 1


def current_watch(rulebook: Rulebook) -> Watch | None:
    return rulebook.watches.filter(live_stamp=live_stamp(rulebook.pk)).first()


def _new_watch(rulebook: Rulebook) -> Watch | None:
    """Not yet stored. None if nothing has gone live."""
    went_live = goings_live(rulebook.pk).last()
    if went_live is None:
        return None
    others = rulebook.decisions.exclude(revision=went_live.revision_id)
    start = max(
        position_after(others, went_live.created_at),
        position_after(rulebook.decisions.all(), timezone.now() - _LOOK_BACK),
    )
    return Watch(
        rulebook=rulebook, revision=went_live.revision, live_stamp=went_live.pk, next_position=start
    )


def start_watch(rulebook: Rulebook) -> Watch | None:
    """None if there is no prediction to watch against."""
    watch = _new_watch(rulebook)
    if watch is None or prediction_of(watch.revision) is None:
        return None
    Watch.objects.bulk_create([watch], ignore_conflicts=True)  # Another scheduler may be first.
    return current_watch(rulebook)


def untallied(watch: Watch) -> QuerySet[LiveDecision]:
    decisions = LiveDecision.objects.filter(rulebook=watch.rulebook_id, revision=watch.revision_id)
    return decisions.filter(position__gte=watch.next_position).order_by("position")


def lags_of(rulebooks: Collection[Rulebook]) -> dict[Rulebook, timedelta]:
    """For each, the age of the oldest decision that has yet to be counted."""
    stamp = goings_live(OuterRef("rulebook")).order_by("-pk").values("pk")[:1]
    waiting = LiveDecision.objects.filter(
        rulebook=OuterRef("rulebook"),
        revision=OuterRef("revision"),
        position__gte=OuterRef("next_position"),
    )
    first = Subquery(waiting.order_by("position").values("created_at")[:1])
    current = Watch.objects.filter(rulebook__in=rulebooks, live_stamp=Subquery(stamp))
    oldest = dict(current.values_list("rulebook", first))
    lags = {}
    for rulebook in rulebooks:
        since = oldest[rulebook.pk] if rulebook.pk in oldest else _oldest_unwatched(rulebook)
        lags[rulebook] = timezone.now() - since if since else timedelta()
    return lags


def _oldest_unwatched(rulebook: Rulebook) -> datetime | None:
    """For the moments before the scheduler starts its watch, or while no scheduler runs."""
    watch = _new_watch(rulebook)
    return untallied(watch).values_list("created_at", flat=True).first() if watch else None


def tally_some(watch: Watch) -> int:
    """Returns how many decisions it counted.

    A stored answer lists the checks that stood, so those that fired are found from its facts.
    """
    wanted = untallied(watch).values_list("position", "created_at", "outcome", "answer")
    decisions = list(wanted[:DECISIONS_AT_A_TIME])
    if not decisions:
        return 0
    rules = watch.revision.rules
    replies = Counter[date]()
    counts: dict[date, Counter[str]] = defaultdict(Counter)
    for _, created_at, outcome, answer in decisions:
        give_way()
        on = day_of(created_at, day_only=False)
        replies[on] += 1
        counts[on].update(each.key for each in events_in(decision_in(rules, answer), outcome))
    with transaction.atomic():
        if not watch.take_turn(next_position=decisions[-1][0] + 1):
            return 0
        for on, added in counts.items():
            day, _ = watch.days.get_or_create(date=on)
            day.replies += replies[on]
            day.counts = Counter(day.counts) + added
            day.save()
    return len(decisions)
