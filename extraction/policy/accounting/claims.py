"""What a condition says, word by word, through its terms, lists and numbers."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction

from extraction.policy.accounting.words import Amount, Role, words_in
from rulebase.conditions import (
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Name,
    Not,
    OneOf,
    Operator,
    Sum,
    names_in,
    unparse,
)
from rulebase.conditions.logic import OPPOSITES
from rulebase.quantities.units import unit_named
from rulebase.rulebook import Rulebook

_MIRRORED: dict[Operator, Operator] = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}


@dataclass(frozen=True)
class Place:
    """Where a fact stands in a condition."""

    path: tuple[tuple[bool, int], ...] = ()  # for each group: whether one part is enough, and which
    is_negated: bool = False
    is_required: bool = False

    def is_part_of(self, term: "Place") -> bool:
        return self != term and self.path[: len(term.path)] == term.path

    def is_alternative_to(self, other: "Place") -> bool:
        for mine, theirs in zip(self.path, other.path, strict=False):
            if mine != theirs:
                return mine[0]
        return False


@dataclass(frozen=True)
class Claim:
    """One word or number of a fact."""

    root: str
    amount: Amount | None
    is_negated: bool | None  # where the condition holds; None if it may be either
    place: Place
    is_about_the_reply: bool = False

    def has_amount(self, said: Amount, is_reversed: bool) -> bool:
        """`is_reversed` is whether just one of the two is under a "not"."""
        own = self.amount
        if own is None or (said.unit and not own.unit):
            return False
        value = said.value
        if said.unit and own.unit:
            if said.unit.kind != own.unit.kind:
                return False
            value = said.unit.converted(value, own.unit)
        operators = {OPPOSITES[each] if is_reversed else each for each in own.operators}
        compares_alike = not said.operators or not operators.isdisjoint(said.operators)
        return value == own.value and compares_alike


def claims_of(condition: Condition, rules: Rulebook, place: Place) -> Iterator[Claim]:
    match condition:
        case Not(part):
            yield from claims_of(part, rules, replace(place, is_negated=not place.is_negated))
        case All() | AnyOf() | AtLeast():
            one_is_enough = isinstance(condition, All) == place.is_negated
            if isinstance(condition, AtLeast):
                yield Claim("", Amount(Fraction(condition.needed), (">=",)), None, place)
            for index, part in enumerate(condition.parts):
                inner = replace(place, path=(*place.path, (one_is_enough, index)))
                yield from claims_of(part, rules, inner)
        case Name(name) if name in rules.terms:
            term = rules.terms[name]
            yield from claims_in(term.means or name.replace("_", " "), place)
            yield from claims_of(term.when, rules, place)
        case Name(name):
            fact = rules.facts[name]
            lists = [rules.lists[each].means for each in fact.list_names]
            for text in (fact.means, *lists, *fact.words):
                yield from claims_in(text, place, fact.means.startswith("The reply"))
        case Comparison() | OneOf():
            yield from _claims_of_comparison(condition, rules, place)


def claims_in(text: str, place: Place, is_about_the_reply: bool = False) -> Iterator[Claim]:
    for word in words_in([text], is_rule=False):
        if word.role is not Role.SMALL:
            is_negated = None if word.is_negated is None else word.is_negated != place.is_negated
            yield Claim(word.root, word.amount, is_negated, place, is_about_the_reply)


def _claims_of_comparison(
    comparison: Comparison | OneOf, rules: Rulebook, place: Place
) -> Iterator[Claim]:
    """The words that name what is measured are the same whichever way it is compared."""
    measured = [rules.facts.get(name) or rules.calculations[name] for name in names_in(comparison)]
    for each in measured:
        for claim in claims_in(f"{each.means} {each.unit}", place):
            yield replace(claim, is_negated=None)
    if threshold := _threshold(comparison):
        operator, value = threshold
        amount = Amount(value, (operator,), unit_named(measured[0].unit))
        is_about_the_reply = "the reply" in measured[0].means.lower()
        yield Claim("", amount, place.is_negated, place, is_about_the_reply)
    else:
        yield from claims_in(unparse(comparison), place)


def _threshold(comparison: Comparison | OneOf) -> tuple[Operator, Fraction] | None:
    """If it compares one fact with one number."""
    match comparison:
        case Comparison(left, operator, Sum() as right):
            if left.lone_name and right.lone_number is not None:
                return operator, Fraction(right.lone_number)
            if right.lone_name and left.lone_number is not None:
                return _MIRRORED.get(operator, operator), Fraction(left.lone_number)
    return None
