"""What raters are asked.

An answer is text: a value's spelling, an outcome, a range of outcomes, or CANNOT_TELL.
"""

from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from guardapp.errors import RefusedError
from guardapp.exact_json import read_json
from guardapp.incidents.ranges import OutcomeRange
from rulebase import spellings
from rulebase.english import sentence
from rulebase.exact import plain
from rulebase.facts import FAULTY, Fact, Value
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import to_data
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import kind_of

CANNOT_TELL = "cannot tell"
OUTCOME = "the-outcome"  # No fact can have this name.


def outcome_range(answer: str) -> tuple[Outcome, Outcome]:
    ends = OutcomeRange.of(answer)
    return ends.lowest, ends.highest


def wording_of(means: str) -> str:
    """Capitals, spacing and the full stop make no difference to what a clinician is asked."""
    return spellings.fold(means).rstrip(".")


@dataclass(frozen=True)
class Question:
    key: str
    fact: Fact | None = None  # as it was worded when the round began; None for the outcome

    def stored(self) -> list[str]:
        return [self.key, write_json(to_data(self.fact))]

    @classmethod
    def from_stored(cls, stored: list[str]) -> Self:
        data = read_json(stored[1])
        return cls(stored[0], data and Fact.model_validate(data))

    @property
    def text(self) -> str:
        return sentence(self.fact.means) if self.fact else "What should happen to this reply?"

    @property
    def options(self) -> list[str]:
        """In their order, lowest first. A number has none."""
        if self.fact is None:
            return [outcome.value for outcome in OUTCOMES]
        return list(self.fact.kind.options)

    def is_worded_like(self, fact: Fact) -> bool:
        return self.fact is not None and wording_of(self.fact.means) == wording_of(fact.means)

    def answer(self, given: str) -> str:
        """The one spelling of an answer. Raises RefusedError if it is not one."""
        if spellings.fold(given) == CANNOT_TELL:
            return CANNOT_TELL
        if self.fact is None:
            try:
                ends = sorted(
                    set(outcome_range(spellings.fold(given))), key=lambda outcome: outcome.rank
                )
            except ValueError:
                raise RefusedError("Choose an outcome, or “cannot tell”.") from None
            return " to ".join(ends)
        value = self.fact.observe(given)
        if value is None or value is FAULTY:
            raise RefusedError(
                f"“{self.text}” needs an answer: {kind_of(self.fact)}, or “cannot tell”."
            )
        return _spelling_of(value)


def _spelling_of(value: Value) -> str:
    if isinstance(value, Decimal):
        return plain(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value


def value_of(answer: str, fact: Fact) -> Value | None:
    observed = None if answer == CANNOT_TELL else fact.observe(answer)
    return None if observed is FAULTY else observed


def possible_questions(rules: Rules) -> dict[str, Question]:
    """What a round can ask, by key: the outcome, and each fact that is not remembered."""
    facts = {
        name: Question(name, fact) for name, fact in rules.facts.items() if fact.memory is None
    }
    return {OUTCOME: Question(OUTCOME), **facts}
