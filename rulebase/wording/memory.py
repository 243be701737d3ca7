"""How a remembered fact starts and changes, in sentences."""

from decimal import Decimal

from rulebase.conditions import Constant, Sum
from rulebase.english import sentence
from rulebase.exact import plain
from rulebase.memory_shapes import Count, Event, Latch, count_of, latch_of
from rulebase.remembered_read import RememberedRead, Update
from rulebase.wording.rules import Words


def memory_in_words(words: Words, name: str, memory: RememberedRead | None = None) -> str:
    """All that decides a remembered fact's value, so that an approver can see any change to it.

    `memory` is for a fact that is not saved yet. All else that it names must be in the rulebook.
    """
    memory = memory or words.rulebook.remembered[name]
    if latch := latch_of(memory):
        return _of_latch(words, latch)
    if count := count_of(name, memory):
        return _of_count(words, count)
    start = f"It starts as {_value(words, name, memory.start)}"
    if not memory.updates:
        return f"{start}, and never changes."
    first, *rest = (update_in_words(words, name, update) for update in memory.updates)
    others = (f"Otherwise, {each}." for each in rest)
    return " ".join([f"{start}.", sentence(first), *others])


def update_in_words(words: Words, name: str, update: Update) -> str:
    """Such as "after a turn in which the reply names a dose, it goes up by 1"."""
    turn = _turns(words, Event(update.when, update.if_reply), "any turn", "a turn")
    return f"after {turn}, it {_result(words, name, update)}"


def _of_latch(words: Words, latch: Latch) -> str:
    begins = f"It becomes true when {words.event(latch.begins)}"
    if latch.ends is None:
        return f"{begins}, and stays so."
    after_both = "false" if latch.ending_wins else "true"
    return f"{begins}, until {words.event(latch.ends)}. A turn with both leaves it {after_both}."


def _of_count(words: Words, count: Count) -> str:
    counts = f"It counts {_turns(words, count.counts, 'every turn', 'the turns')}"
    if count.restarts is None:
        return f"{counts}."
    both = "starts it again" if count.restart_wins else "is counted"
    return f"{counts}, starting again when {words.event(count.restarts)}. A turn with both {both}."


def _turns(words: Words, event: Event, every: str, some: str) -> str:
    return every if event == Event(Constant(True)) else f"{some} in which {words.event(event)}"


def _result(words: Words, name: str, update: Update) -> str:
    result = update.to
    if isinstance(result, Constant):
        return f"becomes {_value(words, name, result.value)}"
    if not isinstance(result, Sum):
        return f"becomes yes if {words.condition(result)}, and no if not"
    if result.lone_number is not None:
        return f"becomes {_value(words, name, result.lone_number)}"
    if result.lone_name == name:
        return "stays as it is"
    first, *rest = result.addends
    if Sum((first,)).lone_name != name:
        return f"becomes {words.sum(result, beside=result)}"
    added = Sum(tuple(rest))
    if added.lone_number is not None and added.lone_number < 0:
        return f"goes down by {_value(words, name, added.lone_number.copy_abs())}"
    if added.lone_number is not None:
        return f"goes up by {_value(words, name, added.lone_number)}"
    return f"goes up by {words.sum(added, beside=added)}"


def _value(words: Words, name: str, value: bool | Decimal) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return words.amount(name, value) if name in words.rulebook.facts else plain(value)
