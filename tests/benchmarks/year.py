"""A year of use at one and ten times the size: `python -m tests.benchmarks.year`.

Storage must grow no faster than the cases, and a page's queries must stay fixed.
Give a number of decisions to make the smaller year another size than 2,000.
"""

import multiprocessing
import os
import sys
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial

import django
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from tests.benchmarks.measure import best_of
from tests.receivers import MailServer, Receiver

DECISIONS = 2_000
REVISIONS = 5
TIMES = 10
DAYS = 365
TURNS_OF_THE_CHORES = 100
# Ids and dates get longer, and what the last month happened to hold varies.
MOST_GROWTH = TIMES * 1.25
SMALLEST_TABLE_JUDGED = 20_000  # bytes, at the larger size
# Some queries are made only if there is something to ask about, such as a listed case's reports.
# One for each rollback, the rarest habit, would add nine.
SPARE_QUERIES = 2
LONGEST_PAGE_SECONDS = 1
# It begins at 4,096 cases, so the smaller year has none to compare.
TEXT_INDEX = ("archive_terms_", "archive_sieverow")
FILES = "files in the data folder"
METRICS_TOKEN = "a token that is long enough to be accepted"
# The bytes of rows and index entries, since whole pages would hide a small table's growth.
_BYTES_BY_TABLE = """
    SELECT tbl_name, SUM(payload) FROM dbstat JOIN sqlite_master USING (name) GROUP BY tbl_name
"""


@dataclass
class Measured:
    seconds: float
    database_bytes: int
    bytes_by_table: dict[str, int]
    pages: dict[str, tuple[int, float]]  # queries and seconds


def live_and_measure(decisions, revisions):
    """For a process of its own, which gets a new data folder and SQLite database."""
    started = time.perf_counter()
    mail = MailServer()
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    settings.ALLOWED_HOSTS = ["testserver"]
    settings.METRICS_TOKEN = METRICS_TOKEN
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST = "127.0.0.1"
    settings.EMAIL_PORT = mail.port
    settings.EMAIL_USE_TLS = False
    call_command("migrate", verbosity=0)
    from tests.app.clinic import Clinic
    from tests.app.year import Clock, Year

    with Receiver() as receiver, mail.running(), pytest.MonkeyPatch.context() as monkeypatch:
        clock = Clock(monkeypatch, days_ago=DAYS)
        year = Year(
            Clinic(),
            clock,
            receiver,
            calls_a_spell=decisions // revisions,
            steps_a_spell=TURNS_OF_THE_CHORES // revisions,
            days_a_step=DAYS / TURNS_OF_THE_CHORES,
        )
        for _ in range(revisions):
            year.live_a_spell()
        database_bytes, bytes_by_table = storage()
        pages = dict(pages_of(year))
    return Measured(time.perf_counter() - started, database_bytes, bytes_by_table, pages)


def storage():
    with connection.cursor() as cursor:
        by_table = dict(cursor.execute(_BYTES_BY_TABLE).fetchall())
        pages = cursor.execute("PRAGMA page_count").fetchone()[0]
        page_size = cursor.execute("PRAGMA page_size").fetchone()[0]
    files = [path for path in settings.DATA_FOLDER.rglob("*") if path.is_file()]
    by_table[FILES] = sum(path.stat().st_size for path in files if ".sqlite" not in path.name)
    return pages * page_size, by_table


def pages_of(year):
    from tests.app.visiting import addresses, open_page, statements, visitor_to

    client = year.clinic.client(visitor_to(year.clinic))
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {METRICS_TOKEN}"
    for name, address in addresses(year, year.leave_work_in_hand()).items():
        if open_page(client, address):
            with statements() as counts:
                seconds, _ = best_of(1, partial(open_page, client, address))
            yield name, (counts.total(), seconds)


def print_storage(small, large):
    """Returns the tables that outgrew the cases."""
    print(f"\n{'Bytes by table':<36} {'1x':>12} {'10x':>12} {'ratio':>7}  at most {MOST_GROWTH}")
    rows = {"the database file": (small.database_bytes, large.database_bytes)}
    of_the_index = 0
    for table, after in Counter(large.bytes_by_table).most_common():
        if table.startswith(TEXT_INDEX):
            of_the_index += after
        elif after >= SMALLEST_TABLE_JUDGED:
            rows[table] = small.bytes_by_table[table], after
    missed = []
    for table, (before, after) in rows.items():
        ratio = after / max(before, 1)
        is_met = ratio <= MOST_GROWTH
        print(f"{table:<36} {before:>12,} {after:>12,} {ratio:>7.1f}  {verdict(is_met)}")
        if not is_met:
            missed.append(table)
    print(f"{'the text index':<36} {'':>12} {of_the_index:>12,}")
    return missed


def print_pages(small, large):
    """Returns the pages that made more queries, or were slow."""
    target = f"at most {SPARE_QUERIES} more, and {LONGEST_PAGE_SECONDS} s"
    print(f"\n{'Page':<28} {'queries':>8} {'at 10x':>7} {'ms':>7} {'at 10x':>7}  {target}")
    missed = []
    for name in sorted(small.pages.keys() & large.pages.keys()):
        queries, seconds = small.pages[name]
        more_queries, more_seconds = large.pages[name]
        is_met = more_queries <= queries + SPARE_QUERIES and more_seconds <= LONGEST_PAGE_SECONDS
        times = f"{seconds * 1000:>7.0f} {more_seconds * 1000:>7.0f}"
        print(f"{name:<28} {queries:>8} {more_queries:>7} {times}  {verdict(is_met)}")
        if not is_met:
            missed.append(name)
    return missed


def verdict(is_met):
    return "met" if is_met else "MISSED"


def main():
    decisions = int(sys.argv[1]) if sys.argv[1:] else DECISIONS
    measured = []
    for times in (1, TIMES):
        size = decisions * times, REVISIONS * times
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
            measured.append(process.submit(live_and_measure, *size).result())
        seconds = measured[-1].seconds
        print(f"{size[0]:,} decisions and {size[1]} revisions took {seconds:.0f} s", flush=True)
    tables = print_storage(*measured)
    pages = print_pages(*measured)
    print(f"\nTables that outgrew the cases: {', '.join(tables) or 'none'}")
    print(f"Pages that missed: {', '.join(pages) or 'none'}")


if __name__ == "__main__":
    main()
