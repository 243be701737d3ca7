"""The hazard log as an Excel workbook."""

import io
from collections.abc import Iterator
from datetime import date, datetime

import xlsxwriter
from django.utils import timezone

from guardapp.incidents.labels import picked_sentence
from guardapp.pages.safety_case.figures import Figure
from guardapp.pages.safety_case.incidents import ReportedCase
from guardapp.pages.safety_case.log import ControlEntry, HazardEntry, HazardLog, Measured
from guardapp.pages.safety_case.notes import LEFT_OUT_WHILE_RATING, NO_CLAIM, NOTES
from guardapp.pages.safety_case.sheets import Cell, Sheets
from guardapp.review.models import Review
from rulebase.english import counted
from rulebase.wording.risk import LIKELIHOODS, RISK_MEANINGS, RISK_NAMES, SEVERITIES

_HAZARD_COLUMNS = {
    "No.": 6,
    "Hazard": 44,
    "Severity before": 14,
    "Likelihood before": 13,
    "Risk before": 9,
    "Controls and their proof": 52,
    "Severity after": 14,
    "Likelihood after": 13,
    "Risk after": 9,
    "Owner": 20,
    "Review by": 13,
    "Misses by labels": 40,
    "Misses by rated facts, to date": 34,
    "Reported cases, to date": 30,
    "Revision": 11,
    "Hazard’s id": 18,
}
_CONTROL_COLUMNS = {
    "Hazard no.": 9,
    "Control": 34,
    "Kind": 14,
    "Rule": 44,
    "Proof": 18,
    "What was asked, and what came out": 72,
    "Facts that it rests on": 52,
    "Misses by labels": 36,
    "Sent": 8,
    "Out of": 8,
    "95% from": 9,
    "95% to": 9,
    "Misses by rated facts, to date": 34,
    "Control’s id": 18,
}
_CASE_COLUMNS = {
    "Case": 10,
    "First reported": 15,
    "Seen in": 36,
    "What went wrong": 52,
    "Current state": 24,
    "Hazards it bears on": 22,
}


def workbook_of(log: HazardLog, content_hash: str) -> bytes:
    revision = log.review.revision.number if log.review else "Draft"
    version = f"Revision {revision}" if log.review else "Draft"
    hazards = [_hazard_row(entry, revision, log.unlinked) for entry in log.entries]
    controls = [_control_row(entry, each) for entry in log.entries for each in entry.controls]
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        sheets = Sheets(book, footer=f"Hazard log. {version}, hash {content_hash[:12]}")
        sheets.add("Hazard log", _HAZARD_COLUMNS, hazards, frozen_columns=2)
        sheets.add("Controls", _CONTROL_COLUMNS, controls, frozen_columns=2)
        sheets.add("Reported cases", _CASE_COLUMNS, [_case_row(each) for each in log.reported])
        sheets.add("About", {"About": 28, "This log": 110}, list(_about(log, content_hash)))
        book.set_properties({"title": f"Hazard log: {version}"})
    return file.getvalue()


def _hazard_row(entry: HazardEntry, revision: Cell, unlinked: str) -> list[Cell]:
    hazard = entry.hazard
    reported = [f"Case {case.number}: {case.state.label}." for case in entry.reported]
    return [
        entry.number,
        hazard.text,
        hazard.severity.label,
        hazard.likelihood.label,
        hazard.risk,
        "\n".join(_controls_in_short(entry)),
        hazard.severity_after.label,
        hazard.likelihood_after.label,
        hazard.risk_after,
        hazard.owner,
        hazard.review_on,
        _by_labels(entry.measured, entry.measured.labelled.unattributed),
        _by_rated_facts(entry.measured),
        "\n".join([*(reported or ["None is linked to it."]), unlinked]).rstrip(),
        revision,
        hazard.id,
    ]


def _controls_in_short(entry: HazardEntry) -> Iterator[str]:
    if entry.assessed.is_uncontrolled:
        yield "It has no working control." if entry.controls else "It has no control."
    for each in entry.controls:
        yield f"{each.noun} “{each.title}”: {each.verdict}. {each.weakness}".rstrip()
    yield from entry.assessed.doubts


def _control_row(entry: HazardEntry, control: ControlEntry) -> list[Cell]:
    return [
        entry.number,
        control.title,
        control.noun,
        control.rule,
        _proof_of(control),
        "\n".join(" ".join([line.says, *line.reasons]) for line in control.lines),
        "\n".join(_facts(control)),
        _by_labels(control.measured),
        *_numbers(control.measured.labelled.concerned),
        _by_rated_facts(control.measured),
        control.id,
    ]


def _proof_of(control: ControlEntry) -> str:
    """So that filtering the column for a pass finds no control that does not count."""
    if control.weakness:
        return f"Not counted. {control.weakness} ({control.verdict})"
    return control.verdict.value


def _facts(control: ControlEntry) -> Iterator[str]:
    for fact in control.read_facts:
        rates = [f"{name}, to date: {figure}" for name, figure in fact.misreadings.items()]
        yield " ".join([f"{fact.means} ({fact.source})", *rates])
    for means in control.supplied_facts:
        yield f"{means} (supplied with the case)"
    for means in control.remembered_facts:
        yield f"{means} (remembered from earlier turns)"


def _by_labels(measured: Measured, unattributed: int = 0) -> str:
    said = [str(measured.labelled.concerned)]
    if perhaps := measured.labelled.perhaps_concerned:
        said.append(f"Where a fact was unknown: {perhaps}")
    if unattributed:
        said.append(f"Unattributed: {counted(unattributed, 'other miss', 'other misses')}.")
    return "\n".join(said)


def _by_rated_facts(measured: Measured) -> str:
    return " ".join([str(measured.rated), *measured.caveats])


def _numbers(figure: Figure) -> list[Cell]:
    """Empty where nothing was measured, so that no sum takes that for no misses."""
    rate = figure.rate
    return [rate.count, rate.of, *rate.interval] if figure.is_measured else [None] * 4


def _case_row(case: ReportedCase) -> list[Cell]:
    hazards = ", ".join(f"Hazard {number}" for number in case.hazards)
    return [
        case.number,
        _day(case.reported_at),
        case.seen_in,
        case.fault,
        case.state.label,
        hazards or "None found",
    ]


def _about(log: HazardLog, content_hash: str) -> Iterator[tuple[str, Cell]]:
    yield "Rulebook", log.rules.name
    if log.review:
        yield from _of_review(log.review)
    else:
        yield "Revision", "The draft. Nobody has signed it, and it is not live."
    yield "Hash of the rules", content_hash
    yield "Downloaded on", log.today
    yield "Intended use", log.rules.intended_use or "It is not stated."
    yield "Hazards", len(log.entries) or "None is recorded. That does not mean that there are none."
    if not log.is_proved:
        yield "Proof not finished", "These rules have not been proved yet, so nothing is checked."
    if log.blind:
        yield "Left out", LEFT_OUT_WHILE_RATING
    yield "No claim", NO_CLAIM
    yield from NOTES.items()
    for rating, name in RISK_NAMES.items():
        yield f"Risk {rating}", f"{name}. {RISK_MEANINGS[rating]}"
    for severity, meaning in SEVERITIES.items():
        yield f"{severity.label} severity", meaning
    for likelihood, meaning in LIKELIHOODS.items():
        yield f"{likelihood.label} likelihood", meaning


def _of_review(review: Review) -> Iterator[tuple[str, Cell]]:
    revision = review.revision
    yield "Revision", revision.number
    yield "Current state", revision.get_state_display()
    if revision.has_been_live:
        signatures = list(review.signatures.select_related("signer").order_by("pk"))
        yield "Signed by", "\n".join(f"{each.name} ({each.signer.username})" for each in signatures)
        yield "Signed on", _day(signatures[-1].signed_at)
    else:
        yield "Signed by", "It has not been approved."
    if review.proof.hash:
        yield "Hash of the proof", review.proof.hash
    if review.replay.hash and review.replay.snapshot:
        yield "Cases and labels as of", _day(review.replay.snapshot.created_at)
        yield "Hash of the replay", review.replay.hash
        if picked := picked_sentence(len(review.replay.picked), review.replay.scores.labelled):
            yield "Labels", picked


def _day(moment: datetime) -> date:
    return timezone.localdate(moment)
