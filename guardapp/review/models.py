from collections.abc import Sequence
from typing import Any

from django.db import models
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.archive.models import Snapshot
from guardapp.archive.segments import Extent, ReplayedOutcomes
from guardapp.authoring.documents import parsed
from guardapp.authoring.models import Revision, Rulebook
from guardapp.exact_json import read_json
from guardapp.incidents.labels import picked_labels
from guardapp.jobs.models import Job
from rulebase.methods import changed_since
from rulebase.reliance import Reliance
from rulebase.replay.scores import Scores
from rulebase.rulebook import Rulebook as Rules


class Proof(models.Model):
    """The theorems of one document, and its comparison with a live revision.

    A draft's proof has no review.
    """

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="proofs")
    document = models.TextField()
    content_hash = models.CharField(max_length=64)
    against = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    summary = models.JSONField(default=dict)
    # Exact JSON: the base world, witnesses of change, and what overrides release.
    cases = models.TextField(blank=True)
    hash = models.CharField(max_length=64, blank=True)  # empty until it has finished

    @property
    def rules(self) -> Rules:
        return parsed(self.document)

    @property
    def exact(self) -> Any:
        return read_json(self.cases)

    @property
    def spent_budget(self) -> float:
        """The seconds that the whole proof was allowed, if they were too few. Otherwise 0."""
        return float(self.summary.get("spent_budget", 0))

    @property
    def reliances(self) -> list[Reliance] | None:
        """None where it was not worked out: for a draft, and by earlier releases."""
        stored = self.summary.get("reliance")
        return None if stored is None else [Reliance.from_data(each) for each in stored]


class FindingGroup(models.Model):
    """Findings with one cause.

    Pages read `first` and leave `findings` unloaded, so they open quickly at any size.
    """

    proof = models.ForeignKey(Proof, models.CASCADE, related_name="groups")
    order = models.PositiveIntegerField()
    kind = models.CharField(max_length=30)
    status = models.CharField(max_length=12)
    title = models.TextField()
    size = models.PositiveIntegerField()
    new = models.PositiveIntegerField()
    # Stays the same while the new findings and their causes do.
    concern = models.CharField(max_length=64)
    first = models.TextField()
    findings = models.TextField()

    class Meta:
        ordering = ["order"]


class FixSearch(models.Model):
    """A search for the fixes of one finding, found in the proof by `order` and `index`."""

    proof = models.ForeignKey(Proof, models.CASCADE, related_name="searches")
    order = models.PositiveIntegerField()
    index = models.PositiveIntegerField()
    with_model = models.BooleanField()
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    result = models.TextField(blank=True)  # exact JSON; empty until it has finished

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["proof", "order", "index", "with_model"], name="one_search_a_finding"
            )
        ]

    @property
    def document(self) -> str:
        return self.proof.document

    @property
    def found(self) -> Any:
        return read_json(self.result)


class Replay(models.Model):
    """The archive under two revisions. A *rereading* has one revision on both sides."""

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    against = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    sample_size = models.PositiveIntegerField(null=True)
    snapshot = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    # For a rereading: the snapshot that was signed, whose columns are the side before.
    as_signed = models.ForeignKey(Snapshot, models.PROTECT, null=True, related_name="+")
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    # Adjudicated and reported outcomes as they stood, by position.
    labels = models.JSONField(default=dict)
    # The positions of those that came from a report, and of the ones among them that took the
    # place of an imported label to hold the reply back. Neither is part of the hash.
    reported = models.JSONField(default=list)
    relabelled_safe = models.JSONField(default=list)
    report = models.JSONField(default=dict)
    hash = models.CharField(max_length=64, blank=True)  # empty until it has finished

    @property
    def scores(self) -> Scores:
        return Scores.of(self.report)

    @property
    def picked(self) -> dict[int, str]:
        """The labels that its scores owe to reports alone, by position."""
        reported = {position: self.labels[str(position)] for position in self.reported}
        return picked_labels(self.revision.rulebook, reported)

    @property
    def extents(self) -> tuple[Extent, Extent]:
        """Where the columns before and after are found. The second says which cases count."""
        after = Extent.of(self.snapshot) if self.snapshot else Extent([], [])
        before = Extent.of(self.as_signed) if self.as_signed else after
        return before, after

    @property
    def outcome_keys(self) -> Sequence[ReplayedOutcomes]:
        """Before and after."""
        sides = zip(self.extents, (self.against, self.revision), strict=True)
        return [
            ReplayedOutcomes.of(extent, each.rules, each.content_hash) for extent, each in sides
        ]

    @property
    def outdated_facts(self) -> list[str]:
        """What each fact means that an upgrade has since made Guardapp read in another way."""
        if self.snapshot is None:
            return []
        meanings = []
        for revision in (self.revision, self.against):
            facts = revision.rules.facts
            meanings += [facts[name].means for name in changed_since(self.snapshot.methods, facts)]
        return list(dict.fromkeys(meanings))

    @property
    def new_misses(self) -> int:
        """All of a first revision's misses are new.

        The gateway sends nothing under the starting point.
        """
        misses = self.scores.misses
        return misses.after.count if self.against.is_starting_point else misses.only_after


class Review(models.Model):
    """A revision weighed against one live revision.

    Signatures belong to it, so a newer review makes them lapse.
    """

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="reviews")
    against = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    proof = models.OneToOneField(Proof, models.PROTECT, related_name="review")
    replay = models.OneToOneField(Replay, models.PROTECT, related_name="review")
    approvers_needed = models.PositiveSmallIntegerField()
    accuracy = models.JSONField(default=list)  # the model facts' report cards when it went live
    miss_rates = models.JSONField(null=True)  # of the facts that it rests on, at that same moment
    created_at = models.DateTimeField(default=timezone.now)

    @property
    def is_finished(self) -> bool:
        return bool(self.proof.hash and self.replay.hash)

    def hashes(self) -> dict[str, str]:
        snapshot = self.replay.snapshot
        return {
            "revision_hash": self.revision.content_hash,
            "against_hash": self.against.content_hash,
            "proof_hash": self.proof.hash,
            "replay_hash": self.replay.hash,
            "snapshot_hash": snapshot.hash if snapshot else "",
        }


class Acceptance(models.Model):
    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="acceptances")
    concern = models.CharField(max_length=64)
    revision = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    # The evidence it was given on.
    review = models.ForeignKey(Review, models.PROTECT, null=True, related_name="+")
    by = models.ForeignKey(User, models.PROTECT, related_name="+")
    reason = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)


class Signature(models.Model):
    review = models.ForeignKey(Review, models.PROTECT, related_name="signatures")
    signer = models.ForeignKey(User, models.PROTECT, related_name="+")
    name = models.CharField(max_length=150)
    role = models.CharField(max_length=12)
    meaning = models.TextField()
    signed_at = models.DateTimeField(default=timezone.now)
    revision_hash = models.CharField(max_length=64)
    against_hash = models.CharField(max_length=64)
    proof_hash = models.CharField(max_length=64)
    replay_hash = models.CharField(max_length=64)
    snapshot_hash = models.CharField(max_length=64)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["review", "signer"], name="one_signature_a_signer")
        ]


class Comment(models.Model):
    """A remark on a revision or one of its checks.

    With an `event`, it is the reason for a change of the revision's state.
    """

    revision = models.ForeignKey(Revision, models.PROTECT, related_name="comments")
    check_id = models.TextField(blank=True)
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    event = models.CharField(max_length=30, blank=True)
    text = models.TextField()
    created_at = models.DateTimeField(default=timezone.now)
