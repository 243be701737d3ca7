import io
import json
import shutil
import sqlite3
import zipfile
from contextlib import closing

import pytest
import standardwebhooks
from django.apps import apps
from django.core.management import call_command
from django.db import DatabaseError, transaction

from guardapp.accounts.models import User
from guardapp.archive.actions import start_import
from guardapp.archive.models import Snapshot
from guardapp.audit.models import Entry
from guardapp.audit.verification import verify
from guardapp.authoring.models import Rulebook
from guardapp.backup.restoring import restore_backup
from guardapp.backup.writing import write_backup
from guardapp.cli import main
from guardapp.errors import RefusedError
from guardapp.examples.actions import keep_case
from guardapp.examples.pointers import pointers_of
from guardapp.jobs.actions import Work, enqueue
from guardapp.jobs.models import Job
from guardapp.notifying.actions import add_webhook
from guardapp.notifying.alerts import announce
from guardapp.notifying.models import Event, Webhook
from guardapp.notifying.signing import signed_headers
from guardapp.rating import queue
from guardapp.rating.questions import OUTCOME
from guardapp.review.evidence import write_bundle
from guardapp.review.models import Review, Signature
from guardapp.schema import is_migrated
from tests import services
from tests.app.clinic import CASES, LOOSER, Clinic, finish_jobs
from tests.app.reporting import report
from tests.app.test_gateway import CHILD, Caller
from tests.migrated import copy_migrated_database
from tests.operations.sites import GUARDAPP, Site

pytestmark = pytest.mark.slow

AWKWARD = (
    'odd,"Tab\there, back\\slash \\N, “é” 🙂\nand a line",\\.,2026-03-11,,,,,,,,\n'
    + "bad,,,never,,,,,,,,\n"
)
ANY_WORK = Work("nothing", "proofs")


def contents(site):
    """Every row as the ORM reads it, and every file.

    The restore adds one entry to the audit log.
    """
    with site.attached():
        rows = {
            model._meta.label: list(model._base_manager.order_by("pk").values_list())
            for model in apps.get_models(include_auto_created=True)
            if model._meta.app_label != "audit"
        }
        rows["audit"] = list(
            Entry.objects.exclude(action="backup.restored").order_by("pk").values_list()
        )
    files = (
        path for path in site.data.rglob("*") if path.is_file() and ".sqlite3" not in path.name
    )
    return rows, {path.relative_to(site.data): path.read_bytes() for path in files}


def empty_site(folder):
    site = Site(folder)
    copy_migrated_database(site.data)
    return site


@pytest.fixture
def empty(own_databases, tmp_path):
    return empty_site(tmp_path / "empty")


@pytest.fixture(scope="module")
def original(own_databases, tmp_path_factory):
    with empty_site(tmp_path_factory.mktemp("original")).attached() as site:
        site.clinic = clinic = Clinic()
        clinic.load(CASES + AWKWARD)
        clinic.go_live()
        keep_case(actor=clinic.author, case=clinic.rulebook.cases.get(position=0), expect="block")
        round_ = clinic.start_round(range(3))
        queue.rate(
            rater=clinic.rater, item=round_.items.first(), answers={OUTCOME: "allow"}, note="Fine"
        )
        site.caller = Caller(clinic)
        site.answer = site.caller.decide(CHILD | {"id": "before"})
        report(clinic, note="“é” 🙂\nand a line")
        site.webhook, site.webhook_secret = add_webhook(
            actor=clinic.administrator,
            rulebook=clinic.rulebook,
            name="Pager",
            address="https://pager.example.org/",  # No scheduler runs, so nothing is sent.
            events=[Event.ALERT],
        )
        announce(rulebook=clinic.rulebook, key="before", subject="Blocks rose", page="")
        site.waiting_upload = clinic.upload("message\nStill to be imported\n").pk
        site.deleted_job = enqueue(ANY_WORK, None).pk
        Job.objects.filter(pk=site.deleted_job).delete()
        with open(site.folder / "backup", "wb") as file:
            write_backup(file)
    site.backup = (site.folder / "backup").read_bytes()
    return site


def test_everything_survives_a_trip_to_postgresql_and_back(original, empty, tmp_path):
    with services.postgresql() as url:
        moved = Site(tmp_path / "moved", DATABASE_URL=url)
        moved.guardapp("restore", "-", input=original.backup)
        assert contents(moved) == contents(original)
        (tmp_path / "backup").write_bytes(moved.guardapp("backup", "-"))
        empty.guardapp("restore", tmp_path / "backup")
        assert contents(empty) == contents(original)
        for site in (moved, empty):
            with site.attached():
                assert_it_carries_on(original, tmp_path / "bundle.zip")


def assert_it_carries_on(original, bundle):
    clinic = original.clinic
    assert pointers_of(clinic.rulebook, clinic.rules)["kept-case-a"].case.external_id == "neck"
    assert enqueue(ANY_WORK, None).pk > original.deleted_job
    Job.objects.filter(handler=ANY_WORK.handler).update(state="cancelled")
    assert original.caller.decide(CHILD | {"id": "before"}) == original.answer
    delivery = original.webhook.deliveries.get(state="pending")
    headers = signed_headers(Webhook.objects.get(), delivery.message_id, "[1]")
    assert standardwebhooks.Webhook(original.webhook_secret).verify("[1]", headers) == [1]
    with bundle.open("wb") as file:
        write_bundle(Signature.objects.get().review, file)
    assert main(["verify", str(bundle)]) == 0
    with pytest.raises(DatabaseError, match="immutable"), transaction.atomic():
        Signature.objects.update(name="Someone else")
    source = clinic.rulebook.imports.get(pk=original.waiting_upload)
    start_import(actor=clinic.author, source=source, mapping={"message": "message"}, answers={})
    finish_jobs()
    assert clinic.rulebook.cases.filter(message="Still to be imported").count() == 1
    assert clinic.go_live(LOOSER).revision == clinic.rulebook.live
    assert verify().faults == []


def rewritten(backup, member, change):
    output = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(backup)) as old, zipfile.ZipFile(output, "w") as new:
        for name in old.namelist():
            if (
                content := change(old.read(name)) if name == member else old.read(name)
            ) is not None:
                new.writestr(name, content)
    return output.getvalue()


def flipped(backup, member):
    entry = zipfile.ZipFile(io.BytesIO(backup)).getinfo(member)
    place = entry.header_offset + 50 + len(member) + entry.compress_size // 2
    return backup[:place] + bytes([backup[place] ^ 1]) + backup[place + 1 :]


def with_manifest(backup, **changes):
    return rewritten(backup, "manifest.json", lambda text: json.dumps(json.loads(text) | changes))


def test_a_damaged_backup_restores_nothing(original, empty):
    whole, before = original.backup, contents(empty)
    signatures, log = "tables/review_signature.jsonl", "tables/audit_entry.jsonl"
    damaged = [
        (b"", "is not a Guardapp backup"),
        (whole[:-100], "is not a Guardapp backup"),
        (flipped(whole, signatures), "damaged in the table review_signature"),
        (flipped(whole, "files/secret-key"), "damaged in the file secret-key"),
        (rewritten(whole, signatures, lambda _: None), "damaged in the table review_signature"),
        (rewritten(whole, signatures, lambda _: b""), "review_signature should have 1 rows"),
        (rewritten(whole, signatures, lambda rows: rows * 2), "refused a row of review_signature"),
        (
            rewritten(whole, signatures, lambda row: row.rstrip(b"]\n") + b"99]\n"),
            "refers to another",
        ),
        (
            rewritten(whole, log, lambda rows: rows.replace(b'"approver"', b'"author"')),
            "has been altered",
        ),
        (with_manifest(whole, files=["../outside"]), "no place in the data folder"),
        (with_manifest(whole, migrations=[["jobs", "9999_later"]]), "later version"),
    ]
    for backup, says in damaged:
        with empty.attached(), pytest.raises(RefusedError, match=says):
            restore_backup(io.BytesIO(backup))
        assert contents(empty) == before
    with empty.attached():
        restore_backup(io.BytesIO(whole))
    assert contents(empty) == contents(original)


def test_an_installation_that_is_in_use_is_not_overwritten(original, empty):
    with empty.attached():
        User.objects.create_user("first")
    before = contents(empty)
    refused = empty.run(*GUARDAPP, "restore", original.folder / "backup", text=True)
    assert refused.returncode == 2
    assert "is not empty" in refused.stderr
    assert contents(empty) == before


def test_a_backup_overwrites_nothing_and_only_its_owner_can_read_it(original, tmp_path):
    original.guardapp("backup", tmp_path / "backup")
    written = (tmp_path / "backup").read_bytes()
    refused = original.run(*GUARDAPP, "backup", tmp_path / "backup", text=True)
    assert refused.returncode == 2
    assert "already exists" in refused.stderr
    assert [(path.read_bytes(), path.stat().st_mode & 0o777) for path in tmp_path.iterdir()] == [
        (written, 0o600)
    ]


def test_writers_carry_on_during_a_backup_and_it_holds_one_moment(original, empty, tmp_path):
    site = Site(tmp_path / "busy")
    shutil.copytree(original.data, site.data, dirs_exist_ok=True)

    class Interrupted(io.BytesIO):
        def write(self, data):
            if not self.getvalue():
                with (
                    closing(sqlite3.connect(site.data / "guardapp.sqlite3", timeout=0)) as other,
                    other,
                ):
                    other.execute("UPDATE authoring_rulebook SET name = 'Later'")
                    other.execute("UPDATE archive_import SET state = 'done'")
                shutil.rmtree(site.data / "uploads")
            return super().write(data)

    with site.attached():
        write_backup(backup := Interrupted())
        assert Rulebook.objects.get().name == "Later"
    with empty.attached():
        restore_backup(backup)
    assert contents(empty) == contents(original)


def test_a_backup_from_an_earlier_version_is_upgraded(original, empty, tmp_path):
    earlier = Site(tmp_path / "earlier")
    shutil.copytree(original.data, earlier.data, dirs_exist_ok=True)
    with earlier.attached():
        call_command("migrate", "jobs", "0001", verbosity=0)
        write_backup(backup := io.BytesIO())
    with empty.attached():
        assert ("jobs", "0002_heartbeat_share") not in restore_backup(backup).migrations
        assert is_migrated()
        # That version did not record its readers' methods, and no record means the first ones.
        assert Snapshot.objects.get().methods == {}
        assert Review.objects.get().miss_rates is None
    with original.attached():
        methods = Snapshot.objects.get().methods
        miss_rates = Review.objects.get().miss_rates
    with empty.attached():
        Snapshot.objects.update(methods=methods)
        Review.objects.update(miss_rates=miss_rates)
    rows, files = contents(empty)
    original_rows, original_files = contents(original)
    assert files == original_files
    changed = {table for table in rows if rows[table] != original_rows[table]}
    # That version had no pointers, reports or notices, and kept less about each step of a draft.
    new_tables = {
        "authoring.FactNames",
        "examples.Pointer",
        "incidents.Incident",
        "incidents.Report",
        "notifying.Delivery",
        "notifying.Notice",
        "notifying.Webhook",
    }
    assert changed == {*new_tables, "authoring.DraftStep"}
    assert len(rows["authoring.DraftStep"]) == len(original_rows["authoring.DraftStep"])
