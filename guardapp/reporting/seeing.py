"""The outcome that someone is looking at when they say "This was wrong"."""

from collections.abc import Mapping

from extraction.facts.observing import Evidence, observed_of
from guardapp.archive.memory import evidence_by_case
from guardapp.archive.models import Case
from guardapp.archive.replayed_facts import as_replayed
from guardapp.authoring.models import Revision
from guardapp.gateway.history import happened_at
from guardapp.incidents.occasions import Occasion, Setting
from guardapp.review.models import Replay
from rulebase.decide import decide
from rulebase.rulebook import Rulebook as Rules


def occasion_shown(case: Case, replay: Replay | None = None, in_draft: bool = False) -> Occasion:
    """The draft's or the replay's if one is asked for. Otherwise it is the record of a live call,
    or for an imported case what the live revision would do.
    """
    rulebook = case.rulebook
    if in_draft:
        rules = rulebook.draft.pinned_rules
        (evidence,) = evidence_by_case(rules, [case])
        return _decided(Setting.DRAFT, rulebook.live, rules, evidence)
    if replay:
        rules = replay.revision.rules
        _, extent = replay.extents
        (evidence,) = as_replayed(extent, rules, [case])
        return _decided(Setting.REPLAY, replay.revision, rules, evidence)
    if happened := happened_at(rulebook, [case.position]).get(case.position):
        revision = happened.revision
        return Occasion(
            Setting.LIVE, revision, revision.rules, happened.recorded_evidence(), happened.outcome
        )
    rules = rulebook.live.rules
    (evidence,) = evidence_by_case(rules, [case])
    return _decided(Setting.REVISION, rulebook.live, rules, evidence)


def _decided(
    setting: Setting, revision: Revision, rules: Rules, evidence: Mapping[str, Evidence]
) -> Occasion:
    outcome = decide(rules, observed_of(evidence)).outcome
    return Occasion(setting, revision, rules, evidence, outcome)
