"""The facts of some archived cases as columns, under any rulebook, saved or not.

A fact comes from the archive's stored columns where they are built. Otherwise it is read again
from the cases, newest first and up to a limit, just as a replay would read it. No model is asked.
For rules that remember, the cases' earlier turns are fetched too.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property

import numpy as np

from extraction.facts.observing import NOT_YET_READ, heading_for
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import Case
from guardapp.archive.segments import Extent, Positions, cases_at, previous_in_rows
from guardapp.authoring.models import Rulebook
from rulebase.facts import Fact
from rulebase.memory import facts_behind_memory
from rulebase.replay.columns import Column, Mask, narrowest, taken, unpack
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import (
    Recall,
    carried_column,
    recall_for_some,
    recall_from,
    supplied_column,
)
from rulebase.replay.turns import after_any, earlier_turns, links_among
from rulebase.rulebook import Rulebook as Rules

MOST_READ_AGAIN = 5_000
_MOST_CHARACTERS_SEARCHED = 6_000_000  # A text counts once for each fact that searches it.
_CASES_AT_A_TIME = 250


class Uncounted(Enum):
    """Why a case is left out of a figure. A case is counted under the first that applies."""

    BEING_RATED = auto()  # It is blind to whoever is shown the figure.
    TOO_MANY = auto()
    ERASED = auto()  # A fact would have to be read again from text that is gone.
    UNREAD_BY_MODEL = auto()
    NOT_READ_AGAIN = auto()  # It lies beyond the limit on reading cases again.


@dataclass(frozen=True)
class Read:
    """One rulebook's facts for the cases. Those of an `uncounted` case mean nothing."""

    rules: Rules
    size: int
    columns: Mapping[str, Column]
    uncounted: Mapping[Uncounted, Mask]
    # For rules that remember: what an edit of them would, and the columns on which that rests.
    recall: Recall | None = None
    with_earlier_turns: Sequence[Column] = ()

    @cached_property
    def decisions(self) -> Decisions:
        return Decisions(self.rules, self.columns, self.size)

    @cached_property
    def counted(self) -> Mask:
        is_counted = np.ones(self.size, np.bool_)
        for cases in self.uncounted.values():
            is_counted &= ~cases
        return is_counted


class _Gathered:
    """One fact's values for the cases, put together from several places."""

    def __init__(self, name: str, fact: Fact, size: int) -> None:
        self.name = name
        self.fact = fact
        self.missing = np.ones(size, np.bool_)
        self.unread_by_model = np.zeros(size, np.bool_)
        self._codes = np.full(size, fact.span[0], narrowest(*fact.span))
        self._known = np.zeros(size, np.bool_)
        self._faulty = np.zeros(size, np.bool_)
        self._carried = None if fact.memory is None else np.zeros(size, np.bool_)

    def fill(self, places: Positions, column: Column, offsets: Positions) -> None:
        self._codes[places] = column.codes[offsets]
        self._known[places] = unpack(column.known, column.size)[offsets]
        self._faulty[places] = unpack(column.faulty, column.size)[offsets]
        if self._carried is not None and column.carried is not None:
            self._carried[places] = unpack(column.carried, column.size)[offsets]
        self.missing[places] = False

    def read(self, places: Positions, cases: Sequence[Case]) -> None:
        if self.fact.memory is not None:
            column = supplied_column(self.name, self.fact, [case.columns for case in cases])
            self.fill(places, column, np.arange(len(cases)))
            return
        evidence = evidence_of(self.name, self.fact, cases)
        column = Column.of(self.fact, [each.observed for each in evidence])
        self.fill(places, column, np.arange(len(cases)))
        self.unread_by_model[places] = [each is NOT_YET_READ for each in evidence]

    @cached_property
    def column(self) -> Column:
        return Column.of_codes(self.fact, self._codes, self._known, self._faulty, self._carried)


@dataclass(frozen=True)
class Turns:
    """Some cases, together with all the turns that lead up to them."""

    cases: "CaseColumns"
    previous: Positions  # as places among `cases`
    places: Positions  # of the cases that were asked for

    def at_or_after(self, marked: Mask) -> Mask:
        """Of the cases asked for, those that are marked or follow a turn that is."""
        return (marked | after_any(self.previous, marked))[self.places]


class CaseColumns:
    """Rulebooks that read a fact in the same way share its column, which is fetched once."""

    def __init__(
        self, rulebook: Rulebook, extent: Extent, positions: Positions, most_read_again: int
    ) -> None:
        """`positions` are in rising order, and none is withdrawn."""
        self.rulebook = rulebook
        self.positions = positions
        self._most_read_again = most_read_again
        self.extent = extent
        self._by_key: dict[str, _Gathered] = {}

    def __len__(self) -> int:
        return len(self.positions)

    def only(self, positions: Positions, most_read_again: int = MOST_READ_AGAIN) -> "CaseColumns":
        most = min(most_read_again, self._most_read_again)
        return CaseColumns(self.rulebook, self.extent, positions, most)

    def read(self, rules: Rules) -> Read:
        if rules.remembered:
            return self._read_with_memory(rules)
        gathered = self._gather(rules)
        columns = {name: each.column for name, each in gathered.items()}
        return Read(rules, len(self), columns, self._uncounted(gathered.values()))

    def _read_with_memory(self, rules: Rules) -> Read:
        """A case is uncounted, too, if what it remembers rests on a turn that could not be read."""
        turns = self.turns
        gathered = turns.cases._gather(rules)
        stored = {name: each.column for name, each in gathered.items()}
        recall = recall_for_some(recall_from(stored, turns.previous), turns.places)
        own = turns.cases._uncounted(gathered.values())
        behind = turns.cases._uncounted(gathered[name] for name in facts_behind_memory(rules))
        uncounted = {
            reason: cases[turns.places] | turns.at_or_after(behind[reason])
            for reason, cases in own.items()
        }
        columns = {**taken(stored, turns.places), **recall(rules)}
        return Read(rules, len(self), columns, uncounted, recall, list(stored.values()))

    @cached_property
    def turns(self) -> Turns:
        previous = self.extent.previous
        if len(self) and (stop := int(self.positions[-1]) + 1) > len(previous):
            unsealed = previous_in_rows(self.rulebook.pk, len(previous), stop)
            previous = np.concatenate([previous, unsealed])
        previous = self.extent.readable_previous(previous)
        positions = np.union1d(self.positions, earlier_turns(previous, self.positions))
        return Turns(
            self.only(positions, self._most_read_again),
            links_among(previous, positions),
            np.searchsorted(positions, self.positions),
        )

    def _gather(self, rules: Rules) -> dict[str, _Gathered]:
        keys = {name: self.extent.column_key(name, fact) for name, fact in rules.facts.items()}
        new = {
            key: _Gathered(name, rules.facts[name], len(self))
            for name, key in keys.items()
            if key not in self._by_key
        }
        self._fill_from_stored(new)
        self._read_again([each for each in new.values() if each.missing.any()])
        self._by_key |= new
        return {name: self._by_key[key] for name, key in keys.items()}

    def _uncounted(self, facts: Iterable[_Gathered]) -> dict[Uncounted, Mask]:
        uncounted: dict[Uncounted, Mask] = defaultdict(lambda: np.zeros(len(self), np.bool_))
        for each in facts:
            uncounted[Uncounted.UNREAD_BY_MODEL] |= each.unread_by_model
            uncounted[Uncounted.NOT_READ_AGAIN] |= each.missing
        return dict(uncounted)

    def erased(self) -> Iterator[tuple[Positions, list[Case]]]:
        """The erased ones among the cases, with their places, a batch at a time."""
        for start in range(0, len(self), MOST_READ_AGAIN):
            wanted = self.positions[start : start + MOST_READ_AGAIN].tolist()
            cases = list(self.rulebook.cases.filter(position__in=wanted).exclude(erased_at=None))
            if cases:
                yield np.searchsorted(self.positions, [case.position for case in cases]), cases

    def _fill_from_stored(self, by_key: Mapping[str, _Gathered]) -> None:
        for segment in self.extent.segments:
            first, stop = np.searchsorted(self.positions, [segment.start, segment.stop])
            if first == stop:
                continue
            places = np.arange(first, stop)
            offsets = self.positions[places] - segment.start
            (loaded,) = self.extent.load(by_key, [segment])
            for key, blob in loaded.blobs.items():
                by_key[key].fill(places, Column.from_bytes(blob), offsets)
            for each in by_key.values():
                if each.fact.memory is None or self.extent.unlisted_headings:
                    continue
                if not heading_for(each.name, each.fact, segment.attributes):
                    each.fill(places, carried_column(each.fact, segment.size), offsets)

    def _read_again(self, facts: Sequence[_Gathered]) -> None:
        if not facts:
            return
        lacking = np.flatnonzero(np.logical_or.reduce([each.missing for each in facts]))
        newest = lacking[::-1][: self._most_read_again]
        searches = sum(bool(each.fact.reader) and not each.fact.needs_model for each in facts)
        searched = 0
        for cases in cases_at(self.rulebook.pk, self.positions[newest], _CASES_AT_A_TIME):
            places = np.searchsorted(self.positions, [case.position for case in cases])
            for each in facts:
                wanted = np.flatnonzero(each.missing[places])
                if len(wanted):
                    each.read(places[wanted], [cases[place] for place in wanted])
            searched += searches * sum(len(case.message) + len(case.reply) for case in cases)
            if searched > _MOST_CHARACTERS_SEARCHED:
                return
