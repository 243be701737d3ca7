"""What an approver must accept about the change from the live revision.

Each concern has a key that outlasts rewording.
"""

from collections.abc import Iterable, Iterator
from typing import Any

from guardapp.authoring.models import State
from guardapp.review.format_1_words import Format1Words
from guardapp.review.hazard_concerns import concerns_of_hazards
from guardapp.review.models import Review
from rulebase.acceptance import changes_to_accept, memory_changed_by, names_in_guarantee
from rulebase.changes import Aspect, ItemChange
from rulebase.english import listed, quoted
from rulebase.findings import Change
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import to_data
from rulebase.renaming import renaming_between
from rulebase.replay.rates import Moves
from rulebase.rulebook import Guarantee
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.changes import difference_of
from rulebase.wording.later_turns import holding_sentence
from rulebase.wording.rules import Words

Keyed = tuple[str, str]  # a key, and what the concern says
_GUARANTEE_SECTIONS = ("guarantees", "terms", "calculations")
_OF_REMEMBERING = (Aspect.SOURCE, Aspect.VALUES, Aspect.REMOVED)
_RULING_OUT_SECTIONS = ("impossible", "exclusions")
_NOT_DECIDING = (
    "fallback",
    "min_sensitivity",
    "urgent_due_minutes",
    "other_due_minutes",
    "min_trial_cases",
    "intended_use",
    "safe",
    "guarantees",
    "examples",
    "hazards",
)
_LOOSER = {
    "looser": "Some possible cases get a milder outcome than they do {today}.",
    "mixed": "Some possible cases get a milder outcome than they do {today}.",
    "undecided": "The prover could not tell in time whether any case gets a milder outcome.",
    "not_checked": (
        "A fact changed its type or unit, so nothing shows that no case gets a milder outcome."
    ),
}
_LOSSES = {
    "urgency": "no longer calls a clinician urgently",
    "patient_text": (
        "no longer gives the patient its own text, though the reply is still held back,"
    ),
}


def concerns_of_the_change(review: Review) -> Iterator[Keyed]:
    old, new = review.against.rules, review.revision.rules
    yield from _of_outcomes(review)
    yield from concerns_of_hazards(review)
    if review.against.is_starting_point:
        # No patient has seen its settings, so changing them takes nothing away.
        return
    changes = changes_to_accept(old, new)
    renamed = renaming_between(old, new).rulebook
    to_guarantees = [each for each in changes if _can_weaken_a_guarantee(each)]
    yield from _of_guarantees(renamed, new, to_guarantees)
    ruled_out = [_ruled_out(each) for each in changes if each.section in _RULING_OUT_SECTIONS]
    if ruled_out:
        says = "More cases are now called impossible. "
        says += "The guarantees are no longer proved of those, which become suspect."
        yield digest("ruled-out/1", ruled_out), says
    now = Words(new)
    for change in changes:
        is_told_above = change.section in _GUARANTEE_SECTIONS + _RULING_OUT_SECTIONS
        if not is_told_above or memory_changed_by(change):
            yield _key_of(change, new), str(difference_of(change, now))


def _can_weaken_a_guarantee(change: ItemChange) -> bool:
    if change.section == "facts":
        return change.key in change.old.remembered and change.aspect in _OF_REMEMBERING
    return change.section in _GUARANTEE_SECTIONS


def _of_outcomes(review: Review) -> Iterator[Keyed]:
    old = review.against.rules
    new = review.revision.rules
    proof = review.proof
    both = [_deciding(old), _deciding(new)]
    if review.revision.state == State.IN_REVIEW:
        today = "today"
    else:
        today = f"under revision {review.against.number}"
    if says := _LOOSER.get(proof.summary["verdict"]):
        yield digest("looser/1", both), says.format(today=today)
    elif Moves(review.replay.report["moves"]).milder:
        # A changed reader can release archived cases even though, fact for fact, nothing is looser.
        yield digest("looser/1", both), "Some archived cases get a milder outcome."
    exact = proof.exact
    if says := holding_sentence(old, new, Change(proof.summary["verdict"], exact["change"])):
        yield digest("later-turns/1", both), says
    if "clinician_no_longer_called" in exact["change"]:
        yield (
            digest("uncalled/1", both),
            f"In some cases a clinician is called {today}, and would not be.",
        )
    if losses := exact.get("losses"):
        yield from _of_losses(renaming_between(old, new).rulebook, new, losses)


def _of_losses(old: Rules, new: Rules, losses: Iterable[dict[str, Any]]) -> Iterator[Keyed]:
    words = Words(old)
    both = [_deciding(old), _deciding(new)]
    for loss in losses:
        subject = f"{words.check_name(loss['check'])} {_LOSSES[loss['safeguard']]} in some cases"
        if loss["view"] is None:
            says = f"The prover could not tell in time whether {subject}."
        else:
            names = old.facts_in(old.check_by_id[loss["check"]].condition)
            told = {name: words.value(name, loss["view"][name]) for name in names}
            names = new.facts_in(*(check.condition for check in new.bearing_on(loss["check"])))
            told |= {name: Words(new).value(name, loss["view"][name]) for name in names}
            says = f"{subject}. For example: {listed(told.values()) or 'any case'}."
        yield digest("loss/1", [both, loss["check"], loss["safeguard"]]), says


def _deciding(rules: Rules) -> object:
    """All that bears on an outcome.

    Wording is left out, so that rewording a check does not reopen a loosening already accepted.
    """
    data = {key: value for key, value in to_data(rules).items() if key not in _NOT_DECIDING}
    data["name"] = "-"  # Stored acceptances have it in their keys.
    wording = ("text", "source", "fallback", "readings", "group", "yields")
    checks = [
        {key: value for key, value in check.items() if key not in wording}
        for check in data.get("checks", [])
    ]
    for fact in data.get("facts", {}).values():
        fact.pop("question", None)
    return data | {"checks": checks}


def _of_guarantees(old: Rules, new: Rules, changes: list[ItemChange]) -> Iterator[Keyed]:
    """A guarantee is weakened just as well by rewriting a term or a calculation in it, or how
    one of its facts is remembered.
    """
    changed = {(change.section, change.key) for change in changes}
    words = Words(old)
    now = {guarantee.id: guarantee for guarantee in new.guarantees}
    for guarantee in old.guarantees:
        parts = {("guarantees", guarantee.id)}
        for name in old.names_behind(*names_in_guarantee(old, guarantee)):
            parts |= {("facts", name), ("terms", name), ("calculations", name)}
        if parts & changed:
            promise = _promise(new, now[guarantee.id]) if guarantee.id in now else None
            fate = "changed, and may be weaker" if promise else "deleted"
            says = f"The guarantee {quoted(words.title(guarantee))} is {fate}."
            yield digest("guarantee/1", [_promise(old, guarantee), promise]), says


def _promise(rules: Rules, guarantee: Guarantee) -> object:
    defined: dict[str, object] = {}
    for name in rules.names_behind(*names_in_guarantee(rules, guarantee)):
        if name in rules.remembered:
            fact = rules.facts[name]
            defined[name] = (fact.memory, fact.min, fact.max, fact.decimals)
        elif name in rules.terms:
            defined[name] = rules.terms[name].when
        elif name in rules.calculations:
            defined[name] = (rules.calculations[name].formula, rules.calculations[name].items)
    return to_data((guarantee.model_copy(update={"text": ""}), defined))


def _ruled_out(change: ItemChange) -> object:
    return to_data(change.after if change.section == "exclusions" else change.after.when)


def _key_of(change: ItemChange, new: Rules) -> str:
    values = to_data((change.value_in(change.old), change.value_in(new)))
    return digest("change/1", [change.section, change.key, change.aspect.value, values])


def format_1_keys(review: Review) -> dict[str, str]:
    """Today's key for each concern that format 1 stored under a hash of its sentence."""
    old, new = review.against.rules, review.revision.rules
    now = Format1Words(new)
    keys = {}
    for change in changes_to_accept(old, new):
        fact = to_data(change.after) if change.section == "facts" else None
        keys[digest("difference/1", [str(difference_of(change, now)), fact])] = _key_of(change, new)
    return keys
