"""An erasure and the job that indexes text each begin while the other is about to commit."""

from concurrent.futures import ThreadPoolExecutor

from django.db import connection, transaction

from guardapp.archive.actions import erase_case
from guardapp.archive.models import Case
from guardapp.archive.search import Search
from guardapp.archive.text_index.building import index_stretch
from guardapp.archive.text_index.entries import Gin
from guardapp.archive.text_index.terms import terms_wanted
from tests.app.test_text_index import SECRET, store
from tests.services import wait_for


def start_and_wait_until_blocked(pool, work):
    def run():
        try:
            work()
        finally:
            connection.close()

    def is_blocked():
        with connection.cursor() as cursor:
            cursor.execute("SELECT count(*) FROM pg_locks WHERE NOT granted")
            return cursor.fetchone()[0]

    started = pool.submit(run)
    wait_for(is_blocked, "a wait for a lock")
    return started


def entries_with_the_secret():
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT count(*) FROM archive_terms WHERE terms @> %s::integer[]",
            [terms_wanted(Search(SECRET)).terms],
        )
        return cursor.fetchone()[0]


def test_the_job_waits_for_an_erasure_that_is_under_way(clinic):
    store(clinic, {0: SECRET})
    with ThreadPoolExecutor(1) as pool, transaction.atomic():
        erase_case(actor=clinic.administrator, case=Case.objects.get())
        indexing = start_and_wait_until_blocked(pool, lambda: index_stretch(clinic.pk, 0))
    indexing.result()
    assert entries_with_the_secret() == 0


def test_an_erasure_takes_an_entry_that_is_being_added(clinic, monkeypatch):
    store(clinic, {0: SECRET})
    add = Gin.add
    erasures = []

    def erase():
        erase_case(actor=clinic.administrator, case=Case.objects.get())

    def add_then_erase(self, part, block, entry):
        add(self, part, block, entry)
        if block == 0:
            assert entries_with_the_secret() == 1
            erasures.append(start_and_wait_until_blocked(pool, erase))

    monkeypatch.setattr(Gin, "add", add_then_erase)
    with ThreadPoolExecutor(1) as pool:
        index_stretch(clinic.pk, 0)
    erasures[0].result()
    assert entries_with_the_secret() == 0
