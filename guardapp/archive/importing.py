"""The import job: one pass to learn the file's conventions, and one to store its cases."""

import json
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import islice

from django.conf import settings

from guardapp.archive.bad_rows import FileStyle
from guardapp.archive.bad_rows import rejected_table as rejected_table
from guardapp.archive.cases import lock_archive
from guardapp.archive.copies import sighting_in_upload, sighting_of_row
from guardapp.archive.erased import ERASED, append_without_erased, is_stray, originals_of
from guardapp.archive.linking import Linker
from guardapp.archive.models import Archive, ErasedText, Import, ImportState, RejectedRow
from guardapp.archive.read_ahead import ReadAhead
from guardapp.archive.row_reading import ReadRow, RowReader
from guardapp.archive.segments import archive_size
from guardapp.archive.sources import import_mended_by, is_json, position_of_row
from guardapp.archive.sources import open_file as open_file
from guardapp.archive.text_index.building import request_text_index
from guardapp.archive.turn_choices import SAME_IDS, choices_of, has_conversations
from guardapp.archive.turn_warnings import Counts, question_about_ids
from guardapp.archive.withdrawal import cases_changed, withdraw
from guardapp.archive.work import ERASE, request_index, request_live_reading
from guardapp.audit.actions import record
from guardapp.commits import commit_without_waiting
from guardapp.garbage import collecting_seldom
from guardapp.jobs.actions import enqueue
from guardapp.jobs.running import Run
from guardapp.room import database_folder, refusing_when_full, room_in
from rulebase.errors import InputError
from rulebase.formats.cases import BadRow, choose_mapping
from rulebase.formats.cases.columns import taken_headings
from rulebase.formats.cases.rows import Row, characters_in, in_batches

BATCH = 1_000
_ROWS_PREVIEWED = 200
_CHANGED_BY_A_BATCH = (
    "rows_read",
    "added",
    "duplicates",
    "rejected",
    "ranges",
    "moved",
    "turn_concerns",
)
_BYTES_BESIDE_CELLS = 400  # a case's hashes, dates and index entries


def top_rows(source: Import) -> list[Row]:
    """The first that can be read. One that repeats erased text shows none."""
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
    return [
        Row(row.number, dict.fromkeys(row.cells, ERASED)) if original else row
        for row, original in zip(readable, originals, strict=True)
    ]


def headings_in(rows: Sequence[Row]) -> list[str]:
    headings = dict.fromkeys(heading for row in rows for heading in row.cells)
    return [heading for heading in headings if heading.isprintable()]


def first_rows(source: Import) -> tuple[list[str], list[dict[str, str]]]:
    """The headings that the top of the file shows, and the cells of its rows."""
    rows = top_rows(source)
    return headings_in(rows), [row.cells for row in rows]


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


def import_cases(run: Run, source_id: int) -> None:
    with refusing_when_full("the rest of this import"), collecting_seldom():
        _import(run, Import.objects.get(pk=source_id))


def _import(run: Run, source: Import) -> None:
    file = open_file(source)
    mapped = taken_headings(source.mapping)
    _take_after_mended(source)
    choices = choices_of(source)
    run.progress("Checking the file", 0, 0)
    survey = file.survey(
        source.mapping.get("occurred_at"),
        lambda heading: heading not in mapped,
        settings.IMPORT_ROWS,
        choices.each_turn,
    )
    asked = {"date_order": survey.date_question, "decimal_mark": survey.number_question}
    source.questions = {name: question for name, question in asked.items() if question}
    source.headings = [heading for heading in survey.headings if heading not in mapped]
    if not source.questions.keys() <= source.answers.keys():
        _wait_for_answers(run, source)
        return

    conventions = survey.conventions(
        source.answers.get("date_order"), source.answers.get("decimal_mark")
    )
    each_turn = choices.splitting(source.headings, source.rulebook)
    if choices.asks_about_ids and SAME_IDS not in source.answers and not source.rows_read:
        rehearsal = RowReader(source, conventions, each_turn)
        if question := _question_about_ids(run, source, map(rehearsal.read, file.rows())):
            source.questions[SAME_IDS] = question
            _wait_for_answers(run, source)
            return

    missing = survey.missing_text(source.mapping, source.rulebook.draft.rules.facts)
    source.missing_text = missing.sentence if missing else ""
    if conventions.date_order:
        source.answers["date_order"] = conventions.date_order  # Its bad rows alone may not show it.
    with run.writing():
        source.save()
    style = FileStyle(mapped, conventions, survey.points_are_usual, is_json(source))
    reader = RowReader(source, conventions, each_turn)
    linker = Linker(source)
    rows = file.rows()
    # Batches commit with the count of rows read, so a second attempt carries on where the first
    # stopped.
    for stored in in_batches(islice(rows, source.rows_read), BATCH, characters_in):
        if has_conversations(source):
            run.progress("Finding where it stopped", 0, 0)
            linker.recall([reader.read(row) for row in stored])
    with ReadAhead(_batches(map(reader.read, rows))) as batches:
        read_on = None if source.corrects else batches.start  # A correction reads the database.
        for batch in batches:
            run.progress("Importing rows", source.rows_read, survey.rows)
            _require_room(batch, source.rows_read, survey.rows)
            with run.writing():
                if source.rows_read + len(batch) < survey.rows:
                    # A crash may lose the latest batches, whole. The last one waits for them all.
                    commit_without_waiting()
                _store(source, batch, style, linker, read_on)
    with run.writing(finished=True):
        _finish(source)
    source.path.unlink(missing_ok=True)


def _batches(rows: Iterable[ReadRow]) -> Iterator[list[ReadRow]]:
    return in_batches(rows, BATCH, lambda read: read.characters)


def _require_room(batch: Sequence[ReadRow], done: int, total: int) -> None:
    """For this batch alone, since later rows may be duplicates. A refusal estimates them all."""
    headings = sum(map(len, batch[0].row.cells))
    size = sum(each.characters + headings + _BYTES_BESIDE_CELLS for each in batch)
    room = room_in(database_folder())
    if 2 * size > room.spare:  # The database's log holds it too.
        rest = size * (total - done) // len(batch)
        what = f"the rest of this import, which stopped after {done:,} of {total:,} rows"
        raise room.refusal(what, rest + size)


def _take_after_mended(source: Import) -> None:
    """Mended rows are read as their file was."""
    source.mends = import_mended_by(source)
    if source.mends is None or source.corrects:
        return
    for name in ("date_order", SAME_IDS):
        if name in source.mends.answers:
            source.answers.setdefault(name, source.mends.answers[name])
    if choices_of(source.mends).each_turn:
        source.turn_choices = source.mends.turn_choices


def _wait_for_answers(run: Run, source: Import) -> None:
    with run.writing(finished=True):
        source.state = ImportState.UPLOADED
        source.save(update_fields=["state", "questions", "headings"])


def _question_about_ids(run: Run, source: Import, rows: Iterable[ReadRow]) -> str:
    """Places every row without storing it, to see whether any conversation's id is taken."""
    turns = source.rulebook.cases.filter(conversation__isnull=False)
    if not (has_conversations(source) and turns.exists()):
        return ""
    linker = Linker(source)
    position = archive_size(source.rulebook)
    concerns: Counts = {}
    for batch in _batches(rows):
        run.progress("Comparing conversations with the archive", 0, 0)
        position += len(linker.place(batch, position, concerns).new)
    return question_about_ids(concerns)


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
    request_text_index(source.rulebook_id)
    request_live_reading(source.rulebook)
    if Archive.objects.filter(pk=source.rulebook_id).exclude(retention_days=None).exists():
        enqueue(ERASE, source.rulebook_id, rulebook_id=source.rulebook_id)
    counts = {"added": source.added, "duplicates": source.duplicates, "rejected": source.rejected}
    record(source.created_by, "cases.imported", source.rulebook_id, source=source.pk, **counts)


def _store(
    source: Import,
    batch: Sequence[ReadRow],
    style: FileStyle,
    linker: Linker,
    on_sent: Callable[[], None] | None,
) -> None:
    archive = lock_archive(source.rulebook_id)
    placed = linker.place(batch, archive.size, source.turn_concerns)
    new = placed.new
    known = _erased_before_correction(source, [row.number for row, _, _ in new])
    if positions := append_without_erased(archive, source.pk, new, known, placed.follows, on_sent):
        _note_range(source.ranges, positions)
    if source.corrects:
        for (row, _, _), position in zip(new, positions, strict=True):
            _note_move(source.moved, position_of_row(source.corrects, row.number), position)
    bad = [written for each in batch if each.cause for written in _as_written(source, each)]
    _reject(source, bad, style)
    as_left = Import.objects.filter(pk=source.pk, rows_read=source.rows_read)
    source.rows_read += len(batch)
    source.added += len(new)
    source.duplicates += placed.duplicates
    source.rejected += len(bad)
    # Behind a connection pool, a crash that lost a batch need not break this connection.
    if not as_left.update(**{name: getattr(source, name) for name in _CHANGED_BY_A_BATCH}):
        raise InputError("The database restarted. Try again to carry on from where it had got to.")


def _as_written(source: Import, bad: ReadRow) -> list[ReadRow]:
    """A table's speakers keep their own rows, whose cells the chat's row would run together."""
    if isinstance(bad.row, Row) and bad.row.spoken and choices_of(source).each_turn:
        return [replace(bad, row=own) for _, own in bad.row.spoken]
    return [bad]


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


def _reject(source: Import, bad: Sequence[ReadRow], style: FileStyle) -> None:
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
            conversation=each.conversation,
        )
        for each, cells, original in zip(bad, kept, originals, strict=True)
    )
