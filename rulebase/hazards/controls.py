"""Whether a hazard's controls control anything.

A control counts only if it holds some reply back. Naming it is not enough.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum

from rulebase.conditions import names_in
from rulebase.findings import Finding, Kind, Status
from rulebase.later_turns import following_outcomes
from rulebase.rulebook import Guarantee, Hazard, Rulebook

Place = tuple[str, str]  # a section, and a name or id in it


class Weakness(StrEnum):
    """Why a control does not count."""

    HOLDS_NOTHING_BACK = "holds_nothing_back"
    NEVER_APPLIES = "never_applies"
    ALWAYS_SET_ASIDE = "always_set_aside"
    BROKEN = "broken"
    UNDECIDED = "undecided"


Weaknesses = Mapping[Place, Weakness]
# The findings that can show a weakness.
TELLING_KINDS = (Kind.INCONSISTENT, Kind.NEVER_APPLIES, Kind.VACUOUS, Kind.GUARANTEE)


def controls_in(rulebook: Rulebook) -> list[Place]:
    return list(dict.fromkeys(place for hazard in rulebook.hazards for place in hazard.controls))


def weaknesses(
    rulebook: Rulebook,
    findings: Iterable[Finding] = (),
    never_standing: Mapping[str, Status] | None = None,
    never_tightening: Mapping[str, Status] | None = None,
) -> dict[Place, Weakness]:
    """Of each control that has one. With nothing from a proof, only the plainest are seen."""
    found: dict[Place, Weakness] = {}
    for key, status in (never_standing or {}).items():
        is_proved = status is Status.FAILS
        found["checks", key] = Weakness.ALWAYS_SET_ASIDE if is_proved else Weakness.UNDECIDED
    for key, status in (never_tightening or {}).items():
        is_proved = status is Status.FAILS
        found["guarantees", key] = Weakness.HOLDS_NOTHING_BACK if is_proved else Weakness.UNDECIDED
    # What is proved takes the place of what is undecided.
    for finding in sorted(findings, key=lambda each: each.status is Status.FAILS):
        found.update(_shown_by(finding, rulebook))
    for check in rulebook.checks:
        if not check.outcome.withholds:
            found["checks", check.id] = Weakness.HOLDS_NOTHING_BACK
    for guarantee in rulebook.guarantees:
        if not _holds_replies_back(rulebook, guarantee):
            found["guarantees", guarantee.id] = Weakness.HOLDS_NOTHING_BACK
    return {place: found[place] for place in controls_in(rulebook) if place in found}


def is_uncontrolled(hazard: Hazard, weak: Weaknesses) -> bool:
    return all(place in weak for place in hazard.controls)


def _shown_by(finding: Finding, rulebook: Rulebook) -> Iterator[tuple[Place, Weakness]]:
    if finding.kind not in TELLING_KINDS or finding.safe_region:
        return
    if finding.kind is Kind.INCONSISTENT:
        places = controls_in(rulebook)
    else:
        section = "checks" if finding.kind is Kind.NEVER_APPLIES else "guarantees"
        places = [(section, key) for key in finding.about]
    if finding.status is not Status.FAILS:
        weakness = Weakness.UNDECIDED
    elif finding.kind is Kind.GUARANTEE:
        weakness = Weakness.BROKEN
    else:
        weakness = Weakness.NEVER_APPLIES
    for place in places:
        yield place, weakness


def _holds_replies_back(rulebook: Rulebook, guarantee: Guarantee) -> bool:
    if guarantee.always is not None:
        # Unless it rests on what became of replies, it is as true of rules that send them all.
        can_hold = any(check.outcome.withholds for check in rulebook.checks)
        is_swayed = following_outcomes(rulebook, names_in(guarantee.always))
        return bool(is_swayed) and (can_hold or rulebook.default.withholds)
    if guarantee.never_laxer_with is None:
        return guarantee.at_least is not None and guarantee.at_least.withholds
    # It is true of any rules that pay no heed to its fact.
    return any(
        guarantee.never_laxer_with
        in rulebook.facts_in(*(each.condition for each in rulebook.bearing_on(check.id)))
        for check in rulebook.checks
        if check.outcome.withholds or rulebook.default.withholds
    )
