"""Filling the index after the cases are stored, so that storing them does not wait for it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

import numpy as np
from django.db import connection, transaction
from numpy.typing import NDArray

from guardapp.archive.cases import lock_archive
from guardapp.archive.models import Archive, Case, IndexPart
from guardapp.archive.search import on_one_line, texts_of, with_readings
from guardapp.archive.text_index.entries import entries
from guardapp.archive.text_index.parts import BLOCK, PART, STRETCH, covered_up_to, sieve_number
from guardapp.archive.text_index.terms import (
    ANYTHING,
    BUCKETS,
    Terms,
    buckets_of_texts,
    terms_of_texts,
)
from guardapp.archive.work import IMPORT, INDEX_TEXT
from guardapp.jobs.actions import enqueue, latest
from guardapp.jobs.models import Job, JobState
from guardapp.jobs.running import Run
from guardapp.room import database_folder, refusing_when_full, require_room

_MOST_CHARACTERS_IN_A_BLOCK = 4_000_000  # which bounds the memory used and the time of a write
_BYTES_FOR_A_STRETCH = 20_000_000
_REST_AFTER_STOPPING = timedelta(minutes=10)
_SECONDS_BETWEEN_A_WRITERS_TRIES = 0.025

_Bits = NDArray[np.uint8]  # a row for each bucket, and in it a bit for each case


def request_due_text_indexes() -> None:
    """A chore. It finds live calls, erased parts, and an upgraded or restored archive."""
    if _is_import_running():
        return
    for rulebook in Archive.objects.filter(size__gte=STRETCH).values_list("pk", flat=True):
        if not _is_resting(rulebook):
            request_text_index(rulebook)


def request_text_index(rulebook: int) -> None:
    """If it is behind. Earlier jobs are deleted, or giving way would fill the list of jobs."""
    if _stretches_to_index(rulebook) and entries().is_available():
        job = enqueue(INDEX_TEXT, rulebook, rulebook_id=rulebook)
        Job.objects.filter(key=job.key, pk__lt=job.pk).delete()


def _is_import_running() -> bool:
    return Job.objects.filter(handler=IMPORT.handler, state=JobState.RUNNING).exists()


def _is_resting(rulebook: int) -> bool:
    job = latest(INDEX_TEXT, rulebook, within=_REST_AFTER_STOPPING)
    return job is not None and job.state in (JobState.FAILED, JobState.CANCELLED)


def index_text(run: Run, rulebook_id: int) -> None:
    """It gives way to an import, and goes to the back of the queue when another job is waiting."""
    waiting = Job.objects.filter(state=JobState.QUEUED)
    done = 0
    while starts := _stretches_to_index(rulebook_id):
        if _is_import_running():
            return
        if done and waiting.exists():
            with run.writing(finished=True):
                request_text_index(rulebook_id)
            return
        run.progress("Indexing text", done, done + len(starts) * STRETCH)
        require_room(database_folder(), _BYTES_FOR_A_STRETCH, "the search index")
        with refusing_when_full("the search index"):
            index_stretch(rulebook_id, starts[0])
        done += STRETCH


def _stretches_to_index(rulebook: int) -> list[int]:
    """Their starts. Searches begin with the newest cases, so the newest part comes first."""
    size = Archive.objects.filter(pk=rulebook).values_list("size", flat=True).first() or 0
    whole = size - size % STRETCH
    parts = IndexPart.objects.filter(rulebook=rulebook)
    covered = {part.start: covered_up_to(part) for part in parts}
    starts: list[int] = []
    for first in reversed(range(0, whole, PART)):
        starts += range(covered.get(first, first), min(first + PART, whole), STRETCH)
    return starts


def index_stretch(rulebook: int, start: int) -> None:
    """Safe to do twice, and to stop anywhere: it writes a block at a time, each only once.

    The part is made before any text is read, and an erasure deletes it. So while the part stands,
    the text that was read is still the cases' text.
    """
    part = _part_holding(rulebook, start)
    stop = start + STRETCH
    bits = []
    for first in range(start, stop, BLOCK):
        terms, bits_of_block = _read_block(rulebook, first)
        bits.append(bits_of_block)
        entry = entries().spelled(terms)
        with _pausing_afterwards(), transaction.atomic():
            if IndexPart.objects.filter(pk=part.pk, stop=first).update(stop=first + BLOCK):
                entries().add(part, first // BLOCK, entry)
                if first + BLOCK == stop:
                    _add_sieve(part, start, np.hstack(bits))
    is_merging = True
    while is_merging:
        with _pausing_afterwards():
            is_merging = entries().merge(part)


@transaction.atomic
def _part_holding(rulebook: int, position: int) -> IndexPart:
    lock_archive(rulebook)  # An erasure that is under way would not see a new part.
    start = position - position % PART
    part, is_new = IndexPart.objects.get_or_create(
        rulebook_id=rulebook, start=start, defaults={"stop": start}
    )
    if is_new:
        entries().begin(part)
    return part


def _read_block(rulebook: int, first: int) -> tuple[Terms, _Bits]:
    lines = [""] * BLOCK
    ids = []
    characters = 0
    cases = Case.objects.filter(rulebook=rulebook, position__range=(first, first + BLOCK - 1))
    for position, external_id, texts in texts_of(cases):
        line = on_one_line(with_readings(texts))
        characters += len(line)
        if characters > _MOST_CHARACTERS_IN_A_BLOCK:
            return np.array([ANYTHING], np.uint32), np.zeros((BUCKETS, BLOCK // 8), np.uint8)
        lines[position - first] = line
        ids.append(external_id)
    return terms_of_texts(lines, ids), np.packbits(buckets_of_texts(lines), axis=1)


def _add_sieve(part: IndexPart, start: int, bits: _Bits) -> None:
    """The ORM would hold the lock several times as long."""
    rows = [
        (part.pk, sieve_number(start - part.start, bucket), cases.tobytes())
        for bucket, cases in enumerate(bits)
    ]
    with connection.cursor() as cursor:
        cursor.executemany(
            "INSERT INTO archive_sieverow (part_id, number, cases) VALUES (%s, %s, %s)", rows
        )


@contextmanager
def _pausing_afterwards() -> Iterator[None]:
    """SQLite's writers do not queue: one that waits gets in only if it tries during a pause."""
    began = time.monotonic()
    yield
    if connection.vendor == "sqlite":
        time.sleep(min(time.monotonic() - began, _SECONDS_BETWEEN_A_WRITERS_TRIES))
