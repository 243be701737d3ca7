"""Working out the remembered facts' columns, given each case's previous turn.

All first turns are decided together, then all second turns, and so on. Where few conversations
go on, the one-case evaluator is quicker, and takes over.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, lru_cache

import numpy as np

from rulebase.decide import Evaluator
from rulebase.facts import Fact
from rulebase.formats.cases.columns import heading_for
from rulebase.memory import Updater, facts_behind_memory
from rulebase.replay.columns import Column, Mask, Places, narrowest, pack, taken, unpack
from rulebase.replay.decide import Decisions
from rulebase.replay.turns import FIRST_TURN, earlier_turns, links_among, trace_back
from rulebase.replay.updates import Values, values_after
from rulebase.rulebook import Rulebook

Columns = Mapping[str, Column]
# Gives some cases' remembered facts under any rulebook that reads its other facts as theirs does.
Recall = Callable[[Rulebook], Columns]

_FEWEST_TOGETHER = 32  # A batch, however small, costs about as much as this many single turns.
_MOST_SINGLY_AT_A_TIME = 4_096
_FAULTY = "faulty"
_Code = int | str | None  # or _FAULTY


def supplied_column(name: str, fact: Fact, rows: Sequence[Mapping[str, object]]) -> Column:
    """What these cases' own cells say of a remembered fact. With no such cell, it is carried."""
    headings = [heading_for(name, fact, row) for row in rows]
    observed = [
        None if heading is None else fact.observe(row[heading])
        for row, heading in zip(rows, headings, strict=True)
    ]
    carried = np.array([heading is None for heading in headings], np.bool_)
    return replace(Column.of(fact, observed), carried=pack(carried))


def carried_column(fact: Fact, size: int) -> Column:
    """For a remembered fact that no case supplies."""
    none = np.zeros(size, np.bool_)
    codes = np.full(size, fact.span[0], narrowest(*fact.span))
    return Column.of_codes(fact, codes, known=none, faulty=none, carried=~none)


def with_memory(rulebook: Rulebook, columns: Columns, previous: Places) -> Columns:
    """The columns, with each remembered fact as it stood before each turn."""
    return {**columns, **recall_from(columns, previous)(rulebook)}


def recall_from(columns: Columns, previous: Places) -> Recall:
    def recall(rulebook: Rulebook) -> Columns:
        if not rulebook.remembered:
            return {}
        return Follower(rulebook, previous).follow(np.arange(len(previous)), columns)

    return recall


def recall_for_some(recall: Recall, places: Places) -> Recall:
    """The other cases still count as earlier turns."""
    return lambda rulebook: taken(recall(rulebook), places)


class Follower:
    """Carries one rulebook's memory through many cases, which may come a batch at a time."""

    def __init__(self, rulebook: Rulebook, previous: Places) -> None:
        self.rulebook = rulebook
        self._previous = previous
        self._needed = facts_behind_memory(rulebook)
        self._is_followed = np.zeros(len(previous), np.bool_)
        self._has_later_turn = np.zeros(len(previous), np.bool_)
        self._has_later_turn[previous[previous >= 0]] = True
        self._after = {name: self._nothing_yet(name) for name in rulebook.remembered}

    def _nothing_yet(self, name: str) -> Values:
        """What is remembered after each case, and then two places more.

        UNREADABLE and FIRST_TURN are negative, so they count back to those two.
        """
        fact = self.rulebook.facts[name]
        size = len(self._previous) + 2
        after = Values(np.full(size, fact.span[0], narrowest(*fact.span)), np.zeros(size, np.bool_))
        start = fact.code(self.rulebook.remembered[name].start)
        assert start is not None
        after.codes[FIRST_TURN] = start
        after.known[FIRST_TURN] = True
        return after

    def due_before(self, places: Places) -> Places:
        """The earlier turns that must be followed first, or these will remember nothing of them."""
        return earlier_turns(self._previous, places, passed_over=self._is_followed)

    def follow(self, places: Places, columns: Columns) -> dict[str, Column]:
        """The remembered facts of these cases, given in rising order, as they stood before each.

        `columns` are of the same cases. A remembered fact that has none is supplied by no case.
        """
        inputs = {
            name: columns.get(name) or carried_column(self.rulebook.facts[name], len(places))
            for name in self.rulebook.remembered
        }
        inputs |= {name: columns[name] for name in self._needed if name not in inputs}
        for offsets, is_together in self._steps(places):
            step = self._update_together if is_together else self._update_singly
            step(places[offsets], taken(inputs, offsets))
        self._is_followed[places] = True
        return self._before(places, inputs)

    def _steps(self, places: Places) -> Iterator[tuple[Places, bool]]:
        """Offsets into `places`, earlier turns first, and whether they can be decided together."""
        wanted = np.flatnonzero(self._has_later_turn[places] & ~self._is_followed[places])
        depths = trace_back(links_among(self._previous, places[wanted])).counts
        sizes = np.bincount(depths)
        ends = np.cumsum(sizes)
        in_order = wanted[np.argsort(depths.astype(narrowest(0, len(sizes))), kind="stable")]

        def singly(start: int, stop: int) -> Iterator[tuple[Places, bool]]:
            for first in range(start, stop, _MOST_SINGLY_AT_A_TIME):
                yield in_order[first : min(first + _MOST_SINGLY_AT_A_TIME, stop)], False

        done = 0
        for depth in np.flatnonzero(sizes >= _FEWEST_TOGETHER):
            start, stop = int(ends[depth] - sizes[depth]), int(ends[depth])
            yield from singly(done, start)
            yield in_order[start:stop], True
            done = stop
        yield from singly(done, len(in_order))

    def _before(self, places: Places, columns: Columns) -> dict[str, Column]:
        previous = self._previous[places]
        before = {}
        for name, after in self._after.items():
            supplied = columns[name]
            carried = _carried(supplied)
            before[name] = Column.of_codes(
                self.rulebook.facts[name],
                np.where(carried, after.codes[previous], supplied.codes),
                known=np.where(carried, after.known[previous], unpack(supplied.known, len(places))),
                faulty=unpack(supplied.faulty, len(places)),
                carried=carried,
            )
        return before

    def _update_together(self, places: Places, columns: Columns) -> None:
        remembered = self._before(places, columns)
        decisions = Decisions(self.rulebook, {**columns, **remembered}, len(places))
        for name, after in self._after.items():
            after.codes[places], after.known[places] = values_after(decisions, name)

    def _update_singly(self, places: Places, columns: Columns) -> None:
        names = tuple(columns)
        rows = zip(*map(_listed, columns.values()), strict=True)
        carried = {name: _carried(columns[name]).tolist() for name in self._after}
        turns = zip(places.tolist(), self._previous[places].tolist(), rows, strict=True)
        for offset, (place, previous, row) in enumerate(turns):
            codes = dict(zip(names, row, strict=True))
            for name, after in self._after.items():
                if carried[name][offset]:
                    codes[name] = int(after.codes[previous]) if after.known[previous] else None
            for name, code in self._one_turn(tuple(codes.items())).items():
                if code is not None:
                    self._after[name].codes[place] = code
                    self._after[name].known[place] = True

    @cached_property
    def _one_turn(self) -> Callable[[tuple[tuple[str, _Code], ...]], dict[str, int | None]]:
        """From a turn's codes to the codes remembered after it. Turns often repeat."""
        updater = Updater(Evaluator(self.rulebook))
        facts = self.rulebook.facts

        @lru_cache(maxsize=1_024)
        def one_turn(given: tuple[tuple[str, _Code], ...]) -> dict[str, int | None]:
            codes: dict[str, int | None] = dict.fromkeys(facts)
            codes.update((name, code) for name, code in given if isinstance(code, int))
            faulty = tuple(name for name, code in given if code == _FAULTY)
            memory = updater.after(updater.evaluator.decide_codes(codes, faulty))
            return {name: facts[name].code(value) for name, value in memory.items()}

        return one_turn


def _carried(column: Column) -> Mask:
    if column.carried is None:
        return np.zeros(column.size, np.bool_)
    return unpack(column.carried, column.size)


def _listed(column: Column) -> list[_Code]:
    codes = column.codes.astype(object)
    codes[~unpack(column.known, column.size)] = None
    codes[unpack(column.faulty, column.size)] = _FAULTY
    listed: list[_Code] = codes.tolist()
    return listed
