"""Which turns a condition's yes/no row is about: this one, or all of them so far."""

from rulebase.conditions import Name
from rulebase.memory_shapes import Latch, SoFar, earlier_latch
from rulebase.rulebook import Rulebook as Rules
from rulebase.said_by_reply import has_one_speaker, is_said_by_reply

# What an earlier reply said counts only if it was sent. What the patient said always counts.
_USUAL = "so_far"
_ONLY_SENT = "sent"
_ALSO_HELD = "held"
_UNUSUAL = {
    _ONLY_SENT: "so far, only if the reply was sent",
    _ALSO_HELD: "so far, sent or held back",
}


def turns_of(so_far: SoFar, rules: Rules) -> str:
    is_usual = so_far.only_if_sent == is_said_by_reply(rules, Name(so_far.name))
    return _USUAL if is_usual else _unusual_turns(so_far.name, rules)


def turn_choices(name: str, turns: str, rules: Rules) -> dict[str, str]:
    """The third is offered only where it takes a guess to tell who says the fact."""
    if not _can_be_so_far(name, rules):
        return {}
    choices = {"": "in this turn", _USUAL: "at any point so far"}
    unusual = _unusual_turns(name, rules)
    if turns == unusual or not has_one_speaker(rules, Name(name)):
        choices[unusual] = _UNUSUAL[unusual]
    return choices


def suited_turns(name: str, turns: str, rules: Rules) -> str:
    """For a row whose fact may just have been chosen."""
    if not turns or not _can_be_so_far(name, rules):
        return ""
    return turns if turns == _unusual_turns(name, rules) else _USUAL


def latch_behind(name: str, turns: str, rules: Rules) -> Latch | None:
    """What must be remembered for the row, if anything."""
    if not turns or not _can_be_so_far(name, rules):
        return None
    if turns in _UNUSUAL:
        return earlier_latch(name, only_if_sent=turns == _ONLY_SENT)
    return earlier_latch(name, only_if_sent=is_said_by_reply(rules, Name(name)))


def _can_be_so_far(name: str, rules: Rules) -> bool:
    if name in rules.facts:
        return rules.facts[name].kind.is_boolean and name not in rules.remembered
    return name in rules.terms


def _unusual_turns(name: str, rules: Rules) -> str:
    return _ALSO_HELD if is_said_by_reply(rules, Name(name)) else _ONLY_SENT
