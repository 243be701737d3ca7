"""Giving back the room of blobs that nothing needs, so that it grows with the cases alone.

A replay's facts are evidence, and could not always be read again, so they stay for good. Its
outcomes follow from its facts, so only the newest replays' are kept.
"""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max, QuerySet

from guardapp.archive.attributes import MOST_ATTRIBUTES, compressed_if_rare
from guardapp.archive.blobs import (
    OF_ATTRIBUTES,
    OF_FACTS,
    OF_OUTCOMES,
    compress_blobs,
    drop_old_copies,
    fetch_blobs,
    lock_blobs,
)
from guardapp.archive.models import Blob
from guardapp.archive.segment_builder import drop_succeeded_segments
from guardapp.archive.segments import Extent, NotIndexedError, ReplayedOutcomes
from guardapp.authoring.models import Rulebook
from guardapp.jobs.models import ACTIVE
from guardapp.jobs.running import Run
from guardapp.review.models import Replay

_NEWEST_REPLAYS = 2
_FEWEST_SPARES = 8


def tidy_columns(run: Run, rulebook_id: int) -> None:
    rulebook = Rulebook.objects.get(pk=rulebook_id)
    drop_old_copies(rulebook_id)
    drop_succeeded_segments(rulebook)
    blobs = Blob.objects.filter(segment__rulebook=rulebook)
    _compress_rare_attributes(rulebook)
    run.update()

    stored = _newest_first(blobs)
    seen = _replays_seen(rulebook)
    replays = Replay.objects.filter(revision__rulebook=rulebook).exclude(snapshot=None)
    replays = replays.select_related("revision", "against", "snapshot", "as_signed")
    current = _current_keys(rulebook)
    in_use = set(current)
    evidence: set[str] = set()
    checked: set[str] = set()
    for age, replay in enumerate(replays.defer("report", "labels").order_by("-pk")):
        for side in replay.outcome_keys:
            needed = set(side.extent.column_keys(side.rules).values())
            evidence |= needed
            if age < _NEWEST_REPLAYS:
                in_use |= {side, *needed}
            elif side in stored and side not in in_use:
                (checked if _can_be_decided_again(side) else evidence).add(side)
        run.update()

    unused = [key for key in stored if key not in in_use and key not in evidence]
    # The newest stay, for Undo and for a page that began before the draft changed.
    spares = [key for key in unused if key not in checked][: max(len(current), _FEWEST_SPARES)]
    with transaction.atomic():
        lock_blobs(rulebook_id)
        if _is_as_it_was(rulebook_id, seen, current):
            blobs.filter(key__in=set(unused) - set(spares)).delete()
    compress_blobs(rulebook_id, blobs.filter(key__in=stored.keys() - in_use))


def _compress_rare_attributes(rulebook: Rulebook) -> None:
    """Earlier releases gave every heading a byte for every case."""
    for segment, attributes in rulebook.segments.values_list("pk", "attributes"):
        if len(attributes) > MOST_ATTRIBUTES:
            blobs = Blob.objects.filter(segment=segment, key__startswith=OF_ATTRIBUTES)
            compress_blobs(rulebook.pk, blobs, compressed_if_rare)


def _newest_first(blobs: QuerySet[Blob]) -> dict[str, None]:
    """The keys of facts and outcomes, by when they were last stored."""
    keys = blobs.exclude(key__startswith=OF_ATTRIBUTES).values("key").annotate(newest=Max("pk"))
    in_order = keys.order_by("-newest").values_list("key", flat=True)
    return dict.fromkeys(key for key in in_order if key.startswith((*OF_FACTS, OF_OUTCOMES)))


def _current_keys(rulebook: Rulebook) -> set[str]:
    extent = Extent.current(rulebook)
    live = rulebook.live
    return {
        *extent.column_keys(live.rules).values(),
        *extent.column_keys(rulebook.draft.pinned_rules).values(),
        extent.outcome_key(live.rules, live.content_hash),
    }


def _can_be_decided_again(side: ReplayedOutcomes) -> bool:
    """To the very outcomes that are stored, whichever release stored them."""
    for segment in side.extent.segments:
        (stored,) = fetch_blobs([segment], [side])
        try:
            if side in stored and side.extent.decide(side.rules, segment) != stored[side]:
                return False
        except NotIndexedError:
            return False
    return True


def _replays_seen(rulebook: Rulebook) -> Sequence[object]:
    replays = Replay.objects.filter(revision__rulebook=rulebook).order_by("pk")
    return list(replays.values_list("pk", "snapshot", "hash"))


def _is_as_it_was(rulebook_id: int, seen: Sequence[object], current: set[str]) -> bool:
    """A replay that is under way may yet count on any column, and tidies when it ends."""
    rulebook = Rulebook.objects.get(pk=rulebook_id)
    if Replay.objects.filter(revision__rulebook=rulebook, job__state__in=ACTIVE).exists():
        return False
    return _replays_seen(rulebook) == seen and _current_keys(rulebook) == current
