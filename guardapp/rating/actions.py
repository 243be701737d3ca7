"""Setting up rounds, and settling their disputes."""

from collections.abc import Collection, Mapping, Sequence

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.archive.models import Case
from guardapp.audit.actions import record
from guardapp.authoring.models import Role, Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from guardapp.jobs.mail import notify
from guardapp.rating.blinding import visible_items
from guardapp.rating.models import Claim, Item, ItemState, Round, Ruling, Stint
from guardapp.rating.questions import OUTCOME, Question

MOST_ITEMS = 10_000


@transaction.atomic
def create_round(
    *,
    actor: User,
    rulebook: Rulebook,
    name: str,
    positions: Sequence[int],
    drawn: str,
    is_representative: bool,
    questions: Sequence[Question],
    raters: Collection[User],
    guidance: str = "",
    ratings_needed: int = 2,
) -> Round:
    require(actor, rulebook, Permission.LEAD)
    if len(positions) > MOST_ITEMS:
        raise RefusedError(f"A round holds at most {MOST_ITEMS:,} cases.")
    cases = dict(
        rulebook.cases.filter(position__in=positions, erased_at=None).values_list("position", "pk")
    )
    if not cases or not questions:
        raise RefusedError(
            "No case with text fits that choice." if questions else "Choose at least one question."
        )
    if any(question.fact and question.fact.memory for question in questions):
        raise RefusedError("A remembered fact cannot be rated. Ask about the facts that change it.")
    if ratings_needed < 2:
        raise RefusedError("Each case needs at least two ratings.")
    round_ = Round.objects.create(
        rulebook=rulebook,
        name=name,
        guidance=guidance,
        drawn=drawn,
        is_representative=is_representative,
        stored_questions=[question.stored() for question in questions],
        ratings_needed=ratings_needed,
        created_by=actor,
    )
    Item.objects.bulk_create(
        Item(round=round_, case_id=cases[p]) for p in dict.fromkeys(positions) if p in cases
    )
    set_raters(actor=actor, round_=round_, raters=raters)
    record(actor, "round.created", rulebook.pk, round=round_.pk, items=len(cases))
    return round_


def require_raters(rulebook: Rulebook, raters: Collection[User], ratings_needed: int) -> None:
    if not set(raters) <= set(rulebook.people_with(Role.RATER)):
        raise RefusedError("Only people with the rater role can rate.")
    if len(set(raters)) < ratings_needed:
        raise RefusedError(
            f"Each case goes to {ratings_needed} different people, so choose at least that many."
        )


@transaction.atomic
def set_raters(*, actor: User, round_: Round, raters: Collection[User]) -> None:
    """Someone who leaves keeps their ratings, and whatever they held goes back to the others."""
    require(actor, round_.rulebook, Permission.LEAD)
    round_.lock()
    if not round_.is_under_way:
        raise RefusedError(f"This round is {round_.state}, so its raters cannot be changed.")
    require_raters(round_.rulebook, raters, round_.ratings_needed)
    notify(
        set(raters) - set(round_.raters.all()),
        "You have cases to rate",
        round_.rulebook_id,
        f"rounds/{round_.pk}/",
    )
    for leaver in set(round_.raters.all()) - set(raters):
        end_stint(leaver, round_)
    round_.raters.set(raters)
    Claim.objects.filter(item__round=round_).exclude(rater__in=raters).delete()
    record(
        actor,
        "round.raters_set",
        round_.rulebook_id,
        round=round_.pk,
        raters=sorted(r.username for r in raters),
    )


def end_stint(rater: User, round_: Round) -> None:
    """Makes their ratings so far final, since they may now see other people's."""
    now = timezone.now()
    Stint.objects.update_or_create(
        round=round_, rater=rater, defaults={"held_until": now, "finished_at": now}
    )


def require_present(item: Item) -> None:
    if why := Item.objects.select_related("case__source").get(pk=item.pk).why_it_left:
        raise RefusedError(f"This case was {why}, so it has left the round.")


def answers_to(round_: Round, given: Mapping[str, str]) -> dict[str, str]:
    return {
        question.key: question.answer(given.get(question.key, "")) for question in round_.questions
    }


def close(item: Item, labels: Mapping[str, str]) -> None:
    item.state = ItemState.CLOSED
    item.labels = dict(labels)
    item.closed_at = timezone.now()


def settle_by_agreement(item: Item, answers: Sequence[Mapping[str, str]]) -> None:
    if all(each == answers[0] for each in answers):
        close(item, answers[0])
    else:
        item.state = ItemState.DISPUTED
        item.labels = {}
        item.closed_at = None


def _disputes_in(user: User, *rulebooks: Rulebook) -> QuerySet[Item]:
    disputed = Item.objects.present().filter(
        state=ItemState.DISPUTED, round__rulebook__in=rulebooks
    )
    return visible_items(user, *rulebooks).filter(pk__in=disputed).order_by("pk")


def disputes_for(user: User, round_: Round) -> QuerySet[Item]:
    return _disputes_in(user, round_.rulebook).filter(round=round_)


def disputes_to_settle(user: User, round_: Round) -> QuerySet[Item]:
    return disputes_to_settle_in(user, round_.rulebook).filter(round=round_)


def disputes_to_settle_in(user: User, *rulebooks: Rulebook) -> QuerySet[Item]:
    return _disputes_in(user, *rulebooks).exclude(ratings__rater=user)


def obstacle_to_adjudicating(user: User, item: Item) -> str:
    if item.state != ItemState.DISPUTED:
        return "This item is not in dispute."
    if item.why_it_left:
        return f"This case was {item.why_it_left}, so it has left the round."
    if item.ratings.filter(rater=user).exists():
        return "You rated this item, so someone else must settle it."
    if not visible_items(user, item.round.rulebook).filter(pk=item.pk).exists():
        return "You have this case to rate in another round."
    return ""


@transaction.atomic
def adjudicate(*, actor: User, item: Item, labels: Mapping[str, str], reason: str) -> None:
    require(actor, item.round.rulebook, Permission.ADJUDICATE)
    item.round.lock()
    item.refresh_from_db()
    require_present(item)
    if obstacle := obstacle_to_adjudicating(actor, item):
        raise RefusedError(obstacle)
    close(item, answers_to(item.round, labels))
    _rule(actor, item, item.labels, reason, "item.adjudicated")


@transaction.atomic
def reopen(*, actor: User, item: Item, reason: str) -> None:
    require(actor, item.round.rulebook, Permission.LEAD)
    item.round.lock()
    item.refresh_from_db()
    require_present(item)
    if item.state != ItemState.CLOSED:
        raise RefusedError("Only a closed item can be reopened.")
    item.state = ItemState.DISPUTED
    item.labels = {}
    item.closed_at = None
    _rule(actor, item, None, reason, "item.reopened")


def _rule(actor: User, item: Item, labels: dict[str, str] | None, reason: str, action: str) -> None:
    if not reason.strip():
        raise RefusedError("Give a reason.")
    item.save()
    Ruling.objects.create(item=item, by=actor, labels=labels, reason=reason)
    record(actor, action, item.round.rulebook_id, round=item.round_id, item=item.pk)


@transaction.atomic
def label_from_queue(*, actor: User, case: Case, answer: str, reason: str) -> None:
    """One clinician's judgement of a live reply, kept as its outcome label."""
    question = Question(OUTCOME)
    details = {
        "is_representative": False,
        "stored_questions": [question.stored()],
        "created_by": actor,
    }
    drawn = "Replies that the live guardrail held or flagged, each judged by one clinician."
    round_ = case.rulebook.rounds.filter(ratings_needed=1).first() or case.rulebook.rounds.create(
        name="From the clinicians’ queue", drawn=drawn, ratings_needed=1, **details
    )
    item, _ = Item.objects.get_or_create(round=round_, case=case)
    close(item, {OUTCOME: question.answer(answer)})
    _rule(actor, item, item.labels, reason, "item.labelled")
