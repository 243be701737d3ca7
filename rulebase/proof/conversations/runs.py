"""The shortest run that reaches a goal, or a proof that none does."""

from contextlib import closing, suppress
from typing import Protocol

from rulebase.proof.conversations.backwards import Backwards
from rulebase.proof.conversations.fixed_point import FixedPoint
from rulebase.proof.conversations.goals import Goal, Run
from rulebase.proof.conversations.unrolling import Unrolling
from rulebase.proof.solver import Deadline, UndecidedError

_FIRST_SPELL_SECONDS = 0.25
_GROWTH = 4


class Way(Protocol):
    def settle(self, deadline: Deadline) -> Run | None:
        """As `shortest_run`. It may be called again, with more time."""


def shortest_run(goal: Goal, deadline: Deadline) -> Run | None:
    """None means that no run of any length reaches it. Raises UndecidedError if time runs out."""
    with closing(Backwards(goal)) as backwards:
        return _take_turns([backwards, FixedPoint(goal), Unrolling(goal)], deadline)


def _take_turns(ways: list[Way], deadline: Deadline) -> Run | None:
    """Each way is quick on some rules and hopeless on others, so each has ever longer spells."""
    spell = _FIRST_SPELL_SECONDS
    while True:
        is_last_round = spell >= deadline.seconds_left()
        for way in ways:
            seconds = min(spell, deadline.seconds_left())
            with suppress(UndecidedError):
                return way.settle(Deadline(seconds))
        if is_last_round:
            raise UndecidedError
        spell *= _GROWTH
