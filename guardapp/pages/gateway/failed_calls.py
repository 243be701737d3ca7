"""Noting that a conversation lost a turn to a failure, perhaps of the database itself."""

from contextlib import suppress
from typing import Any

from ninja.errors import HttpError

from guardapp.exact_json import read_json
from guardapp.gateway.models import ApiKey
from guardapp.gateway.turns.lost import note_lost_turn
from guardapp.pages.gateway.bodies import read_body
from guardapp.pages.gateway.refusals import LITELLM_PATH
from guardapp.pages.gateway.rows import words_of_call, words_of_exchange
from guardapp.pages.gateway.schemas import Exchange, GuardrailCall
from rulebase.errors import InputError

# The rulebook of each key that this process has accepted, by the key's hash. It lets no call in.
_rulebooks: dict[str, int] = {}


def secret_in(request: Any) -> str:
    headers = request.headers
    secret: str = headers.get("x-api-key") or headers.get("Authorization", "").removeprefix(
        "Bearer "
    )
    return secret


def note_accepted(secret: str, rulebook: int) -> None:
    _rulebooks[ApiKey.hash_of(secret)] = rulebook


def note_failure(request: Any) -> None:
    """A call that would have been refused in any case is no turn, and is not noted."""
    rulebook = _rulebooks.get(ApiKey.hash_of(secret_in(request)))
    if rulebook is None or request.method != "POST":
        return
    with suppress(HttpError, InputError, OSError, ValueError):
        if not hasattr(request, "_body"):
            read_body(request)
        body = read_json(request.body.decode())
        if request.path_info == LITELLM_PATH:
            call = GuardrailCall.model_validate(body)
            if call.session:
                note_lost_turn(rulebook, call.session, words_of_call(call))
        else:
            exchange = Exchange.model_validate(body)
            if exchange.conversation:
                note_lost_turn(rulebook, exchange.conversation, words_of_exchange(exchange))
