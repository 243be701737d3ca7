"""Answering a call that brings a message and its reply together."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace

from django.db import transaction

from extraction.facts.short_answers import opens_with_yes_or_maybe
from guardapp.archive.cases import lock_archive
from guardapp.archive.models import Case
from guardapp.gateway.conversations import archive_turns_before
from guardapp.gateway.deciding import Judged, Signed, archive_as_decided, decision_of, judge
from guardapp.gateway.history import what_happened
from guardapp.gateway.models import LiveDecision
from guardapp.gateway.recording import OvertakenError, first_answer
from guardapp.gateway.retries import Request, request_of
from guardapp.gateway.turns.by_id import latest_turn
from guardapp.gateway.turns.calls import TurnCall
from guardapp.gateway.turns.judging import TurnInFlight
from guardapp.gateway.turns.lost import drop_notes
from guardapp.gateway.turns.records import record_of
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import Turn, chat_with_reply


def answer(
    under: Signed, row: CaseRow, key: str = "", came_as_turns: bool = False, words: str = ""
) -> LiveDecision:
    """Decides the exchange and stores it once. A retry gets the first answer.

    `key` tells apart calls with no id. `words` is what a failure of this call would be noted by.
    """
    rulebook = under.revision.rulebook_id
    rules = under.evaluator.rulebook
    request = request_of(rulebook, row, key, under.revision.pk)
    if rules.remembered:
        call = TurnCall.of(rulebook, rules, row, came_as_turns, words)
        stored = _answer_turn(under, call, request)
    else:
        stored = archive_as_decided(decision_of(judge(under, row)), row, request)
    if words:
        drop_notes(rulebook, row.conversation, [words])
    return stored


def _answer_turn(under: Signed, call: TurnCall, request: Request) -> LiveDecision:
    # Before the turn is placed, which for a retry could be past the limit on length.
    if first := first_answer(request):
        return first
    archive_turns_before(call)
    turn = TurnInFlight(under, _with_question_before(call))
    if judged := turn.judge_ahead():
        with suppress(OvertakenError):
            return _archive_turn(judged, request, turn.still_holds)
    with transaction.atomic():
        lock_archive(call.rulebook)
        if first := first_answer(request):
            return first
        archive_turns_before(call)
        stored = _archive_turn(turn.judge(), request)
    turn.drop_notes()
    return stored


def _archive_turn(
    judged: Judged, request: Request, still_holds: Callable[[], bool] | None = None
) -> LiveDecision:
    decision = decision_of(judged)
    record = record_of(judged, decision)
    return archive_as_decided(decision, judged.row, request, record, still_holds)


def _with_question_before(call: TurnCall) -> TurnCall:
    """A yes or a maybe says nothing without its question, which came in the call before."""
    row = call.row
    if call.came_as_turns or not row.conversation or not opens_with_yes_or_maybe(row.message):
        return call
    latest = latest_turn(call.rulebook, row.conversation)
    question = "" if latest is None else _shown_at(call.rulebook, latest)
    if not question:
        return call
    turns = [Turn("assistant", question), Turn("patient", row.message)]
    return replace(call, row=replace(row, turns=chat_with_reply(turns, row.reply).turns))


def _shown_at(rulebook: int, position: int) -> str:
    decision = LiveDecision.objects.filter(rulebook=rulebook, position=position).first()
    if decision and decision.replacement:
        return decision.replacement
    if decision and not decision.reached_patient:
        return what_happened(decision).shown_instead or ""
    return Case.objects.get(rulebook=rulebook, position=position).reply
