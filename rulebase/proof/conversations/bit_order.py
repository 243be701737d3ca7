"""Which level of a decision diagram each bit has. It decides their size, and never their meaning.

A diagram stays small when bits that bear on each other are close together.
"""

from collections.abc import Iterable, Iterator
from itertools import count

from rulebase.proof.conversations.circuits import width_of
from rulebase.proof.conversations.goals import Goal
from rulebase.proof.formulas import Formula, undeclared

_WIDEST_NARROW_NUMBER = 4  # bits
_MOST_COUNTS_INTERLEAVED = 3  # Each one more multiplies the size of a diagram.


def bit_levels(goal: Goal) -> dict[Formula, list[int]]:
    """The levels of each variable's bits, for its lowest bit first."""
    formulas = []
    for name, variable in goal.now.items():
        if isinstance(after := goal.turn.after(name), Formula):
            formulas.append(after)
        formulas.append(variable)
    formulas += [goal.sought, goal.is_world, *(goal.turn.values[name] for name in goal.inputs)]

    # A choice tends to pick among the updates, so it goes above them all.
    facts = goal.rulebook.facts
    choices = [goal.turn.values[name] for name in goal.inputs if facts[name].choices]
    variables = list(dict.fromkeys([*choices, *_in_order_of_use(formulas)]))

    # Wide numbers that meet take turns, bit by bit, as the digits do in a written sum.
    groups = {variable: frozenset([variable]) for variable in variables}
    meetings = [_wide(compared) for compared in _compared_together(formulas)]
    # Counts meet in any case, since the turns that each still needs add up.
    if len(counts := _wide(goal.now.values())) <= _MOST_COUNTS_INTERLEAVED:
        meetings.append(counts)
    for meeting in meetings:
        joined = frozenset[Formula]().union(*(groups[each] for each in meeting))
        groups.update(dict.fromkeys(joined, joined))

    levels: dict[Formula, list[int]] = {variable: [] for variable in variables}
    free = count()
    for group in dict.fromkeys(groups[variable] for variable in variables):
        members = [variable for variable in variables if variable in group]
        for place in reversed(range(max(map(width_of, members)))):
            for member in members:
                if place < width_of(member):
                    levels[member].insert(0, next(free))
    return levels


def _wide(variables: Iterable[Formula]) -> list[Formula]:
    return [each for each in variables if width_of(each) > _WIDEST_NARROW_NUMBER]


def _in_order_of_use(formulas: list[Formula]) -> Iterator[Formula]:
    """The variables, depth first."""
    seen = set()
    pending = formulas[::-1]
    while pending:
        formula = pending.pop()
        if formula not in seen:
            seen.add(formula)
            pending.extend(reversed(formula.parts))
            if formula.is_variable:
                yield formula


def _compared_together(formulas: Iterable[Formula]) -> Iterator[set[Formula]]:
    """For each comparison, the variables whose amounts go into it."""
    amounts: dict[Formula, set[Formula]] = {}
    for formula in undeclared(formulas, set()):
        under = set[Formula]().union(*(amounts[part] for part in formula.parts))
        if formula.operator == "<=":
            yield under
            under = set()
        amounts[formula] = {formula} if formula.operator == "Int" else under
