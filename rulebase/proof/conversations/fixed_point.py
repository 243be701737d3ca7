"""Asking Z3's fixed-point engine, Spacer, for an invariant. It suits numbers with wide ranges."""

from rulebase.proof.conversations.goals import Goal
from rulebase.proof.conversations.horn import RELATION, horn_clauses, parameters
from rulebase.proof.conversations.induction import Invariant, rules_out
from rulebase.proof.solver import Deadline, UndecidedError, solve_horn_clauses


class FixedPoint:
    def __init__(self, goal: Goal) -> None:
        self._goal = goal
        self._has_given_up = not goal.start

    def settle(self, deadline: Deadline) -> None:
        """It only ever proves. A run that Spacer finds need not be the shortest."""
        if self._has_given_up:
            raise UndecidedError
        goal = self._goal
        now = list(goal.now.values())
        clauses = horn_clauses(goal, free_products=True)
        solution = solve_horn_clauses(clauses, RELATION, now, deadline.seconds_left())
        if solution is not None:
            invariant = Invariant(
                goal.formulas.applied(RELATION, now),
                goal.formulas.applied(RELATION, list(goal.next.values())),
                f"(define-fun {RELATION} ({parameters(now)}) Bool {solution})",
            )
            if rules_out(invariant, goal, deadline):
                return
        self._has_given_up = True
        raise UndecidedError
