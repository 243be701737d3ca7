"""Deriving segments and their columns from rows. All of it is safe to do twice."""

import hashlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta
from operator import itemgetter

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from extraction.facts.observing import NOT_YET_READ, heading_for
from guardapp.archive import segments as layout
from guardapp.archive.days import day_of
from guardapp.archive.editions import Editions
from guardapp.archive.fact_keys import fact_as_text, fact_from_text
from guardapp.archive.model_answers import evidence_of
from guardapp.archive.models import Blob, Case, Segment, Snapshot
from guardapp.archive.segments import (
    DAYS,
    EXPECTED,
    NO_DAY,
    PREVIOUS,
    Extent,
    NotIndexedError,
    Positions,
    archive_size,
    attribute_key,
    previous_in_rows,
)
from guardapp.authoring.models import Rulebook
from guardapp.jobs.running import Run
from guardapp.jobs.sharing import left_to_me
from rulebase.facts import Fact
from rulebase.methods import METHODS
from rulebase.outcomes import Outcome
from rulebase.replay.columns import Column
from rulebase.replay.memory import supplied_column
from rulebase.replay.snapshots import draw_sample, snapshot_hash
from rulebase.replay.turns import FIRST_TURN
from rulebase.rulebook import Rulebook as Rules

LONGEST_ATTRIBUTE = 60
MOST_GROUPS = 200
EPOCH = date(1970, 1, 1)
_CASES_AT_A_TIME = 1_024
Progress = Callable[[str, int, int], None]


def seal(rulebook: Rulebook, run: Run) -> Extent:
    """Brings the segments up to the archive's present size."""
    size = archive_size(rulebook)
    sealed = set(rulebook.segments.values_list("start", "size"))
    starts = range(0, size, layout.SEGMENT_SIZE)
    spans = [(start, min(layout.SEGMENT_SIZE, size - start)) for start in starts]
    unsealed = [span for span in spans if span not in sealed]
    for span in left_to_me(run, seal_segment, unsealed, rulebook=rulebook.pk):
        run.progress("Sealing the archive", span[0], size)
        seal_segment(span, rulebook.pk)
    _link_older_segments(rulebook)
    return Extent.current(rulebook)


def _link_older_segments(rulebook: Rulebook) -> None:
    """Earlier releases sealed a segment without the turn before each case."""
    is_linked = Exists(Blob.objects.filter(segment=OuterRef("pk"), key=PREVIOUS))
    for segment in rulebook.segments.exclude(is_linked):
        previous = previous_in_rows(rulebook.pk, segment.start, segment.stop)
        store_blobs(segment, {PREVIOUS: _previous_blob(previous)})


def _previous_blob(previous: Positions) -> bytes:
    return b"" if (previous == FIRST_TURN).all() else previous.tobytes()


def seal_segment(span: Sequence[int], rulebook: int) -> None:
    start, size = span
    cases = Case.objects.filter(rulebook=rulebook, position__gte=start, position__lt=start + size)
    content = hashlib.sha256()
    days = np.full(size, NO_DAY, "<i4")
    expected = np.full(size, -1, np.int8)
    previous = np.full(size, FIRST_TURN, "<i8")
    labels: dict[str, dict[str, int]] = defaultdict(lambda: {"": 0})
    codes: dict[str, bytearray] = defaultdict(lambda: bytearray(size))
    crowded = set()  # Columns whose values are too many or too long to group by.
    wanted = ("digest", "occurred_at", "day_only", "expected", "columns", "previous")
    fields = cases.order_by("position").values_list(*wanted).iterator(_CASES_AT_A_TIME)
    for offset, (case_digest, occurred_at, day_only, outcome, columns, before) in enumerate(fields):
        content.update(case_digest.encode())
        if occurred_at:
            days[offset] = (day_of(occurred_at, day_only) - EPOCH).days
        if outcome:
            expected[offset] = Outcome(outcome).rank
        if before is not None:
            previous[offset] = before
        for name, cell in columns.items():
            if name not in crowded:
                code = labels[name].setdefault(cell, len(labels[name]))
                codes[name][offset] = code
                if code > MOST_GROUPS or len(cell) > LONGEST_ATTRIBUTE:
                    crowded.add(name)
    blobs = {
        attribute_key(name): bytes(each) for name, each in codes.items() if name not in crowded
    }
    blobs[PREVIOUS] = _previous_blob(previous)
    attributes = {name: None if name in crowded else list(each) for name, each in labels.items()}
    with transaction.atomic():
        details = {"digest": content.hexdigest(), "attributes": attributes}
        segment, _ = Segment.objects.get_or_create(
            rulebook_id=rulebook, start=start, size=size, defaults=details
        )
        store_blobs(segment, blobs | {DAYS: days.tobytes(), EXPECTED: expected.tobytes()})


def store_blobs(segment: Segment, blobs: Mapping[str, bytes]) -> None:
    # In one order, or two workers storing the same blobs could each wait for the other.
    Blob.objects.bulk_create(
        [Blob(segment=segment, key=key, data=blobs[key]) for key in sorted(blobs)],
        ignore_conflicts=True,
    )


def build_columns(extent: Extent, rulebooks: Sequence[Rules], run: Run) -> None:
    """A model fact gets no column in a segment until every case that counts there has been read."""
    facts = {
        key: (name, rules.facts[name])
        for rules in rulebooks
        for name, key in extent.column_keys(rules).items()
    }
    blobs = Blob.objects.filter(segment__in=extent.segments, key__in=facts)
    built = set(blobs.values_list("segment", "key"))
    lacking = {
        each.pk: each
        for each in extent.segments
        if any((each.pk, key) not in built for key in facts)
    }
    texts = {}
    if lacking:
        texts = {key: (name, fact_as_text(fact)) for key, (name, fact) in facts.items()}
    for pk in left_to_me(
        run,
        build_piece,
        list(lacking),
        facts=texts,
        withdrawn=extent.withdrawn,
        sample=extent.sample,
        editions=extent.editions,
    ):
        _build_missing(extent, lacking[pk], facts, run.progress)


def build_piece(
    segment_id: int,
    facts: Mapping[str, Sequence[str]],
    withdrawn: list[list[int]],
    sample: list[int] | None,
    editions: Editions,
) -> None:
    segment = Segment.objects.get(pk=segment_id)
    parsed = {key: (name, fact_from_text(text)) for key, (name, text) in facts.items()}
    extent = Extent([segment], withdrawn, sample, editions=editions)
    _build_missing(extent, segment, parsed, lambda *_: None)


def _build_missing(
    extent: Extent, segment: Segment, facts: dict[str, tuple[str, Fact]], progress: Progress
) -> None:
    built = set(segment.blobs.filter(key__in=facts).values_list("key", flat=True))
    missing = {key: each for key, each in facts.items() if key not in built}
    store_blobs(segment, _columns_of(extent, segment, missing, progress))


def _columns_of(
    extent: Extent, segment: Segment, facts: dict[str, tuple[str, Fact]], progress: Progress
) -> dict[str, bytes]:
    # A shorter segment with the same start already holds most of a column, and nothing is read
    # twice.
    earlier = Blob.objects.filter(
        segment__rulebook=segment.rulebook_id, segment__start=segment.start, key__in=facts
    )
    prefixes = (
        earlier.filter(segment__size__lt=segment.size)
        .order_by("segment__size")
        .values_list("key", "data")
    )
    parts = {key: [Column.from_bytes(bytes(data))] for key, data in prefixes}
    begins = {key: parts[key][0].size if key in parts else 0 for key in facts}
    included = extent.included(segment)
    for begin in set(begins.values()):
        wanted = {key: facts[key] for key in facts if begins[key] == begin}
        needs_text = any(fact.reader for _, fact in wanted.values())
        for cases in _batches(segment, begin, needs_text):
            progress("Reading facts from the archive", cases[0].position, extent.stop)
            counted = included[cases[0].position - segment.start :]
            rows = [case.columns for case in cases]
            has_same_headings = len(set(map(tuple, rows))) == 1
            is_plain_table = has_same_headings and not any(case.kept for case in cases)
            for key, (name, fact) in list(wanted.items()):
                if fact.memory is not None:
                    parts.setdefault(key, []).append(supplied_column(name, fact, rows))
                    continue
                heading = heading_for(name, fact, rows[0]) if is_plain_table else None
                if heading is not None:
                    cells = list(map(itemgetter(heading), rows))
                    parts.setdefault(key, []).append(Column.of_cells(fact, cells))
                    continue
                evidence = evidence_of(name, fact, cases, extent.answers)
                unread = (offset for offset, each in enumerate(evidence) if each is NOT_YET_READ)
                if any(counted[offset] for offset in unread):
                    del wanted[key]
                    parts.pop(key, None)
                else:
                    observed = [each.observed for each in evidence]
                    parts.setdefault(key, []).append(Column.of(fact, observed))
            if not wanted:
                break
    return {key: _joined(columns, facts[key][1]).to_bytes() for key, columns in parts.items()}


def _joined(columns: Sequence[Column], fact: Fact) -> Column:
    whole = columns[0]
    for column in columns[1:]:
        whole = whole.followed_by(column, fact)
    return whole


def _batches(segment: Segment, begin: int, needs_text: bool) -> Iterator[list[Case]]:
    fields = ["position", "columns", "kept", "erased_at"]
    if needs_text:
        fields += ["message", "reply", "turns"]
    for start in range(segment.start + begin, segment.stop, _CASES_AT_A_TIME):
        stop = min(start + _CASES_AT_A_TIME, segment.stop)
        rows = Case.objects.filter(
            rulebook=segment.rulebook_id, position__gte=start, position__lt=stop
        )
        yield [Case(**row) for row in rows.order_by("position").values(*fields)]


def index(run: Run, rulebook_id: int) -> None:
    """Builds what lists and previews need.

    That is the columns of the live revision and the draft, and the live outcomes.
    """
    rulebook = Rulebook.objects.get(pk=rulebook_id)
    live = rulebook.live
    extent = seal(rulebook, run)
    build_columns(extent, [live.rules, rulebook.draft.pinned_rules], run)
    key = extent.outcome_key(live.rules, live.content_hash)
    decided = set(
        Blob.objects.filter(segment__in=extent.segments, key=key).values_list("segment", flat=True)
    )
    for segment in extent.segments:
        if segment.pk in decided:
            continue
        (loaded,) = extent.load(extent.column_keys(live.rules).values(), [segment])
        try:
            store_blobs(segment, {key: loaded.decisions(live.rules).ranks.tobytes()})
        except NotIndexedError:
            continue  # A model has yet to read these cases, or turns before them.
    _drop_succeeded_segments(rulebook)


def _drop_succeeded_segments(rulebook: Rulebook) -> None:
    """The wait lets any job that began with the shorter segment finish, or put it in a snapshot."""
    settled = rulebook.segments.filter(created_at__lt=timezone.now() - timedelta(minutes=10))
    succeeded = Exists(settled.filter(start=OuterRef("start"), size__gt=OuterRef("size")))
    rulebook.segments.filter(succeeded, snapshots=None).delete()


def take_snapshot(
    rulebook: Rulebook,
    run: Run,
    sample_size: int | None = None,
    seed: int = 0,
    within: Snapshot | None = None,
) -> Snapshot:
    """Of the whole archive, or of those cases of an earlier snapshot that are still in use."""
    extent = seal(rulebook, run)
    if within is not None:
        then = Extent.of(within)
        withdrawn = sorted({tuple(each) for each in (*then.withdrawn, *extent.withdrawn)})
        extent = replace(
            extent,
            segments=then.segments,
            withdrawn=[list(each) for each in withdrawn],
            sample=then.sample,
        )
    positions = extent.positions()
    sample = None if extent.sample is None else positions.tolist()
    if sample_size is not None and sample_size < len(positions):
        chosen = draw_sample(positions, extent.previous, sample_size, seed)
        if len(chosen) < len(positions):
            sample = chosen.tolist()
    segments = [[each.start, each.size, each.digest] for each in extent.segments]
    with transaction.atomic():
        snapshot = Snapshot.objects.create(
            rulebook=rulebook,
            withdrawn=extent.withdrawn,
            archived=len(replace(extent, sample=None).positions()),
            sample=sample,
            seed=None if sample is None else seed,
            methods=METHODS,
            editions=extent.editions,
            hash=snapshot_hash(segments, extent.withdrawn, sample),
        )
        snapshot.segments.set(extent.segments)
    return snapshot
