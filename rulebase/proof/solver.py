"""The only module that talks to Z3."""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import z3

from rulebase.proof.formulas import FALSE, TRUE, Formula, undeclared


class UndecidedError(Exception):
    """Z3 ran out of time, or gave up."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self._at = time.monotonic() + seconds

    def seconds_left(self) -> float:
        """Raises UndecidedError once there are none."""
        seconds = self._at - time.monotonic()
        if seconds <= 0:
            raise UndecidedError
        return seconds

    def check(self) -> None:
        self.seconds_left()


def _limit(solver: Any, seconds: float) -> None:
    # Z3's own handler for Ctrl-C would turn an interrupt into an undecided question, and carry on.
    solver.set(timeout=max(1, round(seconds * 1000)), ctrl_c=False)


def solve_horn_clauses(
    script: str, relation: str, arguments: Sequence[Formula], timeout_seconds: float
) -> str | None:
    """A formula over the arguments that Z3's fixed-point engine offers as the relation, if any."""
    context = z3.Context()
    solver = z3.SolverFor("HORN", ctx=context)
    _limit(solver, timeout_seconds)
    # These rewrite the clauses, and can leave quantifiers in the answer.
    for rewriting in ("slice", "inline_linear", "inline_eager"):
        solver.set(f"xform.{rewriting}", False)
    solver.from_string(script)
    try:
        answer = solver.check()
    except z3.Z3Exception:  # It refuses some arithmetic, and may raise when its time is up.
        raise UndecidedError from None
    if answer == z3.unknown:
        raise UndecidedError
    if answer == z3.unsat:
        return None
    variables = [_constant(each, context) for each in arguments]
    sorts = [each.sort() for each in variables]
    applied = z3.Function(relation, *sorts, z3.BoolSort(context))(*variables)
    return str(solver.model().eval(applied, model_completion=False).sexpr())


def _constant(formula: Formula, context: Any) -> Any:
    make = z3.Int if formula.operator == "Int" else z3.Bool
    return make(formula.text, context)


class Solver:
    def __init__(self, timeout_seconds: float) -> None:
        self._context = z3.Context()  # Z3's default context crashes under threads.
        self._z3 = z3.SimpleSolver(ctx=self._context)
        _limit(self._z3, timeout_seconds)
        # Tracking which definitions matter costs a third of the time and saves nothing here.
        self._z3.set(relevancy=0)
        self._declared: set[Formula] = set()
        self._named: set[Formula] = set()  # Z3's parser keeps names when a scope ends.
        self._scopes: list[list[Formula]] = [[]]
        self._literals: dict[Formula, Any] = {
            TRUE: z3.BoolVal(True, self._context),
            FALSE: z3.BoolVal(False, self._context),
        }
        self._symbols: dict[Formula, Any] = {}

    def stop_at(self, deadline: Deadline) -> None:
        """Gives the next question what time is left."""
        _limit(self._z3, deadline.seconds_left())

    def define(self, definitions: str) -> None:
        """Raises UndecidedError if Z3 cannot read them."""
        try:
            self._z3.from_string(definitions)
        except z3.Z3Exception:
            raise UndecidedError from None

    @contextmanager
    def scope(self) -> Iterator[None]:
        """Forgets whatever is declared or required inside, which keeps later questions quick."""
        self._z3.push()
        self._scopes.append([])
        try:
            yield
        finally:
            self._declared.difference_update(self._scopes.pop())
            self._z3.pop()

    def declare(self, *formulas: Formula) -> None:
        if new := list(undeclared(formulas, self._declared)):
            self._declared.update(new)
            self._scopes[-1].extend(new)
            names = [formula.declaration for formula in new if formula not in self._named]
            self._named.update(new)
            if script := "".join(names + [formula.definition for formula in new]):
                self._z3.from_string(script)

    def knows(self, formula: Formula) -> bool:
        return formula in self._declared

    def require(self, formula: Formula) -> None:
        self.declare(formula)
        self._z3.from_string(f"(assert {formula.text})")

    def satisfiable(self, assumptions: Sequence[Formula]) -> bool:
        self.declare(*assumptions)
        # The C calls are used directly: z3py's wrappers cost more than most of these questions.
        literals = (z3.Ast * len(assumptions))(
            *[self._literal(formula).ast for formula in assumptions]
        )
        answer = z3.Z3_solver_check_assumptions(
            self._context.ref(), self._z3.solver, len(assumptions), literals
        )
        if answer == z3.Z3_L_UNDEF:
            raise UndecidedError
        return bool(answer == z3.Z3_L_TRUE)

    def codes(self, variables: Sequence[Formula]) -> list[int]:
        """The variables' values in the latest solution.

        A Boolean that played no part in it is false.
        """
        context = self._context.ref()
        model = self._z3.model()
        codes: list[int] = []
        for variable in variables:
            value = z3.Z3_model_get_const_interp(context, model.model, self._symbol(variable).ast)
            if variable.operator == "Bool":
                codes.append(bool(value) and z3.Z3_get_bool_value(context, value) == z3.Z3_L_TRUE)
            elif value:
                codes.append(int(z3.Z3_get_numeral_string(context, value)))
            else:
                codes.append(model.eval(self._literal(variable), model_completion=True).as_long())
        return codes

    def core(self, assumptions: Sequence[Formula]) -> set[Formula]:
        """Those of the assumptions that made the latest question unsatisfiable."""
        context = self._context.ref()
        core = self._z3.unsat_core()
        blamed = {
            z3.Z3_ast_vector_get(context, core.vector, index).value for index in range(len(core))
        }
        return {formula for formula in assumptions if self._literal(formula).ast.value in blamed}

    def _literal(self, formula: Formula) -> Any:
        if formula not in self._literals:
            if formula.operator == "not":
                self._literals[formula] = z3.Not(self._literal(formula.parts[0]))
            else:
                self._literals[formula] = _constant(formula, self._context)
        return self._literals[formula]

    def _symbol(self, variable: Formula) -> Any:
        if variable not in self._symbols:
            self._symbols[variable] = self._literal(variable).decl()
        return self._symbols[variable]
