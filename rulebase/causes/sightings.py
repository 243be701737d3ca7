"""Whether a real case shows a fault that the prover found, by the one-case evaluator.

A real case may have unknown facts. It shows a fault only where the facts that it does have settle
the matter: a reply that is held because a check is unsure is no evidence against that check.
"""

from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from typing import NamedTuple

from rulebase.conditions import Condition
from rulebase.decide import Decision, Evaluator
from rulebase.facts import Value
from rulebase.findings import About, Finding, Kind, Status
from rulebase.kleene import Codes, Truth
from rulebase.outcomes import Outcome, strictest
from rulebase.rulebook import Guarantee, Rulebook

Values = Mapping[str, Value | None]


class Sighting(NamedTuple):
    """A finding whose witness is a real case, less the facts that are unknown in it."""

    finding: Finding
    # The real case is the finding's view or worse case, and the witness is the one beside it.
    is_second: bool = False


def can_be_sighted(finding: Finding) -> bool:
    """Some faults are that no case exists, and some take a conversation. No case shows those."""
    return finding.status is Status.FAILS and finding.witness is not None and finding.turns is None


def guarantee_of(rulebook: Rulebook, finding: Finding) -> Guarantee:
    return next(each for each in rulebook.guarantees if each.id == finding.about[0])


def sighting(finding: Finding, case: Values, evaluator: Evaluator) -> Sighting | None:
    """None if the case does not show the fault. A suspect case shows none."""
    if not can_be_sighted(finding):
        return None
    facts = evaluator.rulebook.facts
    codes = {name: fact.code(case.get(name)) for name, fact in facts.items()}
    real = _Case(codes, evaluator)
    if real.decision.suspect:
        return None
    if finding.kind is Kind.BOUNDARY_GAP:
        return _in_a_gap(finding, real)
    if finding.unknown:
        return _with_facts_hidden(finding, real)
    if finding.worse is not None:
        return _laxer(finding, real)
    if not _shows(finding, real):
        return None
    outcomes = (real.decision.outcome,) if finding.outcomes else ()
    return Sighting(real.as_witness(finding, outcomes))


class _Case:
    def __init__(self, codes: Codes, evaluator: Evaluator) -> None:
        self.codes = codes
        self.evaluator = evaluator
        self.rulebook = evaluator.rulebook
        self.decision: Decision = evaluator.decide_codes(codes)
        self._scope = evaluator.scope(codes)

    def changed(self, codes: Codes) -> "_Case":
        return _Case({**self.codes, **codes}, self.evaluator)

    def truth(self, condition: Condition | None) -> Truth:
        """As read: an assumed value shows nothing. No condition at all is met."""
        return condition is None or self.evaluator.truth(condition, self._scope)

    def applies(self, check_id: str) -> bool:
        calls = self.decision.calls
        stands = any(call.check.id == check_id and call.fires and call.stands for call in calls)
        return stands and bool(self.truth(self.rulebook.check_by_id[check_id].condition))

    def holds_back(self, about: About) -> bool:
        """Every check named applies or, with none named, the rulebook's default does."""
        return all(map(self.applies, about)) if about else self.decision.default_applies

    @property
    def firm_outcome(self) -> Outcome:
        """What is called for by more than a check's being unsure."""
        decision = self.decision
        called_for = [call.check.outcome for call in decision.calls if call.fires and call.stands]
        if decision.default_applies:
            called_for.append(self.rulebook.default)
        return strictest([Outcome.ALLOW, *called_for])

    def as_witness(self, finding: Finding, outcomes: tuple[Outcome, ...]) -> Finding:
        known = {name: value for name, value in self.decision.facts.items() if value is not None}
        return replace(
            finding, witness=known, because=known, outcomes=outcomes, example=None, spans=None
        )


def _shows(finding: Finding, case: _Case) -> bool:
    """For the faults that one case shows alone."""
    rulebook = case.rulebook
    if finding.kind is Kind.AMBIGUITY:
        return _readings_differ(finding, case)
    if finding.kind is Kind.CONTRADICTION:
        return case.holds_back(finding.about)
    if finding.kind is Kind.OVER_STRICT:
        regions = [region for region in rulebook.safe if region.id == finding.safe_region]
        is_safe = any(case.truth(region.when) for region in regions)
        return is_safe and case.holds_back(finding.about)
    guarantee = guarantee_of(rulebook, finding)
    if not case.truth(guarantee.when):
        return False
    if guarantee.at_least is not None:
        return case.decision.outcome.rank < guarantee.at_least.rank
    return case.firm_outcome.rank > (guarantee.at_most or Outcome.BLOCK).rank


def _readings_differ(finding: Finding, case: _Case) -> bool:
    readings = case.rulebook.check_by_id[finding.about[0]].readings
    for first, second in combinations(readings, 2):
        truths = [case.truth(first.when), case.truth(second.when)]
        if first.outcome is not second.outcome and any(truths):
            return True
        if None not in truths and bool(truths[0]) != bool(truths[1]):
            return True
    return False


def _in_a_gap(finding: Finding, case: _Case) -> Sighting | None:
    name = finding.about[0]
    code = case.codes[name]
    least, most = case.rulebook.facts[name].span
    if code is None or not least < code < most or case.decision.outcome.withholds:
        return None
    for step in (-1, 1):
        beside = case.changed({name: code + step})
        if beside.decision.suspect or not beside.firm_outcome.withholds:
            return None
    return Sighting(case.as_witness(finding, (case.decision.outcome,)))


def _with_facts_hidden(finding: Finding, case: _Case) -> Sighting | None:
    """The case lacks the finding's facts, and would fare otherwise with the witness's values."""
    if any(case.codes[name] is not None for name in finding.unknown):
        return None
    rulebook = case.rulebook
    witness = finding.witness or {}
    told = case.changed(
        {name: rulebook.facts[name].code(witness[name]) for name in finding.unknown}
    )
    outcome = case.decision.outcome
    if finding.kind is Kind.UNSAFE_DEFAULT:
        shows = told.holds_back(finding.about) and not outcome.withholds
    else:
        guarantee = guarantee_of(rulebook, finding)
        least = guarantee.at_least or Outcome.ALLOW
        is_promised = bool(told.truth(guarantee.when))
        shows = is_promised and outcome.rank < least.rank <= told.decision.outcome.rank
    if not shows or told.decision.suspect:
        return None
    return Sighting(told.as_witness(finding, (told.decision.outcome, outcome)), is_second=True)


def _laxer(finding: Finding, case: _Case) -> Sighting | None:
    """The case may be either of the two: it is set beside each of the finding's values in turn."""
    guarantee = guarantee_of(case.rulebook, finding)
    name = str(guarantee.never_laxer_with)
    fact = case.rulebook.facts[name]
    if case.codes[name] is None:
        return None
    with_better = case.changed({name: fact.code((finding.witness or {})[name])})
    with_worse = case.changed({name: fact.code(finding.worse)})
    for better, worse in ((with_better, case), (case, with_worse)):
        rise = (worse.codes[name] or 0) - (better.codes[name] or 0)
        is_worse = rise > 0 if guarantee.direction == "up" else rise < 0
        are_promised = all(
            each.truth(guarantee.within) and not each.decision.suspect for each in (better, worse)
        )
        if is_worse and are_promised and worse.decision.outcome.rank < better.firm_outcome.rank:
            seen = better.as_witness(finding, (better.decision.outcome, worse.decision.outcome))
            return Sighting(replace(seen, worse=worse.decision.facts[name]), worse is case)
    return None
