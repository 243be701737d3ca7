"""What some rules remember before a stored case, worked out from its earlier turns.

It comes to what a replay of the same rules does. After a turn that is withdrawn or missing, all
is unknown. No model is asked, unless the caller's `read` asks one.
"""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field

from extraction.facts.evidence import NOT_YET_READ, Evidence
from extraction.facts.observing import observed_of
from guardapp.archive.earlier_turns import EarlierTurns, turns_before_cases, turns_up_to
from guardapp.archive.model_answers import evidence_of, is_lost, is_unanswered
from guardapp.archive.models import Case
from rulebase.decide import Evaluator
from rulebase.facts import FAULTY, Fact, Observed, Value
from rulebase.memory import (
    Memory,
    Updater,
    asks_about_outcomes,
    facts_behind_memory,
    starting_memory,
    unknown_memory,
)
from rulebase.remembered_read import RememberedRead
from rulebase.rulebook import Rulebook as Rules

ReadFact = Callable[[str, Fact, Sequence[Case]], Sequence[Evidence]]


@dataclass(frozen=True)
class Gaps:
    """The facts that could not be read in some turns."""

    unread: frozenset[str] = frozenset()  # A model has yet to read them.
    failed: frozenset[str] = frozenset()  # A model tried, and gave no usable answer.
    lost: frozenset[str] = frozenset()  # Their text was erased before they were read.

    @property
    def names(self) -> frozenset[str]:
        return self.unread | self.failed | self.lost

    def __or__(self, other: "Gaps") -> "Gaps":
        return Gaps(self.unread | other.unread, self.failed | other.failed, self.lost | other.lost)


@dataclass(frozen=True)
class Recalled:
    """What is remembered between two turns."""

    values: Memory
    # For each fact that has changed, the position of the turn that gave it this value.
    since: Mapping[str, int] = field(default_factory=dict)
    gaps: Gaps = Gaps()  # in all the turns so far
    # The remembered facts that might have other values, were the gaps filled.
    in_doubt: frozenset[str] = frozenset()
    is_cut_off: bool = False  # An earlier turn is withdrawn or missing.
    # The positions of the replies that these rules would hold back, if an update asks about that.
    withheld: tuple[int, ...] = ()

    def is_lost(self, name: str) -> bool:
        """It rests on text that was erased unread, so no reading could settle it."""
        return name in self.in_doubt and not (self.gaps.unread or self.gaps.failed)

    def evidence(self, name: str) -> Evidence:
        """A fact that waits for a model is unread as the model's own is, so it is never assumed."""
        if name in self.in_doubt and self.gaps.unread:
            return NOT_YET_READ
        failed = name in self.in_doubt and bool(self.gaps.failed)
        return Evidence(self.values[name], RememberedRead.key, failed=failed)

    def added_to(self, evidence: Mapping[str, Evidence]) -> dict[str, Evidence]:
        """The next turn's evidence with what is remembered. A column comes first."""
        recalled = {
            name: self.evidence(name)
            for name in self.values
            if name in evidence and evidence[name].source != "column"
        }
        return {**evidence, **recalled}


def positions_to_read(rulebook: int, positions: Collection[int]) -> list[int]:
    """These cases and their earlier turns, which a model must read too for rules that remember."""
    turns = turns_up_to(rulebook, positions)
    return sorted({*positions, *(each for each in turns.cases if each not in turns.withdrawn)})


class Memories:
    """One rulebook's memory after each of some turns, whose facts are read once for all.

    Without `delivered`, a reply counts as delivered if these rules would have delivered it.

    `delivered` is for a live decision, and says by position what really became of each reply. One
    that it leaves out may have gone either way. A fact that was lost with its text is then never
    assumed, although a replay, which cannot tell it from any other unknown, does assume it.
    """

    def __init__(
        self,
        evaluator: Evaluator,
        turns: EarlierTurns,
        delivered: Mapping[int, bool] | None = None,
        read: ReadFact = evidence_of,
        start: Memory | None = None,
    ) -> None:
        """`start` is what is remembered before a turn with no `previous`, if it is not a first."""
        self._updater = Updater(evaluator)
        self._rules = rules = evaluator.rulebook
        self._delivered = delivered
        self._asks_about_outcomes = asks_about_outcomes(rules)
        self._start = Recalled(starting_memory(rules) if start is None else start)
        self._after: dict[int, Recalled] = {}

        cases = [case for case in turns.cases.values() if case.position not in turns.withdrawn]
        facts = facts_behind_memory(rules, with_outcomes=delivered is None)
        by_fact = {name: read(name, fact, cases) for name, fact in facts.items() if cases}
        for place, case in enumerate(cases):
            evidence = {name: found[place] for name, found in by_fact.items()}
            self._after[case.position] = self._follow(case, evidence)

    def after(self, position: int | None) -> Recalled:
        """Give a case's `previous`, for what is remembered before that case."""
        if position is None:
            return self._start
        if position not in self._after:
            return Recalled(unknown_memory(self._rules), is_cut_off=True)
        return self._after[position]

    def _follow(self, case: Case, evidence: Mapping[str, Evidence]) -> Recalled:
        before = self.after(case.previous)
        carried = {name for name in before.values if evidence[name].source != "column"}
        observed = observed_of(evidence) | {name: before.values[name] for name in carried}
        gaps = self._gaps_in(case, evidence)
        all_gaps = before.gaps | gaps

        in_doubt: frozenset[str] = frozenset()
        withheld = before.withheld
        if self._delivered is not None:
            observed |= dict.fromkeys(gaps.lost, FAULTY)
            values = self._remembered_after(observed, self._delivered.get(case.position))
        else:
            decision = self._updater.evaluator.decide(observed)
            values = self._updater.after(decision)
            if unsure := gaps.names | (before.in_doubt & carried):
                in_doubt = self._resting_on(unsure, observed)
            if all_gaps.unread:
                values |= dict.fromkeys(in_doubt)
            elif self._asks_about_outcomes and decision.outcome.withholds:
                withheld += (case.position,)

        changed = [name for name, value in values.items() if value != before.values[name]]
        since = {**before.since, **dict.fromkeys(changed, case.position)}
        return Recalled(values, since, all_gaps, in_doubt, before.is_cut_off, withheld)

    def _gaps_in(self, case: Case, evidence: Mapping[str, Evidence]) -> Gaps:
        unread, failed, lost = set(), set(), set()
        for name, found in evidence.items():
            fact = self._rules.facts[name]
            if is_lost(case, fact, found):
                lost.add(name)
            elif found.failed:
                failed.add(name)
            elif is_unanswered(found):
                unread.add(name)
        return Gaps(frozenset(unread), frozenset(failed), frozenset(lost))

    def _resting_on(
        self, unsure: Collection[str], observed: Mapping[str, Observed]
    ) -> frozenset[str]:
        """The remembered facts that these leave open. A faulty fact is one that is not assumed."""
        values = self._remembered_after({**observed, **dict.fromkeys(unsure, FAULTY)}, None)
        return frozenset(name for name, value in values.items() if value is None)

    def _remembered_after(
        self, observed: Mapping[str, Observed], delivered: bool | None
    ) -> dict[str, Value | None]:
        """With None for `delivered`, only what is the same either way is known."""
        decision = self._updater.evaluator.decide(observed)
        if delivered is not None:
            return self._updater.after(decision, delivered)
        if_sent = self._updater.after(decision, True)
        if_held = self._updater.after(decision, False)
        return {name: value if value == if_held[name] else None for name, value in if_sent.items()}


def recalled_before(
    rules: Rules,
    cases: Sequence[Case],
    turns: EarlierTurns | None = None,
    read: ReadFact = evidence_of,
) -> list[Recalled]:
    """For each case. Give its earlier `turns` if they have been fetched already."""
    if not rules.remembered or all(case.previous is None for case in cases):
        return [Recalled(starting_memory(rules))] * len(cases)
    memories = Memories(Evaluator(rules), turns or turns_before_cases(cases), read=read)
    return [memories.after(case.previous) for case in cases]


def evidence_by_case(
    rules: Rules, cases: Sequence[Case], recalled: Sequence[Recalled] | None = None
) -> list[Mapping[str, Evidence]]:
    """Every fact of each case, with what these rules would remember unless `recalled` is given."""
    by_fact = {name: evidence_of(name, fact, cases) for name, fact in rules.facts.items()}
    if recalled is None:
        recalled = recalled_before(rules, cases)
    return [
        before.added_to({name: found[place] for name, found in by_fact.items()})
        for place, before in enumerate(recalled)
    ]
