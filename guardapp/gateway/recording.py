"""Storing live decisions and their cases. Calls that arrive together share one transaction.

Each must wait its turn for the archive's lock and for the disk, so a transaction each cannot keep
up with a busy assistant. Whoever gets the turn writes for all who are waiting, and nobody is
answered before their case is stored.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from queue import SimpleQueue

from django.db import DEFAULT_DB_ALIAS, connection, connections, transaction

from guardapp.archive.cases import lock_archive
from guardapp.archive.erased import append_without_erased
from guardapp.gateway.models import LiveDecision, TurnRecord
from guardapp.gateway.retries import Request
from rulebase.formats.cases import CaseRow

_TABLE = LiveDecision._meta.db_table
_FIELDS = LiveDecision._meta.concrete_fields
_INSERT = f"INSERT INTO {_TABLE} ({', '.join(str(each.column) for each in _FIELDS)}) VALUES "
_ROW = f"({', '.join(['%s'] * len(_FIELDS))})"


@dataclass
class Entry:
    decision: LiveDecision
    row: CaseRow
    request: Request
    record: TurnRecord | None  # under rules that remember
    stored: Future[LiveDecision] = field(default_factory=Future)


_waiting: SimpleQueue[Entry] = SimpleQueue()
_turn = threading.Lock()


def store(entry: Entry) -> LiveDecision:
    """The stored decision, which for a retry is the first one."""
    if transaction.get_connection().in_atomic_block:
        # The caller may yet roll back, so it writes for itself alone.
        _settle([entry])
    else:
        _waiting.put(entry)
        with _turn:
            if not entry.stored.done():
                _settle([_waiting.get() for _ in range(_waiting.qsize())])
    stored = entry.stored.result()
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
                entry.stored.set_result(decision)


@transaction.atomic
def _write(rulebook: int, entries: Sequence[Entry]) -> list[LiveDecision]:
    archive = lock_archive(rulebook)
    latest = _latest([entry.decision.request_key for entry in entries])
    new = []
    for entry in entries:
        first = latest.get(entry.decision.request_key)
        if first is None or not entry.request.repeats(first.position, first.created_at):
            latest[entry.decision.request_key] = entry.decision
            new.append(entry)
    rows = [(entry.row, entry.request.identity, entry.request.digest) for entry in new]
    follows = {place: entry.record.previous for place, entry in enumerate(new) if entry.record}
    positions = append_without_erased(archive, None, rows, follows=follows)
    for entry, position in zip(new, positions, strict=True):
        entry.decision.position = position
        if entry.record:
            entry.record.position = position
            entry.record.save(force_insert=True)
    if new:
        _insert([entry.decision for entry in new])
    return [latest[entry.decision.request_key] for entry in entries]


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


def _insert(decisions: list[LiveDecision]) -> None:
    database = connections[DEFAULT_DB_ALIAS]
    values = [
        each.get_db_prep_save(getattr(row, each.attname), database)
        for row in decisions
        for each in _FIELDS
    ]
    with database.cursor() as cursor:
        cursor.execute(_INSERT + ", ".join([_ROW] * len(decisions)), values)
