"""Proofs and searches of a draft that has since changed. What a review holds is never touched."""

from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from guardapp.authoring.models import Draft, Rulebook
from guardapp.jobs.actions import cancel
from guardapp.jobs.models import ACTIVE, Job
from guardapp.jobs.pruning import delete_some
from guardapp.remedies.models import CaseSearch
from guardapp.review.models import FixSearch, Proof

# Until then, Undo brings the findings back at once, and a page left open says why it is stale.
_KEPT_FOR = timedelta(days=1)


def _outdated(draft: Draft) -> list[QuerySet[Any]]:
    """Searches come first, since deleting a proof deletes its searches."""
    rulebook = draft.rulebook_id
    current = draft.content_hash
    return [
        CaseSearch.objects.filter(incident__rulebook=rulebook).exclude(content_hash=current),
        FixSearch.objects.filter(proof__rulebook=rulebook).exclude(proof__content_hash=current),
        Proof.objects.filter(rulebook=rulebook, review=None).exclude(content_hash=current),
    ]


def stop_outdated_work(instance: Draft, raw: bool, **_: Any) -> None:
    """When a draft is saved, so that no worker goes on with what nobody will see."""
    if raw or not Job.objects.filter(rulebook=instance.rulebook_id, state__in=ACTIVE).exists():
        return
    for rows in _outdated(instance):
        for row in rows.filter(job__state__in=ACTIVE).select_related("job"):
            cancel(job=row.job)
            row.delete()


def prune_outdated_work() -> None:
    old = {"job__created_at__lt": timezone.now() - _KEPT_FOR}
    rulebooks = {
        *CaseSearch.objects.filter(**old).values_list("incident__rulebook", flat=True),
        *FixSearch.objects.filter(**old).values_list("proof__rulebook", flat=True),
        *Proof.objects.filter(review=None, **old).values_list("rulebook", flat=True),
    }
    for rulebook in Rulebook.objects.filter(pk__in=rulebooks).select_related("draft"):
        if any(rows.filter(**old).exists() for rows in _outdated(rulebook.draft)):
            with transaction.atomic():
                for rows in _outdated(rulebook.locked().draft):
                    delete_some(rows.filter(**old))
