"""Erasing patient text.

The facts already read from it are kept, so every figure can still be reproduced.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from itertools import chain

from django.db import transaction
from django.db.models import Q, QuerySet
from django.dispatch import Signal
from django.utils import timezone

from guardapp.archive.attributes import LONGEST_ATTRIBUTE, attribute_key
from guardapp.archive.attributes import SMALLEST_GROUP as SMALLEST_GROUP
from guardapp.archive.blobs import fetch_blobs
from guardapp.archive.cases import lock_archive
from guardapp.archive.copies import (
    Copies,
    bad_rows_holding,
    find_copies,
    pending_uploads,
    upload_holds,
)
from guardapp.archive.erased import (
    columns_to_keep,
    is_stray,
    originals_of,
)
from guardapp.archive.erased_facts import Facts, facts_read_from_text, facts_to_keep
from guardapp.archive.erased_questions import erase_as_questions
from guardapp.archive.marks import Sighting, erased_text_of, erased_text_of_copy
from guardapp.archive.models import (
    Archive,
    Case,
    ErasedText,
    Import,
    ImportState,
    RejectedRow,
    Segment,
)
from guardapp.archive.text_index.parts import erase_from_index
from guardapp.archive.vectors import erase_vectors
from guardapp.archive.withdrawal import UNFINISHED, withdraw
from guardapp.archive.work import ERASE
from guardapp.archive.write_ahead_log import empty_log
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.jobs.actions import enqueue, latest
from guardapp.jobs.running import Run

# Sent with `cases` and `was_requested`, inside the transaction, so that apps above this one erase
# their notes.
text_erased = Signal()
_BATCH = 500


@dataclass
class Receipt:
    """What one erasure did, and what it left."""

    was_already_erased: bool
    copies: list[int]  # numbers of the cases that were erased with it
    bad_rows: int
    uploads: list[Import]  # withdrawn, and their files deleted
    # Rulebook and number of the cases that were left with some of its words.
    alike: list[tuple[int, int]]
    # Numbers of the next turns, which held its reply as their question and are otherwise whole.
    questions: list[int]
    turns: int = 1  # how many cases it was asked to erase
    log_is_in_use: bool = False


def _erase(cases: Sequence[Case], facts: Facts, original: ErasedText | None = None) -> list[int]:
    """The caller holds the archive's lock. Gives the numbers of the turns that lost their question.

    `original` is the text that an administrator asked to have erased.
    """
    marks = []
    for case, kept in zip(cases, facts_to_keep(cases, facts), strict=True):
        columns = columns_to_keep(case, original)
        Case.objects.filter(pk=case.pk).update(
            message="", reply="", turns=None, columns=columns, kept=kept, erased_at=timezone.now()
        )
        for name, cell in case.columns.items():
            if cell != columns[name] and len(cell) <= LONGEST_ATTRIBUTE:
                _erase_attribute(case, name, cell)
        if original:
            marks.append(erased_text_of_copy(case, original))
        else:
            marks.append(erased_text_of(case, was_requested=False))
    ErasedText.objects.bulk_create(marks, ignore_conflicts=True)
    erase_vectors(cases)
    erase_from_index(cases)
    text_erased.send(Case, cases=cases, was_requested=original is not None)
    return erase_as_questions(cases, facts)


def _erase_attribute(case: Case, name: str, value: str) -> None:
    """A segment lists the values of short columns.

    A rare one is renamed, which changes no report.
    """
    for segment in Segment.objects.filter(rulebook=case.rulebook_id, start__lte=case.position):
        labels = segment.attributes.get(name) or []
        if case.position >= segment.stop or value not in labels:
            continue
        code = labels.index(value)
        (blobs,) = fetch_blobs([segment], [attribute_key(name)])
        if blobs[attribute_key(name)].count(code) < SMALLEST_GROUP:
            labels[code] = f"(erased with case {case.number})"
            segment.save(update_fields=["attributes"])


def _blank_bad_rows(ids: Collection[int]) -> None:
    for pk in ids:
        RejectedRow.objects.filter(pk=pk).update(cells="{}")


def erase_with_copies(case: Case, copies: Copies | None = None) -> Receipt:
    """Erases the case, its copies, and the bad rows and uploads that hold it."""
    return erase_together([copies or find_copies(case)])


@transaction.atomic
def erase_together(found: Sequence[Copies]) -> Receipt:
    """For several cases of one rulebook."""
    rulebook = found[0].case.rulebook
    holding = [source.pk for copies in found for source in copies.uploads]
    # Before the archive's lock, which a running import takes after its job's.
    uploads = list(rulebook.imports.filter(pk__in=holding, state__in=UNFINISHED))
    for source in uploads:
        withdraw(source)
    lock_archive(rulebook.pk)
    unerased = rulebook.cases.select_for_update().filter(erased_at=None)
    facts = facts_read_from_text(rulebook)
    erased: set[int] = set()
    questions: set[int] = set()
    for copies in found:
        copies.search_cases(Q(rulebook=rulebook, position__gte=copies.searched_up_to))
        ids = [copies.case.pk, *copies.cases]
        for start in range(0, len(ids), _BATCH):
            cases = list(unerased.filter(pk__in=ids[start : start + _BATCH]))
            questions.update(_erase(cases, facts, copies.erased))
            erased.update(each.number for each in cases)
        ErasedText.objects.filter(case=copies.case).update(was_requested=True)
    bad_rows = {pk for copies in found for pk in bad_rows_holding(rulebook, copies.holds_text)}
    _blank_bad_rows(bad_rows)
    asked = {copies.case.number for copies in found}
    alike = {each for copies in found for each in copies.alike}
    receipt = Receipt(
        was_already_erased=asked.isdisjoint(erased),
        copies=sorted(erased - asked),
        bad_rows=len(bad_rows),
        uploads=uploads,
        alike=sorted(alike - {(rulebook.pk, number) for number in erased}),
        questions=sorted(questions - erased),
        turns=len(found),
    )

    def clear_the_disk() -> None:
        for source in rulebook.imports.exclude(state__in=UNFINISHED):
            source.path.unlink(missing_ok=True)  # A killed worker may have left it.
        receipt.log_is_in_use = not empty_log()

    transaction.on_commit(clear_the_disk)
    return receipt


def erase_old_text(run: Run, rulebook_id: int) -> None:
    archive = Archive.objects.get(pk=rulebook_id)
    if archive.retention_days is None:
        return
    rulebook = archive.rulebook
    cutoff = timezone.now() - timedelta(days=archive.retention_days)
    facts = facts_read_from_text(rulebook)
    old = rulebook.cases.filter(
        Q(occurred_at__lt=cutoff) | Q(received_at__lt=cutoff), erased_at=None
    )
    total = old.count()
    done = 0
    last = -1
    while cases := list(old.filter(position__gt=last).order_by("position")[:_BATCH]):
        run.progress("Erasing old text", done, total)
        _erase_batch(run, rulebook, cases, facts)
        done += len(cases)
        last = cases[-1].position
    _erase_old_files(rulebook, cutoff)
    _erase_strays(run, rulebook, facts)
    empty_log()


def _erase_batch(run: Run, rulebook: Rulebook, found: Sequence[Case], facts: Facts) -> None:
    with run.writing():
        lock_archive(rulebook.pk)
        unerased = rulebook.cases.filter(pk__in=[case.pk for case in found], erased_at=None)
        cases = list(unerased.order_by("position"))
        _erase(cases, facts)
        record(None, "cases.erased", rulebook.pk, cases=[case.number for case in cases])


def _erase_old_files(rulebook: Rulebook, cutoff: datetime) -> None:
    # A rejected row has no readable date of its own, so it goes as soon as any case of its file
    # does.
    touched = rulebook.cases.exclude(erased_at=None).filter(occurred_at__lt=cutoff).values("source")
    expired = rulebook.imports.filter(Q(created_at__lt=cutoff) | Q(pk__in=touched))
    RejectedRow.objects.filter(source__in=expired).update(cells="{}")
    _delete_uploads(rulebook.imports.filter(created_at__lt=cutoff, corrects=None))


def _delete_uploads(sources: QuerySet[Import]) -> None:
    with transaction.atomic():
        unfinished = list(sources.filter(state__in=UNFINISHED))
        for source in unfinished:
            withdraw(source)
        for source in unfinished:
            record(None, "cases.withdrawn", source.rulebook_id, source=source.pk)
    for source in unfinished:
        source.path.unlink(missing_ok=True)


def _erase_strays(run: Run, rulebook: Rulebook, facts: Facts) -> None:
    """A copy may seem newer than its original, such as one that was imported without its date."""

    def holds_erased_text(sightings: Sequence[Sighting]) -> list[bool]:
        return [original is not None for original in originals_of(rulebook.pk, sightings, is_stray)]

    withdrawn = rulebook.imports.filter(state=ImportState.WITHDRAWN)
    for first, stop in chain.from_iterable(withdrawn.values_list("ranges", flat=True)):
        for start in range(first, stop, _BATCH):
            run.progress("Erasing copies of old text", 0, 0)
            batch = rulebook.cases.filter(
                position__gte=start, position__lt=min(start + _BATCH, stop), erased_at=None
            )
            cases = list(batch)
            found = holds_erased_text([Sighting.of_case(case) for case in cases])
            copies = [case for case, is_found in zip(cases, found, strict=True) if is_found]
            if copies:
                _erase_batch(run, rulebook, copies, facts)
    _blank_bad_rows(list(bad_rows_holding(rulebook, holds_erased_text)))
    # A running import leaves erased text out, and deletes its own file.
    waiting = [
        source for source in pending_uploads(rulebook) if not (source.job and source.job.is_active)
    ]
    holding = [
        source.pk
        for source in waiting
        if upload_holds(source, holds_erased_text, if_unreadable=False)
    ]
    _delete_uploads(rulebook.imports.filter(pk__in=holding))


def request_due_erasures() -> None:
    for rulebook in Archive.objects.exclude(retention_days=None).values_list("pk", flat=True):
        if latest(ERASE, rulebook, within=timedelta(hours=12)) is None:
            enqueue(ERASE, rulebook, rulebook_id=rulebook)
