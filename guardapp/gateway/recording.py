"""Storing live decisions and their cases. Calls that arrive together share one transaction.

Each must wait its turn for the archive's lock and for the disk, so a transaction each cannot keep up with a busy
assistant. Whoever gets the turn writes for all who are waiting, and nobody is answered before their case is stored.
"""

import threading
from collections.abc import Sequence
from concurrent.futures import Future
from dataclasses import dataclass, field
from datetime import timedelta
from queue import SimpleQueue

from django.db import transaction

from guardapp.archive.cases import append, lock_archive
from guardapp.errors import RefusedError
from guardapp.gateway.models import LiveDecision
from rulebase.formats.cases import CaseRow

# With no id to go by, the same exchange within this time is taken to be a retry.
RETRY_WINDOW = timedelta(minutes=5)


@dataclass
class Entry:
    decision: LiveDecision
    row: CaseRow
    identity: str
    is_named: bool  # whether the caller gave it an id or a key
    stored: Future[LiveDecision] = field(default_factory=Future)


_waiting: SimpleQueue[Entry] = SimpleQueue()
_turn = threading.Lock()


def store(entry: Entry) -> LiveDecision:
    """The stored decision, which for a retry is the first one."""
    if transaction.get_connection().in_atomic_block:  # The caller may yet roll back, so it writes for itself alone.
        _settle([entry])
    else:
        _waiting.put(entry)
        with _turn:
            if not entry.stored.done():
                _settle([_waiting.get() for _ in range(_waiting.qsize())])
    stored = entry.stored.result()
    if stored.digest != entry.decision.digest:
        raise RefusedError("This id was already used for a different exchange.")
    return stored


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
    keys = [entry.decision.request_key for entry in entries]
    query = (
        f"SELECT * FROM gateway_livedecision WHERE request_key IN ({', '.join(['%s'] * len(keys))}) ORDER BY position"
    )
    latest = {decision.request_key: decision for decision in LiveDecision.objects.raw(query, keys)}
    new = []
    for entry in entries:
        first = latest.get(entry.decision.request_key)
        if first is None or not (entry.is_named or entry.decision.created_at - first.created_at < RETRY_WINDOW):
            latest[entry.decision.request_key] = entry.decision
            new.append(entry)
    positions = append(archive, None, [(entry.row, entry.identity, entry.decision.digest) for entry in new])
    for entry, position in zip(new, positions, strict=True):
        entry.decision.position = position
    LiveDecision.objects.bulk_create(entry.decision for entry in new)
    return [latest[entry.decision.request_key] for entry in entries]
