"""A saved condition or sum, as the rows of a form."""

from collections.abc import Sequence
from decimal import Decimal

from guardapp.pages.drafts.builder import Node
from guardapp.pages.drafts.so_far import turns_of
from rulebase import exact
from rulebase.conditions import (
    All,
    AnyOf,
    AtLeast,
    Choice,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
    Sum,
)
from rulebase.conditions.logic import Between, between
from rulebase.memory_shapes import so_far_of, with_so_far_joined
from rulebase.rulebook import Rulebook as Rules


def group_of(condition: Condition | None, rules: Rules | None = None) -> Node:
    """Only with the `rules` can "at any point so far" be recognised, and shown as one row."""
    node = Node() if condition is None else _node_of(condition, rules)
    return node if node.kind == "group" else Node("group", children=[node])


def sum_rows(total: Sum) -> Node:
    return Node("sum", left=_typed(total))


def _node_of(condition: Condition, rules: Rules | None) -> Node:
    def nodes_of(parts: Sequence[Condition]) -> list[Node]:
        return [_node_of(part, rules) for part in parts]

    def alternatives(parts: Sequence[Condition]) -> list[Node]:
        return nodes_of(with_so_far_joined(parts, rules) if rules else parts)

    if rules and (row := _so_far_row(condition, rules)):
        return row
    match between(condition):
        case Between(
            Sum(lone_name=str(name)),
            Sum(lone_number=Decimal() as low),
            Sum(lone_number=Decimal() as high),
        ) if low <= high:
            return Node(
                name=name, operator="between", value=exact.plain(low), upper=exact.plain(high)
            )
    match condition:
        case Constant(value):
            return Node(name="true" if value else "false")
        case Name(name) | Not(Name(name)):
            return Node(name=name, operator="yes" if isinstance(condition, Name) else "no")
        case Not(part):
            denied = part.parts if isinstance(part, AnyOf) else [part]
            return Node("group", "none", children=alternatives(denied))
        case All(parts):
            return Node("group", "all", children=nodes_of(parts))
        case AnyOf(parts):
            return Node("group", "any", children=alternatives(parts))
        case AtLeast(needed, parts, weights):
            group = Node("group", "at_least", str(needed), nodes_of(parts))
            for child, weight in zip(group.children, weights, strict=True):
                child.weight = str(weight)
            return group
        case OneOf(name, choices):
            return Node(name=name, operator="in", values=list(choices))
        case Comparison(left, operator, Choice(text)):
            return Node(name=str(left.lone_name), operator=operator, value=f"choice:{text}")
        case Comparison(left, operator, Sum() as right):
            if left.lone_name and right.lone_number is not None:
                return Node(
                    name=left.lone_name, operator=operator, value=exact.plain(right.lone_number)
                )
            if left.lone_name and right.lone_name:
                return Node(name=left.lone_name, operator=operator, value=f"fact:{right.lone_name}")
            return Node("calculation", operator=operator, left=_typed(left), right=_typed(right))
    raise AssertionError(condition)


def _so_far_row(condition: Condition, rules: Rules) -> Node | None:
    so_far = so_far_of(condition.part if isinstance(condition, Not) else condition, rules)
    if so_far is None:
        return None
    operator = "no" if isinstance(condition, Not) else "yes"
    return Node(name=so_far.name, operator=operator, turns=turns_of(so_far, rules))


def _typed(side: Sum) -> list[tuple[str, str]]:
    return [(exact.plain(each.factor), each.name or "") for each in side.addends]
