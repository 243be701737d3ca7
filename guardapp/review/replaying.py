"""The replay job, and the reading that must come before it."""

from collections.abc import Sequence
from functools import cache
from itertools import starmap

import numpy as np
from django.db import transaction

from guardapp.archive.attributes import offered
from guardapp.archive.blobs import built_keys, lock_blobs, store_blobs
from guardapp.archive.editions import current_editions
from guardapp.archive.model_job import named_model_facts, read_cases
from guardapp.archive.models import Segment, Snapshot
from guardapp.archive.segment_builder import build_columns, take_snapshot
from guardapp.archive.segments import DAYS, EXPECTED, Extent, Loaded, attribute_key
from guardapp.incidents.labels import relabelled_safe
from guardapp.jobs.actions import Work, enqueue
from guardapp.jobs.running import Run
from guardapp.rating.following import follow_cases
from guardapp.rating.labels import outcome_labels, unadjudicated
from guardapp.review.models import Replay
from guardapp.review.reports import ATTRIBUTE, groupings, labels_within, pool_small_groups
from guardapp.review.work import READ_THEN_REPLAY, REPLAY, request_tidying
from rulebase.formats.hashing import digest
from rulebase.replay.columns import Column
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Columns
from rulebase.replay.tally import Tally, moves_of
from rulebase.rulebook import Rulebook as Rules

_SEGMENTS_AT_A_TIME = 4
# Memory is carried a turn at a time, so each call has only a share of the batch's cases.
_SEGMENTS_AT_A_TIME_WITH_MEMORY = 16


def _was_begun_before_an_upgrade(replay: Replay) -> bool:
    """Its snapshot then names columns that this release cannot fill."""
    return bool(replay.outdated_facts) and not replay.hash


def _snapshot(run: Run, replay: Replay) -> Snapshot:
    if replay.snapshot is None or _was_begun_before_an_upgrade(replay):
        rulebook = replay.revision.rulebook
        # One seed for the rulebook: the next revision draws the same cases, and need not read them
        # again.
        replay.snapshot = take_snapshot(
            rulebook, run, replay.sample_size, seed=rulebook.pk, within=replay.as_signed
        )
        with run.writing():
            follow_cases(rulebook)  # The first release left labels behind on withdrawn cases.
            replay.labels = labels_within(Extent.of(replay.snapshot), outcome_labels(rulebook))
            by_position = {int(position): label for position, label in replay.labels.items()}
            reported = unadjudicated(rulebook, by_position)
            replay.reported = sorted(reported)
            replay.relabelled_safe = relabelled_safe(rulebook, reported)
            replay.save(update_fields=["snapshot", "labels", "reported", "relabelled_safe"])
    return replay.snapshot


def read_then_replay(run: Run, replay_id: int) -> None:
    replay = Replay.objects.get(pk=replay_id)
    facts = named_model_facts(replay.against.rules, replay.revision.rules)
    snapshot = _snapshot(run, replay)
    read_cases(run, replay.revision.rulebook_id, facts, Extent.of(snapshot).positions())
    with run.writing():
        # The reading may have replaced failures. Any that are replaced later are not this replay's.
        snapshot.editions = current_editions()
        snapshot.save(update_fields=["editions"])
    _hand_on(run, replay, REPLAY)


def _hand_on(run: Run, replay: Replay, work: Work) -> None:
    with run.writing(finished=True):
        replay.job = enqueue(work, replay.revision.rulebook_id, replay_id=replay.pk)
        replay.save(update_fields=["job"])


def _together(segments: Sequence[Segment], remembers: bool) -> list[Sequence[Segment]]:
    """On one segment's planes, calling NumPy costs more than its work does."""
    step = _SEGMENTS_AT_A_TIME_WITH_MEMORY if remembers else _SEGMENTS_AT_A_TIME
    if any(segment.size % 64 for segment in segments[:-1]):
        step = 1
    return [segments[first : first + step] for first in range(0, len(segments), step)]


def _decisions(
    sides: Sequence[tuple[Extent, Rules]], batch: Sequence[Loaded]
) -> tuple[Decisions, Decisions]:
    """Each side has its own memory, which its extent keeps from one batch to the next."""
    (_, old), (_, new) = sides
    start, stop = batch[0].segment.start, batch[-1].segment.stop
    joined = cache(
        lambda key: Column.joined([Column.from_bytes(loaded.blob(key)) for loaded in batch])
    )

    def columns_of(extent: Extent, rules: Rules) -> Columns:
        stored = {name: joined(key) for name, key in extent.column_keys(rules).items()}
        return extent.with_memory(rules, start, stop, stored)

    was, now = starmap(columns_of, sides)
    before = Decisions(old, was, stop - start)
    return before, before.revised(new, now)


def run_replay(run: Run, replay_id: int) -> None:
    replay = Replay.objects.get(pk=replay_id)
    if _was_begun_before_an_upgrade(replay):
        _hand_on(run, replay, READ_THEN_REPLAY)
        return
    _snapshot(run, replay)
    extent_before, extent = replay.extents
    sides = [(extent_before, replay.against.rules), (extent, replay.revision.rules)]
    with transaction.atomic():
        # Tidying that began before this job was tried again ends first. Any later sees the job.
        lock_blobs(replay.revision.rulebook_id)
    build_columns(extent, [rules for _, rules in sides], run)
    facts = [each for _, rules in sides for each in rules.facts.items()]
    attributes = list(offered(extent.attributes, facts))
    keys = {DAYS, EXPECTED, *map(attribute_key, attributes)}
    for side, rules in sides:
        keys.update(side.column_keys(rules).values())

    outcome_keys = replay.outcome_keys
    stored = built_keys(extent.segments, outcome_keys)

    tally = Tally()
    all_moves = []
    remembers = any(rules.remembered for _, rules in sides)
    for segments in _together(extent.segments, remembers):
        run.progress("Replaying", segments[0].start, extent.stop)
        batch = extent.load(keys, segments)
        included = [extent.included(segment) for segment in segments]
        before, after = _decisions(sides, batch)
        tally.add_decisions(before, after, np.concatenate(included))
        moves = moves_of(before, after)
        all_moves.append(moves)
        outcomes = list(zip(outcome_keys, (before.ranks, after.ranks), strict=True))
        for loaded, counted in zip(batch, included, strict=True):
            part = slice(
                loaded.segment.start - segments[0].start, loaded.segment.stop - segments[0].start
            )
            tally.add_moves(
                moves[part], counted, dict(groupings(loaded, attributes, replay.labels))
            )
            blobs = {str(key): ranks[part].tobytes() for key, ranks in outcomes}
            store_blobs(
                loaded.segment,
                {k: data for k, data in blobs.items() if (loaded.segment.pk, k) not in stored},
            )

    if extent.has_later_turns:
        counted = np.concatenate([extent.included(segment) for segment in extent.segments])
        tally.count_conversations(extent.previous, np.concatenate(all_moves), counted)
    replay.report = tally.to_data()
    for name in attributes:
        pool_small_groups(replay.report["groups"].get(ATTRIBUTE + name, {}))
    replay.hash = digest("replay/1", replay.report)
    with run.writing(finished=True):
        replay.save(update_fields=["report", "hash"])
        request_tidying(replay.revision.rulebook_id)
