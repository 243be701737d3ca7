"""Calculations over columns, in exact fractions."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rulebase.calculating import Calculating
from rulebase.calculations import Item
from rulebase.conditions import Condition
from rulebase.linear import Difference
from rulebase.ratios import Ratio
from rulebase.replay.columns import Integers, Mask, Plane, narrowest, unpack
from rulebase.rulebook import Rulebook


@dataclass(frozen=True)
class Wholes:
    """A whole number for each case. Each result gets a type wide enough that none overflows."""

    values: NDArray[Any]
    reach: int  # No value is further from zero.

    def __add__(self, other: "Wholes | int") -> "Wholes":
        reach = self.reach + _reach(other)
        return Wholes(_widened(self, reach) + _widened(other, reach), reach)

    def __mul__(self, other: "Wholes | int") -> "Wholes":
        reach = max(self.reach, 1) * max(_reach(other), 1)
        return Wholes(_widened(self, reach) * _widened(other, reach), reach)

    __radd__ = __add__
    __rmul__ = __mul__


def _reach(number: Wholes | int) -> int:
    return number.reach if isinstance(number, Wholes) else abs(number)


def _widened(number: Wholes | int, reach: int) -> Any:
    if isinstance(number, int):
        return number
    return number.values.astype(narrowest(-reach, reach), copy=False)


def are_equal(first: Ratio[Wholes], second: Ratio[Wholes], size: int) -> Mask:
    difference = (first + second * Ratio(-1)).numerator
    return np.broadcast_to(_widened(difference, _reach(difference)) == 0, size)


def whole_within(ratio: Ratio[Wholes], span: tuple[int, int], size: int) -> Integers:
    """The whole number that the fraction comes to in each case, held within the span."""
    reach = max(_reach(ratio.numerator), _reach(ratio.denominator), *map(abs, span))
    whole = _widened(ratio.numerator, reach) // _widened(ratio.denominator, reach)
    least, most = span
    if isinstance(whole, int):
        return np.full(size, min(max(whole, least), most), narrowest(least, most))
    held: Integers = np.minimum(np.maximum(whole, least), most)
    return held.astype(narrowest(least, most))


class ColumnCalculations(Calculating[Wholes]):
    """`codes_of` gives a fact's codes and where they count; `truth` gives a band's two planes."""

    def __init__(
        self,
        rulebook: Rulebook,
        size: int,
        codes_of: Callable[[str], tuple[Integers, Mask]],
        truth: Callable[[Condition], tuple[Plane, Plane]],
    ) -> None:
        super().__init__(rulebook)
        self._size = size
        self._codes_of = codes_of
        self._truth = truth

    def signs(self, form: Difference) -> tuple[NDArray[Any], NDArray[Any]]:
        """Columns with the signs of the least and the most that the difference can be."""
        least, most = self._numerators(form)
        return self._as_column(least), self._as_column(most)

    def _as_column(self, number: Wholes | int) -> NDArray[Any]:
        return np.full(self._size, number, object) if isinstance(number, int) else number.values

    def _code_or(self, name: str, if_unknown: int) -> Wholes:
        codes, known = self._codes_of(name)
        reach = max(map(abs, self._rulebook.facts[name].span))
        return Wholes(np.where(known, codes, if_unknown), reach)

    def _points(self, item: Item) -> tuple[Wholes, Wholes]:
        reach = max(abs(band.worth) for band in item.bands)
        sure = np.zeros(self._size, narrowest(-reach, reach))
        possible = sure.copy()
        # The band that is worth most is written last, so it wins.
        for band in item.bands_by_worth:
            is_true, may_be_true = self._truth(band.when)
            sure[unpack(is_true, self._size)] = band.worth
            possible[unpack(may_be_true, self._size)] = band.worth
        return Wholes(sure, reach), Wholes(possible, reach)
