"""Asking Z3 for a run of no turns, then of one, and so on. The first found is a shortest.

It suits short runs through rules of any size and any arithmetic.
"""

from contextlib import suppress
from functools import cache

from rulebase.proof.conditions import Slot
from rulebase.proof.conversations.goals import Goal, Run
from rulebase.proof.formulas import Formula
from rulebase.proof.questions import Question
from rulebase.proof.scenes import Scene
from rulebase.proof.search import grant_wishes
from rulebase.proof.solver import Deadline, Solver, UndecidedError
from rulebase.proof.turns import Turn


class Unrolling:
    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._inputs: list[dict[str, Formula]] = []  # of each turn so far
        self._solver = cache(self._new_solver)

    def _new_solver(self) -> Solver:
        solver = Solver(timeout_seconds=0)  # Each question is given its own time.
        solver.require(self._goal.is_start(self._memory()))
        return solver

    def settle(self, deadline: Deadline) -> Run:
        """It only ever finds a run: that there is none so far proves nothing."""
        goal = self._goal
        f = goal.formulas
        while True:
            ends_here = [f.same(goal.now[name], each) for name, each in self._memory().items()]
            question = (goal.sought, *ends_here)
            self._solver().stop_at(deadline)
            if self._solver().satisfiable(question):
                return self._quietest_run(question)
            self._add_turn()

    def _memory(self) -> dict[str, Formula]:
        """What is remembered after the turns so far."""
        return self._goal.variables(f"turn{len(self._inputs)}", self._goal.start)

    def _add_turn(self) -> None:
        goal = self._goal
        values = goal.variables(f"turn{len(self._inputs)}", goal.rulebook.facts)
        slots = {name: Slot(value) for name, value in values.items()}
        scene = Scene(goal.rulebook, goal.formulas, slots)
        self._inputs.append({name: values[name] for name in goal.inputs})
        self._solver().declare(*self._inputs[-1].values())
        turn = Turn(goal.rulebook, goal.formulas, values, scene)
        self._solver().require(goal.leads_to(turn, self._memory()))

    def _quietest_run(self, question: Question) -> Run:
        """A run is at hand. One with fewer facts in play is easier to follow, if there is time."""
        run = self._latest_run()
        facts = self._goal.rulebook.facts
        quiet = [
            self._goal.formulas.equals(variable, facts[name].quiet_code)
            for inputs in self._inputs
            for name, variable in inputs.items()
        ]
        with suppress(UndecidedError):
            grant_wishes(self._solver(), question, quiet)
            run = self._latest_run()
        return run

    def _latest_run(self) -> Run:
        return [
            dict(zip(inputs, self._solver().codes(list(inputs.values())), strict=True))
            for inputs in self._inputs
        ]
