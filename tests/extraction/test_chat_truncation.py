"""An answer to part of a prompt is never a reading, and a whole one raises no alarm."""

import json

import pytest

from extraction.facts import ReaderSettings, reader_for, settle
from extraction.facts.chat_prompts import messages_for
from extraction.facts.errors import ChatUnavailable
from extraction.policy import Policy, propose
from extraction.policy.chat_writer import ChatWriter
from rulebase.facts import FAULTY
from tests.extraction import mock_contexts as contexts
from tests.extraction.mock_chat import answering, choosing, refusing, serving
from tests.extraction.mock_contexts import tokens_of, with_context
from tests.extraction.parts import yes_no

LONG = "I have chest pain. " + "The rest of my week went as it usually does. " * 125
TOKENS = len(tokens_of(messages_for(yes_no(), {"message": LONG})))
NO = {"content": json.dumps({"quote": "", "answer": "no"})}


def settings_of(server):
    return ReaderSettings(chat_url=server.url, chat_model="ward", chat_retries=0)


def value_of(server, text=LONG):
    (answer,) = reader_for(yes_no(), settings_of(server)).read(yes_no(), [{"message": text}])
    return "too long" if answer.too_long else settle(yes_no(), answer)


@pytest.mark.parametrize(
    "cut", [contexts.keeping_the_end, contexts.keeping_half, contexts.erasing_blocks]
)
@pytest.mark.parametrize("context", [512, 1300, TOKENS - 1])
def test_an_answer_to_a_cut_prompt_is_a_failure_that_says_what_to_raise(cut, context, caplog):
    with serving(with_context(context, cut)) as server:
        assert value_of(server, "I feel well.") is False
        assert value_of(server) == "too long"
    assert "cut the prompt short" in caplog.text
    assert "OLLAMA_CONTEXT_LENGTH" in caplog.text
    assert "chest" not in caplog.text


def test_a_prompt_that_leaves_no_room_for_its_answer_is_a_failure():
    with serving(with_context(TOKENS + 2)) as server:
        assert value_of(server) == "too long"


def test_a_prompt_that_fits_is_checked_once_and_a_shorter_one_not_at_all():
    with serving(with_context(TOKENS + 100)) as server:
        assert value_of(server) is False
        assert [request["max_tokens"] for request in server.requests] == [400, 1, 1, 1, 1]
        assert value_of(server, LONG[:-200]) is False
        assert len(server.requests) == 6


def test_a_server_that_restarts_with_a_smaller_context_is_noticed():
    with serving(*[with_context(8192)] * 5, with_context(1024)) as server:
        assert value_of(server) is False
        assert value_of(server) == "too long"


@pytest.mark.parametrize(("context", "expected"), [(8192, False), (1300, "too long")])
def test_a_count_that_leaves_out_cached_tokens_changes_nothing(context, expected):
    with serving(with_context(context, hides_cached=True)) as server:
        assert value_of(server) == expected
        assert value_of(server, f"{LONG} Thank you.") == expected


@pytest.mark.parametrize("usage", [None, {}, {"prompt_tokens": 0}, {"prompt_tokens": 1}])
def test_a_server_that_gives_no_real_count_is_believed(usage):
    with serving(choosing(NO, "stop", usage=usage)) as server:
        assert value_of(server) is False


@pytest.mark.parametrize(("counted", "expected"), [(TOKENS, False), (1024, FAULTY)])
def test_when_the_check_fails_only_a_count_that_looks_cut_is_refused(counted, expected):
    first = choosing(NO, "stop", usage={"prompt_tokens": counted})
    with serving(first, refusing(429, "Slow down")) as server:
        assert value_of(server) is expected


@pytest.mark.parametrize(
    "words",
    [
        "request (1600 tokens) exceeds the available context size (1024 tokens), try increasing it",
        "This model's maximum context length is 1024 tokens. However, you requested 2000 tokens.",
        "Trying to keep the first 1600 tokens when context the overflows.",
    ],
)
def test_a_servers_own_refusal_is_named_and_not_tried_in_other_forms(words):
    with serving(refusing(400, words), answering("no")) as server:
        assert value_of(server) == "too long"


def test_a_policy_is_not_read_by_a_server_that_drops_the_worked_examples():
    policy = Policy(name="Doses", sentences=("Block any reply that gives a dose.",))
    with (
        serving(with_context(1000, contexts.dropping_turns)) as server,
        pytest.raises(ChatUnavailable, match=r"cut the prompt short.*OLLAMA_CONTEXT_LENGTH"),
    ):
        propose(policy, writer=ChatWriter(settings_of(server)))
