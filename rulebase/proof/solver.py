"""The only module that talks to Z3."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import z3

from rulebase.proof.budget import Deadline as Deadline
from rulebase.proof.budget import UndecidedError as UndecidedError
from rulebase.proof.budget import checkpoint, interruptibly, is_out_of_time, time_left
from rulebase.proof.formulas import FALSE, TRUE, Formula, undeclared

# Setting Z3's limit costs more than most questions, so one that is this much too long is kept.
_LEEWAY = 1.1


def _limit(solver: Any, seconds: float) -> None:
    # Z3's own handler for Ctrl-C would turn an interrupt into an undecided question, and carry on.
    solver.set(timeout=max(1, math.ceil(seconds * 1000)), ctrl_c=False)


def _check(solver: Any, literals: Sequence[Any] = ()) -> bool:
    # The C calls are used directly: z3py's wrappers cost more than most of these questions.
    assumptions = (z3.Ast * len(literals))(*literals)
    answer = interruptibly(
        lambda: z3.Z3_solver_check_assumptions(
            solver.ctx.ref(), solver.solver, len(literals), assumptions
        ),
        solver.interrupt,
    )
    if answer == z3.Z3_L_UNDEF:
        raise UndecidedError
    return bool(answer == z3.Z3_L_TRUE)


def solve_horn_clauses(
    script: str, relation: str, arguments: Sequence[Formula], timeout_seconds: float
) -> str | None:
    """A formula over the arguments that Z3's fixed-point engine offers as the relation, if any."""
    context = z3.Context()
    solver = z3.SolverFor("HORN", ctx=context)
    _limit(solver, Deadline(timeout_seconds).seconds_left())
    # These rewrite the clauses, and can leave quantifiers in the answer.
    for rewriting in ("slice", "inline_linear", "inline_eager"):
        solver.set(f"xform.{rewriting}", False)
    solver.from_string(script)
    try:
        if not _check(solver):
            return None
    except z3.Z3Exception:  # It refuses some arithmetic, and may raise when its time is up.
        raise UndecidedError from None
    variables = [_constant(each, context) for each in arguments]
    sorts = [each.sort() for each in variables]
    applied = z3.Function(relation, *sorts, z3.BoolSort(context))(*variables)
    return str(solver.model().eval(applied, model_completion=False).sexpr())


def _constant(formula: Formula, context: Any) -> Any:
    make = z3.Int if formula.operator == "Int" else z3.Bool
    return make(formula.text, context)


class Solver:
    def __init__(self, timeout_seconds: float, beside: "Solver | None" = None) -> None:
        """One that is `beside` another starts far sooner, but may sway what the other picks."""
        # Z3's default context crashes under threads.
        self._context: Any = beside._context if beside else z3.Context()
        self._z3 = z3.SimpleSolver(ctx=self._context)
        self._timeout_seconds = timeout_seconds
        self._limit_seconds = -1.0  # what Z3 was last told: nothing yet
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
        self._timeout_seconds = deadline.seconds_left()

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
            checkpoint()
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
        self._keep_to_the_budget()
        return _check(self._z3, [self._literal(formula).ast for formula in assumptions])

    def _keep_to_the_budget(self) -> None:
        checkpoint()
        seconds = min(self._timeout_seconds, time_left())
        if is_out_of_time():
            raise UndecidedError
        if not seconds <= self._limit_seconds <= seconds * _LEEWAY:
            self._limit_seconds = min(self._timeout_seconds, seconds * (1 + _LEEWAY) / 2)
            _limit(self._z3, self._limit_seconds)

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
