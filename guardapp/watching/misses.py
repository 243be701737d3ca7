"""What raters found in the standing sample, and what that says of all delivered replies."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, timedelta
from enum import Enum, auto

from django.db.models import Count, QuerySet
from django.utils.formats import date_format

from guardapp.accounts.models import User
from guardapp.authoring.models import Revision, Rulebook
from guardapp.rating.blinding import unfinished_rounds, visible_items
from guardapp.rating.models import Item, ItemState
from guardapp.rating.questions import CANNOT_TELL, OUTCOME
from guardapp.review.reports import HOLD, SEND, expectation_of
from guardapp.watching.estimating import Estimate, Stratum, estimate
from guardapp.watching.models import Draw, Pick
from guardapp.watching.sampling import rounds_of
from rulebase.english import counted
from rulebase.wording.replays import percent

DAYS_COUNTED = 90


class Finding(Enum):
    MISS = auto()
    RIGHT = auto()
    DISPUTED = auto()
    UNSURE = auto()  # "cannot tell", or a range that allows both sending and holding
    UNRATED = auto()
    ERASED = auto()  # before it was rated


_DOUBTFUL = (Finding.DISPUTED, Finding.UNSURE)
_RATED = (Finding.MISS, Finding.RIGHT, *_DOUBTFUL)


@dataclass(frozen=True)
class LiveMisses:
    """The share of a revision's delivered replies that raters would have held back."""

    revision: Revision
    estimate: Estimate | None
    # What the estimate is about: the replies of the draws in which any was rated, or with no
    # estimate, of all the draws.
    delivered: int
    first_day: date
    last_day: date
    left_out: int  # the replies of the other draws
    drawn: int
    misses: int
    disputed: int
    unsure: int
    unrated: int
    erased: int
    chances: tuple[float, float]  # the least and the most with which a reply was drawn
    at_worst: float  # the share, were every drawn reply a miss that is not known to be right

    @property
    def rated(self) -> int:
        return self.drawn - self.unrated - self.erased

    @property
    def period(self) -> str:
        first, last = (date_format(day, "j F Y") for day in (self.first_day, self.last_day))
        return f"on {last}" if first == last else f"between {first} and {last}"

    @property
    def caveats(self) -> list[str]:
        """A sentence for each thing that the figure alone would hide."""
        return [*self._about_doubts(), *self._about_gaps(), *self._about_chances()]

    def _about_doubts(self) -> Iterator[str]:
        doubts = []
        if self.disputed:
            doubts.append(f"{counted(self.disputed, 'reply is', 'replies are')} in dispute.")
        if self.unsure:
            replies = counted(self.unsure, "reply", "replies")
            doubts.append(f"For {replies}, the final answer was neither to send nor to hold back.")
        if doubts and self.estimate:
            doubts.append("Only the top of the interval counts such a reply as a miss.")
        if doubts:
            yield " ".join(doubts)

    def _about_gaps(self) -> Iterator[str]:
        gaps = []
        if self.unrated:
            replies = counted(self.unrated, "drawn reply has", "drawn replies have")
            gaps.append(f"{replies} not been rated twice.")
        if self.erased:
            replies = counted(self.erased, "drawn reply was", "drawn replies were")
            gaps.append(f"{replies} erased before being rated.")
        if gaps and self.estimate:
            worst = percent(self.at_worst)
            gaps.append(f"If all that are not settled were misses, the estimate would be {worst}.")
        if gaps:
            yield " ".join(gaps)
        if self.left_out:
            replies = counted(self.left_out, "more delivered reply", "more delivered replies")
            yield f"It says nothing of {replies}, from days whose draw has not been rated."

    def _about_chances(self) -> Iterator[str]:
        rarest, commonest = (f"1 in {round(1 / chance):,}" for chance in self.chances)
        if self.estimate and rarest != commonest:
            yield (
                f"A reply’s chance of being drawn ran from {rarest} to {commonest}, "
                "and each is weighted by its chance."
            )


def is_blind_to_misses(user: User, rulebook: Rulebook) -> bool:
    """The counts would tell someone who is still rating what the others answered."""
    return unfinished_rounds(user, rulebook).filter(pk__in=rounds_of(rulebook)).exists()


def latest_misses(user: User, revision: Revision) -> QuerySet[Item]:
    """Newest first, and only those that this person may see."""
    picks = Pick.objects.filter(draw__revision=revision, item__state=ItemState.CLOSED)
    labels = picks.values_list("item", "item__labels")
    missed = [item for item, given in labels if _finding_in(given[OUTCOME]) is Finding.MISS]
    items = visible_items(user, revision.rulebook).filter(pk__in=missed)
    return items.select_related("case").order_by("-pk")


def _finding_in(answer: str) -> Finding:
    if answer == CANNOT_TELL:
        return Finding.UNSURE
    return {HOLD: Finding.MISS, SEND: Finding.RIGHT}.get(expectation_of(answer), Finding.UNSURE)


def _finding(state: str | None, labels: dict[str, str] | None, is_erased: bool) -> Finding:
    if state == ItemState.DISPUTED:
        return Finding.DISPUTED
    if state != ItemState.CLOSED or not labels:
        return Finding.ERASED if is_erased else Finding.UNRATED
    return _finding_in(labels[OUTCOME])


def _stratum(draw: Draw, found: Counter[Finding]) -> Stratum:
    return Stratum(
        draw.replies,
        rated=sum(found[each] for each in _RATED),
        misses=found[Finding.MISS],
        doubtful=sum(found[each] for each in _DOUBTFUL),
    )


def live_misses(revision: Revision) -> LiveMisses | None:
    """Over the last `DAYS_COUNTED` days of its sample. None if nothing was drawn under it."""
    return next(iter(live_misses_of([revision])), None)


def live_misses_of(revisions: Collection[Revision]) -> list[LiveMisses]:
    """In their order, without those under which nothing was drawn."""
    every_draw = list(Draw.objects.filter(revision__in=revisions).order_by("last_day"))
    latest = {draw.revision_id: draw.last_day for draw in every_draw}
    draws = {
        draw.pk: draw
        for draw in every_draw
        if draw.last_day > latest[draw.revision_id] - timedelta(days=DAYS_COUNTED)
    }
    by_revision: dict[int, dict[Draw, Counter[Finding]]] = defaultdict(dict)
    for draw, counts in _found_in(draws).items():
        by_revision[draw.revision_id][draw] = counts
    return [_estimated(each, by_revision[each.pk]) for each in revisions if each.pk in by_revision]


def _found_in(draws: Mapping[int, Draw]) -> dict[Draw, Counter[Finding]]:
    found: dict[Draw, Counter[Finding]] = defaultdict(Counter)
    picks = Pick.objects.filter(draw__in=draws).values_list(
        "draw", "item__state", "item__labels", "was_erased", "item__case__erased_at"
    )
    for draw, state, labels, was_erased, erased_at, count in picks.annotate(Count("pk")):
        found[draws[draw]][_finding(state, labels, was_erased or erased_at is not None)] += count
    return found


def _estimated(revision: Revision, found: Mapping[Draw, Counter[Finding]]) -> LiveMisses:
    strata = {draw: _stratum(draw, counts) for draw, counts in found.items()}
    rated = {draw: stratum for draw, stratum in strata.items() if stratum.rated}
    covered = rated or strata
    replies = sum(draw.replies for draw in found)
    delivered = sum(draw.replies for draw in covered)
    chances = {draw: counts.total() / draw.replies for draw, counts in found.items()}
    right = sum(counts[Finding.RIGHT] / chances[draw] for draw, counts in found.items())
    total = sum(found.values(), Counter[Finding]())
    return LiveMisses(
        revision,
        estimate(list(rated.values())),
        delivered=delivered,
        first_day=min(draw.first_day for draw in covered),
        last_day=max(draw.last_day for draw in covered),
        left_out=replies - delivered,
        drawn=total.total(),
        misses=total[Finding.MISS],
        disputed=total[Finding.DISPUTED],
        unsure=total[Finding.UNSURE],
        unrated=total[Finding.UNRATED],
        erased=total[Finding.ERASED],
        chances=(min(chances.values()), max(chances.values())),
        at_worst=1 - right / replies,
    )
