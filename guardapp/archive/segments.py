"""Reading sealed segments: their columns, and which of their cases count."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
from django.db.models import Exists, OuterRef
from numpy.typing import NDArray

from extraction.facts import ModelAnswer, fingerprint
from extraction.facts.observing import heading_for
from guardapp.archive.attributes import Attributes, attributes_of
from guardapp.archive.attributes import attribute_key as attribute_key
from guardapp.archive.blobs import DAYS as DAYS
from guardapp.archive.blobs import EXPECTED as EXPECTED
from guardapp.archive.blobs import HEADINGS, OF_OUTCOMES, fetch_blobs
from guardapp.archive.blobs import PREVIOUS as PREVIOUS
from guardapp.archive.cases import short_hash
from guardapp.archive.editions import Editions, current_editions
from guardapp.archive.fact_keys import fact_key, rules_key, supplied_key
from guardapp.archive.model_answers import stored_readings
from guardapp.archive.models import Archive, Case, ImportState, Segment, Snapshot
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
NO_DAY = -1
Positions = NDArray[np.int64]


class NotIndexedError(Exception):
    """A column that was asked for has not been built yet."""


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
        longer = rulebook.segments.filter(start=OuterRef("start"), size__gt=OuterRef("size"))
        longest = rulebook.segments.exclude(Exists(longer)).order_by("start")
        return cls(list(longest), withdrawn_ranges(rulebook), editions=current_editions())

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

    @cached_property
    def attributes(self) -> Attributes:
        """Those that can be grouped by, with their values."""
        return attributes_of(self.segments, self.unlisted_headings)

    @cached_property
    def unlisted_headings(self) -> set[str]:
        """Those that some case has, and that its segment has no column for."""
        unlisted = set()
        for loaded in self.load([HEADINGS], self._from_the_start):
            every = json.loads(loaded.blobs.get(HEADINGS, "{}"))
            unlisted |= every.keys() - loaded.segment.attributes.keys()
        return unlisted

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
            if fact.memory is None or self._may_be_supplied(name, fact)
        }

    def _may_be_supplied(self, name: str, fact: Fact) -> bool:
        """Unlisted headings are too many to search, and a needless column does no harm."""
        return heading_for(name, fact, self.listed_headings) is not None or bool(
            self.unlisted_headings
        )

    @cached_property
    def listed_headings(self) -> list[str]:
        return list({heading for segment in self._from_the_start for heading in segment.attributes})

    def outcome_key(self, rules: Rules, content_hash: str) -> str:
        key = f"{OF_OUTCOMES}{rules_key(rules, content_hash, self.methods)}"
        by_model = [fact for fact in rules.facts.values() if fact.needs_model]
        # What a turn remembers depends on which earlier turns count.
        if by_model or rules.remembered:
            key += self._cases_key + self._editions_key(by_model)
        return key

    def load(
        self, keys: Collection[str], segments: Sequence[Segment] | None = None
    ) -> list["Loaded"]:
        """One query, however many segments there are, unless outcomes must be decided again."""
        segments = self.segments if segments is None else segments
        loaded = []
        for segment, blobs in zip(segments, fetch_blobs(segments, keys), strict=True):
            for key in keys:
                if isinstance(key, ReplayedOutcomes) and key not in blobs:
                    with suppress(NotIndexedError):
                        blobs[key] = key.extent.decide(key.rules, segment)
            loaded.append(Loaded(self, segment, blobs))
        return loaded

    def decide(self, rules: Rules, segment: Segment) -> bytes:
        """The blob of these rules' outcomes. Raises NotIndexedError if a column is missing."""
        (loaded,) = self.load(self.column_keys(rules).values(), [segment])
        return loaded.decisions(rules).ranks.tobytes()


class ReplayedOutcomes(str):
    """The key of one side's outcomes in a replay, with what is needed to decide them again.

    Stored for good, they would take a byte for each case and each revision.
    """

    extent: Extent
    rules: Rules

    @classmethod
    def of(cls, extent: Extent, rules: Rules, content_hash: str) -> Self:
        key = cls(extent.outcome_key(rules, content_hash))
        key.extent, key.rules = extent, rules
        return key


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
