"""The decision API."""

import logging
import time
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.db import Error as DatabaseFault
from django.http import Http404, HttpRequest, HttpResponse
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import APIKeyHeader

from guardapp.archive.models import Case
from guardapp.authoring.models import Revision
from guardapp.exact_json import read_json
from guardapp.gateway import litellm
from guardapp.gateway.answering import answer
from guardapp.gateway.deciding import NothingSignedError, Signed, signed
from guardapp.gateway.fetching import fetch_decision
from guardapp.gateway.litellm_replies import ROUTE_HEADER
from guardapp.gateway.models import Grant, Resolution, grant_of
from guardapp.gateway.turns.calls import TooManyTurnsError
from guardapp.pages.gateway.bodies import read_body
from guardapp.pages.gateway.failed_calls import note_accepted, note_failure, secret_in
from guardapp.pages.gateway.refusals import LITELLM_PATH, Blocked
from guardapp.pages.gateway.rows import row_of, turns_in, words_of_exchange
from guardapp.pages.gateway.schemas import (
    Answer,
    Collected,
    Exchange,
    GuardrailAnswer,
    GuardrailCall,
    Refusal,
    Resolved,
)
from guardapp.pages.gateway.unguarded import NOT_ACCEPTED, Unguarded
from guardapp.pages.reconnecting import drop_connection
from guardapp.room import NoRoomError
from guardapp.shadowing.collecting import collect, collector_of
from guardapp.shadowing.collecting_chats import collect_session, hear_replies
from guardapp.waiting import waiting_as_call
from rulebase.errors import InputError
from rulebase.formats.cases.chats import chat_of
from rulebase.outcomes import Outcome

CALLS_A_MINUTE = 60_000
logger = logging.getLogger(__name__)


class _ExactParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return read_json(request.body.decode())


class _Key(APIKeyHeader):
    param_name = "x-api-key"

    def authenticate(self, request: HttpRequest, key: str | None) -> Grant | None:
        secret = secret_in(request)
        grant = grant_of(secret)
        if grant:
            note_accepted(secret, grant.rulebook)
            window = f"calls:{grant.key}:{int(time.time() // 60)}"
            if not cache.add(window, 1, 120) and cache.incr(window) > CALLS_A_MINUTE:
                raise HttpError(
                    429, f"This key has made more than {CALLS_A_MINUTE:,} calls this minute."
                )
            read_body(request)
        return grant


api = NinjaAPI(
    title="Guardapp gateway",
    version="1",
    auth=_Key(),
    parser=_ExactParser(),
    openapi_url="/api/v1/openapi.json",
    docs_url=None,
)
_REFUSALS = dict.fromkeys((400, 401, 403, 409, 413, 422, 429, 503), Refusal)


def _live(request: Any) -> Signed:
    return signed(request.auth.revision, request.auth.content_hash)


def _collector(request: Any) -> Revision:
    """With nothing signed, a call is refused unless someone has started a trial."""
    if (revision := collector_of(request.auth.rulebook)) is None:
        raise NothingSignedError
    return revision


@api.post(
    "/api/v1/decide",
    response={200: Answer, 202: Collected, **_REFUSALS},
    summary="Decide an exchange",
)
def decide(request: HttpRequest, exchange: Exchange) -> HttpResponse:
    """Decides under the live revision, and adds the case to the archive once."""
    try:
        under = _live(request)
    except NothingSignedError:
        return _collect_exchange(request, exchange)
    with waiting_as_call(under.revision.rulebook_id):
        stored = answer(
            under,
            row_of(exchange, under),
            key=request.headers.get("Idempotency-Key", ""),
            came_as_turns=bool(exchange.messages),
            words=words_of_exchange(exchange) if exchange.conversation else "",
        )
    return HttpResponse(stored.answer, content_type="application/json")


def _collect_exchange(request: HttpRequest, exchange: Exchange) -> HttpResponse:
    """The call is held to the facts of the revision in trial, as it will be once that is live."""
    revision = _collector(request)
    row = row_of(exchange, signed(revision.pk, revision.content_hash))
    key = request.headers.get("Idempotency-Key", "")
    collected = collect(revision, row, key, was_refused=not exchange.accept_unguarded)
    if exchange.accept_unguarded:
        return Unguarded(case=collected.position + 1)
    return Blocked(request, 503, NOT_ACCEPTED, was_collected=True)


@api.get(
    "/api/v1/decisions/{decision}",
    response={200: Resolved, **dict.fromkeys((401, 404, 409), Refusal)},
    summary="Fetch a resolution",
    description=(
        "Says what a clinician made of an escalated or flagged reply. "
        "Give its decision id, or LiteLLM's call id."
    ),
)
def resolution(request: Any, decision: str) -> Resolved:
    stored = fetch_decision(request.auth.rulebook, decision)
    if stored is None:
        raise Http404
    is_released = stored.resolution == Resolution.RELEASED
    reply = None
    is_erased = stored.replacement_erased
    if is_released and stored.call_id:
        case = Case.objects.get(rulebook=stored.rulebook_id, position=stored.position)
        reply = case.reply or None
        is_erased = case.erased_at is not None
    return Resolved(
        outcome=Outcome(stored.outcome),
        status=stored.resolution or ("waiting" if stored.needs_clinician else "not_queued"),
        deliver=stored.may_be_sent and not is_erased,
        replacement=stored.replacement or None,
        resolved_at=stored.resolved_at,
        reply=reply,
        erased=is_erased,
    )


@api.post(LITELLM_PATH, response=GuardrailAnswer, summary="LiteLLM's generic guardrail")
def guardrail(request: HttpRequest, call: GuardrailCall) -> GuardrailAnswer:
    """Always answers 200, since LiteLLM can be set to let a reply through on any other status."""
    try:
        under = _live(request)
    except NothingSignedError:
        return _collect_call(request, call)
    if call.input_type == "request":
        return _hear_message(under.revision, call)
    with waiting_as_call(under.revision.rulebook_id):
        instead = litellm.judge_replies(under, *_reply_in(call))
    return GuardrailAnswer(action="NONE" if instead is None else "BLOCKED", blocked_reason=instead)


def _collect_call(request: HttpRequest, call: GuardrailCall) -> GuardrailAnswer:
    """LiteLLM has no answer for "not checked", so its own settings must ask for this."""
    revision = _collector(request)
    if not call.accepts_unguarded:
        raise HttpError(503, NOT_ACCEPTED)
    if call.input_type == "request":
        return _hear_message(revision, call)
    hear_replies(revision, *_reply_in(call))
    return GuardrailAnswer(action="NONE", blocked_reason=None)


def _hear_message(revision: Revision, call: GuardrailCall) -> GuardrailAnswer:
    turns = turns_in(call)
    if call.session:
        collect_session(revision.rulebook_id, call.session)
    litellm.hear_message(
        revision.rulebook_id,
        call.litellm_call_id,
        chat_of(turns).message,
        call.litellm_trace_id or "",
        turns,
        call.session,
    )
    return GuardrailAnswer(action="NONE", blocked_reason=None)


def _reply_in(call: GuardrailCall) -> tuple[str, list[str], str, str]:
    """The call's id, its texts, its trace id and its route."""
    route = (call.request_headers or {}).get(ROUTE_HEADER, "")
    return call.litellm_call_id, call.texts or [], call.litellm_trace_id or "", route


def _cause(request: HttpRequest, error: Exception) -> tuple[int, str]:
    match error:
        case AuthenticationError():
            return 401, "Send a key that has not been revoked, in the x-api-key header."
        case ValidationError():
            return 422, "; ".join(
                f"{'.'.join(map(str, each['loc'][2:]))}: {each['msg']}"
                for each in error.errors[:10]
            )
        case HttpError():
            return error.status_code, str(error)
        case Http404():
            return 404, "This key's rulebook has no such decision."
        case NothingSignedError():
            return 503, "No revision of this rulebook has been approved yet."
        case TooManyTurnsError():
            return 413, str(error)
        case InputError() if not isinstance(error, NoRoomError):
            return 409, str(error)
    logger.error("the gateway failed", exc_info=error)
    note_failure(request)
    if isinstance(error, DatabaseFault):
        drop_connection()
    return 503, "The decision could not be made or stored."


def _fail_closed(request: HttpRequest, error: Any) -> HttpResponse:
    return Blocked(request, *_cause(request, error))


for _kind in (Exception, Http404, HttpError, ValidationError, AuthenticationError):
    api.add_exception_handler(_kind, _fail_closed)


def api_urls() -> Any:
    urls: Any = api.urls
    for route in urls[0]:
        login_not_required(route.callback)  # A key takes the place of a sign-in.
    return urls
