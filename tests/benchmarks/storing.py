"""Import, the whole replay job and the pages, with a million cases in PostgreSQL.

Then ten times as many cases, as segments. The targets are for the full size.
"""

import argparse
import subprocess
import sys
import threading
import time
from contextlib import contextmanager

import numpy as np

from rulebase.formats.rulebooks import from_data
from tests.benchmarks import synthetic
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import clinic_on_postgresql, clinic_on_sqlite, write_cases

# A process of its own, so that its peak memory is the job's. Linux carries getrusage's peak over
# from the parent.
RUN_ONE_JOB = """
import re, sys, time, django
django.setup()
from guardapp.jobs.broker import prepare_broker
from guardapp.jobs.handlers import handler_named
from guardapp.jobs.models import Job
from guardapp.jobs.running import run_job
handler_named(Job.objects.get(pk=sys.argv[1]).handler)
prepare_broker()  # A worker has reached its broker before it takes a job.
started = time.perf_counter()
run_job(int(sys.argv[1]))
seconds = time.perf_counter() - started
peak = int(re.search(r"VmHWM:\\s+(\\d+)", open("/proc/self/status").read())[1])
print(seconds, peak / 1024)
assert Job.objects.get(pk=sys.argv[1]).state == "done"
"""


def in_a_worker(job):
    printed = subprocess.run(
        [sys.executable, "-c", RUN_ONE_JOB, str(job.pk)], stdout=subprocess.PIPE, check=True
    ).stdout
    return tuple(map(float, printed.split()))


@contextmanager
def waits_for_the_lock(rulebook):
    """Takes the archive's lock five times a second, as a live call would."""
    from django.db import connection, transaction

    from guardapp.archive.cases import lock_archive

    waits = []
    stopped = threading.Event()

    def call():
        connection.ensure_connection()
        while not stopped.wait(0.2):
            started = time.perf_counter()
            with transaction.atomic():
                lock_archive(rulebook)
                waits.append(time.perf_counter() - started)
                transaction.set_rollback(True)
        connection.close()

    caller = threading.Thread(target=call)
    caller.start()
    try:
        yield waits
    finally:
        stopped.set()
        caller.join()


def time_imports(clinic, folder, rules, spans, target):
    from guardapp.archive.actions import start_import, upload
    from guardapp.archive.importing import first_rows, guessed_mapping

    for start, stop in spans:
        write_cases(path := folder / "cases.csv", rules, start, stop)
        with path.open("rb") as file:
            source = upload(
                actor=clinic.author, rulebook=clinic.rulebook, file=file, name=path.name
            )
        mapping = guessed_mapping(source, first_rows(source)[0])
        job = start_import(actor=clinic.author, source=source, mapping=mapping, answers={})
        with waits_for_the_lock(clinic.pk) as waits:
            seconds, megabytes = in_a_worker(job)
        rate = (stop - start) / seconds
        report(
            f"Import of {stop - start:,} rows of {8 + len(rules.facts)} columns",
            f"{rate:,.0f}/s, {megabytes:.0f} MB",
            f"{target:,}/s" if target else "",
            rate >= target if target else None,
        )
        usual, worst = np.percentile(waits, [95, 100]) * 1000
        report("  a live call's wait meanwhile: p95, longest", f"{usual:.0f}, {worst:.0f} ms")


def time_both_widths(clinic, folder, rules, cases, targets):
    """The wide file comes in two sizes, to show that memory does not grow with it."""
    narrow, wide = targets
    tenth = cases // 10
    clinic.go_live(rules)
    time_imports(clinic.another(), folder, from_data({}), [(0, tenth)], narrow)
    time_imports(clinic, folder, rules, [(0, tenth), (tenth, cases)], wide)


def time_what_follows_an_import(clinic):
    from guardapp.archive.work import INDEX
    from guardapp.jobs.actions import latest
    from tests.app.clinic import finish_jobs

    seconds, megabytes = in_a_worker(latest(INDEX, clinic.pk))
    label = "Building the columns of 60 facts from rows, once"
    report(label, f"{seconds:.0f} s, {megabytes:.0f} MB", "60 s", seconds <= 60)
    seconds, _ = best_of(1, finish_jobs)
    report("The other jobs that the imports left, chiefly the text index", f"{seconds:.0f} s")


def time_page(clinic, label, url, limit=0.3):
    from django.db import connection
    from django.test.utils import CaptureQueriesContext

    client = clinic.client()
    client.get("/")
    with CaptureQueriesContext(connection) as queries:
        assert client.get(url).status_code == 200
    count, (seconds, _) = len(queries), best_of(3, lambda: client.get(url))
    report(
        f"  {label}",
        f"{seconds * 1000:.0f} ms, {count} queries",
        f"under {limit * 1000:.0f} ms",
        seconds < limit,
    )


def time_pages(clinic, review, cases):
    number, replay = review.revision.number, review.replay_id
    pages = {
        "case list": clinic.url("cases"),
        "by outcome": clinic.url("cases", outcome="block"),
        "by check, attribute and date": clinic.url(
            "cases", check="c3", attribute="site\x1fsite 3", since="2024-06-01"
        ),
        "by a common phrase": clinic.url("cases", q="about 12 days"),
        "by a phrase that no case has": clinic.url("cases", q="zebra"),
        "one cell of the outcome table": clinic.url(
            "cases", replay=replay, was="block", now="allow"
        ),
        "a case": clinic.url("case", cases // 2),
        "review": clinic.url("revision", number),
        "replay": clinic.url("replay", number),
    }
    for label, url in pages.items():
        time_page(clinic, label, url)


def grow_tenfold(rulebook, cases):
    """Copies the sealed segments' columns; a replay never reads the rows."""
    from django.db import connection

    from guardapp.archive.models import Archive, Segment
    from guardapp.archive.segments import SEGMENT_SIZE

    whole = list(rulebook.segments.filter(size=SEGMENT_SIZE).order_by("start"))
    count = -(-10 * cases // SEGMENT_SIZE)
    for index in range(len(whole), count):
        model = whole[index % len(whole)]
        copy = Segment.objects.create(
            rulebook=rulebook,
            start=index * SEGMENT_SIZE,
            size=SEGMENT_SIZE,
            digest=model.digest,
            attributes=model.attributes,
        )
        with connection.cursor() as cursor:
            columns = (
                "SELECT %s, key, data FROM archive_blob WHERE segment_id = %s AND key NOT LIKE "
                "'outcome%%'"
            )
            cursor.execute(
                f"INSERT INTO archive_blob (segment_id, key, data) {columns}", [copy.pk, model.pk]
            )
    Archive.objects.filter(rulebook=rulebook).update(size=count * SEGMENT_SIZE)


def options():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", type=int, default=1_000_000, help="a multiple of 100,000")
    parser.add_argument("--imports-only", action="store_true")
    parser.add_argument("--sqlite", action="store_true", help="only the imports, on SQLite")
    given = parser.parse_args()
    if given.cases <= 0 or given.cases % 100_000:
        parser.error("--cases must be a multiple of 100,000")
    return given


def main():
    given = options()
    old, new = (rules.replace(guarantees=[]) for rules in synthetic.two_revisions())
    if given.sqlite:
        with clinic_on_sqlite() as (clinic, folder):
            time_both_widths(clinic, folder, old, given.cases, (None, None))
        return
    with clinic_on_postgresql() as (clinic, folder):
        from django.db import connection

        from tests.app.clinic import finish_jobs

        time_both_widths(clinic, folder, old, given.cases, (20_000, 10_000))
        if given.imports_only:
            return
        time_what_follows_an_import(clinic)
        connection.cursor().execute("VACUUM ANALYZE")

        review = clinic.submit(new, finish=False)
        seconds, megabytes = in_a_worker(review.replay.job)
        report(
            f"The whole replay job, {given.cases:,} cases",
            f"{seconds:.2f} s, {megabytes:.0f} MB",
            "under 1 s",
            seconds < 1,
        )
        finish_jobs()
        time_pages(clinic, review, given.cases)

        grow_tenfold(clinic.rulebook, given.cases)
        review = clinic.submit(new.replace(name="Tenfold"), finish=False)
        seconds, megabytes = in_a_worker(review.replay.job)
        review.replay.refresh_from_db()
        label = f"The whole replay job, {sum(review.replay.report['moves']):,} cases"
        report(
            label,
            f"{seconds:.1f} s, {megabytes:.0f} MB",
            "under 10 s, 1 GB",
            seconds < 10 and megabytes < 1024,
        )
        finish_jobs()

        large = clinic.another()
        review = large.submit(from_data(synthetic.rulebook_data(300, 1000)), finish=False)
        seconds, megabytes = in_a_worker(review.proof.job)
        report(
            "The whole proof job, 300 facts, 1,000 checks", f"{seconds:.0f} s, {megabytes:.0f} MB"
        )
        finish_jobs()
        time_page(large, "its review page", large.url("revision", 2), 1)
        time_page(large, "its findings", large.url("revision_findings", 2), 1)


if __name__ == "__main__":
    main()
