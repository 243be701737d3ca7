"""Ranking the checks, terms, scores and facts by how well a fault in each explains the labels."""

from collections.abc import Iterator, Mapping
from math import log
from typing import NamedTuple

import numpy as np

from rulebase import limits
from rulebase.calculations import Calculation
from rulebase.errors import RulebookError
from rulebase.replay.columns import Column, Mask, count, unpack
from rulebase.replay.memory import Recall
from rulebase.rulebook import Check, Rulebook
from rulebase.suspects import priors
from rulebase.suspects.budget import Budget
from rulebase.suspects.chance import Chance
from rulebase.suspects.condition_search import ConditionSearch
from rulebase.suspects.edits import Edit
from rulebase.suspects.evidence import Evidence
from rulebase.suspects.labels import Labels, Positions, labels_of
from rulebase.suspects.misreadings import MisreadingSearch
from rulebase.suspects.overlaps import Counted, with_separate_faults_first
from rulebase.suspects.results import Ranking, Section, Suspect
from rulebase.suspects.setting_search import try_points, try_settings_of_check
from rulebase.suspects.sites import Owner
from rulebase.suspects.supposing import Supposing

MOST_SUSPECTS = 20
# Where only stray labels are wrong, some item is convincing less than once in so many times.
_ONCE_IN = 20
_FEWEST_WRONG_SAMPLED = 200


class _Weighed(NamedTuple):
    section: Section
    id: str
    evidence: Evidence


def rank(
    rulebook: Rulebook,
    columns: Mapping[str, Column],
    should_hold: Mask,
    included: Mask | None = None,
    most: int = MOST_SUSPECTS,
    most_searched: int | None = None,
    recall: Recall | None = None,
) -> Ranking:
    """Each included case should be held back where `should_hold` says so, and otherwise sent.

    An item is a suspect if one edit to it mends more cases than it breaks, or if it is a fact
    whose misreading could be behind a wrong case. Each edit is applied and run before it is given.
    The search takes what is remembered as it is in the columns; that last run asks `recall`.
    """
    labels = labels_of(rulebook, columns, should_hold, included, recall)
    if not labels.wrong.any():
        return Ranking(labels.size, 0, 0, (), labels.size, is_complete=True)
    supposing = Supposing(labels)
    sample = supposing
    most_searched = most_searched or limits.SUSPECT_CASES
    if labels.size > most_searched:
        sample = Supposing(labels.only(_sampled(labels, most_searched)))
    wrong_sampled = count(sample.labels.wrong)
    chance = Chance(sample.labels.size, wrong_sampled)

    def of_gain(gain: int) -> float:
        in_sample = max(gain, 0) * wrong_sampled // count(labels.wrong)
        return float(chance.of_gains(np.array(in_sample)))

    weighed, is_complete = _search(sample, chance)
    counted = _likeliest(weighed, supposing, most)
    suspects = tuple(with_separate_faults_first(counted, len(weighed), of_gain))[:most]
    return Ranking(
        labels.size, labels.misses, labels.false_holds, suspects, sample.labels.size, is_complete
    )


def _sampled(labels: Labels, size: int) -> Positions:
    """Wrong cases keep their share, unless that would leave too few of them to explain."""
    is_wrong = unpack(labels.wrong, labels.size)
    wrong, right = np.flatnonzero(is_wrong), np.flatnonzero(~is_wrong)
    in_proportion = len(wrong) * size // labels.size
    wanted = min(len(wrong), max(in_proportion, _FEWEST_WRONG_SAMPLED))
    shuffled = np.random.default_rng(0).permutation
    return np.concatenate([shuffled(wrong)[:wanted], shuffled(right)[: size - wanted]])


def _search(supposing: Supposing, chance: Chance) -> tuple[list[_Weighed], bool]:
    """The evidence against each item, and whether every edit was tried."""
    labels = supposing.labels
    rulebook = labels.rulebook
    # Each sort of search has its own budget, so that a huge one cannot starve the others.
    for_rewrites, for_new_tests, for_settings, for_facts = budgets = [Budget() for _ in range(4)]
    weighed = []

    conditions = ConditionSearch(supposing)
    for owner in _owners(supposing):
        evidence = Evidence(labels, chance)
        conditions.try_rewrites(owner, evidence, for_rewrites)
        if isinstance(owner.item, Check):
            try_settings_of_check(owner.item, supposing, evidence, for_settings)
        elif isinstance(owner.item, Calculation):
            try_points(owner.key, owner.item, supposing, evidence, for_settings)
        weighed.append(_Weighed(owner.section, owner.key, evidence))
    conditions.try_new_tests(for_new_tests)
    for section, name, evidence in weighed:
        if section != "checks" and supposing.users_of(name) < 2:
            evidence.total += log(priors.UNSHARED_TERM)

    misreadings = MisreadingSearch(supposing, chance)
    for name in sorted(rulebook.facts):
        evidence = Evidence(labels, chance)
        misreadings.try_fact(name, evidence, for_facts)
        weighed.append(_Weighed("facts", name, evidence))
    return weighed, not any(budget.has_run_out for budget in budgets)


def _owners(supposing: Supposing) -> Iterator[Owner]:
    """Should the budget run out, the checks left are those that apply to fewest wrong cases."""
    labels = supposing.labels
    rulebook = labels.rulebook

    def wrong_cases_met(check: Check) -> tuple[int, str]:
        return -count(labels.decisions.truth(check).possible & labels.wrong), check.id

    for name in sorted(rulebook.terms):
        yield Owner("terms", name, rulebook.terms[name])
    for name in sorted(rulebook.calculations):
        yield Owner("calculations", name, rulebook.calculations[name])
    for check in sorted(rulebook.checks, key=wrong_cases_met):
        yield Owner("checks", check.id, check)


def _likeliest(weighed: list[_Weighed], supposing: Supposing, most: int) -> list[Counted]:
    """Twice as many as are wanted, since one that explains other cases may yet move up."""
    if not weighed:  # A new rulebook has no facts and no checks.
        return []
    convincing = log(_ONCE_IN * len(weighed))
    by_evidence = sorted(weighed, key=lambda each: (-each.evidence.total, each.id))
    found = []
    for place, each in enumerate(by_evidence[: 2 * most]):
        is_convincing = each.evidence.total > convincing
        if place >= most and not is_convincing:
            break
        if counted := _counted(each, is_convincing, supposing):
            found.append(counted)
    return sorted(found, key=lambda each: _merit(each.suspect))


def _merit(suspect: Suspect) -> tuple[float, int, int, str]:
    effect = suspect.effect
    return -round(suspect.evidence, 6), -effect.gain, -effect.misses_mended, suspect.id


def _counted(weighed: _Weighed, is_convincing: bool, supposing: Supposing) -> Counted | None:
    """The item's best explanation, run on all the cases. None if it does not help there."""
    labels = supposing.labels
    best = weighed.evidence.best()
    if best is None:
        return None
    if isinstance(best, Edit):
        edit, misreading = best, None
        try:
            wrong_after = labels.wrong_under(best.applied_to(labels.rulebook))
        except RulebookError:  # It takes a condition past a limit of the format.
            return None
    else:
        edit, misreading = None, best.how
        wrong_after = best.wrong_after(supposing)
    effect = labels.effect(wrong_after)
    if effect.gain < 1:
        return None
    mended = labels.wrong & ~wrong_after
    suspect = Suspect(
        section=weighed.section,
        id=weighed.id,
        effect=effect,
        mended_cases=tuple(labels.positions[unpack(mended, labels.size)].tolist()),
        edit=edit,
        misreading=misreading,
        evidence=weighed.evidence.total,
        is_convincing=is_convincing,
    )
    return Counted(suspect, mended)
