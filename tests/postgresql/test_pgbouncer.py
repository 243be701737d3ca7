"""PgBouncer, pooling by transaction, gives one connection's statements to several sessions."""

import pytest
from django.db import connection, connections, transaction

from guardapp.audit.models import Entry
from guardapp.pages.posts import once
from tests import services
from tests.app.forms import hidden_fields
from tests.postgresql.connections import at_once
from tests.postgresql.test_interrupted_forms import after_the_first_claim, locks_held

SESSIONS = 2


def session():
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_backend_pid()")
        return cursor.fetchone()[0]


@pytest.fixture(autouse=True)
def pooled(clinic):
    settings = connections.settings["default"]
    direct_port = settings["PORT"]
    with services.pgbouncer(direct_port, SESSIONS) as port:
        connection.close()
        settings["PORT"] = port
        try:
            with transaction.atomic():  # It keeps one session busy, so that the other is opened.
                session()
                at_once(lambda _: session(), [None])
            yield
        finally:
            connection.close()
            settings["PORT"] = direct_port


def test_the_statements_of_one_connection_reach_different_sessions():
    assert len({session() for _ in range(4)}) == SESSIONS


def test_rows_can_be_walked_outside_a_transaction():
    numbers = Entry.objects.order_by("number").values_list("number", flat=True)
    assert len(numbers) > 1
    assert list(numbers.iterator(1)) == list(numbers)


def test_rows_are_still_streamed_inside_a_transaction():
    with transaction.atomic(), connection.cursor() as cursor:
        entries = Entry.objects.iterator(1)
        next(entries)
        cursor.execute("SELECT count(*) FROM pg_cursors WHERE name <> ''")
        assert cursor.fetchone()[0] == 1
        entries.close()


def test_a_form_that_is_sent_twice_acts_once_and_leaves_no_lock(clinic, monkeypatch):
    monkeypatch.setattr(once, "_SECONDS_TO_WAIT", 0.5)
    client, address = clinic.client(clinic.administrator), clinic.url("keys")
    fields = hidden_fields(client, address) | {"name": "Portal"}
    repeats = []

    def repeat_on_another_connection():
        repeats.extend(at_once(lambda _: client.post(address, fields), [None]))

    after_the_first_claim(monkeypatch, repeat_on_another_connection)
    assert 'id="secret"' in client.post(address, fields).text
    assert [repeat.status_code for repeat in repeats] == [409]
    assert clinic.rulebook.api_keys.count() == 1
    assert locks_held() == 0
