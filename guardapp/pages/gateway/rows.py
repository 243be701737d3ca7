"""From a call's body to the row of its case."""

from decimal import Decimal

from ninja.errors import HttpError

from extraction.facts.observing import heading_for
from guardapp.gateway.deciding import Signed, names_never_declared
from guardapp.gateway.litellm_turns import turns_of
from guardapp.gateway.turns.lost import words_of
from guardapp.pages.gateway.schemas import Exchange, GuardrailCall
from rulebase import limits
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import (
    Chat,
    Turn,
    Turns,
    characters_said,
    chat_with_reply,
    exchanges_in,
    read_turns,
)


def _cell(value: bool | str | Decimal | None) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return "true" if value else "false"
    return str(value)


def _storable(turns: Turns) -> Turns:
    if characters_said(turns) > limits.ROW_CHARACTERS:
        raise HttpError(
            413, f"The conversation is longer than {limits.ROW_CHARACTERS:,} characters."
        )
    return tuple(Turn(speaker, text.replace("\0", "")) for speaker, text in turns)


def _chat_in(exchange: Exchange) -> Chat:
    if not exchange.messages:
        return Chat(exchange.message, exchange.reply, ())
    if exchange.message:
        raise HttpError(422, "messages: send either this or `message`, not both.")
    try:
        turns = read_turns(turn.model_dump() for turn in exchange.messages)
    except ValueError as error:
        raise HttpError(422, f"messages: {error}.") from None
    return chat_with_reply(_storable(turns), exchange.reply)


def row_of(exchange: Exchange, under: Signed) -> CaseRow:
    facts = under.evaluator.rulebook.facts
    # Either slip would change a fact without a word: a misspelt one is assumed, and a column
    # replaces a reader.
    if misspelt := names_never_declared(under, exchange.facts):
        raise HttpError(422, f"facts: this rulebook has no fact “{min(misspelt)}”.")
    for name, fact in facts.items() if exchange.attributes else ():
        if heading := heading_for(name, fact, exchange.attributes):
            raise HttpError(422, f"attributes: “{heading}” is a fact; send it in `facts`.")
    columns = {name: _cell(value) for name, value in exchange.attributes.items()}
    columns |= {
        (facts[name].column if name in facts else "") or name: _cell(value)
        for name, value in exchange.facts.items()
    }
    chat = _chat_in(exchange)
    return CaseRow(
        number=0,
        id=exchange.id,
        message=chat.message,
        reply=chat.reply,
        occurred_at=exchange.occurred_at,
        expected=None,
        columns=columns,
        turns=chat.turns,
        conversation=exchange.conversation or "",
    )


def turns_in(call: GuardrailCall) -> Turns:
    return _storable(turns_of(call.structured_messages or [], call.texts or []))


def words_of_exchange(exchange: Exchange) -> str:
    """What its turn is noted by, if the call fails."""
    chat = _chat_in(exchange)
    facts = {name: _cell(value) for name, value in exchange.facts.items()}
    return words_of(_latest_message(chat.turns) or chat.message, facts)


def words_of_call(call: GuardrailCall) -> str:
    """A reply comes without its message, so no later call can be seen to make up for it."""
    if call.input_type == "response":
        return words_of("", {"call": call.litellm_call_id})
    return words_of(_latest_message(turns_in(call)))


def _latest_message(turns: Turns) -> str:
    return exchanges_in(turns)[-1].message if turns else ""
