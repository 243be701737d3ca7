"""Searching the archive by its text index, beside the plain scan, on both databases.

The synthetic text has few words, so a second archive is made of sentences from ../shared/data.
"""

import argparse
import csv
import os
import random
import re
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import islice

import django
from django.core.management import call_command
from django.db import connection, transaction

from rulebase.formats.cases import CaseRow
from tests import services
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import MESSAGE, REPLY
from tests.needs import SHARED_DATA

TARGET_SECONDS = 0.3
A_PAGE = 51  # One more than is shown, to tell whether there is a next page.
RARE = "Quillfeather"
SEARCHES = {
    "synthetic": {
        "an absent word": "zebra",
        "an absent phrase of common words": '"worried about plenty"',
        "an absent phrase with a short word": '"be settled"',
        "a word in 10 cases": RARE,
        "an id": "case-1234",
        "a common phrase": '"about 12 days"',
    },
    "real": {
        "an absent word": "zebra",
        "an absent phrase of common words": '"blood pressure today and chest"',
        "an absent pair of common words": '"patient urgent"',
        "an absent phrase with a short word": '"no hospital"',
        "words that are seldom in one case": "warfarin ibuprofen pregnant",
        "a word in 10 cases": RARE,
        "a common phrase": '"chest pain"',
    },
}
REAL_TEXT = {
    "triage/exchanges.csv": ["message", "reply"],
    "medical-safety/exchanges.csv": ["message", "reply"],
    "k-qa/claims.csv": ["message", "reply"],
    "medcalc/numbers.csv": ["message"],
    "negex/sentences.csv": ["sentence"],
}


def synthetic_exchanges(size):
    for n in range(size):
        yield MESSAGE.format(*[n % 97] * 4), REPLY.format(*[n % 89] * 5)


def real_exchanges(size):
    """Sentences drawn at random, about 900 characters a case. No sentence is likelier."""
    distinct = set()
    for name, columns in REAL_TEXT.items():
        with (SHARED_DATA / name).open(newline="", encoding="utf-8") as file:
            for row in csv.DictReader(file):
                for column in columns:
                    distinct.update(re.split(r"(?<=[.?!])\s+", row[column]))
    sentences = sorted(distinct)
    chance = random.Random(0)
    for _ in range(size):
        yield " ".join(chance.choices(sentences, k=3)), " ".join(chance.choices(sentences, k=5))


def store(rulebook, exchanges, size):
    from guardapp.archive.cases import append, lock_archive

    def rows():
        for n, (message, reply) in enumerate(exchanges):
            signed = f"{message} {RARE}" if n % (size // 10) == 7 else message
            yield CaseRow(n, f"case-{n}", signed, reply, None, None, {}), f"{n:032}", f"{n:032}"

    remaining = rows()
    while batch := list(islice(remaining, 5_000)):
        with transaction.atomic():
            append(lock_archive(rulebook), None, batch)


def database_megabytes():
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            cursor.execute("SELECT pg_database_size(current_database())")
        else:
            cursor.execute("SELECT page_count * page_size FROM pragma_page_count, pragma_page_size")
        return cursor.fetchone()[0] / 1e6


def scanned_page(rulebook, text, newest_first):
    from guardapp.archive.search import Search, scan

    found = []
    for matches in scan(rulebook, Search(text), newest_first):
        found += matches.tolist()
        if len(found) >= A_PAGE:
            break
    return found[:A_PAGE]


def time_search(clinic, label, text):
    from guardapp.archive.segments import usable_positions
    from guardapp.archive.selection import containing

    newest_first = usable_positions(clinic.rulebook)[::-1]
    scan_seconds, expected = best_of(1, lambda: scanned_page(clinic.pk, text, newest_first))
    index_seconds, found = best_of(3, lambda: containing(clinic.pk, text, newest_first, A_PAGE))
    assert found.tolist() == expected, text
    client = clinic.client()
    seconds, response = best_of(3, lambda: client.get(clinic.url("cases", q=text)))
    assert len(response.context["rows"]) == min(len(found), A_PAGE - 1), text
    report(
        f"  {label}: scan {scan_seconds * 1000:,.0f} ms, index {index_seconds * 1000:,.0f} ms",
        f"page {seconds * 1000:,.0f} ms",
        f"under {TARGET_SECONDS * 1000:.0f} ms",
        seconds < TARGET_SECONDS,
    )


def time_archive(clinic, kind, exchanges, size):
    from guardapp.archive.text_index.building import request_text_index
    from guardapp.archive.text_index.parts import erase_from_index
    from tests.app.clinic import finish_jobs

    empty = database_megabytes()
    store(clinic.pk, exchanges, size)
    stored = database_megabytes()
    request_text_index(clinic.pk)
    seconds, _ = best_of(1, finish_jobs)
    report(
        f"{connection.display_name}: indexing {size:,} {kind} cases of {stored - empty:,.0f} MB",
        f"{seconds:.0f} s, {database_megabytes() - stored:,.0f} MB",
    )
    for label, text in SEARCHES[kind].items():
        time_search(clinic, label, text)
    case = clinic.rulebook.cases.get(position=0)
    seconds, _ = best_of(1, transaction.atomic(lambda: erase_from_index([case])))
    report("  erasing one case from the index", f"{seconds * 1000:,.0f} ms")


def time_database(database, cases, real_cases):
    with ExitStack() as stack:
        os.environ.update(
            GUARDAPP_DATA=stack.enter_context(tempfile.TemporaryDirectory()),
            GUARDAPP_URL="http://testserver",
            DJANGO_SETTINGS_MODULE="guardapp.settings",
        )
        os.environ.pop("DATABASE_URL", None)
        if database == "postgresql":
            os.environ["DATABASE_URL"] = stack.enter_context(services.postgresql())
        django.setup()
        call_command("migrate", verbosity=0)
        from django.test.utils import setup_test_environment

        from tests.app.clinic import Clinic

        setup_test_environment()  # A response then shows what its page listed.
        clinic = Clinic()
        if cases:
            time_archive(clinic, "synthetic", synthetic_exchanges(cases), cases)
        if real_cases and SHARED_DATA.exists():
            time_archive(clinic.another(), "real", real_exchanges(real_cases), real_cases)
        elif real_cases:
            print("../shared/data is absent, so real text was not searched.")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000, help="of synthetic text")
    parser.add_argument("--real-cases", type=int, default=100_000)
    parser.add_argument("--database", choices=["sqlite", "postgresql"])
    given = parser.parse_args()
    if given.database:
        time_database(given.database, given.cases, given.real_cases)
        return
    for database in ("sqlite", "postgresql"):  # Django has one database a process.
        command = [sys.executable, "-m", __spec__.name, *sys.argv[1:], "--database", database]
        subprocess.run(command, check=True)


if __name__ == "__main__":
    main()
