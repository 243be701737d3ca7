"""Seeded cases that are added straight to an archive, as live calls are."""

import io
import zipfile

from django.db import transaction
from django.db.models import Sum
from django.db.models.functions import Length

from guardapp.archive.cases import append, keys_of, lock_archive
from guardapp.archive.models import Blob
from guardapp.archive.work import request_index
from guardapp.review.evidence import write_bundle
from rulebase.formats.cases import CaseRow
from tests.app.clinic import finish_jobs


def add_cases(clinic, cells, message="Hello", reply="Rest"):
    """A case for each of `cells`. A text may be a function of the case's position."""
    with transaction.atomic():
        archive = lock_archive(clinic.pk)
        rows = []
        for position, columns in enumerate(cells, archive.size):
            texts = [each(position) if callable(each) else each for each in (message, reply)]
            row = CaseRow(0, f"c{position}", *texts, None, None, columns)
            rows.append((row, *keys_of(clinic.pk, row)))
        append(archive, None, rows)


def build(clinic):
    request_index(clinic.rulebook)
    finish_jobs()


def stored_bytes(clinic):
    blobs = Blob.objects.filter(segment__rulebook=clinic.pk)
    return blobs.aggregate(total=Sum(Length("data")))["total"]


def bundle_of(review):
    file = io.BytesIO()
    write_bundle(review, file)
    with zipfile.ZipFile(file) as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}
