"""Archiving calls while nothing is signed. No fact is read, and nothing is decided."""

from dataclasses import replace

from django.db import transaction

from guardapp.archive.cases import lock_archive
from guardapp.archive.erased import append_without_erased
from guardapp.authoring.models import Revision
from guardapp.gateway.retries import request_of
from guardapp.trials.models import CollectedCase, running_stretches
from rulebase.formats.cases import CaseRow


def collector_of(rulebook: int) -> Revision | None:
    """The newest revision whose trial is running. With none, nothing may be collected."""
    stretch = running_stretches(rulebook).last()
    return stretch.revision if stretch else None


@transaction.atomic
def collect(
    revision: Revision, row: CaseRow, call: str = "", was_refused: bool = False
) -> CollectedCase:
    """Stores the case once, and knows a retry as a decided call does.

    `call` tells apart calls with no id.
    """
    rulebook = revision.rulebook_id
    archive = lock_archive(rulebook)
    request = request_of(rulebook, row, call)
    first = CollectedCase.objects.filter(request_key=request.key).order_by("pk").last()
    if first and request.repeats(first.position, first.created_at):
        request.require_same_content(first.digest)
        return first
    new = CollectedCase(
        rulebook_id=rulebook,
        revision=revision,
        request_key=request.key,
        digest=request.digest,
        was_refused=was_refused,
    )
    dated = replace(row, occurred_at=row.occurred_at or new.created_at)
    (new.position,) = append_without_erased(
        archive, None, [(dated, request.identity, request.digest)]
    )
    new.save()
    return new
