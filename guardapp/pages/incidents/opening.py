"""Opening a reported case for one person, blinded and audited as any case is."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from django.shortcuts import get_object_or_404

from guardapp.errors import RefusedError
from guardapp.incidents.models import Incident
from guardapp.incidents.occasions import Occasion, Setting
from guardapp.incidents.ranges import OutcomeRange
from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import Opened, open_cases
from guardapp.pages.archive.explained import Explained
from guardapp.pages.archive.remembered import notes_on
from guardapp.reporting.actions import BLIND
from guardapp.reporting.progress import right_for


def explained_of(case: Opened, occasion: Occasion) -> Explained:
    if occasion.setting is Setting.LIVE and case.record:
        return case.record.explained
    return Explained(occasion.rules, case.texts, occasion.evidence, notes_on(case.before))


@dataclass
class Reported:
    """A reported case as it was when it went wrong. It is never blind."""

    incident: Incident
    case: Opened

    @property
    def occasion(self) -> Occasion:
        return self.incident.occasion

    @property
    def right(self) -> OutcomeRange:
        adjudicated = OutcomeRange.of(self.case.label) if self.case.label else None
        return right_for(self.incident, adjudicated)

    @cached_property
    def explained(self) -> Explained:
        return explained_of(self.case, self.occasion)

    def pieces(self) -> dict[str, Any]:
        return self.case.pieces(self.explained.spans)


def open_incident(
    request: Request, incident_id: int, purpose: str = "opened", with_turns_before: bool = False
) -> Reported:
    """Refuses a rater to whom its case is blind."""
    incidents = request.rulebook.incidents.select_related("case__source", "closed_by")
    with_reports = incidents.prefetch_related(
        "reports__by", "reports__ended_by", "reports__revision"
    )
    incident = get_object_or_404(with_reports, pk=incident_id)
    (case,) = open_cases(
        request, [incident.case], purpose=purpose, with_turns_before=with_turns_before
    )
    if case.is_blind:
        raise RefusedError(BLIND)
    return Reported(incident, case)
