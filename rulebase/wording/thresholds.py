"""Thresholds, units and bands that do not say what they seem to."""

from collections.abc import Iterator
from fractions import Fraction
from math import floor

from rulebase.bands import Scale
from rulebase.bounds import Bounds
from rulebase.calculations import Calculation, Item
from rulebase.conditions import Comparison, Condition, Sum, walk
from rulebase.english import sentence
from rulebase.exact import scaled, unscaled
from rulebase.facts import Fact
from rulebase.parts import Check, Guarantee
from rulebase.wording.bands import gaps_and_overlaps
from rulebase.wording.calculations import range_in_words
from rulebase.wording.memory_warnings import fact_memory_warnings, range_warnings
from rulebase.wording.rules import Words
from rulebase.wording.units import comparison_warnings, formula_warnings, sum_warnings


def threshold_warnings(words: Words, section: str, item: object) -> Iterator[str]:
    """What the author of any item should look at again. None of it stops the item being saved."""
    yield from dict.fromkeys(_warnings(words, item))


def _warnings(words: Words, item: object) -> Iterator[str]:
    if isinstance(item, Calculation):
        if item.formula is not None:
            yield from formula_warnings(words, item.formula, item.unit)
        for measure in item.items:
            yield from measure_warnings(words, measure)
        return
    if isinstance(item, Fact):
        yield from _of_updates(words, item)
        yield from fact_memory_warnings(words, item)
        return
    if isinstance(item, Guarantee) and item.always is not None:
        # A limit beyond the range is told once, as what it does to the promise.
        of_range = list(range_warnings(words, item.always))
        yield from of_range or condition_warnings(words, item.always)
        return
    conditions = [getattr(item, "when", None)]
    if isinstance(item, Check):
        conditions = [item.condition, *(reading.when for reading in item.readings)]
    elif isinstance(item, Guarantee):
        conditions.append(item.within)
    for condition in filter(None, conditions):
        yield from condition_warnings(words, condition)


def _of_updates(words: Words, fact: Fact) -> Iterator[str]:
    if fact.memory is None:
        return
    name = next((key for key, each in words.rulebook.facts.items() if each == fact), None)
    for update in fact.memory.updates:
        yield from condition_warnings(words, update.when)
        if not isinstance(update.to, Sum):
            yield from condition_warnings(words, update.to)
        elif name is not None:
            yield from sum_warnings(words, update.to, name)


def measure_warnings(words: Words, item: Item) -> Iterator[str]:
    yield from gaps_and_overlaps(words, item)
    for band in item.bands:
        yield from condition_warnings(words, band.when)


def condition_warnings(words: Words, condition: Condition) -> Iterator[str]:
    for node, _ in walk(condition):
        if isinstance(node, Comparison):
            yield from comparison_warnings(words, node)
            yield from _of_threshold(words, node)


def _of_threshold(words: Words, comparison: Comparison) -> Iterator[str]:
    left, right = comparison.left, comparison.right
    if not isinstance(right, Sum):
        return
    name = left.lone_name or right.lone_name
    number = left.lone_number if right.lone_number is None else right.lone_number
    if name is None or number is None:
        return
    scale = Scale.of(name, words.rulebook)
    subject = words.name(name)
    threshold = words.amount(name, number)
    if not scale.lowest <= Fraction(number) <= scale.highest:
        yield sentence(
            f"{subject} runs from {_whole_range(words, name, scale)}, "
            f"so it never reaches {threshold}"
        )
    elif scale.decimals is not None and scaled(number, scale.decimals) is None:
        below = floor(Fraction(number) * 10**scale.decimals)
        low = words.amount(name, unscaled(below, scale.decimals))
        high = words.amount(name, unscaled(below + 1, scale.decimals))
        yield sentence(
            f"{threshold} is finer than {subject} is recorded: "
            f"it goes from {low} straight to {high}"
        )


def _whole_range(words: Words, name: str, scale: Scale) -> str:
    fact = words.rulebook.facts.get(name)
    if fact is not None:
        return " to ".join(words.amount(name, fact.value(code)) for code in fact.span)
    unit = words.rulebook.calculations[name].unit
    if scale.lowest == scale.highest:
        only = range_in_words(Bounds(scale.lowest, scale.highest), unit)
        return f"{only} to {only}"
    return range_in_words(Bounds(scale.lowest, scale.highest), unit)
