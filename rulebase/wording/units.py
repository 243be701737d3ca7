"""Unlike units, pointed out."""

from collections.abc import Iterator

from rulebase.conditions import Comparison, Sum
from rulebase.conditions.arithmetic import Formula
from rulebase.units.carrying import (
    Clash,
    belies,
    clashes_in_comparison,
    clashes_in_formula,
    unit_of,
)
from rulebase.units.products import Product
from rulebase.wording.calculations import formula_in_words
from rulebase.wording.rules import Words


def comparison_warnings(words: Words, comparison: Comparison) -> Iterator[str]:
    for clash in clashes_in_comparison(comparison, words.rulebook):
        yield f"{_unlike(words, clash)} The numbers are compared as they are, not converted."


def sum_warnings(words: Words, total: Sum, given_to: str) -> Iterator[str]:
    """Of a sum that becomes a remembered fact's value."""
    for clash in clashes_in_comparison(Comparison(Sum.of(given_to), "==", total), words.rulebook):
        yield f"{_unlike(words, clash)} The numbers are used as they are, not converted."


def formula_warnings(words: Words, formula: Formula, unit: str) -> Iterator[str]:
    for clash in clashes_in_formula(formula, words.rulebook):
        yield (
            f"{_unlike(words, clash)} "
            "The numbers are added or taken away as they are, not converted."
        )
    if belies(formula, unit, words.rulebook):
        product = unit_of(formula, words.rulebook).product
        yield (
            f"Unlike units: the result {_is_in(product)}, but its unit is given as “{unit}”. "
            "Nothing is converted: change the unit, or multiply or divide by a number."
        )


def _unlike(words: Words, clash: Clash) -> str:
    left = formula_in_words(clash.left, words.name)
    right = formula_in_words(clash.right, words.name)
    return (
        f"Unlike units: {left} {_is_in(clash.left_unit)}, but {right} {_is_in(clash.right_unit)}."
    )


def _is_in(product: Product | None) -> str:
    unit = str(product or "")
    if not unit:
        return "has no unit"
    if unit.startswith(("a ", "an ", "/")):
        return f"is a count {unit}"
    return f"is in {unit}"
