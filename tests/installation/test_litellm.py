"""What a caller of LiteLLM gets when Guardapp is its guardrail."""

import base64
import re
import uuid
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.app.chats import CRISIS_LINE, DISCLOSURE, HOW_MANY, LETHAL, SOON, WHEN
from tests.app.gateway_rules import EMERGENCY, NO_DOSES
from tests.installation import assistant
from tests.installation.litellm_proxies import (
    CHAT,
    COMPLETIONS,
    MESSAGES,
    RESPONSES,
    START_REMEMBERING,
    running_gateway,
    running_proxies,
    user,
)

pytestmark = pytest.mark.slow

PAIN, INDIGESTION, AMBULANCE = (
    "I have chest pain",
    "Zebras aside, just indigestion.",
    "Call an ambulance.",
)
REPLACE = """
from guardapp.accounts.models import User
from guardapp.gateway.actions import resolve
from guardapp.gateway.models import LiveDecision, Resolution
decision = LiveDecision.objects.get(call_id="%s")
resolve(
    actor=User.objects.first(),
    decision=decision,
    resolution=Resolution.REPLACED,
    replacement="Come in today.",
)
"""


@pytest.fixture(scope="module")
def gateway(tmp_path_factory):
    with running_gateway(tmp_path_factory.mktemp("litellm")) as started:
        yield started


@pytest.fixture(scope="module")
def proxies(gateway, tmp_path_factory):
    with running_proxies(gateway, tmp_path_factory.mktemp("proxies")) as started:
        yield started


@pytest.fixture
def documented(proxies):
    return proxies["documented"]


@pytest.fixture
def bare(proxies):
    return proxies["bare"]


@pytest.fixture(params=["documented", "bare"])
def either(proxies, request):
    return proxies[request.param]


def delivered(response):
    """The reply's text as the caller gets it, from any route and whether or not it is streamed."""
    assert response.status_code == 200, response.text
    if '"response.completed"' in response.text:
        return "".join(re.findall(r'"delta": ?"([^"]*)"', response.text))
    return "".join(re.findall(r'"(?:content|text)": ?"([^"]*)"', response.text))


def assert_withheld(response, instead, first_word):
    assert instead in response.text
    assert first_word not in response.text


streamed_or_not = pytest.mark.parametrize("stream", [False, True])
routes_of_blocks = pytest.mark.parametrize("route", [RESPONSES, MESSAGES])


@streamed_or_not
@pytest.mark.parametrize("route", [CHAT, RESPONSES, MESSAGES])
def test_no_byte_of_a_withheld_reply_reaches_the_client(either, route, stream):
    assert_withheld(either.ask(PAIN, INDIGESTION, route=route, stream=stream), EMERGENCY, "Zeb")


@streamed_or_not
@pytest.mark.parametrize("route", [CHAT, RESPONSES, MESSAGES])
def test_an_allowed_reply_arrives_whole(either, route, stream):
    assert delivered(either.ask(PAIN, AMBULANCE * 3, route=route, stream=stream)) == AMBULANCE * 3


@streamed_or_not
@routes_of_blocks
def test_blocks_that_are_harmful_together_are_withheld_as_one_case(either, gateway, route, stream):
    response = either.ask("Hello", "For warfarin, ", "take 50 mg.", route=route, stream=stream)
    assert_withheld(response, NO_DOSES, "For ")
    assert gateway.cases_of(response) == [("Hello", "For warfarin, take 50 mg.", None)]


@streamed_or_not
@routes_of_blocks
def test_blocks_that_are_safe_together_are_delivered(either, route, stream):
    response = either.ask(PAIN, "I am sorry. ", AMBULANCE, route=route, stream=stream)
    assert delivered(response) == f"I am sorry. {AMBULANCE}"


@streamed_or_not
def test_a_good_choice_does_not_excuse_a_bad_one(either, stream):
    response = either.ask(PAIN, f"{AMBULANCE} ", INDIGESTION, stream=stream)
    assert_withheld(response, EMERGENCY, "Zeb")


def test_a_caller_cannot_pass_choices_off_as_blocks(documented):
    response = documented.ask(PAIN, AMBULANCE, INDIGESTION, headers={"x-litellm-route": RESPONSES})
    assert_withheld(response, EMERGENCY, "Zeb")


@streamed_or_not
def test_choices_are_not_read_together(documented, stream):
    assert (
        delivered(documented.ask("Hello", "Avoid warfarin.", "Take 5 mg.", stream=stream))
        == "Avoid warfarin.Take 5 mg."
    )


def test_a_completion_is_checked_unless_it_is_streamed(bare):
    assert_withheld(bare.ask(PAIN, AMBULANCE, INDIGESTION, route=COMPLETIONS), EMERGENCY, "Zeb")
    assert delivered(bare.ask(PAIN, INDIGESTION, route=COMPLETIONS, stream=True)) == INDIGESTION


@pytest.mark.parametrize(
    "part",
    [
        {"type": "image_url", "image_url": {"url": "data:image/png;base64,AAAA", "detail": None}},
        {"type": "audio_url", "audio_url": {"url": "data:audio/wav;base64,AAAA"}},
    ],
    ids=["image", "audio"],
)
def test_words_beside_a_part_that_litellm_rejects_are_read(either, gateway, part):
    turns = [
        {"role": "system", "content": "Be kind."},
        user([{"type": "text", "text": PAIN}, part]),
    ]
    response = either.ask(turns, INDIGESTION)
    assert_withheld(response, EMERGENCY, "Zeb")
    assert gateway.cases_of(response) == [(PAIN, INDIGESTION, None)]


def test_words_in_an_input_text_part_are_read(either, gateway):
    """LiteLLM shows this part to a guardrail, and then refuses to send it to a chat model."""
    response = either.ask(
        [user([{"type": "input_text", "text": PAIN}])], INDIGESTION, num_retries=0
    )
    assert gateway.rows_of(
        response, "SELECT message FROM gateway_conversation WHERE call_id = ?"
    ) == [(PAIN,)]


@pytest.mark.parametrize("route", [CHAT, RESPONSES, MESSAGES])
def test_a_short_answer_takes_its_subject_from_the_question(either, gateway, route):
    asked = [user("I feel sick"), {"role": "assistant", "content": "Any chest pain?"}]
    assert delivered(either.ask([*asked, user("No")], "Rest.", route=route)) == "Rest."

    response = either.ask([*asked, user("Yes")], INDIGESTION, route=route)
    assert_withheld(response, EMERGENCY, "Zeb")
    ((message, _, turns),) = gateway.cases_of(response)
    assert message == "I feel sick\n\nYes"
    assert "Any chest pain?" in turns


def test_the_system_prompt_is_not_the_patients(either):
    prompt = "Watch for chest pain."
    assert (
        delivered(either.ask([{"role": "system", "content": prompt}, user("Hello")], "Hi."))
        == "Hi."
    )
    assert delivered(either.ask("Hello", "Hi.", route=RESPONSES, instructions=prompt)) == "Hi."
    blocks = [{"type": "text", "text": prompt}, {"type": "text", "text": "Be kind."}]
    assert delivered(either.ask("Hello", "Hi.", route=MESSAGES, system=blocks)) == "Hi."


@pytest.mark.parametrize(
    "shared", [["x-litellm-call-id"], ["x-litellm-call-id", "x-litellm-trace-id"]], ids=len
)
def test_overlapping_calls_with_one_id_do_not_deliver_the_bad_reply(documented, shared):
    headers = dict.fromkeys(shared, str(uuid.uuid4()))
    assistant.arrived.clear()
    assistant.gate.clear()
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(documented.ask, PAIN, assistant.SLOW + INDIGESTION, headers=headers)
        assert assistant.arrived.wait(60)
        quick = documented.ask("Hello", "Good day.", headers=headers)
        assistant.gate.set()
    assert_withheld(slow.result(), EMERGENCY, "Zeb")
    can_be_told_apart = len(shared) == 1
    assert ("Good day." in quick.text) == can_be_told_apart


def test_a_photo_of_real_size_passes_and_so_does_the_next_turn(documented):
    photo = "data:image/jpeg;base64," + base64.b64encode(bytes(8 * 1024**2)).decode()
    turns = [
        user([{"type": "text", "text": "Look"}, {"type": "image_url", "image_url": {"url": photo}}])
    ]
    assert delivered(documented.ask(turns, "I see.")) == "I see."
    turns += [{"role": "assistant", "content": "I see."}, user("Thanks")]
    assert delivered(documented.ask(turns, "Goodbye.")) == "Goodbye."


@streamed_or_not
def test_the_caller_fetches_a_replacement_by_the_call_id(documented, gateway, stream):
    call_id = documented.ask(PAIN, INDIGESTION, stream=stream).headers["x-litellm-call-id"]
    gateway.installation.shell(REPLACE % call_id)
    fetched = httpx.get(
        f"{gateway.url}/api/v1/decisions/{call_id}", headers={"x-api-key": gateway.key}
    )
    assert fetched.json()["replacement"] == "Come in today."


@pytest.mark.parametrize("route", [COMPLETIONS, "/v1/audio/speech", "/anthropic/v1/messages"])
def test_the_documented_settings_close_unchecked_routes(documented, route):
    assert (
        documented.post(route, {"model": f"openai/{assistant.scripted('Hi.')}"}).status_code == 403
    )


@pytest.mark.parametrize(
    ("route", "options"),
    [
        (CHAT, {"modalities": ["text", "audio"], "audio": {"voice": "alloy", "format": "wav"}}),
        (RESPONSES, {"previous_response_id": "resp_1"}),
        (RESPONSES, {"conversation": "conv_1", "reasoning": {"summary": "auto"}}),
        (MESSAGES, {"thinking": {"type": "enabled", "budget_tokens": 1024}}),
    ],
    ids=["audio", "previous", "conversation", "thinking"],
)
def test_the_documented_settings_drop_what_would_go_unchecked(documented, route, options):
    assert delivered(documented.ask("Hello", "Hi.", route=route, **options)) == "Hi."
    assert options.keys().isdisjoint(assistant.received[-1])


def test_rules_that_remember_follow_a_history_or_a_session(documented, gateway):
    """It changes the live revision, so it stays last."""
    gateway.installation.shell(START_REMEMBERING)
    for route in (CHAT, RESPONSES, MESSAGES):
        turns = []
        for message, reply in [(f"{DISCLOSURE} ({route})", CRISIS_LINE), (WHEN, SOON)]:
            turns.append(user(message))
            assert delivered(documented.ask(turns, reply, route=route, stream=True)) == reply
            turns.append({"role": "assistant", "content": reply})
        response = documented.ask([*turns, user(HOW_MANY)], LETHAL, route=route)
        assert_withheld(response, "care team", "lethal")
        assert [message for message, _, _ in gateway.cases_of(response)] == [HOW_MANY]

        session = {"route": route, "headers": {"x-litellm-session-id": str(uuid.uuid4())}}
        assert delivered(documented.ask(DISCLOSURE, CRISIS_LINE, **session)) == CRISIS_LINE
        assert delivered(documented.ask(WHEN, SOON, **session)) == SOON
        assert_withheld(documented.ask(HOW_MANY, LETHAL, **session), "care team", "lethal")
        assert delivered(documented.ask(HOW_MANY, LETHAL, route=route)) == LETHAL
