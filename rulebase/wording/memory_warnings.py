"""Remembered facts, and promises about them, that do not do what they seem to."""

from collections.abc import Iterator

from rulebase.conditions import Comparison, Condition, Constant, Name, Not, names_in, walk
from rulebase.decide import Evaluator
from rulebase.english import quoted, sentence
from rulebase.facts import Fact
from rulebase.memory_shapes import so_far_of
from rulebase.rulebook import Check
from rulebase.said_by_reply import is_said_by_reply
from rulebase.wording.rules import Words, amount


def fact_memory_warnings(words: Words, fact: Fact) -> Iterator[str]:
    if fact.memory is None:
        return
    if fact.assume is not None:
        yield assumption_warning(fact)
    for update in fact.memory.updates:
        if update.if_reply is None and is_said_by_reply(words.rulebook, update.when):
            yield (
                f"{quoted(sentence(words.condition(update.when)))} counts here even when that "
                "reply is held back, and the patient never sees it."
            )


def assumption_warning(fact: Fact) -> str:
    return (
        f"{quoted(fact.means)} is unknown when an earlier turn could not be read. Assuming "
        f"{amount(fact, fact.assume)} then overrules whatever was really said in that turn."
    )


def range_warnings(words: Words, always: Condition) -> Iterator[str]:
    """A remembered number is held within its range, so the range alone can keep a promise."""
    rulebook = words.rulebook
    terms = [
        rulebook.terms[name] for name in rulebook.names_under(always) if name in rulebook.terms
    ]
    nodes = (node for part in (always, *(term.when for term in terms)) for node, _ in walk(part))
    evaluator = Evaluator(rulebook)
    nothing_known = evaluator.scope(dict.fromkeys(rulebook.facts))
    for comparison in (node for node in nodes if isinstance(node, Comparison)):
        truth = evaluator.truth(comparison, nothing_known)
        if truth is not None and names_in(comparison):
            yield (
                f"{quoted(sentence(words.condition(comparison)))} is "
                f"{'true' if truth else 'false'} whatever happens, so proving it shows nothing: "
                f"{_ranges(words, comparison)}. Widen the range, or change the limit."
            )


def _ranges(words: Words, comparison: Comparison) -> str:
    names = words.rulebook.facts_in(comparison)
    if len(names) != 1:
        return "remembered numbers are held between their “Lowest” and “Highest”"
    fact = words.rulebook.facts[names[0]]
    lowest, highest = (amount(fact, fact.value(code)) for code in fact.span)
    return f"the number is held between {lowest} and {highest}"


def requirement_notes(words: Words, check: Check) -> Iterator[str]:
    """For the author while they write it. It is often just what they mean."""
    if check.requires is None or check.trigger == Constant(True):
        return
    denied = {node.part for node, _ in walk(check.requires) if isinstance(node, Not)}
    for node, _ in walk(check.requires):
        so_far = so_far_of(node, words.rulebook)
        if so_far and so_far.only_if_sent and node not in denied:
            said = quoted(sentence(words.condition(Name(so_far.name))))
            yield (
                f"{said} is met by this reply or by any sent earlier, even one sent before the "
                "check applied. To ask for it afresh each time, use a remembered fact that "
                "“becomes true when … until …”."
            )
