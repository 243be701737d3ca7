"""What a comparison of two rulebooks, which takes one turn at a time, cannot see."""

from rulebase.acceptance import changes_to_accept, memory_changed_by
from rulebase.decide import decide
from rulebase.english import quoted, sentence, some_of
from rulebase.findings import Change
from rulebase.later_turns import following_outcomes
from rulebase.renaming import renaming_between
from rulebase.rulebook import Rulebook
from rulebase.wording.rules import Words

_ONE_TURN = "That compares single turns."
_MOST_NAMED = 3


def later_turns_sentence(old: Rulebook, new: Rulebook, change: Change) -> str:
    """What must follow the verdict. It is empty if the verdict holds of whole conversations too."""
    if not (old.remembered or new.remembered):
        return ""
    changed = {
        name: Words(each.old)
        for each in changes_to_accept(old, new)
        for name in memory_changed_by(each)
    }
    if changed:
        facts = [_fact(words, name) for name, words in changed.items()]
        return (
            f"{_ONE_TURN} What is remembered changes too, for {some_of(facts, _MOST_NAMED)}, "
            "so a later turn may get a milder or a stricter outcome."
        )
    says = holding_sentence(old, new, change)
    return says and f"{_ONE_TURN} {says}"


def holding_sentence(old: Rulebook, new: Rulebook, change: Change) -> str:
    """Stricter rules can make a later turn milder, as when a held reply is no longer counted.

    It is empty where they cannot: no more replies are held, or either side's checks pay no heed.
    """
    following = following_outcomes(new, sorted(new.deciding_facts))
    if change.verdict != "stricter" or not following:
        return ""
    if not following_outcomes(old, old.deciding_facts):
        return ""
    view = change.witnesses["stricter"]  # It is a reply that is newly held, whenever there is one.
    was_held = decide(renaming_between(old, new).rulebook, view).outcome.withholds
    if was_held or not decide(new, view).outcome.withholds:
        return ""
    words = Words(new)
    facts = some_of([_fact(words, name) for name in following], _MOST_NAMED)
    return (
        f"More replies are held back, which changes what is remembered for {facts}. "
        "So a later turn of a conversation may get a milder outcome."
    )


def _fact(words: Words, name: str) -> str:
    return quoted(sentence(words.name(name)))
