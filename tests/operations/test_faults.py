"""Things going wrong in mid-job.

The workers and the scheduler are real, and run on each database with its broker.
"""

import sys
from contextlib import ExitStack
from unittest.mock import patch

import pytest
from django.db import connection
from django.utils import timezone

from guardapp.archive import actions
from guardapp.archive.models import Blob, Reading
from guardapp.audit.models import Entry
from guardapp.audit.verification import verify
from guardapp.jobs import broker
from guardapp.jobs.celery import RUN_JOB
from guardapp.jobs.models import Heartbeat, Job, Share
from guardapp.notifying.alerts import announce
from guardapp.review.models import Review
from tests import services
from tests.app.clinic import SOUND, Clinic
from tests.app.notifications import subscribe
from tests.extraction import mock_chat
from tests.migrated import copy_migrated_database
from tests.operations.cases import MARK, cases
from tests.operations.gated_worker import BEFORE_COMMIT, SEGMENT_SIZE
from tests.operations.sites import GUARDAPP, Site, wait_for_jobs
from tests.receivers import Receiver
from tests.services import wait_for

pytestmark = pytest.mark.slow

COUNT = 5 * SEGMENT_SIZE
READ = 100
BY_MODEL = """
facts: {pain: {means: The patient has chest pain., read: {model: message}}}
checks: [{id: pain, text: Chest pain, trigger: pain, outcome: escalate}]
"""


def find_chest_pain(request):
    has_it = "chest pain" in request["messages"][-1]["content"]
    return mock_chat.answering("yes", "chest pain") if has_it else mock_chat.answering("no")


class Ward(Site):
    database = redis = None

    def workers(self):
        return [
            s
            for s in self.servers
            if "tests.operations.gated_worker" in s.command and s.process.poll() is None
        ]

    def staff(self, count, lease=600):
        """Leaves exactly this many workers.

        Their lease is long, so that a busy machine cannot make them lose it.
        """
        for spare in self.workers()[count:]:
            spare.crash()
        for _ in range(count - len(self.workers())):
            self.start(
                sys.executable,
                "-m",
                "tests.operations.gated_worker",
                GUARDAPP_LEASE_SECONDS=str(lease),
            )
        pids = {str(worker.process.pid) for worker in self.workers()}
        wait_for(
            lambda: pids <= {worker.name.split("@")[0] for worker in Heartbeat.objects.all()},
            "the workers",
        )

    def gate(self, step, done=1):
        (self.folder / "new-gate").write_text(str(done))
        (self.folder / "new-gate").rename(self.folder / "gates" / step)

    def held(self):
        gate = wait_for(
            lambda: next(self.folder.glob("gates/held-*"), None), "a worker to reach the gate"
        )
        return next(
            worker for worker in self.workers() if gate.name == f"held-{worker.process.pid}"
        )

    def open_gates(self):
        for gate in self.folder.glob("gates/*"):
            gate.unlink()

    def kill_the_held_worker(self):
        worker = self.held()
        worker.crash()
        (self.folder / "gates" / f"held-{worker.process.pid}").unlink()


def end_leases():
    Job.objects.filter(state="running").update(due_at=timezone.now())


@pytest.fixture(scope="module", params=["sqlite", "postgresql-redis"])
def running_ward(request, own_databases, tmp_path_factory):
    with ExitStack() as stack:
        model = stack.enter_context(mock_chat.serving(find_chest_pain))
        chat = {"GUARDAPP_CHAT_URL": model.url, "GUARDAPP_CHAT_MODEL": "mock"}
        stack.enter_context(patch.dict("os.environ", chat))
        variables = {
            "GUARDAPP_LEASE_SECONDS": "1",
            "GUARDAPP_LOG_FORMAT": "json",
            "GUARDAPP_LOG_LEVEL": "info",
        }
        ward = Ward(tmp_path_factory.mktemp("ward"), **chat, **variables)
        if request.param == "sqlite":
            copy_migrated_database(ward.data)
        else:
            ward.database = stack.enter_context(
                services.postgresql_server(options=services.WITHOUT_FSYNC)
            )
            ward.redis = stack.enter_context(services.redis_server())
            ward.environment |= {"DATABASE_URL": ward.database.url, "REDIS_URL": ward.redis.url}
        (ward.folder / "gates").mkdir()
        ward.guardapp("migrate")
        stack.enter_context(ward)
        stack.enter_context(ward.attached())
        ward.scheduler = ward.start(*GUARDAPP, "scheduler")
        ward.staff(1)
        ward.model, ward.clinic = model, Clinic()
        # What one worker makes of the work when nothing goes wrong.
        ward.clinic.load(cases(COUNT), finish=False)
        wait_for_jobs()
        review = ward.clinic.submit(SOUND, finish=False)
        ward.undisturbed = results(review)
        yield ward
        assert verify().faults == []
        assert MARK not in ward.logs()
        assert "job ran" in {line["message"] for line in ward.json_logs()}


@pytest.fixture
def ward(running_ward):
    yield running_ward
    running_ward.open_gates()


@pytest.fixture
def clinic(ward):
    return ward.clinic.another()


def results(review):
    wait_for_jobs()
    review = Review.objects.get(pk=review.pk)
    assert review.is_finished
    return {
        "proof": review.proof.hash,
        "findings": list(review.proof.groups.values_list("order", "findings")),
        "replay": review.replay.report,
        "snapshot": review.replay.snapshot.hash,
    }


def archived(clinic):
    wait_for_jobs()
    return list(
        clinic.rulebook.cases.order_by("position").values_list("position", "external_id", "digest")
    )


def assert_imported_once(ward, clinic):
    assert archived(clinic) == archived(ward.clinic)
    source = clinic.rulebook.imports.get()
    assert source.state == "done"
    assert source.added == COUNT
    assert source.duplicates == 0
    assert source.rejected == 0
    assert Entry.objects.filter(rulebook=clinic.pk, action="cases.imported").count() == 1
    wait_for(lambda: not source.path.exists(), "the upload to be deleted")


def job_of(clinic, handler):
    return Job.objects.get(rulebook=clinic.pk, handler__endswith=handler)


def start_reading(ward, clinic):
    Reading.objects.all().delete()
    clinic.load(cases(READ), finish=False)
    wait_for_jobs()
    ward.model.requests.clear()
    return clinic.submit(BY_MODEL, finish=False)


def readings():
    return dict(Reading.objects.values_list("text_key", "data"))


def test_a_worker_killed_in_an_import_then_a_proof_and_a_replay_changes_no_result(ward, clinic):
    def replace_the_worker():
        ward.kill_the_held_worker()
        end_leases()
        ward.staff(1)

    ward.staff(1)
    ward.gate("Importing rows" + BEFORE_COMMIT)
    clinic.load(cases(COUNT), finish=False)
    ward.held()
    assert 0 < clinic.rulebook.cases.count() < COUNT
    replace_the_worker()
    assert_imported_once(ward, clinic)

    ward.gate("Proving")
    ward.gate("Replaying")
    review = clinic.submit(SOUND, finish=False)
    # A worker proves in a thread of its own, so one death may fall in both jobs.
    ward.kill_the_held_worker()
    if any((ward.folder / "gates" / step).exists() for step in ("Proving", "Replaying")):
        end_leases()
        ward.staff(1)
        ward.kill_the_held_worker()
    end_leases()
    ward.staff(1)
    assert results(review) == ward.undisturbed
    assert job_of(clinic, "import_cases").attempt == 2
    assert job_of(clinic, "run_proof").attempt in (2, 3)
    assert job_of(clinic, "run_replay").attempt in (2, 3)


def test_the_lease_of_a_worker_killed_in_a_reading_runs_out_and_nothing_read_is_lost(ward, clinic):
    ward.staff(0)
    ward.staff(1, lease=4)
    ward.gate("Reading cases", done=40)
    review = start_reading(ward, clinic)
    renewed = ward.held() and job_of(clinic, "read_then_replay").due_at
    wait_for(lambda: job_of(clinic, "read_then_replay").due_at > renewed, "the lease to be renewed")
    ward.kill_the_held_worker()
    ward.staff(1)
    assert results(review)["replay"]
    assert job_of(clinic, "read_then_replay").lost_workers
    assert sorted(reading["score"] for reading in readings().values()) == [0] * 66 + [1] * 34
    assert len(ward.model.requests) == READ


def test_two_workers_share_a_reading_and_agree_with_one(ward, clinic):
    ward.staff(1)
    alone = results(start_reading(ward, clinic)), readings()
    ward.staff(2)
    ward.gate("Reading cases")
    review = start_reading(ward, clinic.another())
    ward.held()
    wait_for(
        lambda: Share.objects.filter(helped=[1, 2, 3]).exists(),
        "the other worker to read the other pieces",
    )
    ward.open_gates()
    assert (results(review), readings()) == alone
    assert len(ward.model.requests) == READ


def test_two_workers_share_a_replay_and_agree_with_one(ward, clinic):
    def blobs(clinic):
        rows = Blob.objects.filter(segment__rulebook=clinic.pk).exclude(
            key__endswith=clinic.rulebook.live.content_hash
        )
        return {
            (start, key): bytes(data)
            for start, key, data in rows.values_list("segment__start", "key", "data")
        }

    def share(step, start):
        ward.gate(step, done=0)
        started = start()
        ward.held()
        wait_for(
            lambda: Share.objects.filter(helped=[1, 2, 3, 4]).exists(),
            "the other worker to do its segments",
        )
        ward.open_gates()
        wait_for_jobs()
        return started

    ward.staff(2)
    share("Sealing the archive", lambda: clinic.load(cases(COUNT), finish=False))
    review = share("Reading facts from the archive", lambda: clinic.submit(SOUND, finish=False))
    assert results(review) == ward.undisturbed
    assert blobs(clinic) == blobs(ward.clinic)


def test_cases_imported_during_a_reading_are_read_too(ward, clinic):
    ward.staff(2)
    clinic.draft(BY_MODEL)
    clinic.load(cases(20, "early"), finish=False)
    wait_for_jobs()
    Reading.objects.all().delete()
    ward.gate("Reading cases")
    actions.start_reading(actor=clinic.author, rulebook=clinic.rulebook, fact="pain")
    ward.held()
    late = clinic.load(cases(5, "late"), finish=False).job
    wait_for(lambda: Job.objects.get(pk=late.pk).state == "done", "the second import")
    ward.open_gates()
    wait_for_jobs()
    assert Reading.objects.count() == 25


def test_a_task_delivered_again_while_it_runs_and_after_is_done_once(ward, clinic):
    ward.staff(2)
    ward.gate("Importing rows")
    job = clinic.load(cases(COUNT), finish=False).job
    ward.held()
    broker.send(RUN_JOB, job.pk, job.queue)
    behind_it = clinic.another().load(cases(1), finish=False).job
    wait_for(
        lambda: Job.objects.get(pk=behind_it.pk).state == "done",
        "the other worker to empty the queue",
    )
    assert 0 < clinic.rulebook.cases.count() < COUNT
    ward.open_gates()
    wait_for_jobs()
    broker.send(RUN_JOB, job.pk, job.queue)
    clinic.another().load(cases(1), finish=False)
    assert_imported_once(ward, clinic)


def test_a_worker_that_wakes_after_its_job_was_given_away_writes_nothing(ward, clinic):
    ward.staff(2)
    ward.gate("Importing rows")
    job = clinic.load(cases(COUNT), finish=False).job
    ward.held()
    end_leases()
    wait_for_jobs()
    ward.open_gates()
    wait_for(
        lambda: f'"job": {job.pk}, "handler": "{job.handler}", "attempt": 1,' in ward.logs(),
        "the sleeper",
    )
    assert_imported_once(ward, clinic)


@pytest.mark.parametrize("running_ward", ["postgresql-redis"], indirect=True)
def test_jobs_outlive_a_restart_that_empties_redis(ward, clinic):
    ward.staff(1)
    waiting, unsent = clinic.another(), clinic.another()
    ward.gate("Importing rows")
    clinic.load(cases(COUNT), finish=False)
    ward.held()
    waiting.load(cases(COUNT), finish=False)
    ward.redis.crash()
    unsent.load(cases(COUNT), finish=False)
    ward.redis.start()
    ward.open_gates()
    for each in (clinic, waiting, unsent):
        assert_imported_once(ward, each)


@pytest.mark.parametrize("running_ward", ["postgresql-redis"], indirect=True)
def test_jobs_and_workers_outlive_a_crash_of_postgresql(ward, clinic):
    ward.staff(1)
    (worker,) = ward.workers()
    ward.gate("Importing rows" + BEFORE_COMMIT)
    clinic.load(cases(COUNT), finish=False)
    ward.held()
    ward.database.crash()
    connection.close()
    ward.open_gates()
    wait_for(
        lambda: "sweep failed" in ward.logs() and "could not be done" in ward.logs(),
        "the outage to be noticed",
    )
    ward.database.start()
    end_leases()
    assert_imported_once(ward, clinic)
    assert results(clinic.submit(SOUND, finish=False)) == ward.undisturbed
    assert ward.workers() == [worker]


def test_a_webhook_needs_no_worker_and_outlives_a_scheduler_killed_in_mid_delivery(ward, clinic):
    ward.staff(0)
    with Receiver() as receiver:
        webhook = subscribe(clinic, receiver)
        receiver.hangs()
        announce(rulebook=clinic.rulebook, key="first", subject="Before the crash", page="")
        wait_for(lambda: receiver.received, "the first attempt")
        ward.scheduler.crash()
        announce(rulebook=clinic.rulebook, key="second", subject="While it was down", page="")
        receiver.answers(204)
        ward.scheduler.start()
        wait_for(lambda: not webhook.deliveries.exclude(state="delivered").exists(), "both")
    keys = [event["data"]["key"] for event in receiver.events()]
    assert sorted(keys) == ["first", "first", "second"]
    assert len({each.headers["webhook-id"] for each in receiver.received}) == 2
    first = webhook.deliveries.get(notice__key="first")
    results = first.attempts.order_by("number").values_list("result", flat=True)
    assert list(results) == ["", "It answered 204."]
