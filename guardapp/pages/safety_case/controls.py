"""Which cases a control concerns, and which facts it rests on."""

from collections.abc import Mapping

from rulebase.conditions import Condition
from rulebase.hazards.controls import Place as Place
from rulebase.hazards.controls import controls_in
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Guarantee
from rulebase.rulebook import Rulebook as Rules

Control = Check | Guarantee


def every_control(rules: Rules) -> Mapping[Place, Control]:
    checks: dict[Place, Control] = {("checks", each.id): each for each in rules.checks}
    return checks | {("guarantees", each.id): each for each in rules.guarantees}


def named_controls(rules: Rules) -> Mapping[Place, Control]:
    """Those that some hazard names."""
    every = every_control(rules)
    return {place: every[place] for place in controls_in(rules)}


def subject_of(control: Control) -> Condition | None:
    """The cases that it concerns. A guarantee about two cases, or a conversation, has none.

    For a check, that is all that it applies to, whether or not the reply seems to do as it must.
    """
    return control.trigger if isinstance(control, Check) else control.when


def promise_of(control: Control) -> Outcome:
    """The mildest outcome that it settles for."""
    if isinstance(control, Check):
        return control.outcome
    return control.at_least or Outcome.ALLOW


def is_of_conversations(control: Control) -> bool:
    return isinstance(control, Guarantee) and control.always is not None


def facts_under(rules: Rules, control: Control) -> list[str]:
    """A check rests on the facts of those that can set it aside, too."""
    if isinstance(control, Check):
        overriders_first = rules.bearing_on(control.id)
        return rules.facts_in(*(each.condition for each in reversed(overriders_first)))
    conditions = [
        each for each in (control.when, control.within, control.always) if each is not None
    ]
    compared = [control.never_laxer_with] if control.never_laxer_with else []
    return list(dict.fromkeys([*compared, *rules.facts_in(*conditions)]))
