"""One threshold's curve, ready for a page."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property

import numpy as np
from django.utils.text import Truncator

from guardapp.authoring.models import Rulebook
from guardapp.pages.suspects.addresses import address_of
from guardapp.pages.suspects.counting import Counting
from guardapp.pages.suspects.plot import Mark, Plot
from rulebase import edits
from rulebase.english import counted
from rulebase.exact import plain
from rulebase.later_turns import following_outcomes, names_feeding
from rulebase.rulebook import Check
from rulebase.suspects.curves import Curve, Point, Sweep
from rulebase.suspects.thresholds import FINEST_DECIMALS, Threshold

_MOST_ROWS = 20
_LONGEST_CAPTION = 16
_NEIGHBOURS = 2  # listed on each side of the value in view


def typed(threshold: Threshold, value: Decimal) -> str:
    """The value as an address, a form and the chart spell it."""
    return threshold.choices[int(value)] if threshold.choices else plain(value)


@dataclass(frozen=True)
class Row:
    point: Point
    label: str
    alike: str  # the values that give the same outcomes
    address: str
    is_today: bool
    is_best: bool
    is_chosen: bool

    @property
    def caption(self) -> str:
        short = Truncator(self.label).chars(_LONGEST_CAPTION)
        return f"{short} (draft)" if self.is_today else short


@dataclass(frozen=True)
class ThresholdView:
    rulebook: Rulebook
    threshold: Threshold
    counting: Counting
    chosen: Decimal | None

    @cached_property
    def _sweep(self) -> Sweep:
        return Sweep.of(self.threshold, self.counting.read.decisions)

    @cached_property
    def curve(self) -> Curve:
        return self._sweep.curve(self.counting.should_hold, self.counting.should_send)

    @cached_property
    def today(self) -> Row:
        return self._row(self.curve.at(self.curve.today))

    @cached_property
    def best(self) -> Row:
        return self._row(self.curve.best)

    @cached_property
    def picked(self) -> Row:
        return self.today if self.chosen is None else self._row(self.curve.at(self.chosen))

    @cached_property
    def rows(self) -> list[Row]:
        """Every stretch if they are few. Otherwise a spread, and those near the value in view."""
        curve = self.curve
        runs = np.array_split(np.arange(len(curve)), min(len(curve), _MOST_ROWS))
        points = [curve.point_between(run[0], run[-1]) for run in runs]
        if self._has_steps:
            in_view = curve.stretch_of(self.picked.point.value)
            near = range(max(in_view - _NEIGHBOURS, 0), min(in_view + _NEIGHBOURS + 1, len(curve)))
            points += map(curve.point, near)
        by_stretch = {curve.stretch_of(point.value): point for point in [*points, *self._leading]}
        listed = {*by_stretch.values(), *self._leading}
        return [self._row(point) for point in sorted(listed)]

    @property
    def _has_steps(self) -> bool:
        """A formula's neighbouring values differ only in their last decimals."""
        return self.curve.grid.decimals < FINEST_DECIMALS

    @property
    def lists_every_value(self) -> bool:
        return len(self.curve) <= _MOST_ROWS

    @cached_property
    def _leading(self) -> list[Point]:
        """The points that the chart always shows, in the order in which they get their labels."""
        return list(dict.fromkeys([self.today.point, self.picked.point, self.best.point]))

    @cached_property
    def plot(self) -> Plot:
        return Plot(self.curve)

    @cached_property
    def marks(self) -> list[tuple[Mark, Row]]:
        leading = [self._row(point) for point in self._leading]
        rows = [*leading, *(row for row in self.rows if row not in leading)]
        captions = {row.point: row.caption for row in rows}
        marks = self.plot.marks(captions, always=len(leading))
        return [(mark, self._row(mark.point)) for mark in marks]

    def _row(self, point: Point) -> Row:
        label = typed(self.threshold, point.value)
        first, last = self.curve.ends(self.curve.stretch_of(point.value))
        alike = f"{typed(self.threshold, first)} to {typed(self.threshold, last)}"
        return Row(
            point,
            label,
            alike=alike if self._has_steps and first != last else "",
            address=f"{address_of(self.rulebook, self.threshold, value=label)}#chosen",
            is_today=point.value == self.curve.today,
            is_best=point == self.curve.best,
            is_chosen=point.value == self.chosen,
        )

    @cached_property
    def held_out(self) -> str:
        """What choosing the best value is worth on cases that had no say in the choice."""
        halves = self.counting.halves
        if halves is None:
            return ""
        hold, send = self.counting.should_hold, self.counting.should_send
        choice = self._sweep.curve(hold & halves.choosing, send & halves.choosing).best
        if choice.value == self.curve.today:
            return "On half of the cases alone, no value does better than the draft’s."
        tested = self._sweep.curve(hold & halves.counting, send & halves.counting).at(choice.value)
        others = counted(int(halves.counting.sum()), "case")
        return (
            f"On half of the cases alone, the best value is {typed(self.threshold, choice.value)}. "
            f"Of the other {others}, it mends {tested.mends:,} and breaks {tested.breaks:,}."
        )

    @property
    def can_change_memory(self) -> bool:
        """The curve decides each turn alone, so it is then exact only at today's value."""
        threshold = self.threshold
        rules = threshold.rulebook
        if following_outcomes(rules, rules.remembered):
            return True
        is_named = threshold.section in edits.NAMED_SECTIONS
        return is_named and threshold.key in names_feeding(rules, rules.remembered)

    @property
    def wording_is_left_behind(self) -> bool:
        """Whether the author's own words for the item quote today's value."""
        threshold = self.threshold
        item = edits.items_of(threshold.rulebook, threshold.section)[threshold.key]
        text = item.text if isinstance(item, Check) else item.means
        return bool(re.search(rf"(?<![\w.]){re.escape(self.today.label)}(?!\w|\.\d)", text))


def range_in_words(threshold: Threshold) -> str:
    grid = threshold.grid
    first, last = (plain(grid.value(step)) for step in (grid.first, grid.last))
    steps = f"with at most {counted(grid.decimals, 'decimal')}"
    return f"a number from {first} to {last}, {steps if grid.decimals else 'with no decimals'}"
