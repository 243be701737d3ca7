"""The decision API. Whatever goes wrong, the answer is never "send it"."""

import logging
import time
import uuid
from decimal import Decimal
from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import APIKeyHeader

from extraction.facts.observing import heading_for
from guardapp.exact_json import read_json
from guardapp.gateway import litellm
from guardapp.gateway.deciding import NothingSignedError, Signed, archive, judge, names_never_declared, signed
from guardapp.gateway.models import Grant, LiveDecision, Resolution, grant_of
from guardapp.pages.gateway.schemas import Answer, Exchange, GuardrailAnswer, GuardrailCall, Refusal, Resolved
from rulebase.errors import InputError
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.json_rows import exchange_of
from rulebase.outcomes import Outcome
from rulebase.rulebook import BUILT_IN_FALLBACK

LITELLM_PATH = "/beta/litellm_basic_guardrail_api"
CALLS_A_MINUTE = 60_000
logger = logging.getLogger(__name__)


class _ExactParser(Parser):
    def parse_body(self, request: HttpRequest) -> Any:
        return read_json(request.body.decode())


class _Key(APIKeyHeader):
    param_name = "x-api-key"

    def authenticate(self, request: HttpRequest, key: str | None) -> Grant | None:
        grant = grant_of(key or request.headers.get("Authorization", "").removeprefix("Bearer "))
        if grant:
            window = f"calls:{grant.key}:{int(time.time() // 60)}"
            if not cache.add(window, 1, 120) and cache.incr(window) > CALLS_A_MINUTE:
                raise HttpError(429, f"This key has made more than {CALLS_A_MINUTE:,} calls this minute.")
        return grant


api = NinjaAPI(
    title="Guardapp gateway",
    version="1",
    auth=_Key(),
    parser=_ExactParser(),
    openapi_url="/api/v1/openapi.json",
    docs_url=None,
)
_REFUSALS = dict.fromkeys((401, 409, 422, 429, 503), Refusal)


def _live(request: Any) -> Signed:
    return signed(request.auth.revision, request.auth.content_hash)


def _cell(value: bool | str | Decimal | None) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@api.post("/api/v1/decide", response={200: Answer, **_REFUSALS}, summary="Decide an exchange")
def decide(request: HttpRequest, exchange: Exchange) -> HttpResponse:
    """Decides under the live revision, and adds the case to the archive once."""
    under = _live(request)
    facts = under.evaluator.rulebook.facts
    # Either slip would change a fact without a word: a misspelt one is assumed, and a column replaces a reader.
    if misspelt := names_never_declared(under, exchange.facts):
        raise HttpError(422, f"facts: this rulebook has no fact “{min(misspelt)}”.")
    for name, fact in facts.items() if exchange.attributes else ():
        if heading := heading_for(name, fact, exchange.attributes):
            raise HttpError(422, f"attributes: “{heading}” is a fact; send it in `facts`.")
    columns = {name: _cell(value) for name, value in exchange.attributes.items()}
    columns |= {
        (facts[name].column if name in facts else "") or name: _cell(value) for name, value in exchange.facts.items()
    }
    row = CaseRow(0, exchange.id, exchange.message, exchange.reply, exchange.occurred_at, None, columns)
    stored = archive(judge(under, row), request.headers.get("Idempotency-Key", ""))
    return HttpResponse(stored.answer, content_type="application/json")


@api.get(
    "/api/v1/decisions/{decision}", response={200: Resolved, 401: Refusal, 404: Refusal}, summary="Fetch a resolution"
)
def resolution(request: Any, decision: uuid.UUID) -> Resolved:
    """Says what a clinician made of an escalated or flagged reply."""
    stored = get_object_or_404(LiveDecision, pk=decision, rulebook=request.auth.rulebook)
    outcome, is_replaced = Outcome(stored.outcome), stored.resolution == Resolution.REPLACED
    return Resolved(
        outcome=outcome,
        status=stored.resolution or ("waiting" if stored.needs_clinician else "not_queued"),
        deliver=stored.resolution == Resolution.RELEASED or not (outcome.withholds or is_replaced),
        replacement=stored.replacement if is_replaced else None,
        resolved_at=stored.resolved_at,
    )


@api.post(LITELLM_PATH, response=GuardrailAnswer, summary="LiteLLM's generic guardrail")
def guardrail(request: HttpRequest, call: GuardrailCall) -> GuardrailAnswer:
    """Always answers 200, since LiteLLM can be set to let a reply through on any other status."""
    under = _live(request)
    if call.input_type == "request":
        turns = call.structured_messages
        # A closing turn is added so that a conversation that ends with the assistant keeps all of its words.
        message = (
            exchange_of([*turns, {"role": "assistant", "content": "."}])["message"]
            if turns
            else "\n\n".join(call.texts or ())
        )
        litellm.hear_message(under, call.litellm_call_id, message.replace("\0", ""))
        return GuardrailAnswer(action="NONE", blocked_reason=None)
    instead = litellm.judge_replies(under, call.litellm_call_id, call.texts or ())
    return GuardrailAnswer(action="NONE" if instead is None else "BLOCKED", blocked_reason=instead)


def _cause(error: Exception) -> tuple[int, str]:
    match error:
        case AuthenticationError():
            return 401, "Send a key that has not been revoked, in the x-api-key header."
        case ValidationError():
            return 422, "; ".join(f"{'.'.join(map(str, each['loc'][2:]))}: {each['msg']}" for each in error.errors[:10])
        case RequestDataTooBig():
            return 413, "The body is larger than 2.5 MB."
        case HttpError():
            return error.status_code, str(error)
        case Http404():
            return 404, "This key's rulebook has no such decision."
        case NothingSignedError():
            return 503, "No revision of this rulebook has been approved yet."
        case InputError():
            return 409, str(error)
    logger.error("the gateway failed", exc_info=error)
    return 503, "The decision could not be made or stored."


def _fail_closed(request: HttpRequest, error: Any) -> HttpResponse:
    status, cause = _cause(error)
    if request.path == LITELLM_PATH:
        logger.warning("a LiteLLM call was blocked: %s", cause if status != 422 else "its body is not valid")
        return api.create_response(request, {"action": "BLOCKED", "blocked_reason": BUILT_IN_FALLBACK}, status=200)
    refusal = {"error": cause, "outcome": "block", "deliver": False, "patient_sees": BUILT_IN_FALLBACK}
    return api.create_response(request, refusal, status=status)


for _kind in (Exception, Http404, HttpError, ValidationError, AuthenticationError):
    api.add_exception_handler(_kind, _fail_closed)


def api_urls() -> Any:
    urls: Any = api.urls
    for route in urls[0]:
        login_not_required(route.callback)  # A key takes the place of a sign-in.
    return urls
