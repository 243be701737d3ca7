"""What makes a rulebook invalid across its parts.

The faults are undeclared or mistyped names, duplicate ids and cycles.
"""

from collections.abc import Iterable, Iterator, Mapping
from difflib import get_close_matches
from graphlib import CycleError, TopologicalSorter

from rulebase import limits
from rulebase.conditions import Choice, Comparison, Condition, Name, OneOf, Sum, names_in, walk
from rulebase.conditions.arithmetic import Quantity, operands
from rulebase.errors import Path, Problem
from rulebase.kinds import FactKind, NumberKind, YesNoKind
from rulebase.parts import LISTED_SECTIONS, Contents


def reference_problems(rulebook: Contents) -> Iterator[Problem]:
    yield from _duplicates(rulebook)
    for path, condition in rulebook.conditions():
        yield from (Problem(path, cause) for cause in condition_problems(condition, rulebook))
    yield from _formula_problems(rulebook)
    yield from _definition_problems(rulebook)
    yield from _override_problems(rulebook)
    yield from _fact_list_problems(rulebook)
    yield from _word_list_problems(rulebook)
    yield from _control_problems(rulebook)


def condition_problems(condition: Condition, rulebook: Contents) -> Iterator[str]:
    undeclared = [name for name in names_in(condition) if not _is_declared(name, rulebook)]
    if undeclared:
        yield _undeclared(undeclared[0], "fact or term", [*rulebook.facts, *rulebook.definitions])
        return
    for node, _ in walk(condition):
        if isinstance(node, Name) and not _kind(node.name, rulebook).is_boolean:
            yield (
                f"“{node.name}” is a {_kind(node.name, rulebook).name}, "
                "so it must be compared with something"
            )
        elif isinstance(node, OneOf):
            yield from _choice_problems(node.name, node.choices, rulebook)
        elif isinstance(node, Comparison):
            yield from _comparison_problems(node, rulebook)


def sum_problems(total: Sum, rulebook: Contents) -> Iterator[str]:
    for addend in total.addends:
        if addend.name is None:
            continue
        if not _is_declared(addend.name, rulebook):
            numbers = [name for name, fact in rulebook.facts.items() if fact.kind.is_quantity]
            numbers += rulebook.calculations
            yield _undeclared(addend.name, "number or calculation", numbers)
        elif not _kind(addend.name, rulebook).is_quantity:
            yield f"“{addend.name}” is not a number, so it cannot be added"


def _is_declared(name: str, rulebook: Contents) -> bool:
    return name in rulebook.facts or name in rulebook.definitions


def _kind(name: str, rulebook: Contents) -> type[FactKind]:
    """A term is yes or no, and a calculation is a number."""
    if name in rulebook.facts:
        return type(rulebook.facts[name].kind)
    return NumberKind if name in rulebook.calculations else YesNoKind


def _undeclared(name: str, kind: str, declared: Iterable[str]) -> str:
    close = get_close_matches(name.lower(), list(declared), n=1)
    return f"“{name}” is not a declared {kind}" + (f"; did you mean “{close[0]}”?" if close else "")


def _choice_problems(name: str | None, choices: Iterable[str], rulebook: Contents) -> Iterator[str]:
    if name is None or name not in rulebook.facts or not rulebook.facts[name].choices:
        yield "a quoted choice can only be compared with a choice fact" + (
            f", which “{name}” is not" if name else ""
        )
        return
    listed = rulebook.facts[name].choices
    for choice in choices:
        if choice not in listed:
            yield f"“{choice}” is not one of the choices of “{name}” ({', '.join(listed)})"


def _comparison_problems(comparison: Comparison, rulebook: Contents) -> Iterator[str]:
    left, right = comparison.left, comparison.right
    if isinstance(right, Choice):
        yield from _choice_problems(left.lone_name, [right.text], rulebook)
        return
    pair = [rulebook.facts.get(side.lone_name or "") for side in (left, right)]
    if pair[0] and pair[1] and pair[0].choices and pair[0].choices == pair[1].choices:
        return
    for name in names_in(comparison):
        if _kind(name, rulebook).is_boolean:
            yield f"“{name}” is yes or no, so it cannot be compared or added"
        elif not _kind(name, rulebook).is_quantity:
            yield (
                f"“{name}” is a choice: compare it with one of its choices, "
                "or with a fact that has the same list"
            )


def _duplicates(rulebook: Contents) -> Iterator[Problem]:
    for name in sorted(rulebook.terms.keys() & rulebook.facts.keys()):
        yield Problem(("terms", name), f"the name “{name}” is a duplicate: a fact has it too")
    for name in sorted(rulebook.calculations.keys() & {*rulebook.facts, *rulebook.terms}):
        cause = f"the name “{name}” is a duplicate: a fact or term has it too"
        yield Problem(("calculations", name), cause)
    for section in LISTED_SECTIONS:
        seen = set()
        for index, item in enumerate(getattr(rulebook, section)):
            if item.id in seen:
                yield Problem((section, index, "id"), f"the id “{item.id}” is a duplicate")
            seen.add(item.id)


def _cycle(graph: Mapping[str, Iterable[str]]) -> list[str]:
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        return list(reversed(error.args[1]))
    return []


def _formula_problems(rulebook: Contents) -> Iterator[Problem]:
    numbers = [name for name, fact in rulebook.facts.items() if fact.kind.is_quantity]
    numbers += rulebook.calculations
    for name, calculation in rulebook.calculations.items():
        if calculation.formula is None:
            continue
        path = ("calculations", name, "is")
        for used in calculation.names:
            if not _is_declared(used, rulebook):
                yield Problem(path, _undeclared(used, "number or calculation", numbers))
            elif not _kind(used, rulebook).is_quantity:
                yield Problem(path, f"“{used}” is not a number, so a formula cannot use it")


def _definition_problems(rulebook: Contents) -> Iterator[Problem]:
    """Terms and calculations may use each other, but not in a circle or without limit."""
    definitions = rulebook.definitions
    uses = {
        name: [used for used in names if used in definitions] for name, names in definitions.items()
    }
    if cycle := _cycle(uses):
        nouns = "terms" if set(cycle) <= set(rulebook.terms) else "calculations"
        yield Problem(_place_of(cycle[0], rulebook), f"{nouns} form a cycle: {' → '.join(cycle)}")
        return
    depths: dict[str, int] = {}
    sizes: dict[str, int] = {}
    for name in TopologicalSorter(uses).static_order():
        path = _place_of(name, rulebook)
        depths[name] = _depth_of(name, rulebook, depths)
        if depths[name] > limits.DEPTH_THROUGH_TERMS:
            yield Problem(path, f"{path[0]} are nested more than {limits.DEPTH_THROUGH_TERMS} deep")
            return
        calculation = rulebook.calculations.get(name)
        if calculation is not None and calculation.formula is not None:
            # Squaring a square, again and again, would make numbers too long to hold.
            sizes[name] = sum(
                sizes.get(each.name, 1) if isinstance(each, Quantity) else 1
                for each in operands(calculation.formula)
            )
            if sizes[name] > limits.FORMULA_OPERANDS:
                yield Problem(
                    path,
                    "with the calculations that it uses, "
                    f"the formula has more than {limits.FORMULA_OPERANDS} numbers and facts",
                )
                return


def _place_of(name: str, rulebook: Contents) -> Path:
    return ("terms", name, "when") if name in rulebook.terms else ("calculations", name)


def _depth_of(name: str, rulebook: Contents, depths: Mapping[str, int]) -> int:
    """`depths` already has every term and calculation that this one uses."""

    def of_condition(condition: Condition) -> int:
        deepest = 0
        for node, depth in walk(condition):
            named = names_in(node) if isinstance(node, Name | Comparison) else []
            deepest = max(deepest, depth, *(depth + depths.get(each, 0) for each in named))
        return deepest

    if name in rulebook.terms:
        return of_condition(rulebook.terms[name].when)
    calculation = rulebook.calculations[name]
    if calculation.formula is not None:
        # A step of a formula takes a third of the stack that a step through a term does.
        steps = len(list(operands(calculation.formula))) // 3
        return 2 + steps + max((depths.get(each, 0) for each in calculation.names), default=0)
    return 1 + max(of_condition(band.when) for item in calculation.items for band in item.bands)


def _override_problems(rulebook: Contents) -> Iterator[Problem]:
    checks = {check.id: check for check in rulebook.checks}
    cycle = _cycle({check.id: check.overrides for check in rulebook.checks})
    for index, check in enumerate(rulebook.checks):
        path = ("checks", index, "overrides")
        if cycle and check.id == cycle[0]:
            yield Problem(path, f"overrides form a cycle: {' → '.join(cycle)}")
        for overridden in check.overrides:
            if overridden not in checks:
                yield Problem(path, _undeclared(overridden, "check", checks))
            elif checks[overridden].critical:
                yield Problem(path, f"“{overridden}” is critical, so it cannot be overridden")


def _control_problems(rulebook: Contents) -> Iterator[Problem]:
    declared = rulebook.possible_controls
    for index, hazard in enumerate(rulebook.hazards):
        for section, key in hazard.controls:
            if (section, key) not in declared:
                ids = (item.id for item in getattr(rulebook, section))
                cause = _undeclared(key, section.removesuffix("s"), ids)
                yield Problem(("hazards", index, section), cause)


def _word_list_problems(rulebook: Contents) -> Iterator[Problem]:
    written = [*rulebook.lists.values(), *(fact.read for fact in rulebook.facts.values())]
    if sum(len(getattr(each, "words", ())) for each in written) > limits.RULEBOOK_WORDS:
        yield Problem((), f"the rulebook has more than {limits.RULEBOOK_WORDS:,} words in all")
    for name, fact in rulebook.facts.items():
        path = ("facts", name, "read", "lists")
        missing = [each for each in fact.list_names if each not in rulebook.lists]
        for each in missing:
            yield Problem(path, _undeclared(each, "list", rulebook.lists))
        if fact.list_names and not missing and len(fact.words) > limits.WORDS:
            yield Problem(path, f"with its lists, the fact has more than {limits.WORDS:,} words")


def _fact_list_problems(rulebook: Contents) -> Iterator[Problem]:
    facts = rulebook.facts
    for index, group in enumerate(rulebook.exclusions):
        if len(group) < 2 or len(set(group)) < len(group):
            yield Problem(("exclusions", index), "an exclusion lists two or more facts, each once")
        for name in group:
            if name not in facts:
                yield Problem(("exclusions", index), _undeclared(name, "fact", facts))
            elif not facts[name].kind.is_boolean:
                yield Problem(("exclusions", index), f"“{name}” is not a yes/no fact")
    for index, guarantee in enumerate(rulebook.guarantees):
        if guarantee.never_laxer_with and guarantee.never_laxer_with not in facts:
            cause = _undeclared(guarantee.never_laxer_with, "fact", facts)
            yield Problem(("guarantees", index, "never_laxer_with"), cause)
    for index, example in enumerate(rulebook.examples):
        for name in example.facts:
            if name not in facts:
                yield Problem(("examples", index, "facts", name), _undeclared(name, "fact", facts))
