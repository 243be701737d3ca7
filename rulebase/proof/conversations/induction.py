"""The one argument by which a goal is ever called out of reach."""

from typing import NamedTuple

from rulebase.proof.conversations.goals import Goal
from rulebase.proof.formulas import TRUE, Formula
from rulebase.proof.solver import Deadline, Solver


class Invariant(NamedTuple):
    """A claim about the remembered facts, said of a goal's `now` and again of its `next`."""

    now: Formula
    next: Formula
    definitions: str = ""  # of the functions that the two apply
    # It gives any variables of their own a meaning, and rules out no remembered values.
    given: Formula = TRUE


def rules_out(invariant: Invariant, goal: Goal, deadline: Deadline) -> bool:
    """Whether it is true at the start, is kept by every turn, and excludes the goal.

    Then no run of any length reaches the goal.
    """
    f = goal.formulas
    false_at_the_start = goal.is_start(goal.now), f.no(invariant.now)
    admits_the_goal = invariant.now, goal.sought
    lost_in_a_turn = invariant.now, goal.leads_to(goal.turn, goal.next), f.no(invariant.next)

    solver = Solver(deadline.seconds_left())
    solver.define(invariant.definitions)
    solver.require(invariant.given)
    for flaw in (false_at_the_start, admits_the_goal, lost_in_a_turn):
        solver.stop_at(deadline)
        if solver.satisfiable(flaw):
            return False
    return True
