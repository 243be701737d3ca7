"""Cases that a release stored with a conversation among their columns become its turns."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from guardapp.archive.actions import start_import
from guardapp.archive.turn_warnings import warnings_of
from tests.app.clinic import Clinic, finish_jobs
from tests.app.turns import counts, histories

migration = import_module("guardapp.archive.migrations.0010_link_stored_turns")
EDITOR = SimpleNamespace(
    connection=connection, execute=lambda sql: connection.cursor().execute(sql)
)
HEADER = "Conversation ID,message,date\n"
FILES = [
    HEADER + "a,A1,\na,Yes,\nb,B1,\nn/a,Alone,\na,Yes,\nb,B2,never\nb,B3,\n",
    HEADER + "a,A4,\nc,C2,2026-03-02\nc,C1,2026-03-01\n",
]


@pytest.fixture
def clinic(db):
    return Clinic()


def load_as_released(clinic, text, **mapping):
    source = clinic.upload(text)
    mapping["message"] = "message"
    start_import(actor=clinic.author, source=source, mapping=mapping, answers={})
    finish_jobs()


def test_they_are_linked_where_their_order_is_known_and_nothing_else_changes(clinic):
    for file in FILES:
        load_as_released(clinic, file, occurred_at="date")
    cases = clinic.rulebook.cases.order_by("position")
    released = list(cases.values())
    migration.link_turns(apps, EDITOR)
    assert histories(clinic) == [
        *("A1", "A1 Yes", "? B1", "Alone", "A1 Yes Yes", "? B1 B3"),
        *("? A4", "? C2", "? C1"),
    ]
    first, second = map(clinic.load, FILES)
    assert counts(first) == (0, 6, 1)
    assert counts(second) == (0, 3, 0)
    assert warnings_of(first) == []
    migration.unlink_turns(apps, EDITOR)
    assert list(cases.values()) == released
    assert not any("conversation" in each.mapping for each in clinic.rulebook.imports.all())


def test_a_fact_of_that_name_is_no_conversation(clinic):
    clinic.draft("name: Talk\nfacts: {conversation: {means: It is small talk.}}")
    load_as_released(clinic, "conversation,message\nyes,A\nyes,B\n")
    migration.link_turns(apps, EDITOR)
    assert histories(clinic) == ["A", "B"]
