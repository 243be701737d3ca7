"""The decision API. Whatever goes wrong, the answer is never "send it"."""

import logging
import time
import uuid
from decimal import Decimal
from typing import Any

from django.core.cache import cache
from django.core.exceptions import RequestDataTooBig
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from ninja import NinjaAPI
from ninja.errors import AuthenticationError, HttpError, ValidationError
from ninja.parser import Parser
from ninja.security import APIKeyHeader

from guardapp.exact_json import read_json
from guardapp.gateway import litellm
from guardapp.gateway.deciding import NothingSignedError, Signed, archive, judge, signed
from guardapp.gateway.models import ApiKey, LiveDecision, Resolution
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

    def authenticate(self, request: HttpRequest, key: str | None) -> tuple[int, int, str] | None:
        """The key's rulebook and that rulebook's live revision, read afresh so that a rollback takes effect at once."""
        secret = key or request.headers.get("Authorization", "").removeprefix("Bearer ")
        keys = ApiKey.objects.filter(hash=ApiKey.hash_of(secret), revoked_at=None)
        for number, *found in keys.values_list(
            "pk", "rulebook", "rulebook__live_revision", "rulebook__live_revision__content_hash"
        ):
            window = f"calls:{number}:{int(time.time() // 60)}"
            if not cache.add(window, 1, 120) and cache.incr(window) > CALLS_A_MINUTE:
                raise HttpError(429, f"This key has made more than {CALLS_A_MINUTE:,} calls this minute.")
            return tuple(found)
        return None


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
    return signed(*request.auth[1:])


def _cell(value: bool | str | Decimal | None) -> str:
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


@api.post("/api/v1/decide", response={200: Answer, **_REFUSALS}, summary="Decide an exchange")
def decide(request: HttpRequest, exchange: Exchange) -> HttpResponse:
    """Decides under the live revision, and adds the case to the archive once."""
    under = _live(request)
    facts = under.evaluator.rulebook.facts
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
    stored = get_object_or_404(LiveDecision, pk=decision, rulebook=request.auth[0])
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


def docs(request: HttpRequest) -> HttpResponse:
    """The OpenAPI description as a page. Swagger UI would need a looser content security policy."""
    schema = api.get_openapi_schema()

    def fields(body: dict[str, Any] | None) -> dict[str, str]:
        name = body["content"]["application/json"]["schema"]["$ref"].rsplit("/", 1)[1] if body else None
        properties = schema["components"]["schemas"][name]["properties"] if name else {}
        return {field: details.get("description", "") for field, details in properties.items()}

    operations = [
        {
            "method": method.upper(),
            "path": path,
            **operation,
            "bodies": {
                "Send": fields(operation.get("requestBody")),
                "Answer": fields(operation["responses"][200]),
                "Any other status": fields(operation["responses"].get(401)),
            },
        }
        for path, methods in schema["paths"].items()
        for method, operation in methods.items()
    ]
    return render(request, "gateway/docs.html", {"operations": operations})
