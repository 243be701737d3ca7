"""`guardapp serve` with no settings, on SQLite, under a crowd."""

from contextlib import contextmanager

import httpx
import psutil
import pytest

from guardapp.jobs.actions import cancel, enqueue
from guardapp.jobs.mail import SEND
from guardapp.jobs.models import Job
from guardapp.review.work import draft_proof
from tests import services
from tests.hard_rules import hard_rules
from tests.migrated import copy_migrated_database
from tests.operations.calls import assert_a_clinician_is_called_despite_a_dead_webhook
from tests.operations.cases import MARK
from tests.operations.crowd import Crowd, assert_a_crowd_sees_no_error_during_an_import
from tests.operations.sites import GUARDAPP, Site, wait_for_jobs
from tests.receivers import MailServer
from tests.rulebase.samples import book

pytestmark = pytest.mark.slow


@contextmanager
def serving(folder):
    with MailServer().running() as mail, Site(folder, **mail.variables) as site:
        copy_migrated_database(site.data)
        site.mail = mail
        port = services.free_port()
        site.url = f"http://127.0.0.1:{port}"
        site.serve = site.start(*GUARDAPP, "serve", "--port", str(port), ready="Ctrl-C")
        with site.attached():
            yield site
        assert MARK not in site.logs()


@pytest.fixture(scope="module")
def site(own_databases, tmp_path_factory):
    with serving(tmp_path_factory.mktemp("embedded")) as site:
        yield site


@pytest.fixture(scope="module")
def crowd(site):
    return Crowd(site.url)


@pytest.fixture
def site_to_kill(own_databases, tmp_path):
    with serving(tmp_path) as site:
        yield site


def test_serve_is_ready_with_its_own_workers_and_scheduler(site):
    services.wait_for(
        lambda: httpx.get(f"{site.url}/ready").json() == {"status": "ready", "problems": []},
        "readiness",
    )


def test_twenty_five_people_see_no_error_during_an_import(site, crowd):
    assert_a_crowd_sees_no_error_during_an_import(crowd)
    wait_for_jobs()
    assert 'File "' not in site.logs()


def test_an_urgent_reply_calls_a_clinician(site, crowd):
    assert_a_clinician_is_called_despite_a_dead_webhook(site.url, crowd.clinic.another(), site.mail)


def test_hard_proofs_hold_up_neither_a_short_proof_nor_an_email(site, crowd):
    def start_proof(rules):
        clinic = crowd.clinic.another()
        clinic.draft(rules)
        return draft_proof(clinic.rulebook).job

    def wait_until(state, *jobs):
        rows = Job.objects.filter(pk__in=[job.pk for job in jobs])
        services.wait_for(lambda: not rows.exclude(state=state).exists(), f"jobs to be {state}")

    hard = [start_proof(hard_rules()) for _ in range(2)]
    wait_until("running", *hard)
    email = enqueue(SEND, None, user=crowd.clinic.author.pk, subject="Behind a proof", path="/")
    wait_until("done", start_proof(book(("a", "block"))), email)
    assert ("author", "Behind a proof") in site.mail.sent()
    wait_until("running", *hard)
    for job in hard:
        cancel(job=job)


def test_killing_the_server_under_the_crowd_loses_nothing_acknowledged(site_to_kill):
    crowd = Crowd(site_to_kill.url)
    with crowd.working():
        services.wait_for(
            lambda: all(crowd.acknowledged_so_far().values()), "one write of each kind", seconds=180
        )
        earlier = len(crowd.acknowledged["ratings"])
        services.wait_for(lambda: len(crowd.acknowledged["ratings"]) > earlier, "a new rating")
        children = psutil.Process(site_to_kill.serve.process.pid).children()
        site_to_kill.serve.crash()
    services.wait_for(lambda: not any(map(is_alive, children)), "its children to follow it")
    crowd.assert_kept(crowd.acknowledged_so_far())


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
