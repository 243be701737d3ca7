"""The one-case evaluator.

It is the definition of what a rulebook means; the other engines must agree with it.
"""

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cache

from rulebase.bounds import Calculated
from rulebase.conditions import Condition
from rulebase.facts import FAULTY, Value
from rulebase.kleene import Codes, Scope, Truth, compile_calculation, compile_test
from rulebase.outcomes import Outcome, strictest
from rulebase.rulebook import BUILT_IN_FALLBACK, Check, Rulebook


@dataclass(frozen=True, slots=True)
class Call:
    """A check that fires or is unsure."""

    check: Check
    fires: bool
    set_aside_by: tuple[str, ...]

    @property
    def outcome(self) -> Outcome | None:
        return self.check.outcome if self.fires else self.check.unsure_outcome

    @property
    def stands(self) -> bool:
        return not self.set_aside_by and self.outcome is not None

    @property
    def blocks_and_calls(self) -> bool:
        """It blocks the reply, and is itself set to call a clinician when it does."""
        return self.check.calls_clinician and self.stands and self.outcome is Outcome.BLOCK


@dataclass(frozen=True)
class Decision:
    outcome: Outcome
    facts: Mapping[str, Value | None]  # as supplied or read, before any assumption
    faulty: tuple[str, ...]
    broken_exclusions: tuple[tuple[str, ...], ...]
    met_impossible: tuple[str, ...]
    assumed: tuple[str, ...]
    calls: tuple[Call, ...]  # in the order of their checks' ids
    default_applies: bool
    clinician_called: bool
    urgent: bool
    patient_sees: str | None  # None when the reply itself is delivered
    calculations: Mapping[str, Calculated] = field(default_factory=dict)  # after any assumption

    @property
    def suspect(self) -> bool:
        return bool(self.faulty or self.broken_exclusions or self.met_impossible)

    @property
    def standing(self) -> tuple[str, ...]:
        return tuple(call.check.id for call in self.calls if call.stands)


class Evaluator:
    """A rulebook compiled once, to decide many cases."""

    def __init__(self, rulebook: Rulebook) -> None:
        self.rulebook = rulebook
        facts = rulebook.facts
        self._terms = {
            name: compile_test(term.when, facts) for name, term in rulebook.terms.items()
        }
        self._calculations = {
            name: compile_calculation(each, facts) for name, each in rulebook.calculations.items()
        }
        self._checks = {check.id: compile_test(check.condition, facts) for check in rulebook.checks}
        self._impossible = {case.id: compile_test(case.when, facts) for case in rulebook.impossible}
        self._assumptions = {
            name: fact.assumed_code for name, fact in facts.items() if fact.assume is not None
        }
        self._bearing_on = cache(rulebook.bearing_on)
        self._test = cache(lambda condition: compile_test(condition, facts))

    def decide(self, observed: Mapping[str, object]) -> Decision:
        """Decide from exact values.

        A missing or None fact is unknown; FAULTY or any unfit value is faulty.
        """
        codes: dict[str, int | None] = {}
        faulty = []
        for name, fact in self.rulebook.facts.items():
            value = observed.get(name)
            codes[name] = None if value is None or value is FAULTY else fact.code(value)
            if value is not None and codes[name] is None:
                faulty.append(name)
        return self.decide_codes(codes, tuple(faulty))

    def decide_codes(
        self, codes: Codes, faulty: tuple[str, ...] = (), among: Iterable[Check] | None = None
    ) -> Decision:
        """With `among`, which lists overriders first, the other checks count as deleted."""
        rulebook = self.rulebook
        exclusions, impossible = self.violations(self.scope(codes))
        assumed = {
            name: code
            for name, code in self._assumptions.items()
            if codes[name] is None and name not in faulty
        }
        scope = self.scope({**codes, **assumed})
        calls = self._calls(rulebook.overriders_first if among is None else among, scope)
        in_order = tuple(calls[check_id] for check_id in sorted(calls))
        firing = [call.check for call in in_order if call.fires and call.stands]

        default_applies = not any(check.outcome is Outcome.ALLOW for check in firing)
        called_for = [call.outcome for call in in_order if call.stands and call.outcome]
        if default_applies:
            called_for.append(rulebook.default)
        if faulty or exclusions or impossible:
            called_for.append(rulebook.if_suspect)
        outcome = strictest(called_for)
        urgent = any(check.critical for check in firing)
        block_calls = outcome is Outcome.BLOCK and (
            rulebook.blocks_call_clinician or any(call.blocks_and_calls for call in in_order)
        )
        facts = {}
        for name, fact in rulebook.facts.items():
            code = codes[name]
            facts[name] = None if code is None else fact.value(code)
        return Decision(
            outcome=outcome,
            facts=facts,
            faulty=faulty,
            broken_exclusions=exclusions,
            met_impossible=impossible,
            assumed=tuple(assumed),
            calls=in_order,
            default_applies=default_applies,
            clinician_called=urgent or block_calls or Outcome.ESCALATE in called_for,
            urgent=urgent,
            patient_sees=self._fallback(firing) if outcome.withholds else None,
            calculations={name: scope.calculated(name) for name in rulebook.calculations},
        )

    def scope(self, codes: Codes) -> Scope:
        return Scope(codes, self._terms, self._calculations)

    def truth(self, condition: Condition, scope: Scope) -> Truth:
        return self._test(condition)(scope)

    def violations(self, scope: Scope) -> tuple[tuple[tuple[str, ...], ...], tuple[str, ...]]:
        """The exclusions that the values break, and the impossible cases that they meet."""
        return (
            tuple(
                [
                    group
                    for group in self.rulebook.exclusions
                    if [scope[name] for name in group].count(True) > 1
                ]
            ),
            self.impossible_cases(scope),
        )

    def impossible_cases(self, scope: Scope) -> tuple[str, ...]:
        return tuple([case_id for case_id, test in self._impossible.items() if test(scope)])

    def stands(self, check_id: str, scope: Scope) -> bool:
        """Whether one check stands, without the cost of deciding the others."""
        if not self.rulebook.overriders[check_id] and self._checks[check_id](scope):
            return True
        call = self._calls(self._bearing_on(check_id), scope).get(check_id)
        return call is not None and call.stands

    def _calls(self, overriders_first: Iterable[Check], scope: Scope) -> dict[str, Call]:
        calls: dict[str, Call] = {}
        set_aside_by: dict[str, tuple[str, ...]] = {}
        for check in overriders_first:
            truth = self._checks[check.id](scope)
            if truth is None or truth:
                calls[check.id] = Call(check, bool(truth), set_aside_by.get(check.id, ()))
                if truth and check.id not in set_aside_by:
                    for overridden in check.overrides:
                        set_aside_by[overridden] = (*set_aside_by.get(overridden, ()), check.id)
        return calls

    def _fallback(self, firing: list[Check]) -> str:
        with_text = [check for check in firing if check.fallback]
        chosen = [check for check in with_text if check.critical] or with_text
        texts = dict.fromkeys(check.fallback for check in chosen)
        return "\n\n".join(texts) or self.rulebook.fallback or BUILT_IN_FALLBACK


_recently_compiled: deque[Evaluator] = deque(maxlen=4)


def decide(rulebook: Rulebook, observed: Mapping[str, object]) -> Decision:
    """Decides one case, reusing a recent evaluator where it can.

    Compiling costs several times what deciding does, and a page decides many cases under one or two
    rulebooks.
    """
    evaluator = next(
        (each for each in _recently_compiled.copy() if each.rulebook is rulebook), None
    )
    if evaluator is None:
        _recently_compiled.append(evaluator := Evaluator(rulebook))
    return evaluator.decide(observed)
