"""A condition as the rows and groups of a form. Unlike a condition, it may be half-filled."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Self, cast

from django.utils.datastructures import MultiValueDict

from guardapp.pages.drafts.so_far import latch_behind, suited_turns, turns_of
from rulebase import exact, limits, spellings
from rulebase.conditions import (
    Addend,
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
    Operator,
    Sum,
    all_of,
    any_of,
)
from rulebase.conditions.logic import Between, between
from rulebase.english import sentence
from rulebase.facts import Fact
from rulebase.formats.cases.numbers import readings
from rulebase.memory_shapes import so_far_of, with_so_far_joined
from rulebase.remembering import name_of_latch
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import COMPARISONS, Words

Fields = MultiValueDict[str, str]
NEW_FACT = "+"
CONSTANTS = {"true": "Always", "false": "Never"}
MODES = {
    "all": "All of these",
    "any": "Any of these",
    "none": "None of these",
    "at_least": "At least…",
}
_TEXT_FIELDS = ("kind", "mode", "needed", "name", "operator", "value", "upper", "weight", "turns")


class UnfinishedError(ValueError):
    pass


@dataclass
class Node:
    kind: str = "test"  # or "group", "calculation", or "sum", which has only a left side
    mode: str = "all"
    needed: str = "2"
    children: list["Node"] = field(default_factory=list)
    name: str = ""
    operator: str = ""
    value: str = ""  # a number; or for a choice, "choice:TEXT" or "fact:NAME"
    upper: str = ""  # the second number of "between"
    values: list[str] = field(default_factory=list)
    left: list[tuple[str, str]] = field(default_factory=list)  # (factor, fact or "")
    right: list[tuple[str, str]] = field(default_factory=list)
    weight: str = "1"
    turns: str = ""  # empty for this turn alone; see `so_far`
    path: str = ""
    error: str = ""

    # What the template needs. DraftForm.ready_groups fills these in.
    fact: Fact | None = None
    label: str = ""
    operators: Mapping[str, str] = field(default_factory=dict)
    choices: Mapping[str, str] = field(default_factory=dict)
    turn_choices: Mapping[str, str] = field(default_factory=dict)
    options: Mapping[str, str] = field(default_factory=dict)
    is_chosen: bool = False
    is_from_earlier: bool = False
    is_number: bool = False
    unit: str = ""

    @classmethod
    def blank_group(cls, mode: str = "all") -> Self:
        return cls("group", mode, children=[cls()])

    @classmethod
    def read(cls, fields: Fields, path: str, depth: int = 0) -> Self:
        node = cls(path=path, values=fields.getlist(f"{path}-values"))
        for name in _TEXT_FIELDS:
            setattr(node, name, fields.get(f"{path}-{name}", getattr(node, name)))
        for side, addends in node.sides:
            addends += zip(
                fields.getlist(f"{path}-{side}-factor"),
                fields.getlist(f"{path}-{side}-fact"),
                strict=False,
            )
        while depth <= limits.CONDITION_DEPTH and f"{path}-{len(node.children)}-kind" in fields:
            node.children.append(cls.read(fields, f"{path}-{len(node.children)}", depth + 1))
        return node

    def write(self, path: str) -> Iterator[tuple[str, list[str]]]:
        yield from ((f"{path}-{name}", [getattr(self, name)]) for name in _TEXT_FIELDS)
        yield f"{path}-values", self.values
        for side, addends in self.sides:
            yield f"{path}-{side}-factor", [factor for factor, _ in addends]
            yield f"{path}-{side}-fact", [name for _, name in addends]
        for index, child in enumerate(self.children):
            yield from child.write(f"{path}-{index}")

    @property
    def sides(self) -> list[tuple[str, list[tuple[str, str]]]]:
        return [("left", self.left), ("right", self.right)]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def do(self, verb: str, path: str, argument: str) -> str:
        """Applies a button's command, and gives the path of the node that should take the focus."""
        for node in self.walk():
            if verb == "remove":
                for child in node.children:
                    if child.path == path:
                        node.children.remove(child)
                        return node.path
            if node.path == path:
                return node._do_here(verb, argument)
        return ""

    def _do_here(self, verb: str, argument: str) -> str:
        new_path = f"{self.path}-{len(self.children)}"
        if verb == "add":
            self.children.append(Node())
            return new_path
        if verb == "group":
            self.children.append(Node.blank_group("any" if self.mode == "all" else "all"))
            return f"{new_path}-0"
        if verb == "calculate":
            self.become_calculation(right=(self.value or "1", ""))
        elif verb == "addend" and argument in ("left", "right"):
            getattr(self, argument).append(("1", ""))
        elif verb == "drop" and argument in ("left", "right"):
            del getattr(self, argument)[-1:]
        return self.path

    def become_calculation(self, right: tuple[str, str]) -> None:
        """The row's fact becomes the left side."""
        self.kind = "calculation"
        self.left = [("1", self.name)]
        self.right = [right]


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


def fit(node: Node, rules: Rules) -> None:
    """Makes each row's comparison suit its fact, which may just have been chosen."""
    for row in node.walk():
        if row.kind == "test" and is_quantity(row.name, rules):
            other = row.value.removeprefix("fact:")
            if row.value.startswith("fact:") and is_quantity(other, rules):
                row.become_calculation(right=("1", other))
            elif ":" in row.value:  # It is left over from a choice.
                row.value = ""
        row.turns = suited_turns(row.name, row.turns, rules)
        allowed = operators_for(row.name, rules) if row.kind == "test" else COMPARISONS
        if row.operator in allowed:
            continue
        if row.kind != "test" or is_quantity(row.name, rules):
            row.operator = ">="
        else:
            row.operator = next(iter(allowed))


def is_quantity(name: str, rules: Rules) -> bool:
    """Whether it is a number fact or a calculation."""
    if name in rules.facts:
        return rules.facts[name].kind.is_quantity
    return name in rules.calculations


def unit_of(name: str, rules: Rules) -> str:
    number = rules.facts.get(name) or rules.calculations.get(name)
    return number.unit if number else ""


def unlisted_label(name: str) -> str:
    return "New fact" if name == NEW_FACT else ""


def operators_for(name: str, rules: Rules) -> dict[str, str]:
    if is_quantity(name, rules):
        return {**COMPARISONS, "between": "is between"}
    if name in rules.facts and rules.facts[name].choices:
        return {**COMPARISONS, "in": "is one of"}
    return {"yes": "Yes", "no": "No"}


def choice_values(name: str, words: Words) -> dict[str, str]:
    """What a choice can be compared with: its choices, and other facts with the same list."""
    choices = words.rulebook.facts[name].choices
    labels = {f"choice:{each}": each for each in choices}
    for other, fact in words.rulebook.facts.items():
        if other != name and fact.choices == choices:
            labels[f"fact:{other}"] = sentence(words.name(other))[:-1]
    return labels


def typed_number(text: str, unit: str = "") -> Decimal:
    """A decimal comma is understood; `1,500` could be either of two numbers, so it is not."""
    found = readings(text.strip()) if "," in text else {"point": text}
    if len(set(found.values())) > 1:
        raise UnfinishedError(
            f"“{text}” could be {' or '.join(found.values())}. Write it without the comma."
        )
    number = spellings.number(next(iter(found.values()), ""), unit)
    if number is None or not exact.is_writable(number):
        raise UnfinishedError("Enter a number.")
    return number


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
