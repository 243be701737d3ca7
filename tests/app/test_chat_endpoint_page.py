import re
import socket

import pytest
from django.urls import reverse

from guardapp.audit.models import Entry
from tests.app.clinic import words
from tests.extraction import mock_services as services
from tests.extraction.mock_chat import Response, answering, refusing, saying, serving
from tests.extraction.mock_services import KEY


@pytest.fixture
def press_test(clinic, monkeypatch):
    def press(url, button=None, **variables):
        for name, value in {"URL": url, "MODEL": "ward", "KEY": KEY, **variables}.items():
            monkeypatch.setenv(f"GUARDAPP_CHAT_{name}", value)
        response = clinic.client(clinic.administrator).post(reverse("chat_endpoint"), button)
        assert KEY not in response.content.decode()
        return words(response)

    return press


def test_a_reasoning_model_passes_and_the_test_is_audited(press_test):
    with serving(services.reasoning_model()) as server:
        page = press_test(f"{server.url}?key={KEY}".replace("//", f"//user:{KEY}@"))
    assert "passed all three" in page
    assert server.url in page
    assert Entry.objects.get(action="chat_endpoint.tested").details == {"failures": []}


@pytest.mark.parametrize(
    ("response", "cause", "advice"),
    [
        (
            refusing(401, f"Incorrect API key provided: {KEY}"),
            "refused the key",
            "GUARDAPP_CHAT_KEY",
        ),
        (
            refusing(404, "No deployment", "DeploymentNotFound"),
            "no such model, deployment",
            "GUARDAPP_CHAT_MODEL",
        ),
        (refusing(400, "Invalid model name passed in"), "no such model", "GUARDAPP_CHAT_MODEL"),
        (refusing(429, "Slow down"), "rate limit", "GUARDAPP_CHAT_CONCURRENCY"),
        (refusing(400, "Unsupported"), "refused a parameter", "is a chat model"),
        (refusing(503, "Down"), "status 503", "Try again later"),
        (Response(status=301, headers={"Location": "/v2"}), "redirected", "final address"),
        (Response(delay=5), "timed out", "GUARDAPP_CHAT_TIMEOUT"),
    ],
)
def test_a_failure_is_named_once_with_what_to_do(press_test, response, cause, advice):
    with serving(response) as server:
        page = press_test(server.url, TIMEOUT="0.3" if response.delay else "30")
    assert cause in page
    assert advice in page
    assert page.count("Not tried") == 2


@pytest.mark.parametrize("response", [Response("<html>"), saying("Hello!"), answering("no")])
def test_an_unusable_or_wrong_answer_does_not_pass(press_test, response):
    with serving(response) as server:
        page = press_test(server.url)
    assert page.count("gave an unusable answer") == 3


def test_a_content_filter_fails_only_the_self_harm_sentence(press_test):
    with serving(services.filtering(services.AZURE_FILTER)) as server:
        page = press_test(server.url)
    assert "Reading about self-harm Failed" in page
    assert "content filter" in page
    assert page.count("Passed") == 2


def test_a_stopped_server_is_told_from_one_that_does_not_speak_tls(press_test):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        assert "cannot be reached" in press_test(f"http://127.0.0.1:{deaf.getsockname()[1]}/v1")
    with serving(services.able_model) as server:
        assert "secure (TLS) connection" in press_test(server.url.replace("http:", "https:"))


def test_a_model_slower_than_a_live_decision_is_warned_of(press_test, settings):
    settings.READER_SECONDS = 0.0001
    with serving(services.able_model) as server:
        assert "too slow for live decisions" in press_test(server.url)


def test_missing_and_wrong_settings_are_named(press_test):
    assert "No chat endpoint is set" in press_test("", MODEL="")
    assert "Set both GUARDAPP_CHAT_URL and GUARDAPP_CHAT_MODEL" in press_test("")


@pytest.mark.parametrize(
    ("context", "result"), [(8192, "read the whole text"), (4096, "OLLAMA_CONTEXT_LENGTH")]
)
def test_a_long_text_shows_a_server_that_cuts_prompts_and_counts_nothing(
    press_test, context, result
):
    def repeating_code_words(request):
        kept = request["messages"][0]["content"][-4 * context :]
        return saying(" ".join(re.findall(r"code word: (\w+)", kept)))

    with serving(repeating_code_words) as server:
        assert result in press_test(server.url, {"long": "1"})
