"""The import job: one pass to learn the file's conventions, and one to store its cases."""

import json
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

from django.conf import settings
from django.db import connection

from guardapp.archive.bad_rows import FileStyle
from guardapp.archive.bad_rows import rejected_table as rejected_table
from guardapp.archive.cases import keys_of, lock_archive
from guardapp.archive.copies import sighting_in_upload, sighting_of_row
from guardapp.archive.erased import ERASED, Keyed, append_without_erased, is_stray, originals_of
from guardapp.archive.models import Archive, Case, ErasedText, Import, ImportState, RejectedRow
from guardapp.archive.sources import GivenRows, import_mended_by, is_json, position_of_row
from guardapp.archive.sources import open_file as open_file
from guardapp.archive.withdrawal import cases_changed, withdraw
from guardapp.archive.work import ERASE, request_index, request_live_reading
from guardapp.audit.actions import record
from guardapp.jobs.actions import enqueue
from guardapp.jobs.running import Run
from rulebase.errors import InputError
from rulebase.formats.cases import BadRow, CaseRow, choose_mapping
from rulebase.formats.cases.columns import taken_headings
from rulebase.formats.cases.rows import Row, characters_in, in_batches

BATCH = 1_000
_ROWS_PREVIEWED = 200
_ID_IS_TAKEN = (
    "another case has this id; withdraw the import that holds it, or give this one a new id"
)


def first_rows(source: Import) -> tuple[list[str], list[dict[str, str]]]:
    """The headings that the top of the file shows, and its rows.

    One that repeats erased text shows none.
    """
    top = next(in_batches(open_file(source).rows(), _ROWS_PREVIEWED, characters_in), [])
    readable = [row for row in top if not isinstance(row, BadRow)]
    if not readable:
        problem = "the file has no rows that can be read under its headings"
        if top and isinstance(top[0], BadRow):
            problem += f"; row {top[0].number}: {top[0].cause}"
        raise InputError(problem)
    originals = originals_of(
        source.rulebook_id, [sighting_in_upload(row) for row in readable], is_stray
    )
    rows = [
        dict.fromkeys(row.cells, ERASED) if original else row.cells
        for row, original in zip(readable, originals, strict=True)
    ]
    headings = dict.fromkeys(heading for row in rows for heading in row)
    return [heading for heading in headings if heading.isprintable()], rows


def guessed_mapping(source: Import, headings: list[str]) -> dict[str, str]:
    """Mended rows take the mapping of the import that they came from."""
    earlier = import_mended_by(source)
    if earlier:
        kept = {name: heading for name, heading in earlier.mapping.items() if heading in headings}
        if kept:
            return kept
    return choose_mapping(headings, source.rulebook.draft.rules.facts)


def refuse_if_unusable(source: Import, mapping: Mapping[str, str]) -> None:
    """For the command, which has no preview.

    A rulebook with no facts yet may still make facts of any column.
    """
    facts = source.rulebook.draft.rules.facts
    if not facts or "message" in mapping or "reply" in mapping:
        return
    survey = open_file(source).survey(None, lambda heading: False, settings.IMPORT_ROWS)
    missing = survey.missing_text(mapping, facts)
    if missing and missing.is_unusable:
        raise InputError(
            f"{missing.sentence} None of them supplies a fact either, so nothing was imported. "
            "Name the columns with --map message=COLUMN --map reply=COLUMN, "
            "or give --map message= to import no text."
        )


@dataclass
class _Read:
    """A row as its file has it, and what came of it."""

    row: Row | BadRow
    keyed: Keyed | None = None
    cause: str = ""


def import_cases(run: Run, source_id: int) -> None:
    source = Import.objects.get(pk=source_id)
    file = open_file(source)
    mapped = taken_headings(source.mapping)
    run.progress("Checking the file", 0, 0)
    survey = file.survey(
        source.mapping.get("occurred_at"),
        lambda heading: heading not in mapped,
        settings.IMPORT_ROWS,
    )
    source.mends = import_mended_by(source)
    if source.mends and not source.corrects and "date_order" in source.mends.answers:
        source.answers.setdefault("date_order", source.mends.answers["date_order"])
    asked = {"date_order": survey.date_question, "decimal_mark": survey.number_question}
    source.questions = {name: question for name, question in asked.items() if question}
    source.headings = [heading for heading in survey.headings if heading not in mapped]
    if not source.questions.keys() <= source.answers.keys():
        with run.writing(finished=True):
            source.state = ImportState.UPLOADED
            source.save(update_fields=["state", "questions", "headings"])
        return

    missing = survey.missing_text(source.mapping, source.rulebook.draft.rules.facts)
    source.missing_text = missing.sentence if missing else ""
    conventions = survey.conventions(**source.answers)
    if conventions.date_order:
        source.answers["date_order"] = conventions.date_order  # Its bad rows alone may not show it.
    style = FileStyle(mapped, conventions, survey.points_are_usual, is_json(source))
    # Batches commit with the count of rows read, so a second attempt carries on where the first
    # stopped.
    for rows in in_batches(islice(file.rows(), source.rows_read, None), BATCH, characters_in):
        run.progress("Importing rows", source.rows_read, survey.rows)
        cases = GivenRows(rows).cases(source.mapping, conventions)
        batch = [_read(source, row, case) for row, case in zip(rows, cases, strict=True)]
        with run.writing():
            _store(source, batch, style)
    with run.writing(finished=True):
        _finish(source)
    source.path.unlink(missing_ok=True)


def _read(source: Import, row: Row | BadRow, case: CaseRow | BadRow) -> _Read:
    if isinstance(case, BadRow):
        return _Read(row, cause=case.cause)
    return _Read(row, (case, *keys_of(source.rulebook_id, case)))


def _finish(source: Import) -> None:
    source.state = ImportState.DONE
    source.save()
    if source.corrects:
        withdraw(source.corrects)
        Import.objects.filter(pk=source.corrects.pk).update(was_corrected=True)
        for start, stop in source.ranges:  # Retention counts from when the text first arrived.
            cases = source.rulebook.cases.filter(position__range=(start, stop - 1))
            cases.update(received_at=source.created_at)
    cases_changed.send(Import, rulebook=source.rulebook, moved=source.moved)
    request_index(source.rulebook)
    request_live_reading(source.rulebook)
    if Archive.objects.filter(pk=source.rulebook_id).exclude(retention_days=None).exists():
        enqueue(ERASE, source.rulebook_id, rulebook_id=source.rulebook_id)
    counts = {"added": source.added, "duplicates": source.duplicates, "rejected": source.rejected}
    record(source.created_by, "cases.imported", source.rulebook_id, source=source.pk, **counts)


def _store(source: Import, batch: Sequence[_Read], style: FileStyle) -> None:
    archive = lock_archive(source.rulebook_id)
    new = _new_cases(source, batch)
    known = _erased_before_correction(source, [row.number for row, _, _ in new])
    if positions := append_without_erased(archive, source.pk, new, known):
        _note_range(source.ranges, positions)
    if source.corrects:
        for (row, _, _), position in zip(new, positions, strict=True):
            _note_move(source.moved, position_of_row(source.corrects, row.number), position)
    bad = [each for each in batch if each.cause]
    _reject(source, bad, style)
    source.rows_read += len(batch)
    source.added += len(new)
    source.rejected += len(bad)
    source.save()


def _new_cases(source: Import, batch: Sequence[_Read]) -> list[Keyed]:
    """Counts the duplicates, and gives a cause to each row whose id is taken."""
    out_of_use = set(
        source.rulebook.imports.filter(state=ImportState.WITHDRAWN).values_list("pk", flat=True)
    )
    if source.corrects_id:
        out_of_use.add(source.corrects_id)
    same_file = {source.pk, source.mends_id or source.pk}
    stored: dict[str, dict[int | None, str]] = defaultdict(dict)  # digests, by identity and import
    identities = [each.keyed[1] for each in batch if each.keyed]
    for identity, digest, origin in _with_identities(identities):
        if origin not in out_of_use:
            stored[identity][origin] = digest
    new = []
    for each in batch:
        if each.keyed is None:
            continue
        row, identity, digest = each.keyed
        earlier = stored[identity]
        # With no ids, two identical rows of one file are two cases: many patients get the same
        # reply.
        if not earlier or (not row.id and earlier.keys() <= same_file):
            earlier[source.pk] = digest
            new.append(each.keyed)
        elif digest in earlier.values():
            source.duplicates += 1
        else:
            each.cause = _ID_IS_TAKEN
    return new


def _erased_before_correction(source: Import, numbers: Sequence[int]) -> Mapping[int, ErasedText]:
    """By row number."""
    if source.corrects is None:
        return {}
    rows = {position_of_row(source.corrects, number): number for number in numbers}
    positions = [position for position in rows if position is not None]
    erased = ErasedText.objects.filter(
        case__rulebook=source.rulebook_id, case__position__in=positions
    )
    return {rows[each.case.position]: each for each in erased.select_related("case")}


def _note_range(ranges: list[list[int]], positions: range) -> None:
    """Adds [start, stop], or extends the last range if these positions follow on from it."""
    start = positions.start
    if ranges and ranges[-1][1] == start:
        start, _ = ranges.pop()
    ranges.append([start, positions.stop])


def _note_move(runs: list[list[int]], earlier: int | None, position: int) -> None:
    """A run is [earlier position, new position, count]. A move that follows on extends the last."""
    if earlier is None:
        return
    if runs:
        first_earlier, first_new, count = runs[-1]
        if earlier == first_earlier + count and position == first_new + count:
            runs[-1][2] = count + 1
            return
    runs.append([earlier, position, 1])


def _reject(source: Import, bad: Sequence[_Read], style: FileStyle) -> None:
    kept = [style.cells_to_keep(each.row) for each in bad]
    sightings = [
        sighting_of_row(source, cells, isinstance(each.row, BadRow))
        for each, cells in zip(bad, kept, strict=True)
    ]
    originals = originals_of(source.rulebook_id, sightings, is_stray)
    RejectedRow.objects.bulk_create(
        RejectedRow(
            source=source,
            number=each.row.number,
            cause=each.cause,
            cells=json.dumps({} if original else cells),
            is_malformed=isinstance(each.row, BadRow),
        )
        for each, cells, original in zip(bad, kept, originals, strict=True)
    )


def _with_identities(identities: list[str]) -> list[tuple[str, str, int | None]]:
    """One parameter holds the whole list: building thousands costs more than the search."""
    if connection.vendor == "postgresql":
        listed = "SELECT jsonb_array_elements_text(%s::jsonb)"
    else:
        listed = "SELECT value FROM json_each(%s)"
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT identity, digest, source_id FROM {Case._meta.db_table} "
            f"WHERE identity IN ({listed})",
            [json.dumps(identities)],
        )
        return list(cursor.fetchall())
