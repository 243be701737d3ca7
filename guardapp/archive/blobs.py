"""Storing and fetching segments' blobs, each only once.

As the archive grows, a longer segment has the same start as a shorter one, and its blobs begin with
the shorter one's. So a segment's blob is *the beginning of the shortest blob that covers it*, and a
blob that a longer one repeats is deleted as the longer is stored. Nobody can tell the difference.
"""

import json
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import psycopg
from django.core.exceptions import EmptyResultSet
from django.db import connection, transaction
from django.db.models import BinaryField, Count, QuerySet
from django.db.models.functions import Substr

from guardapp.archive.models import Blob, Segment
from guardapp.authoring.models import Rulebook
from rulebase.replay.columns import Column, Places
from rulebase.replay.turns import FIRST_TURN

DAYS = "days"
EXPECTED = "expected"
PREVIOUS = "previous"  # Empty where every case is a first turn.
HEADINGS = "headings"  # Each with the first case that has it. Only where some are not listed.
OF_FACTS = ("fact:", "supplied:")
OF_OUTCOMES = "outcome:"
OF_ATTRIBUTES = "attribute:"
_COMPRESSED = b"\xfezlib/1\xfe"  # No other blob can begin so.
_KEYS_AT_A_TIME = 200


def previous_blob(previous: Places) -> bytes:
    return b"" if (previous == FIRST_TURN).all() else previous.tobytes()


def headings_blob(first_places: Mapping[str, int]) -> bytes:
    return json.dumps(first_places, separators=(",", ":")).encode()


def compressed(data: bytes) -> bytes:
    """For a blob that is mostly empty, or seldom read."""
    if data.startswith(_COMPRESSED):
        return data
    return min(data, _COMPRESSED + zlib.compress(data), key=len)


def _expanded(stored: bytes) -> bytes:
    if stored.startswith(_COMPRESSED):
        return zlib.decompress(stored.removeprefix(_COMPRESSED))
    return stored


def _beginning(key: str, data: bytes, size: int) -> bytes:
    """The very bytes that a segment of only the first cases would have."""
    if key.startswith(OF_FACTS):
        return Column.from_bytes(data).first(size).to_bytes()
    if key == PREVIOUS:
        return previous_blob(np.frombuffer(data, "<i8")[:size])
    if key == HEADINGS:
        return headings_blob({name: at for name, at in json.loads(data).items() if at < size})
    return data[: 4 * size if key == DAYS else size]


def _beside(segments: Sequence[Segment], keys: Iterable[str]) -> QuerySet[Blob]:
    """Those of all segments that start where one of these does."""
    return Blob.objects.filter(
        segment__rulebook=segments[0].rulebook_id,
        segment__start__in={segment.start for segment in segments},
        key__in=list(map(str, keys)),
    )


def _rows(rows: QuerySet[Blob, Any]) -> list[tuple[Any, ...]]:
    """The last field is the data."""
    if connection.vendor != "postgresql":
        return [(*fields, bytes(data)) for *fields, data in rows]
    try:
        query = rows.query.sql_with_params()
    except EmptyResultSet:  # No key was asked for.
        return []
    # Django's cursors would have the server spell every byte in hexadecimal.
    connection.ensure_connection()
    with connection.wrap_database_errors, psycopg.Cursor(connection.connection) as cursor:
        return cursor.execute(*query, binary=True).fetchall()


def fetch_blobs(segments: Sequence[Segment], keys: Collection[str]) -> list[dict[str, bytes]]:
    """For each segment. It takes one query, so it never falls between a store and its deletion."""
    if not segments or not keys:
        return [{} for _ in segments]
    long_enough = _beside(segments, keys).filter(segment__size__gte=min(s.size for s in segments))
    rows = _rows(long_enough.values_list("segment__start", "segment__size", "key", "data"))
    by_start = defaultdict(list)
    for start, size, key, stored in sorted(rows, key=lambda row: row[1]):
        by_start[start].append((size, key, stored))

    def blobs_of(segment: Segment) -> dict[str, bytes]:
        blobs: dict[str, bytes] = {}
        for size, key, stored in by_start[segment.start]:
            if size >= segment.size and key not in blobs:
                data = _expanded(stored)
                blobs[key] = data if size == segment.size else _beginning(key, data, segment.size)
        return blobs

    return [blobs_of(segment) for segment in segments]


def built_keys(segments: Sequence[Segment], keys: Iterable[str]) -> set[tuple[int, str]]:
    """Each segment's id with each of the keys that it has a blob for."""
    if not segments:
        return set()
    by_start = {segment.start: segment for segment in segments}
    rows = _beside(segments, keys).values_list("segment__start", "segment__size", "key")
    return {(by_start[start].pk, key) for start, size, key in rows if size >= by_start[start].size}


def longest_beginnings(segment: Segment, keys: Iterable[str]) -> dict[str, bytes]:
    """As much of each blob as a shorter segment holds."""
    shorter = _beside([segment], keys).filter(segment__size__lt=segment.size)
    rows = _rows(shorter.order_by("segment__size").values_list("key", "data"))
    return {key: _expanded(stored) for key, stored in dict(rows).items()}


def lock_blobs(rulebook: int) -> None:
    """Whatever stores or deletes a rulebook's blobs queues here, until its transaction ends."""
    list(Rulebook.objects.select_for_update(no_key=True).filter(pk=rulebook).values_list("pk"))


def store_blobs(segment: Segment, blobs: Mapping[str, bytes]) -> None:
    """A blob that the segment can already read is left as it is."""
    if not blobs:
        return
    with transaction.atomic():
        lock_blobs(segment.rulebook_id)
        held = list(_beside([segment], blobs).values_list("key", "segment__size"))
        new = blobs.keys() - {key for key, size in held if size >= segment.size}
        Blob.objects.bulk_create(
            [Blob(segment=segment, key=str(key), data=blobs[key]) for key in sorted(new)]
        )
        if lengthened := new & {key for key, _ in held}:
            _drop_repeats(segment, lengthened)


def _drop_repeats(segment: Segment, keys: Collection[str]) -> None:
    """A blob that differs stays, as do days that were sealed in another time zone."""
    held = _beside([segment], keys).order_by("key", "segment__size")
    rows = _rows(held.values_list("pk", "key", "segment__size", "data"))
    repeated = [
        pk
        for (pk, key, size, shorter), (_, next_key, _, longer) in pairwise(rows)
        if key == next_key and _beginning(key, _expanded(longer), size) == _expanded(shorter)
    ]
    Blob.objects.filter(pk__in=repeated).delete()


def drop_old_copies(rulebook: int) -> None:
    """Earlier releases gave every segment its own copy of each blob."""
    blobs = Blob.objects.filter(segment__rulebook=rulebook)
    copied = blobs.values_list("segment__start", "key").annotate(copies=Count("pk"))
    keys_by_start = defaultdict(list)
    for start, key, copies in copied.filter(copies__gt=1):
        keys_by_start[start].append((key, copies))
    for start, counted in keys_by_start.items():
        # So that a few megabytes are in hand at a time, however many copies there are.
        step = max(_KEYS_AT_A_TIME // max(copies for _, copies in counted), 1)
        for first in range(0, len(counted), step):
            with transaction.atomic():
                lock_blobs(rulebook)
                keys = [key for key, _ in counted[first : first + step]]
                _drop_repeats(Segment(rulebook_id=rulebook, start=start), keys)


def compress_blobs(
    rulebook: int, blobs: QuerySet[Blob], packing: Callable[[bytes], bytes] = compressed
) -> None:
    """What they say does not change."""
    marked = blobs.annotate(mark=Substr("data", 1, len(_COMPRESSED), output_field=BinaryField()))
    ids = list(marked.exclude(mark=_COMPRESSED).values_list("pk", flat=True))
    for first in range(0, len(ids), _KEYS_AT_A_TIME):
        batch = Blob.objects.filter(pk__in=ids[first : first + _KEYS_AT_A_TIME])
        packed = [(pk, data, packing(data)) for pk, data in _rows(batch.values_list("pk", "data"))]
        with transaction.atomic():
            lock_blobs(rulebook)
            for pk, data, smaller in packed:
                if len(smaller) < len(data):
                    Blob.objects.filter(pk=pk).update(data=smaller)
