"""Storing live decisions and their cases. Calls that arrive together share one transaction.

Each must wait its turn for the archive's lock and for the disk, so a transaction each cannot keep
up with a busy assistant. Whoever gets the turn writes for all who are waiting, and nobody is
answered before their case is stored.
"""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction
from django.db.models import Model

from guardapp.archive.cases import lock_archive
from guardapp.archive.erased import append_without_erased
from guardapp.gateway.batching import Batcher
from guardapp.gateway.models import LiveDecision, TurnRecord
from guardapp.gateway.retries import Request
from rulebase.formats.cases import CaseRow

_TABLE = LiveDecision._meta.db_table


class OvertakenError(Exception):
    """A turn was decided with no lock held, and its conversation has changed since."""


@dataclass
class Entry:
    decision: LiveDecision
    row: CaseRow
    request: Request
    record: TurnRecord | None  # under rules that remember
    # For a turn that was decided with no lock held. It is asked under the archive's.
    still_holds: Callable[[], bool] | None = None
    stored: Future[LiveDecision] = field(default_factory=Future)


def store(entry: Entry) -> LiveDecision:
    """The stored decision, which for a retry is the first one."""
    if transaction.get_connection().in_atomic_block:
        # The caller may yet roll back, so it writes for itself alone.
        _settle([entry])
    else:
        _batcher.do(entry)
    stored = entry.stored.result(timeout=0)
    entry.request.require_same_content(stored.digest)
    return stored


def first_answer(request: Request) -> LiveDecision | None:
    """None unless the request is a retry."""
    first = _latest([request.key]).get(request.key)
    if first is None or not request.repeats(first.position, first.created_at):
        return None
    request.require_same_content(first.digest)
    return first


def _settle(entries: Sequence[Entry]) -> None:
    for rulebook in {entry.decision.rulebook_id for entry in entries}:
        batch = [entry for entry in entries if entry.decision.rulebook_id == rulebook]
        try:
            decisions = _write(rulebook, batch)
        except Exception as error:
            for entry in batch:
                entry.stored.set_exception(error)
        else:
            for entry, decision in zip(batch, decisions, strict=True):
                if decision is None:
                    entry.stored.set_exception(OvertakenError())
                else:
                    entry.stored.set_result(decision)


_batcher = Batcher(_settle)


@transaction.atomic
def _write(rulebook: int, entries: Sequence[Entry]) -> list[LiveDecision | None]:
    """Each entry's decision, or None for a turn that was overtaken."""
    archive = lock_archive(rulebook)
    latest = _latest([entry.decision.request_key for entry in entries])
    new: list[Entry] = []
    decisions: list[LiveDecision | None] = []
    for entry in entries:
        first = latest.get(entry.decision.request_key)
        if first is not None and entry.request.repeats(first.position, first.created_at):
            decisions.append(first)
        elif _is_overtaken(entry, new):
            decisions.append(None)
        else:
            latest[entry.decision.request_key] = entry.decision
            new.append(entry)
            decisions.append(entry.decision)
    if not new:
        return decisions
    rows = [(entry.row, entry.request.identity, entry.request.digest) for entry in new]
    follows = {place: entry.record.previous for place, entry in enumerate(new) if entry.record}
    positions = append_without_erased(archive, None, rows, follows=follows)
    for entry, position in zip(new, positions, strict=True):
        entry.decision.position = position
        if entry.record:
            entry.record.position = position
    _insert([entry.record for entry in new if entry.record])
    _insert([entry.decision for entry in new])
    return decisions


def _is_overtaken(entry: Entry, ahead: Sequence[Entry]) -> bool:
    """`ahead` are the entries of its batch that go before it, and are not yet stored."""
    if entry.still_holds is None:
        return False
    has_rival = any(each.row.conversation == entry.row.conversation for each in ahead)
    return has_rival or not entry.still_holds()


def _latest(keys: list[str]) -> dict[str, LiveDecision]:
    """Retries are rare, and SQL learns that there is none several times faster than the ORM."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT 1 FROM {_TABLE} WHERE request_key IN ({', '.join(['%s'] * len(keys))})", keys
        )
        if cursor.fetchone() is None:
            return {}
    return {
        each.request_key: each
        for each in LiveDecision.objects.filter(request_key__in=keys).order_by("position")
    }


def _insert(rows: Sequence[Model]) -> None:
    """In SQL, since `bulk_create` is slower and other calls wait."""
    if not rows:
        return
    database = connections[DEFAULT_DB_ALIAS]
    table = rows[0]._meta
    fields = [each for each in table.concrete_fields if each is not table.auto_field]
    columns = ", ".join(str(each.column) for each in fields)
    placeholders = ", ".join([f"({', '.join(['%s'] * len(fields))})"] * len(rows))
    values = [
        each.get_db_prep_save(getattr(row, each.attname), database)
        for row in rows
        for each in fields
    ]
    with database.cursor() as cursor:
        cursor.execute(f"INSERT INTO {table.db_table} ({columns}) VALUES {placeholders}", values)
