"""Counting, on the archive's columns, the holds that each fact's unknowns cause."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

import numpy as np

from guardapp.archive.segments import EXPECTED, Extent, Loaded, NotIndexedError
from guardapp.review.reports import NEITHER, SEND, expectations
from rulebase.replay.columns import Plane, count, pack
from rulebase.replay.unknowns import UnsureHolds
from rulebase.rulebook import Rulebook as Rules


@dataclass
class FactHolds:
    name: str
    unknown: int = 0  # the unsure holds in which it takes part
    alone: int = 0  # of those, where it is the only unknown that does
    safe: int = 0  # of those, labelled as ones to send
    labelled: int = 0
    faulty: int = 0


@dataclass
class Holds:
    facts: dict[str, FactHolds]
    cases: int = 0
    held: int = 0
    unsure: int = 0
    safe: int = 0  # of the unsure ones
    labelled: int = 0
    faulty: int = 0
    # Cases that could not be counted, and the facts that are not yet read in them.
    unread_cases: int = 0
    unread_facts: set[str] = field(default_factory=set)

    @property
    def worst_first(self) -> list[FactHolds]:
        causing = [each for each in self.facts.values() if each.unknown or each.faulty]
        return sorted(causing, key=lambda each: (-each.unknown, -each.alone, -each.faulty))


def holds_of(
    extent: Extent, rules: Rules, labels: Mapping[str, str], left_out: Collection[int] = ()
) -> Holds:
    """`labels` are adjudicated outcomes by position, and `left_out` is positions too."""
    holds = Holds({name: FactHolds(name) for name in rules.facts})
    keys = extent.column_keys(rules)
    for segment in extent.segments:
        (loaded,) = extent.load({EXPECTED, *keys.values()}, [segment])
        positions = np.arange(segment.start, segment.stop)
        counted = extent.included(segment) & ~np.isin(positions, list(left_out))
        if not counted.any():
            continue
        try:
            _add(holds, loaded, rules, labels, pack(counted))
        except NotIndexedError:  # here, or in a turn that these cases remember
            holds.unread_cases += int(counted.sum())
            holds.unread_facts |= {name for name, key in keys.items() if key not in loaded.blobs}
    return holds


def _add(
    holds: Holds, loaded: Loaded, rules: Rules, labels: Mapping[str, str], counted: Plane
) -> None:
    decisions = loaded.decisions(rules)
    found = UnsureHolds(decisions)
    expected = expectations(loaded, labels).codes
    safe = pack(expected == SEND) & counted
    labelled = pack(expected != NEITHER) & counted
    holds.cases += count(counted)
    holds.held += count(decisions.withheld & counted)
    holds.unsure += count(found.unsure & counted)
    holds.safe += count(found.unsure & safe)
    holds.labelled += count(found.unsure & labelled)
    holds.faulty += count(found.any_faulty & counted)
    for name, row in holds.facts.items():
        unknown = found.unknown(name)
        row.unknown += count(unknown & counted)
        row.alone += count(found.alone(name) & counted)
        row.safe += count(unknown & safe)
        row.labelled += count(unknown & labelled)
        row.faulty += count(found.faulty(name) & counted)
