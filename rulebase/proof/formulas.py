"""SMT-LIB formulas as a graph, with equal formulas shared and constants folded away."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import cast

_MOST_COUNTING_STATES = 5_000
# Many large counts would take minutes to spell out and give to Z3, and that cannot be interrupted.
_STATES_OF_A_SMALL_COUNT = 250
_STATES_FOR_ALL_LARGE_COUNTS = 15_000


@dataclass(eq=False, slots=True)
class Formula:
    serial: int
    operator: str
    parts: tuple["Formula", ...]
    facts: frozenset[str]
    text: str  # how other formulas refer to it
    definition: str = ""  # what a solver must assert before the text means anything
    terms: Sequence["Formula | int"] = ()  # its parts with its constants; a variable's range

    @property
    def is_variable(self) -> bool:
        return self.operator in ("Bool", "Int")

    @property
    def declaration(self) -> str:
        if self.is_variable:
            return f"(declare-const {self.text} {self.operator})"
        if self.operator == "named":
            return f"(declare-const {self.text} Int)"
        return f"(declare-const {self.text} Bool)" if self.definition else ""


TRUE = Formula(0, "true", (), frozenset(), "true")
FALSE = Formula(1, "false", (), frozenset(), "false")
Integer = Formula | int
_serial = attrgetter("serial")
_facts = attrgetter("facts")


def constant(truth: object) -> Formula:
    return TRUE if truth else FALSE


def spell(term: Integer) -> str:
    if isinstance(term, Formula):
        return term.text
    return f"{term:d}" if term >= 0 else f"(- {-term})"


class Formulas:
    def __init__(self, first_serial: int = 2) -> None:
        """TRUE and FALSE have the first two serials. A part's is lower than its whole's."""
        self._first_serial = first_serial
        self._made: dict[object, Formula] = {}
        self._counts: dict[object, Formula] = {}
        self._states_left = _STATES_FOR_ALL_LARGE_COUNTS

    @property
    def _next_serial(self) -> int:
        return len(self._made) + self._first_serial

    def _node(self, operator: str, terms: Sequence[Integer], *, named: bool = True) -> Formula:
        """Names a formula, so that it is defined once and then referred to.

        This keeps a script as small as the graph.
        """
        key = (operator, *terms)
        if (made := self._made.get(key)) is not None:
            return made
        serial = self._next_serial
        parts = tuple([term for term in terms if isinstance(term, Formula)])
        facts = frozenset[str]().union(*map(_facts, parts))
        body = f"({operator} {' '.join(map(spell, terms))})"
        if named:
            definition = f"(assert (= t{serial} {body}))"
            formula = Formula(serial, operator, parts, facts, f"t{serial}", definition, terms)
        else:
            formula = Formula(serial, operator, parts, facts, body, "", terms)
        self._made[key] = formula
        return formula

    def variable(self, role: str, fact: str, span: tuple[int, int] | None = None) -> Formula:
        """A Boolean, or an integer within `span`."""
        text = f"{role}.{fact}"
        if text not in self._made:
            definition = f"(assert (<= {spell(span[0])} {text} {spell(span[1])}))" if span else ""
            sort = "Int" if span else "Bool"
            self._made[text] = Formula(
                self._next_serial, sort, (), frozenset([fact]), text, definition, span or ()
            )
        return self._made[text]

    def like(self, formula: Formula, terms: Sequence[Integer]) -> Formula:
        """A copy of a formula that was made elsewhere, given copies of its terms."""
        if formula.is_variable:
            role, _, fact = formula.text.partition(".")
            return self.variable(role, fact, cast(tuple[int, int], formula.terms) or None)
        if formula.operator == "named":
            return cast(Formula, self.named(terms[0]))
        return self._node(formula.operator, terms, named=bool(formula.definition))

    def applied(self, function: str, terms: Sequence[Integer]) -> Formula:
        """A test that the solver has been given a definition of."""
        return self._node(function, terms)

    def no(self, part: Formula) -> Formula:
        if part is TRUE:
            return FALSE
        if part is FALSE:
            return TRUE
        if part.operator == "not":
            return part.parts[0]
        return self._node("not", [part], named=False)

    def all(self, *parts: Formula) -> Formula:
        return self._join("and", parts, neutral=TRUE, decisive=FALSE)

    def any(self, *parts: Formula) -> Formula:
        return self._join("or", parts, neutral=FALSE, decisive=TRUE)

    def _join(
        self, operator: str, parts: Iterable[Formula], neutral: Formula, decisive: Formula
    ) -> Formula:
        kept = set(parts)
        kept.discard(neutral)
        if len(kept) < 2:
            return kept.pop() if kept else neutral
        if decisive in kept:
            return decisive
        for part in kept:
            if part.operator == "not" and part.parts[0] in kept:
                return decisive
        return self._node(operator, sorted(kept, key=_serial))

    def differ(self, left: Formula, right: Formula) -> Formula:
        """Exactly one of the two holds."""
        return self.any(self.all(left, self.no(right)), self.all(right, self.no(left)))

    def at_least(
        self, needed: int, parts: Sequence[Formula], weights: Sequence[int] | None = None
    ) -> Formula:
        """The weights of the parts that hold add up to `needed` or more."""
        weighted = list(zip(parts, weights or [1] * len(parts), strict=True))
        if needed <= 0:
            return TRUE
        if needed > sum(weight for _, weight in weighted):
            return FALSE
        key = (needed, *weighted)
        if key not in self._counts:
            self._counts[key] = self._count(needed, weighted)
        return self._counts[key]

    def _count(self, needed: int, weighted: Sequence[tuple[Formula, int]]) -> Formula:
        # Z3 is far quicker without arithmetic,
        # so the count is spelled out in logic while that stays small.
        most_states = min(_MOST_COUNTING_STATES, max(_STATES_OF_A_SMALL_COUNT, self._states_left))
        shortfalls = _shortfalls(needed, [weight for _, weight in weighted], most_states)
        if shortfalls is None:
            total = self.sum(self.choose(part, weight, 0) for part, weight in weighted)
            return self.at_most(needed, total)
        if (states := sum(map(len, shortfalls))) > _STATES_OF_A_SMALL_COUNT:
            self._states_left -= states
        # Working backwards, `makes_up[n]` says that the parts from here on add up to n or more.
        makes_up: dict[int, Formula] = {}
        for (part, weight), amounts in reversed(list(zip(weighted, shortfalls, strict=True))):
            later, makes_up = makes_up, {}
            for amount in sorted(amounts):
                rest_with_it = TRUE if amount <= weight else later.get(amount - weight, FALSE)
                rest_without_it = later.get(amount, FALSE)
                makes_up[amount] = self.any(self.all(part, rest_with_it), rest_without_it)
        return makes_up[needed]

    def at_most(self, left: Integer, right: Integer) -> Formula:
        if isinstance(left, int) and isinstance(right, int):
            return constant(left <= right)
        return self._node("<=", [left, right])

    def within(self, least: Integer, term: Integer, most: Integer) -> Formula:
        return self.all(self.at_most(least, term), self.at_most(term, most))

    def equals(self, variable: Formula, code: int) -> Formula:
        if variable.operator == "Bool":
            return variable if code else self.no(variable)
        return self.within(code, variable, code)

    def same(self, variable: Formula, term: Integer) -> Formula:
        if isinstance(term, int):
            return self.equals(variable, term)
        if variable.operator == "Bool":
            return self.no(self.differ(variable, term))
        return self.within(term, variable, term)

    def sum(self, terms: Iterable[Integer]) -> Integer:
        listed = list(terms)
        offset = sum(term for term in listed if isinstance(term, int))
        varying: list[Integer] = [term for term in listed if isinstance(term, Formula)]
        if offset or not varying:
            varying.append(offset)
        return self._node("+", varying, named=False) if len(varying) > 1 else varying[0]

    def times(self, factor: int, term: Integer) -> Integer:
        if isinstance(term, int):
            return factor * term
        return term if factor == 1 else self._node("*", [factor, term], named=False)

    def product(self, left: Integer, right: Integer) -> Integer:
        if isinstance(left, int):
            return self.times(left, self.named(right))
        if isinstance(right, int):
            return self.times(right, self.named(left))
        return self.named(self._node("*", [left, right], named=False))

    def named(self, term: Integer) -> Integer:
        """The same whole number under a name, so that using it twice does not spell it twice."""
        if isinstance(term, int) or term.operator in ("Int", "named"):
            return term
        key = ("named", term)
        if key not in self._made:
            serial = self._next_serial
            definition = f"(assert (= t{serial} {term.text}))"
            self._made[key] = Formula(
                serial, "named", (term,), term.facts, f"t{serial}", definition, (term,)
            )
        return self._made[key]

    def quotient(self, term: Formula, divisor: int) -> Formula:
        return term if divisor == 1 else self._node("div", [term, divisor], named=False)

    def choose(self, test: Formula, if_so: Integer, if_not: Integer) -> Integer:
        if test is TRUE or test is FALSE:
            return if_so if test is TRUE else if_not
        return self._node("ite", [test, if_so, if_not], named=False)

    def conjuncts(self, formulas: Iterable[Formula]) -> list[Formula]:
        """The smallest formulas that together say the same."""
        seen: set[Formula] = set()
        found = []
        pending = list(formulas)
        while pending:
            formula = pending.pop()
            if formula in seen:
                continue
            seen.add(formula)
            if formula.operator == "and":
                pending.extend(formula.parts)
            elif formula.operator == "not" and formula.parts[0].operator == "or":
                pending.extend(map(self.no, formula.parts[0].parts))
            elif formula is not TRUE:
                found.append(formula)
        return found


def _shortfalls(needed: int, weights: Sequence[int], most_states: int) -> list[set[int]] | None:
    """Before each part, every amount that may still be needed and can still be made.

    None if there are too many.
    """
    shortfalls = [{needed}]
    remaining = sum(weights)
    states = 0
    for weight in weights:
        remaining -= weight
        after = {amount for before in shortfalls[-1] for amount in (before, before - weight)}
        shortfalls.append({amount for amount in after if 0 < amount <= remaining})
        states += len(shortfalls[-1])
        if states > most_states:
            return None
    return shortfalls[:-1]


def undeclared(formulas: Iterable[Formula], declared: Container[Formula]) -> Iterator[Formula]:
    """What the formulas are built from, parts first, leaving out what is already declared."""
    needed = set()
    pending = list(formulas)
    while pending:
        formula = pending.pop()
        if formula not in needed and formula not in declared:
            needed.add(formula)
            pending.extend(formula.parts)
    return iter(sorted(needed, key=_serial))
