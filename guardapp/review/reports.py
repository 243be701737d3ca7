"""The groups by which a replay's report is broken down."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from guardapp.archive.attributes import MOST_ATTRIBUTES
from guardapp.archive.attributes import SMALLEST_GROUP as SMALLEST_GROUP
from guardapp.archive.segments import DAYS, EXPECTED, Extent, Loaded
from guardapp.rating.questions import outcome_range
from rulebase.replay.rates import Moves
from rulebase.replay.tally import EXPECTATIONS, Grouping

ATTRIBUTE = "attribute:"
POOLED = f"(groups of fewer than {SMALLEST_GROUP})"
NEITHER, SEND, HOLD = range(3)


def labels_within(extent: Extent, labels: Mapping[Any, str]) -> dict[str, str]:
    """The labels, by position, whose cases are replayed.

    Such a case is not withdrawn, and is in the sample if there is one.
    """
    if not labels:
        return {}
    positions = np.array([int(position) for position in labels])
    is_replayed = np.isin(positions, extent.positions())
    return {
        str(position): labels[position]
        for position, counts in zip(labels, is_replayed, strict=True)
        if counts
    }


def expectations(loaded: Loaded, adjudicated: Mapping[str, str]) -> Grouping:
    """Whether each case should be held or sent.

    Its adjudicated outcome decides, or else the one that it was imported with.
    """
    codes = np.array([NEITHER, SEND, SEND, HOLD, HOLD], np.uint8).take(loaded.ranks(EXPECTED) + 1)
    for position, answer in adjudicated.items():
        if loaded.segment.start <= int(position) < loaded.segment.stop:
            codes[int(position) - loaded.segment.start] = expectation_of(answer)
    return Grouping(EXPECTATIONS, codes)


def expectation_of(answer: str) -> int:
    """A range of outcomes that allows both holding and sending expects neither."""
    mildest, strictest = outcome_range(answer)
    if mildest.withholds:
        return HOLD
    if strictest.withholds:
        return NEITHER
    return SEND


def groupings(
    loaded: Loaded, attributes: list[str], labels: dict[str, str]
) -> Iterator[tuple[str, Grouping]]:
    yield EXPECTED, expectations(loaded, labels)
    dated = loaded.days >= 0
    if dated.any():
        first = int(loaded.days[dated].min())
        last = int(loaded.days.max())
        days = [str(day) for day in range(first, last + 1)]
        # Group 0, which has no label, holds the cases with no date.
        codes = np.where(dated, loaded.days - first + 1, 0)
        yield DAYS, Grouping(["", *days], codes)
    for name in attributes:
        yield ATTRIBUTE + name, loaded.attribute(name)


def attributes_in(report: Mapping[str, Any]) -> list[str]:
    """In order. An earlier release's report can have thousands, of which these are the fullest."""
    filled = {
        name.removeprefix(ATTRIBUTE): sum(sum(moves) for value, moves in groups.items() if value)
        for name, groups in report["groups"].items()
        if name.startswith(ATTRIBUTE)
    }
    return sorted(sorted(filled, key=lambda name: (-filled[name], name))[:MOST_ATTRIBUTES])


def pool_small_groups(groups: dict[str, list[int]]) -> None:
    """A value that few cases share may name a patient, and a report can never be erased."""
    rare = [label for label, moves in groups.items() if label and sum(moves) < SMALLEST_GROUP]
    if rare:
        small = [groups.pop(label) for label in rare]
        groups[POOLED] = list(Moves.total(small).counts)
