"""The text index spares a search most cases, changes no result, and forgets erased words."""

import random
from datetime import timedelta

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from guardapp.archive.actions import erase_case, set_retention
from guardapp.archive.cases import lock_archive
from guardapp.archive.models import Archive, Case, IndexPart, SieveRow
from guardapp.archive.search import Search, on_one_line, scan, with_readings
from guardapp.archive.selection import containing
from guardapp.archive.text_index import building, narrowing, terms
from guardapp.archive.text_index.building import index_stretch, request_due_text_indexes
from guardapp.archive.text_index.entries import entries
from guardapp.archive.text_index.narrowing import narrowed
from guardapp.archive.text_index.parts import BLOCK, PART, STRETCH
from guardapp.archive.work import IMPORT, INDEX_TEXT, request_index
from guardapp.backup.tables import models_after
from guardapp.jobs.actions import cancel, enqueue
from guardapp.jobs.models import Job, JobState
from guardapp.jobs.running import run_job
from guardapp.schema import known_migrations
from tests.app.clinic import finish_jobs

# Among them are FTS5's and PostgreSQL's operators, and letters whose low byte is a space or a zero.
WORDS = """
a I no of the pain chest Paracetamol follow-up 12 0.5 mg 100% AND OR NOT NEAR(
Fièvre Straße Łódź cœur ﬁt ΠΥΡΕΤΌΣ жар חוֹם حُمَّى 发烧 头痛 丠一 😷
* ^ : _ \\ ' \u2019 “ " { } & | ! , . \u2014 \u00ad \u200b \u0301
"""
PIECES = [*WORDS.split(), *[" "] * 20, "  ", "\n", "\t", "\u00a0", "-\n", "- \r\n  "]
SECRET = "Ms Quillfeather is pregnant"


def some_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(30)))


def search_within(chance, texts):
    """One or two cuts from the texts, as they were typed or as they are read."""
    cuts = []
    for _ in range(chance.choice([1, 1, 2])):
        text = chance.choice([*texts, *with_readings(texts).split("\0")])
        start = chance.randrange(len(text) + 1)
        cut = text[start : start + chance.randrange(1, 16)]
        cuts.append(chance.choice([cut, f'"{cut}"']))
    return " ".join(cuts)


def store(clinic, cases, size=STRETCH):
    """Cases by position, as a message or as fields. The index takes the others to be blank."""
    lock_archive(clinic.pk)
    Archive.objects.filter(pk=clinic.pk).update(size=size)
    for position, fields in cases.items():
        if isinstance(fields, str):
            fields = {"message": fields}
        key = f"{clinic.pk} {position}"
        Case.objects.create(
            rulebook_id=clinic.pk, position=position, identity=key, digest=key, **fields
        )


def catch_up():
    request_due_text_indexes()
    finish_jobs()


def to_read(clinic, text, size=STRETCH):
    return narrowed(clinic.pk, Search(text), np.arange(size)).tolist()


def found(clinic, text, size=STRETCH):
    return containing(clinic.pk, text, np.arange(size)[::-1], size).tolist()


def blocks_holding(parts, word):
    """Asks the database's own index, whatever is known to be covered."""
    return entries().blocks_with(parts, terms.terms_wanted(Search(word)))


@settings(max_examples=100)
@given(st.integers())
def test_a_text_that_matches_has_all_that_the_search_asks_of_the_index(seed):
    chance = random.Random(seed)
    texts = [some_text(chance), some_text(chance)]
    lines = [on_one_line(with_readings(texts))]
    held = set(terms.terms_of_texts(lines, []).tolist())
    buckets = terms.buckets_of_texts(lines)
    for _ in range(5):
        search = Search(search_within(chance, texts))
        if search.is_in(*texts):
            wanted = terms.terms_wanted(search)
            assert held.issuperset(wanted.terms)
            assert all(held.intersection(choice) for choice in wanted.choices)
            assert buckets[terms.buckets_wanted(search)].all()


def test_searches_find_what_the_plain_scan_finds(clinic):
    chance = random.Random(0)
    size = PART + STRETCH + 50
    indexed = [*range(0, STRETCH, BLOCK - 1), *range(PART, PART + STRETCH, BLOCK + 1)]
    places = np.array([*indexed, STRETCH + 1, size - 1][::-1])
    texts = {int(place): [some_text(chance) for _ in range(3)] for place in places}
    cases = {
        place: {
            "message": one,
            "reply": two,
            "turns": [["user", three]],
            "external_id": f"ß{place}",
        }
        for place, (one, two, three) in texts.items()
    }
    store(clinic, cases, size)
    other = clinic.another()
    store(other, {0: "chest pain"})
    for rulebook, start in [(clinic.pk, 0), (clinic.pk, PART), (other.pk, 0)]:
        index_stretch(rulebook, start)

    searches = [search_within(chance, texts[chance.choice(places)]) for _ in range(60)]
    matched = spared = 0
    for text in [*searches, " SS255 ", "ss25", "", '""', *sorted(set(PIECES))]:
        scanned = np.concatenate(list(scan(clinic.pk, Search(text), places))).tolist()
        assert containing(clinic.pk, text, places, size).tolist() == scanned, text
        matched += bool(scanned)
        spared += len(narrowed(clinic.pk, Search(text), places)) < len(places)
    assert matched > 60
    assert spared > 60


def test_only_likely_cases_and_those_not_yet_indexed_are_read(clinic):
    cases = {
        1: "There is no pain in my chest today",
        2: "My chest is tight and I take warfarin",
        3: "Can I take ibuprofen for the pain",
        BLOCK: {"external_id": "A-17"},
        STRETCH: "A new zebra",
    }
    store(clinic, cases, STRETCH + 1)
    assert len(to_read(clinic, "zebra")) == STRETCH
    catch_up()

    assert to_read(clinic, "zebra", STRETCH + 1) == [STRETCH]
    assert to_read(clinic, "arfari") == [2]
    assert to_read(clinic, "pain chest") == [1]
    assert to_read(clinic, "warfarin ibuprofen") == []
    assert to_read(clinic, '"no pain"') == [1]
    assert to_read(clinic, '"chest pain"') == []
    assert to_read(clinic, "99") == []
    assert found(clinic, "a-17") == [BLOCK]


def test_a_block_that_is_too_long_to_index_is_always_read(clinic, monkeypatch):
    monkeypatch.setattr(building, "_MOST_CHARACTERS_IN_A_BLOCK", 100)
    store(clinic, {0: "cough " * 20, 1: "a rash", BLOCK: "fever"})
    catch_up()
    assert to_read(clinic, "rash") == list(range(BLOCK))
    assert found(clinic, "rash") == [1]


@pytest.mark.parametrize("how", ["request", "retention"])
def test_erasure_takes_the_words_out_and_the_rest_is_indexed_again(clinic, how):
    old = {"message": SECRET, "occurred_at": timezone.now() - timedelta(90), "external_id": "A-17"}
    store(clinic, {0: old, 1: "a cough"})
    catch_up()
    parts = list(IndexPart.objects.all())
    assert blocks_holding(parts, "quillfeather") == [0]

    if how == "request":
        erase_case(actor=clinic.administrator, case=Case.objects.get(position=0))
    else:
        set_retention(actor=clinic.administrator, rulebook=clinic.rulebook, days=30)
        finish_jobs()
    assert blocks_holding(parts, "quillfeather") == []
    assert not SieveRow.objects.exists()
    assert found(clinic, "cough") == [1]

    catch_up()
    assert blocks_holding(IndexPart.objects.all(), "quillfeather") == []
    assert to_read(clinic, "cough") == [1]
    assert found(clinic, "A-17") == [0]


def test_erasure_reaches_a_reply_that_is_the_question_of_a_turn_in_another_part(clinic):
    turns = [["assistant", SECRET], ["user", "Yes"], ["assistant", "Rest"]]
    answer = {"message": "Yes", "reply": "Rest", "turns": turns, "previous": 0}
    size = PART + STRETCH
    store(clinic, {0: {"message": "Hello", "reply": SECRET}, PART: answer}, size)
    index_stretch(clinic.pk, PART)
    parts = list(IndexPart.objects.all())
    assert blocks_holding(parts, "quillfeather") == [PART // BLOCK]

    erase_case(actor=clinic.administrator, case=Case.objects.get(position=0))
    assert Case.objects.get(position=PART).erased_at is None
    assert blocks_holding(parts, "quillfeather") == []
    assert found(clinic, "erased", size) == [PART]


def test_text_that_is_erased_after_the_job_has_read_it_is_not_written(clinic, monkeypatch):
    store(clinic, {BLOCK: SECRET})
    read_block = building._read_block
    parts = []

    def read_then_erase(rulebook, first):
        read = read_block(rulebook, first)
        if first == BLOCK:
            parts.append(IndexPart.objects.get())
            erase_case(actor=clinic.administrator, case=Case.objects.get())
            monkeypatch.undo()
            index_stretch(rulebook, 0)  # by another worker
        return read

    monkeypatch.setattr(building, "_read_block", read_then_erase)
    index_stretch(clinic.pk, 0)
    assert blocks_holding([*parts, IndexPart.objects.get()], "quillfeather") == []
    assert to_read(clinic, "pregnant") == []


def test_a_search_reads_a_part_that_is_erased_under_it(clinic, monkeypatch):
    store(clinic, {0: SECRET, 1: "a cough"})
    catch_up()

    def erase_first():
        monkeypatch.undo()
        erase_case(actor=clinic.administrator, case=Case.objects.get(position=0))
        return entries()

    monkeypatch.setattr(narrowing, "entries", erase_first)
    assert found(clinic, "cough") == [1]


def test_a_stretch_that_was_cut_short_is_read_until_it_is_finished(clinic, monkeypatch):
    store(clinic, {0: "a cough", STRETCH - 1: "a rash"})
    with monkeypatch.context() as patch:
        patch.setattr(building, "_add_sieve", lambda *_: 1 / 0)
        with pytest.raises(ZeroDivisionError):
            index_stretch(clinic.pk, 0)
    assert found(clinic, "rash") == [STRETCH - 1]
    catch_up()
    assert to_read(clinic, "cough") == [0]
    assert to_read(clinic, "rash") == [STRETCH - 1]


def test_an_import_leaves_its_cases_to_a_later_job(clinic):
    source = clinic.load("id,message\n" + "".join(f"{n},a\n" for n in range(STRETCH)), finish=False)
    run_job(source.job_id)
    assert not IndexPart.objects.exists()
    run_job(Job.objects.get(handler=INDEX_TEXT.handler).pk)
    assert to_read(clinic, "zebra") == []


def test_the_job_gives_way_to_others_and_leaves_one_row(clinic):
    store(clinic, {}, 2 * STRETCH)
    jobs = Job.objects.filter(handler=INDEX_TEXT.handler)
    request_due_text_indexes()
    waiting = request_index(clinic.rulebook)
    run_job(jobs.get().pk)
    assert IndexPart.objects.get().stop == STRETCH
    assert jobs.get().pk > waiting.pk

    importing = enqueue(IMPORT, clinic.pk, source_id=0)
    Job.objects.filter(pk=importing.pk).update(state=JobState.RUNNING)
    run_job(jobs.get().pk)
    request_due_text_indexes()
    assert IndexPart.objects.get().stop == STRETCH
    assert jobs.get().state == JobState.DONE


def test_a_cancelled_job_is_not_started_again_at_once(clinic):
    store(clinic, {})
    request_due_text_indexes()
    cancel(job=Job.objects.get(handler=INDEX_TEXT.handler))
    catch_up()
    assert not IndexPart.objects.exists()


def test_backups_leave_the_index_out(clinic):
    store(clinic, {})
    catch_up()
    of_the_index = [
        table
        for table in connection.introspection.table_names()
        if table.startswith(("archive_terms", "archive_index", "archive_sieve"))
    ]
    assert len(of_the_index) >= 3
    assert set(of_the_index).isdisjoint(models_after(known_migrations()))
