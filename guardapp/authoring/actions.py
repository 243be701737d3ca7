"""Making a rulebook, giving roles, and submitting its draft."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import Max

from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.authoring.declared import names_in_revisions
from guardapp.authoring.documents import stored
from guardapp.authoring.drafts import check_version
from guardapp.authoring.models import Draft, Membership, Revision, Role, Rulebook, State
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from rulebase.formats.rulebooks import content_hash
from rulebase.rulebook import Rulebook as Rules


@transaction.atomic
def create_rulebook(*, actor: User, name: str, start_from: Rules | None = None) -> Rulebook:
    rulebook = Rulebook.objects.create(name=name, created_by=actor)
    empty = Rules(name=name)
    rulebook.live_revision = Revision.objects.create(
        rulebook=rulebook,
        number=1,
        document=stored(empty),
        content_hash=content_hash(empty),
        author=actor,
        reason="The starting point: no checks.",
        state=State.LIVE,
    )
    rulebook.save()
    draft = Draft.objects.create(
        rulebook=rulebook,
        base=rulebook.live,
        document=stored((start_from or empty).replace(name=name)),
    )
    if start_from:
        draft.editors.add(actor)
    Membership.objects.create(rulebook=rulebook, user=actor, role=Role.AUTHOR)
    record(actor, "rulebook.created", rulebook.pk, name=name, hash=draft.content_hash)
    return rulebook


@transaction.atomic
def set_roles(*, actor: User, rulebook: Rulebook, user: User, roles: Collection[str]) -> None:
    require(actor, rulebook.locked(), Permission.MANAGE_PEOPLE)
    rulebook.memberships.filter(user=user).delete()
    Membership.objects.bulk_create(
        Membership(rulebook=rulebook, user=user, role=Role(role)) for role in set(roles)
    )
    record(actor, "roles.set", rulebook.pk, username=user.username, roles=sorted(map(str, roles)))


@transaction.atomic
def set_approvers_needed(*, actor: User, rulebook: Rulebook, count: int) -> None:
    """A revision already in review never needs fewer than it started with."""
    require(actor, rulebook.locked(), Permission.MANAGE_PEOPLE)
    if count < 1:
        raise RefusedError("A revision needs at least one approver.")
    Rulebook.objects.filter(pk=rulebook.pk).update(approvers_needed=count)
    record(actor, "approvers_needed.set", rulebook.pk, count=count)


@transaction.atomic
def create_revision(*, actor: User, rulebook: Rulebook, version: int, reason: str) -> Revision:
    rulebook = rulebook.locked()
    require(actor, rulebook, Permission.EDIT)
    draft = rulebook.draft
    check_version(draft, version)
    if obstacle := obstacle_to_submitting(rulebook):
        raise RefusedError(obstacle)
    if not reason.strip():
        raise RefusedError("Say why you are making this change.")
    revision = Revision.objects.create(
        rulebook=rulebook,
        number=rulebook.revisions.aggregate(last=Max("number"))["last"] + 1,
        document=stored(draft.pinned_rules),
        content_hash=draft.content_hash,
        author=actor,
        reason=reason,
        parent=draft.base,
        restored_from=draft.restored_from,
        state=State.IN_REVIEW,
    )
    revision.editors.add(actor, *draft.all_editors)
    names_in_revisions(rulebook.pk)  # Noted here, so that no live call has to.
    draft.base = revision
    draft.restored_from = None
    draft.version += 1
    draft.save()
    draft.editors.clear()
    draft.steps.all().delete()
    record(
        actor,
        "revision.submitted",
        rulebook.pk,
        revision=revision.number,
        hash=revision.content_hash,
    )
    return revision


def obstacle_to_submitting(rulebook: Rulebook) -> str:
    draft = rulebook.draft
    if draft.conflicts:
        return "Settle the draft’s conflicts with the live revision first."
    if draft.content_hash == rulebook.live.content_hash:
        if rulebook.live.is_starting_point:
            return "The draft is empty, so there is nothing to submit."
        return "The draft is the same as the live revision, so there is nothing to submit."
    in_review = rulebook.revisions.filter(state=State.IN_REVIEW)
    if twin := in_review.filter(content_hash=draft.content_hash).first():
        return f"This draft is already in review as revision {twin.number}."
    return ""
