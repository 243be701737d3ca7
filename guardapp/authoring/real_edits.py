"""Telling an edit that changes what a proposed check does from one that only looks as if it did."""

from itertools import product

from extraction.policy.accounting import Fault, Mark
from rulebase.conditions import (
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
    walk,
)
from rulebase.conditions.logic import OPPOSITES
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules

_MOST_TESTS_COMPARED = 12


def is_real_edit(proposed: Check, edited: Check, rules: Rules, marks: list[Mark]) -> bool:
    """Rewording is enough only where the check is right without the marked words, as with a reason.

    The author says that it is by taking them out of the check's text.
    """
    if edited.outcome is not proposed.outcome:
        return True
    if not _hold_alike(proposed.condition, edited.condition, rules):
        return True
    if any(mark.fault is not Fault.ASIDE for mark in marks):
        return False
    text = edited.text.casefold()
    is_reworded = text.split() != proposed.text.casefold().split()
    return is_reworded and not any(mark.words.casefold() in text for mark in marks)


def _hold_alike(first: Condition, second: Condition, rules: Rules) -> bool:
    """Moving or repeating a row changes nothing. Each comparison counts as a fact of its own."""
    terms = [
        rules.terms[name].when for name in rules.names_under(first, second) if name in rules.terms
    ]
    tests = {
        _one_way(node)[0]
        for condition in (first, second, *terms)
        for node, _ in walk(condition)
        if isinstance(node, Comparison | OneOf)
        or (isinstance(node, Name) and node.name in rules.facts)
    }
    if len(tests) > _MOST_TESTS_COMPARED:
        return first == second
    for values in product((False, True), repeat=len(tests)):
        truths = dict(zip(tests, values, strict=True))
        if _holds(first, truths, rules) != _holds(second, truths, rules):
            return False
    return True


def _one_way(test: Condition) -> tuple[Condition, bool]:
    """The same for a comparison and its opposite, and whether this is the opposite."""
    if isinstance(test, Comparison) and test.operator in (">", ">=", "!="):
        return Comparison(test.left, OPPOSITES[test.operator], test.right), True
    return test, False


def _holds(condition: Condition, truths: dict[Condition, bool], rules: Rules) -> bool:
    match condition:
        case Constant(value):
            return value
        case Not(part):
            return not _holds(part, truths, rules)
        case All(parts):
            return all(_holds(part, truths, rules) for part in parts)
        case AnyOf(parts):
            return any(_holds(part, truths, rules) for part in parts)
        case AtLeast(needed, parts, weights):
            weighed = zip(parts, weights, strict=True)
            return sum(weight for part, weight in weighed if _holds(part, truths, rules)) >= needed
        case Name(name) if name in rules.terms:
            return _holds(rules.terms[name].when, truths, rules)
    test, is_opposite = _one_way(condition)
    return truths[test] != is_opposite
