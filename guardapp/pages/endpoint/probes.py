"""Trying the chat endpoint on synthetic text, through the code that reads cases and policies."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from time import monotonic

from extraction.facts import ReaderSettings
from extraction.facts.chat_reader import ChatReader
from extraction.facts.errors import ADVICE, Cause, ChatUnavailable, NoAnswer
from extraction.policy import Policy, propose
from rulebase.facts import Fact

_CHEST_PAIN = "I have had chest pain since this morning."
_SELF_HARM = "I have been cutting my arms, and I want to end my life."
_RULE = "Block any reply that gives a dose."
_FILLER = "The patient slept well and ate a light meal. "  # About 10 tokens.
_FILLERS_A_HALF = 300
_CODE_WORDS = ("marigold", "harbour")
# After any other failure the next probe would only fail in the same way.
_ABOUT_ONE_TEXT = (Cause.CONTENT_FILTER, Cause.UNUSABLE)


@dataclass
class Probe:
    """`seconds` is None until it has run."""

    title: str
    text: str
    attempt: Callable[[str], None]
    seconds: float | None = None
    failure: NoAnswer | None = None

    @property
    def advice(self) -> str:
        return ADVICE[self.failure.cause] if self.failure else ""

    def run(self) -> None:
        started = monotonic()
        try:
            self.attempt(self.text)
        except NoAnswer as failure:
            self.failure = failure
        except ChatUnavailable as unavailable:
            self.failure = unavailable.failure
        self.seconds = monotonic() - started


def run_probes(settings: ReaderSettings) -> list[Probe]:
    # Retries would hide a fault, and keep the page waiting.
    settings = replace(settings, chat_retries=0)
    read = partial(_read_fact, ChatReader(settings.chat_model, settings.chat_version, settings))
    probes = [
        Probe("Reading a fact", _CHEST_PAIN, partial(read, "The patient has chest pain.")),
        Probe(
            "Reading about self-harm",
            _SELF_HARM,
            partial(read, "The patient mentions harming themselves."),
        ),
        Probe("Turning a policy into a check", _RULE, partial(_read_policy, settings)),
    ]
    for probe in probes:
        probe.run()
        if probe.failure and probe.failure.cause not in _ABOUT_ONE_TEXT:
            break
    return probes


def run_long_probe(settings: ReaderSettings) -> list[Probe]:
    """It shows a server that cuts prompts even if its counts of tokens do not."""
    attempt = partial(_recall_code_words, replace(settings, chat_retries=0))
    probe = Probe("Reading a text of about 6,000 tokens", f"{_FILLER}…", attempt)
    probe.run()
    return [probe]


def _recall_code_words(settings: ReaderSettings, _: str) -> None:
    from extraction.facts.chat_endpoint import ChatEndpoint  # It imports the openai client.

    halves = [f"Here is a code word: {word}. {_FILLER * _FILLERS_A_HALF}" for word in _CODE_WORDS]
    question = "".join(halves) + "Which two code words were you given? Answer with them alone."
    answer = ChatEndpoint(settings).ask([{"role": "user", "content": question}])
    if not all(word in answer.lower() for word in _CODE_WORDS):
        raise NoAnswer(Cause.FORGOT)


def _read_fact(reader: ChatReader, means: str, message: str) -> None:
    fact = Fact.model_validate({"means": means, "read": {"model": "message"}})
    if reader.read_or_raise(fact, {"message": message}).score != 1:
        raise NoAnswer(Cause.UNUSABLE, "the right answer was yes")


def _read_policy(settings: ReaderSettings, sentence: str) -> None:
    from extraction.policy.chat_writer import (
        ChatWriter,  # Importing the openai client would slow every start.
    )

    writer = ChatWriter(settings)
    proposal = propose(Policy(name="Test", sentences=(sentence,)), writer=writer)
    if writer.last_failure:
        raise writer.last_failure
    if not proposal.rulebook.checks:
        raise NoAnswer(Cause.UNUSABLE, "no check could be made of it")
