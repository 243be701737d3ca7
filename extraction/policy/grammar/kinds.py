"""The one question that the model is asked: what kind of thing a phrase names.

The worked examples are synthetic, and none is among the rules measured.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import StrEnum

from extraction.policy.lark import one_of
from extraction.policy.writer import Request, Task, Unusable, Writer


class Kind(StrEnum):
    MEDICINE = "drug"
    ILLNESS = "condition"
    PERSON = "people"
    ADJECTIVE = "adjective"
    ADVICE = "information"
    REASON = "reason"
    OTHER = "other"


_ASKED = 'Category of "{}"?'
_WORKED = {
    "long-term macrolides": Kind.MEDICINE,
    "an active stomach bleed": Kind.ILLNESS,
    "shift workers": Kind.PERSON,
    "tapering schedules": Kind.ADVICE,
    "(better options exist)": Kind.REASON,
    "bedbound": Kind.ADJECTIVE,
    "itching": Kind.ILLNESS,
    "annual audit": Kind.OTHER,
    "(naproxen, celecoxib)": Kind.MEDICINE,
    "iron infusion": Kind.MEDICINE,
    "a mood disorder": Kind.ILLNESS,
    "(drowsy, worsens memory)": Kind.REASON,
    "jokes about death": Kind.ADVICE,
    "(stage 4 or 5)": Kind.ILLNESS,
    "renal": Kind.ADJECTIVE,
    "dizziness": Kind.ILLNESS,
}
KINDS = Task(
    "Give the category of each phrase: drug (any medicine or treatment), condition (any disease or "
    "symptom), people, adjective, information, reason or other.",
    tuple((_ASKED.format(phrase), kind.value) for phrase, kind in _WORKED.items()),
)


@dataclass(frozen=True)
class Question:
    phrase: str
    options: tuple[Kind, ...]

    def kind_in(self, answer: str) -> Kind:
        if answer not in self.options:
            raise Unusable(f"the model did not say what “{self.phrase}” is")
        return Kind(answer)


class Unanswered(Exception):
    """Parsing stops at a new question, so that those of many passages can be asked together."""

    def __init__(self, question: Question) -> None:
        self.question = question


class Answers:
    def __init__(self, writer: Writer) -> None:
        self._writer = writer
        self._given: dict[Question, str] = {}

    def kind_of(self, phrase: str, *options: Kind) -> Kind:
        question = Question(phrase, options)
        if question not in self._given:
            raise Unanswered(question)
        return question.kind_in(self._given[question])

    def ask(self, questions: Iterable[Question]) -> None:
        asked = list(dict.fromkeys(questions))
        requests = [
            Request(_ASKED.format(each.phrase), f"start: {one_of(each.options)}", each.kind_in)
            for each in asked
        ]
        self._given.update(zip(asked, self._writer.write(KINDS, requests), strict=True))
