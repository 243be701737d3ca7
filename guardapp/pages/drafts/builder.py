"""A condition as the rows and groups of a form. Unlike a condition, it may be half-filled."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Self

from django.utils.datastructures import MultiValueDict

from guardapp.pages.drafts.so_far import suited_turns
from rulebase import exact, limits, spellings
from rulebase.english import sentence
from rulebase.facts import Fact
from rulebase.formats.cases.numbers import readings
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
