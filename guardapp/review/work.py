"""Starting proofs and replays."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction

from guardapp.archive.models import Segment, Snapshot
from guardapp.archive.work import model_facts
from guardapp.authoring.documents import stored
from guardapp.authoring.models import Revision, Rulebook
from guardapp.jobs.actions import Work, cancel, enqueue, latest
from guardapp.review.example_cases import has_older_readings
from guardapp.review.models import Proof, Replay, Review

PROVE = Work("guardapp.review.proving.run_proof", "proofs")
REPLAY = Work("guardapp.review.replaying.run_replay", "archive")
READ_THEN_REPLAY = Work("guardapp.review.replaying.read_then_replay", "models")
TIDY = Work("guardapp.review.tidying.tidy_columns", "archive")


def request_tidying(rulebook: int) -> None:
    enqueue(TIDY, rulebook, rulebook_id=rulebook)


def request_due_tidying() -> None:
    """Drafts leave columns behind between reviews too."""
    for rulebook in Segment.objects.values_list("rulebook", flat=True).distinct():
        if latest(TIDY, rulebook, within=timedelta(days=1)) is None:
            request_tidying(rulebook)


def _start_proof(rulebook: Rulebook, document: str, content_hash: str) -> Proof:
    proof = Proof.objects.create(
        rulebook=rulebook, document=document, content_hash=content_hash, against=rulebook.live
    )
    proof.job = enqueue(PROVE, rulebook.pk, proof_id=proof.pk)
    proof.save(update_fields=["job"])
    return proof


def existing_draft_proof(rulebook: Rulebook) -> Proof | None:
    drafts = rulebook.proofs.filter(review=None, against=rulebook.live_revision_id)
    proof = drafts.filter(content_hash=rulebook.draft.content_hash).select_related("job").first()
    if proof is None or has_older_readings(proof):
        return None
    has_more_time_now = 0 < proof.spent_budget < settings.PROOF_BUDGET_SECONDS
    return None if has_more_time_now else proof


def draft_proof(rulebook: Rulebook) -> Proof:
    """The proof of the draft as it stands, started now if there is none."""
    if proof := existing_draft_proof(rulebook):
        return proof
    with transaction.atomic():
        rulebook = rulebook.locked()
        if proof := existing_draft_proof(rulebook):
            return proof
        for outdated in rulebook.proofs.filter(review=None).select_related("job"):
            for job in filter(
                None, (outdated.job, *(search.job for search in outdated.searches.all()))
            ):
                cancel(job=job)
            outdated.delete()
        return _start_proof(
            rulebook, stored(rulebook.draft.pinned_rules), rulebook.draft.content_hash
        )


def stop_review(revision: Revision) -> None:
    for review in revision.reviews.all():
        for job in filter(None, (review.proof.job, review.replay.job)):
            cancel(job=job)


def start_replay(
    revision: Revision,
    against: Revision,
    sample_size: int | None,
    as_signed: Snapshot | None = None,
) -> Replay:
    replay = Replay.objects.create(
        revision=revision, against=against, sample_size=sample_size, as_signed=as_signed
    )
    needs_model = model_facts(revision.rules) or model_facts(against.rules)
    work = READ_THEN_REPLAY if needs_model else REPLAY
    replay.job = enqueue(work, revision.rulebook_id, replay_id=replay.pk)
    replay.save(update_fields=["job"])
    return replay


def start_review(rulebook: Rulebook, revision: Revision, sample_size: int | None) -> Review:
    """The caller holds the rulebook's lock."""
    stop_review(revision)
    replay = start_replay(revision, rulebook.live, sample_size)
    return Review.objects.create(
        revision=revision,
        against=rulebook.live,
        proof=_start_proof(rulebook, revision.document, revision.content_hash),
        replay=replay,
        approvers_needed=max(
            [
                rulebook.approvers_needed,
                *revision.reviews.values_list("approvers_needed", flat=True),
            ]
        ),
    )


def current_review(revision: Revision) -> Review | None:
    return (
        revision.reviews.select_related("proof__job", "replay__job", "replay__snapshot", "against")
        .order_by("pk")
        .last()
    )
