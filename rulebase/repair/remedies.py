"""Remedies for a whole cause.

A fix changes what the rulebook does. A remedy changes only what it claims: that an allow check
is sure to win, that a region is safe, or that a guarantee holds for every value.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from typing import NamedTuple

from rulebase import edits
from rulebase.conditions.logic import conjuncts
from rulebase.errors import RulebookError
from rulebase.findings import Finding, Kind, Status
from rulebase.formats.rulebooks import to_data
from rulebase.outcomes import Outcome
from rulebase.proof.budget import budget, is_out_of_time
from rulebase.proof.prover import TIMEOUT_SECONDS, prove
from rulebase.repair.candidates import Way, has_whole_remedy
from rulebase.repair.counterexamples import guarantee_of
from rulebase.repair.fixes import Fix, Repair
from rulebase.repair.narrowing import with_region_narrowed
from rulebase.repair.ranges import splits_for
from rulebase.repair.vetting import ModelFacts, Refusal, RefusedPatchError, Vetter
from rulebase.rulebook import Check, Guarantee, Region, Rulebook


class _Guess(NamedTuple):
    way: Way
    rulebook: Rulebook
    collisions: tuple[str, ...] = ()


def remedies(
    rulebook: Rulebook,
    cause: Sequence[Finding],
    *,
    timeout_seconds: float = TIMEOUT_SECONDS,
    model_facts: ModelFacts = lambda rulebook: {},
    progress: Callable[[int], None] = lambda tried: None,
    budget_seconds: float | None = None,
) -> Repair:
    """For findings that have one cause. The remedy that removes most faults comes first."""
    vetter = Vetter(rulebook, cause[0], timeout_seconds=timeout_seconds, model_facts=model_facts)
    result = Repair()
    with budget(budget_seconds):
        for tried, make in enumerate(_Guesses(rulebook, cause, timeout_seconds).makers()):
            progress(tried)
            try:
                if (guess := make()) is None:
                    continue
                change = vetter.vet_remedy(guess.rulebook)
            except RefusedPatchError as error:
                result.refused[error.refusal] += 1
            except RulebookError:  # Such as a term that is longer than a condition may be.
                result.refused[Refusal.TOO_LARGE] += 1
            else:
                removed = vetter.faults_removed(guess.rulebook)
                # A larger change that removes no more is not worth offering.
                if all(removed > earlier.faults_removed for earlier in result.fixes):
                    result.fixes.insert(
                        0, Fix(guess.way, guess.rulebook, change, removed, guess.collisions)
                    )
        result.ran_out_of_time = is_out_of_time()
    return result


class _Guesses:
    def __init__(self, rulebook: Rulebook, cause: Sequence[Finding], seconds: float) -> None:
        self._rulebook = rulebook
        self._cause = cause
        self._seconds = seconds
        self._collisions = cache(self._find_collisions)

    def makers(self) -> Iterator[Callable[[], _Guess | None]]:
        """Smallest change first. Making a guess needs the prover, so it too can be refused."""
        first = self._cause[0]
        if first.kind is Kind.GUARANTEE and first.status is Status.FAILS:
            guarantee = guarantee_of(self._rulebook, first)
            if guarantee.never_laxer_with:
                yield lambda: self._limited(guarantee)
        elif not has_whole_remedy(first):
            return
        elif first.kind is Kind.CONTRADICTION:
            checks = (self._rulebook.check_by_id[each] for each in first.about)
            allowing = next(check for check in checks if check.outcome is Outcome.ALLOW)
            yield lambda: _Guess(Way.YIELD, _yielding(self._rulebook, [allowing]))
            if twins := [each for each in self._rulebook.safe if _are_twins(allowing, each)]:
                yield lambda: self._narrowed(twins, [allowing])
        else:
            yield lambda: self._narrowed(self._regions_at_fault(), [])
            region = next(each for each in self._rulebook.safe if each.id == first.safe_region)
            if allowing_too := [each for each in self._rulebook.checks if _are_twins(each, region)]:
                yield lambda: self._narrowed(self._regions_at_fault(), allowing_too)

    def _find_collisions(self) -> dict[str, list[str]]:
        """The checks that hold back replies in each region. A finding names only one region."""
        collisions = {}
        for region in self._rulebook.safe:
            findings = self._faults(self._rulebook.replace(safe=[region]), Kind.OVER_STRICT)
            collisions[region.id] = [check_id for each in findings for check_id in each.about]
        return collisions

    def _regions_at_fault(self) -> list[Region]:
        """A check's fault goes only once every region that it collides with is narrowed."""
        blamed = {check_id for finding in self._cause for check_id in finding.about}
        return [
            each for each in self._rulebook.safe if blamed.intersection(self._collisions()[each.id])
        ]

    def _narrowed(self, regions: Sequence[Region], allowing: Sequence[Check]) -> _Guess:
        patched = _yielding(self._rulebook, allowing)
        collisions: list[str] = []
        for region in regions:
            if colliding := self._collisions()[region.id]:
                checks = [self._rulebook.check_by_id[each] for each in colliding]
                patched = with_region_narrowed(patched, region, checks)
                collisions += colliding
        way = Way.YIELD_AND_NARROW if allowing else Way.NARROW_REGION
        return _Guess(way, patched, tuple(dict.fromkeys(collisions)))

    def _limited(self, guarantee: Guarantee) -> _Guess | None:
        """Only where the number is dangerous at both ends.

        What is cut off must keep the opposite promise. Otherwise it has a gap, to be mended.
        """
        opposite = "down" if guarantee.direction == "up" else "up"
        for kept, cut_off in splits_for(self._rulebook, guarantee):
            limited = to_data(guarantee) | {"within": kept}
            mirrored = limited | {"within": cut_off, "direction": opposite}
            halves = (self._rulebook.replace(guarantees=[each]) for each in (limited, mirrored))
            if not any(self._faults(half, Kind.GUARANTEE) for half in halves):
                patched = edits.with_item(self._rulebook, "guarantees", guarantee.id, limited)
                return _Guess(Way.WITHIN, patched)
        return None

    def _faults(self, rulebook: Rulebook, kind: Kind) -> list[Finding]:
        without_examples = rulebook.replace(examples=[])
        findings = prove(without_examples, [kind], timeout_seconds=self._seconds).findings
        if any(each.status is Status.UNDECIDED for each in findings):
            raise RefusedPatchError(Refusal.UNDECIDED)
        return findings


def _are_twins(check: Check, region: Region) -> bool:
    """One exemption is often written twice: as an allow check, and as a safe region."""
    if check.outcome is not Outcome.ALLOW or check.yields:
        return False
    return set(conjuncts(check.condition)) == set(conjuncts(region.when))


def _yielding(rulebook: Rulebook, checks: Sequence[Check]) -> Rulebook:
    for check in checks:
        rulebook = edits.with_item(rulebook, "checks", check.id, to_data(check) | {"yields": True})
    return rulebook
