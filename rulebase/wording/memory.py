"""How a remembered fact starts and changes, in sentences."""

from rulebase.conditions import Constant, Sum
from rulebase.english import sentence
from rulebase.exact import plain
from rulebase.remembered_read import Update
from rulebase.wording.rules import Words

_FATES = {"delivered": "the reply is sent", "withheld": "the reply is held back"}


def memory_in_words(words: Words, name: str) -> str:
    """All that decides a remembered fact's value, so two that differ never read alike."""
    memory = words.rulebook.remembered[name]
    start = f"It starts as {words.amount(name, memory.start)}"
    if not memory.updates:
        return f"{start}, and never changes."
    first, *rest = (update_in_words(words, name, update) for update in memory.updates)
    others = (f"Otherwise, {each}." for each in rest)
    return " ".join([f"{start}.", sentence(first), *others])


def update_in_words(words: Words, name: str, update: Update) -> str:
    """Such as "after a turn in which the reply names a dose, it goes up by 1"."""
    return f"after {_turn(words, update)}, it {_result(words, name, update)}"


def _turn(words: Words, update: Update) -> str:
    if update.when == Constant(True):
        if update.if_reply is None:
            return "any turn"
        return f"a turn in which {_FATES[update.if_reply]}"
    turn = f"a turn in which {words.condition(update.when)}"
    return turn if update.if_reply is None else f"{turn}, if {_FATES[update.if_reply]}"


def _result(words: Words, name: str, update: Update) -> str:
    result = update.to
    if isinstance(result, Constant):
        return f"becomes {words.amount(name, result.value)}"
    if not isinstance(result, Sum):
        return f"becomes yes if {words.condition(result)}, and no if not"
    if result.lone_name == name:
        return "stays as it is"
    itself, *added = result.addends
    if added and Sum((itself,)).lone_name == name and (step := Sum(tuple(added)).lone_number):
        return f"goes {'up' if step > 0 else 'down'} by {plain(step.copy_abs())}"
    return f"becomes {words.sum(result, beside=Sum.of(name))}"
