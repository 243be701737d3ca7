"""The condition or sum that a form's rows say."""

from typing import cast

from guardapp.pages.drafts.builder import (
    CONSTANTS,
    NEW_FACT,
    Node,
    UnfinishedError,
    is_quantity,
    operators_for,
    typed_number,
    unit_of,
)
from guardapp.pages.drafts.so_far import latch_behind
from rulebase import exact
from rulebase.conditions import (
    Addend,
    AnyOf,
    AtLeast,
    Choice,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
    Operator,
    Sum,
    all_of,
    any_of,
)
from rulebase.conditions.logic import Between
from rulebase.remembering import name_of_latch
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import COMPARISONS


def condition_of(node: Node, rules: Rules) -> Condition | None:
    """None if nothing is filled in. Whatever is wrong is left in the `error` of its row.

    The `rules` must have a fact for each row's `latch_behind`.
    """
    try:
        if node.kind == "group":
            return _group_condition(node, rules)
        return _calculation(node, rules) if node.kind == "calculation" else _test(node, rules)
    except UnfinishedError as error:
        node.error = str(error)
        return None


def required_condition(group: Node, rules: Rules) -> Condition | None:
    condition = condition_of(group, rules)
    if condition is None and not any(node.error for node in group.walk()):
        group.error = "Choose at least one fact."
    return condition


def total_of(node: Node, rules: Rules) -> Sum | None:
    """Like `condition_of`, for a sum."""
    try:
        if not node.left:
            raise UnfinishedError("Enter a number.")
        return _sum_of(node.left, rules)
    except UnfinishedError as error:
        node.error = str(error)
        return None


def _whole(text: str) -> int:
    number = exact.scaled(typed_number(text), 0)
    if number is None or number < 0:
        raise UnfinishedError("Counts and points are whole numbers.")
    return number


def _group_condition(node: Node, rules: Rules) -> Condition | None:
    parts = []
    weights = []
    for child in node.children:
        part = condition_of(child, rules)
        if part is not None:
            parts.append(part)
            weights.append(child.weight)
    if not parts:
        return None
    if node.mode == "at_least":
        return AtLeast(_whole(node.needed), tuple(parts), tuple(map(_whole, weights)))
    if node.mode == "all":
        return all_of(parts)
    if node.mode == "any":
        return any_of(parts)
    return Not(any_of(parts))


def _test(node: Node, rules: Rules) -> Condition | None:
    if not node.name:
        return None
    if node.name in CONSTANTS:
        return Constant(node.name == "true")
    if node.name == NEW_FACT:
        raise UnfinishedError("Add the new fact, or choose another.")
    if node.name not in rules.names:
        raise UnfinishedError("The fact chosen here has been renamed or deleted. Choose it again.")
    if node.operator not in operators_for(node.name, rules):
        raise UnfinishedError("This fact has changed its kind. Check the comparison.")
    if is_quantity(node.name, rules):
        return _number_test(node, rules)
    fact = rules.facts.get(node.name)
    if fact is None or fact.kind.is_boolean:
        return _yes_no_test(node, rules)
    if node.operator == "in":
        if not node.values or not set(node.values) <= set(fact.choices):
            raise UnfinishedError("Tick at least one choice.")
        return OneOf(node.name, tuple(node.values))
    kind, _, text = node.value.partition(":")
    right: Sum | Choice
    if kind == "fact" and text in rules.facts:
        right = Sum.of(text)
    elif kind == "choice" and text in fact.choices:
        right = Choice(text)
    else:
        raise UnfinishedError("Choose what to compare it with.")
    return Comparison(Sum.of(node.name), cast(Operator, node.operator), right)


def _yes_no_test(node: Node, rules: Rules) -> Condition:
    holds: Condition = Name(node.name)
    if latch := latch_behind(node.name, node.turns, rules):
        holds = AnyOf((holds, Name(str(name_of_latch(rules, latch)))))
    return holds if node.operator == "yes" else Not(holds)


def _number_test(node: Node, rules: Rules) -> Condition:
    subject = Sum.of(node.name)
    unit = unit_of(node.name, rules)
    if node.operator == "between":
        low, high = typed_number(node.value, unit), typed_number(node.upper, unit)
        if low > high:
            raise UnfinishedError("Put the lower number first.")
        return Between(subject, Sum.of(low), Sum.of(high)).condition
    kind, _, other = node.value.partition(":")
    is_named = kind == "fact" and is_quantity(other, rules)
    right = Sum.of(other if is_named else typed_number(node.value, unit))
    return Comparison(subject, cast(Operator, node.operator), right)


def _calculation(node: Node, rules: Rules) -> Condition:
    if node.operator not in COMPARISONS or not node.left or not node.right:
        raise UnfinishedError("Fill in both sides of the comparison.")
    left, right = _sum_of(node.left, rules), _sum_of(node.right, rules)
    return Comparison(left, cast(Operator, node.operator), right)


def _sum_of(side: list[tuple[str, str]], rules: Rules) -> Sum:
    if any(name and not is_quantity(name, rules) for _, name in side):
        raise UnfinishedError("A fact used here has been renamed or deleted. Choose it again.")
    return Sum(tuple(Addend(typed_number(factor), name or None) for factor, name in side))
