"""What is left of an erased case, and keeping its text from being stored again."""

from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace

from django.db import connection
from django.db.models import QuerySet
from django.utils import timezone

from guardapp.archive.attributes import LONGEST_ATTRIBUTE
from guardapp.archive.cases import append
from guardapp.archive.erased_facts import facts_read_from_text, facts_to_keep
from guardapp.archive.erased_questions import ERASED as ERASED
from guardapp.archive.erased_questions import has_question, without_questions
from guardapp.archive.marks import (
    CALL_COLUMN,
    SHORTEST_DISTINCTIVE,
    Sighting,
    erased_text_of_copy,
    mark_of,
)
from guardapp.archive.models import Archive, Case, ErasedText
from guardapp.archive.turn_order import Follows, turns_before
from guardapp.authoring.models import Rulebook
from rulebase.formats.cases import CaseRow

_KEYS_A_QUERY = 5_000
Keyed = tuple[CaseRow, str, str]  # a row, its identity and its digest


def columns_to_keep(case: Case, original: ErasedText | None = None) -> dict[str, str]:
    """A long cell is free text.

    A short one is a fact or an attribute, unless it repeats the exchange.
    """
    marks = {original.reply, *original.message} if original else set()

    def is_text(cell: str) -> bool:
        if len(cell) > LONGEST_ATTRIBUTE:
            return True
        if len(cell) < SHORTEST_DISTINCTIVE:
            return False
        sighting = Sighting([cell])
        return (
            mark_of(cell) in marks or sighting.quotes(case.message) or sighting.quotes(case.reply)
        )

    return {name: ERASED if is_text(cell) else cell for name, cell in case.columns.items()}


def is_copy(sighting: Sighting, erased: ErasedText) -> bool:
    """Whether a case is the erased exchange, and not another patient's that is like it."""
    if sighting.identity == erased.case.identity:
        # Another file may use the same id for another patient.
        is_unchanged = sighting.digest == erased.case.digest or not erased.message
        return is_unchanged or sighting.has_message(erased) or erased.reply in sighting.marks
    if not erased.was_requested:
        return False
    if sighting.call and sighting.call == erased.case.columns.get(CALL_COLUMN):
        return sighting.has_message(erased)
    return erased.is_distinctive and sighting.has_exchange(erased)


def is_stray(sighting: Sighting, erased: ErasedText) -> bool:
    """The wider test, for a bad row, an upload or a withdrawn case.

    A mistake there loses nothing that is in use.
    """
    if is_copy(sighting, erased):
        return True
    if erased.was_requested and erased.has_distinctive_message:
        return sighting.has_message(erased)
    is_telling = erased.is_distinctive or (erased.was_requested and bool(erased.reply))
    return is_telling and sighting.has_exchange(erased)


def originals_of(
    rulebook: int,
    sightings: Sequence[Sighting],
    test: Callable[[Sighting, ErasedText], bool] = is_copy,
) -> list[ErasedText | None]:
    """For each sighting, the erased text that it repeats, if there is one."""
    if not _has_erased(rulebook):
        return [None] * len(sightings)
    erased = ErasedText.objects.filter(rulebook=rulebook).select_related("case")
    by_identity = _grouped(erased, "case__identity", {each.identity for each in sightings})
    known_by_words = erased.filter(was_requested=True)
    if test is is_stray:
        known_by_words |= erased.filter(is_distinctive=True)
    # Retention alone leaves nothing to look for, and hashing every cell would slow each import.
    has_words = test is is_stray or known_by_words.exists()
    marks = [sighting.marks if has_words else set() for sighting in sightings]
    by_lead = _grouped(known_by_words, "lead", set().union(*marks))
    originals = []
    for sighting, own_marks in zip(sightings, marks, strict=True):
        alike = [each for mark in own_marks & by_lead.keys() for each in by_lead[mark]]
        candidates = [*by_identity.get(sighting.identity, []), *alike]
        originals.append(next((each for each in candidates if test(sighting, each)), None))
    return originals


def _has_erased(rulebook: int) -> bool:
    """In SQL, since every live decision asks."""
    with connection.cursor() as cursor:
        cursor.execute(
            f"SELECT 1 FROM {ErasedText._meta.db_table} WHERE rulebook_id = %s LIMIT 1", [rulebook]
        )
        return cursor.fetchone() is not None


def _grouped(
    erased: QuerySet[ErasedText], field: str, keys: Collection[str]
) -> dict[str, list[ErasedText]]:
    wanted = list(keys)
    found = defaultdict(list)
    for start in range(0, len(wanted), _KEYS_A_QUERY):
        for each in erased.filter(**{f"{field}__in": wanted[start : start + _KEYS_A_QUERY]}):
            key = each.lead if field == "lead" else each.case.identity
            found[key].append(each)
    return found


def case_of(rulebook: int, keyed: Keyed) -> Case:
    """Not saved."""
    row, identity, digest = keyed
    texts = {
        "message": row.message,
        "reply": row.reply,
        "turns": row.turns or None,
        "columns": row.columns,
    }
    return Case(rulebook_id=rulebook, identity=identity, digest=digest, external_id=row.id, **texts)


def _sighting_of(case: Case, is_live: bool) -> Sighting:
    sighting = Sighting.of_case(case)
    if is_live and not case.external_id:
        sighting.identity = ""  # The same few words may be another patient's.
    return sighting


def append_without_erased(
    archive: Archive,
    source: int | None,
    rows: Sequence[Keyed],
    known: Mapping[int, ErasedText] | None = None,
    follows: Follows | None = None,
    on_sent: Callable[[], None] | None = None,
) -> range:
    """As `append`, but a copy of an erased case is stored with its facts and no text.

    `known` gives, by row number, the originals of rows that have already lost their text.
    """
    if not _has_erased(archive.pk):
        return append(archive, source, rows, follows, on_sent)
    is_live = source is None
    cases = [case_of(archive.pk, keyed) for keyed in rows]
    found = originals_of(archive.pk, [_sighting_of(case, is_live) for case in cases])
    stored = []
    copies = []
    for (row, identity, digest), case, match in zip(rows, cases, found, strict=True):
        original = (known or {}).get(row.number) or match
        # A caller that gives a new id says that this is a new exchange, which a clinician may need
        # to read.
        is_new_exchange = is_live and row.id and original and original.case.identity != identity
        if original is None or is_new_exchange:
            stored.append((row, identity, digest))
            continue
        case.position = archive.size + len(stored)
        copies.append((case, original))
        blank = replace(
            row, message="", reply="", turns=(), columns=columns_to_keep(case, original)
        )
        stored.append((blank, identity, digest))
    erased_now = {case.position for case, _ in copies}
    answering = _after_erased_turns(archive, stored, cases, follows or {}, erased_now)
    if answering:
        without_questions(list(answering.values()), facts_read_from_text(archive.rulebook))
    for place, case in answering.items():
        row, identity, digest = stored[place]
        stored[place] = (replace(row, turns=case.exchange.turns), identity, digest)
    positions = append(archive, source, stored, follows, on_sent)
    for place, case in answering.items():
        Case.objects.filter(rulebook=archive.pk, position=positions[place]).update(kept=case.kept)
    if copies:
        _record_as_erased(archive.rulebook, copies)
    return positions


def _after_erased_turns(
    archive: Archive,
    rows: Sequence[Keyed],
    cases: Sequence[Case],
    follows: Follows,
    erased_now: Collection[int],
) -> dict[int, Case]:
    """By place, the new cases that would bring an erased reply back as their question."""
    asked = [place for place, (row, _, _) in enumerate(rows) if has_question(row.turns)]
    if not asked:
        return {}
    positions = range(archive.size, archive.size + len(rows))
    before = turns_before(archive.pk, positions, [row for row, _, _ in rows], follows)
    followed = (before[place] for place in asked)
    stored = {each for each in followed if each is not None and each not in positions}
    earlier = Case.objects.filter(rulebook=archive.pk, position__in=stored).exclude(erased_at=None)
    erased = {*erased_now, *earlier.values_list("position", flat=True)}
    return {place: cases[place] for place in asked if before[place] in erased}


def _record_as_erased(rulebook: Rulebook, copies: Sequence[tuple[Case, ErasedText]]) -> None:
    with_text = [case for case, _ in copies if case.message or case.reply]
    read = facts_to_keep(with_text, facts_read_from_text(rulebook))
    kept = {case.position: facts for case, facts in zip(with_text, read, strict=True)}
    for case, original in copies:
        stored = rulebook.cases.get(position=case.position)
        stored.erased_at = timezone.now()
        stored.kept = kept.get(case.position, original.case.kept)
        erased = erased_text_of_copy(case, original)
        stored.save(update_fields=["erased_at", "kept"])
        erased.case = stored
        erased.save(force_insert=True)
