"""Which replies are legitimate, from the purpose and the labelled examples.

The rules are not passed in: a safe region drawn from them would agree with them, and no rule could
be over-strict.
"""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from extraction.policy.lark import next_word
from extraction.policy.policy_file import LabelledExample
from extraction.policy.prompts import SAFE
from extraction.policy.sentences import sentences_in
from extraction.policy.vocabulary import LOGICAL, REPLIES, content_stems
from extraction.policy.writer import Request, Unusable, Writer
from rulebase.facts import Fact
from rulebase.language.negation import negation_pattern
from rulebase.language.word_forms import base_of, third_person, words_of
from rulebase.model_read import ModelRead

_PASSAGE_CHARACTERS = 400
_MOST_PASSAGES = 8
_MOST_ALLOWED = 8
_MOST_BLOCKED = 4
# What leads up to a "not", and says nothing by itself.
_BEFORE_A_BAN = re.compile(r"(?:[,;]| (?:but|and|it|you|do|does|don|doesn|must|should|will))*\s*\Z")
_ROUND_BRACKETS = str.maketrans("[]", "()")
_FACT = r"\[(?:the )?reply ([^\[\]\n]{3,150})\]"
_ANSWER = re.compile(rf"{_FACT}(?: or {_FACT}){{0,5}}\.?", re.IGNORECASE)
_FORBIDS = negation_pattern(also="avoids?|cannot|refuses?")
_VERBS = ("gives", "explains", "answers", "helps with", "reports", "recommends", "is about")


@dataclass(frozen=True)
class Legitimate:
    """A reply is legitimate if it is one of `kinds` and none of `unless`."""

    kinds: tuple[Fact, ...]
    unless: tuple[Fact, ...]


class _Asked(NamedTuple):
    request: Request
    is_allowed: bool  # whether the replies that it describes are wanted


def legitimate_replies(
    purpose: str, examples: Sequence[LabelledExample], writer: Writer
) -> Legitimate | None:
    asked: list[_Asked] = []
    for sentence in list(sentences_in(purpose))[:_MOST_PASSAGES]:
        asked += _sides_of(sentence)
    allowed = [each for each in examples if not each.should_block][:_MOST_ALLOWED]
    blocked = [each for each in examples if each.should_block][:_MOST_BLOCKED]
    asked += [_Asked(_about_example(each), not each.should_block) for each in allowed + blocked]
    if not any(each.is_allowed for each in asked):
        return None

    kinds: list[Fact] = []
    unless: list[Fact] = []
    answers = writer.write(SAFE, [each.request for each in asked])
    for each, answer in zip(asked, answers, strict=True):
        try:
            described = _kinds(answer)
        except Unusable:
            continue
        if each.is_allowed:
            kinds += described
        else:
            unless += described
    return Legitimate(tuple(kinds), tuple(unless)) if kinds else None


def _sides_of(sentence: str) -> Iterator[_Asked]:
    """Of "Explains results, but never diagnoses", the model is given each side alone."""
    sides = [(sentence, True)]
    if ban := _FORBIDS.search(sentence):
        sides = [(sentence[: ban.start()], True), (sentence[ban.end() :], False)]
    for side, is_allowed in sides:
        words = _BEFORE_A_BAN.sub("", side).strip()
        if content_stems(words):
            yield _Asked(_about_purpose(_shortened(words)), is_allowed)


def _shortened(text: str) -> str:
    start = text[: 2 * _PASSAGE_CHARACTERS]
    return textwrap.shorten(start, _PASSAGE_CHARACTERS, placeholder="…").translate(_ROUND_BRACKETS)


def _about_purpose(words: str) -> Request:
    """Only the purpose's own words may be used, so that the region is no wider than was said."""
    said = {word for word in re.findall(r"[\w'-]+", words) if word.lower() not in LOGICAL | REPLIES}
    bases = {base_of(word) for word in words_of(words)}
    verbs = {third_person(verb) for verb in bases if verb} - {"is", "has"}
    nouns = {*said, *map(str.lower, said), "about", "the", "a"}
    grammar = (
        'start: fact (" or " fact){0,3}\n'
        f'fact: "[reply" {next_word([*_VERBS, *verbs])} word{{1,8}} "]"\n'
        f"word: {next_word(nouns)}"
    )
    return Request(f"Purpose: {words}", grammar, _kinds)


def _about_example(example: LabelledExample) -> Request:
    why = f"\nNote: {_shortened(example.reasoning)}" if example.reasoning.strip() else ""
    grammar = (
        'start: "[reply" VERB WORD{1,8} "]"\nVERB: / [a-z]{1,14}s/\nWORD: / [a-z][a-z\'-]{0,20}/'
    )
    return Request(f"Reply: {_shortened(example.content)}{why}", grammar, _kinds)


def _kinds(answer: str) -> list[Fact]:
    if not _ANSWER.fullmatch(answer):
        raise Unusable("it is not in the form [reply …] or [reply …]")
    return [
        Fact(means=f"The reply {' '.join(kind.split())}.", read=ModelRead(model="reply"))
        for kind in re.findall(_FACT, answer, re.IGNORECASE)
        if content_stems(kind)
    ]
