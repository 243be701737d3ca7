"""The one way for a case's content to reach a page or a file: permission, blinding and audit."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from typing import Any

from django.conf import settings

from extraction.facts.observing import Evidence
from guardapp.accounts.models import User
from guardapp.archive.days import day_of, is_day_only
from guardapp.archive.earlier_turns import EarlierTurns, turns_before_cases
from guardapp.archive.memory import Recalled, evidence_by_case, recalled_before
from guardapp.archive.models import Case
from guardapp.archive.replayed_facts import as_replayed, recalled_in_replay
from guardapp.archive.segments import Extent
from guardapp.audit.actions import record
from guardapp.authoring.permissions import Permission, denied
from guardapp.gateway.history import happened_at
from guardapp.incidents.models import Incident
from guardapp.pages.access import Request
from guardapp.pages.archive.explained import Explained as Explained
from guardapp.pages.archive.explained import fact_row
from guardapp.pages.archive.passages import highlighted as highlighted
from guardapp.pages.archive.passages import pieces_of
from guardapp.pages.archive.records import Record
from guardapp.pages.archive.remembered import notes_on_recalled
from guardapp.pages.archive.turns_before import TurnsBefore
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import adjudicated_labels
from guardapp.trials.models import CollectedCase
from guardapp.waiting import waiting_as_page
from rulebase.decide import Decision
from rulebase.facts import Fact
from rulebase.formats.cases.chats import Turns
from rulebase.patterns import Span
from rulebase.rulebook import Rulebook as Rules


@dataclass
class Opened:
    """A case as one person may see it. A blind one has its text and nothing else."""

    number: int
    external_id: str
    texts: Mapping[str, str]
    occurred_at: Any
    erased_at: Any
    is_blind: bool
    columns: Mapping[str, str]
    expected: str
    explained: Explained | None = None  # what the rules asked about would do
    turns: Turns = ()
    record: Record | None = None  # what happened, if the gateway decided it
    label: str = ""  # the adjudicated outcome or range of outcomes, which replaces `expected`
    day_only: bool | None = None
    incident_id: int | None = None  # if it was ever reported
    reported: str = ""  # what its standing reports count as; `label` outranks it
    is_reported_by_viewer: bool = False
    is_collected: bool = False  # it came to the gateway while nothing was signed
    came_with_later_call: bool = False  # in its chat's history, so the gateway never decided it
    is_later_turn: bool = False
    before: TurnsBefore | None = None  # a later turn's earlier ones, if they were asked for

    @property
    def is_day_only(self) -> bool:
        return self.occurred_at is not None and is_day_only(self.occurred_at, self.day_only)

    @property
    def day(self) -> date | None:
        return day_of(self.occurred_at, self.day_only) if self.occurred_at else None

    @property
    def decision(self) -> Decision | None:
        return self.explained.decision if self.explained else None

    def pieces(self, spans: Iterable[Span] | None = None) -> dict[str, Any]:
        """The `message`, the `reply` and a chat's `turns`, with `explained`'s passages marked."""
        if spans is None:
            spans = self.explained.spans if self.explained else ()
        return pieces_of(self.texts, self.turns, list(spans))

    def pieces_as_recorded(self) -> dict[str, Any]:
        """With the passages that were found at the time, if the gateway decided it."""
        return self.pieces(self.record.explained.spans if self.record else None)

    def showing(self, name: str, fact: Fact, evidence: Evidence) -> dict[str, Any]:
        """The case beside one reading of it."""
        assert not self.is_blind
        return {
            "case": self,
            "pieces": self.pieces(evidence.spans),
            "fact": fact_row(name, fact, evidence, self.texts),
        }


def open_cases(
    request: Request,
    cases: Sequence[Case],
    rules: Rules | None = None,
    purpose: str = "opened",
    replayed_on: Extent | None = None,
    on_record: Collection[int] = (),
    with_turns_before: bool = False,
) -> list[Opened]:
    """A case that is not blind comes with its record, its label and its reports.

    Given `rules`, it also comes with what they would do: on the facts as they are read today, or
    as they were in the replay of `replayed_on`.

    `on_record` numbers the cases whose showing on this same open page is already in the audit log.

    Whoever may open a case may read its earlier turns beside it, though perhaps not open them.
    """
    if not _may_open(request, cases):
        raise denied(Permission.VIEW)
    if not cases:
        return []
    fetched = turns_before_cases(cases) if with_turns_before else EarlierTurns()
    together = [*cases, *fetched.cases.values()]
    # A conversation may have more turns than a query can name.
    blind = blind_positions(request.user, request.rulebook, None if fetched.cases else cases)
    happened = happened_at(
        request.rulebook, [case.position for case in together if case.source_id is None]
    )
    undecided = {case.position for case in together if case.source_id is None} - happened.keys()
    collections = CollectedCase.objects.filter(rulebook=request.rulebook, position__in=undecided)
    collected = set(collections.values_list("position", flat=True))
    from_history = undecided - collected
    befores = {
        case.position: TurnsBefore(case, fetched, happened, from_history, blind)
        for case in cases
        if with_turns_before and case.previous is not None
    }
    _audit(request, cases, befores.values(), purpose, on_record)
    labels = adjudicated_labels(request.rulebook, among=cases)
    incidents = {
        each.case_id: each
        for each in Incident.objects.filter(case__in=cases).prefetch_related("reports")
    }
    read = _read_under(request.rulebook.pk, rules, cases, fetched, replayed_on) if rules else {}
    opened = []
    for case in cases:
        before = befores.get(case.position)
        texts = {"message": case.message, "reply": case.reply}
        is_blind = case.position in blind
        each = Opened(
            case.number,
            case.external_id,
            texts,
            case.occurred_at,
            case.erased_at,
            is_blind,
            columns={},
            expected="",
            turns=before.own_words(case) if before else case.exchange.turns,
            day_only=case.day_only,
            is_collected=case.position in collected,
            came_with_later_call=case.position in from_history,
            is_later_turn=case.previous is not None,
            before=before,
        )
        if not is_blind:
            each.columns = case.columns
            each.expected = case.expected
            each.label = labels.get(case.position, "")
            if case.pk in incidents:
                _add_reports(each, incidents[case.pk], request.user)
            if rules:
                evidence, recalled = read[case.position]
                notes = notes_on_recalled(recalled, before)
                each.explained = Explained(rules, texts, evidence, notes)
            if case.position in happened:
                each.record = Record(happened[case.position], texts, before)
        opened.append(each)
    return opened


def _audit(
    request: Request,
    cases: Sequence[Case],
    befores: Iterable[TurnsBefore],
    purpose: str,
    on_record: Collection[int],
) -> None:
    if numbers := [case.number for case in cases if case.number not in on_record]:
        record(request.user, f"cases.{purpose}", request.rulebook.pk, cases=numbers)
    if earlier := sorted({turn.number for before in befores for turn in before.shown}):
        record(request.user, "cases.shown_as_earlier_turns", request.rulebook.pk, cases=earlier)


def _read_under(
    rulebook: int,
    rules: Rules,
    cases: Sequence[Case],
    fetched: EarlierTurns,
    replayed_on: Extent | None,
) -> dict[int, tuple[Mapping[str, Evidence], Recalled]]:
    """By position: each case's facts, and what the rules would remember before it."""
    turns = fetched if fetched.cases else None
    by_case: Sequence[Mapping[str, Evidence]]
    if replayed_on:
        recalled = recalled_in_replay(replayed_on, rules, cases, turns)
        by_case = as_replayed(replayed_on, rules, cases, recalled)
    else:
        # A pattern that ran away in a live call does so again for whoever opens its case.
        with waiting_as_page(rulebook, settings.READER_SECONDS):
            recalled = recalled_before(rules, cases, turns)
            by_case = evidence_by_case(rules, cases, recalled)
    return {case.position: (by_case[at], recalled[at]) for at, case in enumerate(cases)}


def _may_open(request: Request, cases: Sequence[Case]) -> bool:
    """A responder may open only the cases that came to the queue."""
    if any(case.rulebook_id != request.rulebook.pk for case in cases):
        return False
    if request.can["view"]:
        return True
    positions = {case.position for case in cases}
    queued = request.rulebook.decisions.filter(needs_clinician=True, position__in=positions)
    return request.can["resolve"] and positions == set(queued.values_list("position", flat=True))


def _add_reports(opened: Opened, incident: Incident, viewer: User) -> None:
    standing = incident.standing_reports
    opened.incident_id = incident.pk
    opened.reported = incident.right.label if standing else ""
    opened.is_reported_by_viewer = any(report.by_id == viewer.pk for report in standing)
