"""Reading sealed segments: their columns, and which of their cases count."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import psycopg
from django.db import connection
from numpy.typing import NDArray

from extraction.facts import ModelAnswer, fingerprint
from extraction.facts.observing import heading_for
from guardapp.archive.cases import short_hash
from guardapp.archive.editions import Editions, current_editions
from guardapp.archive.fact_keys import fact_key, rules_key, supplied_key
from guardapp.archive.model_answers import stored_readings
from guardapp.archive.models import Archive, Blob, Case, ImportState, Segment, Snapshot
from guardapp.archive.segment_memory import SegmentMemory
from guardapp.authoring.models import Rulebook
from rulebase.facts import Fact
from rulebase.memory import facts_behind_memory
from rulebase.methods import Methods, method_run
from rulebase.patterns import Texts
from rulebase.replay.columns import Column, Integers, Mask
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Columns
from rulebase.replay.snapshots import included
from rulebase.replay.tally import Grouping
from rulebase.replay.turns import FIRST_TURN, only_through
from rulebase.rulebook import Rulebook as Rules

SEGMENT_SIZE = 65_536
DAYS = "days"
EXPECTED = "expected"
PREVIOUS = "previous"  # Empty where every case is a first turn.
NO_DAY = -1
Positions = NDArray[np.int64]


class NotIndexedError(Exception):
    """A column that was asked for has not been built yet."""


def attribute_key(name: str) -> str:
    return f"attribute:{short_hash(name)}"


def archive_size(rulebook: Rulebook) -> int:
    return Archive.objects.filter(rulebook=rulebook).values_list("size", flat=True).first() or 0


def withdrawn_ranges(rulebook: Rulebook) -> list[list[int]]:
    """An unfinished import is left out like a withdrawn one, so no replay counts half a file."""
    unusable = rulebook.imports.exclude(state=ImportState.DONE).values_list("ranges", flat=True)
    return sorted(each for ranges in unusable for each in ranges)


def usable_positions(rulebook: Rulebook) -> Positions:
    size = archive_size(rulebook)
    return np.flatnonzero(included(0, size, withdrawn_ranges(rulebook)))


def cases_at(rulebook: int, positions: Positions, batch: int = 2_000) -> Iterator[list[Case]]:
    """The cases in the order given, a batch at a time."""
    for start in range(0, len(positions), batch):
        wanted = positions[start : start + batch].tolist()
        found = {
            case.position: case
            for case in Case.objects.filter(rulebook=rulebook, position__in=wanted)
        }
        yield [found[position] for position in wanted]


def previous_in_rows(rulebook: int, start: int, stop: int) -> Positions:
    """The turn before each of these cases, as `rulebase.replay.turns` has it."""
    previous = np.full(stop - start, FIRST_TURN, "<i8")
    later_turns = Case.objects.filter(
        rulebook=rulebook, position__gte=start, position__lt=stop, previous__isnull=False
    )
    links = np.array(list(later_turns.values_list("position", "previous")), np.int64)
    positions, before = links.reshape(-1, 2).T
    previous[positions - start] = before
    return previous


@dataclass(frozen=True)
class Extent:
    """The cases in view: the archive as last sealed, or a snapshot."""

    segments: Sequence[Segment]
    withdrawn: Sequence[Sequence[int]]
    sample: Sequence[int] | None = None
    sample_hash: str = ""
    # A snapshot keeps to the columns of the release that took it. None is for this release.
    methods: Methods | None = None
    editions: Editions = field(default_factory=dict)
    # The segments before those in view, whose turns may still be remembered.
    earlier: Sequence[Segment] = ()

    @classmethod
    def current(cls, rulebook: Rulebook) -> Self:
        longest = {
            segment.start: segment for segment in rulebook.segments.order_by("start", "size")
        }
        return cls(list(longest.values()), withdrawn_ranges(rulebook), editions=current_editions())

    @classmethod
    def of(cls, snapshot: Snapshot) -> Self:
        sample_hash = "" if snapshot.sample is None else snapshot.hash[:16]
        return cls(
            list(snapshot.segments.order_by("start")),
            snapshot.withdrawn,
            snapshot.sample,
            sample_hash,
            methods=snapshot.methods,
            editions=snapshot.editions,
        )

    def newest(self, segments: int) -> Self:
        return replace(
            self, segments=self.segments[-segments:], earlier=self._from_the_start[:-segments]
        )

    @property
    def _from_the_start(self) -> list[Segment]:
        return [*self.earlier, *self.segments]

    @property
    def stop(self) -> int:
        return self.segments[-1].stop if self.segments else 0

    @property
    def attributes(self) -> dict[str, list[str]]:
        values: dict[str, set[str]] = defaultdict(set)
        for segment in self.segments:
            for name, labels in segment.attributes.items():
                if labels is not None:
                    values[name].update(labels)
        crowded = {
            name
            for segment in self.segments
            for name, labels in segment.attributes.items()
            if labels is None
        }
        return {name: sorted(labels) for name, labels in values.items() if name not in crowded}

    def included(self, segment: Segment) -> Mask:
        return included(segment.start, segment.stop, self.withdrawn, self.sample)

    def positions(self) -> Positions:
        found = [np.flatnonzero(self.included(each)) + each.start for each in self.segments]
        none = np.zeros(0, np.int64)  # An empty archive has no segments to join.
        return np.concatenate([none, *found])

    @cached_property
    def _previous_by_start(self) -> dict[int, Positions]:
        """Only for the segments that hold a later turn."""
        found = {}
        for loaded in self.load([PREVIOUS], self._from_the_start):
            segment = loaded.segment
            if PREVIOUS in loaded.blobs:
                previous = np.frombuffer(loaded.blob(PREVIOUS), "<i8")
            else:  # An earlier release sealed it.
                previous = previous_in_rows(segment.rulebook_id, segment.start, segment.stop)
            if (previous != FIRST_TURN).any():
                found[segment.start] = previous
        return found

    @property
    def has_later_turns(self) -> bool:
        return bool(self._previous_by_start)

    @cached_property
    def previous(self) -> Positions:
        """The turn before each case, by position, whether or not that turn counts."""
        previous = np.full(self.stop, FIRST_TURN, np.int64)
        for start, of_segment in self._previous_by_start.items():
            previous[start : start + len(of_segment)] = of_segment
        return previous

    def readable_previous(self, previous: Positions) -> Positions:
        """Nothing is remembered of a turn that does not count."""
        return only_through(previous, included(0, len(previous), self.withdrawn, self.sample))

    def with_memory(self, rules: Rules, start: int, stop: int, columns: Columns) -> Columns:
        """The stored columns of a run of cases, with what these rules remember before each.

        Raises NotIndexedError if an earlier turn's segment lacks a column.
        """
        if not rules.remembered:
            return columns
        if id(rules) not in self._memories:
            self._memories[id(rules)] = self._new_memory(rules)
        return {**columns, **self._memories[id(rules)].remembered(np.arange(start, stop), columns)}

    @cached_property
    def _memories(self) -> dict[int, SegmentMemory]:
        """By the identity of the rules, which each keeps alive."""
        return {}

    def _new_memory(self, rules: Rules) -> SegmentMemory:
        keys = self.column_keys(rules, rules.remembered)
        # A copy, or a circle of references would keep all these arrays until the next collection.
        source = replace(self)

        def fetch(segment: Segment) -> Columns:
            (loaded,) = source.load(keys.values(), [segment])
            return loaded.columns(keys)

        previous = self.readable_previous(self.previous)
        return SegmentMemory(rules, previous, self._from_the_start, fetch)

    def column_key(self, name: str, fact: Fact) -> str:
        """A model reads only the cases that count, so its column is that of one set of cases."""
        if fact.memory is not None:
            return f"supplied:{supplied_key(name, fact)}"
        key = f"fact:{fact_key(name, fact, self.methods)}"
        if fact.needs_model:
            key += self._cases_key + self._editions_key([fact])
        return key

    def _editions_key(self, facts: Iterable[Fact]) -> str:
        """Empty until a failure is replaced. Editions only rise, so their sum tells them apart."""
        if not self.editions:
            return ""
        fingerprints = [fingerprint(fact, method_run(fact, self.methods)) for fact in facts]
        total = sum(self.editions.get(each, 0) for each in fingerprints)
        return f":{total}" if total else ""

    def answers(self, fact: Fact, exchanges: Sequence[Texts]) -> list[ModelAnswer | None]:
        """The stored answers from which this extent's columns are made."""
        return stored_readings(fact, exchanges, method_run(fact, self.methods), self.editions)

    @cached_property
    def _cases_key(self) -> str:
        return f":{self.sample_hash or short_hash(str(self.withdrawn))[:16]}"

    def column_keys(self, rules: Rules, names: Iterable[str] | None = None) -> dict[str, str]:
        """The stored columns from which these facts come.

        A remembered fact needs those behind memory, and has one itself only if a case supplies it.
        """
        facts = {name: rules.facts[name] for name in (rules.facts if names is None else names)}
        if not facts.keys().isdisjoint(rules.remembered):
            facts |= facts_behind_memory(rules)
        return {
            name: self.column_key(name, fact)
            for name, fact in facts.items()
            if fact.memory is None or heading_for(name, fact, self._headings) is not None
        }

    @cached_property
    def _headings(self) -> list[str]:
        return list({heading for segment in self._from_the_start for heading in segment.attributes})

    def outcome_key(self, rules: Rules, content_hash: str) -> str:
        key = f"outcome:{rules_key(rules, content_hash, self.methods)}"
        by_model = [fact for fact in rules.facts.values() if fact.needs_model]
        # What a turn remembers depends on which earlier turns count.
        if by_model or rules.remembered:
            key += self._cases_key + self._editions_key(by_model)
        return key

    def load(
        self, keys: Collection[str], segments: Sequence[Segment] | None = None
    ) -> list["Loaded"]:
        """One query, however many segments there are."""
        loaded = {
            segment.pk: Loaded(self, segment, {})
            for segment in (self.segments if segments is None else segments)
        }
        for segment, key, data in _fetch(list(loaded), list(keys)):
            loaded[segment].blobs[key] = data
        return list(loaded.values())


def _fetch(segments: list[int], keys: list[str]) -> Iterable[tuple[int, str, bytes]]:
    if not segments or not keys:
        return ()
    rows = Blob.objects.filter(segment__in=segments, key__in=keys).values_list(
        "segment", "key", "data"
    )
    if connection.vendor != "postgresql":
        return [(segment, key, bytes(data)) for segment, key, data in rows]
    # Django's cursors would have the server spell every byte in hexadecimal.
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(*rows.query.sql_with_params(), binary=True).fetchall()


@dataclass(frozen=True)
class Loaded:
    extent: Extent
    segment: Segment
    blobs: dict[str, bytes]

    def blob(self, key: str) -> bytes:
        if key not in self.blobs:
            raise NotIndexedError
        return self.blobs[key]

    def columns(self, keys: Mapping[str, str]) -> Columns:
        return {name: Column.from_bytes(self.blob(key)) for name, key in keys.items()}

    def decisions(self, rules: Rules, names: Iterable[str] | None = None) -> Decisions:
        """With only the named facts, which is enough for the conditions that rest on them."""
        wanted = list(rules.facts if names is None else names)
        columns = self.columns(self.extent.column_keys(rules, wanted))
        if not rules.remembered.keys().isdisjoint(wanted):
            columns = self._with_memory(rules, columns)
        return Decisions(rules, columns, self.segment.size)

    def revised(self, before: Decisions, rules: Rules) -> Decisions:
        """For rules that read their facts as those before do, but have their own memory."""
        return before.revised(rules, self._with_memory(rules, before.columns))

    def _with_memory(self, rules: Rules, columns: Columns) -> Columns:
        return self.extent.with_memory(rules, self.segment.start, self.segment.stop, columns)

    def ranks(self, key: str) -> NDArray[np.int8]:
        """Outcomes, or expected outcomes with -1 for none."""
        return np.frombuffer(self.blob(key), np.int8)

    @property
    def days(self) -> Integers:
        """Days since 1970, or NO_DAY."""
        return np.frombuffer(self.blob(DAYS), "<i4")

    def attribute(self, name: str) -> Grouping:
        if self.segment.attributes.get(name) is None:
            return Grouping([""], np.zeros(self.segment.size, np.uint8))
        return Grouping(
            self.segment.attributes[name], np.frombuffer(self.blob(attribute_key(name)), np.uint8)
        )
