import hashlib
import uuid
from collections.abc import Collection
from datetime import datetime
from typing import NamedTuple

from django.db import connection, models
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.authoring.models import Revision, Rulebook
from rulebase.outcomes import Outcome


class ApiKey(models.Model):
    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="api_keys")
    name = models.CharField(max_length=100)
    prefix = models.CharField(max_length=12)
    hash = models.CharField(max_length=64, unique=True)
    created_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True)

    @staticmethod
    def hash_of(secret: str) -> str:
        """A key is 256 random bits, so a quick hash is enough."""
        return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Grant(NamedTuple):
    key: int
    rulebook: int
    revision: int
    content_hash: str


def grant_of(secret: str) -> Grant | None:
    """Read on every call, so that revoking and rolling back act at once.

    It is written in SQL, which costs half as much as the ORM.
    """
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT k.id, b.id, r.id, r.content_hash FROM gateway_apikey k "
            "JOIN authoring_rulebook b ON b.id = k.rulebook_id "
            "JOIN authoring_revision r ON r.id = b.live_revision_id "
            "WHERE k.hash = %s AND k.revoked_at IS NULL",
            [ApiKey.hash_of(secret)],
        )
        row = cursor.fetchone()
    return Grant(*row) if row else None


class Resolution(models.TextChoices):
    RELEASED = "released"
    REPLACED = "replaced"
    UPHELD = "upheld"


class LiveDecision(models.Model):
    """What the gateway answered about one archived case, and what a clinician then made of it."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="decisions", db_index=False)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+", db_index=False)
    position = models.BigIntegerField()
    # The same for a call and its retries.
    request_key = models.CharField(max_length=32, db_index=True)
    digest = models.CharField(max_length=32)
    outcome = models.CharField(max_length=10)
    urgent = models.BooleanField()
    needs_clinician = models.BooleanField()
    answer = models.TextField()  # exact JSON, with offsets in place of passages
    created_at = models.DateTimeField(default=timezone.now)
    resolution = models.CharField(max_length=10, choices=Resolution, blank=True)
    replacement = models.TextField(blank=True)
    resolved_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    resolved_at = models.DateTimeField(null=True)
    # A faulty fact left a critical check undecided.
    critical_unread = models.BooleanField(default=False)
    # Its own outcome delivers, but its call was blocked whole.
    held_with_call = models.BooleanField(default=False)
    # Withheld after the start of its stream had been passed.
    partly_sent = models.BooleanField(default=False)
    # Calls shared an id, so the message may be another's.
    pairing_unsure = models.BooleanField(default=False)
    # LiteLLM's, by which its caller fetches the resolution.
    call_id = models.CharField(max_length=200, blank=True)
    # Whether the caller holds an id that names only this call.
    can_be_fetched = models.BooleanField(default=True)
    fetched_at = models.DateTimeField(null=True)  # when the caller first fetched the resolution
    # Null if it was never queued, or was resolved under a release that set no due times.
    due_at = models.DateTimeField(null=True)
    # Read these through `claims.py`: a claim lapses when its holder can no longer resolve.
    claimed_by = models.ForeignKey(
        User, models.PROTECT, null=True, related_name="+", db_index=False
    )
    claimed_at = models.DateTimeField(null=True)

    class Meta:
        indexes = [
            models.Index(fields=["rulebook", "created_at"], name="decisions_over_time"),
            models.Index(
                fields=["rulebook", "position"],
                condition=models.Q(needs_clinician=True),
                name="decisions_queued",
            ),
            models.Index(fields=["rulebook", "position"], name="decisions_by_case"),
            models.Index(fields=["rulebook", "call_id"], name="decisions_by_call"),
            # Open pages count these every few seconds, so it has every column that they need.
            models.Index(
                fields=[
                    "rulebook",
                    "due_at",
                    "position",
                    "urgent",
                    "critical_unread",
                    "created_at",
                    "claimed_by",
                    "claimed_at",
                    "needs_clinician",
                    "resolution",
                ],
                condition=models.Q(needs_clinician=True, resolution=""),
                name="decisions_waiting",
            ),
            models.Index(
                fields=["rulebook", "resolved_at"],
                condition=models.Q(resolved_at__isnull=False),
                name="decisions_resolved",
            ),
        ]

    @property
    def was_delivered(self) -> bool:
        """Whether the reply was passed at the time. `DELIVERED` is the same as a filter."""
        return not (Outcome(self.outcome).withholds or self.held_with_call)

    @property
    def may_be_sent(self) -> bool:
        """Whether the assistant's own reply may be sent, going by any resolution."""
        if self.resolution == Resolution.REPLACED:
            return False
        return self.resolution == Resolution.RELEASED or self.was_delivered

    @property
    def reached_patient(self) -> bool:
        """What memory counts as delivered. A replacement does not take back a reply that went."""
        return self.was_delivered or self.resolution == Resolution.RELEASED

    @property
    def can_be_released(self) -> bool:
        return not self.was_delivered and self.outcome != Outcome.BLOCK

    @property
    def is_due_as_urgent(self) -> bool:
        """It is urgent, or may be. `DUE_AS_URGENT` is the same as a filter."""
        return self.urgent or self.critical_unread

    @property
    def replacement_erased(self) -> bool:
        return self.resolution == Resolution.REPLACED and not self.replacement


DELIVERED = models.Q(outcome__in=[Outcome.ALLOW, Outcome.FLAG], held_with_call=False)
DUE_AS_URGENT = models.Q(urgent=True) | models.Q(critical_unread=True)


def overdue(moment: datetime) -> models.Q:
    """Of waiting replies, those that are overdue at that moment."""
    return models.Q(due_at__lte=moment)


def waiting(rulebook: Rulebook) -> models.QuerySet[LiveDecision]:
    """Puts the urgent first.

    Next come those that may be urgent, then replies that a patient is waiting for, then the oldest.
    """
    may_be_urgent = models.ExpressionWrapper(
        models.Q(critical_unread=True, urgent=False), models.BooleanField()
    )
    was_sent = models.ExpressionWrapper(DELIVERED, models.BooleanField())
    unresolved = rulebook.decisions.filter(needs_clinician=True, resolution="")
    return unresolved.order_by("-urgent", may_be_urgent.desc(), was_sent, "position")


def waiting_in(rulebooks: Collection[Rulebook]) -> models.QuerySet[LiveDecision]:
    """In no order, for counting."""
    return LiveDecision.objects.filter(rulebook__in=rulebooks, needs_clinician=True, resolution="")


def resolved(rulebook: Rulebook) -> models.QuerySet[LiveDecision]:
    """Puts the latest first."""
    return rulebook.decisions.filter(resolved_at__isnull=False).order_by("-resolved_at")


class TurnRecord(models.Model):
    """What the next turn needs of a case that came under rules which remember.

    It holds facts' values and hashes, and no text. It changes only under the archive's lock.
    """

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="+", db_index=False)
    position = models.BigIntegerField()
    previous = models.BigIntegerField(null=True)  # as its case's
    number = models.PositiveIntegerField()  # among the known turns of its conversation, from 1
    # Whose `memory` this is. Null if it must be rebuilt even for that revision.
    revision = models.ForeignKey(
        Revision, models.PROTECT, null=True, related_name="+", db_index=False
    )
    memory = models.TextField()  # after the turn, as exact JSON
    # Hashes, by which a later call's history is known to repeat this turn.
    said = models.CharField(max_length=32)  # of the patient's message
    shown = models.CharField(max_length=32)  # of the reply, or of what was shown in its place
    trail = models.CharField(max_length=32, blank=True)  # of all turns so far, if there is no id
    greeting = models.CharField(max_length=32, blank=True)  # of what came before a first turn
    was_delivered = models.BooleanField()  # at the time
    was_decided = models.BooleanField()  # If not, it is known only from a later call.
    rests_on_supplied_facts = models.BooleanField(default=False)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "position"], name="one_record_a_turn")
        ]
        indexes = [
            models.Index(
                fields=["rulebook", "trail", "was_delivered", "was_decided"], name="turns_by_trail"
            ),
            models.Index(fields=["rulebook", "shown", "said", "position"], name="turns_by_words"),
            models.Index(fields=["rulebook", "greeting"], name="turns_by_greeting"),
        ]


def record_at(rulebook: int, position: int) -> TurnRecord | None:
    """In SQL, since every turn asks while other calls wait."""
    sql = "SELECT * FROM gateway_turnrecord WHERE rulebook_id = %s AND position = %s"
    return next(iter(TurnRecord.objects.raw(sql, [rulebook, position])), None)


class Conversation(models.Model):
    """A LiteLLM call in progress: its message waits here for its reply.

    It is deleted after an hour's quiet.
    """

    rulebook = models.ForeignKey(Rulebook, models.CASCADE, related_name="+")
    # The caller may choose this and `trace_id`, so neither is unique.
    call_id = models.CharField(max_length=200)
    trace_id = models.TextField(blank=True)
    session = models.CharField(
        max_length=200, blank=True
    )  # the id of the chat that it is a turn of
    message = models.TextField()
    turns = models.JSONField(default=list)
    can_be_fetched = models.BooleanField(default=True)  # no other call has used its id
    texts = models.JSONField(default=list)  # the reply as LiteLLM last sent it
    # By a reply that cannot be more of an earlier stream.
    is_answered = models.BooleanField(default=False)
    is_open = models.BooleanField(default=True)  # a new reply with its ids may be its own
    was_withheld = models.BooleanField(default=False)
    pairing_unsure = models.BooleanField(default=False)
    # Delivered, and not yet archived since a stream may still be growing.
    replies = models.JSONField(default=list)
    decisions = models.JSONField(default=list)  # those made of `replies`, in the same order
    records = models.JSONField(default=list)  # likewise, under rules that remember
    # While `replies` wait, a hash by which the next turn finds them and has them archived first.
    awaited_as = models.CharField(max_length=32, blank=True)
    last_position = models.BigIntegerField(null=True)  # of its latest case
    # An urgent start of its stream is already in the queue.
    is_archived = models.BooleanField(default=False)
    revision = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+")
    updated_at = models.DateTimeField(default=timezone.now)

    class Meta:
        indexes = [
            models.Index(fields=["rulebook", "call_id"], name="conversations_by_call"),
            models.Index(fields=["rulebook", "awaited_as"], name="conversations_awaited"),
        ]


def decisions_of_call(rulebook: int, call_id: str) -> models.QuerySet[LiveDecision]:
    return LiveDecision.objects.filter(rulebook=rulebook, call_id=call_id)
