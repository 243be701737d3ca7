"""Deriving segments and their columns from rows. All of it is safe to do twice."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date, timedelta

import numpy as np
from django.db import transaction
from django.db.models import Exists, OuterRef
from django.utils import timezone

from guardapp.archive import segments as layout
from guardapp.archive.attributes import AttributeColumns
from guardapp.archive.blobs import (
    DAYS,
    EXPECTED,
    PREVIOUS,
    built_keys,
    lock_blobs,
    previous_blob,
)
from guardapp.archive.blobs import store_blobs as store_blobs
from guardapp.archive.case_batches import batches_of
from guardapp.archive.column_builder import NamedFacts, Progress, columns_of
from guardapp.archive.days import day_of
from guardapp.archive.editions import Editions
from guardapp.archive.fact_keys import fact_as_text, fact_from_text
from guardapp.archive.models import Blob, Segment, Snapshot
from guardapp.archive.segments import (
    NO_DAY,
    Extent,
    NotIndexedError,
    archive_size,
    previous_in_rows,
)
from guardapp.authoring.models import Rulebook
from guardapp.jobs.running import Run
from guardapp.jobs.sharing import left_to_me
from rulebase.methods import METHODS
from rulebase.outcomes import OUTCOMES
from rulebase.replay.snapshots import draw_sample, snapshot_hash
from rulebase.replay.turns import FIRST_TURN
from rulebase.rulebook import Rulebook as Rules

EPOCH = date(1970, 1, 1)
_RANKS = {"": -1} | {outcome.value: outcome.rank for outcome in OUTCOMES}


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
    extent = Extent.current(rulebook)
    _link_older_segments(extent.segments)
    return extent


def _link_older_segments(segments: Sequence[Segment]) -> None:
    """Earlier releases sealed a segment without the turn before each case."""
    linked = built_keys(segments, [PREVIOUS])
    for segment in segments:
        if (segment.pk, PREVIOUS) not in linked:
            previous = previous_in_rows(segment.rulebook_id, segment.start, segment.stop)
            store_blobs(segment, {PREVIOUS: previous_blob(previous)})


def seal_segment(span: Sequence[int], rulebook: int) -> None:
    start, size = span
    content = hashlib.sha256()
    days, expected, previous = [], [], []
    attributes = AttributeColumns(size)
    fields = ("digest", "occurred_at", "day_only", "expected", "previous")
    for batch in batches_of(rulebook, start, start + size, fields):
        for case_digest, occurred_at, day_only, outcome, before in batch.fields:
            content.update(case_digest.encode())
            days.append((day_of(occurred_at, day_only) - EPOCH).days if occurred_at else NO_DAY)
            expected.append(_RANKS[outcome])
            previous.append(FIRST_TURN if before is None else before)
        attributes.add(batch.start - start, batch.cells)
    labels, blobs = attributes.finished()
    blobs[DAYS] = np.array(days, "<i4").tobytes()
    blobs[EXPECTED] = np.array(expected, np.int8).tobytes()
    blobs[PREVIOUS] = previous_blob(np.array(previous, "<i8"))
    with transaction.atomic():
        lock_blobs(rulebook)
        # Another worker got there first. Its blobs go with its labels, not with these.
        if Segment.objects.filter(rulebook=rulebook, start=start, size__gte=size).exists():
            return
        segment = Segment.objects.create(
            rulebook_id=rulebook,
            start=start,
            size=size,
            digest=content.hexdigest(),
            attributes=labels,
        )
        store_blobs(segment, blobs)


def build_columns(extent: Extent, rulebooks: Sequence[Rules], run: Run) -> None:
    """A model fact gets no column in a segment until every case that counts there has been read."""
    facts = {
        key: (name, rules.facts[name])
        for rules in rulebooks
        for name, key in extent.column_keys(rules).items()
    }
    built = built_keys(extent.segments, facts)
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


def _build_missing(extent: Extent, segment: Segment, facts: NamedFacts, progress: Progress) -> None:
    built = built_keys([segment], facts)
    missing = {key: each for key, each in facts.items() if (segment.pk, key) not in built}
    store_blobs(segment, columns_of(extent, segment, missing, progress))


def index(run: Run, rulebook_id: int) -> None:
    """Builds what lists and previews need.

    That is the columns of the live revision and the draft, and the live outcomes.
    """
    rulebook = Rulebook.objects.get(pk=rulebook_id)
    live = rulebook.live
    extent = seal(rulebook, run)
    build_columns(extent, [live.rules, rulebook.draft.pinned_rules], run)
    key = extent.outcome_key(live.rules, live.content_hash)
    decided = built_keys(extent.segments, [key])
    for segment in extent.segments:
        if (segment.pk, key) in decided:
            continue
        try:
            store_blobs(segment, {key: extent.decide(live.rules, segment)})
        except NotIndexedError:
            continue  # A model has yet to read these cases, or turns before them.
    drop_succeeded_segments(rulebook)


@transaction.atomic
def drop_succeeded_segments(rulebook: Rulebook) -> None:
    """The wait lets any job that began with the shorter segment finish, or put it in a snapshot.

    A segment stays while it holds a blob that a snapshot's shorter segment may be reading.
    """
    lock_blobs(rulebook.pk)
    beside = rulebook.segments.filter(start=OuterRef("start"))
    settled = beside.filter(created_at__lt=timezone.now() - timedelta(minutes=10))
    is_succeeded = Exists(settled.filter(size__gt=OuterRef("size")))
    has_blobs = Exists(Blob.objects.filter(segment=OuterRef("pk")))
    covers_a_snapshot = Exists(beside.filter(size__lt=OuterRef("size"), snapshots__isnull=False))
    unused = rulebook.segments.filter(is_succeeded, snapshots=None)
    unused.exclude(has_blobs & covers_a_snapshot).delete()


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
