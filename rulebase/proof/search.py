"""Finding worlds that answer a question, and the few facts of each that matter."""

from collections import ChainMap, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cache
from typing import NamedTuple

from rulebase.proof.formulas import Formula, Formulas
from rulebase.proof.questions import Question, Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.solver import Solver, UndecidedError

Codes = Mapping[str, int]
_MOST_FACTS_OF_A_LOCAL_FORMULA = 25


class Witness(NamedTuple):
    changes: Codes  # how the world differs from the base world
    because: Codes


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
    """

    def __init__(self, questions: Questions, timeout_seconds: float) -> None:
        self._formulas = questions.formulas
        self._values = questions.values
        # A solution assigns all that the solver has been told,
        # so small questions get a solver that knows little.
        self.solver = Solver(timeout_seconds)
        self._local = Solver(timeout_seconds)
        self.solver.require(questions.is_world)
        self._local.require(questions.is_world)
        self.base = {name: fact.span[0] for name, fact in questions.rulebook.facts.items()}
        self._start = questions.start
        # What is remembered in the counterexamples now wanted. Mostly that is left open.
        self.memory: Question = ()
        self._ties = {name: frozenset([name]) for name in self._values}
        for constraint in self._formulas.conjuncts([questions.is_world]):
            tied = self._tied_to(constraint.facts)
            self._ties.update(dict.fromkeys(tied, tied))
        self._order = {name: position for position, name in enumerate(self._values)}
        self._tied = cache(lambda formula: self._tied_to(formula.facts))
        self._alone: dict[Formula, Witness | UndecidedError | None] = {}
        self._reasons: dict[tuple[Formula, frozenset[tuple[str, int]]], frozenset[str] | None] = {}

    def forget(self) -> None:
        """What was found in a hurry may be bettered with more time."""
        self._alone.clear()
        self._reasons.clear()

    def _tied_to(self, names: Iterable[str]) -> frozenset[str]:
        return frozenset[str]().union(*{self._ties[name] for name in names})

    def find_base(self) -> bool:
        """Whether there is any world. The base is a first turn, if there can be one."""
        try:
            is_first_turn = self._start and self.solver.satisfiable(self._pins(self._start))
            if not is_first_turn and not self.solver.satisfiable([]):
                return False
        except UndecidedError:
            # With no base, nothing is independent.
            self._ties = dict.fromkeys(self._values, frozenset(self._values))
            raise
        self.base.update(self._read(self.solver, self._values))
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
        return self._read(self.solver, frozenset[str]().union(*map(self._tied, question)))

    def _read(self, solver: Solver, names: Iterable[str]) -> dict[str, int]:
        known = [name for name in names if solver.knows(self._values[name])]
        return dict(zip(known, solver.codes([self._values[name] for name in known]), strict=True))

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

    def witness_of_both(self, question: Question, shows: Callable[[Codes], bool]) -> Witness | None:
        """Most pairs need no new solving: a witness of each half, found once, can be merged."""
        if self.memory:
            return self.witness(question)
        first, second = map(self._witness_alone, question)
        if first is None or second is None:
            return None
        if isinstance(first, Witness) and isinstance(second, Witness):
            changes = {**first.changes, **second.changes, **first.because}
            if self._tied(question[0]).isdisjoint(self._tied(question[1])):
                return Witness(changes, {**first.because, **second.because})
            if shows(changes):
                return Witness(changes, self.because(question, changes))
        return self.witness(question)

    def _witness_alone(self, formula: Formula) -> Witness | UndecidedError | None:
        if formula not in self._alone:
            try:
                self._alone[formula] = self.witness((formula,))
            except UndecidedError as undecided:
                self._alone[formula] = undecided
        return self._alone[formula]

    def because(
        self, fault: Sequence[Formula], changes: Codes, preferred: Container[str] = ()
    ) -> dict[str, int]:
        """Drops facts one by one, while every world that agrees with the rest shows the fault.

        The fault is split into conjuncts, each with the facts that are known to force it, so that
        dropping a fact reopens only the few conjuncts that leaned on it. The `preferred` facts are
        the last to be dropped.
        """
        conjuncts = sorted(self._formulas.conjuncts(fault), key=lambda formula: len(formula.facts))
        reasons = {conjunct: conjunct.facts for conjunct in conjuncts}
        near: dict[str, list[Formula]] = defaultdict(list)
        for conjunct in conjuncts:
            for name in self._tied(conjunct):
                near[name].append(conjunct)
        world = ChainMap(dict(changes), self.base)
        names = sorted(frozenset[str]().union(*reasons.values()), key=self._order.__getitem__)
        kept = {name: world[name] for name in names}
        last_first = names[::-1]
        for name in sorted(last_first, key=lambda name: name in preferred):
            code = kept.pop(name)
            for conjunct in near[name]:
                if name in reasons[conjunct]:
                    reason = self._reason(conjunct, kept)
                    if reason is None:
                        kept[name] = code
                        break
                    reasons[conjunct] = reason
        return {name: kept[name] for name in names if name in kept}

    def _reason(self, conjunct: Formula, kept: Codes) -> frozenset[str] | None:
        """Kept facts that force the conjunct in every world, or None if even all do not."""
        entries = frozenset([(name, kept[name]) for name in self._tied(conjunct) if name in kept])
        if (conjunct, entries) not in self._reasons:
            if len(conjunct.facts) > _MOST_FACTS_OF_A_LOCAL_FORMULA:
                return self._ask_reason(self.solver, conjunct, entries)
            with self._local.scope():
                self._reasons[conjunct, entries] = self._ask_reason(self._local, conjunct, entries)
        return self._reasons[conjunct, entries]

    def _ask_reason(
        self, solver: Solver, conjunct: Formula, entries: frozenset[tuple[str, int]]
    ) -> frozenset[str] | None:
        pins = {
            self._formulas.equals(self._values[name], code): name for name, code in sorted(entries)
        }
        try:
            if solver.satisfiable([*pins, self._formulas.no(conjunct)]):
                return None
        except UndecidedError:
            return None  # Keeping a fact is always safe.
        return frozenset(pins[pin] for pin in solver.core(list(pins)))
