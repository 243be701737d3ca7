"""Counterexamples to questions about one or two checks.

Each depends only on the question's formulas and the base world, so an edit to another check changes
none, and asks Z3 nothing. The caller re-runs each in the evaluator.
"""

from collections.abc import Callable, Container, Iterator, Sequence
from itertools import islice, product
from typing import NamedTuple

from rulebase.proof.because import Because
from rulebase.proof.budget import UndecidedError
from rulebase.proof.formulas import Formula
from rulebase.proof.lasting import Lasting
from rulebase.proof.questions import Question
from rulebase.proof.rerun import Codes, confirm
from rulebase.proof.ties import Ties
from rulebase.proof.truth_tables import TruthTable, TruthTables

_MOST_WAYS = 6


class Witness(NamedTuple):
    changes: Codes  # how the world differs from the base world
    because: Codes


class _Way(NamedTuple):
    """One way for a formula to be true."""

    changes: Codes
    because: Codes
    tied: frozenset[str]  # to the facts of either


class Witnesses:
    def __init__(
        self, base: Codes, ties: Ties, tables: TruthTables, lasting: Lasting, because: Because
    ) -> None:
        self._base = base
        self._ties = ties
        self._tables = tables
        self._lasting = lasting
        self._because = because
        self._ways: dict[Formula, list[_Way] | None] = {}  # None where it is undecided

    def forget(self) -> None:
        self._ways.clear()

    def world_where(self, question: Question) -> Codes | None:
        """The changes to the base world that answer it. Only Z3 says that there are none."""
        formula = self._lasting.formulas.all(*question)
        table = self._tables.of(formula)
        if table is None:
            codes = self._lasting.world_where(formula)
            return None if codes is None else self._changes(codes)
        if table.true:
            return self._changes(table.first(table.true))
        confirm(not self._lasting.is_possible(question))
        return None

    def is_forced(self, formula: Formula, codes: Codes) -> bool:
        """Whether it is true in every world that agrees with the codes, of which there are some."""
        table = self._tables.of(formula)
        if table and not table.is_forced_by(codes):
            return False
        pins = self._lasting.pins({n: codes[n] for n in codes if n in self._ties.of(formula)})
        return not self._lasting.is_possible((self._lasting.formulas.no(formula), *pins))

    def of(self, question: Question) -> Witness | None:
        changes = self.world_where(question)
        return None if changes is None else self._explained(question, changes)

    def of_both(self, question: Question, shows: Callable[[Codes], bool]) -> Witness | None:
        """Most pairs need no solving: ways for each half, found once, can be merged."""
        first, second = map(self._ways_of, question)
        if first == [] or second == []:
            return None
        for one, other in product(first or (), second or ()):
            changes = {**one.changes, **other.changes}
            because = {**one.because, **other.because}
            if not one.tied.isdisjoint(other.tied):
                changes |= because
                if not shows(changes):
                    continue
                if not one.because.items() <= because.items():
                    return self._explained(question, changes)
            return self._merged(question, changes, one.because, other.because)
        is_easy = all(map(self._tables.of, question))
        return self.of(question) if self._lasting.is_possible(question, recurs=is_easy) else None

    def _merged(self, question: Question, changes: Codes, first: Codes, second: Codes) -> Witness:
        """A half may need fewer facts of its own, once the other half's are given."""
        because = {**first, **second}
        tied = list(map(self._ties.of, question))
        if tied[0].isdisjoint(second) and tied[1].isdisjoint(first):
            return Witness(changes, because)
        one, other = map(self._tables.of, question)
        if one is None or other is None:
            return self._explained(question, changes)
        needed = one.needed_of(because, first) | other.needed_of(because, second)
        if len(needed) == len(because):
            return Witness(changes, because)
        return Witness(changes, _fewest(because, [one, other], needed))

    def _ways_of(self, formula: Formula) -> list[_Way] | None:
        if formula not in self._ways:
            try:
                found = list(islice(self._each_way(formula), _MOST_WAYS))
            except UndecidedError:
                self._ways[formula] = None
            else:
                self._ways[formula] = [
                    _Way(changes, because, self._ties.of_facts([*changes, *because]))
                    for changes, because in found
                ]
        return self._ways[formula]

    def _each_way(self, formula: Formula) -> Iterator[Witness]:
        """Without a table, there is only one."""
        table = self._tables.of(formula)
        if table is None or not table.true:
            yield from filter(None, [self.of((formula,))])
            return
        uncovered = table.true
        while uncovered:
            world = table.first(uncovered)
            because = _fewest({name: world[name] for name in table.order(formula.facts)}, [table])
            covered = table.agreeing(because, table.true)
            yield Witness(self._changes(table.first(covered)), because)
            uncovered &= ~covered

    def _explained(self, question: Question, changes: Codes) -> Witness:
        return Witness(changes, self._because.of(question, {**self._base, **changes}))

    def _changes(self, codes: Codes) -> Codes:
        return {name: code for name, code in codes.items() if code != self._base[name]}


def _fewest(codes: Codes, tables: Sequence[TruthTable], needed: Container[str] = ()) -> Codes:
    """Drops facts, last first, while the rest force the formula of every table."""
    kept = dict(codes)
    for name in reversed(list(codes)):
        if name not in needed:
            del kept[name]
            if not all(table.is_forced_by(kept) for table in tables):
                kept[name] = codes[name]
    return {name: code for name, code in codes.items() if name in kept}
