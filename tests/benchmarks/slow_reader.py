"""A burst of calls to a slow model, and what everyone else waits meanwhile.

It runs under `guardapp serve` and under gunicorn, on SQLite or, with `--postgresql`, on PostgreSQL.
The model is a mock chat endpoint that answers any number of calls at once, after a fixed delay.
"""

import http.client
import json
import os
import sys
import threading
import uuid
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from dataclasses import replace

from tests import services
from tests.benchmarks.gateway import key_for
from tests.benchmarks.measure import best_of, report
from tests.benchmarks.stored import clinic_on_postgresql, clinic_on_sqlite
from tests.extraction.mock_chat import serving
from tests.extraction.mock_reading import finding_words, texts_in

READER_SECONDS = 20
# Rulebooks that are slow, calls to each, and the seconds that a reading takes.
UNDER_SERVE = [(1, 30, 3), (1, 30, 7), (1, 200, 7)]
UNDER_GUNICORN = [(1, 30, 7), (1, 200, 3), (3, 100, 7)]
PLAIN = """
facts:
  pain: {means: The patient has chest pain., read: {pattern: chest pain, in: message}}
checks:
  - {id: pain, text: Chest pain, trigger: pain, outcome: escalate, critical: true}
"""
BY_MODEL = """
facts:
  pain: {means: The patient has chest pain., read: {pattern: chest pain, in: message}}
  rash: {means: The patient has a rash., read: {model: message}}
checks:
  - {id: pain, text: Chest pain, trigger: pain, outcome: escalate, critical: true}
  - {id: rash, text: A rash, trigger: rash, outcome: escalate}
"""


def after_the_stated_seconds(request):
    seconds = float(texts_in(request)["message"].split()[0])
    return replace(finding_words()(request), delay=seconds)


@contextmanager
def under_serve(folder, variables):
    with services.guardapp("serve", folder, **variables) as installation:
        yield installation.url.removeprefix("http://")


@contextmanager
def under_gunicorn(folder, variables):
    web, reader = services.free_port(), services.free_port()
    environment = services.environment_with(
        GUARDAPP_DATA=str(folder / "data"),
        GUARDAPP_READER_URL=f"http://127.0.0.1:{reader}",
        **variables,
    )
    gunicorn = ["gunicorn", "--config", "python:guardapp.gunicorn", "--bind", f"127.0.0.1:{web}"]
    reading = ["guardapp", "reader", "--port", str(reader)]
    with (
        services.running([sys.executable, "-m", *gunicorn], folder / "web", env=environment),
        services.running([sys.executable, "-m", *reading], folder / "reader", env=environment),
    ):
        services.wait_for(lambda: services.is_listening(web), "gunicorn")
        yield f"127.0.0.1:{web}"


class Hospital:
    """Three rulebooks to slow down, one with a quick model fact, and one with none."""

    def __init__(self, clinic):
        clinics = [clinic, *(clinic.another() for _ in range(4))]
        for each, rules in zip(clinics, [BY_MODEL] * 4 + [PLAIN], strict=True):
            each.go_live(rules)
        *self.slow_keys, self.quick_key, self.plain_key = map(key_for, clinics)
        self.queue = clinic.url("queue")
        self.cookie = f"sessionid={clinic.client().cookies['sessionid'].value}"
        self.address = ""

    def fetch(self, path, body=None, **headers):
        with closing(http.client.HTTPConnection(self.address, timeout=300)) as connection:
            connection.request("POST" if body else "GET", path, body, headers)
            response = connection.getresponse()
            content = response.read()
        assert response.status == 200, (path, response.status)
        return content

    def decide(self, key, seconds=0, saying="I feel well."):
        body = json.dumps({"message": f"{seconds} {uuid.uuid4()} {saying}", "reply": "Rest."})
        headers = {"x-api-key": key, "content-type": "application/json"}
        return json.loads(self.fetch("/api/v1/decide", body, **headers))

    def decide_urgently(self):
        assert self.decide(self.plain_key, saying="I have chest pain.")["urgent"]

    def decide_by_quick_model(self):
        return self.decide(self.quick_key)["deliver"]

    def others(self):
        return {
            "/health": lambda: self.fetch("/health"),
            "the Queue": lambda: self.fetch(self.queue, cookie=self.cookie),
            "another rulebook's urgent decision": self.decide_urgently,
            "another rulebook's quick model fact": self.decide_by_quick_model,
        }

    def warm_up(self):
        services.wait_for(self.decide_by_quick_model, "the reader")
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(self.decide, self.slow_keys * 4))
            list(pool.map(lambda visit: visit(), list(self.others().values()) * 6))


def time_burst(hospital, rulebooks, calls, seconds):
    is_over = threading.Event()

    def slowest(visit):
        waits = []
        while not is_over.wait(0.1):
            wait, result = best_of(1, visit)
            assert result is not False, "the quick model fact went unread"
            waits.append(wait)
        return max(waits)

    keys = hospital.slow_keys[:rulebooks] * calls
    with ThreadPoolExecutor(len(keys) + 4) as pool:
        others = {name: pool.submit(slowest, visit) for name, visit in hospital.others().items()}
        try:
            timed = list(
                pool.map(lambda key: best_of(1, lambda: hospital.decide(key, seconds)), keys)
            )
        finally:
            is_over.set()
    longest = max(wait for wait, _ in timed)
    served = sum(answer["deliver"] for _, answer in timed)
    print(f"{calls} calls at once to each of {rulebooks}, read in {seconds} s")
    report("  Harmless replies that were sent", f"{served} of {len(keys)}")
    limit = READER_SECONDS + 1
    report("  Slowest call", f"{longest:.1f} s", f"under {limit} s", longest < limit)
    for name, waited in others.items():
        wait = waited.result()
        report(f"  Slowest wait for {name}", f"{wait:.2f} s", "under 1 s", wait < 1)


def main():
    stored = clinic_on_postgresql if "--postgresql" in sys.argv else clinic_on_sqlite
    with serving(after_the_stated_seconds) as endpoint:
        variables = {"GUARDAPP_CHAT_URL": endpoint.url, "GUARDAPP_CHAT_MODEL": "mock"}
        os.environ.update(variables)
        with stored() as (clinic, folder):
            if stored is clinic_on_postgresql:
                variables["DATABASE_URL"] = os.environ["DATABASE_URL"]
            hospital = Hospital(clinic)
            for server, bursts in ((under_serve, UNDER_SERVE), (under_gunicorn, UNDER_GUNICORN)):
                print(server.__name__.replace("_", " ").capitalize())
                with server(folder, variables) as hospital.address:
                    hospital.warm_up()
                    for burst in bursts:
                        time_burst(hospital, *burst)


if __name__ == "__main__":
    main()
