"""Proofs that run out of time, are outdated, or wait."""

from datetime import timedelta
from types import SimpleNamespace

import pytest
from django.utils import timezone

from guardapp.jobs import actions, turns
from guardapp.jobs.backlog import long_waits
from guardapp.jobs.models import Job
from guardapp.jobs.running import Run, _claim
from guardapp.review.work import PROVE, draft_proof
from tests.app.clinic import finish_jobs
from tests.rulebase.samples import book

NO_TIME = 1e-9
TOO_STRICT = book(("a", "escalate"), safe=[{"id": "s", "when": "b"}])


def test_a_proof_with_no_time_proves_nothing_and_says_what_to_do(clinic, settings):
    settings.PROOF_BUDGET_SECONDS = NO_TIME
    review = clinic.submit(TOO_STRICT)
    assert review.proof.summary["proved"] == []
    assert review.proof.summary["verdict"] == "undecided"
    draft_proof(clinic.rulebook)
    finish_jobs()
    for page in (clinic.page("findings"), clinic.page("revision", 2)):
        assert "Time ran out: a proof may take" in page
        assert "Simplify what the undecided questions name" in page
        assert "No fault found" not in page

    settings.PROOF_BUDGET_SECONDS = 600
    draft_proof(clinic.rulebook)
    finish_jobs()
    assert "Time ran out" not in clinic.page("findings")


@pytest.mark.parametrize(("page", "place"), [("fixes", (0, 0)), ("remedies", (0,))])
def test_a_search_with_no_time_says_so(clinic, settings, page, place):
    clinic.draft(TOO_STRICT)
    proof = draft_proof(clinic.rulebook)
    finish_jobs()
    settings.PROOF_BUDGET_SECONDS = NO_TIME
    clinic.page(page, proof.pk, *place)
    finish_jobs()
    assert "Time ran out before every change was tried" in clinic.page(page, proof.pk, *place)


def test_an_edit_cancels_the_drafts_proof_but_not_a_reviews(clinic):
    review = clinic.submit(TOO_STRICT, finish=False)
    run = Run(_claim(draft_proof(clinic.rulebook).job_id))
    assert not run.is_lost()
    clinic.draft(book())
    assert run.is_lost()
    assert clinic.rulebook.proofs.get() == review.proof
    assert Job.objects.get(pk=review.proof.job_id).state == "queued"


def test_readiness_is_degraded_by_a_long_wait_and_a_retry_starts_the_wait_again(db, client):
    job = actions.enqueue(PROVE, None, proof_id=0)
    assert long_waits() == []
    Job.objects.update(created_at=timezone.now() - timedelta(minutes=6))
    answer = client.get("/ready").json()
    assert answer["status"] == "degraded"
    assert "work has waited over 5 minutes in the proofs queue" in answer["problems"]
    actions.cancel(job=job)
    actions.retry(job=job)
    assert long_waits() == []


def contender(seconds, run=None, is_waiting=False, is_asking=False):
    made = turns._Contender(run)
    at = made._started + seconds
    made.supervisor = SimpleNamespace(now=lambda: at, is_waiting=is_waiting, is_asking=is_asking)
    return made


def test_short_jobs_go_on_and_long_ones_take_turns():
    def waiting(*contenders):
        return [each._must_wait(list(contenders)) for each in contenders]

    assert waiting(contender(60), contender(2), contender(1)) == [True, False, False]
    assert waiting(contender(60, is_asking=True), contender(5)) == [True, False]
    assert waiting(contender(60, is_asking=True), contender(5, is_waiting=True)) == [True, True]
    assert waiting(contender(60), contender(5, is_waiting=True)) == [True, False]


def test_a_long_job_gives_up_a_workers_last_place(db):
    run = Run(_claim(actions.enqueue(PROVE, None, proof_id=0).pk))
    others = [contender(60) for _ in range(turns.MOST_AT_ONCE - 1)]
    short, long = contender(1, run), contender(5, run)
    assert not short._must_stop([*others, short])
    assert not long._must_stop([*others[1:], long])
    assert long._must_stop([*others, long])
    assert Job.objects.get().state == "queued"
