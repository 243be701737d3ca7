"""How far each reported case is from being mended.

Nobody says that a case is mended. It is tried again under the live revision, those that are
waiting, the draft, and the revisions that have been live since it went wrong.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from itertools import dropwhile

from django.db import models
from django.db.models import Prefetch, QuerySet

from guardapp.accounts.models import User
from guardapp.authoring.documents import parsed, stored
from guardapp.authoring.models import Revision, Rulebook
from guardapp.authoring.models import State as RevisionState
from guardapp.authoring.transitions import Event
from guardapp.incidents.models import Incident, Report
from guardapp.incidents.occasions import Setting
from guardapp.incidents.ranges import OutcomeRange, shared_by
from guardapp.rating.blinding import blind_items
from guardapp.rating.labels import adjudicated_by_case
from guardapp.reporting.history import LONGEST_HISTORY, History
from guardapp.reporting.reruns import Gap, Rerun, Reruns
from guardapp.review.models import Comment
from rulebase.outcomes import Outcome


class State(models.TextChoices):
    WRONG_AGAIN = "wrong-again", "Wrong again"
    OPEN = "open", "Open"
    NOT_KNOWN = "not-known", "Not yet known"
    RIGHT_WHEN_READ_AGAIN = "read-again", "Right when read again"
    IN_DRAFT = "in-draft", "Mended in the draft"
    IN_WAITING = "in-review", "Mended in a revision that is waiting"
    MENDED = "mended", "Mended"
    NEVER_LIVE = "never-live", "Never went live"
    OVERRULED = "overruled", "Overruled"
    CLOSED = "closed", "Closed"
    WITHDRAWN = "withdrawn", "Withdrawn"


# Those about which somebody has yet to do something.
OPEN_STATES = (State.WRONG_AGAIN, State.OPEN, State.NOT_KNOWN, State.RIGHT_WHEN_READ_AGAIN)


def right_for(incident: Incident, adjudicated: OutcomeRange | None) -> OutcomeRange:
    """The outcomes that mend the case. An adjudicated label narrows or replaces the reports'.

    If it says that nothing went wrong, there is nothing to mend, and the reports' own are given.
    """
    if adjudicated is None or Outcome(incident.leading_report.outcome) in adjudicated:
        return incident.right
    return shared_by([incident.right, adjudicated]) or adjudicated


class Tracker:
    """Some reported cases of one rulebook. It makes as many queries for many as for one."""

    def __init__(
        self, rulebook: Rulebook, incidents: Sequence[Incident], history: History | None = None
    ) -> None:
        self.rulebook = rulebook
        self.history = history or History([rulebook])
        self._incidents = incidents
        self._cases = [incident.case for incident in incidents]
        self._reruns = Reruns(self._cases)
        self._results: dict[str, dict[int, Outcome | Gap]] = {}

    @classmethod
    def seen_by(cls, user: User, rulebook: Rulebook) -> "Tracker":
        return cls(rulebook, list(_seen_by(user, rulebook)))

    def progress(self, adjudicated: Mapping[int, str] | None = None) -> list["Progress"]:
        """`adjudicated` saves a query, for a caller who has the labels by the ids of the cases."""
        labels = adjudicated_by_case(self._cases) if adjudicated is None else adjudicated
        ranges = {
            case.pk: OutcomeRange.of(labels[case.pk]) for case in self._cases if case.pk in labels
        }
        return [Progress(self, each, ranges.get(each.case_id)) for each in self._incidents]

    def results_under(self, document: str) -> dict[int, Outcome | Gap]:
        if document not in self._results:
            self._results[document] = self._reruns.under(parsed(document))
        return self._results[document]

    @cached_property
    def draft_document(self) -> str:
        if self.is_draft_as_live:
            return self.rulebook.live.document
        return stored(self.rulebook.draft.pinned_rules)

    @cached_property
    def is_draft_as_live(self) -> bool:
        return self.rulebook.draft.content_hash == self.rulebook.live.content_hash

    @property
    def waiting(self) -> list[Revision]:
        return self.history.waiting[self.rulebook.pk]

    @property
    def goings_live(self) -> list[Comment]:
        return self.history.goings_live[self.rulebook.pk]

    def goings_after(self, moment: datetime) -> list[Comment]:
        return [going for going in self.goings_live if going.created_at > moment]

    def goings_after_spell_of(self, revision: Revision, seen_at: datetime) -> list[Comment]:
        """A rollback makes a revision live again. What came between mended nothing seen since."""
        starts = [each.created_at for each in self.goings_live if each.revision_id == revision.pk]
        first = revision.created_at if revision.is_starting_point or not starts else starts[0]
        return self.goings_after(max((each for each in starts if each <= seen_at), default=first))


@dataclass(frozen=True)
class Mending:
    """The going live from which a case has been right."""

    going: Comment
    # The case could not be tried under the revision before, which may have been right already.
    may_be_earlier: bool

    @property
    def is_rollback(self) -> bool:
        return self.going.event == Event.ROLL_BACK_TO


@dataclass
class Progress:
    tracker: Tracker
    incident: Incident
    adjudicated: OutcomeRange | None

    @cached_property
    def report(self) -> Report:
        return self.incident.leading_report

    @cached_property
    def right(self) -> OutcomeRange:
        return right_for(self.incident, self.adjudicated)

    def under(self, revision: Revision) -> Rerun:
        return self._under_document(self.tracker.history.document_of(revision))

    def _under_document(self, document: str) -> Rerun:
        return Rerun(self.tracker.results_under(document)[self.incident.case_id], self.right)

    @property
    def live(self) -> Rerun:
        return self.under(self.tracker.rulebook.live)

    @property
    def draft(self) -> Rerun:
        return self._under_document(self.tracker.draft_document)

    @property
    def is_overruled(self) -> bool:
        return self.adjudicated is not None and Outcome(self.report.outcome) in self.adjudicated

    @property
    def counts(self) -> bool:
        """Whether its reports still say that something should change."""
        return self._state_without_rerun not in (State.WITHDRAWN, State.OVERRULED)

    @property
    def is_open(self) -> bool:
        """Quicker than `state`, as it does not look through the history."""
        return self._state_today in OPEN_STATES

    @cached_property
    def state(self) -> State:
        if self._state_today is State.OPEN and self.broken_by:
            return State.WRONG_AGAIN
        return self._state_today

    @property
    def _state_without_rerun(self) -> State | None:
        if self.incident.case.is_withdrawn or not self.incident.standing_reports:
            return State.WITHDRAWN
        if self.is_overruled:
            return State.OVERRULED
        return State.CLOSED if self.incident.closed_at else None

    @cached_property
    def _state_today(self) -> State:
        if state := self._state_without_rerun:
            return state
        if self.live.is_right and self._under_document(self.report.document).is_right:
            return State.RIGHT_WHEN_READ_AGAIN
        if self._is_for_the_live_revision_to_mend:
            if self.live.is_right:
                return State.MENDED
            if not self.live.is_wrong:
                return State.NOT_KNOWN
        if self.mended_in:
            return State.IN_WAITING
        if self.draft.is_right and not self.tracker.is_draft_as_live:
            return State.IN_DRAFT
        on_their_way = [self.draft, *map(self.under, self.tracker.waiting)]
        if all(rerun.is_right for rerun in on_their_way):
            return State.NEVER_LIVE
        is_known = all(rerun.outcome for rerun in on_their_way)
        return State.OPEN if is_known else State.NOT_KNOWN

    @property
    def _went_wrong_while_live(self) -> bool:
        return self.report.setting != Setting.DRAFT and self.report.revision.has_been_live

    @property
    def _is_still_in_review(self) -> bool:
        return self.report.revision.state == RevisionState.IN_REVIEW

    @property
    def _is_for_the_live_revision_to_mend(self) -> bool:
        """A fault in a draft or a waiting revision is not mended by what was live all along."""
        if self._went_wrong_while_live:
            return True
        return bool(self._goings_since) and not self._is_still_in_review

    def _was_right_before_the_fault(self, revision: Revision) -> bool:
        is_draft = self.report.setting == Setting.DRAFT
        faulty_since = self.incident.seen_at if is_draft else self.report.revision.created_at
        return revision.created_at < faulty_since and self.under(revision).is_right

    @cached_property
    def _goings_since(self) -> list[Comment]:
        """Those after the rules that were complained of, oldest first."""
        revision = self.report.revision
        if self._went_wrong_while_live:
            return self.tracker.goings_after_spell_of(revision, self.incident.seen_at)
        if self.report.setting == Setting.DRAFT:
            later = self.tracker.goings_after(self.incident.seen_at)
            if not self.under(revision).is_right:  # The live revision had the fault too.
                return later
        else:
            later = self.tracker.goings_after(revision.created_at)
        return list(dropwhile(lambda each: self._was_right_before_the_fault(each.revision), later))

    @property
    def mended_in(self) -> Revision | None:
        """The first waiting revision that gets it right, unless it only stays right."""
        for revision in self.tracker.waiting:
            only_stays_right = self.live.is_right and self._was_right_before_the_fault(revision)
            is_another = revision.pk != self.report.revision_id
            if is_another and self.under(revision).is_right and not only_stays_right:
                return revision
        return None

    @cached_property
    def mending(self) -> Mending | None:
        """The latest time that it was mended, whether or not it has stayed so."""
        recent = self._goings_since[-LONGEST_HISTORY:]
        earliest_right = None
        for going in reversed(recent):
            rerun = self.under(going.revision)
            if rerun.is_right:
                earliest_right = going
            elif earliest_right:
                return Mending(earliest_right, may_be_earlier=not rerun.is_wrong)
        if earliest_right is None:
            return None
        return Mending(earliest_right, may_be_earlier=len(recent) < len(self._goings_since))

    @cached_property
    def broken_by(self) -> Comment | None:
        """The going live that made a mended case wrong again, if it is wrong now."""
        if not (self.live.is_wrong and self.mending):
            return None
        later = [going for going in self._goings_since if going.pk > self.mending.going.pk]
        return next((going for going in later if self.under(going.revision).is_wrong), None)


def _seen_by(user: User, *rulebooks: Rulebook) -> QuerySet[Incident]:
    """Newest first, without the cases that are blind to this person."""
    blind = blind_items(user, *rulebooks).exclude(case=None).values("case")
    reports = Report.objects.select_related("by", "ended_by").defer("evidence")
    return (
        Incident.objects.filter(rulebook__in=rulebooks)
        .exclude(case__in=blind)
        .select_related("case__source", "closed_by")
        .prefetch_related(Prefetch("reports", reports), "reports__revision")
        .order_by("-pk")
    )


def open_incidents(user: User, *rulebooks: Rulebook) -> list[Incident]:
    unclosed = list(_seen_by(user, *rulebooks).filter(closed_at=None))
    adjudicated = adjudicated_by_case([incident.case for incident in unclosed])
    by_rulebook = defaultdict(list)
    for incident in unclosed:
        by_rulebook[incident.rulebook_id].append(incident)
    history = History(rulebooks)
    return [
        each.incident
        for rulebook in rulebooks
        for each in Tracker(rulebook, by_rulebook[rulebook.pk], history).progress(adjudicated)
        if each.is_open
    ]
