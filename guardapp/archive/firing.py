"""How many archived cases each check fires on, counted on the columns."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from guardapp.archive.segments import Extent, Loaded, NotIndexedError
from rulebase.replay.columns import count, pack
from rulebase.replay.conditions import Truth
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules


@dataclass
class Firing:
    cases: int = 0  # those in which every fact of the check has been read
    fires: int = 0  # whether or not another check then sets it aside
    unsure: int = 0
    unread_facts: set[str] = field(default_factory=set)


def firings_of(
    extent: Extent, rules: Rules, checks: Sequence[Check], left_out: Collection[int] = ()
) -> dict[str, Firing]:
    """By id. A check needs only the columns behind its own facts. `left_out` is positions."""
    facts_of = {check.id: set(rules.facts_in(check.condition)) for check in checks}
    keys = extent.column_keys(rules, set().union(*facts_of.values()))
    needs = {check.id: extent.column_keys(rules, facts_of[check.id]).keys() for check in checks}
    firings = {check.id: Firing() for check in checks}
    for segment in extent.segments:
        positions = np.arange(segment.start, segment.stop)
        counted = pack(extent.included(segment) & ~np.isin(positions, list(left_out)))
        cases = count(counted)
        if not cases:
            continue
        (loaded,) = extent.load(keys.values(), [segment])
        built = {name for name, key in keys.items() if key in loaded.blobs}
        for check in checks:
            firings[check.id].unread_facts |= needs[check.id] - built
        ready = {check.id: facts_of[check.id] for check in checks if needs[check.id] <= built}
        for check_id, (sure, possible) in _truths(loaded, rules, ready).items():
            firing = firings[check_id]
            firing.cases += cases
            firing.fires += count(sure & counted)
            firing.unsure += count(possible & ~sure & counted)
    return firings


def _truths(loaded: Loaded, rules: Rules, facts_of: Mapping[str, set[str]]) -> dict[str, Truth]:
    """Of these checks, less any that remember a turn which is not yet read."""
    try:
        decisions = loaded.decisions(rules, set().union(*facts_of.values()))
    except NotIndexedError:
        facts_of = {
            key: facts for key, facts in facts_of.items() if facts.isdisjoint(rules.remembered)
        }
        decisions = loaded.decisions(rules, set().union(*facts_of.values()))
    return {key: decisions.truth(rules.check_by_id[key]) for key in facts_of}
