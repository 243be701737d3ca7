"""What is waiting for a person. It takes as many queries for many rulebooks as for one."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from functools import partial
from typing import NamedTuple

from django.db.models import Count
from django.urls import reverse
from django.utils import timezone

from extraction.facts import ReaderSettings
from guardapp.accounts.models import User
from guardapp.authoring.models import Draft, Rulebook, State
from guardapp.authoring.permissions import Permission, roles_of, where_permitted
from guardapp.authoring.transitions import Event
from guardapp.pages.incidents.listing import ANY_OPEN
from guardapp.pages.queue.counts import Counts
from guardapp.rating.actions import disputes_to_settle_in
from guardapp.rating.blinding import unfinished_rounds
from guardapp.rating.models import RoundState, Stint
from guardapp.rating.queue import count_available
from guardapp.reporting.progress import open_incidents
from guardapp.review.endings import unanswered_endings
from guardapp.review.models import Comment, Review
from guardapp.review.signatures import counting_signatures
from rulebase.english import counted, quoted


class Task(NamedTuple):
    rulebook_id: int
    says: str
    address: str


def tasks_of(
    user: User, roles: Mapping[Rulebook, Collection[str]], queues: Mapping[Rulebook, Counts]
) -> list[tuple[Rulebook, Task]]:
    """In the order of `roles`, whose rulebooks come with their live revisions and drafts."""
    where = partial(where_permitted, user, roles)
    by_rulebook = defaultdict(list)
    for task in (
        *_queue_tasks(queues),
        *_review_tasks(user, where(Permission.APPROVE)),
        *_reported_tasks(user, where(Permission.REPORT)),
        *_draft_tasks(user, where(Permission.EDIT)),
        *_rating_tasks(user, where(Permission.RATE)),
        *_dispute_tasks(user, where(Permission.ADJUDICATE)),
    ):
        by_rulebook[task.rulebook_id].append(task)
    return [(rulebook, task) for rulebook in roles for task in by_rulebook[rulebook.pk]]


def own_work(user: User, rulebook: Rulebook) -> list[Task]:
    """The reviews and ratings that wait for this person by name, unlike the shared queue."""
    where = partial(where_permitted, user, roles_of(user, [rulebook]))
    return [
        *_review_tasks(user, where(Permission.APPROVE)),
        *_rating_tasks(user, where(Permission.RATE)),
    ]


def _queue_tasks(queues: Mapping[Rulebook, Counts]) -> Iterator[Task]:
    for rulebook, counts in queues.items():
        if counts.waiting:
            says = f"Look at {counted(counts.waiting, 'live reply', 'live replies')}"
            if counts.pressing:
                says += f", {counts.pressing}"
            yield Task(rulebook.pk, says, reverse("queue", args=[rulebook.pk]))


def _reported_tasks(user: User, rulebooks: Collection[Rulebook]) -> Iterator[Task]:
    by_rulebook = defaultdict(list)
    for incident in open_incidents(user, *rulebooks):
        by_rulebook[incident.rulebook_id].append(incident)
    for rulebook_id, incidents in by_rulebook.items():
        if len(incidents) == 1:
            address = reverse("incident", args=[rulebook_id, incidents[0].pk])
        else:
            address = reverse("incidents", args=[rulebook_id], query={"state": ANY_OPEN})
        yield Task(rulebook_id, f"Look into {counted(len(incidents), 'reported case')}", address)


def _review_tasks(user: User, rulebooks: Collection[Rulebook]) -> Iterator[Task]:
    reviews = (
        Review.objects.filter(revision__rulebook__in=rulebooks, revision__state=State.IN_REVIEW)
        .exclude(revision__editors=user)
        .select_related("revision")
        .defer("revision__document")
        .order_by("revision", "pk")
    )
    current = {review.revision_id: review for review in reviews}.values()
    # This person is an approver, so any signature of theirs is among those that count.
    signed = list(counting_signatures(*current).values_list("review", "signer"))
    signatures = Counter(review_id for review_id, _ in signed)
    for review in current:
        has_enough = signatures[review.pk] >= review.approvers_needed
        if has_enough or (review.pk, user.pk) not in signed:
            revision = review.revision
            address = reverse("revision", args=[revision.rulebook_id, revision.number])
            yield Task(revision.rulebook_id, f"Review revision {revision.number}", address)


def _draft_tasks(user: User, rulebooks: Collection[Rulebook]) -> Iterator[Task]:
    endings = [each for each in unanswered_endings(*rulebooks) if each.author != user]
    for ending in endings:
        revision = ending.revision
        address = reverse("revision", args=[revision.rulebook_id, revision.number])
        yield Task(revision.rulebook_id, _news_of(ending), address)
    with_news = {ending.revision.rulebook_id for ending in endings}
    for rulebook in rulebooks:
        if rulebook.pk not in with_news and _has_changes(rulebook.draft):
            yield Task(rulebook.pk, "Carry on with the draft", reverse("draft", args=[rulebook.pk]))


# By draft, what was last compared and the answer. Hashing loads a draft's rules, and this page goes
# through more drafts than the cache of rules may hold.
_compared: dict[int, tuple[object, bool]] = {}


def _has_changes(draft: Draft) -> bool:
    compared = (draft.document, draft.base.content_hash, ReaderSettings.from_environment())
    earlier, has_changes = _compared.get(draft.pk, (None, False))
    if earlier != compared:
        has_changes = draft.content_hash != draft.base.content_hash
        _compared[draft.pk] = (compared, has_changes)
    return has_changes


def _rating_tasks(user: User, rulebooks: Collection[Rulebook]) -> Iterator[Task]:
    unfinished = unfinished_rounds(user, *rulebooks)
    rounds = list(unfinished.filter(state=RoundState.RUNNING).order_by("pk"))
    available = count_available(user, rounds)
    stints = Stint.objects.filter(round__in=rounds, rater=user, held_until__gt=timezone.now())
    can_go_back = set(stints.values_list("round", flat=True))
    for round_ in rounds:
        place = [round_.rulebook_id, round_.pk]
        if left := available[round_.pk]:
            says = f"Rate {counted(left, 'case')} in “{round_.name}”"
            yield Task(round_.rulebook_id, says, reverse("rate_next", args=place))
        elif round_.pk in can_go_back:
            says = f"Finish rating “{round_.name}”"
            yield Task(round_.rulebook_id, says, reverse("finish_round", args=place))


def _dispute_tasks(user: User, rulebooks: Collection[Rulebook]) -> Iterator[Task]:
    by_round = (
        disputes_to_settle_in(user, *rulebooks)
        .values_list("round__rulebook", "round", "round__name")
        .annotate(Count("pk"))
        .order_by("round")
    )
    for rulebook_id, round_id, name, disputes in by_round:
        says = f"Settle {counted(disputes, 'dispute')} in “{name}”"
        yield Task(rulebook_id, says, reverse("round", args=[rulebook_id, round_id]))


def _news_of(ending: Comment) -> str:
    number = ending.revision.number
    reason = quoted(ending.text)
    if ending.event == Event.REQUEST_CHANGES:
        return f"Make the changes requested to revision {number}: {reason}"
    return f"Revision {number} was {ending.event}: {reason}"
