"""Taking the answer out of a chat completion."""

import json

from pydantic import BaseModel, Field

from extraction.facts.errors import Cause, NoAnswer


class _Part(BaseModel):
    type: str
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    reasoning: object = None
    reasoning_content: object = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text for part in self.content if part.type == "text")
        return self.content or ""


class _Choice(BaseModel):
    message: _Message = _Message()
    finish_reason: str | None = None


class _TokenDetails(BaseModel):
    reasoning_tokens: int | None = None


class Usage(BaseModel):
    prompt_tokens: int | None = None
    completion_tokens: int | None = None
    completion_tokens_details: _TokenDetails | None = None


class _Completion(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: Usage | None = None

    @property
    def has_reasoned(self) -> bool:
        details = self.usage.completion_tokens_details if self.usage else None
        if details and details.reasoning_tokens:
            return True
        message = self.choices[0].message
        if message.reasoning or message.reasoning_content:
            return True
        return message.text.lstrip().startswith("<think>")


def _completion_in(body: bytes) -> _Completion:
    try:
        return _Completion.model_validate(json.loads(body))
    except (ValueError, RecursionError):
        raise NoAnswer(Cause.UNUSABLE, "not a chat completion") from None


def usage_in(body: bytes) -> Usage:
    return _completion_in(body).usage or Usage()


def answer_in(body: bytes) -> str:
    """Raises NoAnswer.

    Whatever came with a filter's refusal is no answer, even if it looks like one.
    """
    completion = _completion_in(body)
    choice = completion.choices[0]
    if choice.finish_reason == "content_filter" or choice.message.refusal:
        raise NoAnswer(Cause.CONTENT_FILTER)
    text = choice.message.text
    if choice.finish_reason == "length" and (completion.has_reasoned or not text.strip()):
        raise NoAnswer(Cause.OUT_OF_TOKENS)
    if choice.message.content is None:
        raise NoAnswer(Cause.UNUSABLE, "no content")
    return text
