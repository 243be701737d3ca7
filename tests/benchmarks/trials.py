"""Whether a running trial slows live answers, and how quickly it works through its cases.

The server is real, with its workers and scheduler. Runs with and without a trial take turns, so
that whatever else the machine is doing falls on both. Give `sqlite` or `postgresql`, and
then the calls a second if not 50.
"""

import json
import os
import sys
from statistics import median, quantiles

from tests import services
from tests.benchmarks import synthetic
from tests.benchmarks.gateway import key_for
from tests.benchmarks.load import offer
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import MESSAGE, REPLY, cells_of, clinic_on_postgresql, clinic_on_sqlite

SECONDS, TURNS = 20, 3


def bodies_for(rules, rate, run):
    rows = zip(*cells_of(rules, rate * SECONDS, run).values(), strict=True)
    texts = {"message": MESSAGE, "reply": REPLY}
    return [
        json.dumps(
            {"id": f"{run}-{number}", **texts, "facts": dict(zip(rules.facts, row, strict=True))}
        ).encode()
        for number, row in enumerate(rows)
    ]


def time_answers(clinic, revision, url, rate):
    from guardapp.shadowing.actions import start_trial, stop_trial
    from guardapp.trials.summary import summary_of

    key = key_for(clinic)
    live = clinic.rulebook.live
    offer(url, key, bodies_for(live.rules, rate, 0)[: 4 * rate], rate)
    waits = {"no trial": [], "a trial": []}
    for turn in range(TURNS):
        waits["no trial"] += offer(url, key, bodies_for(live.rules, rate, 2 * turn + 1), rate)
        start_trial(actor=clinic.author, revision=revision)
        waits["a trial"] += offer(url, key, bodies_for(live.rules, rate, 2 * turn + 2), rate)
        stop_trial(actor=clinic.author, revision=revision)
        services.wait_for(lambda: not summary_of(revision, live).waiting, "the trial")
    assert summary_of(revision, live).cases == len(waits["a trial"])
    for name, seconds in waits.items():
        cuts = quantiles(seconds, n=100)
        report(
            f"Gateway at {rate} calls a second with {name}: median, p95, p99",
            f"{median(seconds) * 1000:.1f}, {cuts[94] * 1000:.1f}, {cuts[98] * 1000:.1f} ms",
        )


def time_trying(clinic, revision):
    """The same cases again, with nothing else running."""
    from django.db.models import Min

    from guardapp.shadowing.work import request_due_tries
    from guardapp.trials.summary import summary_of
    from tests.app.clinic import finish_jobs

    finish_jobs()
    tried = revision.tried_cases.all()
    for stretch in revision.stretches.all():
        own = tried.filter(case__received_at__gte=stretch.started_at)
        stretch.next_position = own.aggregate(first=Min("case__position"))["first"]
        stretch.save()
    tried.delete()
    request_due_tries()
    seconds, _ = best_of(1, finish_jobs)
    report("Cases that one worker tries a second", f"{tried.count() / seconds:,.0f}")
    seconds, summary = best_of(3, lambda: summary_of(revision, clinic.rulebook.live))
    report(f"Counting a trial of {summary.cases:,} cases", f"{seconds * 1000:.0f} ms")


def main(database="postgresql", rate="50"):
    opened = {"sqlite": clinic_on_sqlite, "postgresql": clinic_on_postgresql}[database]
    with opened() as (clinic, folder):
        live, tried = (each.replace(guarantees=[]) for each in synthetic.two_revisions())
        clinic.go_live(live)
        revision = clinic.submit(tried).revision
        settings = {"DATABASE_URL": os.environ["DATABASE_URL"]} if database == "postgresql" else {}
        with services.guardapp("serve", folder, **settings) as installation:
            time_answers(clinic, revision, installation.url, int(rate))
        time_trying(clinic, revision)


if __name__ == "__main__":
    main(*sys.argv[1:])
