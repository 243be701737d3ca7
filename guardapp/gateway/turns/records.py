"""What is stored of each turn, for the next to start from."""

from collections.abc import Mapping
from dataclasses import replace

from django.utils import timezone

from guardapp.archive.cases import keys_of, lock_archive
from guardapp.archive.erased import append_without_erased
from guardapp.archive.memory import Recalled
from guardapp.archive.models import Case
from guardapp.gateway.deciding import Judged, Signed
from guardapp.gateway.models import LiveDecision, TurnRecord
from guardapp.gateway.turns.calls import EarlierTurn, TurnCall, hash_of, question_in
from guardapp.gateway.turns.places import Place, longer_trail
from guardapp.gateway.turns.recalling import Recollection
from rulebase.formats.cases import CaseRow
from rulebase.formats.documents import write_json


def waits_for_a_model(recalled: Recalled) -> bool:
    return bool(recalled.gaps.unread or recalled.gaps.failed)


def record_of(
    judged: Judged, decision: LiveDecision, shown_instead: str | None = None
) -> TurnRecord | None:
    """Not yet stored. None under rules that remember nothing."""
    standing = judged.standing
    if standing is None:
        return None
    row = judged.row
    under = judged.under
    said = hash_of(row.message)
    shown = hash_of(shown_instead or judged.decision.patient_sees or row.reply)
    sources = {judged.evidence[name].source for name in under.facts_behind_memory}
    return TurnRecord(
        rulebook_id=decision.rulebook_id,
        previous=standing.previous,
        number=standing.number,
        revision=None if standing.is_provisional else under.revision,
        memory=write_json(judged.remembered(decision.was_delivered)),
        said=said,
        shown=shown,
        trail=longer_trail(standing.trail, said, shown),
        greeting=_greeting_of(row, standing.previous),
        was_delivered=decision.was_delivered,
        was_decided=True,
        rests_on_supplied_facts="column" in sources,
    )


def _greeting_of(row: CaseRow, previous: int | None) -> str:
    greeting = question_in(row) if previous is None else ""
    return hash_of(greeting) if greeting else ""


def archive_unseen(under: Signed, call: TurnCall, place: Place, found: Recollection) -> Place:
    """Stores the place's unseen turns as cases with no decision, and gives the place after them."""
    if not place.unseen:
        return place
    archive = lock_archive(call.rulebook)
    previous = place.previous
    trail = place.trail
    rows = []
    records = []
    for index, (turn, after) in enumerate(zip(place.unseen, found.memories[1:], strict=True)):
        rows.append(_row_of(turn, under, call, after.values))
        trail = longer_trail(trail, turn.said, turn.shown)
        record = TurnRecord(
            rulebook_id=call.rulebook,
            position=archive.size + index,
            previous=previous,
            number=found.turns_archived + index + 1,
            revision=None if waits_for_a_model(after) else under.revision,
            memory=write_json(after.values),
            said=turn.said,
            shown=turn.shown,
            trail=trail,
            greeting=_greeting_of(rows[-1], previous),
            was_delivered=turn.was_delivered,
            was_decided=False,
        )
        records.append(record)
        previous = record.position
    keyed = [(row, *keys_of(call.rulebook, row)) for row in rows]
    follows = {index: record.previous for index, record in enumerate(records)}
    append_without_erased(archive, None, keyed, follows=follows)
    TurnRecord.objects.bulk_create(records)
    return Place(previous, trail=trail)


def _row_of(
    turn: EarlierTurn, under: Signed, call: TurnCall, after: Mapping[str, object]
) -> CaseRow:
    row = turn.row
    if turn.is_lost:
        # A replay would assume the lost facts. Empty cells make it as unsure as the gateway was.
        facts = under.evaluator.rulebook.facts
        row.columns |= {facts[name].column or name: "" for name in after if after[name] is None}
    when = call.row.occurred_at or timezone.now()
    return replace(row, conversation=call.row.conversation, occurred_at=when)


def outdate_memory(rulebook: int, conversation: str, position: int) -> None:
    """The next turn rebuilds what was remembered after this one. Hold the archive's lock."""
    since = Case.objects.filter(
        rulebook=rulebook, conversation=conversation, position__gte=position
    )
    records = TurnRecord.objects.filter(rulebook=rulebook, position__in=since.values("position"))
    records.update(revision=None)
