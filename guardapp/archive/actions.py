import filecmp
import secrets
from collections.abc import Mapping
from dataclasses import asdict
from pathlib import Path, PurePath
from typing import IO

from django.conf import settings
from django.db import transaction

from guardapp.accounts.models import User
from guardapp.archive import erasure
from guardapp.archive.cases import lock_archive
from guardapp.archive.copies import find_copies
from guardapp.archive.models import Case, Import, ImportState
from guardapp.archive.turn_choices import TurnChoices, choices_of
from guardapp.archive.withdrawal import UNFINISHED, cases_changed, withdraw
from guardapp.archive.work import ERASE, IMPORT, READ, model_facts
from guardapp.audit.actions import record
from guardapp.authoring.models import Rulebook
from guardapp.authoring.permissions import Permission, require
from guardapp.errors import RefusedError
from guardapp.jobs.actions import enqueue, retry
from guardapp.jobs.models import Job
from guardapp.room import NO_ROOM
from guardapp.uploads import save_file

MOST_TURNS_ERASED = 500  # Each is searched for in the whole archive.
TURNS_CANNOT_BE_CORRECTED = (
    "This import’s chats are stored as turns, so their columns cannot be chosen again. "
    "Withdraw it, and import the file again."
)


def upload(*, actor: User, rulebook: Rulebook, file: IO[bytes], name: str) -> Import:
    require(actor, rulebook, Permission.EDIT)
    if file.seek(0, 2) > settings.UPLOAD_BYTES:
        raise RefusedError(
            f"The file is larger than {settings.UPLOAD_BYTES // 1024**2:,} MB. Split it."
        )
    suffix = ".json" if PurePath(name).suffix.lower() in (".json", ".jsonl", ".ndjson") else ""
    source = Import(
        rulebook=rulebook,
        file_name=name[-255:],
        stored_name=secrets.token_hex(16) + suffix,
        created_by=actor,
    )
    source.path.parent.mkdir(mode=0o700, exist_ok=True)
    save_file(file, source.path)
    try:
        with transaction.atomic():
            source.save()
            record(actor, "cases.uploaded", rulebook.pk, source=source.pk)
    except Exception:
        source.path.unlink()
        raise
    return source


@transaction.atomic
def start_import(
    *,
    actor: User,
    source: Import,
    mapping: Mapping[str, str],
    answers: Mapping[str, str],
    turns: TurnChoices | None = None,
) -> Job:
    require(actor, source.rulebook, Permission.EDIT)
    source = Import.objects.select_for_update().get(pk=source.pk)
    if source.state != ImportState.UPLOADED:
        raise RefusedError("This import has already been started.")
    # Its rows would count as duplicates here, and yet be left out of everything until it finished.
    if other := source.rulebook.locked().imports.filter(state=ImportState.IMPORTING).first():
        raise RefusedError(
            f"The import of {other.file_name} has not finished. "
            "Wait for it, retry it or withdraw it."
        )
    if len(set(mapping.values())) < len(mapping):
        raise RefusedError("One column cannot be two things.")
    source.mapping = dict(mapping)
    source.answers = dict(answers)
    source.turn_choices = asdict(turns) if turns else {}
    source.state = ImportState.IMPORTING
    source.job = enqueue(IMPORT, source.rulebook_id, source_id=source.pk)
    source.save()
    return source.job


def stopped_for_room(rulebook: Rulebook, path: Path) -> Import | None:
    """The import of this very file, if the disk has stopped one."""
    stopped = rulebook.imports.filter(
        state=ImportState.IMPORTING, corrects=None, job__error__startswith=NO_ROOM
    ).first()
    return stopped if stopped and filecmp.cmp(stopped.path, path, shallow=False) else None


@transaction.atomic
def carry_on_import(*, actor: User, source: Import) -> Job:
    require(actor, source.rulebook, Permission.EDIT)
    assert source.job is not None
    retry(job=source.job)
    return source.job


@transaction.atomic
def withdraw_import(*, actor: User, source: Import) -> None:
    """Its cases leave every list and later replay. Signed replays keep them."""
    require(actor, source.rulebook, Permission.EDIT)
    source.refresh_from_db()
    if source.state == ImportState.WITHDRAWN:
        return
    for correction in source.corrections.filter(state__in=UNFINISHED):
        withdraw(correction)
    withdraw(source)
    cases_changed.send(Import, rulebook=source.rulebook, moved=[])
    record(actor, "cases.withdrawn", source.rulebook_id, source=source.pk)


@transaction.atomic
def correct_mapping(*, actor: User, source: Import, mapping: Mapping[str, str]) -> Import:
    """Stores the import's rows again, as a new import. That takes its place once it is whole."""
    require(actor, source.rulebook, Permission.EDIT)
    source = Import.objects.select_for_update().get(pk=source.pk)
    if source.state != ImportState.DONE:
        raise RefusedError("Only a finished import that is still in use can be corrected.")
    if choices_of(source).each_turn:
        raise RefusedError(TURNS_CANNOT_BE_CORRECTED)
    if dict(mapping) == source.mapping:
        raise RefusedError("These are the columns that it already has.")
    for abandoned in source.corrections.filter(state=ImportState.UPLOADED):
        withdraw(abandoned)
    correction = Import.objects.create(
        rulebook=source.rulebook,
        file_name=source.file_name,
        stored_name=secrets.token_hex(16),
        created_by=actor,
        created_at=source.created_at,  # Retention counts from when the text arrived.
        corrects=source,
        mends=source.mends,
    )
    is_same_date = mapping.get("occurred_at") == source.mapping.get("occurred_at")
    answers = {
        name: answer
        for name, answer in source.answers.items()
        if name != "date_order" or is_same_date
    }
    start_import(
        actor=actor, source=correction, mapping=mapping, answers=answers, turns=choices_of(source)
    )
    record(
        actor, "mapping.corrected", source.rulebook_id, source=source.pk, correction=correction.pk
    )
    return correction


@transaction.atomic
def start_reading(*, actor: User, rulebook: Rulebook, fact: str = "") -> Job:
    """Reads one of the draft's model facts across the archive.

    With no fact named, it reads those of the live revision.
    """
    require(actor, rulebook, Permission.RUN_JOBS)
    if fact and fact not in model_facts(rulebook.draft.rules):
        raise RefusedError("No model reads this fact.")
    job = enqueue(READ, rulebook.pk, rulebook_id=rulebook.pk, fact=fact)
    record(actor, "reading.started", rulebook.pk, fact=fact)
    return job


def erase_case(*, actor: User, case: Case) -> erasure.Receipt:
    require(actor, case.rulebook, Permission.ADMINISTER)
    case.refresh_from_db()
    # It reads the whole archive, so live decisions must not wait for it.
    copies = find_copies(case)
    with transaction.atomic():
        receipt = erasure.erase_with_copies(case, copies)
        for source in receipt.uploads:
            record(actor, "cases.withdrawn", case.rulebook_id, source=source.pk)
        record(actor, "case.erased", case.rulebook_id, case=case.number, copies=receipt.copies)
    return receipt


def erase_conversation(*, actor: User, case: Case) -> erasure.Receipt:
    """Every case with the same conversation, each as `erase_case` would."""
    require(actor, case.rulebook, Permission.ADMINISTER)
    if case.conversation is None:
        raise RefusedError("This case is not a turn of a named conversation.")
    turns = case.rulebook.cases.filter(conversation=case.conversation).order_by("position")
    if turns.count() > MOST_TURNS_ERASED:
        raise RefusedError(
            f"Nothing was erased: more than {MOST_TURNS_ERASED} cases have this conversation’s "
            "id, so they may be several patients’. Erase them one at a time."
        )
    found = [find_copies(turn) for turn in turns]
    with transaction.atomic():
        receipt = erasure.erase_together(found)
        for source in receipt.uploads:
            record(actor, "cases.withdrawn", case.rulebook_id, source=source.pk)
        for copies in found:
            record(actor, "case.erased", case.rulebook_id, case=copies.case.number, copies=[])
        if receipt.copies:
            record(actor, "cases.erased", case.rulebook_id, cases=receipt.copies)
    return receipt


@transaction.atomic
def set_retention(*, actor: User, rulebook: Rulebook, days: int | None) -> None:
    """Older text is erased now, and from then on as it comes of age."""
    require(actor, rulebook, Permission.ADMINISTER)
    archive = lock_archive(rulebook.pk)
    archive.retention_days = days
    archive.save()
    if days is not None:
        enqueue(ERASE, rulebook.pk, rulebook_id=rulebook.pk)
    record(actor, "retention.set", rulebook.pk, days=days)
