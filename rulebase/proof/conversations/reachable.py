"""Showing a fault of one turn with remembered values that a conversation can really lead to.

The theorems let a remembered fact have any value. This changes no answer of theirs: it only picks
the counterexample, or says that no conversation leads to one.
"""

from collections.abc import Callable
from dataclasses import replace

from rulebase.findings import Finding
from rulebase.proof.budget import now
from rulebase.proof.confirmed import Confirmed
from rulebase.proof.conversations.following import Follower
from rulebase.proof.conversations.goals import Goal, Run
from rulebase.proof.conversations.runs import shortest_run
from rulebase.proof.formulas import Formula
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.search import Codes, Search
from rulebase.proof.solver import Deadline, UndecidedError

# All the searches share one question's time, and one hard search may not use it all.
_SHARE_FOR_ONE_SEARCH = 0.25


class Reachable:
    def __init__(
        self, questions: Questions, search: Search, confirmed: Confirmed, timeout_seconds: float
    ) -> None:
        self._questions = questions
        self._search = search
        self._confirmed = confirmed
        self._follower = Follower(questions, search, confirmed.evaluator)
        self._seconds_left = timeout_seconds
        self._most_seconds = timeout_seconds * _SHARE_FOR_ONE_SEARCH
        self._reached: list[Codes] = [questions.start]
        self._searched: dict[Formula, Codes | None] = {}

    def placed(self, finding: Finding, ask_again: Callable[[], Finding | None]) -> Finding:
        """The same fault in a reachable turn, or marked as having none. In doubt, it is unchanged.

        A finding in one of the author's examples is left as the author's.
        """
        if finding.witness is None or finding.turns is not None or finding.example is not None:
            return finding
        remembered = self._questions.rulebook.remembered
        if self._follower.codes({n: finding.witness[n] for n in remembered}) in self._reached:
            return finding
        try:
            memory = self._memory_showing(finding, self._follower.codes(finding.witness))
            if memory is None:
                return replace(finding, unreachable=True)
            with self._search.remembering(memory):
                again = ask_again()
        except UndecidedError:
            return finding
        confirm(again)
        return again or finding

    def _memory_showing(self, finding: Finding, witness: Codes) -> Codes | None:
        """The counterexample at hand is tried first, since the theorem had reasons to pick it."""
        f = self._questions.formulas
        remembered = self._questions.start.keys()
        because = {name: witness[name] for name in finding.because or ()}

        def suits(memory: Codes) -> bool:
            case = {**witness, **memory}
            agrees = because.items() <= case.items()
            return agrees and self._confirmed.shows(case, lambda _: True)

        if known := next(filter(suits, self._reached), None):
            return known
        values = self._questions.values
        pins = [f.equals(values[name], because[name]) for name in because if name in remembered]
        memory = self._memory_allowing(f.all(*pins))
        if memory is not None and suits(memory):
            return memory

        # Many findings share what they ask of memory alone, so one search can settle them all.
        fault = self._questions.behind(finding.kind, finding.about)
        of_memory = [each for each in f.conjuncts(fault) if each.facts <= remembered]
        if self._memory_allowing(f.all(*of_memory)) is None:
            return None
        return self._memory_allowing(f.all(*fault))

    def _memory_allowing(self, sought: Formula) -> Codes | None:
        """A reachable memory with which some world makes the formula true."""
        if sought not in self._searched:
            run = self._shortest_run(sought)
            memory = None if run is None else self._follower.follow(run).memory
            if memory is not None and memory not in self._reached:
                self._reached.append(memory)
            self._searched[sought] = memory
        return self._searched[sought]

    def _shortest_run(self, sought: Formula) -> Run | None:
        started = now()
        deadline = Deadline(min(self._most_seconds, self._seconds_left))
        deadline.check()
        try:
            return shortest_run(Goal(self._questions, sought, is_a_turn=True), deadline)
        finally:
            self._seconds_left -= now() - started
