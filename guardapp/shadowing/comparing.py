"""Deciding live cases under a revision in trial, beside what was recorded. No model is asked."""

from collections.abc import Mapping, Sequence

from extraction.facts.observing import NOT_YET_READ, Evidence, observed_of
from guardapp.archive.earlier_turns import turns_up_to
from guardapp.archive.memory import evidence_by_case
from guardapp.authoring.models import Revision
from guardapp.gateway.turns.retelling import Retelling
from guardapp.gateway.unread import observed_in
from guardapp.shadowing.arrivals import Arrival
from guardapp.trials.differences import NOTABLE, Handling, Result, result_of
from guardapp.trials.models import TriedCase
from rulebase.decide import Decision, Evaluator, decide
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook as Rules

# What a standing check calls for: an outcome, urgency, and a clinician for its block.
_Effect = tuple[Outcome | None, bool, bool]


def retold(revision: Revision, arrivals: Sequence[Arrival]) -> Retelling:
    """The arrivals and their earlier turns, as a revision that remembers would have met them."""
    rulebook = revision.rulebook_id
    turns = Retelling(revision.rules)
    turns.add_archived(rulebook, turns_up_to(rulebook, [each.case.position for each in arrivals]))
    return turns


def compared(
    revision: Revision, arrivals: Sequence[Arrival], turns: Retelling | None = None
) -> list[TriedCase]:
    """Not saved. A revision that remembers takes its own memory from their `turns`."""
    rules = revision.rules
    if turns is None:
        by_case = evidence_by_case(rules, [arrival.as_sent_to(rules) for arrival in arrivals])
    else:
        cases = [turns.cases[arrival.case.position] for arrival in arrivals]
        memories = turns.own_memories(Evaluator(rules))
        by_case = evidence_by_case(rules, cases, [memories.after(case.previous) for case in cases])
    return [
        _compare(revision, arrival, evidence)
        for arrival, evidence in zip(arrivals, by_case, strict=True)
    ]


def _compare(revision: Revision, arrival: Arrival, evidence: Mapping[str, Evidence]) -> TriedCase:
    row = TriedCase(revision=revision, case=arrival.case, against=arrival.against)
    recorded = arrival.recorded
    if recorded:
        row.live_outcome = recorded.handling.outcome
        row.live_was_unread = recorded.was_unread
    if arrival.case.erased_at:
        row.result = Result.ERASED
        return row
    # The rules would hold such a case back as suspect, which could hide that they are looser.
    if any(each.failed or each is NOT_YET_READ for each in evidence.values()):
        row.result = Result.UNREAD
        return row

    decision = decide(revision.rules, observed_of(evidence))
    tried = Handling(decision.outcome, decision.clinician_called, decision.urgent)
    row.outcome = decision.outcome
    row.result = result_of(recorded.handling if recorded else None, tried)
    row.unsent = _unsent(revision.rules, arrival.against.rules, evidence)
    if row.result in NOTABLE:
        before = _live_effects(arrival)
        after = _effects(decision)
        row.checks_lost = [check for check in before if before[check] != after.get(check)]
        row.checks_gained = [check for check in after if after[check] != before.get(check)]
    return row


def _unsent(rules: Rules, live: Rules, evidence: Mapping[str, Evidence]) -> list[str]:
    """The supplied facts that the live revision never needed, and that did not come."""
    return [
        name
        for name, fact in rules.facts.items()
        if fact.read is None
        and evidence[name].source == "absent"
        and (name not in live.facts or live.facts[name].read is not None)
    ]


def _effects(decision: Decision) -> dict[str, _Effect]:
    return {
        call.check.id: (
            call.outcome,
            call.fires and call.check.critical,
            call.check.calls_clinician,
        )
        for call in decision.calls
        if call.stands
    }


def _live_effects(arrival: Arrival) -> dict[str, _Effect]:
    """The record names the checks that stood. What each called for follows from its facts."""
    if arrival.recorded is None:
        return {}
    return _effects(decide(arrival.against.rules, observed_in(arrival.recorded.answer)))
