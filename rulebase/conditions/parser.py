"""Text to tree. Arithmetic and logic share one grammar, so that parentheses can group either."""

import re
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, lru_cache
from typing import Any, cast

from lark import Lark, Token, Transformer, UnexpectedInput, v_args

from rulebase import exact, limits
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
    walk,
)

_GRAMMAR = r"""
?any: all ("or" all)*
?all: negated ("and" negated)*
?negated: "not" negated -> negation
        | sum OPERATOR sum -> comparison
        | sum OPERATOR sum OPERATOR sum -> between
        | sum "in" "[" STRING ("," STRING)* "]" -> one_of
        | sum
?sum: product | sum "+" product -> add | sum "-" product -> subtract
?product: signed | product "*" signed -> multiply
?signed: atom | "-" signed -> minus
?atom: "true" -> true | "false" -> false | NAME -> name
     | NUMBER -> number | STRING -> choice | "(" any ")"
     | _AT_LEAST NUMBER ("," counted)+ ")" -> at_least
counted: any | _WORTH NUMBER "," any ")" -> worth

_AT_LEAST.2: /at_least\s*\(/
_WORTH.2: /worth\s*\(/
OPERATOR: "==" | "!=" | "<=" | ">=" | "<" | ">"
NAME: /[A-Za-z_][A-Za-z0-9_]*/
NUMBER: /[0-9]+(\.[0-9]+)?|\.[0-9]+/
STRING: /"(\\[\s\S]|[^"\\])*"|'(\\[\s\S]|[^'\\])*'/
%ignore /\s+/
"""
_MIRRORED: dict[str, Operator] = {
    "==": "==",
    "!=": "!=",
    "<": ">",
    "<=": ">=",
    ">": "<",
    ">=": "<=",
}
_TOO_DEEP = f"the condition is nested more than {limits.CONDITION_DEPTH} deep"


@dataclass(frozen=True)
class _Calculation:
    """Each sign or factor rewrites a whole sum, so their depth is limited as they are read."""

    sum: Sum
    depth: int = 0


_Node = Condition | _Calculation | Choice


def _logical(node: _Node) -> Condition:
    if isinstance(node, _Calculation | Choice):
        raise ValueError("a number or a choice stands alone; compare it with something")
    return node


def _numeric(node: _Node) -> _Calculation:
    if isinstance(node, Name):
        return _Calculation(Sum.of(node.name))
    if not isinstance(node, _Calculation):
        raise ValueError(
            "only numbers and facts can be added, multiplied or compared; "
            "write a yes/no fact by itself"
        )
    return node


def _bounded(number: Decimal) -> Decimal:
    if not exact.is_writable(number):
        raise ValueError(f"a number has more than {limits.LITERAL_DIGITS} digits")
    return number


def _times(factor: Decimal, node: _Node) -> _Calculation:
    inner = _numeric(node)
    if inner.depth == limits.CONDITION_DEPTH:
        raise ValueError(_TOO_DEEP)
    addends = (
        Addend(_bounded(exact.product(factor, each.factor)), each.name)
        for each in inner.sum.addends
    )
    return _Calculation(Sum(tuple(addends)), inner.depth + 1)


def _whole(token: Token) -> int:
    number = exact.scaled(_bounded(Decimal(token)), 0)
    if number is None:
        raise ValueError(f"at_least and worth take whole numbers, not {token}")
    return number


def _unquoted(token: Token) -> str:
    return re.sub(r"\\(.)", r"\1", token[1:-1], flags=re.DOTALL)


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    def any(self, *parts: _Node) -> Condition:
        return AnyOf(tuple(map(_logical, parts)))

    def all(self, *parts: _Node) -> Condition:
        return All(tuple(map(_logical, parts)))

    def negation(self, part: _Node) -> Condition:
        return Not(_logical(part))

    def comparison(self, left: _Node, operator: str, right: _Node) -> Condition:
        if isinstance(left, Choice):
            return Comparison(_numeric(right).sum, _MIRRORED[operator], left)
        other = right if isinstance(right, Choice) else _numeric(right).sum
        return Comparison(_numeric(left).sum, cast(Operator, str(operator)), other)

    def between(
        self, low: _Node, first: Token, subject: _Node, second: Token, high: _Node
    ) -> Condition:
        operators = {str(first), str(second)}
        if not (operators <= {"<", "<="} or operators <= {">", ">="}):
            raise ValueError(f"“{first}” and “{second}” do not make a range, as in 1 <= x <= 5")
        from_low = self.comparison(subject, _MIRRORED[first], low)
        return All((from_low, self.comparison(subject, second, high)))

    def one_of(self, subject: _Node, *choices: Token) -> Condition:
        if not isinstance(subject, Name):
            raise ValueError("`in` needs the name of a choice fact on its left")
        return OneOf(subject.name, tuple(map(_unquoted, choices)))

    def add(self, left: _Node, right: _Node) -> _Calculation:
        first, second = _numeric(left), _numeric(right)
        return _Calculation(
            Sum(first.sum.addends + second.sum.addends), max(first.depth, second.depth)
        )

    def subtract(self, left: _Node, right: _Node) -> _Calculation:
        return self.add(left, self.minus(right))

    def multiply(self, left: _Node, right: _Node) -> _Calculation:
        for factor, other in ((left, right), (right, left)):
            if (number := _numeric(factor).sum.lone_number) is not None:
                return _times(number, other)
        raise ValueError("one side of * must be a plain number; multiply facts in a calculation")

    def minus(self, node: _Node) -> _Calculation:
        return _times(Decimal(-1), node)

    def true(self) -> Condition:
        return Constant(True)

    def false(self) -> Condition:
        return Constant(False)

    def name(self, token: Token) -> Condition:
        return Name(str(token))

    def number(self, token: Token) -> _Calculation:
        return _Calculation(Sum.of(_bounded(Decimal(token))))

    def choice(self, token: Token) -> Choice:
        return Choice(_unquoted(token))

    def counted(self, part: _Node) -> tuple[Condition, int]:
        return _logical(part), 1

    def worth(self, weight: Token, part: _Node) -> tuple[Condition, int]:
        return _logical(part), _whole(weight)

    def at_least(self, needed: Token, *counted: tuple[Condition, int]) -> Condition:
        parts, weights = zip(*counted, strict=True)
        return AtLeast(_whole(needed), parts, weights)


@cache
def _parser() -> Lark:
    # The basic lexer reads `andy` as one name;
    # the contextual one would split it after a complete condition.
    return Lark(_GRAMMAR, start="any", parser="lalr", lexer="basic", transformer=_Builder())


def syntax_fault(error: UnexpectedInput, text: str, noun: str) -> str:
    token = getattr(error, "token", None)
    if token is not None and token.type == "$END":
        return f"the {noun} ends too soon"
    position = error.pos_in_stream or 0
    return f"“{token or text[position]}” is not expected at character {position + 1}"


@lru_cache(maxsize=16_384)
def parse(text: str) -> Condition:
    """Raises ValueError, which says what is wrong and where."""
    return _within_depth(_logical(_tree_of(text)))


def parse_condition_or_sum(text: str) -> Condition | Sum:
    """A name by itself comes back as a condition."""
    node = _tree_of(text)
    return node.sum if isinstance(node, _Calculation) else _within_depth(_logical(node))


def _tree_of(text: str) -> _Node:
    if len(text) > limits.CONDITION_CHARACTERS:
        raise ValueError(f"the condition is longer than {limits.CONDITION_CHARACTERS:,} characters")
    try:
        return cast(_Node, _parser().parse(text))
    except UnexpectedInput as error:
        raise ValueError(syntax_fault(error, text, "condition")) from None


def _within_depth(condition: Condition) -> Condition:
    if any(depth > limits.CONDITION_DEPTH for _, depth in walk(condition)):
        raise ValueError(_TOO_DEEP)
    return condition
