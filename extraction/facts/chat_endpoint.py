"""One request to an OpenAI-compatible chat endpoint, with its timeouts and retries."""

import json
import random
import time
from collections.abc import Mapping, Sequence
from email.utils import parsedate_to_datetime
from typing import Any

import httpx

from extraction.facts.errors import NoAnswer, ReaderUnavailable
from extraction.facts.settings import ReaderSettings

_ANSWER_TOKENS = 400
_ANSWER_BYTES = 1_000_000
_FIRST_WAIT_SECONDS = 0.5
_LONGEST_WAIT_SECONDS = 60
_WORTH_RETRYING = frozenset({408, 409, 425, 429, 500, 502, 503, 504, 529})
_MISCONFIGURED = {
    401: "refused the key. Check GUARDAPP_CHAT_KEY.",
    403: "refused the key. Check GUARDAPP_CHAT_KEY.",
    404: "has no such path or model. Check GUARDAPP_CHAT_URL, which usually ends in /v1, and GUARDAPP_CHAT_MODEL.",
}


class ChatEndpoint:
    def __init__(self, settings: ReaderSettings) -> None:
        self._settings = settings
        self._url = settings.chat_url.rstrip("/").removesuffix("/chat/completions") + "/chat/completions"
        headers = {"Authorization": f"Bearer {settings.chat_key}"} if settings.chat_key else {}
        self._client = httpx.Client(headers=headers, timeout=settings.chat_timeout, follow_redirects=False)
        self._takes_schemas = True

    def ask(self, messages: Sequence[Mapping[str, str]], schema: Mapping[str, Any] | None = None) -> str:
        """The model's answer. The schema is only a request: servers ignore it, and some refuse it."""
        body = {
            "model": self._settings.chat_model,
            "messages": messages,
            "temperature": 0,
            "max_tokens": _ANSWER_TOKENS,
        }
        shape = {"type": "json_schema", "json_schema": {"name": "answer", "strict": True, "schema": schema}}
        with_schema = self._takes_schemas and schema is not None
        status, content = self._post_patiently(body | {"response_format": shape} if with_schema else body)
        if with_schema and status in (400, 422):
            status, content = self._post_patiently(body)
            self._takes_schemas = status != 200
        if status in _MISCONFIGURED:
            raise ReaderUnavailable(f"The chat endpoint {_MISCONFIGURED[status]}")
        if status != 200:
            raise NoAnswer(f"status {status}")
        try:
            answer = json.loads(content)["choices"][0]["message"]["content"]
        except (ValueError, LookupError, TypeError, RecursionError):
            answer = None
        if not isinstance(answer, str):
            raise NoAnswer("not a chat completion")
        return answer

    def _post_patiently(self, body: Mapping[str, Any]) -> tuple[int, bytes]:
        for attempt in range(self._settings.chat_retries):
            wait = min(_FIRST_WAIT_SECONDS * 2**attempt * random.uniform(1, 1.5), _LONGEST_WAIT_SECONDS)
            try:
                response, content = self._post(body)
            except (NoAnswer, ReaderUnavailable):
                pass
            else:
                wait = max(wait, _seconds_asked_for(response))
                if response.status_code not in _WORTH_RETRYING or wait > _LONGEST_WAIT_SECONDS:
                    return response.status_code, content
            time.sleep(wait)
        response, content = self._post(body)
        return response.status_code, content

    def _post(self, body: Mapping[str, Any]) -> tuple[httpx.Response, bytes]:
        # httpx times each read, so an answer that trickles in needs a deadline of its own.
        deadline = time.monotonic() + self._settings.chat_timeout
        content = bytearray()
        try:
            with self._client.stream("POST", self._url, json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline or len(content) > _ANSWER_BYTES:
                        raise NoAnswer("the answer was too slow or too long")
        except (httpx.ConnectError, httpx.ConnectTimeout, httpx.InvalidURL):
            raise ReaderUnavailable(
                "The chat endpoint cannot be reached. Check that it is running and that GUARDAPP_CHAT_URL is right."
            ) from None
        except httpx.HTTPError as error:
            raise NoAnswer(type(error).__name__) from None
        return response, bytes(content)


def _seconds_asked_for(response: httpx.Response) -> float:
    """Retry-After holds either seconds or a date."""
    asked = response.headers.get("Retry-After", "0")
    try:
        return float(asked)
    except ValueError:
        try:
            return parsedate_to_datetime(asked).timestamp() - time.time()
        except (ValueError, OverflowError):
            return 0
