"""Collecting LiteLLM's calls.

A stream repeats its reply as it grows, so a reply is archived only once its call is quiet.
"""

from collections.abc import Sequence

from django.db import transaction
from django.utils import timezone

from guardapp.archive.cases import lock_archive
from guardapp.authoring.models import Revision
from guardapp.gateway.conversations import row_of
from guardapp.gateway.litellm import QUIET_FOR
from guardapp.gateway.litellm_replies import replies_in
from guardapp.gateway.models import Conversation
from guardapp.gateway.pairing import continues, pair
from guardapp.shadowing.collecting import collect
from guardapp.shadowing.models import UncollectedReply


@transaction.atomic
def hear_replies(
    revision: Revision, call_id: str, texts: Sequence[str], trace_id: str = "", route: str = ""
) -> None:
    """A reply that could answer another patient's message is not collected."""
    if not texts:  # Only tool calls.
        return
    lock_archive(revision.rulebook_id)
    same_ids = Conversation.objects.filter(rulebook=revision.rulebook_id, call_id=call_id)
    if trace_id:
        same_ids = same_ids.filter(trace_id__in=[trace_id, ""])
    pairing = pair(list(same_ids.order_by("pk")), texts)
    own = pairing.own
    earlier = UncollectedReply.objects.filter(conversation=own)
    if not continues(own, texts):
        for finished in earlier:
            _collect(finished)
    earlier.delete()

    own.texts = list(texts)
    own.is_answered = own.is_answered or pairing.is_new_reply
    own.pairing_unsure = own.pairing_unsure or bool(pairing.rivals)
    own.updated_at = timezone.now()
    own.save(force_update=True)
    if not own.pairing_unsure:
        UncollectedReply.objects.create(
            conversation=own, revision=revision, route=route, heard_at=own.updated_at
        )
    if not same_ids.filter(is_open=True, is_answered=False).exists():
        same_ids.update(is_open=False)


def collect_quiet_replies() -> None:
    quiet = UncollectedReply.objects.filter(heard_at__lt=timezone.now() - QUIET_FOR)
    for pk, rulebook in list(quiet.order_by("pk").values_list("pk", "revision__rulebook")):
        with transaction.atomic():
            lock_archive(rulebook)
            if reply := quiet.filter(pk=pk).first():
                _collect(reply)
                reply.delete()


def collect_session(rulebook: int, session: str) -> None:
    """Its next message has come, and may be decided, so its replies are archived first."""
    waiting = UncollectedReply.objects.filter(
        conversation__rulebook=rulebook, conversation__session=session
    )
    if not waiting.exists():
        return
    with transaction.atomic():
        lock_archive(rulebook)
        for reply in waiting.order_by("pk"):
            _collect(reply)
            reply.delete()


def _collect(reply: UncollectedReply) -> None:
    conversation = reply.conversation
    if conversation.updated_at > reply.heard_at:
        return  # A revision went live in mid-stream, and has decided the rest.
    for text in replies_in(conversation.texts, reply.route).likely:
        collect(reply.revision, row_of(conversation, text), f"conversation {conversation.pk}")
