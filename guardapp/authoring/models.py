from collections.abc import Collection
from functools import cached_property

from django.db import models
from django.utils import timezone

from extraction.facts import ReaderSettings
from extraction.policy import Policy, Proposal
from extraction.policy.accounting import Mark, unsafe_allows
from guardapp.accounts.models import User
from guardapp.authoring.documents import parsed, pinned
from guardapp.jobs.models import Job
from rulebase.edits import items_of
from rulebase.rulebook import Rulebook as Rules


class Role(models.TextChoices):
    VIEWER = "viewer"
    AUTHOR = "author"
    RATER = "rater"
    ADJUDICATOR = "adjudicator"
    APPROVER = "approver"
    RESPONDER = "responder"


# A responder works the queue, and sees nothing else of the rulebook.
READING_ROLES = tuple(role for role in Role if role is not Role.RESPONDER)


class State(models.TextChoices):
    IN_REVIEW = "in_review", "In review"
    CHANGES_REQUESTED = "changes_requested", "Changes requested"
    REJECTED = "rejected"
    WITHDRAWN = "withdrawn"
    APPROVED = "approved"
    LIVE = "live"
    SUPERSEDED = "superseded"


class Rulebook(models.Model):
    name = models.TextField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    approvers_needed = models.PositiveSmallIntegerField(default=1)
    # Null only inside the transaction that creates the rulebook.
    live_revision = models.ForeignKey("Revision", models.PROTECT, null=True, related_name="+")

    @property
    def live(self) -> "Revision":
        assert self.live_revision is not None
        return self.live_revision

    def locked(self) -> "Rulebook":
        """A fresh copy.

        Every change to a rulebook's draft, revisions or signatures queues on this lock.
        """
        return Rulebook.objects.select_for_update(no_key=True).get(pk=self.pk)

    def people_with(self, *roles: str) -> models.QuerySet[User]:
        return User.objects.filter(
            is_active=True, memberships__rulebook=self, memberships__role__in=roles
        ).distinct()


def visible_to(user: User, roles: Collection[Role] = READING_ROLES) -> models.QuerySet[Rulebook]:
    """By default, those whose rules, cases and jobs this person may read."""
    if user.is_administrator:
        return Rulebook.objects.all()
    return Rulebook.objects.filter(memberships__user=user, memberships__role__in=roles).distinct()


class Membership(models.Model):
    rulebook = models.ForeignKey(Rulebook, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=12, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "user", "role"], name="one_of_each_role")
        ]


class Revision(models.Model):
    """Only `state` ever changes; the database refuses the rest."""

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="revisions")
    number = models.PositiveIntegerField()
    document = models.TextField()
    content_hash = models.CharField(max_length=64)
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    editors = models.ManyToManyField(User, related_name="+")
    reason = models.TextField()
    parent = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    restored_from = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    state = models.CharField(max_length=20, choices=State)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["rulebook", "number"], name="one_revision_a_number"),
            models.UniqueConstraint(
                fields=["rulebook"], condition=models.Q(state="live"), name="one_live_revision"
            ),
        ]

    @property
    def rules(self) -> Rules:
        return parsed(self.document)

    @property
    def is_starting_point(self) -> bool:
        """The empty first revision, which gives the first real one something to be compared with.

        Nobody signed it.
        """
        return self.parent_id is None

    @property
    def state_in_words(self) -> str:
        """Nothing runs under the starting point, so it is never called live."""
        if self.is_starting_point and self.state == State.LIVE:
            return "Starting point"
        return self.get_state_display()

    @property
    def has_been_live(self) -> bool:
        return self.state in (State.LIVE, State.SUPERSEDED)

    def descends_from(self, other: "Revision") -> bool:
        parents = dict(
            Revision.objects.filter(rulebook=self.rulebook_id).values_list("pk", "parent")
        )
        current: int | None = self.pk
        while current is not None and current != other.pk:
            current = parents[current]
        return current is not None


class FactNames(models.Model):
    """The name of every fact in a rulebook's revisions. Read it through `declared.py`."""

    rulebook = models.OneToOneField(Rulebook, models.CASCADE, primary_key=True, related_name="+")
    names = models.TextField(default="[]")  # as JSON
    up_to = models.PositiveIntegerField(default=0)  # the number of the last revision that it covers


class Draft(models.Model):
    """A rulebook's one working copy, shared by its authors. It is always a valid rulebook."""

    rulebook = models.OneToOneField(Rulebook, models.CASCADE)
    document = models.TextField()
    version = models.PositiveIntegerField(default=0)
    base = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    restored_from = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+")
    editors = models.ManyToManyField(User, related_name="+")  # since it was last submitted
    # [section, key] of items that the live revision changed too.
    conflicts = models.JSONField(default=list)
    # What each former name of a fact or term became, for forms left open.
    renamed = models.JSONField(default=dict)

    @property
    def rules(self) -> Rules:
        return parsed(self.document)

    @property
    def all_editors(self) -> set[User]:
        """Whoever wrote what is not yet live, even if it has been through a review since."""
        inherited = () if self.base.has_been_live else self.base.editors.all()
        return {*self.editors.all(), *inherited}

    @property
    def pinned_rules(self) -> Rules:
        return self.pinned(self.document)[0]

    @property
    def content_hash(self) -> str:
        return self.pinned(self.document)[1]

    def pinned(self, document: str) -> tuple[Rules, str]:
        """The document as it would be submitted from this draft, and its hash."""
        has_model_facts = any(fact.needs_model for fact in parsed(document).facts.values())
        base = self.base.document if has_model_facts else ""
        return pinned(document, ReaderSettings.from_environment(), base)


class DraftStep(models.Model):
    """One edit, with the draft as it was before, for undoing.

    Once undone, it has the draft as it was after, for redoing.
    """

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="steps")
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    summary = models.TextField()
    conflicts = models.JSONField(default=list)
    document = models.TextField()
    base = models.ForeignKey(Revision, models.PROTECT, related_name="+")
    restored_from = models.ForeignKey(Revision, models.PROTECT, null=True, related_name="+")
    # Their ids; None for a step from format 1, which did not keep them.
    editors = models.JSONField(null=True)
    is_undone = models.BooleanField(default=False)


class UnfinishedForm(models.Model):
    """What someone has typed and not yet saved.

    `token` tells one opening of a form from another.
    """

    draft = models.ForeignKey(Draft, models.CASCADE, related_name="unfinished")
    user = models.ForeignKey(User, models.CASCADE, related_name="+")
    token = models.CharField(max_length=32)
    section = models.CharField(max_length=20)
    key = models.TextField(blank=True)
    # None once it is saved or discarded, so that a late keystroke is ignored.
    fields = models.JSONField(null=True)
    updated_at = models.DateTimeField(auto_now=True)
    is_open = models.BooleanField(default=False)  # until its tab says that it has left

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["draft", "user", "token"], name="one_unfinished_form_a_token"
            )
        ]


class PolicyReading(models.Model):
    """A policy in prose, what a model proposed for it, and what authors made of each item."""

    rulebook = models.ForeignKey(Rulebook, models.PROTECT, related_name="policies")
    name = models.TextField()
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    job = models.ForeignKey(Job, models.PROTECT, null=True, related_name="+")
    policy_json = models.TextField()
    existing = models.TextField()  # the draft whose facts the proposal shares
    proposal_json = models.TextField(blank=True)  # empty until it has been read
    # "section key": the item's key in the draft, or null if rejected.
    choices = models.JSONField(default=dict)
    fact_names = models.JSONField(default=dict)  # what each proposed fact is called in the draft
    # The earlier version of the same policy.
    replaces = models.ForeignKey("self", models.PROTECT, null=True, related_name="+")

    @property
    def policy(self) -> Policy:
        return Policy.model_validate_json(self.policy_json)

    @cached_property
    def proposal(self) -> Proposal:
        return Proposal.from_json(self.proposal_json)

    @cached_property
    def unsafe_allows(self) -> dict[str, list[Mark]]:
        return unsafe_allows(self.proposal)

    def key_in(self, rules: Rules, section: str, key: str) -> str | None:
        """None unless the item was accepted and is still there.

        An undo or a deletion puts it back on offer.
        """
        adopted = self.choices.get(f"{section} {key}")
        here = items_of(rules, section).get(adopted)
        if (
            here
            and section == "checks"
            and here.source != self.proposal.rulebook.check_by_id[key].source
        ):
            return None  # Another check has since taken its id.
        return adopted if here else None

    def is_rejected(self, section: str, key: str) -> bool:
        return self.choices.get(f"{section} {key}", "") is None
