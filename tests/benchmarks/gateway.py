"""The gateway under steady load, on a real server whose cores the load shares.

`serving` runs these under `guardapp serve` on PostgreSQL. On its own, this runs the first of them
on SQLite and under gunicorn.
"""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from statistics import median, quantiles

import psutil

from tests import services
from tests.app.gateway_rules import REMEMBERING
from tests.benchmarks import synthetic
from tests.benchmarks.load import offer
from tests.benchmarks.measure import report
from tests.benchmarks.stored import MESSAGE, REPLY, cells_of, clinic_on_postgresql, clinic_on_sqlite

RATE = 200
SECONDS = 60  # The scheduler sweeps every 15.
WARM_UP = 400
P99_MILLISECONDS = 50
CONVERSATIONS = 500
REVISIONS = 200
RULES = synthetic.two_revisions()[0].replace(guarantees=[])


def key_for(clinic):
    from guardapp.gateway.actions import create_key

    return create_key(actor=clinic.administrator, rulebook=clinic.rulebook, name="Benchmark")


def body(name, **fields):
    return json.dumps({"id": str(name), "message": MESSAGE, "reply": REPLY, **fields}).encode()


def facts_for(count):
    rows = zip(*cells_of(RULES, count, 1).values(), strict=True)
    return [dict(zip(RULES.facts, row, strict=True)) for row in rows]


def time_load(what, clinic, url, bodies):
    key = key_for(clinic)
    earlier = clinic.rulebook.decisions.count()
    offer(url, key, bodies[:WARM_UP], RATE / 2)
    psutil.cpu_times_percent()  # The next call gives the shares since this one.
    waits = offer(url, key, bodies[WARM_UP:], RATE)
    shares = psutil.cpu_times_percent()
    assert clinic.rulebook.decisions.count() == earlier + len(bodies)
    p99 = quantiles(waits, n=100)[98] * 1000
    report(
        f"{what}: median, p99, slowest",
        f"{median(waits) * 1000:.0f}, {p99:.0f}, {max(waits) * 1000:.0f} ms",
        f"p99 {P99_MILLISECONDS} ms",
        p99 <= P99_MILLISECONDS,
    )
    stolen = getattr(shares, "steal", 0)  # Only Linux says.
    report("  processor time: idle, taken by the host", f"{shares.idle:.0f}%, {stolen:.1f}%")


def go_live_watched(clinic):
    """Rates are watched only against a replay that had cases."""
    clinic.load()
    clinic.go_live(RULES)


def time_supplied_facts(clinic, url, server, seconds=SECONDS):
    facts = facts_for(WARM_UP + RATE * seconds)
    bodies = [body(number, facts=each) for number, each in enumerate(facts)]
    time_load(f"{RATE} calls a second, {server}", clinic, url, bodies)
    assert clinic.rulebook.watches.get().days.exists(), "the scheduler counted nothing meanwhile"


def time_turns(clinic, url, seconds=SECONDS // 2):
    clinic.go_live(REMEMBERING)
    count = WARM_UP + RATE * seconds
    bodies = [body(n, conversation=f"chat-{n % CONVERSATIONS}") for n in range(count)]
    time_load(f"{RATE} turns a second, with memory", clinic, url, bodies)


def time_facts_that_are_not_live(clinic, url):
    from guardapp.authoring.actions import create_revision

    def draft_with(name):
        clinic.draft(RULES.replace(facts={**RULES.facts, name: {"means": "A new sign is seen."}}))

    def milliseconds(label, extra, status=200):
        bodies = [body(f"{label}-{n}", facts=each | extra) for n, each in enumerate(facts_for(50))]
        return median(offer(url, key, bodies, rate=50, status=status)) * 1000

    clinic.go_live(RULES)
    key = key_for(clinic)
    for number in range(REVISIONS):
        draft_with(f"old_{number}")
        rulebook = clinic.rulebook
        version = rulebook.draft.version
        create_revision(actor=clinic.author, rulebook=rulebook, version=version, reason="A sign")
    draft_with("drafted")

    usual = milliseconds("live", {})
    report(f"A call with live facts alone, at {REVISIONS} revisions: median", f"{usual:.1f} ms")
    for what, name, status in [
        ("a fact that only the draft has", "drafted", 200),
        ("a fact of an old revision", "old_0", 200),
        ("a misspelt fact", "drafetd", 422),
    ]:
        taken = milliseconds(name, {name: True}, status)
        report(f"A call with {what}", f"{taken:.1f} ms", "under twice that", taken < 2 * usual)


@contextmanager
def on_sqlite():
    with clinic_on_sqlite() as (clinic, folder):
        go_live_watched(clinic)
        with services.guardapp("serve", folder) as installation:
            yield clinic, installation.url


@contextmanager
def under_gunicorn():
    """With a scheduler beside it. No job is made, so there are no workers."""
    with clinic_on_postgresql() as (clinic, folder), services.redis() as redis:
        go_live_watched(clinic)
        port = services.free_port()
        environment = os.environ | {"REDIS_URL": redis}
        web = ["gunicorn", "--config", "python:guardapp.gunicorn", "--bind", f"127.0.0.1:{port}"]
        scheduler = ["guardapp", "scheduler"]
        with (
            services.running([sys.executable, "-m", *web], folder / "web", env=environment),
            services.running([sys.executable, "-m", *scheduler], folder / "log", env=environment),
        ):
            services.wait_for(lambda: services.is_listening(port), "gunicorn")
            yield clinic, f"http://127.0.0.1:{port}"


SERVERS = {"sqlite": on_sqlite, "gunicorn": under_gunicorn}


def main(server=None, seconds=SECONDS):
    if server is None:
        # Django takes one database a process.
        for each in SERVERS:
            subprocess.run([sys.executable, "-m", __spec__.name, each], check=True)
        return
    with SERVERS[server]() as (clinic, url):
        time_supplied_facts(clinic, url, server, int(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
