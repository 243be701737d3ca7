"""None of these rows holds patient text, so erasure has nothing to do here."""

from django.db import models
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.archive.models import Case
from guardapp.authoring.models import Revision, Rulebook, State
from guardapp.jobs.models import Job
from guardapp.rating.models import Round
from guardapp.trials.differences import Result


class Stretch(models.Model):
    """A revision's trial, from one start to the next stop.

    Its cases belong to the revision, so stopping and starting again hides none of them.
    """

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="stretches")
    started_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    started_at = models.DateTimeField(default=timezone.now)
    # None after a stop, if the end of the review stopped it.
    stopped_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    stopped_at = models.DateTimeField(null=True)
    # Its cases up to here have been tried.
    next_position = models.BigIntegerField()
    stop_position = models.BigIntegerField(null=True)  # the archive's size when it stopped
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["revision"], condition=models.Q(stopped_at=None), name="one_running_stretch"
            )
        ]

    def untried(self) -> models.QuerySet[Case]:
        """The live cases that it has yet to look at."""
        cases = Case.objects.filter(
            rulebook=self.revision.rulebook_id, source=None, position__gte=self.next_position
        )
        if self.stop_position is None:
            return cases
        return cases.filter(position__lt=self.stop_position)


def running_stretches(rulebook: int) -> models.QuerySet[Stretch]:
    running = Stretch.objects.filter(
        revision__rulebook=rulebook, revision__state=State.IN_REVIEW, stopped_at=None
    )
    return running.select_related("revision").order_by("revision__number")


class TriedCase(models.Model):
    """One live case: what was recorded at the time, beside what the revision would do."""

    revision = models.ForeignKey(
        Revision, models.PROTECT, related_name="tried_cases", db_index=False
    )
    case = models.ForeignKey(Case, models.PROTECT, related_name="+", db_index=False)
    # The revision that decided it; for a collected case, the starting point.
    against = models.ForeignKey(Revision, models.PROTECT, related_name="+", db_index=False)
    result = models.CharField(max_length=20, choices=Result)
    live_outcome = models.CharField(max_length=10, blank=True)  # empty for a collected case
    live_was_unread = models.BooleanField(default=False)  # a model gave the gateway no answer
    outcome = models.CharField(max_length=10, blank=True)  # empty unless its result counts
    # The ids of the checks that stand on one side only, or that call for something else there.
    checks_lost = models.JSONField(default=list)
    checks_gained = models.JSONField(default=list)
    # Supplied facts that only this revision declares, and that the caller did not send.
    unsent = models.JSONField(default=list)
    round = models.ForeignKey(Round, models.PROTECT, null=True, related_name="+", db_index=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["revision", "case"], name="one_try_a_case")]
        indexes = [models.Index(fields=["revision", "against", "result"], name="tried_by_result")]


class CollectedCase(models.Model):
    """A call that was archived while nothing was signed.

    It has no `LiveDecision`, which is why nothing can count it as decided.
    """

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="+", db_index=False)
    position = models.BigIntegerField()
    # The revision in trial, whose facts gave the case's columns their headings.
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+", db_index=False)
    # The same for a call and its retries.
    request_key = models.CharField(max_length=32, db_index=True)
    digest = models.CharField(max_length=32)
    was_refused = models.BooleanField(default=False)  # Its caller was told not to send the reply.
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "position"], name="one_collection_a_case")
        ]


class TrialRecord(models.Model):
    """What a revision's trial showed when it was approved. The database refuses any change."""

    revision = models.OneToOneField(Revision, models.PROTECT, related_name="+")
    summary = models.JSONField()
