"""The condition language: its tree, parser and printer."""

from rulebase.conditions.nodes import (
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
    names_in,
    renamed,
    walk,
)
from rulebase.conditions.parser import parse
from rulebase.conditions.printer import unparse

__all__ = [
    "Addend",
    "All",
    "AnyOf",
    "AtLeast",
    "Choice",
    "Comparison",
    "Condition",
    "Constant",
    "Name",
    "Not",
    "OneOf",
    "Operator",
    "Sum",
    "all_of",
    "any_of",
    "names_in",
    "parse",
    "renamed",
    "unparse",
    "walk",
]
