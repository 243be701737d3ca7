from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Literal, Self

Operator = Literal["==", "!=", "<", "<=", ">", ">="]


@dataclass(frozen=True)
class Constant:
    value: bool


@dataclass(frozen=True)
class Name:
    """A yes/no fact or a term."""

    name: str


@dataclass(frozen=True)
class Not:
    part: "Condition"


@dataclass(frozen=True)
class _Group:
    parts: tuple["Condition", ...]

    def __post_init__(self) -> None:
        if len(self.parts) < 2:
            raise ValueError("a group joins two or more conditions")


class All(_Group):
    pass


class AnyOf(_Group):
    pass


@dataclass(frozen=True)
class AtLeast:
    needed: int
    parts: tuple["Condition", ...]
    weights: tuple[int, ...]

    def __post_init__(self) -> None:
        if (
            not self.parts
            or len(self.parts) != len(self.weights)
            or min(self.needed, *self.weights) < 0
        ):
            raise ValueError(
                "at_least needs a count, and one or more conditions with whole weights"
            )


@dataclass(frozen=True)
class Addend:
    """A number, or a multiple of a fact."""

    factor: Decimal
    name: str | None = None


@dataclass(frozen=True)
class Sum:
    addends: tuple[Addend, ...]

    def __post_init__(self) -> None:
        if not self.addends:
            raise ValueError("each side of a comparison needs a number or a fact")

    @classmethod
    def of(cls, only: str | Decimal) -> Self:
        return cls((Addend(Decimal(1), only) if isinstance(only, str) else Addend(only),))

    @property
    def lone_name(self) -> str | None:
        return (
            self.addends[0].name if len(self.addends) == 1 and self.addends[0].factor == 1 else None
        )

    @property
    def lone_number(self) -> Decimal | None:
        if len(self.addends) == 1 and self.addends[0].name is None:
            return self.addends[0].factor
        return None


@dataclass(frozen=True)
class Choice:
    """A quoted choice in a comparison."""

    text: str


@dataclass(frozen=True)
class Comparison:
    left: Sum
    operator: Operator
    right: Sum | Choice


@dataclass(frozen=True)
class OneOf:
    name: str
    choices: tuple[str, ...]


Condition = Constant | Name | Not | All | AnyOf | AtLeast | Comparison | OneOf


def all_of(parts: Iterable[Condition]) -> Condition:
    joined = tuple(parts)
    if not joined:
        return Constant(True)
    return All(joined) if len(joined) > 1 else joined[0]


def any_of(parts: Iterable[Condition]) -> Condition:
    joined = tuple(parts)
    if not joined:
        return Constant(False)
    return AnyOf(joined) if len(joined) > 1 else joined[0]


def walk(condition: Condition) -> Iterator[tuple[Condition, int]]:
    """Every node with its depth, left to right.

    It does not recurse, so it can measure a tree that is too deep.
    """
    pending = [(condition, 1)]
    while pending:
        node, depth = pending.pop()
        yield node, depth
        if isinstance(node, Not):
            pending.append((node.part, depth + 1))
        elif isinstance(node, All | AnyOf | AtLeast):
            pending.extend((part, depth + 1) for part in reversed(node.parts))


def names_in(condition: Condition) -> list[str]:
    """The facts, terms and calculations that it names itself, in order of first use."""
    names: list[str] = []
    for node, _ in walk(condition):
        if isinstance(node, Name | OneOf):
            names.append(node.name)
        elif isinstance(node, Comparison):
            sums = [side for side in (node.left, node.right) if isinstance(side, Sum)]
            names.extend(addend.name for side in sums for addend in side.addends if addend.name)
    return list(dict.fromkeys(names))


def renamed_in_sum(side: Sum, old: str, new: str) -> Sum:
    return Sum(
        tuple(Addend(each.factor, new) if each.name == old else each for each in side.addends)
    )


def renamed(condition: Condition, old: str, new: str) -> Condition:
    match condition:
        case Name(name) | OneOf(name) if name == old:
            return replace(condition, name=new)
        case Not(part):
            return Not(renamed(part, old, new))
        case All() | AnyOf() | AtLeast():
            return replace(
                condition, parts=tuple(renamed(part, old, new) for part in condition.parts)
            )
        case Comparison(left, operator, right):
            if isinstance(right, Sum):
                right = renamed_in_sum(right, old, new)
            return Comparison(renamed_in_sum(left, old, new), operator, right)
    return condition
