"""Whether deleting a check would change anything.

Every edit touches that question, and it is slow to ask. But nearly every check does matter, and one
view is enough to show it. So views are guessed first, and count if the evaluator bears them out.
"""

from collections.abc import Hashable, Iterator, Mapping
from contextlib import suppress
from functools import cache
from itertools import compress

from rulebase.outcomes import OUTCOMES, Outcome
from rulebase.proof.answers import Answers
from rulebase.proof.budget import UndecidedError, within
from rulebase.proof.digests import Digests
from rulebase.proof.formulas import FALSE, Formula
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import Codes, Rerun
from rulebase.proof.search import Search
from rulebase.proof.solver import Solver
from rulebase.rulebook import Check

_SHARE_FOR_A_GUESS = 0.05
_View = tuple[Codes, tuple[str, ...]]  # a world, and the facts that are hidden


class Mattering:
    """Ask it inside `Search.sharing`, once that solver has no more counterexamples to pick."""

    def __init__(
        self,
        questions: Questions,
        search: Search,
        rerun: Rerun,
        answers: Answers,
        timeout_seconds: float,
    ) -> None:
        self._questions = questions
        self._search = search
        self._rerun = rerun
        self._answers = answers
        self._timeout_seconds = timeout_seconds
        self._digests = Digests()
        self._of_worlds = cache(self._solver_of_worlds)

    def matters(self, check: Check) -> bool:
        for view in self._guesses(check):
            if self._rerun.matters(check, *view):
                self._answers.keep(self._key(check), view)
                return True
        questions = self._questions
        solver = self._search.solver
        question = questions.matters(check.id)
        if FALSE in question:
            return solver.satisfiable([FALSE])
        solver.declare(*map(questions.view.reaches, OUTCOMES))
        with solver.scope():
            if not solver.satisfiable(question):
                return False
            self._answers.keep(self._key(check), self._latest_view(solver))
            return True

    def _key(self, check: Check) -> Hashable:
        return "matters", check.id, self._digests.of(self._questions.world.fires(check.id))

    def _guesses(self, check: Check) -> Iterator[_View]:
        """The view of an earlier proof, and then a world where no other check is as strict."""
        base = self._search.base
        if earlier := self._answers.get(self._key(check)):
            world, hidden = earlier
            yield {name: world.get(name, code) for name, code in base.items()}, hidden
        if check.outcome is not Outcome.ALLOW and self._can_be_alone(check):
            yield self._latest_view(self._of_worlds())

    def _can_be_alone(self, check: Check) -> bool:
        with suppress(UndecidedError), within(self._timeout_seconds * _SHARE_FOR_A_GUESS):
            return self._of_worlds().satisfiable(self._questions.alone(check))
        return False

    def _solver_of_worlds(self) -> Solver:
        """It knows nothing of views, which makes it several times quicker."""
        solver = Solver(self._timeout_seconds, beside=self._search.solver)
        solver.require(self._questions.is_world)
        return solver

    def _latest_view(self, solver: Solver) -> _View:
        def read(variables: Mapping[str, Formula]) -> dict[str, int]:
            known = {name: each for name, each in variables.items() if solver.knows(each)}
            return dict(zip(known, solver.codes(list(known.values())), strict=True))

        hidden = read(self._questions.hidden)
        world = self._search.world(read(self._questions.values))
        return world, tuple(compress(hidden, hidden.values()))
