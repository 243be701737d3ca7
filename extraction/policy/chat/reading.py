"""Asking a chat model about each passage, with what stands around it."""

from collections.abc import Iterator, Sequence
from functools import partial

from extraction.policy.chat.answers import translation_in
from extraction.policy.chat.grounding import Fault
from extraction.policy.chat.prompt import TRANSLATE, material
from extraction.policy.definitions import Definition
from extraction.policy.passages import Passage
from extraction.policy.policy_file import Policy
from extraction.policy.screening import screened_out
from extraction.policy.translations import Translation, Untranslated
from extraction.policy.writer import Request, Writer
from rulebase.facts import Fact

# These are asked together, and the next are shown the facts that they gave.
_IN_A_ROUND = 8
_NO_ANSWER = Untranslated.because(
    "the chat endpoint gave no answer that could be used; it may have been busy, its context may "
    "be too small, or its content filter refused"
)


def translate(
    policy: Policy,
    writer: Writer,
    definitions: Sequence[Definition] = (),
    facts: Sequence[Fact] = (),
) -> Iterator[Translation | Untranslated]:
    passages = policy.sources
    in_use = list(facts)
    for start in range(0, len(passages), _IN_A_ROUND):
        places = range(start, min(start + _IN_A_ROUND, len(passages)))
        screened = {place: screened_out(passages[place]) for place in places}
        texts = {
            place: material(passages[place], definitions, _nearby(passages, place), in_use)
            for place in places
            if not screened[place]
        }
        answers = _asked(texts, passages, writer)
        # A content filter that refuses one passage would also refuse those that are shown it.
        alone = {place: material(passages[place], definitions) for place in texts}
        again = {
            key: text for key, text in alone.items() if not answers[key] and text != texts[key]
        }
        answers |= _asked(again, passages, writer)
        for place in places:
            result = screened[place] or _result(passages[place], answers[place])
            if isinstance(result, Translation):
                in_use += [quoted.fact for quoted in result.facts.values()]
            yield result


def _nearby(passages: Sequence[Passage], place: int) -> list[Passage]:
    """Those in the same section, leaving out any that speaks to its reader."""
    around = [*passages[max(0, place - 2) : place], *passages[place + 1 : place + 2]]
    headings = passages[place].headings
    return [each for each in around if each.headings == headings and not screened_out(each)]


def _asked(texts: dict[int, str], passages: Sequence[Passage], writer: Writer) -> dict[int, str]:
    requests = [
        Request(text, "", partial(translation_in, passages[place])) for place, text in texts.items()
    ]
    return dict(zip(texts, writer.write(TRANSLATE, requests), strict=True))


def _result(passage: Passage, answer: str) -> Translation | Untranslated:
    if not answer:
        return _NO_ANSWER
    try:
        return translation_in(passage, answer)
    except Fault as fault:
        return Untranslated.because(fault.cause)
