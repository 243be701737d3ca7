"""A check that would hold back the reply with which a conversation breaks a guarantee."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from rulebase.conditions import (
    Addend,
    All,
    AnyOf,
    AtLeast,
    Comparison,
    Condition,
    Name,
    Not,
    Sum,
    all_of,
    any_of,
    names_in,
)
from rulebase.conditions.logic import OPPOSITES, conjuncts, negation
from rulebase.decide import Evaluator
from rulebase.facts import Value
from rulebase.kleene import Scope
from rulebase.memory import Updater
from rulebase.remembered_read import Update
from rulebase.responsibility import is_kept_by_holding, scope_of


class Rule(NamedTuple):
    trigger: Condition
    requires: Condition | None


def rule_against(
    always: Condition, last_turn: Mapping[str, Value], evaluator: Evaluator
) -> Rule | None:
    """The turns that would break `always` in the way that this one does, if their reply were sent.

    None if holding this reply back would not keep it.
    """
    if not is_kept_by_holding(always, last_turn, evaluator):
        return None
    after = Updater(evaluator).after(evaluator.decide(last_turn))
    broken = list(_settling_tests(always, scope_of(after, evaluator), evaluator))

    triggers: list[Condition] = []
    ways_out: list[Condition] = []
    results: dict[str, Condition | Sum] = {}
    for name in evaluator.rulebook.facts_in(*broken):
        if after[name] != last_turn[name]:
            *passed_over, applied = _updates_tried(name, last_turn, evaluator)
            triggers += conjuncts(applied.when)
            ways_out += [update.when for update in passed_over]
            results[name] = applied.to
    before = (_before(test, results) for test in broken)
    triggers += [test for test in before if names_in(test)]
    requires = any_of(dict.fromkeys(ways_out)) if ways_out else None
    return Rule(all_of(dict.fromkeys(triggers)), requires)


def _settling_tests(
    condition: Condition, scope: Scope, evaluator: Evaluator
) -> Iterator[Condition]:
    """Tests that are true in this scope, and that together make the condition what it is there."""
    truth = bool(evaluator.truth(condition, scope))
    match condition:
        case Not(part):
            yield from _settling_tests(part, scope, evaluator)
        case Name(name) if name in evaluator.rulebook.terms:
            yield from _settling_tests(evaluator.rulebook.terms[name].when, scope, evaluator)
        case All(parts) | AnyOf(parts) | AtLeast(_, parts):
            agreeing = [part for part in parts if bool(evaluator.truth(part, scope)) == truth]
            one_is_enough = isinstance(condition, AnyOf if truth else All)
            for part in agreeing[:1] if one_is_enough else agreeing:
                yield from _settling_tests(part, scope, evaluator)
        case Comparison(left, operator, right) if not truth:
            yield Comparison(left, OPPOSITES[operator], right)
        case _:
            yield condition if truth else Not(condition)


def _updates_tried(name: str, turn: Mapping[str, Value], evaluator: Evaluator) -> list[Update]:
    """Those that fit a sent reply, as far as the one that applies."""
    scope = scope_of(turn, evaluator)
    tried = []
    for update in evaluator.rulebook.remembered[name].updates:
        if update.fits(delivered=True):
            tried.append(update)
            if evaluator.truth(update.when, scope):
                break
    return tried


def _before(test: Condition, results: Mapping[str, Condition | Sum]) -> Condition:
    """What must be so in a turn for the test to hold after it, given what facts become."""
    match test:
        case Not(part):
            return negation(_before(part, results))
        case Name(name) if isinstance(result := results.get(name), Condition):
            return result
        case Comparison(left, operator, Sum() as right):
            return _tidied(
                Comparison(_sum_before(left, results), operator, _sum_before(right, results))
            )
    return test


def _sum_before(side: Sum, results: Mapping[str, Condition | Sum]) -> Sum:
    addends: list[Addend] = []
    for addend in side.addends:
        result = results.get(addend.name or "")
        if isinstance(result, Sum):
            addends += [Addend(addend.factor * each.factor, each.name) for each in result.addends]
        else:
            addends.append(addend)
    return Sum(tuple(addends))


def _tidied(test: Comparison) -> Comparison:
    """`count + 1 > 3` as `count > 2`."""
    named = tuple(each for each in test.left.addends if each.name)
    if not named or not isinstance(test.right, Sum) or test.right.lone_number is None:
        return test
    limit = test.right.lone_number - sum(each.factor for each in test.left.addends if not each.name)
    return Comparison(Sum(named), test.operator, Sum.of(limit))
