"""Tree to text, such that parsing the text gives the same tree.

Content hashes depend on this spelling.
"""

from rulebase.conditions.nodes import (
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Constant,
    Name,
    Not,
    OneOf,
    Sum,
)
from rulebase.exact import plain


def unparse(condition: Condition) -> str:
    match condition:
        case Constant(value):
            return "true" if value else "false"
        case Name(name):
            return name
        case Not(part):
            return f"not {_grouped(part, (All, AnyOf, Comparison, OneOf))}"
        case All(parts):
            return " and ".join(_grouped(part, (All, AnyOf)) for part in parts)
        case AnyOf(parts):
            return " or ".join(_grouped(part, (AnyOf,)) for part in parts)
        case AtLeast(needed, parts, weights):
            counted = (
                unparse(part) if weight == 1 else f"worth({weight}, {unparse(part)})"
                for part, weight in zip(parts, weights, strict=True)
            )
            return f"at_least({needed}, {', '.join(counted)})"
        case Comparison(left, operator, right):
            return (
                f"{unparse_sum(left)} {operator} "
                f"{unparse_sum(right) if isinstance(right, Sum) else _quoted(right.text)}"
            )
        case OneOf(name, choices):
            return f"{name} in [{', '.join(map(_quoted, choices))}]"


def _grouped(part: Condition, kinds: tuple[type, ...]) -> str:
    return f"({unparse(part)})" if isinstance(part, kinds) else unparse(part)


def unparse_sum(side: Sum) -> str:
    text = ""
    for addend in side.addends:
        factor = addend.factor.copy_abs() if text else addend.factor
        if text:
            text += " - " if addend.factor < 0 else " + "
        if addend.name is None:
            text += plain(factor)
        else:
            text += addend.name if factor == 1 else f"{plain(factor)} * {addend.name}"
    return text


def _quoted(choice: str) -> str:
    return '"' + choice.replace("\\", "\\\\").replace('"', '\\"') + '"'
