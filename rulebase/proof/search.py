"""Finding worlds that answer a question, and the few facts of each that matter."""

from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress

from rulebase.proof.answers import Answers
from rulebase.proof.because import Because
from rulebase.proof.formulas import Formula, Formulas
from rulebase.proof.lasting import Lasting
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.solver import Solver, UndecidedError
from rulebase.proof.ties import Ties
from rulebase.proof.truth_tables import TruthTables
from rulebase.proof.witnesses import Witness as Witness
from rulebase.proof.witnesses import Witnesses

Codes = Mapping[str, int]


def hide_fewest(
    solver: Solver,
    formulas: Formulas,
    question: Question,
    hidden: Mapping[str, Formula],
    fewest: int,
) -> tuple[str, ...] | None:
    """The fewest facts that a view must hide to answer the question.

    The solver is left at that solution.
    """
    if not solver.satisfiable(question):
        return None
    for count in range(fewest, len(hidden) + 1):
        # A count that times out is passed over:
        # the view found later is real, though perhaps not the smallest.
        with suppress(UndecidedError):
            hides_more = formulas.at_least(count + 1, list(hidden.values()))
            if solver.satisfiable([*question, formulas.no(hides_more)]):
                codes = solver.codes(list(hidden.values()))
                return tuple(
                    name for name, is_hidden in zip(hidden, codes, strict=True) if is_hidden
                )
    raise UndecidedError


def grant_wishes(solver: Solver, question: Question, wishes: Sequence[Formula]) -> None:
    """Leaves the solver at a solution that meets so many wishes that no other can be added.

    The question must be satisfiable.
    """
    granted = list(wishes)
    refused = []
    while not solver.satisfiable([*question, *granted]):
        clashing = solver.core(granted)
        confirm(clashing)
        refused.append(next(wish for wish in reversed(granted) if wish in clashing))
        granted.remove(refused[-1])
    for wish in refused:
        if solver.satisfiable([*question, *granted, wish]):
            granted.append(wish)
    confirm(solver.satisfiable([*question, *granted]))


class Search:
    """Finds the worlds that answer a question.

    Every "no world" comes from Z3. Worlds may be pieced together from earlier ones, and are re-run
    by the caller.

    Facts that no exclusion or impossible case ties together are independent, so a question is
    solved over the facts tied to its own, and the rest keep their values from one base world.

    `solver` is for questions about all the checks together. The world that it picks depends on
    what it was asked before, so no kept answer may spare it a question while there are more to
    pick. Questions about a few checks go to `witnesses` and `lasting`, whose answers are kept.
    """

    def __init__(
        self, questions: Questions, timeout_seconds: float, answers: Answers | None = None
    ) -> None:
        self._formulas = questions.formulas
        self._values = questions.values
        self.solver = Solver(timeout_seconds)
        self.solver.require(questions.is_world)
        self.base = {name: fact.span[0] for name, fact in questions.rulebook.facts.items()}
        self._start = questions.start
        # What is remembered in the counterexamples now wanted. Mostly that is left open.
        self.memory: Question = ()
        self._ties = ties = Ties(questions)
        self._tables = TruthTables(questions, ties)
        self.lasting = Lasting(questions, ties, answers or Answers(), timeout_seconds)
        self._because = Because(list(self._values), ties, self._tables, self.lasting)
        self.witnesses = Witnesses(self.base, ties, self._tables, self.lasting, self._because)

    def forget(self) -> None:
        """What was found in a hurry may be bettered with more time."""
        self.witnesses.forget()
        self._because.forget()

    def find_base(self) -> bool:
        """Whether there is any world. The base is a first turn, if there can be one."""
        try:
            is_first_turn = self._start and self.solver.satisfiable(self._pins(self._start))
            if not is_first_turn and not self.solver.satisfiable([]):
                return False
        except UndecidedError:
            # With no base, nothing is independent.
            self._ties.tie(self._values)
            raise
        self.base.update(self._read(self._values))
        self._tables.start_from(self.base)
        return True

    @contextmanager
    def sharing(self, *formulas: Formula) -> Iterator[None]:
        """Tell the solver once about formulas that the next questions share."""
        with self.solver.scope():
            self.solver.declare(*formulas)
            yield

    @contextmanager
    def remembering(self, memory: Codes) -> Iterator[None]:
        """Counterexamples found inside have these remembered values."""
        self.memory = self._pins(memory)
        try:
            yield
        finally:
            self.memory = ()

    def _pins(self, codes: Codes) -> Question:
        return tuple(self._formulas.equals(self._values[name], codes[name]) for name in codes)

    def world(self, changes: Codes) -> dict[str, int]:
        return {**self.base, **changes}

    def solution(self, question: Question) -> Codes:
        """The changes to the base world in the main solver's latest solution."""
        return self._read(sorted(frozenset[str]().union(*map(self._ties.of, question))))

    def _read(self, names: Iterable[str]) -> dict[str, int]:
        known = [name for name in names if self.solver.knows(self._values[name])]
        codes = self.solver.codes([self._values[name] for name in known])
        return dict(zip(known, codes, strict=True))

    def solve(self, question: Question) -> Codes | None:
        with self.solver.scope():
            return self.solution(question) if self.solver.satisfiable(question) else None

    def witness(self, question: Question) -> Witness | None:
        with self.solver.scope():
            asked = (*question, *self.memory)
            if not self.solver.satisfiable(asked):
                return None
            changes = self.solution(asked)
            return Witness(changes, self.because(question, changes))

    def witness_of_one(self, question: Question) -> Witness | None:
        """For a question about one check."""
        return self.witness(question) if self.memory else self.witnesses.of(question)

    def witness_of_both(self, question: Question, shows: Callable[[Codes], bool]) -> Witness | None:
        """For a question of two halves, each of which is also half of many others."""
        return self.witness(question) if self.memory else self.witnesses.of_both(question, shows)

    def because(
        self, fault: Sequence[Formula], changes: Codes, preferred: Container[str] = ()
    ) -> dict[str, int]:
        """Facts of this world that force the fault, of which none can be dropped."""
        return self._because.of(fault, self.world(changes), preferred)
