"""The facts of cases as a replay counted them, even if they would now be read otherwise."""

from collections.abc import Mapping, Sequence

from extraction.facts.evidence import Evidence
from guardapp.archive.earlier_turns import EarlierTurns, turns_before_cases
from guardapp.archive.memory import Recalled, evidence_by_case, recalled_before
from guardapp.archive.models import Case
from guardapp.archive.segments import Extent
from rulebase.facts import Fact
from rulebase.methods import has_method
from rulebase.replay.columns import Column
from rulebase.rulebook import Rulebook as Rules


def as_replayed(
    extent: Extent, rules: Rules, cases: Sequence[Case], recalled: Sequence[Recalled] | None = None
) -> list[dict[str, Evidence]]:
    """Today's evidence for each case, but for the values that the extent's columns contradict."""
    if recalled is None:
        recalled = recalled_in_replay(extent, rules, cases)
    return _as_in_columns(extent, rules, cases, evidence_by_case(rules, cases, recalled))


def recalled_in_replay(
    extent: Extent, rules: Rules, cases: Sequence[Case], turns: EarlierTurns | None = None
) -> list[Recalled]:
    """From the earlier turns as the replay read them, and leaving out those that it left out."""
    if not rules.remembered:
        return recalled_before(rules, cases)
    turns = turns or turns_before_cases(cases)
    withdrawn = {
        position
        for position in turns.cases
        if any(start <= position < stop for start, stop in extent.withdrawn)
    }
    earlier = list(turns.cases.values())
    today = evidence_by_case(rules, earlier, [Recalled({})] * len(earlier))
    then = dict(zip(turns.cases, _as_in_columns(extent, rules, earlier, today), strict=True))

    def read(name: str, _: Fact, wanted: Sequence[Case]) -> list[Evidence]:
        return [then[case.position][name] for case in wanted]

    return recalled_before(rules, cases, EarlierTurns(turns.cases, withdrawn), read)


def _as_in_columns(
    extent: Extent, rules: Rules, cases: Sequence[Case], today: Sequence[Mapping[str, Evidence]]
) -> list[dict[str, Evidence]]:
    evidence = [dict(each) for each in today]
    keys = extent.column_keys(
        rules, [name for name in rules.facts if has_method(rules.facts[name])]
    )
    for segment in extent.segments:
        counted = extent.included(segment)
        inside = [
            (case.position - segment.start, found)
            for case, found in zip(cases, evidence, strict=True)
            if segment.start <= case.position < segment.stop
            and counted[case.position - segment.start]
        ]
        if not (inside and keys):
            continue
        (loaded,) = extent.load(keys.values(), [segment])
        for name, key in keys.items():
            if key not in loaded.blobs:  # The replay has not finished.
                continue
            column = Column.from_bytes(loaded.blob(key))
            for offset, found in inside:
                then = column.observed(rules.facts[name], offset)
                if then != found[name].observed or found[name].source == "unread":
                    found[name] = Evidence(then, "replayed")
    return evidence
