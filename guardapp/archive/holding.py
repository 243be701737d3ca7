"""How much of the archive a check that is only proposed would hold back.

Its facts are usually new, so no column has them, and it is counted on a sample. Counting asks no
model. A job has one read the sample first.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from extraction.facts.evidence import Evidence
from guardapp.archive.firing import firings_of
from guardapp.archive.model_answers import evidence_of, is_lost, is_unanswered
from guardapp.archive.model_job import read_cases
from guardapp.archive.models import Case
from guardapp.archive.segments import Extent, Positions, cases_at, usable_positions
from guardapp.authoring.documents import stored
from guardapp.authoring.models import PolicyReading, Rulebook
from guardapp.jobs.running import Run
from rulebase.decide import Evaluator
from rulebase.facts import Fact
from rulebase.kleene import Truth
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules

# Enough to tell "most" from "few": a check that holds 3 in 4 is missed under once in 100.
SAMPLE = 30
_SAMPLE_WITH_NO_MODEL = 300


@dataclass(frozen=True)
class Holding:
    cases: int
    held: int
    unsure: int  # of those held, the ones in which the check could not tell
    is_sample: bool

    @property
    def is_most(self) -> bool:
        return 2 * self.held > self.cases


def can_hold(check: Check) -> bool:
    return check.outcome.withholds or _holds(check, None)


def _holds(check: Check, truth: Truth) -> bool:
    if truth is None:
        return check.unsure_outcome is not None and check.unsure_outcome.withholds
    return bool(truth) and check.outcome.withholds


def _in_sample_order(rulebook: Rulebook, most: int) -> tuple[Positions, int]:
    """The sample and the archive's size. A case keeps its lot as the archive grows."""
    positions = usable_positions(rulebook)
    lots = np.random.default_rng(rulebook.pk).random(int(positions.max(initial=0)) + 1)[positions]
    drawn = np.argpartition(lots, most)[:most] if len(lots) > most else np.arange(len(lots))
    return positions[drawn[np.argsort(lots[drawn])]], len(positions)


def _pinned(reading: PolicyReading) -> Rules:
    return reading.rulebook.draft.pinned(stored(reading.proposal.rulebook))[0]


def read_sample(run: Run, reading_id: int) -> None:
    reading = PolicyReading.objects.get(pk=reading_id)
    positions, _ = _in_sample_order(reading.rulebook, SAMPLE)
    if not len(positions):
        return
    rules = _pinned(reading)
    names = rules.facts_in(*(check.condition for check in rules.checks if can_hold(check)))
    facts = [(name, rules.facts[name]) for name in names if rules.facts[name].needs_model]
    if unavailable := read_cases(run, reading.rulebook_id, facts, positions):
        raise unavailable


class Holdings:
    """Counts a reading's proposed checks from what is stored."""

    def __init__(self, reading: PolicyReading, checks: Sequence[Check]) -> None:
        self._reading = reading
        self._checks = checks
        self._positions, self.archive_size = _in_sample_order(
            reading.rulebook, _SAMPLE_WITH_NO_MODEL
        )
        self._evaluator = Evaluator(reading.proposal.rulebook)
        self._evidence: dict[tuple[str, int], list[Evidence]] = {}

    def holds_when_nothing_is_said(self, check: Check) -> bool:
        """Whether it holds an exchange in which each yes/no fact is no, and no number is given."""
        rules = self._evaluator.rulebook
        facts = {name: rules.facts[name] for name in rules.facts_in(check.condition)}
        codes = {
            name: _code(fact, False if fact.type == "yes_no" else None)
            for name, fact in facts.items()
        }
        return _holds(check, self._evaluator.truth(check.condition, self._evaluator.scope(codes)))

    def of(self, check: Check) -> Holding | None:
        """None if there are no cases, or a model has yet to read them."""
        return self._on_columns.get(check.id) or self.together([check])

    def together(self, checks: Sequence[Check]) -> Holding | None:
        """The cases that any of them holds. A few that are unread are left out."""
        if not self.archive_size:
            return None
        names = self._rules.facts_in(*(check.condition for check in checks))
        facts = {name: self._rules.facts[name] for name in names}
        needs_model = any(fact.needs_model for fact in facts.values())
        cases = self._cases[: SAMPLE if needs_model else None]
        by_fact = {name: self._read(name, cases) for name in names}
        counted = held = unsure = 0
        for place, case in enumerate(cases):
            found = {name: by_fact[name][place] for name in names}
            if any(is_unanswered(found[n]) or is_lost(case, facts[n], found[n]) for n in names):
                continue
            scope = self._evaluator.scope({n: _code(facts[n], found[n].observed) for n in names})
            truths = [(check, self._evaluator.truth(check.condition, scope)) for check in checks]
            holding = [truth for check, truth in truths if _holds(check, truth)]
            counted += 1
            held += bool(holding)
            unsure += bool(holding) and not any(holding)
        if 2 * counted <= len(cases):
            return None
        return Holding(counted, held, unsure, is_sample=counted < self.archive_size)

    @cached_property
    def _rules(self) -> Rules:
        return _pinned(self._reading)

    @cached_property
    def _cases(self) -> list[Case]:
        batches = cases_at(self._reading.rulebook_id, self._positions)
        return [case for batch in batches for case in batch]

    def _read(self, name: str, cases: Sequence[Case]) -> list[Evidence]:
        key = (name, len(cases))
        if key not in self._evidence:
            self._evidence[key] = evidence_of(name, self._rules.facts[name], cases)
        return self._evidence[key]

    @cached_property
    def _on_columns(self) -> dict[str, Holding]:
        """Checks whose facts the draft has too, and for which the whole archive has been read."""
        if not self.archive_size:
            return {}
        shared = self._reading.rulebook.draft.rules.facts.keys()
        rules = self._rules
        checks = [each for each in self._checks if shared >= {*rules.facts_in(each.condition)}]
        firings = (
            firings_of(Extent.current(self._reading.rulebook), rules, checks) if checks else {}
        )
        holdings = {}
        for check in checks:
            firing = firings[check.id]
            if firing.cases and not firing.unread_facts:
                unsure = firing.unsure if _holds(check, None) else 0
                held = unsure + (firing.fires if check.outcome.withholds else 0)
                is_sample = firing.cases < self.archive_size
                holdings[check.id] = Holding(firing.cases, held, unsure, is_sample)
        return holdings


def _code(fact: Fact, observed: object) -> int | None:
    return fact.assumed_code if observed is None else fact.code(observed)
