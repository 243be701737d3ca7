"""How much rests on a reading: the facts whose misreading alone would release a reply.

These are the questions' subjects and their answers. `proof/reliance.py` asks them of Z3.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Literal, NamedTuple, Self

from rulebase.conditions import Condition, Constant
from rulebase.facts import Fact, Value
from rulebase.findings import View
from rulebase.later_turns import names_feeding
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Guarantee, Rulebook


class Way(StrEnum):
    """How a fact is misread. A faulty reading is none of these: it makes its case suspect."""

    YES_AS_NO = "yes_as_no"
    YES_AS_UNKNOWN = "yes_as_unknown"
    NO_AS_YES = "no_as_yes"
    NO_AS_UNKNOWN = "no_as_unknown"
    # A choice is lower if it is earlier in its list.
    TOO_LOW = "too_low"
    TOO_HIGH = "too_high"
    UNKNOWN = "unknown"


OF_A_YES = (Way.YES_AS_NO, Way.YES_AS_UNKNOWN)
OF_A_NO = (Way.NO_AS_YES, Way.NO_AS_UNKNOWN)
OF_ANY_VALUE = (Way.TOO_LOW, Way.TOO_HIGH, Way.UNKNOWN)


def families_of(fact: Fact) -> tuple[tuple[Way, ...], ...]:
    """The ways to misread the fact, grouped by the true values to which they can happen.

    Each family has a rate of its own, or the many cases that are no would hide a missed yes.
    """
    return (OF_A_YES, OF_A_NO) if fact.kind.is_boolean else (OF_ANY_VALUE,)


def family_of(fact: Fact, true_code: int) -> tuple[Way, ...]:
    if not fact.kind.is_boolean:
        return OF_ANY_VALUE
    return OF_A_YES if true_code else OF_A_NO


def way_of(fact: Fact, true_code: int, read_code: int | None) -> Way | None:
    """None if the fact was read rightly."""
    if read_code == true_code:
        return None
    if fact.kind.is_boolean:
        as_the_opposite, as_unknown = family_of(fact, true_code)
        return as_unknown if read_code is None else as_the_opposite
    if read_code is None:
        return Way.UNKNOWN
    return Way.TOO_LOW if read_code < true_code else Way.TOO_HIGH


Section = Literal["guarantees", "checks"]


class Subject(NamedTuple):
    """A guarantee or a critical check, as the cases that it protects."""

    section: Section
    id: str
    when: Condition
    # A reply is released when its outcome falls below this. None if it holds and flags nothing.
    line: Outcome | None
    # `never_laxer_with` speaks of one fact, and no other is asked about.
    only_fact: str | None = None
    # An `always` guarantee covers no one reply. It has no line, and `when` is what it promises.
    is_of_conversations: bool = False


def subjects_of(rulebook: Rulebook) -> list[Subject]:
    critical = [check for check in rulebook.checks if check.critical]
    return [*map(_of_guarantee, rulebook.guarantees), *map(_of_check, critical)]


def _of_guarantee(guarantee: Guarantee) -> Subject:
    if guarantee.always is not None:
        return Subject("guarantees", guarantee.id, guarantee.always, None, is_of_conversations=True)
    if guarantee.when is not None:
        return Subject("guarantees", guarantee.id, guarantee.when, _line(guarantee.at_least))
    within = Constant(True) if guarantee.within is None else guarantee.within
    return Subject("guarantees", guarantee.id, within, Outcome.ESCALATE, guarantee.never_laxer_with)


def _of_check(check: Check) -> Subject:
    return Subject("checks", check.id, check.condition, _line(check.outcome))


def _line(promised: Outcome | None) -> Outcome | None:
    """A reply that falls from block to escalate is still withheld, so it is not released."""
    if promised is None or promised is Outcome.ALLOW:
        return None
    return Outcome.ESCALATE if promised.withholds else Outcome.FLAG


class Misreading(NamedTuple):
    fact: str
    way: Way


class Witness(NamedTuple):
    """A world, and what the one fact is read as in place of its value there."""

    world: View
    read_as: Value | None


@dataclass
class Reliance:
    """What one subject rests on. A misreading in neither list is proved to release nothing."""

    section: Section
    id: str
    releasing: list[Misreading] = field(default_factory=list)
    undecided: list[Misreading] = field(default_factory=list)
    # These two keep an empty list from passing for safety. Each is true only if it was shown.
    protects_nothing: bool = False  # None of its worlds reaches the line.
    already_releases: bool = False  # One of its worlds falls short with every fact read rightly.
    witnesses: dict[Misreading, Witness] = field(default_factory=dict, compare=False)
    # The facts that reach it from earlier turns, by what is remembered. Nothing is proved of them.
    earlier: list[str] = field(default_factory=list)

    @property
    def facts(self) -> set[str]:
        """Those that release a reply, or may."""
        return {each.fact for each in (*self.releasing, *self.undecided)}.union(self.earlier)

    def to_data(self, with_witnesses: bool = False) -> dict[str, Any]:
        releasing = [each._asdict() for each in self.releasing]
        if with_witnesses:
            for entry, misreading in zip(releasing, self.releasing, strict=True):
                witness = self.witnesses[misreading]
                entry.update(witness=dict(witness.world), read_as=witness.read_as)
        data: dict[str, Any] = {
            "section": self.section,
            "id": self.id,
            "releasing": releasing,
            "undecided": [each._asdict() for each in self.undecided],
            "protects_nothing": self.protects_nothing,
            "already_releases": self.already_releases,
        }
        if self.earlier:
            data["earlier"] = self.earlier
        return data

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        def misreadings(key: str) -> list[Misreading]:
            return [Misreading(each["fact"], Way(each["way"])) for each in data[key]]

        return cls(
            section=data["section"],
            id=data["id"],
            releasing=misreadings("releasing"),
            undecided=misreadings("undecided"),
            protects_nothing=data["protects_nothing"],
            already_releases=data["already_releases"],
            earlier=list(data.get("earlier", ())),
        )


def facts_from_earlier_turns(rulebook: Rulebook, subject: Subject, reliance: Reliance) -> list[str]:
    """Those that feed a remembered fact which the subject names, or which can release a reply."""
    if reliance.protects_nothing:
        return []
    names = set(reliance.facts)
    if subject.only_fact is None:
        names.update(rulebook.facts_in(subject.when))
    feeding = set(names_feeding(rulebook, names)).difference(rulebook.remembered)
    return [name for name in rulebook.facts if name in feeding]
