import secrets

from django.db import transaction
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.archive.cases import lock_archive
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from guardapp.gateway.claims import holder_of, locked_while_waiting, require_may_work_on
from guardapp.gateway.conversations import archive_session
from guardapp.gateway.models import ApiKey, LiveDecision, Resolution
from guardapp.gateway.signals import reply_resolved
from guardapp.gateway.turns.records import outdate_memory
from guardapp.rating.actions import label_from_queue


@transaction.atomic
def create_key(*, actor: User, rulebook: Rulebook, name: str) -> str:
    """Returns the secret, which is not stored and cannot be shown again."""
    require(actor, rulebook, Permission.ADMINISTER)
    secret = f"gk_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        rulebook=rulebook, name=name, prefix=secret[:9], hash=ApiKey.hash_of(secret)
    )
    record(actor, "key.created", rulebook.pk, key=key.pk, prefix=key.prefix)
    return secret


@transaction.atomic
def revoke_key(*, actor: User, key: ApiKey) -> None:
    require(actor, key.rulebook, Permission.ADMINISTER)
    ApiKey.objects.filter(pk=key.pk, revoked_at=None).update(revoked_at=timezone.now())
    record(actor, "key.revoked", key.rulebook_id, key=key.pk, prefix=key.prefix)


@transaction.atomic
def resolve(
    *,
    actor: User,
    decision: LiveDecision,
    resolution: Resolution,
    replacement: str = "",
    label: str = "",
) -> None:
    """`label` is the outcome that the reply should have had, if it is to be kept as a label."""
    rulebook = decision.rulebook
    require_may_work_on(actor, decision)
    if resolution is Resolution.RELEASED:
        _outdate_conversation(decision)
    # Locked, so that an erasure either comes first or finds the replacement.
    case = rulebook.cases.select_for_update().get(position=decision.position)
    if case.erased_at and resolution is not Resolution.UPHELD:
        raise RefusedError(
            "This case’s text has been erased, so its reply cannot be released or replaced."
        )
    if resolution is Resolution.RELEASED and not decision.can_be_released:
        raise RefusedError("Only an escalated reply can be released.")
    if resolution is Resolution.REPLACED and not replacement.strip():
        raise RefusedError("Write the reply that the patient should get.")
    decision = locked_while_waiting(decision)
    holder = holder_of(decision)
    if holder and holder != actor:
        raise RefusedError(f"{holder} has claimed this reply. Take it over before you resolve it.")
    decision.resolution = resolution.value
    decision.replacement = replacement if resolution is Resolution.REPLACED else ""
    decision.resolved_by = actor
    decision.resolved_at = timezone.now()
    decision.save(update_fields=["resolution", "replacement", "resolved_by", "resolved_at"])
    if label:
        require(actor, rulebook, Permission.LABEL)
        label_from_queue(
            actor=actor, case=case, answer=label, reason=f"The live reply was {resolution}."
        )
    reply_resolved.send(LiveDecision, decision=decision)
    record(
        actor, "reply.resolved", rulebook.pk, case=decision.position + 1, resolution=str(resolution)
    )


def _outdate_conversation(decision: LiveDecision) -> None:
    """Under the archive's lock, so that a turn in flight sees the release or is outdated by it.

    That lock is taken before the case's, as erasure takes them.
    """
    rulebook = decision.rulebook_id
    case = decision.rulebook.cases.filter(position=decision.position)
    if conversation := case.values_list("conversation", flat=True).get():
        lock_archive(rulebook)
        archive_session(rulebook, conversation)
        outdate_memory(rulebook, conversation, decision.position)
