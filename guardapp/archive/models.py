from functools import cached_property
from pathlib import Path

from django.conf import settings
from django.db import models
from django.utils import timezone

from extraction.facts.observing import Exchange
from guardapp.accounts.models import User
from guardapp.authoring.models import Rulebook
from guardapp.data_folder import UPLOADS
from guardapp.jobs.models import Job
from rulebase.formats.cases.chats import turns_from_data
from rulebase.memory import Memory

# As a case's `previous`: there was a turn before it, and the archive does not have that turn.
MISSING_TURN = -2


class Archive(models.Model):
    """Hands out positions.

    Its lock is held until the new cases commit, so positions have no gaps.
    """

    rulebook = models.OneToOneField(Rulebook, models.CASCADE, primary_key=True)
    size = models.BigIntegerField(default=0)
    retention_days = models.PositiveIntegerField(null=True)


class ImportState(models.TextChoices):
    UPLOADED = "uploaded", "Waiting for you"
    IMPORTING = "importing"
    DONE = "done", "Imported"
    WITHDRAWN = "withdrawn"


class Import(models.Model):
    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="imports")
    file_name = models.CharField(max_length=255)
    stored_name = models.CharField(max_length=64)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=10, choices=ImportState, default=ImportState.UPLOADED)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    mapping = models.JSONField(null=True)
    # What the file leaves open: `date_order`, `decimal_mark`, `same_ids`.
    questions = models.JSONField(default=dict)
    answers = models.JSONField(default=dict)
    headings = models.JSONField(default=list)  # those that are not mapped to a field
    rows_read = models.BigIntegerField(default=0)
    added = models.BigIntegerField(default=0)
    duplicates = models.BigIntegerField(default=0)
    rejected = models.BigIntegerField(default=0)
    ranges = models.JSONField(default=list)  # [start, stop) of the positions of its cases
    # A sentence, if cases had no message or no reply.
    missing_text = models.TextField(blank=True, default="")
    # Whose bad rows its file holds.
    mends = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    # A correction has no file. It stores an earlier import's rows again, under another mapping.
    corrects = models.ForeignKey("self", models.PROTECT, null=True, related_name="corrections")
    # Withdrawn because a correction took its place.
    was_corrected = models.BooleanField(default=False)
    # A correction's runs of [earlier position, new position, count].
    moved = models.JSONField(default=list)
    turn_choices = models.JSONField(default=dict)  # a `TurnChoices`
    turn_concerns = models.JSONField(default=dict)  # see `turn_warnings.py`

    @property
    def path(self) -> Path:
        return settings.DATA_FOLDER / UPLOADS / self.stored_name


class RejectedRow(models.Model):
    source = models.ForeignKey(Import, models.CASCADE, related_name="rejected_rows")
    number = models.BigIntegerField()
    cause = models.TextField()
    # JSON as ASCII text, since a JSON column refuses some of what makes a row bad.
    cells = models.TextField()
    is_malformed = models.BooleanField(default=False)  # it could not be read under any mapping
    conversation = models.CharField(max_length=200, blank=True, default="")  # as its file names it


class Case(models.Model):
    # Cases arrive by the million, so they carry only the indexes that are used.
    rulebook = models.ForeignKey(
        Rulebook, models.PROTECT, related_name="cases", db_index=False, db_constraint=False
    )
    source = models.ForeignKey(
        Import, models.PROTECT, null=True, related_name="+", db_index=False, db_constraint=False
    )
    position = models.BigIntegerField()
    identity = models.CharField(max_length=32)  # of its id, or of its content if it has none
    digest = models.CharField(max_length=32)  # of its content
    external_id = models.CharField(max_length=200, blank=True)
    message = models.TextField(blank=True)
    reply = models.TextField(blank=True)
    turns = models.JSONField(null=True)  # the whole exchange of a chat, as [speaker, text] pairs
    columns = models.JSONField(default=dict)
    expected = models.CharField(max_length=10, blank=True)
    occurred_at = models.DateTimeField(null=True)
    # Its date came with no time; None if that was not recorded.
    day_only = models.BooleanField(null=True)
    received_at = models.DateTimeField(default=timezone.now)
    erased_at = models.DateTimeField(null=True)
    # The facts of erased text, its own or the question before it: a code, or "faulty", by fact key.
    kept = models.JSONField(null=True)
    # Null, since SQLite would rewrite the whole table to add a column with a default.
    conversation = models.CharField(max_length=200, null=True)  # noqa: DJ001
    # The position of the turn before, which is lower, or MISSING_TURN. Null for a first turn.
    previous = models.BigIntegerField(null=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "position"], name="one_case_a_position")
        ]
        indexes = [
            models.Index(fields=["identity"], name="case_identity"),
            models.Index(
                fields=["rulebook", "conversation", "position"],
                condition=models.Q(conversation__isnull=False),
                name="turns_of_a_conversation",
            ),
            models.Index(
                fields=["rulebook", "previous"],
                condition=models.Q(previous__isnull=False),
                name="turns_after_a_case",
            ),
        ]

    @property
    def number(self) -> int:
        return self.position + 1

    @property
    def is_withdrawn(self) -> bool:
        return self.source is not None and self.source.state == ImportState.WITHDRAWN

    @cached_property
    def exchange(self) -> Exchange:
        """What a later turn remembers depends on the rules, so here it is unknown."""
        texts = {"message": self.message, "reply": self.reply}
        memory: Memory | None = None if self.previous is None else {}
        return Exchange(texts, self.columns, turns_from_data(self.turns), memory)


class ErasedText(models.Model):
    """Hashes of an erased case's text, by which a copy is known.

    They are empty if the first release erased it.
    """

    case = models.OneToOneField(Case, models.CASCADE, primary_key=True, related_name="erased_text")
    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="+")
    message = models.JSONField(default=list)  # a mark for each paragraph
    lead = models.CharField(max_length=16, db_index=True)  # the mark of the longest
    reply = models.CharField(max_length=16)
    has_distinctive_message = models.BooleanField()
    # Another patient is unlikely to have had this very exchange.
    is_distinctive = models.BooleanField()
    was_requested = models.BooleanField()  # by an administrator, and not by retention

    class Meta:
        indexes = [models.Index(fields=["rulebook", "was_requested"], name="erased_on_request")]


class Reading(models.Model):
    """What a model made of a text.

    It holds scores and offsets, so a new threshold reads nothing again.
    """

    text_key = models.CharField(max_length=32)
    fingerprint = models.CharField(max_length=64)
    data = models.JSONField()
    edition = models.PositiveIntegerField(null=True)  # in which it replaced a failure, if it did

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["text_key", "fingerprint"], name="one_reading_a_text")
        ]


class Edition(models.Model):
    """How many times failures have been replaced among one fingerprint's readings."""

    fingerprint = models.CharField(max_length=64, primary_key=True)
    number = models.PositiveIntegerField(default=0)


class SentenceVector(models.Model):
    """One sentence as an encoder sees it. It is erased with its case's text."""

    encoder = models.CharField(max_length=64)
    sentence_hash = models.CharField(max_length=64)
    case = models.ForeignKey(Case, models.CASCADE, related_name="vectors")
    vector = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["sentence_hash", "encoder"], name="one_vector_a_sentence"
            )
        ]


class IndexPart(models.Model):
    """A run of cases in the text index. It is deleted whole when any of their text is erased."""

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="+", db_index=False)
    start = models.BigIntegerField()
    stop = models.BigIntegerField()  # how far it has been filled

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "start"], name="one_index_part_a_start")
        ]


class SieveRow(models.Model):
    """A bit for each case of a stretch: whether any of its grams falls in one bucket."""

    part = models.ForeignKey(IndexPart, models.CASCADE, related_name="+", db_index=False)
    number = models.IntegerField()  # see `sieve_number`
    cases = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["part", "number"], name="one_sieve_row_a_number")
        ]


class Pace(models.Model):
    """How long one reader has lately taken on this installation."""

    reader = models.CharField(max_length=64, primary_key=True)
    texts = models.FloatField(default=0)
    characters = models.FloatField(default=0)
    seconds = models.FloatField(default=0)


class Segment(models.Model):
    """A fixed run of cases.

    When the archive grows, a longer segment with the same start succeeds the last one.
    """

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="segments")
    start = models.BigIntegerField()
    size = models.IntegerField()
    digest = models.CharField(max_length=64)
    attributes = models.JSONField()  # the values of each column that has few enough to group by
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "start", "size"], name="one_segment_a_run")
        ]

    @property
    def stop(self) -> int:
        return self.start + self.size


class Blob(models.Model):
    """One column of a segment.

    The key covers everything that its content depends on, so it never changes.
    """

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="blobs", db_index=False)
    key = models.CharField(max_length=100)
    data = models.BinaryField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "key"], name="one_blob_a_key")]


class Snapshot(models.Model):
    """The archive at one moment, or a seeded sample of it."""

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="+")
    segments = models.ManyToManyField(Segment, related_name="snapshots")
    withdrawn = models.JSONField()  # [start, stop) of positions that are left out
    archived = models.BigIntegerField()
    sample = models.JSONField(null=True)  # the positions drawn, if it is a sample
    seed = models.BigIntegerField(null=True)
    # The readers' methods in the release that took it. Empty for the first, which had one of each.
    methods = models.JSONField(default=dict)
    editions = models.JSONField(default=dict)  # of the readings that its replay used
    hash = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)
