"""Formulas as decision diagrams over the bits of their variables."""

from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import zip_longest
from typing import NamedTuple

from rulebase.proof.conversations.diagrams import ALWAYS, NEVER, Diagram, Diagrams, TooLargeError
from rulebase.proof.formulas import FALSE, TRUE, Formula, Integer, undeclared


class _Number(NamedTuple):
    """The offset, plus what the bits spell with the lowest first. It widens, and never wraps."""

    offset: int
    bits: Sequence[Diagram] = ()


def span_of(variable: Formula) -> tuple[int, int]:
    if variable.operator == "Bool":
        return 0, 1
    least, most = variable.terms
    assert isinstance(least, int)
    assert isinstance(most, int)
    return least, most


def width_of(variable: Formula) -> int:
    """How many bits it takes to say how far the variable is above its least value."""
    least, most = span_of(variable)
    return (most - least).bit_length()


def _bits_of(number: int) -> list[Diagram]:
    return [ALWAYS if number >> place & 1 else NEVER for place in range(number.bit_length())]


class Circuits:
    """`levels` places each variable's bits, lowest first. A truth is a number with one bit."""

    def __init__(self, diagrams: Diagrams, levels: Mapping[Formula, Sequence[int]]) -> None:
        self._d = diagrams
        self._levels = levels
        self._numbers = {TRUE: _Number(0, [ALWAYS]), FALSE: _Number(0, [NEVER])}

    def truth(self, formula: Formula) -> Diagram:
        return self._number(formula).bits[0]

    def in_range(self, variables: Iterable[Formula]) -> Diagram:
        """Their bits spell values that they can take."""
        each_fits = [
            self._at_most(self._number(variable), _Number(span_of(variable)[1]))
            for variable in variables
        ]
        return reduce(self._d.both, each_fits, ALWAYS)

    def as_bits_of(self, variable: Formula, term: Integer) -> dict[int, Diagram]:
        """By level, the variable's bits once it takes the term's value, which is in its range."""
        levels = self._levels[variable]
        number = self._number(term)
        # Only the low bits are kept, so taking an amount away is adding its complement.
        shift = (number.offset - span_of(variable)[0]) % 2 ** len(levels)
        bits = [*self._add(number.bits, _bits_of(shift)), *[NEVER] * len(levels)]
        return dict(zip(levels, bits, strict=False))

    def _number(self, term: Integer) -> _Number:
        if isinstance(term, int):
            return _Number(term)
        if term not in self._numbers:
            for each in undeclared([term], self._numbers):
                self._numbers[each] = self._worked_out(each)
        return self._numbers[term]

    def _worked_out(self, formula: Formula) -> _Number:
        """Its parts have been worked out already."""
        d = self._d
        if formula.is_variable:
            return _Number(span_of(formula)[0], [d.bit(level) for level in self._levels[formula]])
        terms = [self._number(term) for term in formula.terms]
        match formula.operator:
            case "not":
                return _Number(0, [d.no(terms[0].bits[0])])
            case "and":
                return _Number(0, [reduce(d.both, (term.bits[0] for term in terms))])
            case "or":
                return _Number(0, [reduce(d.either, (term.bits[0] for term in terms))])
            case "<=":
                return _Number(0, [self._at_most(terms[0], terms[1])])
            case "named":
                return terms[0]
            case "+":
                return reduce(self._plus, terms)
            case "*":
                return self._product(terms[0], terms[1])
            case "ite":
                return self._chosen(terms[0].bits[0], terms[1], terms[2])
        raise TooLargeError  # Division is rare, and is left to Z3.

    def _add(self, first: Sequence[Diagram], second: Sequence[Diagram]) -> list[Diagram]:
        d = self._d
        total = []
        carry = NEVER
        for one, other in zip_longest(first, second, fillvalue=NEVER):
            they_differ = d.differ(one, other)
            total.append(d.differ(they_differ, carry))
            carry = d.choose(they_differ, carry, one)
        total.append(carry)
        while total and total[-1] == NEVER:
            total.pop()
        return total

    def _plus(self, first: _Number, second: _Number) -> _Number:
        return _Number(first.offset + second.offset, self._add(first.bits, second.bits))

    def _negated(self, number: _Number) -> _Number:
        """Flipping every bit takes what they spell from the most that they could."""
        most = 2 ** len(number.bits) - 1
        return _Number(-number.offset - most, [self._d.no(bit) for bit in number.bits])

    def _multiply(self, first: Sequence[Diagram], second: Sequence[Diagram]) -> _Number:
        """Long multiplication."""
        total: list[Diagram] = []
        for place, digit in enumerate(first):
            row = [self._d.both(digit, bit) for bit in second]
            total = self._add(total, [NEVER] * place + row)
        return _Number(0, total)

    def _times(self, factor: int, bits: Sequence[Diagram]) -> _Number:
        product = self._multiply(_bits_of(abs(factor)), bits)
        return self._negated(product) if factor < 0 else product

    def _product(self, first: _Number, second: _Number) -> _Number:
        parts = [
            _Number(first.offset * second.offset),
            self._times(first.offset, second.bits),
            self._times(second.offset, first.bits),
            self._multiply(first.bits, second.bits),
        ]
        return reduce(self._plus, parts)

    def _chosen(self, test: Diagram, if_so: _Number, if_not: _Number) -> _Number:
        offset = min(if_so.offset, if_not.offset)
        so_bits = self._add(if_so.bits, _bits_of(if_so.offset - offset))
        not_bits = self._add(if_not.bits, _bits_of(if_not.offset - offset))
        pairs = zip_longest(so_bits, not_bits, fillvalue=NEVER)
        return _Number(offset, [self._d.choose(test, one, other) for one, other in pairs])

    def _at_most(self, left: _Number, right: _Number) -> Diagram:
        offset = min(left.offset, right.offset)
        left_bits = self._add(left.bits, _bits_of(left.offset - offset))
        right_bits = self._add(right.bits, _bits_of(right.offset - offset))
        # The highest bit in which they differ decides.
        at_most = ALWAYS
        for one, other in zip_longest(left_bits, right_bits, fillvalue=NEVER):
            at_most = self._d.choose(self._d.differ(one, other), other, at_most)
        return at_most
