"""A LiteLLM call's cases.

A delivered reply waits in its conversation, with its decision, until it stops growing or the
next turn of its chat comes.
"""

from collections.abc import Collection, Iterable
from typing import Any, NamedTuple

from django.core import serializers
from django.db import connection, transaction
from django.db.models import Model

from guardapp.archive.cases import lock_archive
from guardapp.archive.marks import CALL_COLUMN as CALL_COLUMN
from guardapp.gateway.deciding import archive_as_decided, decision_of, judge, signed
from guardapp.gateway.models import Conversation, LiveDecision, TurnRecord
from guardapp.gateway.retries import request_of
from guardapp.gateway.turns.by_id import session_key
from guardapp.gateway.turns.calls import TurnCall, hash_of, latest_turn_of
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import Chat, chat_with_reply, turns_from_data


class Decided(NamedTuple):
    """Neither is stored yet."""

    decision: LiveDecision
    record: TurnRecord | None = None  # under rules that remember


def row_of(conversation: Conversation, reply: str) -> CaseRow:
    chat = Chat(conversation.message, reply, ())
    if conversation.turns:
        chat = chat_with_reply(turns_from_data(conversation.turns), reply)
    columns = {CALL_COLUMN: conversation.call_id}
    row = CaseRow(0, "", chat.message, chat.reply, None, None, columns, chat.turns)
    row.conversation = conversation.session
    return row


def archive_reply(conversation: Conversation, reply: str, decided: Decided) -> None:
    decision, record = decided
    decision.call_id = conversation.call_id
    decision.can_be_fetched = conversation.can_be_fetched
    sent = row_of(conversation, reply)
    request = request_of(conversation.rulebook_id, sent, f"conversation {conversation.pk}")
    row = latest_turn_of(sent) if record else sent
    conversation.last_position = archive_as_decided(decision, row, request, record).position


def keep(conversation: Conversation, delivered: dict[str, Decided]) -> None:
    """Takes the place of whatever the conversation kept before. The caller saves it."""
    records = [each.record for each in delivered.values() if each.record]
    conversation.replies = list(delivered)
    conversation.decisions = _as_data(each.decision for each in delivered.values())
    conversation.records = _as_data(records)
    if delivered and conversation.session:
        conversation.awaited_as = session_key(conversation.session)
    elif len(records) == 1:
        conversation.awaited_as = records[0].shown
    else:
        # Which of several choices the next history will show is not known.
        conversation.awaited_as = records[0].said if records else ""


def _as_data(rows: Iterable[Model]) -> list[str]:
    return [serializers.serialize("json", [row]) for row in rows]


def _from_data(data: Iterable[str]) -> list[Any]:
    return [next(serializers.deserialize("json", each)).object for each in data]


def kept(conversation: Conversation) -> dict[str, LiveDecision]:
    if conversation.replies and not conversation.decisions:
        return _decided_again(conversation)
    return dict(zip(conversation.replies, _from_data(conversation.decisions), strict=True))


def _decided_again(conversation: Conversation) -> dict[str, LiveDecision]:
    """The first release kept a conversation's replies and revision, but not its decisions."""
    assert conversation.revision is not None
    under = signed(conversation.revision.pk, conversation.revision.content_hash)
    return {
        reply: decision_of(judge(under, row_of(conversation, reply)))
        for reply in conversation.replies
    }


def archive_kept(conversation: Conversation) -> None:
    """The caller holds the archive's lock, and saves the conversation."""
    records = dict(zip(conversation.replies, _from_data(conversation.records), strict=False))
    for reply, decision in kept(conversation).items():
        archive_reply(conversation, reply, Decided(decision, records.get(reply)))
    keep(conversation, {})


def archive_and_save(conversation: Conversation) -> None:
    """The caller holds the archive's lock."""
    archive_kept(conversation)
    changed = ["replies", "decisions", "records", "awaited_as", "last_position"]
    conversation.save(update_fields=changed)


def archive_turns_before(call: TurnCall, own: Conversation | None = None) -> None:
    """Archives the kept replies that this turn may follow, since it must come after them."""
    if call.row.conversation:
        archive_session(call.rulebook, call.row.conversation, own)
        return
    keys = {key for turn in call.history for key in (turn.said, turn.shown)}
    if call.greeting:
        keys.add(hash_of(call.greeting))
    _archive_awaited(call.rulebook, keys, own)


def archive_session(rulebook: int, session: str, own: Conversation | None = None) -> None:
    """Archives what the session's calls have kept, but for `own`."""
    _archive_awaited(rulebook, [session_key(session)], own)


def _archive_awaited(rulebook: int, keys: Collection[str], own: Conversation | None) -> None:
    if not _is_any_awaited(rulebook, keys, own):
        return
    awaited = Conversation.objects.filter(rulebook=rulebook, awaited_as__in=keys)
    if own:
        awaited = awaited.exclude(pk=own.pk)
    with transaction.atomic():
        lock_archive(rulebook)
        # Sorted here, since SQLite would walk all the rulebook's calls in order rather than use
        # the index.
        for conversation in sorted(awaited, key=lambda each: each.pk):
            archive_and_save(conversation)


def _is_any_awaited(rulebook: int, keys: Collection[str], own: Conversation | None) -> bool:
    """In SQL, since every turn asks and the answer is seldom yes."""
    if not keys:
        return False
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT id FROM {Conversation._meta.db_table} "
            f"WHERE rulebook_id = %s AND awaited_as IN ({', '.join(['%s'] * len(keys))}) LIMIT 2",
            [rulebook, *keys],
        )
        return any(own is None or found != own.pk for (found,) in cursor.fetchall())
