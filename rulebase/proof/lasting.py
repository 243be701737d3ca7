"""Questions to Z3 whose answers depend on their formulas alone, and so outlast an edit.

The world that a solver picks depends on all that it was asked before, and even on what formulas are
called. So that an answer can be kept and change nothing, these questions stay away from the
search's solver, and make their formulas apart from the rulebook's.
"""

from collections.abc import Hashable, Iterable
from contextlib import AbstractContextManager, nullcontext
from functools import cache

from rulebase.proof.answers import Answers
from rulebase.proof.digests import Digests
from rulebase.proof.formulas import Formula, Formulas
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import Codes
from rulebase.proof.solver import Solver
from rulebase.proof.ties import Ties

_MOST_FACTS_OF_A_SMALL_FORMULA = 25
_PAST_ANY_SERIAL = 10**12


class Lasting:
    def __init__(
        self, questions: Questions, ties: Ties, answers: Answers, timeout_seconds: float
    ) -> None:
        self.formulas = Formulas(first_serial=_PAST_ANY_SERIAL)
        self._values = questions.values
        self._is_world = questions.is_world
        self._ties = ties
        self._answers = answers
        self._timeout_seconds = timeout_seconds
        self._digests = Digests()
        # Each is made when first needed. A solution assigns all that a solver has been told,
        # so most questions go to one that forgets.
        self._forgetful = cache(lambda: self._new_solver(None))
        self._retentive = cache(lambda: self._new_solver(self._forgetful()))
        self._of_large_formulas = cache(lambda: self._new_solver(self._forgetful()))

    def _new_solver(self, beside: Solver | None) -> Solver:
        solver = Solver(self._timeout_seconds, beside)
        solver.require(self._is_world)
        return solver

    def _key(self, sort: str, *formulas: Formula) -> Hashable:
        return sort, *map(self._digests.of, (self._is_world, *formulas))

    def pins(self, codes: Codes) -> Question:
        return tuple(
            self.formulas.equals(self._values[name], codes[name]) for name in sorted(codes)
        )

    def is_possible(self, question: Question, *, recurs: bool = False) -> bool:
        """Whether some world answers it. `recurs` is for easy formulas that are asked of often."""

        def ask() -> bool:
            if recurs:
                return self._retentive().satisfiable(question)
            with self._forgetful().scope():
                return self._forgetful().satisfiable(question)

        return self._answers.to(self._key("possible", *question), ask)

    def world_where(self, formula: Formula) -> Codes | None:
        """Codes for the facts tied to the formula's, from a solver that has been asked nothing."""

        def ask() -> Codes | None:
            required = [formula, *self._ties.constraints_on(formula)]
            copies = self._digests.copies(required)
            solver = Solver(self._timeout_seconds)
            if not solver.satisfiable([copies[e] for e in sorted(required, key=self._digests.of)]):
                return None
            names = [
                name for name in sorted(self._ties.of(formula)) if self._values[name] in copies
            ]
            codes = solver.codes([copies[self._values[name]] for name in names])
            return dict(zip(names, codes, strict=True))

        return self._answers.to((self._key("world", formula), self._ties.of(formula)), ask)

    def reasoning_about(self, formulas: Iterable[Formula]) -> AbstractContextManager[None]:
        """Ask for reasons inside this, so that Z3 is told of a large formula only once."""
        return self._of_large_formulas().scope() if any(map(_is_large, formulas)) else nullcontext()

    def reason(self, formula: Formula, codes: Codes) -> frozenset[str] | None:
        """Some of these facts that force the formula in every world, or None if even all do not."""

        def ask_of(solver: Solver) -> frozenset[str] | None:
            names = dict(zip(self.pins(codes), sorted(codes), strict=True))
            if solver.satisfiable([*names, self.formulas.no(formula)]):
                return None
            return frozenset(names[pin] for pin in solver.core(list(names)))

        def ask() -> frozenset[str] | None:
            with self._forgetful().scope():
                return ask_of(self._forgetful())

        if _is_large(formula):  # Any edit changes it, so its answers are not worth their room.
            return ask_of(self._of_large_formulas())
        return self._answers.to((self._key("reason", formula), frozenset(codes.items())), ask)


def _is_large(formula: Formula) -> bool:
    return len(formula.facts) > _MOST_FACTS_OF_A_SMALL_FORMULA
