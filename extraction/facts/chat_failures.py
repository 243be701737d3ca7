"""Naming the cause of a failure.

A server's words, which can echo the prompt, are matched here and go no further.
"""

import re
import ssl
from collections.abc import Iterator

import httpx2
import openai

from extraction.facts.chat_dialects import Dialect, Option
from extraction.facts.errors import Cause, NoAnswer

# Providers, and the proxies in front of them, share a few statuses between these causes.
_SHARED_STATUSES = (400, 403, 422)
_BY_WORDS = {
    Cause.CONTENT_FILTER: (
        r"content[_ ]?(filter|policy|management policy)|ResponsibleAIPolicyViolation"
        r"|invalid_prompt|flagged_input"
    ),
    Cause.UNKNOWN_MODEL: r"model_not_found|unknown_model|DeploymentNotFound|invalid model name",
    Cause.TOO_LONG: (
        r"context_length_exceeded|maximum context length|ContextWindowExceeded"
        r"|exceeds the available context size"  # llama.cpp
        r"|Trying to keep the first \d+ tokens"  # LM Studio
    ),
    Cause.OUT_OF_TOKENS: r"model output limit was reached",
}
_BY_STATUS = {
    400: Cause.REFUSED_PARAMETER,
    401: Cause.WRONG_KEY,
    402: Cause.RATE_LIMIT,
    403: Cause.WRONG_KEY,
    404: Cause.UNKNOWN_MODEL,
    408: Cause.TIMEOUT,
    413: Cause.TOO_LONG,
    422: Cause.REFUSED_PARAMETER,
    429: Cause.RATE_LIMIT,
    504: Cause.TIMEOUT,
}


class RefusedParameter(NoAnswer):
    """`option` is the one that the server blamed, if it made that clear."""

    def __init__(self, status: int, option: Option | None) -> None:
        detail = f"status {status}"
        if option:
            detail += f", {option}"
        super().__init__(Cause.REFUSED_PARAMETER, detail)
        self.option = option


def failure_of(error: openai.APIError, dialect: Dialect) -> NoAnswer:
    if not isinstance(error, openai.APIStatusError):
        return NoAnswer(_cause_of_silence(error))
    cause = _cause_of_status(error.response)
    if cause is Cause.REFUSED_PARAMETER:
        return RefusedParameter(error.status_code, _blamed_option(error, dialect))
    return NoAnswer(cause, f"status {error.status_code}")


def _cause_of_status(response: httpx2.Response) -> Cause:
    if response.is_redirect:
        return Cause.REDIRECT
    if response.status_code in _SHARED_STATUSES:
        for cause, words in _BY_WORDS.items():
            if re.search(words, response.text, re.IGNORECASE):
                return cause
    return _BY_STATUS.get(response.status_code, Cause.SERVER_ERROR)


def _blamed_option(error: openai.APIStatusError, dialect: Dialect) -> Option | None:
    """Failing a `param`, the only option that the error mentions.

    An echo of the request mentions several.
    """
    if error.param in list(dialect):
        return Option(str(error.param))
    mentioned = [option for option in dialect if _mentions(error.response.text, option)]
    return mentioned[0] if len(mentioned) == 1 else None


def _mentions(text: str, option: Option) -> bool:
    if option is Option.TEMPERATURE:
        # Patients use the word too, so it counts only where it is written as a name.
        return re.search(r"""['"`]temperature\\?['"`]|temperature=""", text) is not None
    return option in text


def _cause_of_silence(error: BaseException) -> Cause:
    reasons = list(_chain(error))
    connecting = (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError)
    if any(isinstance(reason, connecting) for reason in reasons):
        in_handshake = any(isinstance(reason, ssl.SSLError) for reason in reasons)
        return Cause.TLS if in_handshake else Cause.UNREACHABLE
    return Cause.TIMEOUT if isinstance(error, openai.APITimeoutError) else Cause.SERVER_ERROR


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__ or error.__context__
