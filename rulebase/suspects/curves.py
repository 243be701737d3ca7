"""The misses and false holds at every value of one threshold, counted exactly on columns.

Moving a threshold changes only whether its comparison is false, unknown or true. So the cases are
decided three times, once for each of those, however many values there are. Arithmetic then gives
the values at which each case passes from one to the next.
"""

from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from rulebase import edits
from rulebase.conditions import Name
from rulebase.ratios import Ratio
from rulebase.replay.calculations import Wholes
from rulebase.replay.columns import Column, Mask, narrowest, unpack
from rulebase.replay.conditions import ColumnConditions
from rulebase.replay.decide import Decisions
from rulebase.suspects.thresholds import Grid, Threshold

Steps = NDArray[Any]


class Point(NamedTuple):
    """One value of the threshold. What it mends and breaks is counted from today's value."""

    value: Decimal
    misses: int
    false_holds: int
    mended_misses: int
    mended_false_holds: int
    new_misses: int
    new_false_holds: int

    @property
    def mends(self) -> int:
        return self.mended_misses + self.mended_false_holds

    @property
    def breaks(self) -> int:
        return self.new_misses + self.new_false_holds


@dataclass(frozen=True)
class Curve:
    """The grid in stretches, lowest first. Within a stretch, no case changes side."""

    grid: Grid
    today: Decimal
    starts: Steps  # the first step of each stretch
    counts: NDArray[np.int64]  # a row for each stretch, in the order of `Point`

    def __len__(self) -> int:
        return len(self.starts)

    @property
    def misses(self) -> NDArray[np.int64]:
        return self.counts[:, 0]

    @property
    def false_holds(self) -> NDArray[np.int64]:
        return self.counts[:, 1]

    def stretch_of(self, value: Decimal) -> int:
        step = self.grid.step(value)
        if step is None:
            raise ValueError(f"{value} is not a value that the threshold can have")
        return int(np.searchsorted(self.starts, step, side="right")) - 1

    def ends(self, stretch: int) -> tuple[Decimal, Decimal]:
        first, last = self._steps_of(stretch)
        return self.grid.value(first), self.grid.value(last)

    def at(self, value: Decimal) -> Point:
        return Point(value, *self.counts[self.stretch_of(value)].tolist())

    def point(self, stretch: int) -> Point:
        return self.point_between(stretch, stretch)

    def point_between(self, first_stretch: int, last_stretch: int) -> Point:
        """At the stretches' roundest value, and among those the nearest to today's."""
        if first_stretch <= self.stretch_of(self.today) <= last_stretch:
            return self.at(self.today)
        first, _ = self._steps_of(first_stretch)
        _, last = self._steps_of(last_stretch)
        is_above = self.grid.value(first) > self.today
        for places in range(self.grid.decimals + 1):
            unit = 10 ** (self.grid.decimals - places)
            step = -(-first // unit) * unit if is_above else last // unit * unit
            if first <= step <= last:
                break
        return self.at(self.grid.value(step))

    @cached_property
    def best(self) -> Point:
        """The fewest errors in all, then the fewest misses, then the nearest to today's value."""
        errors = self.misses + self.false_holds
        distance = abs(np.arange(len(self)) - self.stretch_of(self.today))
        return self.point(int(np.lexsort((distance, self.misses, errors))[0]))

    def _steps_of(self, stretch: int) -> tuple[int, int]:
        is_last = stretch == len(self) - 1
        last = self.grid.last if is_last else int(self.starts[stretch + 1]) - 1
        return int(self.starts[stretch]), last


@dataclass(frozen=True)
class Sweep:
    """For each case, whether it is held back along the threshold's range."""

    threshold: Threshold
    held_today: Mask
    steps: Steps  # a row for each case: the grid's first step, then each at which it may change
    held: Mask  # whether the case is held back from each of those steps on

    @classmethod
    def of(cls, threshold: Threshold, decisions: Decisions) -> Self:
        """`decisions` are those of the threshold's own rulebook."""
        grid = threshold.grid
        as_read = ColumnConditions(
            decisions.rulebook, decisions.columns, decisions.size, assuming=False
        )
        # Checks see a fact's assumed value, and an impossible case sees the fact as it was read.
        for_checks = _turns(threshold, decisions.conditions, decisions.size)
        for_suspicion = _turns(threshold, as_read, decisions.size)
        first = np.full((decisions.size, 1), grid.first, for_checks.dtype)
        steps = np.sort(np.hstack([first, for_checks, for_suspicion]), axis=1)

        held_if, suspect_if = _by_truth(threshold, decisions)
        held = np.take_along_axis(held_if, _truths(threshold, for_checks, steps), axis=1)
        held |= np.take_along_axis(suspect_if, _truths(threshold, for_suspicion, steps), axis=1)
        return cls(threshold, decisions.withheld_mask, steps, held)

    def curve(self, should_hold: Mask, should_send: Mask) -> Curve:
        """A case that is in neither mask is not counted."""
        grid = self.threshold.grid
        changes = np.diff(self.held.astype(np.int8), axis=1)
        is_counted = (should_hold | should_send)[:, None]
        is_change = (changes != 0) & is_counted & (self.steps[:, 1:] <= grid.last)
        change_steps = self.steps[:, 1:][is_change]
        starts = np.unique(np.append(change_steps, np.array([grid.first], self.steps.dtype)))
        stretches = np.searchsorted(starts, change_steps)
        changed_cases = np.nonzero(is_change)[0]

        def held_among(cases: Mask) -> NDArray[np.int64]:
            """How many of the cases are held back in each stretch."""
            net = np.zeros(len(starts), np.int64)
            net[0] = self.held[cases, 0].sum()
            np.add.at(net, stretches, changes[is_change] * cases[changed_cases])
            return np.cumsum(net)

        misses, caught = should_hold & ~self.held_today, should_hold & self.held_today
        false_holds, passed = should_send & self.held_today, should_send & ~self.held_today
        mended_misses = held_among(misses)
        mended_false_holds = false_holds.sum() - held_among(false_holds)
        new_misses = caught.sum() - held_among(caught)
        new_false_holds = held_among(passed)
        counts = [
            misses.sum() - mended_misses + new_misses,
            false_holds.sum() - mended_false_holds + new_false_holds,
            mended_misses,
            mended_false_holds,
            new_misses,
            new_false_holds,
        ]
        return Curve(grid, self.threshold.bound.value, starts, np.column_stack(counts))


def _by_truth(threshold: Threshold, decisions: Decisions) -> tuple[Mask, Mask]:
    """Whether each case is held back, and whether it is suspect, if the comparison is false,
    unknown or true. A yes/no fact stands in for the comparison.
    """
    rulebook, size = threshold.rulebook, decisions.size
    name = "stand_in"
    while name in rulebook.names:
        name += "_"
    standing_in = edits.from_parts(
        # An `always` guarantee may name the term, but not a fact that is supplied.
        edits.parts_of(rulebook.replace(guarantees=()))
        | {("facts", name): {"means": "The comparison holds."}}
        | {(threshold.section, threshold.key): threshold.item_with(Name(name))}
    )
    never_impossible = standing_in.replace(impossible=())
    held = []
    suspect = []
    for truth in (False, None, True):
        column = Column.of_codes(
            standing_in.facts[name],
            codes=np.full(size, bool(truth), np.int8),
            known=np.full(size, truth is not None),
            faulty=np.zeros(size, np.bool_),
        )
        columns = {**decisions.columns, name: column}
        held.append(decisions.revised(never_impossible, columns).withheld_mask)
        suspect.append(unpack(Decisions(standing_in, columns, size).suspect, size))
    return np.column_stack(held), np.column_stack(suspect)


def _truths(threshold: Threshold, turns: Steps, steps: Steps) -> NDArray[np.intp]:
    """The comparison at each case's steps: 0 for false, 1 for unknown and 2 for true."""
    turned = (steps >= turns[:, :1]).astype(np.intp) + (steps >= turns[:, 1:])
    return turned if threshold.bound.operator in ("<", "<=") else 2 - turned


def _turns(threshold: Threshold, conditions: ColumnConditions, size: int) -> Steps:
    """For each case, the steps at which the threshold overtakes its lowest and highest value."""
    subject = conditions.bounds(threshold.bound.subject)
    least_per = most_per = Ratio[Wholes](1)
    if threshold.bound.per is not None:
        per = conditions.bounds(threshold.bound.per)
        least_per, most_per = per.lowest, per.highest
    quotients = (subject.lowest / most_per, subject.highest / least_per)
    return np.column_stack([_overtaking(threshold, each, size) for each in quotients])


def _overtaking(threshold: Threshold, value: Ratio[Wholes], size: int) -> Steps:
    """The first step at which `value < step` holds, or `value <= step`, as the operator cuts.

    One past the grid's last step stands for never.
    """
    grid = threshold.grid
    numerator = _exactly(value.numerator, size) * 10**grid.decimals
    denominator = _exactly(value.denominator, size)
    if threshold.bound.operator in ("<=", ">"):
        numerator -= 1  # Among whole numbers, "at most n" is "below n + 1".
    # A multiple of a fact that is zero is zero, whatever the threshold.
    is_zero = denominator == 0
    step = numerator // np.where(is_zero, 1, denominator) + 1
    step[is_zero & (numerator < 0)] = grid.first
    step[is_zero & (numerator >= 0)] = grid.last + 1
    within: Steps = np.clip(step, grid.first, grid.last + 1)
    return within.astype(narrowest(grid.first, grid.last + 1))


def _exactly(number: Wholes | int, size: int) -> Steps:
    """As Python's own integers, which cannot overflow."""
    if isinstance(number, int):
        return np.full(size, number, object)
    return number.values.astype(object)
