"""Which parts of a rulebook made a counterexample come out wrongly."""

from collections.abc import Iterator, Mapping
from typing import Literal, NamedTuple

from rulebase.conditions import Condition
from rulebase.decide import Decision, Evaluator
from rulebase.facts import Value
from rulebase.findings import Finding, Kind
from rulebase.kleene import Codes, Scope
from rulebase.memory import Updater


class Culprit(NamedTuple):
    role: Literal["applies", "stops_applying", "unsure", "overrides", "assumed"]
    key: str  # a check's id, or for "assumed" a fact's name
    codes: Codes  # the case in which it does so
    overridden: str = ""


def scope_of(values: Mapping[str, Value | None], evaluator: Evaluator) -> Scope:
    facts = evaluator.rulebook.facts
    return evaluator.scope({name: fact.code(values.get(name)) for name, fact in facts.items()})


def is_kept_by_holding(always: Condition, turn: Mapping[str, Value], evaluator: Evaluator) -> bool:
    """For the turn that breaks an `always` guarantee: whether it is the sending that does so."""
    if_held = Updater(evaluator).after(evaluator.decide(turn), delivered=False)
    return bool(evaluator.truth(always, scope_of(if_held, evaluator)))


def codes_of(finding: Finding, evaluator: Evaluator) -> dict[str, int | None]:
    """A fact that the witness lacks is unknown, as it may be in a real case."""
    witness = finding.witness or {}
    return {name: fact.code(witness.get(name)) for name, fact in evaluator.rulebook.facts.items()}


def culprits(finding: Finding, evaluator: Evaluator) -> Iterator[Culprit]:
    """For a finding about an outcome. It sets the case beside the one it should have matched."""
    if finding.turns is not None:  # A conversation has no one case to set beside another.
        return
    rulebook = evaluator.rulebook
    codes = codes_of(finding, evaluator)
    here = evaluator.decide_codes(codes)
    if finding.kind is Kind.BOUNDARY_GAP:
        name = finding.about[0]
        for beside in (codes | {name: (codes[name] or 0) + step} for step in (-1, 1)):
            calls = evaluator.decide_codes(beside).calls
            yield from (
                Culprit("applies", c.check.id, beside)
                for c in calls
                if c.fires and c.stands and c.check.outcome.withholds
            )
        return
    guarantee = next((each for each in rulebook.guarantees if (each.id,) == finding.about), None)
    if finding.kind is Kind.GUARANTEE and guarantee and guarantee.at_most:
        firing = [call for call in here.calls if call.fires and call.stands]
        strictest = max((call.check.outcome.rank for call in firing), default=0)
        too_strict = max(strictest, guarantee.at_most.rank + 1)
        deciding = (call for call in firing if call.check.outcome.rank >= too_strict)
        yield from (Culprit("applies", call.check.id, codes) for call in deciding)
        return
    varied = codes | dict.fromkeys(finding.unknown)
    if finding.worse is not None and guarantee and guarantee.never_laxer_with:
        varied[guarantee.never_laxer_with] = rulebook.facts[guarantee.never_laxer_with].code(
            finding.worse
        )
    yield from _of_laxness(here, evaluator.decide_codes(varied), varied, is_varied=varied != codes)


def _of_laxness(firm: Decision, lax: Decision, codes: Codes, is_varied: bool) -> Iterator[Culprit]:
    """What a real case leaves unknown in both decisions is no part of their difference."""
    yield from (Culprit("assumed", name, codes) for name in lax.assumed if name not in firm.assumed)
    lax_calls = {call.check.id: call for call in lax.calls}
    for call in filter(lambda call: call.fires, firm.calls):
        if call.check.outcome.rank <= lax.outcome.rank or (is_varied and not call.stands):
            continue
        later = lax_calls.get(call.check.id)
        if later is None:
            yield Culprit("stops_applying", call.check.id, codes)
        elif later.set_aside_by:
            yield from (Culprit("overrides", by, codes, call.check.id) for by in later.set_aside_by)
        else:
            yield Culprit("unsure", call.check.id, codes)
