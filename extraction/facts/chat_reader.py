"""Reading facts with a model behind an OpenAI-compatible chat endpoint."""

import logging
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from extraction.facts import chat_prompts
from extraction.facts.asking import Ask, fact_by_fact, places_by_fact
from extraction.facts.chat_calls import Call, Part, calls_for, parts_of
from extraction.facts.deadlines import threads_with_deadline
from extraction.facts.errors import CONTEXT_TOO_SMALL, BadAnswer, Cause, NoAnswer, ReaderUnavailable
from extraction.facts.kinds import handling_of
from extraction.facts.model_answer import CANNOT_TELL, FAILED, REFUSED, TOO_LONG, ModelAnswer
from extraction.facts.model_reader import Present, Reader, is_readable, texts_for
from rulebase.facts import Fact
from rulebase.patterns import Span, Texts

if TYPE_CHECKING:
    from extraction.facts.chat_endpoint import ChatEndpoint

_TOKENS_FOR_A_FURTHER_FACT = 100
# A model that fails in one of these ways on several facts may still manage one at a time.
_TOO_MUCH_AT_ONCE = (
    Cause.UNUSABLE,
    *CONTEXT_TOO_SMALL,
    Cause.OUT_OF_TOKENS,
    Cause.REFUSED_PARAMETER,
)
logger = logging.getLogger(__name__)


class ChatReader(Reader):
    def warm(self) -> None:
        _ = self._endpoint

    @cached_property
    def _endpoint(self) -> "ChatEndpoint":
        if (self.name, self.version) != (self.settings.chat_model, self.settings.chat_version):
            raise ReaderUnavailable(
                f"The fact is pinned to the chat model {self.name} (version {self.version}), which "
                "is not set up here. Set GUARDAPP_CHAT_URL, GUARDAPP_CHAT_MODEL and "
                "GUARDAPP_CHAT_VERSION to it, or submit a revision that uses the present model."
            )
        from extraction.facts.chat_endpoint import ChatEndpoint

        return ChatEndpoint(self.settings)

    def _read(self, fact: Fact, exchanges: Sequence[Present]) -> list[ModelAnswer]:
        self.warm()
        with threads_with_deadline(self.settings.chat_concurrency) as pool:
            return list(pool.map(lambda texts: self._read_one(fact, texts), exchanges))

    def _read_one(self, fact: Fact, texts: Present) -> ModelAnswer:
        try:
            return self.read_or_raise(fact, texts)
        except NoAnswer as failure:
            return _failed(failure)

    def read_or_raise(self, fact: Fact, texts: Present) -> ModelAnswer:
        """Raises NoAnswer, which has the cause that a failed answer leaves out."""
        answers = [self._ask_alone(part) for part in parts_of(fact, texts)]
        return handling_of(fact).across_windows(answers)

    def _ask_alone(self, part: Part) -> ModelAnswer:
        messages = chat_prompts.messages_for(part.fact, part.words)
        content = self._endpoint.ask(messages, chat_prompts.schema_for(part.fact))
        return _checked(part, *chat_prompts.parsed(part.fact, content))

    def read_together(self, asks: Sequence[Ask]) -> list[ModelAnswer]:
        """The facts of one exchange share a call."""
        pinned = {fact: self._pinned_to_this(fact) for fact in places_by_fact(asks)}
        if len(pinned) < 2:
            return super().read_together(asks)
        asks = [Ask(pinned[ask.fact], ask.texts) for ask in asks]
        distinct: dict[object, Ask] = {}
        for ask in asks:
            if is_readable(texts_for(*ask)):
                distinct.setdefault(_key(*ask), ask)
        heard = dict(zip(distinct, self._ask_all(list(distinct.values())), strict=True))

        def as_heard(fact: Fact, exchanges: Sequence[Present]) -> list[ModelAnswer]:
            return [heard[_key(fact, texts)] for texts in exchanges]

        return fact_by_fact(lambda fact, every: self._read_with(as_heard, fact, every), asks)

    def _ask_all(self, asks: Sequence[Ask]) -> list[ModelAnswer]:
        parts = [parts_of(ask.fact, texts_for(*ask)) for ask in asks]
        answers: dict[Part, ModelAnswer] = {}
        calls = calls_for(asks, parts)
        with threads_with_deadline(self.settings.chat_concurrency) as pool:
            while calls:
                self.warm()
                smaller_calls = []
                for call, result in zip(calls, pool.map(self._make_call, calls), strict=True):
                    if not isinstance(result, NoAnswer):
                        answers.update(zip(call.parts, result, strict=True))
                    elif instead := _worth_trying_instead(call, result):
                        smaller_calls += instead
                    else:
                        answers.update(dict.fromkeys(call.parts, _failed(result)))
                calls = smaller_calls
        return [
            _across_windows(ask.fact, [answers[part] for part in own])
            for ask, own in zip(asks, parts, strict=True)
        ]

    def _make_call(self, call: Call) -> list[ModelAnswer] | NoAnswer:
        """An answer for each part, or why the call failed as a whole."""
        try:
            if len(call.parts) == 1:
                return [self._ask_alone(call.parts[0])]
            facts = [part.fact for part in call.parts]
            content = self._endpoint.ask(
                chat_prompts.messages_for_several(facts, call.words),
                chat_prompts.schema_for_several(facts),
                _TOKENS_FOR_A_FURTHER_FACT * (len(facts) - 1),
            )
            entries = chat_prompts.entries_for_several(facts, content)
        except NoAnswer as failure:
            return failure
        return [_from_entry(part, entry) for part, entry in zip(call.parts, entries, strict=True)]


def _key(fact: Fact, texts: Texts) -> object:
    return fact, tuple(texts_for(fact, texts).items())


def _worth_trying_instead(call: Call, failure: NoAnswer) -> list[Call]:
    """Smaller calls, if there are any that could fare better. So the trying always ends."""
    smaller = []
    if failure.cause is Cause.CONTENT_FILTER:
        # A refused message must not fail the facts of a harmless reply, nor the reverse.
        smaller = call.one_for_each_text()
    elif failure.cause in _TOO_MUCH_AT_ONCE:
        smaller = call.one_for_each_fact()
    if len(smaller) < 2:
        return []
    logger.warning("Facts that were asked together are asked apart. %s", failure)
    return smaller


def _failed(failure: NoAnswer) -> ModelAnswer:
    logger.warning("A fact could not be read. %s", failure.with_advice)
    if failure.cause in CONTEXT_TOO_SMALL:
        return TOO_LONG
    return REFUSED if failure.cause is Cause.CONTENT_FILTER else FAILED


def _across_windows(fact: Fact, answers: Sequence[ModelAnswer]) -> ModelAnswer:
    for answer in answers:
        if answer.failed:
            return answer
    return handling_of(fact).across_windows(answers)


def _from_entry(part: Part, entry: object) -> ModelAnswer:
    try:
        return _checked(part, *chat_prompts.parsed_entry(part.fact, entry))
    except BadAnswer as failure:
        return _failed(failure)


def _checked(part: Part, word: str | None, quote: str) -> ModelAnswer:
    span = _span_of(quote, part) if quote else None
    if word is None:
        return CANNOT_TELL
    return handling_of(part.fact).from_chat(part.fact, word, span, part.texts)


def _span_of(quote: str, part: Part) -> Span:
    """Only the fact's own texts are searched, whatever else the model was shown."""
    words = part.words
    for shown in part.shown:
        if place := chat_prompts.located(quote, words[shown.source]):
            return Span(shown.source, shown.start + place[0], shown.start + place[1])
    raise BadAnswer("the quoted passage is not in the text")
