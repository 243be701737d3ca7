"""Choosing cases by their columns.

A test names the columns it needs, and gives a mask for each segment.
"""

from collections.abc import Callable, Collection, Iterable, Sequence
from datetime import date
from typing import NamedTuple

import numpy as np

from guardapp.archive.days import day_of
from guardapp.archive.models import Case
from guardapp.archive.search import Search, scan
from guardapp.archive.segment_builder import EPOCH
from guardapp.archive.segments import DAYS, Extent, Loaded, Positions, attribute_key
from guardapp.archive.text_index.narrowing import narrowed
from rulebase.conditions import Condition
from rulebase.outcomes import Outcome
from rulebase.replay.columns import Mask, Plane, unpack
from rulebase.replay.conditions import ColumnConditions
from rulebase.replay.decide import Decisions
from rulebase.replay.unknowns import UnsureHolds
from rulebase.rulebook import Rulebook as Rules

_CASES_AT_A_TIME = 2_000


class Test(NamedTuple):
    keys: Collection[str]
    mask: Callable[[Loaded], Mask]


def select(extent: Extent, tests: Sequence[Test]) -> Positions:
    """Raises NotIndexedError if a column is missing."""
    found = [np.zeros(0, np.int64)]
    for loaded in extent.load({key for test in tests for key in test.keys}):
        mask = extent.included(loaded.segment)
        for test in tests:
            mask &= test.mask(loaded)
        found.append(np.flatnonzero(mask) + loaded.segment.start)
    return np.concatenate(found)


def among(positions: Positions) -> Test:
    def mask(loaded: Loaded) -> Mask:
        return np.isin(np.arange(loaded.segment.start, loaded.segment.stop), positions)

    return Test((), mask)


def with_outcome(key: str, outcomes: Iterable[Outcome]) -> Test:
    wanted = np.isin(np.arange(len(Outcome)), [outcome.rank for outcome in outcomes])
    return Test([key], lambda loaded: wanted[loaded.ranks(key)])


def _on_facts(
    extent: Extent, rules: Rules, names: Sequence[str], plane: Callable[[Decisions], Plane]
) -> Test:
    keys = extent.column_keys(rules, names).values()
    return Test(
        keys, lambda loaded: unpack(plane(loaded.decisions(rules, names)), loaded.segment.size)
    )


def where_check_stands(extent: Extent, rules: Rules, check_id: str) -> Test:
    names = rules.facts_in(*(check.condition for check in rules.bearing_on(check_id)))
    return _on_facts(extent, rules, names, lambda decisions: decisions.stands(check_id))


def where_check_fires(extent: Extent, rules: Rules, check_id: str) -> Test:
    """Whether or not another check then sets it aside."""
    check = rules.check_by_id[check_id]
    names = rules.facts_in(check.condition)
    return _on_facts(extent, rules, names, lambda decisions: decisions.truth(check).sure)


def where_true(extent: Extent, rules: Rules, condition: Condition) -> Test:
    """On the facts as they were read: an assumed value shows nothing about what happens."""

    def plane(decisions: Decisions) -> Plane:
        conditions = ColumnConditions(rules, decisions.columns, decisions.size, assuming=False)
        return conditions.truth(condition).sure

    return _on_facts(extent, rules, rules.facts_in(condition), plane)


def where_unknown(extent: Extent, rules: Rules, name: str) -> Test:
    return _on_facts(extent, rules, [name], lambda decisions: ~decisions.columns[name].known)


def where_known(extent: Extent, rules: Rules, name: str) -> Test:
    return _on_facts(extent, rules, [name], lambda decisions: decisions.columns[name].known)


def where_held(extent: Extent, rules: Rules, plane: Callable[[UnsureHolds], Plane]) -> Test:
    return _on_facts(
        extent, rules, list(rules.facts), lambda decisions: plane(UnsureHolds(decisions))
    )


def where_withheld_is(extent: Extent, rules: Rules, is_withheld: bool) -> Test:
    """For rules whose outcomes are not stored, such as a draft."""

    def plane(decisions: Decisions) -> Plane:
        return decisions.withheld if is_withheld else ~decisions.withheld

    return _on_facts(extent, rules, list(rules.facts), plane)


def with_attribute(name: str, value: str) -> Test:
    def mask(loaded: Loaded) -> Mask:
        labels, codes = loaded.attribute(name)
        if value not in labels:
            return np.zeros(len(codes), np.bool_)
        return np.asarray(codes == labels.index(value))

    return Test([attribute_key(name)], mask)


def between(first: date | None, last: date | None) -> Test:
    first_day = first or EPOCH
    last_day = last or date.max
    least = max((first_day - EPOCH).days, 0)  # A case with no date has a negative day.
    most = (last_day - EPOCH).days
    return Test([DAYS], lambda loaded: (loaded.days >= least) & (loaded.days <= most))


def on_days(rulebook: int, first: date | None, last: date | None) -> Test:
    """As `between`, by the day that each case shows now.

    A segment keeps the days that it was sealed with, which are a day out if the installation's zone
    has changed, or if an earlier version took a date for midnight UTC. So the cases at each end are
    looked up.
    """
    sealed = between(first, last)
    first_day = first or date.min
    last_day = last or date.max
    doubtful: list[int] = []
    if first:
        doubtful += [(first - EPOCH).days - 1, (first - EPOCH).days]
    if last:
        doubtful += [(last - EPOCH).days, (last - EPOCH).days + 1]

    def mask(loaded: Loaded) -> Mask:
        fits = sealed.mask(loaded)
        start = loaded.segment.start
        at_an_end = (np.flatnonzero(np.isin(loaded.days, doubtful)) + start).tolist()
        for offset in range(0, len(at_an_end), _CASES_AT_A_TIME):
            cases = Case.objects.filter(
                rulebook=rulebook, position__in=at_an_end[offset : offset + _CASES_AT_A_TIME]
            )
            dates = cases.values_list("position", "occurred_at", "day_only")
            for position, occurred_at, day_only in dates:
                if occurred_at:
                    fits[position - start] = first_day <= day_of(occurred_at, day_only) <= last_day
        return fits

    return Test([DAYS], mask)


def containing(rulebook: int, text: str, newest_first: Positions, most: int) -> Positions:
    """The first cases whose text has the words, or whose id they are.

    The scan stops once it has enough.
    """
    found: list[int] = []
    search = Search(text)
    for matches in scan(rulebook, search, narrowed(rulebook, search, newest_first)):
        found += matches.tolist()
        if len(found) >= most:
            break
    return np.array(found[:most], np.int64)


def where_outcomes_differ(first: str, second: str) -> Test:
    return Test([first, second], lambda loaded: loaded.ranks(first) != loaded.ranks(second))
