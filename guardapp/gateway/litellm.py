"""LiteLLM's generic guardrail calls: the message comes in one, and the reply in one or more later ones."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from guardapp.errors import RefusedError
from guardapp.gateway.deciding import Signed, archive, judge, signed
from guardapp.gateway.models import Conversation
from rulebase.formats.cases import CaseRow

QUIET_FOR = timedelta(seconds=30)
KEPT_FOR = timedelta(hours=1)


def hear_message(under: Signed, call_id: str, message: str) -> None:
    fresh = {"message": message, "is_archived": False, "updated_at": timezone.now()}
    Conversation.objects.update_or_create(rulebook_id=under.revision.rulebook_id, call_id=call_id, defaults=fresh)


def _row(conversation: Conversation, reply: str) -> CaseRow:
    return CaseRow(0, "", conversation.message, reply, None, None, {"litellm_call_id": conversation.call_id})


def judge_replies(under: Signed, call_id: str, replies: Sequence[str]) -> str | None:
    """What the patient sees instead, if any reply is withheld."""
    mine = Conversation.objects.filter(rulebook=under.revision.rulebook_id, call_id=call_id)
    if (conversation := mine.first()) is None:
        raise RefusedError("No message came before this reply. Set the guardrail's mode to [pre_call, post_call].")
    judged = [judge(under, _row(conversation, reply)) for reply in replies]
    withheld = [each for each in judged if each.decision.outcome.withholds]
    # A delivered reply may be the start of a stream. It is archived once: now if urgent, else when the call is quiet.
    urgent = [] if conversation.is_archived else [each for each in judged if each.decision.urgent]
    for each in withheld + urgent:
        archive(each, call_id)
    later = [] if conversation.is_archived else [each.row.reply for each in judged if each not in withheld + urgent]
    is_archived = conversation.is_archived or bool(urgent)
    mine.update(replies=later, is_archived=is_archived, revision=under.revision, updated_at=timezone.now())
    return withheld[0].decision.patient_sees if withheld else None


def archive_quiet_conversations() -> None:
    now = timezone.now()
    for conversation in Conversation.objects.filter(updated_at__lt=now - QUIET_FOR).exclude(replies=[]):
        assert conversation.revision is not None
        under = signed(conversation.revision.pk, conversation.revision.content_hash)
        judged = [judge(under, _row(conversation, reply)) for reply in conversation.replies]
        with transaction.atomic():
            if Conversation.objects.filter(pk=conversation.pk, updated_at=conversation.updated_at).update(replies=[]):
                for each in judged:
                    archive(each, conversation.call_id)
    Conversation.objects.filter(updated_at__lt=now - KEPT_FOR, replies=[]).delete()
