"""Calculations as formulas, in exact fractions.

Z3 may give up on a product of unknowns, which leaves its question undecided. Writing products out
as binary long multiplication, which it can always decide, proved several times slower on doses.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction

from rulebase.calculating import Calculating
from rulebase.calculations import Item
from rulebase.conditions import Condition
from rulebase.linear import Difference
from rulebase.proof.formulas import Formula, Formulas, Integer
from rulebase.rulebook import Rulebook


@dataclass(frozen=True)
class _Whole:
    """A whole number that is left to the solver."""

    formulas: Formulas
    term: Integer

    def __add__(self, other: "_Whole | int") -> "_Whole":
        return _Whole(self.formulas, self.formulas.sum([self.term, _term(other)]))

    def __mul__(self, other: "_Whole | int") -> "_Whole":
        return _Whole(self.formulas, self.formulas.product(self.term, _term(other)))

    __radd__ = __add__
    __rmul__ = __mul__


def _term(number: _Whole | int) -> Integer:
    return number if isinstance(number, int) else number.term


class Calculations(Calculating[_Whole]):
    """`truth` gives a band's two formulas: that it is true, and that it is not false."""

    def __init__(
        self,
        rulebook: Rulebook,
        formulas: Formulas,
        code_or: Callable[[str, int], Integer],
        truth: Callable[[Condition], tuple[Formula, Formula]],
    ) -> None:
        super().__init__(rulebook)
        self._f = formulas
        self._term_of_fact = code_or
        self._truth = truth

    def signs(self, form: Difference) -> tuple[Integer, Integer]:
        """Terms with the signs of the least and the most that the difference can be."""
        least, most = self._numerators(form)
        return _term(least), _term(most)

    def whole_multiple(self, name: str, factor: Fraction) -> Integer:
        """The factor times the calculation, in a world, where a valid update keeps that whole."""
        value = self.of_name(name).lowest
        assert isinstance(value.denominator, int)
        share = factor / value.denominator
        scaled = self._f.times(share.numerator, _term(value.numerator))
        if isinstance(scaled, int):
            return scaled // share.denominator
        return self._f.quotient(scaled, share.denominator)

    def _code_or(self, name: str, if_unknown: int) -> _Whole:
        return _Whole(self._f, self._term_of_fact(name, if_unknown))

    def _points(self, item: Item) -> tuple[_Whole, _Whole]:
        f = self._f
        sure: Integer = 0
        possible: Integer = 0
        # The band that is worth most is wrapped around the others, so it wins.
        for band in item.bands_by_worth:
            is_true, may_be_true = self._truth(band.when)
            sure = f.choose(is_true, band.worth, sure)
            possible = f.choose(may_be_true, band.worth, possible)
        return _Whole(f, f.named(sure)), _Whole(f, f.named(possible))
