"""Showing a fault of one turn with remembered values that a conversation can really lead to.

The theorems let a remembered fact have any value. This changes no answer of theirs: it only picks
the counterexample, or says that no conversation leads to one.
"""

import time
from collections.abc import Callable, Mapping
from dataclasses import replace

from rulebase.findings import Finding
from rulebase.proof.confirmed import Confirmed
from rulebase.proof.conversations.following import Follower
from rulebase.proof.conversations.goals import Goal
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
        self._out_of_reach: set[Formula] = set()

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
        because = {name: witness[name] for name in finding.because or ()}
        for memory in self._reached:
            if self._is_like(because, {**witness, **memory}):
                return memory
        agrees = [f.equals(self._questions.values[name], code) for name, code in because.items()]
        if memory_like_it := self._memory_allowing(f.all(*agrees)):
            return memory_like_it
        return self._memory_allowing(f.all(*self._questions.behind(finding.kind, finding.about)))

    def _is_like(self, because: Mapping[str, int], case: Codes) -> bool:
        agrees = all(case[name] == code for name, code in because.items())
        return agrees and self._confirmed.shows(case, lambda _: True)

    def _memory_allowing(self, sought: Formula) -> Codes | None:
        """A reachable memory with which some world makes the formula true."""
        if sought in self._out_of_reach:
            return None
        started = time.monotonic()
        deadline = Deadline(min(self._most_seconds, self._seconds_left))
        deadline.check()
        try:
            run = shortest_run(Goal(self._questions, sought, is_a_turn=True), deadline)
        finally:
            self._seconds_left -= time.monotonic() - started
        if run is None:
            self._out_of_reach.add(sought)
            return None
        self._reached.append(self._follower.follow(run).memory)
        return self._reached[-1]
