"""A clinic whose model facts are read by a mock chat endpoint, through a real reader server."""

import threading

import pytest
from waitress import create_server

from guardapp.archive import live_reader
from tests.extraction.mock_chat import saying, serving
from tests.extraction.mock_reading import finding_words, texts_in

RULES = """
facts:
  cough: {means: The patient has a cough., read: {model: message}}
  rash: {means: The patient has a rash., read: {model: message}}
  rest: {means: The reply advises rest., read: {model: reply}}
checks:
  - {id: rash, text: A rash, trigger: rash, outcome: block}
  - {id: cough, text: A cough, trigger: cough, requires: rest, outcome: flag}
"""


@pytest.fixture
def endpoint(monkeypatch):
    """It answers nonsense about any text that holds a word of `endpoint.fails_on`."""

    def answer(request):
        if any(word in str(texts_in(request)) for word in server.fails_on):
            return saying("I would rather not say.")
        return finding_words(server.instead)(request)

    with serving(answer) as server:
        server.fails_on = set()
        server.instead = {}
        monkeypatch.setenv("GUARDAPP_CHAT_URL", server.url)
        monkeypatch.setenv("GUARDAPP_CHAT_MODEL", "ward")
        monkeypatch.setenv("GUARDAPP_CHAT_RETRIES", "0")
        yield server


@pytest.fixture
def reader_requests(settings):
    """Starts the reader, and gives a list that grows by one for each request to it."""
    requests = []

    def counting(environ, start_response):
        requests.append(environ["PATH_INFO"])
        return live_reader.application(environ, start_response)

    server = create_server(counting, host="127.0.0.1", port=0, threads=8)
    threading.Thread(target=server.run, daemon=True).start()
    settings.READER_URL = f"http://127.0.0.1:{server.effective_port}"
    return requests
