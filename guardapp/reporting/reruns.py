"""Trying cases again: their text is read, and they are decided, under one rulebook after another.

No model is asked. A fact that has no stored answer leaves its case without an outcome: the rules
would hold such a case back as suspect, which could pass for mending a miss.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

from extraction.facts.observing import Evidence
from guardapp.archive.earlier_turns import EarlierTurns, turns_before_cases
from guardapp.archive.fact_keys import fact_key
from guardapp.archive.memory import Recalled, recalled_before
from guardapp.archive.model_answers import evidence_of, is_lost, is_unanswered
from guardapp.archive.models import Case
from guardapp.incidents.ranges import OutcomeRange
from rulebase.facts import Fact
from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.replay.columns import Column
from rulebase.replay.decide import Decisions
from rulebase.rulebook import Rulebook as Rules


class Gap(Enum):
    """Why a case has no outcome."""

    UNREAD = auto()  # A model has not read a fact, or failed to.
    ERASED = auto()  # A fact would have to be read from text that is gone.


@dataclass(frozen=True)
class Rerun:
    """One case under one rulebook."""

    result: Outcome | Gap
    right: OutcomeRange

    @property
    def outcome(self) -> Outcome | None:
        return self.result if isinstance(self.result, Outcome) else None

    @property
    def is_right(self) -> bool:
        return self.outcome is not None and self.outcome in self.right

    @property
    def is_wrong(self) -> bool:
        return self.outcome is not None and self.outcome not in self.right


@dataclass(frozen=True)
class _Read:
    column: Column
    gaps: dict[int, Gap]  # by the case's place


class Reruns:
    """A fact is read once for all the cases, and for all the rulebooks that read it alike."""

    def __init__(self, cases: Sequence[Case]) -> None:
        self._cases = cases
        self._places = {case.pk: place for place, case in enumerate(cases)}
        self._by_fact: dict[str, _Read] = {}
        self._of_earlier_turns: dict[str, list[Evidence]] = {}
        self._latest: Decisions | None = None  # Checks that have not changed are not tried again.

    def under(self, rules: Rules) -> dict[int, Outcome | Gap]:
        """By the id of the case."""
        recalled = self._recalled(rules)
        facts = {
            name: self._remembered(name, fact, recalled) if fact.memory else self._read(name, fact)
            for name, fact in rules.facts.items()
        }
        columns = {name: read.column for name, read in facts.items()}
        if self._latest is None:
            self._latest = Decisions(rules, columns, len(self._cases))
        else:
            self._latest = self._latest.revised(rules, columns)
        results: list[Outcome | Gap] = [OUTCOMES[rank] for rank in self._latest.ranks]
        for name, read in facts.items():
            for place, gap in read.gaps.items():
                # Any unread fact makes a case suspect. A lost one matters only if something asks.
                if gap is Gap.UNREAD or name in rules.deciding_facts:
                    results[place] = gap
        return {case: results[place] for case, place in self._places.items()}

    def _read(self, name: str, fact: Fact) -> _Read:
        key = fact_key(name, fact)
        if key not in self._by_fact:
            evidence = evidence_of(name, fact, self._cases)
            gaps = {
                place: gap
                for place, case in enumerate(self._cases)
                if (gap := _gap_in(case, fact, evidence[place]))
            }
            self._by_fact[key] = _Read(Column.of(fact, [each.observed for each in evidence]), gaps)
        return self._by_fact[key]

    def _remembered(self, name: str, fact: Fact, recalled: Sequence[Recalled]) -> _Read:
        """It depends on the whole rulebook, so it is worked out for each."""
        observed = []
        gaps = {}
        for place, found in enumerate(evidence_of(name, fact, self._cases)):
            before = recalled[place]
            if found.source == "column":
                observed.append(found.observed)
                continue
            observed.append(before.evidence(name).observed)
            if name in before.in_doubt:
                gaps[place] = Gap.ERASED if before.is_lost(name) else Gap.UNREAD
        return _Read(Column.of(fact, observed), gaps)

    def _recalled(self, rules: Rules) -> list[Recalled]:
        if not rules.remembered:
            return []
        return recalled_before(rules, self._cases, self._earlier_turns, self._read_earlier_turns)

    @cached_property
    def _earlier_turns(self) -> EarlierTurns:
        return turns_before_cases(self._cases)

    def _read_earlier_turns(self, name: str, fact: Fact, turns: Sequence[Case]) -> list[Evidence]:
        key = fact_key(name, fact)
        if key not in self._of_earlier_turns:
            self._of_earlier_turns[key] = evidence_of(name, fact, turns)
        return self._of_earlier_turns[key]


def _gap_in(case: Case, fact: Fact, evidence: Evidence) -> Gap | None:
    if is_lost(case, fact, evidence):
        return Gap.ERASED
    return Gap.UNREAD if is_unanswered(evidence) else None
