"""Calls that wait for a model, on the web threads that `serve` and gunicorn use."""

import time

from django.db import connection

from guardapp import waiting
from guardapp.gateway.models import LiveDecision
from guardapp.lanes import Places
from guardapp.web_threads import WebThreads
from tests.app import chat_clinic, test_slow_readers
from tests.app.clinic import words
from tests.app.test_gateway import Caller
from tests.app.test_slow_readers import RULES
from tests.services import wait_for

endpoint = chat_clinic.endpoint
reader_requests = chat_clinic.reader_requests
gate = test_slow_readers.gate


def in_thread(threads, work, *arguments, **options):
    def then_disconnect():
        try:
            return work(*arguments, **options)
        finally:
            connection.close()

    return threads.submit(then_disconnect)


def test_waiting_calls_hold_no_thread_and_those_past_the_bound_are_decided_at_once(
    clinic, endpoint, gate, monkeypatch, settings
):
    settings.READER_SECONDS = 120  # The gate ends the wait, however slow the machine is.
    monkeypatch.setattr(waiting, "_CALLS", Places(3))
    other = clinic.another()
    clinic.go_live(RULES)
    other.go_live(RULES)
    caller, threads = Caller(clinic), WebThreads(1)

    def by_litellm():
        caller.litellm("request", "c", structured_messages=[{"role": "user", "content": "Slow c"}])
        return caller.litellm("response", "c", texts=["Rest."])

    calls = [in_thread(threads, caller.decide, {"message": f"Slow {each}"}) for each in "ab"]
    proxied = in_thread(threads, by_litellm)
    tried = in_thread(threads, clinic.post, "try", message="Slow rash", reply="Rest.")
    wait_for(lambda: len(endpoint.requests) == 4, "all four to be read at once", 30)

    shed = in_thread(threads, caller.decide, {"message": "I have chest pain."}).result(30)
    assert shed["urgent"]
    assert shed["faulty"] == ["rash"]
    assert shed["evidence"]["rash"]["why"] == "busy"
    assert in_thread(threads, Caller(other).decide, {"message": "Hello"}).result(30)["deliver"]
    assert "the model was too busy" in in_thread(threads, clinic.page, "queue").result(30)
    assert "The model was too busy." in clinic.page("case", 1)

    gate.set()
    assert all(call.result(30)["deliver"] for call in calls)
    assert proxied.result(30) == "NONE"
    assert "A rash" in words(tried.result(30))
    assert LiveDecision.objects.filter(rulebook=clinic.pk).count() == 3


def test_time_spent_waiting_for_a_thread_counts(clinic, gate, reader_requests, settings):
    clinic.go_live(RULES)
    settings.READER_SECONDS = 0.1
    caller, threads = Caller(clinic), WebThreads(1)
    threads.submit(time.sleep, 0.3)
    answer = in_thread(threads, caller.decide, {"message": "Hello"}).result(30)
    assert answer["evidence"]["rash"]["why"] == "late"
    assert reader_requests == []
