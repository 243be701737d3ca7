"""The replay job, and the reading that must come before it."""

from extraction.facts.observing import heading_for
from guardapp.archive.models import Snapshot
from guardapp.archive.reading import named_model_facts, read_cases
from guardapp.archive.sealing import build_columns, store_blobs, take_snapshot
from guardapp.archive.segments import DAYS, EXPECTED, Extent, attribute_key
from guardapp.jobs.actions import enqueue
from guardapp.jobs.running import Run
from guardapp.rating.labels import outcome_labels
from guardapp.review.models import Replay
from guardapp.review.reports import ATTRIBUTE, groupings, pool_small_groups
from guardapp.review.work import REPLAY
from rulebase.formats.hashing import digest
from rulebase.replay.tally import Tally


def _snapshot(run: Run, replay: Replay) -> Snapshot:
    if replay.snapshot is None:
        rulebook = replay.revision.rulebook
        # One seed for the rulebook: the next revision draws the same cases, and need not read them again.
        replay.snapshot = take_snapshot(rulebook, run, replay.sample_size, seed=rulebook.pk)
        replay.labels = {str(position): answer for position, answer in outcome_labels(rulebook).items()}
        with run.writing():
            replay.save(update_fields=["snapshot", "labels"])
    return replay.snapshot


def read_then_replay(run: Run, replay_id: int) -> None:
    replay = Replay.objects.get(pk=replay_id)
    facts = named_model_facts(replay.against.rules, replay.revision.rules)
    read_cases(run, replay.revision.rulebook_id, facts, Extent.of(_snapshot(run, replay)).positions())
    with run.writing(finished=True):
        replay.job = enqueue(REPLAY, replay.revision.rulebook_id, replay_id=replay.pk)
        replay.save(update_fields=["job"])


def run_replay(run: Run, replay_id: int) -> None:
    replay = Replay.objects.get(pk=replay_id)
    extent, revisions = Extent.of(_snapshot(run, replay)), (replay.against, replay.revision)
    build_columns(extent, [revision.rules for revision in revisions], run)
    headings = list(extent.attributes)
    supplying = {heading_for(name, fact, headings) for each in revisions for name, fact in each.rules.facts.items()}
    attributes = [heading for heading in headings if heading not in supplying]
    keys = {DAYS, EXPECTED, *map(attribute_key, attributes)}
    keys.update(key for revision in revisions for key in extent.column_keys(revision.rules).values())

    tally = Tally()
    for segment in extent.segments:
        run.progress("Replaying", segment.start, extent.stop)
        (loaded,) = extent.load(keys, [segment])
        before, after = (loaded.decisions(revision.rules) for revision in revisions)
        tally.add(before, after, extent.included(segment), dict(groupings(loaded, attributes, replay.labels)))
        outcomes = zip(revisions, (before, after), strict=True)
        store_blobs(segment, {extent.outcome_key(r.rules, r.content_hash): d.ranks.tobytes() for r, d in outcomes})

    replay.report = tally.to_data()
    for name in attributes:
        pool_small_groups(replay.report["groups"].get(ATTRIBUTE + name, {}))
    replay.hash = digest("replay/1", replay.report)
    with run.writing(finished=True):
        replay.save(update_fields=["report", "hash"])
