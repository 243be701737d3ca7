"""Deciding a live exchange under the signed revision, and archiving it."""

import threading
import uuid
from collections.abc import Callable, Collection, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime, timedelta
from functools import cached_property

from extraction.facts.observing import Evidence, Exchange, observe_together, observed_of
from guardapp.archive.live_reader import read_together_now
from guardapp.archive.model_answers import remembering_together
from guardapp.authoring.declared import never_declared
from guardapp.authoring.models import Revision
from guardapp.gateway.models import LiveDecision, TurnRecord
from guardapp.gateway.recording import Entry, store
from guardapp.gateway.retries import Request, request_of
from guardapp.gateway.turns.places import Standing
from guardapp.gateway.unread import unread_critical_checks
from guardapp.waiting import with_why_unread
from guardapp.workings import workings
from rulebase.asking import Asker
from rulebase.decide import Decision, Evaluator
from rulebase.facts import Fact
from rulebase.formats.cases import CaseRow
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import loads
from rulebase.memory import Memory, Updater, facts_behind_memory
from rulebase.outcomes import Outcome

# The live one, the one before it for a rollback, and one that a waiting reply was decided under.
_REVISIONS_A_RULEBOOK = 3


class NothingSignedError(Exception):
    """The rulebook has only its empty starting point, which would allow everything."""


@dataclass(frozen=True)
class Signed:
    revision: Revision
    evaluator: Evaluator

    @cached_property
    def asker(self) -> Asker:
        return Asker(self.evaluator)

    @cached_property
    def updater(self) -> Updater:
        return Updater(self.evaluator)

    @cached_property
    def facts_behind_memory(self) -> Mapping[str, Fact]:
        """What became of each reply is on record, so facts that only decide are not among them."""
        return facts_behind_memory(self.evaluator.rulebook, with_outcomes=False)


class _Loaded:
    """Keeps a few revisions of each rulebook.

    With one bound for them all, rulebooks that are called in turn would push each other out.
    """

    def __init__(self) -> None:
        self._revisions: dict[tuple[int, str], Signed] = {}  # oldest first
        # Calls that arrive together after a change share one loading.
        self._loading = threading.Lock()

    def __call__(self, revision_id: int, content_hash: str) -> Signed:
        key = (revision_id, content_hash)
        if found := self._revisions.get(key):
            return found
        revision = Revision.objects.get(pk=revision_id, content_hash=content_hash)
        if revision.is_starting_point:
            raise NothingSignedError
        with self._loading:
            if key not in self._revisions:
                self._make_room(revision.rulebook_id)
                self._revisions[key] = Signed(revision, Evaluator(loads(revision.document)))
            return self._revisions[key]

    def _make_room(self, rulebook: int) -> None:
        own = [
            key for key, each in self._revisions.items() if each.revision.rulebook_id == rulebook
        ]
        if len(own) >= _REVISIONS_A_RULEBOOK:
            del self._revisions[own[0]]

    def cache_clear(self) -> None:
        self._revisions.clear()


signed = _Loaded()


@dataclass(frozen=True)
class Judged:
    under: Signed
    row: CaseRow
    evidence: Mapping[str, Evidence]
    decision: Decision
    standing: Standing | None = None  # in its conversation, under rules that remember

    def remembered(self, delivered: bool) -> Memory:
        """After this turn."""
        return self.under.updater.after(self.decision, delivered)

    @property
    def critical_unread(self) -> bool:
        return bool(unread_critical_checks(self.under.evaluator.rulebook, self.decision))

    @property
    def needs_clinician(self) -> bool:
        return (
            self.decision.clinician_called
            or self.decision.outcome is Outcome.FLAG
            or self.critical_unread
        )


def names_never_declared(under: Signed, names: Collection[str]) -> set[str]:
    """A fact of another revision or of the draft is welcome.

    Callers then keep working after a change or a rollback.
    """
    unknown = set(names) - under.evaluator.rulebook.facts.keys()
    return never_declared(under.revision.rulebook_id, unknown) if unknown else unknown


def judge(under: Signed, row: CaseRow) -> Judged:
    """All of an exchange's model facts share one request and one time limit.

    Those left unread make the case suspect.
    """
    read = remembering_together(read_together_now)
    exchange = Exchange({"message": row.message, "reply": row.reply}, row.columns, row.turns)
    evidence = observe_together(under.evaluator.rulebook, exchange, read)
    return Judged(under, row, evidence, under.evaluator.decide(observed_of(evidence)))


def archive(judged: Judged, call: str = "") -> LiveDecision:
    """Stores the case and its decision once; a retry gets the first answer.

    `call` tells apart calls with no id.
    """
    revision = judged.under.revision
    request = request_of(revision.rulebook_id, judged.row, call, revision.pk)
    return archive_as_decided(decision_of(judged), judged.row, request)


def decision_of(judged: Judged, shown_instead: str | None = None) -> LiveDecision:
    """The record, not yet stored.

    `shown_instead` is what the patient got if the reply's whole call was blocked.
    """
    revision = judged.under.revision
    decision = judged.decision
    new = LiveDecision(
        id=uuid.uuid4(),
        rulebook_id=revision.rulebook_id,
        revision=revision,
        outcome=decision.outcome,
        urgent=decision.urgent,
        needs_clinician=judged.needs_clinician,
        critical_unread=judged.critical_unread,
        held_with_call=shown_instead is not None and not decision.outcome.withholds,
    )
    new.answer = _answer(new, judged, shown_instead or decision.patient_sees)
    return new


def archive_as_decided(
    new: LiveDecision,
    row: CaseRow,
    request: Request,
    record: TurnRecord | None = None,
    still_holds: Callable[[], bool] | None = None,
) -> LiveDecision:
    new.digest = request.digest
    new.request_key = request.key
    new.due_at = _due_at(new)
    dated = replace(row, occurred_at=row.occurred_at or new.created_at)
    return store(Entry(new, dated, request, record, still_holds))


def _due_at(decision: LiveDecision) -> datetime | None:
    if not decision.needs_clinician:
        return None
    rules = signed(decision.revision_id, decision.revision.content_hash).evaluator.rulebook
    minutes = rules.urgent_due_minutes if decision.is_due_as_urgent else rules.other_due_minutes
    return decision.created_at + timedelta(minutes=minutes)


def _answer(stored: LiveDecision, judged: Judged, patient_sees: str | None) -> str:
    decision = judged.decision
    revision = judged.under.revision
    questions = judged.under.asker.questions(decision)
    evidence = {
        name: {
            "source": each.source,
            "score": each.score,
            "spans": [asdict(span) for span in each.spans],
            **({"why": each.why.value} if each.why else {}),
        }
        for name, each in with_why_unread(judged.under.evaluator.rulebook, judged.evidence).items()
        if each.source not in ("column", "absent")
    }
    return write_json(
        {
            "decision": str(stored.id),
            "outcome": decision.outcome.value,
            "deliver": stored.was_delivered,
            "patient_sees": patient_sees,
            "checks": decision.standing,
            "suspect": decision.suspect,
            "clinician_called": decision.clinician_called,
            "urgent": decision.urgent,
            "facts": decision.facts,
            "faulty": decision.faulty,
            **workings(judged.under.evaluator.rulebook, decision, questions),
            "evidence": evidence,
            "revision": {"number": revision.number, "hash": revision.content_hash},
            "conversation": _conversation(judged, stored.was_delivered),
        }
    )


def _conversation(judged: Judged, delivered: bool) -> dict[str, object] | None:
    if judged.standing is None:
        return None
    return {
        "id": judged.row.conversation or None,
        "turn": judged.standing.number,
        "memory": judged.standing.basis.value,
        "remembered": judged.remembered(delivered),
    }
