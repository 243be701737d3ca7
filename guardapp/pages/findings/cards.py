"""One finding as a page shows it: its story, what is to blame, and what can be done next."""

from dataclasses import dataclass, replace
from typing import Any

from django.urls import reverse
from django.utils.http import urlencode

from guardapp.authoring.drafts import stamp
from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import highlighted
from guardapp.pages.archive.listing import like_query
from guardapp.pages.examples.blinding import HIDDEN
from guardapp.pages.examples.tags import CaseNote, case_notes
from guardapp.pages.findings.archived import Seen, Tally
from guardapp.pages.findings.conversations import ToldConversation, conversation_of
from guardapp.pages.findings.drawings import drawing_of
from guardapp.pages.findings.presenters import ProofView
from guardapp.pages.maps.presenters import MapView
from guardapp.review.concerns import BARRING
from guardapp.review.fix_actions import is_of_draft
from guardapp.review.models import FindingGroup
from guardapp.review.stored_findings import Marked
from rulebase import edits
from rulebase.findings import Finding, Kind, Status
from rulebase.repair.candidates import can_be_fixed
from rulebase.rulebook import Check
from rulebase.wording.calling import Calling
from rulebase.wording.stories import Row

_PLAIN_FIELDS = ("trigger", "when", "always", "readings")
_MOST_DRAWINGS = 6  # on a page: each can take a tenth of a second


@dataclass
class Card:
    finding: Finding
    headline: str
    detail: str
    table: list[Row]
    drawing: MapView | None
    conversation: ToldConversation | None  # the shortest that breaks an `always` guarantee
    case: Seen | None  # the archived case that the story tells of; without one, it is made up
    tally: Tally | None  # of the whole cause
    bars: bool  # whether it must be mended before anyone can sign
    mark: str
    blame: list[tuple[str, str]]  # a sentence, and the address of its form field
    like: str  # the query that finds archived cases like it
    passages: list[list[tuple[str, bool]]]
    source: str  # the query that names this finding
    question: str  # the query that names its SMT-LIB
    readings: list[tuple[int, str, str]]
    critical: tuple[str, str] | None
    seen: str
    # These two addresses are given while the draft is as it was proved.
    fixes: str
    remedy: str  # for the whole cause
    kin: str = ""  # how its cause is tied to others
    example_case: CaseNote | None = None  # of an example that points at one

    @property
    def compares(self) -> bool:
        return any(row.instead for row in self.table)


class Cards:
    def __init__(self, request: Request, view: ProofView) -> None:
        self._example_cases = case_notes(request, view.rules)
        self._view = view
        self._causes = view.causes
        self._calling = Calling(view.rules)
        self._drawings = 0
        self._draft = view.proof.rulebook.draft.rules
        self._is_of_draft = is_of_draft(view.proof, view.proof.rulebook)

    def card(
        self,
        group: FindingGroup,
        index: int,
        marked: Marked,
        case: Seen | None,
        tally: Tally | None = None,
        speaks_for_others: bool = False,
    ) -> Card:
        finding = marked.finding
        check = self._check_to_mend(finding)
        told = self._causes.retold(case.sighting) if case else finding
        is_second = case is not None and case.sighting.is_second
        card = Card(
            finding=finding,
            headline=self._causes.headline(finding),
            detail=self._causes.detail(told, case.name if case else "", is_second),
            table=self._causes.table(told, is_second),
            drawing=self._drawing(told),
            conversation=conversation_of(self._view, finding),
            case=case,
            tally=tally,
            bars=finding.status is Status.FAILS and finding.kind in BARRING,
            mark="New" if marked.is_new else self._view.not_new,
            blame=self._blame(told, speaks_for_others),
            like=self._like(finding),
            passages=self._passages(finding),
            source=f"proof={self._view.proof.pk}&group={group.order}&finding={index}",
            question=_question_query(finding),
            readings=self._readings_to_choose(finding, check),
            critical=self._check_to_make_critical(finding, check),
            seen=stamp(check),
            fixes=self._fixes_address(finding, group, index),
            remedy=self._remedy_address(finding, group),
        )
        if finding.kind is Kind.REDUNDANT:
            caution = self._calling.caution_on_deleting(
                self._view.rules.check_by_id[finding.about[0]]
            )
            card.detail = f"{card.detail} {caution}".strip()
        if finding.kind is Kind.EXAMPLE:
            card.example_case = self._example_cases.get(finding.about[0])
        if card.example_case and card.example_case.is_blind:
            return replace(card, detail=HIDDEN, blame=[], fixes="", remedy="")
        return card

    def _drawing(self, finding: Finding) -> MapView | None:
        if self._drawings == _MOST_DRAWINGS or finding.turns is not None:
            return None
        drawing = drawing_of(self._view, finding)
        if drawing is not None:
            self._drawings += 1
        return drawing

    def _check_to_mend(self, finding: Finding) -> Check | None:
        """The check that the card's one-click steps would change.

        They change the draft, so they are offered only while it has the check as it was proved.
        """
        if finding.kind not in (Kind.AMBIGUITY, Kind.OVER_STRICT, Kind.CONTRADICTION):
            return None
        if finding.witness is None:
            return None
        for key in finding.about:
            check = self._view.rules.check_by_id[key]
            has_a_step = check.outcome.withholds or finding.kind is Kind.AMBIGUITY
            if has_a_step and self._draft.check_by_id.get(check.id) == check:
                return check
        return None

    def _blame(self, finding: Finding, speaks_for_others: bool) -> list[tuple[str, str]]:
        if finding.status in (Status.NOT_CHECKED, Status.UNDECIDED):
            return []
        blame = self._causes.blame_shared if speaks_for_others else self._causes.blame
        return [
            (each.says, self._field_address(each.section, each.key, each.field))
            for each in dict.fromkeys(blame(finding))
        ]

    def _like(self, finding: Finding) -> str:
        """One case is not like a whole conversation."""
        if finding.witness is None or finding.turns is not None:
            return ""
        return like_query(self._causes.like(finding), finding.unknown, self._view.replay_id)

    def _passages(self, finding: Finding) -> list[list[tuple[str, bool]]]:
        key = finding.example or ""
        if not key and finding.kind is Kind.EXAMPLE:
            key = finding.about[0]
        example = self._causes.examples.get(key)
        spans = [span for found in (finding.spans or {}).values() for span in found]
        if not (example and spans):
            return []
        return [highlighted(text, source, spans) for source, text in example.texts.items()]

    def _readings_to_choose(
        self, finding: Finding, check: Check | None
    ) -> list[tuple[int, str, str]]:
        if check is None or finding.kind is not Kind.AMBIGUITY:
            return []
        return [
            (number, reading.label, self._causes.reading(reading))
            for number, reading in enumerate(check.readings)
        ]

    def _check_to_make_critical(
        self, finding: Finding, check: Check | None
    ) -> tuple[str, str] | None:
        if check is None or finding.kind is Kind.AMBIGUITY or self._draft.overriders[check.id]:
            return None
        return check.id, self._causes.check_name(check.id)

    def _fixes_address(self, finding: Finding, group: FindingGroup, index: int) -> str:
        if not (self._is_of_draft and can_be_fixed(finding)):
            return ""
        proof = self._view.proof
        return reverse("fixes", args=[proof.rulebook_id, proof.pk, group.order, index])

    def _remedy_address(self, finding: Finding, group: FindingGroup) -> str:
        is_shared = group.size > 1 or finding.kind in (Kind.CONTRADICTION, Kind.OVER_STRICT)
        if not (self._is_of_draft and finding.status is Status.FAILS and is_shared):
            return ""
        proof = self._view.proof
        return reverse("remedies", args=[proof.rulebook_id, proof.pk, group.order])

    def _field_address(self, section: str, key: str, field: str) -> str:
        if key and key not in edits.items_of(self._draft, section):
            return ""
        if section == "facts" and field == "assume" and self._draft.facts[key].kind.is_boolean:
            field = "assume_yes_no"
        if section == "facts" and field == "read":
            field = "source"  # Its controls follow the choice of how the fact is known.
        return reverse(
            "edit",
            args=[self._view.proof.rulebook_id, section, *filter(None, [key])],
            fragment=field if field in _PLAIN_FIELDS else f"field-{field}",
        )


def _question_query(finding: Finding) -> str:
    query: dict[str, Any] = {"kind": finding.kind, "about": finding.about}
    if finding.example:
        query["example"] = finding.example
    return urlencode(query, doseq=True)
