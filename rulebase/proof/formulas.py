"""SMT-LIB formulas as a graph in which equal formulas are one object, and constants are folded away."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from operator import attrgetter

_MOST_COUNTING_STATES = 5_000


@dataclass(eq=False, slots=True)
class Formula:
    serial: int
    operator: str
    parts: tuple["Formula", ...]
    facts: frozenset[str]
    text: str  # how other formulas refer to it
    definition: str = ""  # what a solver must assert before the text means anything

    @property
    def declaration(self) -> str:
        if self.operator in ("Bool", "Int"):
            return f"(declare-const {self.text} {self.operator})"
        return f"(declare-const {self.text} Bool)" if self.definition else ""


TRUE = Formula(0, "true", (), frozenset(), "true")
FALSE = Formula(1, "false", (), frozenset(), "false")
Integer = Formula | int
_serial, _text, _facts = attrgetter("serial"), attrgetter("text"), attrgetter("facts")


def constant(truth: object) -> Formula:
    return TRUE if truth else FALSE


def _spell(term: Integer) -> str:
    return term.text if isinstance(term, Formula) else f"{term:d}" if term >= 0 else f"(- {-term})"


class Formulas:
    def __init__(self) -> None:
        self._made: dict[object, Formula] = {}

    def _node(self, operator: str, terms: Sequence[Integer], *, named: bool = True) -> Formula:
        key = (operator, *terms)
        if (formula := self._made.get(key)) is None:
            serial, parts = len(self._made) + 2, tuple([term for term in terms if isinstance(term, Formula)])
            body = f"({operator} {' '.join(map(_text if len(parts) == len(terms) else _spell, terms))})"
            text, definition = (f"t{serial}", f"(assert (= t{serial} {body}))") if named else (body, "")
            facts = frozenset[str]().union(*map(_facts, parts))
            formula = self._made[key] = Formula(serial, operator, parts, facts, text, definition)
        return formula

    def variable(self, role: str, fact: str, span: tuple[int, int] | None = None) -> Formula:
        """A Boolean, or an integer within `span`."""
        text = f"{role}.{fact}"
        if text not in self._made:
            definition = f"(assert (<= {_spell(span[0])} {text} {_spell(span[1])}))" if span else ""
            sort = "Int" if span else "Bool"
            self._made[text] = Formula(len(self._made) + 2, sort, (), frozenset([fact]), text, definition)
        return self._made[text]

    def no(self, part: Formula) -> Formula:
        if part is TRUE or part is FALSE:
            return constant(part is FALSE)
        return part.parts[0] if part.operator == "not" else self._node("not", [part], named=False)

    def all(self, *parts: Formula) -> Formula:
        return self._join("and", parts, neutral=TRUE, decisive=FALSE)

    def any(self, *parts: Formula) -> Formula:
        return self._join("or", parts, neutral=FALSE, decisive=TRUE)

    def _join(self, operator: str, parts: Iterable[Formula], neutral: Formula, decisive: Formula) -> Formula:
        kept = set(parts)
        kept.discard(neutral)
        if decisive in kept or any(part.operator == "not" and part.parts[0] in kept for part in kept):
            return decisive
        return self._node(operator, sorted(kept, key=_serial)) if len(kept) > 1 else kept.pop() if kept else neutral

    def differ(self, left: Formula, right: Formula) -> Formula:
        return self.any(self.all(left, self.no(right)), self.all(right, self.no(left)))

    def at_least(self, needed: int, parts: Sequence[Formula], weights: Sequence[int] | None = None) -> Formula:
        """A decision diagram while that stays small, since Z3 is far quicker without arithmetic."""
        weighted = list(zip(parts, weights or [1] * len(parts), strict=True))
        remaining = sum(weight for _, weight in weighted)
        if not 0 < needed <= remaining:
            return constant(needed <= 0)
        still_needed, states = [{needed}], 0
        for _, weight in weighted:
            remaining -= weight
            still_needed.append({n for was in still_needed[-1] for n in (was, was - weight) if 0 < n <= remaining})
            states += len(still_needed[-1])
            if states > _MOST_COUNTING_STATES:
                return self.at_most(needed, self.sum(self.choose(part, weight, 0) for part, weight in weighted))
        later: dict[int, Formula] = {}
        for (part, weight), needs in zip(weighted[::-1], still_needed[-2::-1], strict=True):
            later = {
                n: self.any(self.all(part, later.get(n - weight, constant(n <= weight))), later.get(n, FALSE))
                for n in sorted(needs)
            }
        return later[needed]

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

    def quotient(self, term: Formula, divisor: int) -> Formula:
        return term if divisor == 1 else self._node("div", [term, divisor], named=False)

    def choose(self, test: Formula, if_so: Integer, if_not: Integer) -> Integer:
        if test is TRUE or test is FALSE:
            return if_so if test is TRUE else if_not
        return self._node("ite", [test, if_so, if_not], named=False)

    def conjuncts(self, formulas: Iterable[Formula]) -> list[Formula]:
        """The smallest formulas that together say the same."""
        seen: set[Formula] = set()
        found, pending = [], list(formulas)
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


def undeclared(formulas: Iterable[Formula], declared: set[Formula]) -> Iterator[Formula]:
    """What the formulas are built from, parts first, leaving out what is already declared."""
    needed, pending = set(), list(formulas)
    while pending:
        formula = pending.pop()
        if formula not in needed and formula not in declared:
            needed.add(formula)
            pending.extend(formula.parts)
    return iter(sorted(needed, key=_serial))
