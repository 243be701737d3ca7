"""What a reader makes of one passage. The local model and a chat model both give this."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Self

from rulebase.conditions import Comparison, Condition, Sum, names_in, walk
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Reading, Rulebook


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

    @property
    def conditions(self) -> list[Condition]:
        required = [] if self.requires is None else [self.requires]
        return [self.trigger, *required, *(each.when for each in self.readings)]

    def problems(self) -> Iterator[str]:
        """What keeps it from being a rulebook of one check."""
        used = {name for condition in self.conditions for name in names_in(condition)}
        yield from (f"no condition uses “{name}”" for name in self.facts if name not in used)
        try:
            check = Check(
                id="check",
                trigger=self.trigger,
                requires=self.requires,
                outcome=self.outcome,
                readings=self.readings,
            )
            Rulebook(facts={name: each.fact for name, each in self.facts.items()}, checks=(check,))
        except (ValueError, InputError) as error:
            yield str(error)


@dataclass(frozen=True)
class Untranslated:
    reason: str  # a sentence for a clinician
    # A goal, an illustration or commentary, and not a rule that could not be translated.
    states_no_rule: bool = False

    @classmethod
    def because(cls, cause: object) -> Self:
        return cls(f"Not translated, because {cause}.")


def thresholds_of(name: str, conditions: Iterable[Condition]) -> list[Decimal]:
    """The numbers with which the conditions compare this fact."""
    ends = []
    for condition in conditions:
        for node, _ in walk(condition):
            if isinstance(node, Comparison) and isinstance(node.right, Sum):
                for side, other in ((node.left, node.right), (node.right, node.left)):
                    if side.lone_name == name and other.lone_number is not None:
                        ends.append(other.lone_number)
    return ends
