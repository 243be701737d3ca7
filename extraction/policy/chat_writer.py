"""A model behind the chat endpoint.

It cannot be held to a grammar, so a bad answer is sent back with its fault.
"""

import logging
import re
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from extraction.facts.chat_endpoint import ChatEndpoint
from extraction.facts.chat_prompts import MARKER, THINKING
from extraction.facts.errors import Cause, ChatUnavailable, NoAnswer
from extraction.facts.settings import ReaderSettings
from extraction.policy.writer import Request, Task, Unusable

ATTEMPTS = 3
_LONGEST_ANSWER = 20_000
_FENCE = re.compile(r"\A(?:```\w*\n|`+)|`+\Z")
logger = logging.getLogger(__name__)


class ChatWriter:
    is_chat_model = True

    def __init__(self, settings: ReaderSettings) -> None:
        self.name = settings.chat_model
        self._concurrency = settings.chat_concurrency
        self._endpoint = ChatEndpoint(settings)
        self._has_answered = False
        self.last_failure: NoAnswer | None = None

    def write(self, task: Task, requests: Sequence[Request]) -> Iterator[str]:
        rest = list(requests)
        # One at a time at first, so that an endpoint that is down is not asked about them all.
        while rest and not self._has_answered:
            yield self._answer(task, rest.pop(0))
        with ThreadPoolExecutor(self._concurrency) as pool:
            yield from pool.map(partial(self._answer, task), rest)

    def _answer(self, task: Task, request: Request) -> str:
        """The first usable answer, or else the last one. Empty if the endpoint gave none."""
        messages = task.messages(_defused(request.text))
        answer = ""
        for _ in range(ATTEMPTS):
            try:
                content = self._endpoint.ask(messages, more_tokens=task.more_tokens)
            except NoAnswer as failure:
                # A filter refuses one sentence, and says nothing about the rest of the policy.
                if not self._has_answered and failure.cause is not Cause.CONTENT_FILTER:
                    raise ChatUnavailable(failure) from None
                logger.warning("A sentence of a policy could not be read. %s", failure.with_advice)
                self.last_failure = failure
                return ""
            self._has_answered = True
            answer = _cleaned(content)
            try:
                request.check(answer)
            except Unusable as fault:
                complaint = f"That cannot be used: {fault}. Answer again, in the form."
                messages += [
                    {"role": "assistant", "content": _defused(answer)},
                    {"role": "user", "content": _defused(complaint)},
                ]
            else:
                break
        return answer

    def affirms(self, task: Task, questions: Sequence[str]) -> Iterator[bool]:
        for answer in self.write(
            task, [Request(question, "", _must_be_yes_or_no) for question in questions]
        ):
            yield answer.lower().rstrip(".") == "yes"


def _cleaned(content: str) -> str:
    """Without reasoning, code fences, and characters that a database would refuse."""
    answer = THINKING.sub("", content).strip()
    answer = _FENCE.sub("", answer)[:_LONGEST_ANSWER].strip()
    return answer.encode(errors="replace").decode().replace("\0", "")


def _defused(text: str) -> str:
    """With a space in it, a chat template's marker is only text to the server."""
    return MARKER.sub(r"\g<0> ", text)


def _must_be_yes_or_no(answer: str) -> None:
    if answer.lower().rstrip(".") not in ("yes", "no"):
        raise Unusable("it is neither yes nor no")
