"""Rollbacks, read from the record of which revision went live when."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import OuterRef, QuerySet, Subquery

from guardapp.accounts.models import User
from guardapp.authoring.models import Revision
from guardapp.authoring.transitions import Event
from guardapp.review.models import Comment
from rulebase.acceptance import is_harmless
from rulebase.changes import item_changes
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class Rollback:
    id: int
    pulled: Revision
    restored: Revision
    by: User | None
    at: datetime
    reason: str

    def is_reversed_by(self, old: Rules, new: Rules) -> bool:
        """Whether going from `old` to `new` brings back anything that this rollback took away."""
        pulled = [
            each
            for each in item_changes(self.restored.rules, self.pulled.rules)
            if not is_harmless(each)
        ]
        return any(
            each.value_in(old) != each.value_in(new) == each.value_in(self.pulled.rules)
            for each in pulled
        )


def every_going_live() -> QuerySet[Comment]:
    """Each time that a revision went live, by signature or by rollback. Oldest first."""
    return Comment.objects.filter(event__in=(Event.GO_LIVE, Event.ROLL_BACK_TO)).order_by("pk")


def goings_live(rulebook_id: int | OuterRef) -> QuerySet[Comment]:
    return every_going_live().filter(revision__rulebook=rulebook_id)


def live_stamp(rulebook_id: int) -> int:
    """Changes whenever any revision goes live, even one that was live before."""
    return goings_live(rulebook_id).values_list("pk", flat=True).last() or 0


def rollbacks_of(rulebook_id: int, with_rules: bool = False) -> list[Rollback]:
    """Oldest first. Ask for the rules if they will be read: each would otherwise cost a query."""
    goings = goings_live(rulebook_id)
    live_before = goings.filter(pk__lt=OuterRef("pk")).order_by("-pk").values("revision")[:1]
    events = list(
        goings.filter(event=Event.ROLL_BACK_TO)
        .annotate(pulled_id=Subquery(live_before))
        .select_related("author")
    )
    revisions = Revision.objects.all() if with_rules else Revision.objects.defer("document")
    named = revisions.in_bulk({pk for each in events for pk in (each.pulled_id, each.revision_id)})
    return [
        Rollback(
            id=event.pk,
            pulled=named[event.pulled_id],
            restored=named[event.revision_id],
            by=event.author,
            at=event.created_at,
            reason=event.text,
        )
        for event in events
        if event.pulled_id is not None
    ]
