"""A formula over a few facts, worked out for all their values at once.

A table picks counterexamples and shrinks them far sooner than Z3 can be asked. It never settles a
theorem: that there is no counterexample is for Z3 to say.
"""

import math
import operator
from bisect import bisect_right
from collections.abc import Container, Iterable, Mapping, Sequence
from functools import cache, partial, reduce
from typing import NamedTuple

from rulebase.proof.formulas import FALSE, TRUE, Formula, Integer, undeclared
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import Codes
from rulebase.proof.ties import Ties

Rows = int  # a set of a table's rows, with one bit for each
_MOST_FACTS = 16
_MOST_ROWS = 2**_MOST_FACTS
_EVERY_ROW = -1
_LOGIC = ("true", "false", "not", "and", "or")


class _Line(NamedTuple):
    """`slope` times one fact's code, plus `offset`."""

    slope: int
    offset: int


class _Column:
    """A fact's codes, in stretches within which nothing in the table changes."""

    def __init__(self, starts: list[int], most: int, usual: int, stride: int, size: int) -> None:
        self.starts = starts
        self._ends = [*(start - 1 for start in starts[1:]), most]
        self._usual = usual
        self._stride = stride
        # The usual code's stretch has the first rows, so that a pick changes little.
        self._first = self._stretch_of(usual)
        run = _repeated((1 << stride) - 1, stride * len(starts), size)
        self.rows = [run << (n - self._first) % len(starts) * stride for n in range(len(starts))]

    def _stretch_of(self, code: int) -> int:
        return bisect_right(self.starts, code) - 1

    def rows_with(self, code: int) -> Rows:
        return self.rows[self._stretch_of(code)]

    def code_in(self, row: int) -> int:
        """The nearest to the usual code."""
        stretch = (row // self._stride + self._first) % len(self.starts)
        return min(max(self._usual, self.starts[stretch]), self._ends[stretch])


class TruthTable:
    """Each row is a way to give the columns values.

    The other facts that are tied to the columns are only members of exclusions. They need no
    column, since a world can always have them false, and a true one only makes its rivals false.
    """

    def __init__(
        self,
        columns: Mapping[str, _Column],
        tied: frozenset[str],
        rivals: Mapping[str, frozenset[str]],
        worlds: Rows,
        true: Rows,
    ) -> None:
        self._columns = columns
        self._tied = set(tied)  # A dictionary's keys meet a set sooner than a frozen one.
        self._allowed_by = cache(partial(_rows_allowed_by, columns, rivals))
        self.true = worlds & true
        self._false = worlds & ~true

    def agreeing(self, codes: Codes, rows: Rows = _EVERY_ROW) -> Rows:
        """Those of the rows that these codes allow. The codes must be part of some world."""
        for name in codes.keys() & self._tied:
            rows &= self._allowed_by(name, codes[name])
        return rows

    def is_forced_by(self, codes: Codes) -> bool:
        """Whether the formula is true in every world that agrees with these codes."""
        return not self.agreeing(codes, self._false)

    def needed_of(self, codes: Codes, names: Iterable[str]) -> set[str]:
        """Those of the names without which the other codes do not force the formula."""
        allowed = [
            (name, self._allowed_by(name, codes[name])) for name in codes if name in self._tied
        ]
        needed = set()
        for name in names:
            rows = self._false
            for other, of_other in allowed:
                if other != name:
                    rows &= of_other
            if rows:
                needed.add(name)
        return needed

    def order(self, names: Container[str]) -> list[str]:
        """Those that have a column, in the rulebook's order."""
        return [name for name in self._columns if name in names]

    def first(self, rows: Rows) -> dict[str, int]:
        """A code for every tied fact, from the first of these rows."""
        row = (rows & -rows).bit_length() - 1
        of_columns = {name: column.code_in(row) for name, column in self._columns.items()}
        return dict.fromkeys(self._tied, 0) | of_columns


class TruthTables:
    def __init__(self, questions: Questions, ties: Ties) -> None:
        rulebook = questions.rulebook
        f = questions.formulas
        self._facts = rulebook.facts
        self._values = questions.values
        self._ties = ties
        self._base: Codes = {}
        self._order = {name: position for position, name in enumerate(rulebook.facts)}
        impossible = [questions.world.holds(case.when) for case in rulebook.impossible]
        self._constraints = f.conjuncts(map(f.no, impossible))
        self._rivals = rulebook.rivals
        self._made: dict[Formula, TruthTable | None] = {}

    def start_from(self, base: Codes) -> None:
        """Picks stay near this world. Until it is known that there is one, no table is made."""
        self._base = base

    def of(self, formula: Formula) -> TruthTable | None:
        """None if it would be large, or a comparison is not of one fact with a number."""
        if formula not in self._made:
            self._made[formula] = self._table(formula)
        return self._made[formula]

    def _table(self, formula: Formula) -> TruthTable | None:
        tied = self._ties.of(formula)
        constraints = [each for each in self._constraints if not each.facts.isdisjoint(tied)]
        names = formula.facts.union(*(each.facts for each in constraints))
        if len(names) > _MOST_FACTS or not self._base:
            return None
        parts = list(undeclared([formula, *constraints], ()))
        lines = self._lines(parts)
        if lines is None:
            return None
        starts = self._starts(sorted(names, key=self._order.__getitem__), lines)
        size = math.prod(map(len, starts.values()))
        if size > _MOST_ROWS:
            return None
        columns = {}
        stride = 1
        for name, of_fact in starts.items():
            most = self._facts[name].span[1]
            columns[name] = _Column(of_fact, most, self._base[name], stride, size)
            stride *= len(of_fact)
        rows = _rows_where_true(parts, lines, columns)
        worlds = (1 << size) - 1 & _common(rows[each] for each in constraints)
        for name, column in columns.items():
            for rival in self._rivals[name] & names:
                worlds &= column.rows_with(False) | columns[rival].rows_with(False)
        return TruthTable(columns, tied, self._rivals, worlds, rows[formula])

    def _lines(self, parts: Sequence[Formula]) -> dict[Formula, _Line] | None:
        """Each number among the parts, and for each comparison its left side less its right."""
        lines: dict[Formula, _Line] = {}

        def line(term: Integer) -> _Line:
            return lines[term] if isinstance(term, Formula) else _Line(0, term)

        for part in parts:
            if part.operator in _LOGIC:
                continue
            if len(part.facts) != 1:
                return None
            match part.operator, part.terms:
                case (("Bool" | "Int"), _) if part is self._values[min(part.facts)]:
                    lines[part] = _Line(1, 0)
                case (("+" | "named"), terms):
                    slopes, offsets = zip(*map(line, terms), strict=True)
                    lines[part] = _Line(sum(slopes), sum(offsets))
                case "*", [int(factor), term]:
                    lines[part] = _Line(factor * line(term).slope, factor * line(term).offset)
                case "<=", [left, right]:
                    lines[part] = _Line(*map(operator.sub, line(left), line(right)))
                case _:
                    return None
        return lines

    def _starts(self, names: list[str], lines: Mapping[Formula, _Line]) -> dict[str, list[int]]:
        """For each fact: its least code, and each code at which something changes."""
        starts = {name: {self._facts[name].span[0]} for name in names}
        for part, (slope, offset) in lines.items():
            (name,) = part.facts
            if part.operator == "Bool":
                starts[name].add(1)
            elif part.operator == "<=" and slope:
                first_false_or_true = -offset // slope + 1 if slope > 0 else -(offset // slope)
                least, most = self._facts[name].span
                if least < first_false_or_true <= most:
                    starts[name].add(first_false_or_true)
        return {name: sorted(of_fact) for name, of_fact in starts.items()}


def _rows_allowed_by(
    columns: Mapping[str, _Column], rivals: Mapping[str, frozenset[str]], name: str, code: int
) -> Rows:
    if name in columns:
        return columns[name].rows_with(code)
    ruled_out = columns.keys() & rivals[name] if code else set()
    return _common(columns[rival].rows_with(False) for rival in ruled_out)


def _rows_where_true(
    parts: Sequence[Formula], lines: Mapping[Formula, _Line], columns: Mapping[str, _Column]
) -> dict[Formula, Rows]:
    rows = {TRUE: _EVERY_ROW, FALSE: 0}
    for part in parts:
        match part.operator:
            case "Bool":
                rows[part] = columns[min(part.facts)].rows_with(True)
            case "<=":
                column = columns[min(part.facts)]
                slope, offset = lines[part]
                stretches = zip(column.starts, column.rows, strict=True)
                rows[part] = sum(each for start, each in stretches if slope * start + offset <= 0)
            case "not":
                rows[part] = ~rows[part.parts[0]]
            case "and":
                rows[part] = _common(rows[each] for each in part.parts)
            case "or":
                rows[part] = reduce(operator.or_, (rows[each] for each in part.parts))
    return rows


def _common(sets: Iterable[Rows]) -> Rows:
    return reduce(operator.and_, sets, _EVERY_ROW)


def _repeated(pattern: Rows, width: int, size: int) -> Rows:
    while width < size:
        pattern |= pattern << width
        width *= 2
    return pattern & (1 << size) - 1
