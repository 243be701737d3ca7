"""Placing a turn whose caller names its conversation.

The archive says what came before. A history that comes with the call adds only what is missing
there, so the client may shorten it.
"""

from collections import Counter

from django.db import connection
from django.db.models import QuerySet

from guardapp.archive.cases import short_hash
from guardapp.archive.marks import mark_of, paragraphs_of
from guardapp.archive.models import Case, ImportState
from guardapp.gateway.models import LiveDecision, TurnRecord, record_at
from guardapp.gateway.turns.calls import EarlierTurn, TurnCall, hash_of
from guardapp.gateway.turns.places import Place

_LATEST_TURN = (
    "SELECT c.position FROM archive_case c LEFT JOIN archive_import i ON i.id = c.source_id "
    "WHERE c.rulebook_id = %s AND c.conversation = %s "
    f"AND (i.state IS NULL OR i.state <> '{ImportState.WITHDRAWN.value}') "
    "ORDER BY c.position DESC LIMIT 1"
)


def _turns_of(rulebook: int, conversation: str) -> QuerySet[Case]:
    turns = Case.objects.filter(rulebook=rulebook, conversation=conversation)
    return turns.exclude(source__state=ImportState.WITHDRAWN)


def latest_turn(rulebook: int, conversation: str) -> int | None:
    """The position of the last of `_turns_of`. In SQL, since it is asked while other calls wait."""
    with connection.cursor() as cursor:
        cursor.execute(_LATEST_TURN, [rulebook, conversation])
        row = cursor.fetchone()
    return int(row[0]) if row else None


def session_key(session: str) -> str:
    """The `awaited_as` of a LiteLLM call that keeps a reply of this conversation."""
    return short_hash("session", session)


def is_next_turn(call: TurnCall, previous: int | None, revision: int) -> bool:
    """Whether the conversation ends at `previous`, whose record holds this revision's memory.

    It does not end there if a LiteLLM call still keeps a later reply.
    """
    rulebook, conversation = call.rulebook, call.row.conversation
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT ({_LATEST_TURN}), "
            "(SELECT revision_id FROM gateway_turnrecord "
            "WHERE rulebook_id = %s AND position = %s), "
            "EXISTS (SELECT 1 FROM gateway_conversation "
            "WHERE rulebook_id = %s AND awaited_as = %s)",
            [rulebook, conversation, rulebook, previous, rulebook, session_key(conversation)],
        )
        latest, remembered_under, has_kept_reply = cursor.fetchone()
    has_memory = previous is None or remembered_under == revision
    return latest == previous and has_memory and not has_kept_reply


def place_by_id(call: TurnCall, own_start: int | None = None) -> Place:
    """`own_start` is the position of an archived start of this same reply, if it is a stream."""
    latest = latest_turn(call.rulebook, call.row.conversation)
    if latest is None:
        return Place(None, call.history)
    if not call.came_as_turns:
        return Place(latest)
    record = record_at(call.rulebook, latest)
    if record and latest == own_start:
        return Place(record.previous)
    if record and _ends_with(call, record):
        return Place(latest)
    if record and _is_another_reply_to(record, call):
        return Place(record.previous)
    if not call.history:
        return Place(latest)
    if record and (chosen := _reply_chosen_instead_of(record, call)):
        return Place(chosen.position)
    return Place(latest, _never_archived(call))


def _ends_with(call: TurnCall, record: TurnRecord) -> bool:
    if not call.history:
        return False
    last = call.history[-1]
    return (last.said, last.shown) == (record.said, record.shown)


def _is_another_reply_to(latest: TurnRecord, call: TurnCall) -> bool:
    """Whether the client has dropped the latest reply, and had the same message answered again.

    A reply that a clinician may yet release stays in the conversation. So does a turn whose
    supplied facts, which memory rests on, are not sent again.
    """
    if latest.said != hash_of(call.row.message):
        return False
    if latest.previous is None:
        has_same_history = not call.history and latest.shown != hash_of(call.row.reply)
    else:
        before = record_at(call.rulebook, latest.previous)
        has_same_history = before is not None and _ends_with(call, before)
    if not has_same_history:
        return False
    same_turn = {"rulebook": call.rulebook, "position": latest.position}
    if latest.rests_on_supplied_facts and Case.objects.get(**same_turn).columns != call.row.columns:
        return False
    decision = LiveDecision.objects.filter(**same_turn).first()
    return decision is not None and not decision.can_be_released


def _reply_chosen_instead_of(latest: TurnRecord, call: TurnCall) -> TurnRecord | None:
    """Of several replies to the latest message, the history shows the one that the client kept."""
    last = call.history[-1]
    if last.said != latest.said:
        return None
    replies = _turns_of(call.rulebook, call.row.conversation).filter(previous=latest.previous)
    same = TurnRecord.objects.filter(rulebook=call.rulebook, said=last.said, shown=last.shown)
    return same.filter(position__in=replies.values("position")).order_by("position").last()


def _never_archived(call: TurnCall) -> tuple[EarlierTurn, ...]:
    """Going by the patient's words, and not by their order, which the archive may not share."""
    turns = _turns_of(call.rulebook, call.row.conversation)
    archived = Counter[str]()
    for message, erased_marks in turns.values_list("message", "erased_text__message"):
        archived.update(erased_marks or _marks_of(message))
    unseen = []
    for turn in call.history:
        marks = Counter(_marks_of(turn.chat.message))
        if not all(archived[mark] >= times for mark, times in marks.items()):
            unseen.append(turn)
        archived.subtract(marks)
    return tuple(unseen)


def _marks_of(message: str) -> list[str]:
    """As erasure leaves them, so that an erased turn is known again."""
    return [mark_of(paragraph) for paragraph in paragraphs_of(message)] or [""]
