"""Revisions that were sent back, rejected or withdrawn, and the reasons given to their authors."""

from datetime import timedelta

from django.db.models import F, OuterRef, Q, Subquery
from django.utils import timezone

from guardapp.authoring.models import Revision, Rulebook
from guardapp.authoring.transitions import Event
from guardapp.review.models import Comment

_ENDINGS = (Event.REQUEST_CHANGES, Event.REJECT, Event.WITHDRAW)
_NEWS_FOR = timedelta(days=14)


def ending_of(revision: Revision) -> Comment | None:
    return revision.comments.filter(event__in=_ENDINGS).select_related("author").first()


def unanswered_endings(*rulebooks: Rulebook) -> list[Comment]:
    """An ending is news until another revision is submitted.

    Otherwise it lasts a fortnight, or while the draft rests on it.
    """
    revisions = Revision.objects.filter(rulebook=OuterRef("revision__rulebook"))
    last_submitted = Subquery(revisions.order_by("-number").values("created_at")[:1])
    is_under_the_draft = Q(revision__rulebook__draft__base=F("revision"))
    endings = Comment.objects.filter(
        is_under_the_draft | Q(created_at__gt=timezone.now() - _NEWS_FOR),
        revision__rulebook__in=rulebooks,
        event__in=_ENDINGS,
        created_at__gte=last_submitted,
    )
    endings = endings.select_related("author", "revision").defer("revision__document")
    return list(endings.order_by("-pk"))
