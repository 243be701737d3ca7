"""Nothing large takes the room that the gateway needs, and all of it works once there is room."""

import errno
import io
import os
import shutil
import sqlite3
import threading
from contextlib import closing, contextmanager
from types import SimpleNamespace

import httpx
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import OperationalError, connection, connections
from django.db.utils import ConnectionHandler
from waitress.server import create_server

from guardapp import cli, uploads
from guardapp.archive import importing
from guardapp.archive.models import Case, Import
from guardapp.cli.request_bodies import Body, RoomMindingChannel
from guardapp.data_folder import SCRATCH
from guardapp.jobs.actions import retry
from guardapp.jobs.models import Heartbeat
from guardapp.pages import health
from guardapp.pages.posts.once import Post
from guardapp.pages.write_probe import why_unwritable
from guardapp.room import NoRoomError
from rulebase.limits import MEGABYTE
from tests.app.clinic import finish_jobs, words

RESERVE = 10 * MEGABYTE
HUNDRED_ROWS = "message\n" + "Same\n" * 100


class Disk:
    """A disk of 100 MB that holds the data folder's files."""

    def __init__(self, folder):
        self.folder = folder
        self.free_when_empty = 30 * MEGABYTE

    def files(self):
        return [path for path in self.folder.rglob("*") if path.is_file()]

    def usage(self, _):
        used = sum(path.stat().st_size for path in self.files())
        return SimpleNamespace(total=100 * MEGABYTE, free=self.free_when_empty - used)


@pytest.fixture
def disk(settings, tmp_path, monkeypatch):
    settings.DATA_FOLDER = tmp_path / "data"
    settings.FILE_UPLOAD_TEMP_DIR = settings.DATA_FOLDER / SCRATCH
    settings.FILE_UPLOAD_TEMP_DIR.mkdir(parents=True)
    disk = Disk(settings.DATA_FOLDER)
    monkeypatch.setattr(shutil, "disk_usage", disk.usage)
    return disk


def file_of(megabytes):
    return SimpleUploadedFile("a.csv", b"message\n" + (b"x" * 1023 + b"\n") * 1024 * megabytes)


def test_an_upload_with_no_room_is_refused_with_the_sizes_and_fits_later(clinic, disk):
    said = words(clinic.post("imports", file=file_of(21)))
    assert "not enough disk space for a file of 21 MB. It needs 21 MB, and 30 MB is free" in said
    assert "The last 10 MB is kept for recording live decisions" in said
    assert disk.files() == []
    assert not Import.objects.exists()

    disk.free_when_empty += 2 * MEGABYTE  # Room for one copy, and no more.
    assert "Which column is which?" in words(clinic.post("imports", file=file_of(21)))
    assert disk.files() == [Import.objects.get().path]


def test_a_small_upload_is_kept_out_of_the_reserve_too(clinic, disk):
    disk.free_when_empty = RESERVE
    assert "not enough disk space" in words(clinic.post("imports", file=file_of(1)))
    assert disk.files() == []


def test_a_script_is_refused_in_json(clinic, disk):
    disk.free_when_empty = RESERVE
    answer = clinic.client().post(
        clinic.url("word_file"), {"file": file_of(3)}, headers={"Accept": "application/json"}
    )
    assert "not enough disk space for a file of 3 MB" in answer.json()["problem"]


def test_an_upload_gives_way_when_something_else_takes_the_room(disk):
    class Crowded(io.BytesIO):
        def read(self, size):
            disk.free_when_empty -= 4 * MEGABYTE
            return super().read(size)

    with pytest.raises(NoRoomError, match="It needs 5 MB, and 14 MB is free"):
        uploads.save_file(Crowded(bytes(5 * MEGABYTE)), disk.folder / "copy")
    assert disk.files() == []


def test_a_write_that_fails_unforeseen_leaves_no_file(clinic, disk, monkeypatch):
    def fail(_):
        raise OSError(errno.EDQUOT, "Disk quota exceeded")

    monkeypatch.setattr(os, "fsync", fail)
    for megabytes in (1, 3):
        assert "The disk became full" in words(clinic.post("imports", file=file_of(megabytes)))
        assert disk.files() == []


@pytest.mark.parametrize("is_chunked", [False, True])
def test_waitress_drops_a_body_with_no_room_and_lets_the_sender_finish(disk, is_chunked):
    def application(environ, start_response):
        try:
            answer = f"{len(environ['wsgi.input'].read())} bytes"
        except NoRoomError as refusal:
            answer = str(refusal)
        start_response("200 OK", [])
        return [answer.encode()]

    def send(megabytes):
        pieces = [bytes(MEGABYTE)] * megabytes
        content = iter(pieces) if is_chunked else b"".join(pieces)
        url = f"http://127.0.0.1:{server.effective_port}"
        return httpx.post(url, content=content, trust_env=False, verify=False).text

    server = create_server(application, host="127.0.0.1", port=0, threads=1)
    server.channel_class = RoomMindingChannel
    threading.Thread(target=server.run, daemon=True).start()
    try:
        disk.free_when_empty = RESERVE + 7 * MEGABYTE
        assert "a file of 9 MB. It needs 18 MB" in send(9)
        assert send(3) == f"{3 * MEGABYTE} bytes"
    finally:
        server.trigger.pull_trigger(server.close)
        server.task_dispatcher.shutdown()


def test_a_live_call_may_use_the_reserve(disk):
    disk.free_when_empty = RESERVE // 2
    with closing(Body(MEGABYTE, most_in_memory=1000)) as body:
        body.append(bytes(MEGABYTE))
        assert len(body.getfile().read()) == MEGABYTE


@contextmanager
def room_for_one_batch(disk, monkeypatch):
    store = importing._store

    def store_and_fill(*arguments):
        store(*arguments)
        disk.free_when_empty = RESERVE

    monkeypatch.setattr(importing, "BATCH", 30)
    with monkeypatch.context() as filling:
        filling.setattr(importing, "_store", store_and_fill)
        yield
    disk.free_when_empty = 30 * MEGABYTE


def test_an_import_stops_at_the_reserve_and_is_carried_on(clinic, disk, monkeypatch):
    source = clinic.load(HUNDRED_ROWS, finish=False)
    with room_for_one_batch(disk, monkeypatch):
        finish_jobs(may_fail=True)
    assert "which stopped after 30 of 100 rows" in clinic.page("import", source.pk)
    retry(job=source.job)
    finish_jobs()
    assert Case.objects.count() == 100
    assert disk.files() == []


def test_the_same_command_carries_on_its_import(clinic, disk, monkeypatch, tmp_path, capsys):
    monkeypatch.setattr("guardapp.cli.stored.migrate", lambda: None)
    monkeypatch.setattr("guardapp.cli.stored.start_django", lambda _: None)
    (tmp_path / "cases.csv").write_text(HUNDRED_ROWS)
    (tmp_path / "other.csv").write_text("message\nAnother\n")

    def run(name):
        return cli.main(["import", str(clinic.pk), str(tmp_path / name), "--user", "author"])

    with room_for_one_batch(disk, monkeypatch):
        assert run("cases.csv") == 2
    assert "stopped after 30 of 100 rows" in capsys.readouterr().err
    assert run("other.csv") == 2
    assert run("cases.csv") == 0
    assert "100 added, 0 already in the archive" in capsys.readouterr().out
    assert Case.objects.count() == 100


def test_an_import_does_not_skip_a_batch_that_the_database_lost(clinic, monkeypatch):
    store = importing._store

    def store_and_lose(*arguments):
        store(*arguments)
        Import.objects.update(rows_read=0)

    monkeypatch.setattr(importing, "BATCH", 30)
    monkeypatch.setattr(importing, "_store", store_and_lose)
    source = clinic.load(HUNDRED_ROWS, finish=False)
    finish_jobs(may_fail=True)
    assert "The database restarted" in clinic.page("import", source.pk)
    assert Case.objects.count() == 30


def test_any_form_says_so_when_the_disk_is_quite_full(clinic, monkeypatch):
    def fail(_):
        raise OperationalError from full

    full = sqlite3.OperationalError()
    full.sqlite_errorcode = sqlite3.SQLITE_FULL
    client = clinic.client()
    client.raise_request_exception = False
    monkeypatch.setattr(Post, "claim", fail)
    answer = client.post(clinic.url("imports"))
    assert answer.status_code == 507
    assert "The server’s disk is full" in words(answer)


def test_readiness_warns_of_a_low_disk(db, client, disk):
    assert not any("disk" in each for each in client.get("/ready").json()["problems"])
    disk.free_when_empty = 15 * MEGABYTE
    answer = client.get("/ready")
    assert answer.status_code == 200
    assert "disk space is low: 15 MB is free" in answer.json()["problems"]


def test_a_read_only_database_is_not_ready(db, client):
    is_sqlite = connection.vendor == "sqlite"
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA query_only = ON" if is_sqlite else "SET TRANSACTION READ ONLY")
        answer = client.get("/ready")
        if is_sqlite:
            cursor.execute("PRAGMA query_only = OFF")
    assert answer.status_code == 503
    assert answer.json()["problems"][0] == "the database cannot be written: it is read-only"


@pytest.fixture
def sqlite_file(tmp_path, django_db_blocker):
    path = tmp_path / "probed.sqlite3"
    config = {"ENGINE": "django.db.backends.sqlite3", "NAME": path}
    own = connections["default"]
    connections["default"] = ConnectionHandler({"default": config})["default"]
    with django_db_blocker.unblock():
        with connection.schema_editor() as editor:
            editor.create_model(Heartbeat)
        yield path
        connection.close()
    connections["default"] = own


def test_a_connection_that_was_found_read_only_is_not_kept(sqlite_file, rf, monkeypatch):
    monkeypatch.setattr(health, "is_migrated", lambda: True)
    connection.cursor().execute("PRAGMA query_only = ON")
    assert health.ready(rf.get("/ready")).status_code == 503
    assert why_unwritable() == ""


def test_the_probe_tells_a_full_database_from_a_busy_one(sqlite_file):
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA max_page_count = 1")
        assert why_unwritable() == "its disk is full"
        cursor.execute("PRAGMA max_page_count = 1000")
    assert why_unwritable() == ""
    with closing(sqlite3.connect(sqlite_file)) as writer:
        writer.execute("BEGIN IMMEDIATE")
        assert why_unwritable() == ""
    assert not Heartbeat.objects.exists()
