"""Columns take room for the cases, and not for each review or draft. No replay loses by it."""

import random
from datetime import timedelta

from django.db.models import Count, F

from guardapp.archive import segments
from guardapp.archive.actions import erase_case
from guardapp.archive.blobs import DAYS, fetch_blobs, store_blobs
from guardapp.archive.models import Blob, Segment
from guardapp.archive.segments import Extent
from guardapp.jobs.models import Job
from guardapp.jobs.running import run_job
from guardapp.review.models import Replay
from guardapp.review.work import TIDY, request_due_tidying, request_tidying
from tests.app.clinic import finish_jobs
from tests.app.growing import add_cases, build, bundle_of, stored_bytes
from tests.app.test_finding_cases import exported


def rules(number, word="pain"):
    return f"""
name: Growing
facts:
  hurts: {{means: The patient is in pain., read: {{pattern: {word}, in: message}}}}
  age: {{means: The patient's age, type: number, min: 0, max: 110}}
checks:
  - {{id: young, text: Young and in pain, trigger: hurts and age < {10 + number}, outcome: block}}
"""


def trickle(clinic, cases):
    draw = random.Random(clinic.rulebook.cases.count())
    cells = [
        {"age": draw.choice(["", "old", *map(str, range(20))]), "site": draw.choice("nsew")}
        for _ in range(cases)
    ]
    add_cases(clinic, cells, message=lambda n: f"Case {n} is in {draw.choice(['pain', 'bed'])}")


def sign_in_turn(clinic, revisions, cases_between):
    reviews = []
    for number in range(revisions):
        trickle(clinic, cases_between)
        reviews.append(clinic.go_live(rules(number, "pain" if number % 3 else f"pain|x{number}")))
    return reviews


def all_that_is_shown(clinic, review):
    replay = review.replay_id
    return [
        bundle_of(review),
        exported(clinic, replay=replay, changed=1).keys(),
        exported(clinic, replay=replay, outcome="block", attribute="site\x1fn").keys(),
    ]


def tidy(clinic):
    request_tidying(clinic.pk)
    finish_jobs()


def let_time_pass():
    Segment.objects.update(created_at=F("created_at") - timedelta(hours=1))


def test_three_times_the_cases_and_revisions_take_about_three_times_the_room(clinic):
    sign_in_turn(clinic, 3, 200)
    at_first = stored_bytes(clinic)
    sign_in_turn(clinic, 6, 200)
    assert stored_bytes(clinic) < 3.3 * at_first
    assert not Blob.objects.values("key").annotate(copies=Count("pk")).filter(copies__gt=1)


def test_an_old_replay_is_the_same_after_later_reviews_and_an_erasure(clinic, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 64)
    (first,) = sign_in_turn(clinic, 1, 101)
    shown = all_that_is_shown(clinic, first)
    assert all(shown)

    for number in (1, 2, 3):
        trickle(clinic, 7)
        clinic.go_live(rules(number, "bed"))
    erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.get(position=70))
    trickle(clinic, 3)
    build(clinic)
    let_time_pass()
    tidy(clinic)

    outcomes = Replay.objects.get(pk=first.replay_id).outcome_keys
    assert not Blob.objects.filter(key__in=outcomes)
    assert all_that_is_shown(clinic, first) == shown


def test_a_reader_keeps_its_blobs_while_the_archive_grows_and_the_draft_changes(clinic):
    trickle(clinic, 30)
    clinic.draft(rules(0))
    build(clinic)
    extent = Extent.current(clinic.rulebook)
    keys = [DAYS, *extent.column_keys(clinic.rulebook.draft.pinned_rules).values()]
    (before,) = extent.load(keys)

    trickle(clinic, 50)
    build(clinic)
    clinic.draft(rules(0, "bed"))
    build(clinic)
    tidy(clinic)
    let_time_pass()
    assert not before.segment.blobs.exists()
    assert extent.load(keys) == [before]


def test_drafts_that_were_never_submitted_leave_only_a_few_columns(clinic):
    trickle(clinic, 20)
    for number in range(12):
        clinic.draft(rules(0, f"word{number}"))
        build(clinic)
    request_due_tidying()
    finish_jobs()
    assert Blob.objects.filter(key__startswith="fact:").count() == 2 + 8
    request_due_tidying()
    assert Job.objects.filter(handler=TIDY.handler).count() == 1


def test_no_column_is_deleted_while_a_replay_is_under_way(clinic):
    trickle(clinic, 20)
    for number in range(10):
        clinic.draft(rules(0, f"word{number}"))
        build(clinic)
    clinic.submit(rules(0, "pain"), finish=False)
    before = Blob.objects.count()
    request_tidying(clinic.pk)
    run_job(Job.objects.get(handler=TIDY.handler).pk)
    assert Blob.objects.count() == before


def test_an_earlier_releases_copies_go_unless_they_differ(clinic):
    reviews = sign_in_turn(clinic, 4, 30)
    shown = [all_that_is_shown(clinic, review) for review in reviews[:2]]
    tidied = stored_bytes(clinic)
    keys = list(Blob.objects.values_list("key", flat=True))
    for replay in Replay.objects.all():
        (loaded,) = replay.extents[1].load([*keys, *replay.outcome_keys])
        copies = [Blob(segment=loaded.segment, key=k, data=v) for k, v in loaded.blobs.items()]
        Blob.objects.bulk_create(copies, ignore_conflicts=True)
    assert stored_bytes(clinic) > 2 * tidied

    oldest = Segment.objects.get(size=30)
    oldest.blobs.filter(key=DAYS).update(data=bytes(4 * 30))
    outcomes = Replay.objects.get(pk=reviews[0].replay_id).outcome_keys[0]
    oldest.blobs.filter(key=outcomes).update(data=bytes([1] * 30))
    tidy(clinic)
    assert fetch_blobs([oldest], [DAYS, outcomes]) == [
        {DAYS: bytes(4 * 30), outcomes: bytes([1] * 30)}
    ]
    assert stored_bytes(clinic) <= tidied + 5 * 30
    assert all_that_is_shown(clinic, reviews[1]) == shown[1]
    assert bundle_of(reviews[0]) == shown[0][0]


def test_a_late_worker_cannot_change_what_a_shorter_segment_reads(clinic):
    short, middle, long = (
        Segment.objects.create(rulebook=clinic.rulebook, start=0, size=size, attributes={})
        for size in (1, 2, 3)
    )
    store_blobs(long, {"outcome:a": b"\1\1\1"})
    store_blobs(middle, {"outcome:a": b"\2\2"})
    assert fetch_blobs([short], ["outcome:a"]) == [{"outcome:a": b"\1"}]
