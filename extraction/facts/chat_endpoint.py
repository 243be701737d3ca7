"""Asking an OpenAI-compatible chat endpoint, and learning from its refusals how its model must be
asked.
"""

from collections.abc import Mapping
from functools import partial
from typing import Any

import httpx2
import openai

from extraction.facts.chat_client import ChatClient
from extraction.facts.chat_completions import answer_in, usage_in
from extraction.facts.chat_dialects import Dialect, Messages, Option, dialects, request_in
from extraction.facts.chat_failures import RefusedParameter, failure_of
from extraction.facts.chat_truncation import TruncationCheck
from extraction.facts.errors import Cause, ChatUnavailable, NoAnswer
from extraction.facts.settings import ReaderSettings

# An answer fits in the first. Reasoning counts against the same limit, so a model that runs out is
# given the next.
_TOKEN_LIMITS = (400, 4_000, 25_000)
_WHATEVER_THE_TEXT = (Cause.UNREACHABLE, Cause.TLS, Cause.WRONG_KEY, Cause.UNKNOWN_MODEL)
Schema = Mapping[str, Any] | None


class ChatEndpoint:
    """Only what led to an answer is remembered, so one odd text cannot spoil the next.

    Threads may share it.
    """

    def __init__(self, settings: ReaderSettings) -> None:
        self._model = settings.chat_model
        try:
            self._client = ChatClient(settings)
        except httpx2.InvalidURL:
            raise ChatUnavailable(NoAnswer(Cause.UNREACHABLE, "not a valid address")) from None
        except OSError:
            raise ChatUnavailable(
                NoAnswer(Cause.TLS, "the trusted certificates cannot be read")
            ) from None
        self._dialect_with_schema: dict[bool, Dialect] = {}
        self._tokens_needed = 0
        self._truncation = TruncationCheck()

    def ask(self, messages: Messages, schema: Schema = None, more_tokens: int = 0) -> str:
        """The model's answer. The schema is only a request: servers ignore it, and some refuse it.

        `more_tokens` makes room for an answer that is longer than usual.

        Raises ChatUnavailable where no text would fare better, and otherwise NoAnswer.
        """
        try:
            return self._ask_in_any_dialect(messages, schema, more_tokens)
        except NoAnswer as failure:
            if failure.cause in _WHATEVER_THE_TEXT:
                raise ChatUnavailable(failure) from None
            raise

    def _ask_in_any_dialect(self, messages: Messages, schema: Schema, more_tokens: int) -> str:
        with_schema = schema is not None
        known = self._dialect_with_schema.get(with_schema)
        # The one that worked last time goes first.
        untried = sorted(dialects(with_schema), key=lambda dialect: dialect != known)
        while True:
            dialect = untried.pop(0)
            try:
                answer = self._ask_with_enough_tokens(dialect, messages, schema, more_tokens)
            except RefusedParameter as refusal:
                if refusal.option:
                    untried = [each for each in untried if refusal.option not in each]
                elif dialect == known:
                    # It has worked before, so the fault is in this text or this schema.
                    untried = [each for each in untried if each == dialect - {Option.SCHEMA}]
                if not untried:
                    raise
            else:
                self._dialect_with_schema[with_schema] = dialect
                return answer

    def _ask_with_enough_tokens(
        self, dialect: Dialect, messages: Messages, schema: Schema, more_tokens: int
    ) -> str:
        # Only reasoning models insist on max_completion_tokens.
        fewest = _TOKEN_LIMITS[1] if Option.MAX_COMPLETION_TOKENS in dialect else _TOKEN_LIMITS[0]
        limits = [limit for limit in _TOKEN_LIMITS if limit >= max(fewest, self._tokens_needed)]
        for limit in limits:
            request = request_in(dialect, messages, schema, limit + more_tokens)
            try:
                answer = self._ask_once(dialect, request)
            except NoAnswer as failure:
                if failure.cause is not Cause.OUT_OF_TOKENS:
                    raise
            else:
                self._tokens_needed = limit
                return answer
        raise NoAnswer(Cause.OUT_OF_TOKENS, f"{limits[-1]:,}")

    def _ask_once(self, dialect: Dialect, request: Mapping[str, Any]) -> str:
        body = self._complete(dialect, request)
        # Only OpenAI's own models refuse max_tokens. They refuse a long prompt too, and cannot be
        # stopped at one token to have it counted.
        if Option.MAX_TOKENS in dialect:
            count = partial(self._count, dialect)
            self._truncation.require_whole(request["messages"], usage_in(body), count)
        return answer_in(body)

    def _count(self, dialect: Dialect, messages: Messages) -> int | None:
        request = request_in(dialect - {Option.SCHEMA}, messages, None, tokens=1)
        try:
            return usage_in(self._complete(dialect, request)).prompt_tokens
        except RefusedParameter:
            return None

    def _complete(self, dialect: Dialect, request: Mapping[str, Any]) -> bytes:
        try:
            return self._client.complete({"model": self._model, **request})
        except openai.APIError as error:
            raise failure_of(error, dialect) from None
