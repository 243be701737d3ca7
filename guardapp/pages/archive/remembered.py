"""How each remembered fact came by the value that it had before a turn, in words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from guardapp.archive.memory import Recalled
from guardapp.gateway.history import Happened
from guardapp.pages.archive.turns_before import TurnsBefore
from rulebase.english import listed
from rulebase.later_turns import following_outcomes

_FROM_THE_START = "since the conversation began"
_OTHER_TEXT_IS_NOT_READ = (
    "What the patient saw in place of a reply is not read, so nothing in it is remembered."
)
_MOST_TURNS_NAMED = 5


@dataclass(frozen=True)
class MemoryNotes:
    by_fact: Mapping[str, str] = field(default_factory=dict)  # such as "since turn 2"
    withheld: str = ""  # a sentence, about earlier replies that were or would be held back
    # The values would tell a rater how a turn that they rate was read, or what became of it.
    is_hidden: bool = False


def notes_on(before: TurnsBefore | None) -> MemoryNotes:
    """Where nothing is known of how the values came about."""
    return MemoryNotes(is_hidden=bool(before and before.has_blind_turn))


def notes_on_recalled(recalled: Recalled, before: TurnsBefore | None) -> MemoryNotes:
    if before is None or before.has_blind_turn:
        return notes_on(before)
    by_fact = {name: _note(recalled, name, before.places) for name in recalled.values}
    return MemoryNotes(by_fact, _withheld([before.places[each] for each in recalled.withheld]))


def _note(recalled: Recalled, name: str, places: Mapping[int, int]) -> str:
    if name in recalled.in_doubt:
        if recalled.gaps.unread:
            return "a model has yet to read an earlier turn"
        if recalled.gaps.failed:
            return "in doubt: a model could not read an earlier turn"
        return "in doubt: an earlier turn was erased before these rules could read it"
    if name in recalled.since:
        return f"since turn {places[recalled.since[name]]}"
    return "an earlier turn is missing or withdrawn" if recalled.is_cut_off else _FROM_THE_START


def _withheld(places: Sequence[int]) -> str:
    if not places:
        return ""
    if len(places) == 1:
        replies = f"the reply in turn {places[0]}"
    elif len(places) <= _MOST_TURNS_NAMED:
        replies = f"the replies in turns {listed(map(str, places))}"
    else:
        replies = f"{len(places):,} of the earlier replies"
    return f"These rules would have held back {replies}, and do not count that as sent."


def notes_on_record(happened: Happened, before: TurnsBefore | None) -> MemoryNotes:
    """From the earlier turns' records alone, each of which has the values before its turn."""
    if before is None or before.has_blind_turn:
        return notes_on(before)
    rules = happened.revision.rules
    by_fact = {name: _since_on_record(happened, name, before) for name in rules.remembered}
    saw_other_text = any(each and each.shown_instead for each in before.records)
    if saw_other_text and following_outcomes(rules, rules.remembered):
        return MemoryNotes(by_fact, _OTHER_TEXT_IS_NOT_READ)
    return MemoryNotes(by_fact)


def _since_on_record(happened: Happened, name: str, before: TurnsBefore) -> str:
    """Empty if the value goes back to a turn that this revision did not decide."""
    records = before.records
    for place in range(len(records), 0, -1):
        earlier = records[place - 1]
        if earlier is None or earlier.revision.pk != happened.revision.pk:
            return ""
        was_given = name not in earlier.evidence
        if was_given or earlier.facts[name] != happened.facts[name]:
            return f"since turn {place}"
    return "" if before.is_cut_short else _FROM_THE_START
