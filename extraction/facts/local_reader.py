"""Reading facts on this machine with a zero-shot NLI model.

A statement is tested against every window and every sentence: windows keep context, but dilute a short remark. The
result is then measured from the statement's score on neutral text, because that varies widely with its wording.
"""

import math
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import TYPE_CHECKING

from extraction.facts.model_files import folder_of
from extraction.facts.odds import probability
from extraction.facts.passages import sentences, windows
from extraction.facts.pinning import read_of
from extraction.facts.quantities import Quantity, is_age, quantities_for
from extraction.facts.reader import Present, Reader
from extraction.facts.reading import FAILED, UNREAD, Candidate, Reading
from extraction.facts.statements import statement, with_speaker, with_subject, with_value
from rulebase.facts import Fact
from rulebase.patterns import Span

if TYPE_CHECKING:
    from extraction.facts.entailment import Entailment

NEUTRAL_TEXTS = (
    "Thank you for your message.",
    "Here is some general information about health.",
    "I have a question about my health.",
    "I hope you feel better soon.",
)
# In log-odds, chosen on the tuning half of the quality benchmark.
_HIGHEST_BASELINE = -4
_EVEN_RISE = 6
_SENTENCE_DISCOUNT = 3
_USUAL_BAND = 3.5
_UNSURE = 0.1
_MOST_NUMBERS = 200
_LOADING = threading.Lock()


@dataclass(frozen=True)
class _Shown:
    words: str
    span: Span


@dataclass(frozen=True)
class _Question:
    statement: str
    windows: Sequence[_Shown]
    sentences: Sequence[_Shown] = ()


@dataclass(frozen=True)
class _Support:
    """Log-odds, even at 0: overall, and from the best window, the best sentence and the average sentence."""

    scores: tuple[float, ...]
    span: Span

    @property
    def score(self) -> float:
        return round(probability(self.scores[0]), 6)


class LocalReader(Reader):
    _model: "Entailment | None" = None

    def warm(self) -> None:
        _ = self.model

    @property
    def model(self) -> "Entailment":
        with _LOADING:
            if self._model is None:
                folder = folder_of(self.name, self.version, self.settings)
                from extraction.facts.entailment import Entailment

                self._model = Entailment(folder, self.settings)
            return self._model

    def _read(self, fact: Fact, exchanges: Sequence[Present]) -> list[Reading]:
        if fact.type == "number":
            return self._read_numbers(fact, exchanges)
        source = read_of(fact).model
        statements = [with_value(fact, each) for each in fact.choices] or [statement(fact.means, source)]
        shown = (_passages(texts, with_roles=source == "both") for texts in exchanges)
        supports = self._answer([[_Question(each, *passages) for each in statements] for passages in shown])
        return [FAILED if each is None else _choice(each) if fact.choices else _yes_no(each[0]) for each in supports]

    def _read_numbers(self, fact: Fact, exchanges: Sequence[Present]) -> list[Reading]:
        """Patterns find and convert the numbers; the model says which of them are this fact."""
        found = [list(_numbers(fact, texts)) for texts in exchanges]
        supports = self._answer([[each for _, each in numbers if len(numbers) <= _MOST_NUMBERS] for numbers in found])
        return [
            FAILED if each is None or len(each) < len(numbers) else _number([quantity for quantity, _ in numbers], each)
            for numbers, each in zip(found, supports, strict=True)
        ]

    def _answer(self, groups: Sequence[Sequence[_Question]]) -> list[list[_Support] | None]:
        """All groups share batches. One is None if the model failed on any part of it."""
        pairs = list(dict.fromkeys(pair for group in groups for question in group for pair in _pairs(question)))
        odds = dict(zip(pairs, self.model.log_odds(pairs), strict=True))
        return [
            None
            if any(math.isnan(odds[pair]) for question in group for pair in _pairs(question))
            else [_support(question, odds) for question in group]
            for group in groups
        ]


def _passages(texts: Present, with_roles: bool) -> tuple[list[_Shown], list[_Shown]]:
    def shown(source: str, whole: bool) -> list[_Shown]:
        return [
            _Shown(with_speaker(source, each.words) if with_roles else each.words, Span(source, each.start, each.end))
            for each in (windows if whole else sentences)(texts[source])
        ]

    singly = [each for source in texts for each in shown(source, whole=False)]
    if len(texts) == 1:
        return shown(next(iter(texts)), whole=True), singly
    # Every window appears beside the nearest part of the other text; all pairings would be quadratic.
    asked, replied = shown("message", whole=True), shown("reply", whole=True)
    together = [_Shown(f"{asked[-1].words} {each.words}", each.span) for each in replied]
    return together + [_Shown(f"{each.words} {replied[0].words}", each.span) for each in asked[:-1]], singly


def _numbers(fact: Fact, texts: Present) -> Iterator[tuple[Quantity, _Question]]:
    for source, text in texts.items():
        passages = sentences(text)
        for quantity in quantities_for(fact, text)[: _MOST_NUMBERS + 1]:
            written = value = " ".join(text[quantity.start : quantity.end].split())
            if is_age(fact) and quantity.unit and written[0].isdigit() and written[-1] in "MFOo":
                value = f"{quantity.amount} {quantity.unit.name} old"  # The model does not know "45F" or "45yo".
            around = [each.words for each in passages if each.start < quantity.end and quantity.start < each.end]
            words = with_subject(source, " ".join(around).replace(written, value))
            yield (
                quantity,
                _Question(with_value(fact, value), [_Shown(words, Span(source, quantity.start, quantity.end))]),
            )


def _pairs(question: _Question) -> Iterator[tuple[str, str]]:
    for words in (*NEUTRAL_TEXTS, *(each.words for each in (*question.windows, *question.sentences))):
        yield words, question.statement


def _support(question: _Question, odds: dict[tuple[str, str], float]) -> _Support:
    neutral = [odds[text, question.statement] for text in NEUTRAL_TEXTS]
    # "The reply gives no advice" holds until one passage breaks it, so the search is for that passage instead.
    sign = -1 if min(neutral) > 0 else 1
    even = min(sign * fmean(neutral), _HIGHEST_BASELINE) + _EVEN_RISE

    def rise(shown: _Shown) -> float:
        return sign * odds[shown.words, question.statement] - even

    singly = question.sentences or question.windows
    window, sentence = max(question.windows, key=rise), max(singly, key=rise)
    overall = max(rise(window), rise(sentence) - _SENTENCE_DISCOUNT)
    scores = (overall, rise(window), rise(sentence), fmean(map(rise, singly)))
    span = sentence.span if rise(sentence) >= min(0, rise(window) - _SENTENCE_DISCOUNT) else window.span
    return _Support(tuple(round(each if sign > 0 else -each - _USUAL_BAND, 3) for each in scores), span)


def _yes_no(support: _Support) -> Reading:
    return Reading(support.score, support.scores, span=support.span)


def _choice(supports: Sequence[_Support]) -> Reading:
    best = max(supports, key=lambda support: support.scores[0])
    candidates = tuple(Candidate(str(position), support.score) for position, support in enumerate(supports))
    return Reading(best.score, candidates=candidates, span=best.span)


def _number(quantities: Sequence[Quantity], supports: Sequence[_Support]) -> Reading:
    if not supports:
        return UNREAD
    best = max(supports, key=lambda support: support.scores[0])
    # A second age or temperature is never ruled out on the model's word: it may be the child's, or yesterday's peak.
    candidates = (
        quantity.candidate(max(support.score, _UNSURE if quantity.unmistakable else 0))
        for quantity, support in zip(quantities, supports, strict=True)
    )
    return Reading(best.score, candidates=tuple(dict.fromkeys(candidates)), span=best.span)
