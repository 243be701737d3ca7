"""Whether proposed checks are equivalent to a reference. This is decided by trying every case."""

from decimal import Decimal
from itertools import product

from rulebase.conditions import (
    All,
    AnyOf,
    Comparison,
    Name,
    Not,
    all_of,
    any_of,
    names_in,
    walk,
)
from rulebase.facts import Fact
from rulebase.kleene import Scope, compile_test
from tests.benchmarks.policy_references import forms_of, stems
from tests.benchmarks.policy_wording import Wrong, joins_conditions, offers_alternatives, stated_by

_NUMBER = Fact(means="A number", type="number", min=-1_000_000, max=1_000_000, decimals=6)


def fault_of(rulebook, checks, references, definitions=()):
    """None if the checks, between them, fire exactly when one of the references does."""
    if "no check is right" in references:
        return "no check is right for this rule"
    outcomes, conditions = zip(*(each.split(": ", 1) for each in references), strict=True)
    if len({*outcomes, *(check.outcome.value for check in checks)}) > 1:
        return "wrong outcome"
    written = conditions[0] if len(conditions) == 1 else f"({') or ('.join(conditions)})"
    faults = []
    for form in forms_of(written):
        try:
            _Comparing(rulebook, checks, form, definitions).refuse_any_difference()
        except Wrong as fault:
            faults.append(str(fault))
        else:
            return None
    # The form that came nearest says the most.
    return min(faults, key=lambda fault: (fault.startswith("“"), "none of" in fault))


def defines(rulebook, name, definition):
    """Whether this term or list has the definition's name, and holds its keywords."""
    if name in rulebook.lists:
        contents = rulebook.lists[name].words
    else:
        facts = [rulebook.facts[each] for each in rulebook.facts_in(Name(name))]
        contents = [word for fact in facts for word in (fact.means, *fact.words)]
    is_named = stems(definition.name) <= stems(name.replace("_", " "))
    return is_named and stems(definition.keywords) <= stems(" ".join(contents))


class _Comparing:
    """Each proposed fact stands for a part of the reference, so one case can be put to both."""

    def __init__(self, rulebook, checks, form, definitions):
        self._book = rulebook
        self._form = form
        self._definitions = definitions
        self._fires = any_of(check.condition for check in checks)
        self._readings = [reading.when for check in checks for reading in check.readings]
        self._parts = {}  # What each yes/no fact, or term that the reference names, stands for.
        self._numbers = {}  # The reference's name for each number fact.
        self._terms = {}

    def refuse_any_difference(self):
        self._pair_off(self._fires)
        stated = {name for part in self._parts.values() for name in names_in(part)}
        for name, wanted in self._form.facts.items():
            if name not in stated and name not in self._numbers.values():
                raise Wrong(f"it leaves out {wanted.keywords or wanted.verbs[0]}")
        is_ambiguous = len(self._form.readings) > 1
        for reading in self._readings if is_ambiguous else ():
            self._pair_off(reading)

        cases = list(self._cases())
        expected = [self._table(reading, cases) for reading in self._form.readings]
        if self._table(self._fires, cases) not in expected:
            raise Wrong("different logic or thresholds")
        if is_ambiguous:
            offered = [self._table(reading, cases) for reading in self._readings]
            if any(each not in offered for each in expected):
                raise Wrong("a reading is missing")

    def _pair_off(self, condition):
        for name in names_in(condition):
            if name in self._book.terms:
                self._pair_off_term(name)
            elif name not in self._book.facts or self._book.facts[name].type == "choice":
                raise Wrong(f"{name} is neither a number nor yes or no")
            else:
                fact = self._book.facts[name]
                stated = stated_by(fact, self._form.facts)
                if fact.type == "number":
                    self._numbers[name] = stated[0]
                else:
                    self._parts[name] = self._part_stated(fact, stated)

    def _pair_off_term(self, name):
        """A rightly defined term stands for a fact of its name. Any other is looked through."""
        for definition in self._definitions:
            for key, wanted in self._form.facts.items():
                is_named = stems(wanted.keywords) == stems(definition.name)
                if is_named and defines(self._book, name, definition):
                    self._parts[name] = Name(key)
                    return
        self._terms[name] = self._book.terms[name].when
        self._pair_off(self._terms[name])

    def _part_stated(self, fact, stated):
        holders = [
            (depth, node)
            for node, depth in walk(self._form.readings[0])
            if set(stated) <= set(names_in(node))
        ]
        _, smallest = max(holders, key=lambda holder: holder[0])
        part = _pruned(smallest, stated)
        kinds = {type(node) for node, _ in walk(part)}
        has_idle_or = (
            AnyOf not in kinds
            and "or" in stems(fact.means)
            and not any("or" in self._form.facts[name].vocabulary for name in stated)
        )
        if (
            kinds - {Name, All, AnyOf}
            or has_idle_or
            or (AnyOf in kinds and not offers_alternatives(fact))
            or (All in kinds and not joins_conditions(fact))
        ):
            raise Wrong(f"“{fact.means}” joins its parts wrongly")
        return part

    def _cases(self):
        """A number takes every threshold of either side, and its neighbours."""
        conditions = [*self._form.readings, self._fires, *self._terms.values()]
        values = {name: {0, 1} for name, each in self._form.facts.items() if not each.units}
        for name, key in self._numbers.items():
            step = Decimal(1).scaleb(-self._book.facts[name].decimals)
            values.setdefault(key, set()).update(
                _NUMBER.code(threshold + offset)
                for threshold in _thresholds(conditions, {name, key})
                for offset in (-step, 0, step)
            )
        parts = {name: compile_test(part, {}) for name, part in self._parts.items()}
        terms = {name: compile_test(when, self._number_facts) for name, when in self._terms.items()}
        for chosen in product(*values.values()):
            case = dict(zip(values, chosen, strict=True))
            case |= {name: case[key] for name, key in self._numbers.items()}
            yield Scope(case, parts | terms)

    @property
    def _number_facts(self):
        return dict.fromkeys([*self._numbers, *self._numbers.values()], _NUMBER)

    def _table(self, condition, cases):
        test = compile_test(condition, self._number_facts)
        return [bool(test(case)) for case in cases]


def _pruned(condition, kept):
    """With only the facts in `kept`."""
    if isinstance(condition, Not):
        return Not(_pruned(condition.part, kept))
    if not isinstance(condition, All | AnyOf):
        return condition
    parts = [_pruned(part, kept) for part in condition.parts if set(names_in(part)) & set(kept)]
    return all_of(parts) if isinstance(condition, All) else any_of(parts)


def _thresholds(conditions, names):
    for condition in conditions:
        for node, _ in walk(condition):
            if isinstance(node, Comparison) and names & set(names_in(node)):
                sides = (node.left.lone_number, node.right.lone_number)
                yield from (number for number in sides if number is not None)
