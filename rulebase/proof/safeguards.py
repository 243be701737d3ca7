"""What a revision takes from a patient without changing an outcome.

The safeguards are urgency, and a check's own words.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from rulebase.decide import Decision, decide
from rulebase.findings import View
from rulebase.proof.budget import a_share
from rulebase.proof.change import ChangeQuestions, incomparable_facts
from rulebase.proof.comparison import view_where
from rulebase.proof.formulas import FALSE, Formula
from rulebase.proof.prover import TIMEOUT_SECONDS
from rulebase.proof.rerun import confirm
from rulebase.proof.solver import Solver, UndecidedError
from rulebase.renaming import renaming_between
from rulebase.rulebook import Check, Rulebook

Safeguard = Literal["urgency", "patient_text"]


@dataclass(frozen=True)
class Loss:
    """A check in both revisions, and a view where it gave this safeguard and nothing now does."""

    check: str
    safeguard: Safeguard
    view: View | None  # None if the prover ran out of time


def lost_safeguards(
    old: Rulebook, new: Rulebook, *, timeout_seconds: float = TIMEOUT_SECONDS
) -> list[Loss]:
    """A check whose critical mark or text was itself edited is left out: `acceptance` sees that."""
    old = renaming_between(old, new).rulebook
    kept = list(_kept_safeguards(old, new))
    if not kept or incomparable_facts(old, new):
        return []
    questions = ChangeQuestions(old, new)
    solver = Solver(timeout_seconds)
    solver.require(questions.is_world)
    solver.declare(*(fact.variable for fact in questions.facts.values()))
    losses = []
    for check, safeguard in kept:
        question = _is_lost(questions, check, safeguard)
        if question is FALSE:  # Nothing that the check rests on has changed.
            continue
        try:
            with a_share(len(kept)):
                view = view_where(question, questions, solver)
        except UndecidedError:
            losses.append(Loss(check.id, safeguard, None))
            continue
        if view is not None:
            confirm(
                _gives(decide(old, view), check, safeguard)
                and not _gives(decide(new, view), check, safeguard)
            )
            losses.append(Loss(check.id, safeguard, view))
    return losses


def _kept_safeguards(old: Rulebook, new: Rulebook) -> Iterator[tuple[Check, Safeguard]]:
    for check in old.checks:
        now = new.check_by_id.get(check.id)
        if now and check.critical and now.critical:
            yield check, "urgency"
        if now and check.fallback and now.fallback == check.fallback:
            yield check, "patient_text"


def _is_alike(other: Check, check: Check, safeguard: Safeguard) -> bool:
    return other.critical if safeguard == "urgency" else other.fallback == check.fallback


def _is_lost(questions: ChangeQuestions, check: Check, safeguard: Safeguard) -> Formula:
    """A view in which the check fired and stood, and no check with the same safeguard now does.

    A text is shown only in place of a withheld reply, so it is lost only where both revisions
    withhold.
    """
    f = questions.formulas
    before = questions.before
    after = questions.after
    gave = before.view.standings[check.id].fires_and_stands
    alike = [other for other in after.view.rulebook.checks if _is_alike(other, check, safeguard)]
    none_gives = [f.no(after.view.standings[other.id].fires_and_stands) for other in alike]
    if safeguard == "urgency":
        return f.all(gave, *none_gives)
    return f.all(gave, *none_gives, before.withheld, after.withheld)


def _gives(decision: Decision, check: Check, safeguard: Safeguard) -> bool:
    return any(
        call.fires and call.stands and _is_alike(call.check, check, safeguard)
        for call in decision.calls
    )
