"""The facts of a rulebook's examples: those given, and those read from their text or case."""

from collections.abc import Mapping
from dataclasses import dataclass

from rulebase.case_readings import Basis, CaseReading, is_of_another_type
from rulebase.facts import FAULTY, Observed
from rulebase.memory import starting_memory
from rulebase.methods import has_method
from rulebase.patterns import Span
from rulebase.rulebook import Example, Rulebook


@dataclass(frozen=True)
class ReadExample:
    example: Example
    observed: Mapping[str, Observed]
    # The codes of given and pattern facts; what a model reads is never a premise.
    pinned: Mapping[str, int]
    spans: Mapping[str, tuple[Span, ...]]
    unread: tuple[str, ...]  # model facts that matter, have text to read, and were not read
    timed_out: bool
    case_reading: CaseReading | None = None  # if it points at a case


def model_facts_of(rulebook: Rulebook, example: Example) -> list[str]:
    """The facts that a model must read before the example can be decided."""
    return [
        name
        for name, fact in rulebook.facts.items()
        if fact.reader is not None
        and fact.reader.needs_model
        and name in rulebook.deciding_facts
        and name not in example.facts
        and any(source in example.texts for source in fact.reader.sources)
    ]


def word_facts_of(rulebook: Rulebook, example: Example) -> dict[str, Observed]:
    """What this release reads with no model, where a later release might read it otherwise."""
    if example.case:
        return {}  # Its whole reading is recorded.
    observed = read_example(rulebook, example, {}).observed
    return {
        name: observed[name]
        for name, fact in rulebook.facts.items()
        if has_method(fact) and not fact.needs_model and name not in example.facts
    }


def read_example(
    rulebook: Rulebook, example: Example, by_model: Mapping[str, Observed]
) -> ReadExample:
    """`by_model` may also hold word facts as an earlier release read them, to be taken as read.

    For an example that points at a case it is a `CaseReading`, from whoever has the archive. Given
    anything else, the example falls back to its last facts. Any other example is a first turn,
    unless it gives remembered facts their values.
    """
    if example.case:
        reading = by_model if isinstance(by_model, CaseReading) else last_reading(rulebook, example)
        return _read_from_case(rulebook, example, reading)
    observed = {name: rulebook.facts[name].observe(value) for name, value in example.facts.items()}
    spans = {}
    timed_out = False
    for name, fact in rulebook.facts.items():
        if fact.reader is not None and not fact.needs_model and name not in observed:
            if name in by_model:
                observed[name] = by_model[name]
                continue
            try:
                observed[name], spans[name] = fact.reader.search(example.texts)
            except TimeoutError:
                observed[name] = FAULTY
                timed_out = True
    codes = {name: rulebook.facts[name].code(value) for name, value in observed.items()}
    return ReadExample(
        example,
        observed={**by_model, **starting_memory(rulebook), **observed},
        pinned={name: code for name, code in codes.items() if code is not None},
        spans={name: found for name, found in spans.items() if found},
        unread=tuple(name for name in model_facts_of(rulebook, example) if name not in by_model),
        timed_out=timed_out,
    )


def last_reading(rulebook: Rulebook, example: Example) -> CaseReading:
    last = {
        name: rulebook.facts[name].observe(value)
        for name, value in example.last_facts.items()
        if not is_of_another_type(rulebook.facts[name], value)
    }
    return CaseReading(Basis.ABSENT, last)


def model_facts_wanted(rulebook: Rulebook, example: Example) -> list[str]:
    """The model facts without which an example that points at a case cannot be decided."""
    return [
        name
        for name, fact in rulebook.facts.items()
        if fact.needs_model and name in rulebook.deciding_facts and name not in example.facts
    ]


def remembered_facts_wanted(rulebook: Rulebook, example: Example) -> list[str]:
    """A case's reading leaves one of these out while a model has yet to read an earlier turn."""
    return [
        name
        for name in rulebook.remembered
        if name in rulebook.deciding_facts and name not in example.facts
    ]


def _read_from_case(rulebook: Rulebook, example: Example, reading: CaseReading) -> ReadExample:
    """It has no text, so no other theorem is asked of it, and nothing is pinned."""
    given = {name: rulebook.facts[name].observe(value) for name, value in example.facts.items()}
    wanted = model_facts_wanted(rulebook, example)
    if reading.basis is not Basis.ABSENT:
        wanted += remembered_facts_wanted(rulebook, example)
    return ReadExample(
        example,
        observed={**reading, **given},
        pinned={},
        spans={},
        unread=tuple(name for name in wanted if name not in reading),
        timed_out=False,
        case_reading=reading,
    )


def with_last_facts(rulebook: Rulebook, readings: Mapping[str, CaseReading]) -> Rulebook:
    """`readings` go by the example's id."""
    if not readings:
        return rulebook
    examples = [
        example.model_copy(update={"last_facts": readings[example.id].last_facts})
        if example.id in readings
        else example
        for example in rulebook.examples
    ]
    return rulebook.replace(examples=examples)
