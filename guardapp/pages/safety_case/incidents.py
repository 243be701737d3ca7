"""Reported cases as a report may show them: numbers, dates and outcomes, and nobody's words."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from extraction.facts.observing import observed_of
from guardapp.accounts.models import User
from guardapp.archive.memory import evidence_by_case
from guardapp.authoring.models import Rulebook
from guardapp.incidents.models import Report
from guardapp.incidents.occasions import Setting
from guardapp.pages.safety_case.controls import Place, every_control, named_controls, subject_of
from guardapp.reporting.progress import Progress, State, Tracker
from rulebase.decide import Evaluator
from rulebase.english import counted, listed
from rulebase.facts import Observed
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.rules import RESULTS

_SETTINGS = {
    Setting.LIVE: "A live call, under revision {}",
    Setting.REPLAY: "The replay of revision {}",
    Setting.REVISION: "An imported case, under revision {}",
    Setting.DRAFT: "A draft",
}


@dataclass(frozen=True)
class ReportedCase:
    number: int
    reported_at: datetime
    seen_in: str
    fault: str
    state: State
    is_open: bool
    hazards: Sequence[int]  # their numbers in the log


def reported_cases(user: User, rulebook: Rulebook, rules: Rules) -> list[ReportedCase]:
    """Oldest first, without those that are blind to this person. `rules` has the hazards."""
    progress = Tracker.seen_by(user, rulebook).progress()[::-1]
    concerned = _controls_concerned(progress, rules, rulebook.live.rules)
    numbered = list(enumerate(rules.hazards, 1))
    return [
        ReportedCase(
            each.incident.case.number,
            each.incident.all_reports[0].created_at,
            _SETTINGS[Setting(each.report.setting)].format(each.report.revision.number),
            _fault(each),
            each.state,
            each.is_open,
            [number for number, hazard in numbered if places.intersection(hazard.controls)],
        )
        for each, places in zip(progress, concerned, strict=True)
    ]


def in_short(cases: Sequence[ReportedCase]) -> str:
    """Such as “3 cases: 2 open and 1 mended.”"""
    counts = Counter(case.state for case in cases)
    states = [f"{counts[state]:,} {state.label.lower()}" for state in State if counts[state]]
    return f"{counted(len(cases), 'case')}: {listed(states)}." if cases else "None."


def _fault(progress: Progress) -> str:
    was = RESULTS[Outcome(progress.report.outcome)].capitalize()
    return f"{was}; reported as one that should be {progress.incident.right.in_words}"


def _controls_concerned(
    progress: Sequence[Progress], rules: Rules, live: Rules
) -> list[set[Place]]:
    """A case is looked at as it was read then, as these rules read it, and as the live ones do.

    So a case that was misread comes to bear on its hazard once the reader has been mended.
    """
    places = set(named_controls(rules))
    found = [set[Place]() for _ in progress]
    if not places or not progress:
        return found
    cases = [each.incident.case for each in progress]
    for reading in [rules] if live == rules else [rules, live]:
        finder = _Finder(reading, places)
        for concerned, evidence in zip(found, evidence_by_case(reading, cases), strict=True):
            concerned |= finder.concerned_by(observed_of(evidence))
    reports = Report.objects.prefetch_related("revision").in_bulk(
        [each.report.pk for each in progress]
    )
    finders: dict[str, _Finder] = {}
    for concerned, each in zip(found, progress, strict=True):
        report = reports[each.report.pk]
        if report.document not in finders:
            finders[report.document] = _Finder(report.occasion.rules, places)
        concerned |= finders[report.document].concerned_by(report.occasion.observed)
    return found


class _Finder:
    """Finds, under one revision's rules, which of some controls concern a case."""

    def __init__(self, rules: Rules, places: set[Place]) -> None:
        self._evaluator = Evaluator(rules)
        self._subjects = {
            place: subject
            for place, control in every_control(rules).items()
            if place in places and (subject := subject_of(control)) is not None
        }

    def concerned_by(self, observed: Mapping[str, Observed]) -> set[Place]:
        """Those whose condition the case meets, and the checks that stood though unsure."""
        evaluator = self._evaluator
        facts = evaluator.rulebook.facts
        decision = evaluator.decide(observed)
        codes = {
            name: None if value is None else facts[name].code(value)
            for name, value in decision.facts.items()
        }
        scope = evaluator.scope(codes)
        met = {place for place, each in self._subjects.items() if evaluator.truth(each, scope)}
        return met | {("checks", key) for key in decision.standing}
