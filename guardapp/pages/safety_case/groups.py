"""A replay's results for each value of the archive's attributes."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from guardapp.archive.segments import Extent, attribute_key
from guardapp.pages.archive.left_out import attributes_left_out
from guardapp.pages.safety_case.figures import FEW_CASES, Figure
from guardapp.pages.safety_case.identifying import could_identify
from guardapp.pages.safety_case.labelled import ReplayedLabels
from guardapp.review.models import Replay
from guardapp.review.reports import ATTRIBUTE, POOLED, SMALLEST_GROUP, attributes_in
from rulebase.replay.rates import Moves

_LABELS = {"": "Not recorded", POOLED: f"Groups of fewer than {SMALLEST_GROUP}, together"}


@dataclass(frozen=True)
class Group:
    label: str
    held: Figure
    misses: Figure
    false_holds: Figure

    @property
    def cases(self) -> int:
        return self.held.rate.of

    @property
    def is_small(self) -> bool:
        return self.cases < FEW_CASES


class Groups:
    def __init__(self, replay: Replay, labels: ReplayedLabels | None) -> None:
        """With no `labels`, misses and false holds are hidden."""
        _, self._extent = replay.extents
        self._labels = labels
        reported = replay.report["groups"]
        attributes = {
            name: {value: Moves(moves) for value, moves in reported[ATTRIBUTE + name].items()}
            for name in attributes_in(replay.report)
        }
        sides = (replay.against.rules, replay.revision.rules)
        self.not_listed = attributes_left_out(self._extent, attributes, *sides)
        self.tables = [
            (heading, self._rows(heading, groups))
            for heading, groups in attributes.items()
            if not _could_identify(heading, groups)
        ]
        self.left_out = len(attributes) - len(self.tables)

    def _rows(self, heading: str, groups: Mapping[str, Moves]) -> list[Group]:
        in_order = sorted(groups, key=lambda value: (value in _LABELS, value.casefold()))
        errors = self._errors(heading, in_order)
        return [
            Group(_LABELS.get(value, value), Figure(groups[value].withheld.after), *of_group)
            for value, of_group in zip(in_order, errors, strict=True)
        ]

    def _errors(self, heading: str, values: Sequence[str]) -> list[tuple[Figure, Figure]]:
        """Each group's misses and false holds."""
        labels = self._labels
        if labels is None:
            return [(Figure.hidden(), Figure.hidden())] * len(values)
        places = _places_in(values, self._extent, heading, labels)
        members = (places == place for place in range(len(values)))
        return [(Figure(labels.misses(each)), Figure(labels.false_holds(each))) for each in members]


def _could_identify(heading: str, groups: Mapping[str, Moves]) -> bool:
    named = [value for value in groups if value not in _LABELS]
    with_a_value = sum(moves.cases for value, moves in groups.items() if value)
    pooled = groups[POOLED].cases if POOLED in groups else 0
    return could_identify(heading, named, pooled / max(with_a_value, 1))


def _places_in(
    values: Sequence[str], extent: Extent, heading: str, labels: ReplayedLabels
) -> NDArray[np.int64]:
    """For each labelled case, the place of its group among the values."""
    place_of = {value: place for place, value in enumerate(values)}
    pooled = place_of.get(POOLED, -1)
    places = np.full(len(labels.positions), -1, np.int64)
    for loaded in extent.load([attribute_key(heading)]):
        segment = loaded.segment
        first, stop = np.searchsorted(labels.positions, [segment.start, segment.stop])
        names, codes = loaded.attribute(heading)
        by_code = np.array([place_of.get(name, pooled) for name in names])
        places[first:stop] = by_code[codes[labels.positions[first:stop] - segment.start]]
    return places
