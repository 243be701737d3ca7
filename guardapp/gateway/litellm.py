"""LiteLLM's generic guardrail calls.

The message comes in one call, and the reply in one or more later ones.

Conversations change only under the archive's lock, so calls that share an id take turns.
"""

from collections.abc import Callable, Sequence
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from guardapp.archive.cases import lock_archive
from guardapp.gateway.conversations import (
    Decided,
    archive_and_save,
    archive_kept,
    archive_reply,
    keep,
)
from guardapp.gateway.deciding import Judged, Signed, decision_of
from guardapp.gateway.erasure import forget_erased_conversations
from guardapp.gateway.litellm_judging import judge_for
from guardapp.gateway.litellm_replies import Replies, replies_in
from guardapp.gateway.models import Conversation, decisions_of_call
from guardapp.gateway.pairing import Pairing, continues, pair
from guardapp.gateway.turns.records import record_of
from rulebase.formats.cases.chats import Turns

QUIET_FOR = timedelta(seconds=30)
KEPT_FOR = timedelta(hours=1)
_WATCHED_FOR = timedelta(minutes=5)

Judge = Callable[[Conversation, str], Judged]


@transaction.atomic
def hear_message(
    rulebook: int,
    call_id: str,
    message: str,
    trace_id: str = "",
    turns: Turns = (),
    session: str = "",
) -> None:
    lock_archive(rulebook)
    # An id that names two calls could fetch one patient the answer that was written for another.
    earlier_uses = decisions_of_call(rulebook, call_id).update(can_be_fetched=False)
    same_ids = Conversation.objects.filter(rulebook=rulebook, call_id=call_id)
    earlier_uses += same_ids.update(can_be_fetched=False)
    fits_an_address = "/" not in call_id  # A slash would end the id there.
    Conversation.objects.create(
        rulebook_id=rulebook,
        call_id=call_id,
        trace_id=trace_id,
        session=session,
        message=message,
        turns=turns,
        can_be_fetched=fits_an_address and not earlier_uses,
    )


def judge_replies(
    under: Signed, call_id: str, replies: Sequence[str], trace_id: str = "", route: str = ""
) -> str | None:
    """What the patient sees instead, if the call is blocked. `replies` are LiteLLM's `texts`."""
    if not replies:  # Only tool calls, which are not checked.
        return None
    rulebook = under.revision.rulebook_id
    texts = list(replies)
    same_ids = Conversation.objects.filter(rulebook=rulebook, call_id=call_id).order_by("pk")
    if trace_id:
        same_ids = same_ids.filter(trace_id__in=[trace_id, ""])
    found = replies_in(texts, route)
    judge = judge_for(under)

    # Reading may be slow, so it is done and remembered before the lock is taken.
    heard = list(same_ids)
    pairing = pair(heard, texts)
    judge.make_way_for(pairing.own)
    for conversation in (pairing.own, *pairing.rivals):
        for reply in (*found.likely, *found.possible):
            judge.read(conversation, reply)

    with transaction.atomic():
        lock_archive(rulebook)
        # A message that came since cannot be this reply's.
        pairing = pair(list(same_ids.filter(pk__lte=heard[-1].pk)), texts)
        if judge.has_passed(pairing, texts):
            return None
        judge.make_way_for(pairing.own)
        instead = _record(pairing, texts, _cases_in(pairing, found, judge.judged))
        # Until every overlapping call has had a reply, any of them may be the one that is still
        # waiting.
        if not same_ids.filter(is_open=True, is_answered=False).exists():
            same_ids.update(is_open=False)
    judge.finish(pairing.own)
    return instead


def _concerns(judged: Judged) -> set[str]:
    concerns = {
        "withheld": judged.decision.outcome.withholds,
        "urgent": judged.decision.urgent,
        "unread": judged.critical_unread,
        "queued": judged.needs_clinician,
    }
    return {name for name, applies in concerns.items() if applies}


def _cases_in(
    pairing: Pairing, found: Replies, judged: Judge
) -> list[tuple[Conversation, str, Judged]]:
    """The likeliest exchanges, and any other possible one that raises a further concern."""
    cases = []
    for conversation in (pairing.own, *pairing.rivals):
        raised: set[str] = set()
        for reply in (*found.likely, *found.possible):
            each = judged(conversation, reply)
            concerns = _concerns(each)
            is_likely = reply in found.likely
            is_likeliest = is_likely and conversation is pairing.own
            if is_likeliest or (is_likely and concerns) or concerns - raised:
                cases.append((conversation, reply, each))
            raised |= concerns
    return cases


def _shown_instead(judged: Sequence[Judged]) -> str | None:
    """An urgent case's text comes first, since it may tell the patient to call for help."""
    withheld = [each.decision for each in judged if each.decision.outcome.withholds]
    if not withheld:
        return None
    for decision in withheld:
        if decision.urgent:
            return decision.patient_sees
    return withheld[0].patient_sees


def _record(
    pairing: Pairing, texts: list[str], cases: Sequence[tuple[Conversation, str, Judged]]
) -> str | None:
    own = pairing.own
    instead = _shown_instead([judged for _, _, judged in cases])
    is_growing = continues(own, texts) and not own.was_withheld
    if not is_growing:
        archive_kept(own)
    urgent_is_queued = is_growing and own.is_archived
    own.pairing_unsure = own.pairing_unsure or bool(pairing.rivals)

    delivered = {}
    for conversation, reply, judged in cases:
        decision = decision_of(judged, instead)
        decision.pairing_unsure = own.pairing_unsure
        decision.partly_sent = is_growing and instead is not None
        decided = Decided(decision, record_of(judged, decision, instead))
        if instead is not None or conversation is not own:
            archive_reply(conversation, reply, decided)
        elif decision.urgent and not urgent_is_queued:
            archive_reply(own, reply, decided)
            own.is_archived = True
        else:
            decision.needs_clinician = decision.needs_clinician and not decision.urgent
            delivered[reply] = decided

    keep(own, delivered)
    own.texts = texts
    own.is_answered = own.is_answered or pairing.is_new_reply
    own.was_withheld = instead is not None
    own.updated_at = timezone.now()
    own.save(force_update=True)
    return instead


def archive_quiet_conversations() -> None:
    now = timezone.now()
    quiet = Conversation.objects.filter(updated_at__lt=now - QUIET_FOR).exclude(replies=[])
    for pk, rulebook in list(quiet.order_by("pk").values_list("pk", "rulebook")):
        with transaction.atomic():
            lock_archive(rulebook)
            if conversation := quiet.filter(pk=pk).first():
                archive_and_save(conversation)
    Conversation.objects.filter(updated_at__lt=now - KEPT_FOR, replies=[]).delete()
    # A retry's message had to be kept to judge its reply, even if it had been erased.
    lately = (now - _WATCHED_FOR, now - QUIET_FOR)
    answered = Conversation.objects.filter(updated_at__range=lately).exclude(texts=[])
    forget_erased_conversations(answered)
