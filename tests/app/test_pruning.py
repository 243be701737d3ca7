from datetime import timedelta

from axes.models import AccessLog
from django.contrib.sessions.models import Session
from django.utils import timezone

from guardapp.archive.work import INDEX, READ
from guardapp.authoring.policies import READ_SAMPLE
from guardapp.incidents.models import Incident
from guardapp.jobs import actions, pruning
from guardapp.jobs.models import Job
from guardapp.jobs.pruning import prune_jobs
from guardapp.jobs.sign_ins import prune_sign_ins
from guardapp.rating.calibrating import MEASURE
from guardapp.remedies.models import CaseSearch
from guardapp.remedies.outdated import prune_outdated_work
from guardapp.reporting.actions import READ_REPORTED
from guardapp.review.models import FixSearch, Proof
from guardapp.review.work import draft_proof
from tests.app.clinic import LOOSER, finish_jobs
from tests.rulebase.samples import book


def days_ago(days):
    return timezone.now() - timedelta(days=days)


def ended(state, days, work=INDEX, **arguments):
    job = actions.enqueue(work, None, **arguments)
    Job.objects.filter(pk=job.pk).update(state=state, created_at=days_ago(days))
    return job


def test_old_jobs_go_in_batches_and_failed_ones_stay_longer(db, monkeypatch):
    monkeypatch.setattr(pruning, "_AT_A_TIME", 2)
    gone = [ended("done", 8), ended("cancelled", 8), ended("failed", 91)]
    kept = [ended("done", 6), ended("failed", 89), ended("queued", 400), ended("running", 400, n=1)]
    prune_jobs()
    assert Job.objects.count() == len(kept) + len(gone) - 2
    prune_jobs()
    assert set(Job.objects.all()) == set(kept)


def test_the_latest_job_that_a_page_shows_stays(db):
    shown = {each.handler for each in (READ, READ_SAMPLE, MEASURE, READ_REPORTED)}
    assert set(pruning.LATEST_IS_SHOWN) == shown
    ended("failed", 400, READ, fact="pain")
    kept = [ended("done", 399, READ, fact="pain"), ended("failed", 400, READ, fact="fever")]
    prune_jobs()
    assert set(Job.objects.all()) == set(kept)


def test_an_outdated_drafts_work_goes_and_what_was_signed_stays(live):
    signed = Proof.objects.get()
    incident = Incident.objects.create(rulebook=live.rulebook, case=live.rulebook.cases.first())
    live.draft(LOOSER)
    proof = draft_proof(live.rulebook)
    finish_jobs()
    for each in (signed, proof):
        job = ended("done", 0, n=each.pk)
        each.searches.create(order=0, index=0, with_model=False, job=job)
        incident.searches.create(key=each.content_hash, content_hash=each.content_hash, job=job)
    Job.objects.update(created_at=days_ago(400))

    prune_outdated_work()
    assert draft_proof(live.rulebook) == proof
    assert FixSearch.objects.get().proof == proof
    assert CaseSearch.objects.get().content_hash == proof.content_hash

    live.draft(book())
    prune_outdated_work()
    prune_jobs()
    assert Proof.objects.get() == signed
    assert not FixSearch.objects.exists()
    assert not CaseSearch.objects.exists()
    held = {signed.job, signed.review.replay.job, live.rulebook.imports.get().job}
    assert set(Job.objects.all()) == held


def test_expired_sessions_and_old_addresses_go(clinic):
    signed_in = clinic.client().session.session_key
    Session.objects.create(session_key="expired", expire_date=days_ago(1))
    AccessLog.objects.update(attempt_time=days_ago(91))
    recent = AccessLog.objects.create(username="author")
    prune_sign_ins()
    assert Session.objects.get().pk == signed_in
    assert AccessLog.objects.get() == recent
