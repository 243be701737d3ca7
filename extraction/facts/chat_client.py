"""The `openai` client, which does the retries, held to Guardapp's settings and no others."""

import math
import re
import time
from collections.abc import Iterator, Mapping
from typing import Any
from urllib.parse import parse_qsl, quote, urlsplit, urlunsplit

import httpx2
import openai

from extraction.facts.deadlines import seconds_left, stop_if_abandoned
from extraction.facts.errors import Cause, NoAnswer
from extraction.facts.settings import ReaderSettings

_ANSWER_BYTES = 1_000_000
_AZURE_HOSTS = (".openai.azure.com", ".cognitiveservices.azure.com", ".services.ai.azure.com")


class ChatClient:
    def __init__(self, settings: ReaderSettings) -> None:
        self._seconds = settings.chat_timeout
        self._key_headers = _key_headers(settings)
        hooks: dict[str, list[Any]] = {
            "request": [self._set_deadline],
            "response": [_limit_body, _forbid_a_late_retry],
        }
        # Callers bound how many requests are made at once.
        limits = httpx2.Limits(max_connections=None, max_keepalive_connections=100)
        self._openai = _OpenAI(
            base_url=base_url(settings),
            default_query=_query(settings),
            # Each request sets its own key headers. None would read OPENAI_API_KEY.
            api_key="unused",
            timeout=settings.chat_timeout,
            max_retries=settings.chat_retries,
            http_client=httpx2.Client(follow_redirects=False, event_hooks=hooks, limits=limits),
        )

    def complete(self, body: Mapping[str, Any]) -> bytes:
        """The body of a successful response. Raises openai.APIError or NoAnswer."""
        options: openai.RequestOptions = {"headers": self._key_headers}
        try:
            response = self._openai.post(
                "/chat/completions", cast_to=httpx2.Response, body=body, options=options
            )
        except openai.APITimeoutError:
            stop_if_abandoned()
            raise
        return response.content

    def _set_deadline(self, request: httpx2.Request) -> None:
        """Closing the connection when nobody waits any more tells the server to stop as well."""
        seconds = min(self._seconds, max(seconds_left(), 0))
        stop_if_abandoned()
        request.extensions["timeout"] = httpx2.Timeout(seconds).as_dict()
        request.extensions["deadline"] = time.monotonic() + seconds


class _OpenAI(openai.OpenAI):
    @property
    def default_headers(self) -> dict[str, str | openai.Omit]:
        """The client's own would add OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS."""
        return {
            "Accept": "application/json",
            "Content-Type": "application/json",
            "User-Agent": self.user_agent,
        }


def base_url(settings: ReaderSettings) -> str:
    """The address up to /chat/completions.

    Azure's portal shows a resource's address with no path at all.
    """
    parts = urlsplit(settings.chat_url)
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    if path in ("", "/openai"):
        if "api-version" in _query(settings):
            path = f"/openai/deployments/{quote(settings.chat_model, safe='')}"
        elif (parts.hostname or "").endswith(_AZURE_HOSTS):
            path = "/openai/v1"
    return urlunsplit((parts.scheme, parts.netloc, path, "", ""))


def _query(settings: ReaderSettings) -> dict[str, str]:
    return dict(parse_qsl(urlsplit(settings.chat_url).query))


def _key_headers(settings: ReaderSettings) -> dict[str, str | openai.Omit]:
    key = settings.chat_key
    if not key:
        return {"Authorization": openai.omit}
    if "api-version" in _query(settings):
        return {"Authorization": openai.omit, "api-key": key}
    if "/openai/" in urlsplit(base_url(settings)).path:
        # Azure's newer form, behind any gateway. Other providers use the same path, and want a
        # bearer token.
        return {"Authorization": f"Bearer {key}", "api-key": key}
    return {"Authorization": f"Bearer {key}"}


def _forbid_a_late_retry(response: httpx2.Response) -> None:
    """The client would sleep for up to two minutes. It obeys this header."""
    wait = response.headers.get("retry-after", "0")
    # It may be a date, which is taken to be far off.
    seconds = float(wait) if re.fullmatch(r"[0-9]+(\.[0-9]+)?", wait) else math.inf
    if seconds > seconds_left():
        response.headers["x-should-retry"] = "false"


def _limit_body(response: httpx2.Response) -> None:
    assert isinstance(response.stream, httpx2.SyncByteStream)
    response.stream = _LimitedBody(response.stream, response.request.extensions["deadline"])


class _LimitedBody(httpx2.SyncByteStream):
    """The client times each read, so an answer that trickles in needs a deadline of its own."""

    def __init__(self, body: httpx2.SyncByteStream, deadline: float) -> None:
        self._body = body
        self._deadline = deadline

    def __iter__(self) -> Iterator[bytes]:
        size = 0
        for chunk in self._body:
            size += len(chunk)
            if size > _ANSWER_BYTES:
                raise NoAnswer(Cause.UNUSABLE, "over 1 MB")
            if time.monotonic() > self._deadline:
                raise httpx2.ReadTimeout("the answer came too slowly")
            yield chunk

    def close(self) -> None:
        self._body.close()
