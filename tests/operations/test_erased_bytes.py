"""Erased text leaves SQLite's files, which only a process with a database on disk can show."""

import os
import re
import subprocess
import sys

import pytest

pytestmark = pytest.mark.slow

ON_DISK = """
import sys, django
django.setup()
from django.conf import settings
from django.core.management import call_command
call_command("migrate", verbosity=0)
from guardapp.archive.actions import erase_case, set_retention, withdraw_import
from tests.app.clinic import Clinic, finish_jobs
from tests.app.test_erasure import COPIES, FILE, holds

def report():
    files = [path for path in settings.DATA_FOLDER.rglob("*") if path.is_file()]
    print(sorted(path.name for path in files if holds(path.read_bytes())))

clinic = Clinic()
withdraw_import(actor=clinic.author, source=clinic.load(FILE))
for text in (FILE, *COPIES.values()):
    clinic.load(text)
clinic.upload(FILE)
report()
erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.get(position=2))
report()
clinic.load("message,date\\n" + "Old words of Quillfeather. " * 500 + ",2001-01-01\\n")
report()
set_retention(actor=clinic.administrator, rulebook=clinic.rulebook, days=30)
finish_jobs()
report()

# The index holds hashes, so it is known by pieces of what its tables held.
from django.db import connection
from guardapp.archive.models import SieveRow
from guardapp.archive.text_index.building import request_due_text_indexes
from guardapp.archive.text_index.parts import STRETCH

def report_pieces():
    on_disk = b"".join(path.read_bytes() for path in settings.DATA_FOLDER.glob("guardapp.sqlite3*"))
    print([piece in on_disk for piece in pieces].count(True), "of", len(pieces))

large = clinic.another()
large.load("message\\n" + "".join(f"Case {n ** 4:x}\\n" for n in range(STRETCH)))
request_due_text_indexes()
finish_jobs()
pages = connection.cursor().execute(
    f"SELECT block FROM archive_terms_{large.pk}_from_0_data WHERE length(block) > 500"
)
pieces = [page[-100:-68] for (page,) in pages.fetchall()]
sieve = SieveRow.objects.values_list("cases", flat=True)[:40]
pieces += [row for row in sieve if row.count(0) < len(row) - 8]
report_pieces()
erase_case(actor=clinic.administrator, case=large.rulebook.cases.get(position=2))
report_pieces()
"""


def test_sqlites_file_and_log_hold_no_erased_byte_while_the_database_is_open(tmp_path):
    environment = os.environ | {
        "GUARDAPP_DATA": str(tmp_path),
        "DJANGO_SETTINGS_MODULE": "guardapp.settings",
    }
    result = subprocess.run(
        [sys.executable, "-c", ON_DISK], env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stderr
    before, erased, imported, expired = (
        line for line in result.stdout.splitlines() if line.startswith("[")
    )
    assert "guardapp.sqlite3-wal" in before
    assert erased == "[]"
    assert "guardapp.sqlite3-wal" in imported
    assert expired == "[]"
    (indexed, pieces), (left, _) = re.findall(r"(?m)^(\d+) of (\d+)$", result.stdout)
    assert int(indexed) == int(pieces) > 40
    assert left == "0"
