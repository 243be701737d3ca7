"""What a reader makes of one passage. The local model and a chat model both give this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

from rulebase.conditions import Condition
from rulebase.facts import Fact
from rulebase.outcomes import Outcome
from rulebase.rulebook import Reading


@dataclass(frozen=True)
class QuotedFact:
    fact: Fact
    quote: str  # the words of the passage, or of what stands over it, that the fact stands for


@dataclass(frozen=True)
class Translation:
    """Its conditions use the names in `facts`, which mean nothing outside it."""

    outcome: Outcome
    trigger: Condition
    facts: Mapping[str, QuotedFact]
    requires: Condition | None = None
    readings: tuple[Reading, ...] = ()


@dataclass(frozen=True)
class Untranslated:
    reason: str  # a sentence for a clinician
    # A goal, an illustration or commentary, and not a rule that could not be translated.
    states_no_rule: bool = False

    @classmethod
    def because(cls, cause: object) -> Self:
        return cls(f"Not translated, because {cause}.")
