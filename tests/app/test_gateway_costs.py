"""Work does not jump once revisions or rulebooks outgrow a cache. It is counted, not timed."""

import pytest
from django.db import connection
from django.http import QueryDict
from django.test.utils import CaptureQueriesContext

from guardapp.archive.erased_facts import facts_read_from_text
from guardapp.archive.fact_keys import fact_key
from guardapp.authoring import declared
from guardapp.authoring.actions import create_revision, create_rulebook
from guardapp.authoring.documents import parsed, pinned
from guardapp.authoring.models import FactNames, Revision, State
from guardapp.gateway.deciding import signed
from guardapp.pages.queue.filtering import FilterForm
from rulebase.formats import rulebooks
from tests.app.clinic import SOUND, words
from tests.app.test_gateway import CHILD, Caller


def with_only(name):
    return f"facts: {{{name}: {{means: The patient has a sign.}}}}"


def submit(clinic, rules):
    """With no proof or replay."""
    clinic.draft(rules)
    rulebook = clinic.rulebook
    create_revision(
        actor=clinic.author, rulebook=rulebook, version=rulebook.draft.version, reason="A test"
    )


def calls_of(monkeypatch, module, name):
    calls = []
    original = getattr(module, name)
    monkeypatch.setattr(module, name, lambda text: calls.append(text) or original(text))
    return calls


def send(caller, name):
    return caller.decide(CHILD | {"facts": CHILD["facts"] | {name: True}})


@pytest.mark.parametrize(("name", "status"), [("drafted", 200), ("old", 200), ("drafetd", 422)])
def test_the_first_call_with_a_fact_that_is_not_live_reads_no_other_revision(
    live, monkeypatch, name, status
):
    caller = Caller(live)
    for each in ("old", "later", "latest"):
        submit(live, with_only(each))
    live.draft(with_only("drafted"))
    signed.cache_clear()
    parsed.cache_clear()
    loaded = calls_of(monkeypatch, rulebooks, "read_document")
    skimmed = calls_of(monkeypatch, declared, "_names_in")

    assert send(caller, name)["status"] == status
    assert loaded == [live.rulebook.live.document]
    assert set(skimmed) <= {live.rulebook.draft.document}


def test_a_fact_is_refused_once_it_has_left_the_draft_unless_it_was_submitted(live):
    caller = Caller(live)
    live.draft(with_only("dropped"))
    assert send(caller, "dropped")["status"] == 200
    submit(live, with_only("submitted"))
    live.draft(with_only("drafted"))
    assert send(caller, "dropped")["status"] == 422
    assert send(caller, "submitted")["status"] == 200

    other = live.another()
    submit(other, with_only("elsewhere"))
    assert send(caller, "elsewhere")["status"] == 422


def test_revisions_from_before_an_upgrade_are_read_once(live, monkeypatch):
    submit(live, with_only("old"))
    live.draft(with_only("drafted"))
    FactNames.objects.all().delete()
    caller = Caller(live)
    assert send(caller, "old")["status"] == 200

    skimmed = calls_of(monkeypatch, declared, "_names_in")
    assert send(caller, "old")["status"] == 200
    assert skimmed == []


def add_revision(rulebook, number):
    first = rulebook.live
    return Revision.objects.create(
        rulebook=rulebook,
        number=number,
        document=first.document,
        content_hash=first.content_hash,
        author=first.author,
        parent=first,
        state=State.SUPERSEDED,
    )


def test_rulebooks_that_are_called_in_turn_stay_loaded_and_old_revisions_do_not(clinic):
    def load(revision):
        return signed(revision.pk, revision.content_hash)

    every = [create_rulebook(actor=clinic.author, name=f"Book {n}") for n in range(70)]
    revisions = [add_revision(rulebook, 2) for rulebook in every]
    first, *_ = [load(revision) for revision in revisions]
    for number in range(3, 8):
        load(add_revision(every[0], number))

    with CaptureQueriesContext(connection) as queries:
        for revision in revisions[1:]:
            load(revision)
    assert not queries.captured_queries
    assert load(revisions[0]) is not first


def test_erasure_finds_each_revisions_readers_without_loading_the_revisions(live, monkeypatch):
    for listed in ("rash", "rash, spots"):
        submit(
            live,
            f"""
            lists: {{skin: {{words: [{listed}]}}}}
            facts:
              rash: {{means: The patient has a rash., read: {{lists: [skin]}}}}
              weight: {{means: The weight., type: number, min: 0.5, max: 300, decimals: 1,
                read: {{words: [weighs]}}}}
              seen: {{means: A rash was seen.,
                read: {{start: false, updates: [{{when: rash, to: true}}]}}}}
            """,
        )
    live.draft(with_only("drafted"))
    expected = {
        fact_key(name, fact): (name, fact)
        for revision in live.rulebook.revisions.all()
        for name, fact in revision.rules.facts.items()
        if fact.reader
    }
    parsed.cache_clear()
    loaded = calls_of(monkeypatch, rulebooks, "read_document")

    assert facts_read_from_text(live.rulebook) == expected
    assert [name for name, _ in expected.values()].count("rash") == 2
    assert set(loaded) <= {live.rulebook.draft.document}


def test_the_home_page_loads_a_draft_only_once_it_has_changed(clinic, monkeypatch):
    client = clinic.client()
    assert "Carry on with the draft" not in words(client.get("/"))
    clinic.draft(with_only("drafted"))
    assert "Carry on with the draft" in words(client.get("/"))

    parsed.cache_clear()
    pinned.cache_clear()
    loaded = calls_of(monkeypatch, rulebooks, "read_document")
    assert "Carry on with the draft" in words(client.get("/"))
    assert loaded == []


def test_the_queues_filters_load_only_the_revisions_that_add_a_choice(live, monkeypatch):
    caller = Caller(live)
    caller.decide(CHILD | {"id": "first", "attributes": {"ward": "north"}})
    first = live.rulebook.live
    for age in (11, 10):
        live.go_live(SOUND.replace("age < 12", f"age < {age}"))
        assert caller.decide(CHILD | {"id": f"under-{age}"})["outcome"] == "escalate"
    parsed.cache_clear()
    loaded = calls_of(monkeypatch, rulebooks, "read_document")

    form = FilterForm(QueryDict(), live.rulebook, is_of_resolved=False)
    form.offer_what_occurs_in(live.rulebook.decisions.all())
    assert loaded == [live.rulebook.live.document, first.document]
    assert ("ward", "ward") in form.fields["attribute"].widget.choices
    assert [key for key, _ in form.fields["check"].widget.choices] == ["", "amounts"]
