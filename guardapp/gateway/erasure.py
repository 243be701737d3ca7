"""Erasing the gateway's own copies of a case's text."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from guardapp.archive.cases import lock_archive
from guardapp.archive.erased import originals_of
from guardapp.archive.marks import Sighting
from guardapp.archive.models import Case, ErasedText
from guardapp.gateway.conversations import CALL_COLUMN, archive_kept, row_of
from guardapp.gateway.models import Conversation, LiveDecision
from guardapp.gateway.turns.calls import latest_turn_of


def erase_copies(cases: Sequence[Case], was_requested: bool = False, **_: Any) -> None:
    for rulebook in {case.rulebook_id for case in cases}:
        positions = [case.position for case in cases if case.rulebook_id == rulebook]
        queued = LiveDecision.objects.filter(rulebook=rulebook, needs_clinician=True)
        queued.filter(position__in=positions).update(replacement="")

    # By call as well as by words, since another patient may have written the same and not be
    # archived yet.
    for case in cases:
        if CALL_COLUMN not in case.columns:
            continue
        same_id = Conversation.objects.filter(
            rulebook=case.rulebook_id, call_id=case.columns[CALL_COLUMN]
        )
        copies = same_id.filter(pk__in=[each.pk for each in same_id if _is_of(case, each)])
        if copies.filter(is_open=True).exists():
            # Its reply may yet come, and must find no other message to be judged with.
            same_id.update(is_open=False)
        copies.delete()
    if was_requested:
        calls = Conversation.objects.filter(rulebook__in={case.rulebook_id for case in cases})
        # Each later call of a session holds this turn in its history.
        sessions = {case.conversation for case in cases if case.conversation}
        for later in calls.filter(session__in=sessions).order_by("pk"):
            _forget(later)
        forget_erased_conversations(calls)


def _is_of(case: Case, conversation: Conversation) -> bool:
    """Under rules that remember, the case has only the latest of the patient's turns."""
    latest = latest_turn_of(row_of(conversation, ""))
    return case.message in (conversation.message, latest.message)


def forget_erased_conversations(conversations: QuerySet[Conversation]) -> None:
    """Deletes those that repeat an erased exchange.

    Their decisions are archived first, with no text.
    """
    rulebooks = set(conversations.values_list("rulebook", flat=True))
    for rulebook in sorted(rulebooks):
        if not ErasedText.objects.filter(rulebook=rulebook, was_requested=True).exists():
            continue
        heard = list(conversations.filter(rulebook=rulebook))
        originals = originals_of(rulebook, [_sighting_of(each) for each in heard])
        for conversation, original in zip(heard, originals, strict=True):
            if original:
                _forget(conversation)


def _sighting_of(conversation: Conversation) -> Sighting:
    row = row_of(conversation, "".join(conversation.texts))
    history = [turn.text for turn in row.turns]
    return Sighting(
        [row.message, row.reply, *history, *conversation.texts, *conversation.replies],
        call=conversation.call_id,
    )


@transaction.atomic
def _forget(conversation: Conversation) -> None:
    lock_archive(conversation.rulebook_id)
    same_id = Conversation.objects.filter(
        rulebook=conversation.rulebook_id, call_id=conversation.call_id
    )
    if current := same_id.filter(pk=conversation.pk).first():
        archive_kept(current)
        if current.is_open:
            same_id.update(is_open=False)
        current.delete()
