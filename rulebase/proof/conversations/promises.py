"""`always` guarantees: proved for every length, or broken by a shortest conversation."""

from collections.abc import Mapping
from contextlib import suppress

from rulebase.conditions import Condition
from rulebase.findings import Finding, Kind, Status
from rulebase.proof.conditions import Slot
from rulebase.proof.confirmed import Confirmed
from rulebase.proof.conversations.following import Follower
from rulebase.proof.conversations.goals import Goal
from rulebase.proof.conversations.induction import Invariant, rules_out
from rulebase.proof.conversations.runs import shortest_run
from rulebase.proof.formulas import Formula, Integer
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.scenes import Scene
from rulebase.proof.search import Search, Witness
from rulebase.proof.solver import Deadline, UndecidedError
from rulebase.rulebook import Guarantee

_SHARE_FOR_PLAIN_INDUCTION = 0.25


class Promises:
    def __init__(
        self, questions: Questions, search: Search, confirmed: Confirmed, timeout_seconds: float
    ) -> None:
        self._questions = questions
        self._search = search
        self._confirmed = confirmed
        self._timeout_seconds = timeout_seconds
        self._follower = Follower(questions, search, confirmed.evaluator)

    def broken(self, guarantee: Guarantee) -> Finding | None:
        assert guarantee.always is not None
        deadline = Deadline(self._timeout_seconds)
        goal = Goal(self._questions, self._questions.broken(guarantee))
        if self._keeps_itself(guarantee.always, goal):
            return None
        run = shortest_run(goal, deadline)
        if run is None:
            return None

        turns, memory = self._follower.follow(run)
        evaluator = self._confirmed.evaluator
        confirm(not evaluator.truth(guarantee.always, evaluator.scope(memory)))
        about = (guarantee.id,)
        if not turns:  # No turn is needed, so no fact of one matters.
            return Finding(Kind.GUARANTEE, about, Status.FAILS, because={}, turns=())
        last = self._follower.codes(turns[-1])
        after = {name: goal.turn.after(name) for name in goal.start}
        breaks = self._questions.formulas.no(self._holds(guarantee.always, after))
        with self._search.solver.scope():
            witness = Witness(last, self._search.because((breaks,), last))
        return self._confirmed.finding(Kind.GUARANTEE, about, witness, turns=turns)

    def _keeps_itself(self, always: Condition, goal: Goal) -> bool:
        """Whether the guarantee is its own invariant, which is the quickest proof."""
        invariant = Invariant(self._holds(always, goal.now), self._holds(always, goal.next))
        with suppress(UndecidedError):
            deadline = Deadline(self._timeout_seconds * _SHARE_FOR_PLAIN_INDUCTION)
            return rules_out(invariant, goal, deadline)
        return False

    def _holds(self, always: Condition, memory: Mapping[str, Integer]) -> Formula:
        questions = self._questions
        slots = {name: Slot(code) for name, code in {**questions.values, **memory}.items()}
        return Scene(questions.rulebook, questions.formulas, slots).holds(always)
