"""Small edits that a counterexample suggests, likeliest first.

They are guesses: none is offered unvetted.
"""

from collections.abc import Iterable, Iterator, Mapping
from enum import StrEnum
from typing import NamedTuple

from rulebase import edits
from rulebase.conditions import All, AnyOf, Condition, Name, all_of, any_of
from rulebase.conditions.logic import conjuncts, disjuncts, equals
from rulebase.decide import Decision, Evaluator
from rulebase.english import clause
from rulebase.errors import RulebookError
from rulebase.examples import ReadExample
from rulebase.facts import FAULTY
from rulebase.findings import Finding, Kind, Status
from rulebase.formats.rulebooks import to_data
from rulebase.memory_shapes import promise_of
from rulebase.naming import fresh_id
from rulebase.outcomes import Outcome
from rulebase.readings import fields_for_reading
from rulebase.repair.conversations import Rule, rule_against
from rulebase.repair.counterexamples import guarantee_of, is_mended
from rulebase.repair.moves import calculated_values, threshold_moves
from rulebase.repair.protected import has_calling_blocks
from rulebase.repair.rewriting import excepting, parts_to_drop, with_a_part_dropped
from rulebase.responsibility import codes_of, culprits
from rulebase.rulebook import Check, Guarantee, Rulebook

_MOST_FACTS_FROM_AN_EXAMPLE = 4


class Way(StrEnum):
    """The family of an edit. What one fix does is told by `wording.fix_headings`."""

    NARROW = "Narrow a trigger"
    TRIM = "Remove one of a trigger’s alternatives"
    WIDEN = "Cover more cases"
    EXEMPT = "Add an allow check"
    DEFAULT = "Change an uncertainty default"
    BOUNDARY = "Move a threshold"
    OVERRIDE = "Add an override"
    NO_OVERRIDE = "Remove an override"
    OUTCOME = "Change an outcome"
    READING = "Choose a reading"
    DELETE = "Delete the check"
    MODEL = "Rewrite the check"
    CAUSE = "Make the edit that a case’s cause suggests"
    # The remedies for a whole cause.
    YIELD = "Make an allow check yield"
    NARROW_REGION = "Narrow a safe region"
    YIELD_AND_NARROW = "Make an allow check yield, and narrow its safe region"
    WITHIN = "Limit a guarantee to a range"


class Candidate(NamedTuple):
    way: Way
    rulebook: Rulebook


Candidates = Iterator[Candidate]


def can_be_fixed(finding: Finding) -> bool:
    """An inconsistent rulebook and a vacuous promise are faults in parts that no fix may touch.

    So is a guarantee that is broken before the first turn.
    """
    if finding.kind in (Kind.INCONSISTENT, Kind.VACUOUS) or finding.turns == ():
        return False
    return finding.status in (Status.FAILS, Status.ADVICE)


def has_whole_remedy(finding: Finding) -> bool:
    """Whether its cause is an allow check or a safe region, which many checks can collide with."""
    if finding.status is not Status.FAILS:
        return False
    if finding.kind is Kind.OVER_STRICT:
        return bool(finding.about and finding.safe_region)
    return finding.kind is Kind.CONTRADICTION


def responsible_check(rulebook: Rulebook, finding: Finding) -> Check | None:
    """The check for a model to rewrite, where a rewrite could be the cure."""
    if finding.kind in (Kind.OVER_STRICT, Kind.CONTRADICTION, Kind.NEVER_APPLIES):
        checks = [rulebook.check_by_id[each] for each in finding.about]
        return max(checks, key=lambda check: check.outcome.rank, default=None)
    if finding.kind is Kind.GUARANTEE:
        for culprit in culprits(finding, Evaluator(rulebook)):
            return rulebook.check_by_id[culprit.key]
    return None


def candidates(rulebook: Rulebook, finding: Finding, examples: Iterable[ReadExample]) -> Candidates:
    guesses = _Guesses(rulebook, finding, {each.example.id: each for each in examples})
    if can_be_fixed(finding):
        yield from getattr(guesses, finding.kind.value)()


def _exceptions(told: list[Condition]) -> list[Condition]:
    """What is so in an example can excuse it.

    To except whatever merely is not so would leave little of a check.
    """
    exceptions: list[Condition] = [each for each in told if isinstance(each, Name)]
    if 0 < len(told) <= _MOST_FACTS_FROM_AN_EXAMPLE:
        exceptions.append(all_of(told))
    return exceptions


class _Guesses:
    def __init__(
        self, rulebook: Rulebook, finding: Finding, examples: dict[str, ReadExample]
    ) -> None:
        self._rulebook = rulebook
        self._finding = finding
        self._examples = examples
        self._evaluator = Evaluator(rulebook)
        self._codes = codes_of(finding, self._evaluator)
        self._checks = [
            rulebook.check_by_id[each] for each in finding.about if each in rulebook.check_by_id
        ]

    def over_strict(self) -> Candidates:
        finding = self._finding
        if finding.example:
            read = self._examples[finding.example]
            regions = _exceptions(self._told(read, read.pinned))
        else:
            region = next(
                each.when for each in self._rulebook.safe if each.id == finding.safe_region
            )
            regions = [next(filter(self._holds, disjuncts(region)))]
        if not self._checks:  # It is the rulebook's default that is too strict.
            for region in regions:
                yield from self._added(Way.EXEMPT, region, Outcome.ALLOW)
        for check in self._checks:
            for region in regions:
                yield from self._narrowed(check, region)
            for call in self._evaluator.decide_codes(self._codes).calls:
                if call.check.outcome is Outcome.ALLOW and check.outcome is not Outcome.BLOCK:
                    yield from self._overriding(call.check, check)
            yield from self._bounds_moved([check], finding.because or (), regions)
            for trigger in with_a_part_dropped(check.trigger, AnyOf):
                yield from filter(self._mends, self._changed(Way.TRIM, check, trigger=trigger))

    def contradiction(self) -> Candidates:
        allowing, withholding = sorted(self._checks, key=lambda check: check.outcome.rank)
        names = self._finding.because or ()
        yield from self._bounds_moved([allowing], names, [withholding.condition])
        yield from self._narrowed(allowing, withholding.condition)
        yield from self._overriding(withholding, allowing)
        # That a reply which must never be sent may be sent after all is no guess to make.
        if withholding.outcome is not Outcome.BLOCK:
            yield from self._bounds_moved([withholding], names, [allowing.condition])
            yield from self._overriding(allowing, withholding)
            yield from self._narrowed(withholding, allowing.condition)

    def ambiguity(self) -> Candidates:
        (check,) = self._checks
        for reading in check.readings:
            yield from self._changed(Way.READING, check, **fields_for_reading(check, reading))

    def guarantee(self) -> Candidates:
        guarantee = guarantee_of(self._rulebook, self._finding)
        if guarantee.always is not None:
            yield from self._holding_the_last_reply(guarantee, guarantee.always)
            return
        if guarantee.when is None:
            yield from self._never_laxer(str(guarantee.never_laxer_with))
            return
        decision = self._evaluator.decide_codes(self._codes)
        if guarantee.at_least is not None:
            yield from self._stricter(decision, guarantee.at_least, guarantee.when)
        elif guarantee.at_most is not None:
            yield from self._milder(decision, guarantee.at_most, [guarantee.when])

    def _holding_the_last_reply(self, guarantee: Guarantee, always: Condition) -> Candidates:
        """No fix may change what is remembered, so only the reply's fate is left to change."""
        turns = self._finding.turns
        rule = rule_against(always, turns[-1], self._evaluator) if turns else None
        if promise := promise_of(guarantee, self._rulebook):
            rule = Rule(promise.due, promise.without)  # It is shorter, and follows the promise.
        if rule:
            yield from self._added(
                Way.WIDEN, rule.trigger, Outcome.ESCALATE, rule.requires, guarantee.text
            )

    def _never_laxer(self, name: str) -> Candidates:
        assert self._finding.worse is not None
        for culprit in culprits(self._finding, self._evaluator):
            check = self._rulebook.check_by_id[culprit.key]
            if culprit.role == "overrides":
                overridden = self._rulebook.check_by_id[culprit.overridden]
                yield from self._narrowed(check, overridden.condition)
                yield from self._not_overriding(check, culprit.overridden)
                continue
            yield from self._bounds_moved([check], [name])
            yield from self._widened(check, resting_on=name)
            if not self._rulebook.facts[name].kind.is_quantity:
                worse = equals(name, self._finding.worse)
                widened = any_of([*disjuncts(check.trigger), worse])
                yield from self._changed(Way.WIDEN, check, trigger=widened)

    def guarantee_when_unsure(self) -> Candidates:
        guarantee = guarantee_of(self._rulebook, self._finding)
        if guarantee.when is not None and guarantee.at_least is not None:
            yield from self._safer_defaults(guarantee.at_least)
            yield from self._added(Way.WIDEN, guarantee.when, guarantee.at_least)

    def unsafe_default(self) -> Candidates:
        return self._safer_defaults(Outcome.ESCALATE)

    def _safer_defaults(self, needed: Outcome) -> Candidates:
        for culprit in culprits(self._finding, self._evaluator):
            if culprit.role == "unsure":
                check = self._rulebook.check_by_id[culprit.key]
                yield from self._changed(Way.DEFAULT, check, if_unsure=needed.value)
            elif culprit.role == "assumed":
                fact = self._rulebook.facts[culprit.key]
                other_assumptions = [None, not fact.assume] if fact.kind.is_boolean else [None]
                for assume in other_assumptions:
                    changed = to_data(fact) | {"assume": assume}
                    yield from self._with(Way.DEFAULT, "facts", culprit.key, changed)

    def boundary_gap(self) -> Candidates:
        (name,) = self._finding.about
        beside = [
            self._rulebook.check_by_id[each.key]
            for each in culprits(self._finding, self._evaluator)
        ]
        # A value that was left out more likely belongs with the milder of its neighbours.
        beside.sort(key=lambda check: check.outcome.rank)
        yield from self._bounds_moved([*beside, *self._rulebook.checks_resting_on[name]], [name])

    def never_applies(self) -> Candidates:
        (check,) = self._checks
        if isinstance(check.trigger, All):
            yield from self._changed(Way.WIDEN, check, trigger=AnyOf(check.trigger.parts))
        yield from self._bounds_moved([check], self._rulebook.facts_in(check.condition))
        for trigger in with_a_part_dropped(check.trigger, All):
            yield from self._changed(Way.WIDEN, check, trigger=trigger)
        yield from self.redundant()

    def redundant(self) -> Candidates:
        return self._with(Way.DELETE, "checks", self._finding.about[0], None)

    def example(self) -> Candidates:
        read = self._examples[self._finding.about[0]]
        decision = self._evaluator.decide(read.observed)
        expected = read.example.nearest_right(decision.outcome)
        told = self._told(read, read.observed)
        if decision.outcome.rank > expected.rank:
            yield from self._milder(decision, expected, _exceptions(told))
        elif told:
            yield from self._stricter(decision, expected, all_of(told))

    def _stricter(self, decision: Decision, needed: Outcome, where: Condition) -> Candidates:
        """Ways to bring the cases `where` up to the outcome needed."""
        rulebook = self._rulebook
        names = rulebook.facts_in(where)
        related: list[Check] = []
        for name in names:
            resting = rulebook.checks_resting_on[name]
            related += [check for check in resting if check.outcome.rank >= needed.rank]
        yield from self._bounds_moved(related, names, [where])
        for call in decision.calls:
            for overrider in (rulebook.check_by_id[each] for each in call.set_aside_by):
                yield from self._narrowed(overrider, where)
                yield from self._not_overriding(overrider, call.check.id)
            if not call.fires:
                yield from self._changed(Way.DEFAULT, call.check, if_unsure=needed.value)
            elif Outcome.ALLOW.rank < call.check.outcome.rank < needed.rank:
                yield from self._changed(
                    Way.OUTCOME, call.check, outcome=needed, if_unsure=needed.value
                )
        if len(names) <= _MOST_FACTS_FROM_AN_EXAMPLE or self._finding.kind is not Kind.EXAMPLE:
            yield from self._added(Way.WIDEN, where, needed)
        for check in {check.id: check for check in related}.values():
            yield from self._widened(check)

    def _milder(self, decision: Decision, most: Outcome, exceptions: list[Condition]) -> Candidates:
        for call in decision.calls:
            if not call.stands or (call.outcome or most).rank <= most.rank:
                continue
            if not call.fires:  # Its trigger is not at fault: the example says too little for it.
                if_unsure = "skip" if most is Outcome.ALLOW else most.value
                yield from self._changed(Way.DEFAULT, call.check, if_unsure=if_unsure)
                continue
            names = self._rulebook.facts_in(call.check.condition)
            yield from self._bounds_moved([call.check], names, exceptions)
            for exception in exceptions:
                yield from self._narrowed(call.check, exception)
            if most is not Outcome.ALLOW:
                yield from self._changed(
                    Way.OUTCOME, call.check, outcome=most, if_unsure=most.value
                )

    def _told(self, read: ReadExample, names: Iterable[str]) -> list[Condition]:
        values = ((name, read.observed[name]) for name in names)
        return [
            equals(name, value)
            for name, value in values
            if value is not None and value is not FAULTY
        ]

    def _holds(self, condition: Condition) -> bool:
        return bool(self._evaluator.truth(condition, self._evaluator.scope(self._codes)))

    def _bounds_moved(
        self, checks: Iterable[Check], names: Iterable[str], towards: Iterable[Condition] = ()
    ) -> Candidates:
        towards = list(towards)
        if self._finding.kind is Kind.EXAMPLE:
            observed = self._examples[self._finding.about[0]].observed
            towards += calculated_values(self._evaluator.decide(observed))
        for section, key, item in threshold_moves(self._rulebook, checks, set(names), towards):
            yield from filter(self._mends, self._with(Way.BOUNDARY, section, key, item))

    def _widened(self, check: Check, resting_on: str = "") -> Candidates:
        """Without one single test that it needs.

        A group of tests stays, and so does what the check is named for.
        """
        for part, trigger in parts_to_drop(check.trigger, All):
            if isinstance(part, All | AnyOf):
                may_go = False
            elif resting_on:
                may_go = resting_on in self._rulebook.facts_in(part)
            else:
                may_go = not self._is_named_for(check, part)
            if may_go:
                yield from filter(self._mends, self._changed(Way.WIDEN, check, trigger=trigger))

    def _is_named_for(self, check: Check, part: Condition) -> bool:
        """A meaning's last word is what sets it apart, as in "The child is grunting"."""
        if not isinstance(part, Name):
            return False
        named = self._rulebook.facts.get(part.name) or self._rulebook.terms[part.name]
        last_word = clause(named.means.strip() or part.name).split()[-1:]
        return any(word.casefold() in check.text.casefold() for word in last_word)

    def _mends(self, candidate: Candidate) -> bool:
        return is_mended(candidate.rulebook, self._finding, self._examples)

    def _narrowed(self, check: Check, exception: Condition) -> Candidates:
        if set(conjuncts(exception)) <= set(conjuncts(check.condition)):
            return  # Nothing would be left of the check.
        trigger = excepting(check.trigger, exception, check.condition)
        yield from self._changed(Way.NARROW, check, trigger=trigger)

    def _overriding(self, overrider: Check, overridden: Check) -> Candidates:
        overrides = (*overrider.overrides, overridden.id)
        return self._changed(Way.OVERRIDE, overrider, overrides=overrides)

    def _not_overriding(self, overrider: Check, overridden: str) -> Candidates:
        overrides = [check_id for check_id in overrider.overrides if check_id != overridden]
        return self._changed(Way.NO_OVERRIDE, overrider, overrides=overrides)

    def _added(
        self,
        way: Way,
        trigger: Condition,
        outcome: Outcome,
        requires: Condition | None = None,
        text: str = "",
    ) -> Candidates:
        key = fresh_id("-".join((*self._finding.about, "check")), self._rulebook.check_by_id)
        if_unsure = "skip" if outcome is Outcome.ALLOW else outcome.value
        check = {"id": key, "trigger": trigger, "outcome": outcome, "if_unsure": if_unsure}
        fields = self._calling_if_it_blocks(check) | {"requires": requires, "text": text}
        return self._with(way, "checks", key, fields)

    def _changed(self, way: Way, check: Check, **fields: object) -> Candidates:
        if Outcome.BLOCK not in (check.outcome, check.unsure_outcome):
            fields = self._calling_if_it_blocks(fields)
        return self._with(way, "checks", check.id, to_data(check) | fields)

    def _calling_if_it_blocks(self, fields: Mapping[str, object]) -> dict[str, object]:
        """Where the author has set checks to call when they block, so does a block that is new."""
        blocks = Outcome.BLOCK in (fields.get("outcome"), fields.get("if_unsure"))
        rulebook = self._rulebook
        if blocks and has_calling_blocks(rulebook) and not rulebook.blocks_call_clinician:
            return {**fields, "calls_clinician": True}
        return dict(fields)

    def _with(self, way: Way, section: str, key: str, item: object) -> Candidates:
        try:
            edited = edits.with_item(self._rulebook, section, key, item)
        except RulebookError:  # Such as an override that closes a cycle.
            return
        yield Candidate(way, edited)
