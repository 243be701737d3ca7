"""Deciding a live exchange under the signed revision, and archiving it."""

import time
import uuid
from collections.abc import Mapping
from dataclasses import asdict, dataclass, replace
from datetime import timedelta
from functools import lru_cache

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from extraction.facts.observing import Evidence, Exchange, observe_one, observed_of
from guardapp.archive.cases import append, keys_of, lock_archive, short_hash
from guardapp.archive.live_reader import read_now
from guardapp.archive.readings import remembering
from guardapp.authoring.models import Revision
from guardapp.errors import RefusedError
from guardapp.gateway.models import LiveDecision
from rulebase.decide import Decision, Evaluator
from rulebase.formats.cases import CaseRow
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import loads
from rulebase.outcomes import Outcome

# With no id to go by, the same exchange within this time is taken to be a retry.
RETRY_WINDOW = timedelta(minutes=5)


class NothingSignedError(Exception):
    """The rulebook has only its empty starting point, which would allow everything."""


@dataclass(frozen=True)
class Signed:
    revision: Revision
    evaluator: Evaluator


@lru_cache(maxsize=32)
def signed(revision_id: int, content_hash: str) -> Signed:
    revision = Revision.objects.get(pk=revision_id, content_hash=content_hash)
    if revision.is_starting_point:
        raise NothingSignedError
    return Signed(revision, Evaluator(loads(revision.document)))


@dataclass(frozen=True)
class Judged:
    under: Signed
    row: CaseRow
    evidence: Mapping[str, Evidence]
    decision: Decision


def judge(under: Signed, row: CaseRow) -> Judged:
    """All of an exchange's model facts share one time limit. Those left unread make the case suspect."""
    deadline = time.monotonic() + settings.READER_SECONDS
    read = remembering(lambda fact, texts: read_now(fact, texts, deadline - time.monotonic()))
    evidence = observe_one(
        under.evaluator.rulebook, Exchange({"message": row.message, "reply": row.reply}, row.columns), read
    )
    return Judged(under, row, evidence, under.evaluator.decide(observed_of(evidence)))


def archive(judged: Judged, call: str = "") -> LiveDecision:
    """Stores the case and its decision once; a retry gets the first answer. `call` tells apart calls with no id."""
    revision, row, decision = judged.under.revision, judged.row, judged.decision
    identity, digest = keys_of(revision.rulebook_id, row, {})
    new = LiveDecision(
        id=uuid.uuid4(),
        rulebook_id=revision.rulebook_id,
        revision=revision,
        request_key=short_hash(identity, call),
        digest=digest,
        outcome=decision.outcome,
        urgent=decision.urgent,
        needs_clinician=decision.clinician_called or decision.outcome is Outcome.FLAG,
    )
    new.answer = _answer(new, judged)
    earlier = LiveDecision.objects.filter(request_key=new.request_key)
    if not (row.id or call):
        earlier = earlier.filter(created_at__gt=timezone.now() - RETRY_WINDOW)
    with transaction.atomic():
        locked = lock_archive(revision.rulebook_id)
        for first in earlier[:1]:
            if first.digest != digest:
                raise RefusedError("This id was already used for a different exchange.")
            return first
        (new.position,) = append(
            locked, None, [(replace(row, occurred_at=row.occurred_at or new.created_at), identity, digest)]
        )
        new.save(force_insert=True)
    return new


def _answer(stored: LiveDecision, judged: Judged) -> str:
    decision, revision = judged.decision, judged.under.revision
    evidence = {
        name: {"source": each.source, "score": each.score, "spans": [asdict(span) for span in each.spans]}
        for name, each in judged.evidence.items()
        if each.source not in ("column", "absent")
    }
    return write_json(
        {
            "decision": str(stored.id),
            "outcome": decision.outcome.value,
            "deliver": not decision.outcome.withholds,
            "patient_sees": decision.patient_sees,
            "checks": decision.standing,
            "suspect": decision.suspect,
            "clinician_called": decision.clinician_called,
            "urgent": decision.urgent,
            "facts": decision.facts,
            "faulty": decision.faulty,
            "evidence": evidence,
            "revision": {"number": revision.number, "hash": revision.content_hash},
        }
    )
