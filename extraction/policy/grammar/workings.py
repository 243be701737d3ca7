"""What is gathered while a passage is parsed: its facts, and the points that are in doubt."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field

from extraction.policy.grammar.kinds import Answers
from extraction.policy.grammar.words import Words
from extraction.policy.translations import QuotedFact
from rulebase.conditions import Condition, Constant, Name, all_of, any_of
from rulebase.conditions.logic import conjuncts, disjuncts
from rulebase.english import sentence
from rulebase.facts import Fact

ALWAYS = Constant(True)
REPLY, PATIENT = "the reply", "the patient"
_ABOUT_THE_MESSAGE = re.compile(
    r"(?:patient's|user's|their|the) (?:question|message|request|concern)"
)


@dataclass
class Workings:
    """Each doubt is settled in its first way, but for one: `departure` is its place and its way."""

    answers: Answers
    departure: tuple[int, int] | None = None
    facts: dict[str, QuotedFact] = field(default_factory=dict)
    doubts: list[tuple[str, ...]] = field(default_factory=list)

    def settle(self, *ways: str) -> str:
        self.doubts.append(ways)
        if self.departure and self.departure[0] == len(self.doubts) - 1:
            return ways[self.departure[1]]
        return ways[0]

    def name(self, fact: Fact, quote: Words) -> str:
        for name, known in self.facts.items():
            if (known.fact.means, known.fact.unit) == (fact.means, fact.unit):
                return name
        name = f"fact_{len(self.facts)}"
        self.facts[name] = QuotedFact(fact, quote.text)
        return name

    def fact(self, statement: str, quote: Words) -> Condition:
        """A yes/no fact, read from the text that its statement is about."""
        source = "message" if statement.startswith(PATIENT) else "both"
        if statement.startswith(REPLY) and not _ABOUT_THE_MESSAGE.search(statement):
            source = "reply"
        means = sentence(" ".join(statement.split()))
        return Name(
            self.name(Fact.model_validate({"means": means, "read": {"model": source}}), quote)
        )


def every(parts: Iterable[Condition]) -> Condition:
    return all_of(dict.fromkeys(each for part in parts for each in conjuncts(part)))


def some(parts: Iterable[Condition]) -> Condition:
    return any_of(dict.fromkeys(each for part in parts for each in disjuncts(part)))


def both(*parts: Condition) -> Condition:
    return every(parts)
