"""A slow model or pattern costs a call its deadline and no more, and the pages say why."""

import threading
import time

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from extraction.facts import ReaderSettings, reader_for
from extraction.facts.deadlines import AbandonedError, reading_until
from guardapp import waiting
from guardapp.pages.policies import opening
from tests.app.clinic import words
from tests.app.test_gateway import Caller
from tests.extraction.mock_chat import Response, serving
from tests.extraction.mock_contexts import with_context
from tests.extraction.mock_reading import finding_words, texts_in
from tests.extraction.parts import yes_no

RULES = """
facts:
  pain: {means: The patient has chest pain., read: {pattern: chest pain, in: message}}
  rash: {means: The patient has a rash., read: {model: message}}
checks:
  - {id: pain, text: Chest pain, trigger: pain, outcome: escalate, critical: true}
  - {id: rash, text: A rash, trigger: rash, outcome: escalate}
"""
RUNAWAY = RULES.replace("model: message", "pattern: '(a|aa)+$', in: message, timeout_seconds: 60")


@pytest.fixture
def gate(endpoint, reader_requests):
    """A message that starts with "Slow" is read only once this is set."""
    opened = threading.Event()

    def answer(request):
        if texts_in(request)["message"].startswith("Slow"):
            opened.wait(60)
        return finding_words()(request)

    endpoint.script = [answer]
    yield opened
    opened.set()


def test_the_reader_drops_a_call_that_nobody_waits_for(
    clinic, endpoint, gate, settings, monkeypatch
):
    monkeypatch.setenv("GUARDAPP_CHAT_LIVE_CONCURRENCY", "1")
    clinic.go_live(RULES)
    caller = Caller(clinic)
    assert caller.decide({"message": "Good morning"})["deliver"]
    settings.READER_SECONDS = 0.3
    assert caller.decide({"message": "Slow"})["evidence"]["rash"]["why"] == "late"
    settings.READER_SECONDS = 20
    # The gate is still shut, so this has the rulebook's one place only if the first was dropped.
    assert caller.decide({"message": "Hello"})["deliver"]


def test_a_chat_endpoint_is_not_asked_again_after_the_deadline():
    def read(server, seconds):
        settings = ReaderSettings(chat_url=server.url, chat_model="ward", chat_retries=3)
        reader = reader_for(yes_no(), settings)
        reader.warm()
        with reading_until(time.monotonic() + seconds):
            return reader.read(yes_no(), [{"message": "Hello"}])

    with serving(Response(delay=60)) as server:
        with pytest.raises(AbandonedError):
            read(server, 0.3)
        assert len(server.requests) <= 1
    with serving(Response(status=429, headers={"Retry-After": "60"})) as server:
        assert read(server, 30)[0].failed
        assert len(server.requests) == 1


def test_a_runaway_pattern_ends_with_the_call_and_other_patterns_are_still_read(
    clinic, settings, monkeypatch
):
    monkeypatch.setattr(waiting, "_LEAST_SEARCH_SECONDS", 0.1)
    clinic.go_live(RUNAWAY)
    settings.READER_SECONDS = 0
    answer = Caller(clinic).decide({"message": f"I have chest pain {'a' * 80}!"})
    assert answer["urgent"]
    assert answer["evidence"]["rash"]["why"] == "slow_search"
    assert "the search did not finish in time" in clinic.page("queue")
    assert "The search did not finish in time" in clinic.page("case", 1)


def test_a_cut_prompt_and_a_dead_reader_are_named(clinic, endpoint, reader_requests, settings):
    clinic.go_live(RULES)
    caller = Caller(clinic)
    endpoint.script = [with_context(512)]
    answer = caller.decide({"message": "A rash. " + "All else is well. " * 200})
    assert answer["outcome"] == "escalate"
    assert answer["evidence"]["rash"]["why"] == "too_long"
    assert "longer than the model is set to take" in clinic.page("case", 1)
    settings.READER_URL = ""
    assert caller.decide({"message": "Hello"})["evidence"]["rash"]["why"] == "unavailable"


def test_a_policy_file_is_refused_while_too_many_are_being_opened(clinic):
    def upload():
        file = SimpleUploadedFile("doses.md", b"Block any reply that gives a dose.")
        return words(clinic.post("policies", file=file))

    with opening._OPENING.taken_by(clinic.pk), opening._OPENING.taken_by(clinic.pk):
        assert "Other policy files are being opened" in upload()
    assert not clinic.rulebook.policies.exists()
    upload()
    assert clinic.rulebook.policies.exists()
