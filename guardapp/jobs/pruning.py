"""Deleting finished jobs that nothing needs any more."""

from datetime import timedelta
from typing import Any

from django.db.models import Exists, ManyToOneRel, OuterRef, Q, QuerySet
from django.utils import timezone

from guardapp.jobs.models import Job, JobState

KEPT_FOR = timedelta(days=7)
FAILED_KEPT_FOR = timedelta(days=90)  # Someone may yet mend the cause, and try again.
_AT_A_TIME = 500
# A page says how the latest of each of these ended, however long ago, though no row points at it.
LATEST_IS_SHOWN = (
    "guardapp.archive.holding.read_sample",
    "guardapp.archive.reading.read_archive",
    "guardapp.rating.calibrating.measure",
    "guardapp.reporting.reading.read_reported_cases",
)


def prune_jobs() -> None:
    now = timezone.now()
    old = Job.objects.filter(
        Q(state__in=(JobState.DONE, JobState.CANCELLED), created_at__lt=now - KEPT_FOR)
        | Q(state=JobState.FAILED, created_at__lt=now - FAILED_KEPT_FOR)
    )
    for relation in Job._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel):
            holders = relation.field.model._default_manager
            old = old.exclude(Exists(holders.filter(**{relation.field.name: OuterRef("pk")})))
    later = Job.objects.filter(key=OuterRef("key"), pk__gt=OuterRef("pk"))
    delete_some(old.filter(~Q(handler__in=LATEST_IS_SHOWN) | Exists(later)))


def delete_some(rows: QuerySet[Any]) -> None:
    """Takes SQLite's write lock only if there is work, and then briefly."""
    if ids := list(rows.values_list("pk", flat=True)[:_AT_A_TIME]):
        rows.filter(pk__in=ids).delete()
