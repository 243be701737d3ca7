"""Under `guardapp serve`: how soon Cancel stops a hard proof, and what waits behind hard proofs."""

import os
import random
import tempfile
import time
from pathlib import Path

import django
import httpx
import psutil

from tests.benchmarks.measure import report
from tests.hard_rules import hard_rules
from tests.receivers import MailServer
from tests.services import free_port, wait_for

CANCELS = 5
HARD_AT_ONCE = (1, 4, 10)
ONE_CHECK = """
facts: {pain: {means: The patient has chest pain.}}
checks: [{id: pain, trigger: pain, outcome: escalate}]
"""


def seconds_until(condition, what):
    started = time.monotonic()
    wait_for(condition, what, seconds=60)
    return time.monotonic() - started


def state_of(job):
    job.refresh_from_db()
    return job.state


def start_proof(clinic, rules):
    from guardapp.review.work import draft_proof

    clinic.draft(rules)
    return draft_proof(clinic.rulebook).job


def has_left_the_worker(site, job):
    """The worker logs this once the job's thread has let go of it."""
    return f'"job": {job.pk}, "handler"' in site.logs()


def time_stopping(site, clinic, what, stop):
    chance = random.Random(0)
    waits = []
    for _ in range(CANCELS):
        other = clinic.another()
        job = start_proof(other, hard_rules())
        wait_for(lambda job=job: state_of(job) == "running", "the proof to start")
        time.sleep(chance.uniform(1, 4))
        stop(other, job)
        waits.append(seconds_until(lambda job=job: has_left_the_worker(site, job), "the worker"))
    longest = max(waits)
    report(f"{what} to a free worker, worst of {CANCELS}", f"{longest:.1f} s", "2 s", longest <= 2)


def press_cancel(clinic, job):
    clinic.post("control_job", job.pk, cancel="")


def edit_the_draft(clinic, job):
    clinic.draft(ONE_CHECK)


def time_waiting(clinic, mail, count):
    from guardapp.jobs.mail import notify

    behind = f"behind {count} hard proofs"
    short = clinic.another()
    job = start_proof(short, ONE_CHECK)
    seconds = seconds_until(lambda: state_of(job) == "done", "the short proof")
    report(f"A one-check proof {behind}", f"{seconds:.1f} s", "5 s", seconds <= 5)

    sent = len(mail.messages)
    notify([clinic.approver], "A revision is waiting", short.pk, "")
    seconds = seconds_until(lambda: len(mail.messages) > sent, "the email")
    report(f"An email {behind}", f"{seconds:.1f} s", "5 s", seconds <= 5)


def time_crowds(server, clinic, mail):
    children = psutil.Process(server.process.pid).children()
    worker = next(child for child in children if "proofs" in child.cmdline())
    hard = []
    for count in HARD_AT_ONCE:
        hard += [start_proof(clinic.another(), hard_rules()) for _ in range(count - len(hard))]
        for job in hard:
            wait_for(lambda job=job: state_of(job) and job.attempt, "a hard proof to have begun")
        time_waiting(clinic, mail, count)
        megabytes = worker.memory_info().rss / 2**20
        report(f"The worker's memory with {count} hard proofs", f"{megabytes:,.0f} MB")


def main():
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    from django.test import override_settings

    from tests.app.clinic import Clinic
    from tests.operations.sites import GUARDAPP, Site

    logging = {"GUARDAPP_LOG_FORMAT": "json", "GUARDAPP_LOG_LEVEL": "info"}
    with (
        tempfile.TemporaryDirectory() as folder,
        MailServer().running() as mail,
        Site(Path(folder), **mail.variables, **logging) as site,
        override_settings(EMAIL_HOST="127.0.0.1", ALLOWED_HOSTS=["testserver"]),
    ):
        site.guardapp("migrate")
        with site.attached():
            clinic = Clinic()
            port = free_port()
            server = site.start(*GUARDAPP, "serve", "--port", str(port), ready="Ctrl-C")
            ready = f"http://127.0.0.1:{port}/ready"
            wait_for(lambda: not httpx.get(ready).json()["problems"], "readiness")
            time_stopping(site, clinic, "From Cancel", press_cancel)
            time_stopping(site, clinic, "From an edit of the draft", edit_the_draft)
            time_crowds(server, clinic, mail)


if __name__ == "__main__":
    main()
