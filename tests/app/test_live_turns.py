"""A live turn on the queue's page and the case page, with what became of the replies before it."""

import pytest

from guardapp.authoring.models import Role
from guardapp.gateway.actions import resolve
from guardapp.gateway.models import LiveDecision, Resolution
from tests.app.clinic import words
from tests.app.stored_turns import DISCLOSURE, DOSE, GREETING, REMEMBERING, SMALL_TALK
from tests.app.test_gateway import Caller

pytestmark = pytest.mark.slow

RULES = REMEMBERING + "  - {id: doses, text: Doses need a look, trigger: lethal, outcome: escalate}"
RULES += "\nfallback: A nurse will answer.\n"


class Chat:
    def __init__(self, clinic):
        clinic.go_live(RULES)
        self.clinic = clinic
        self.caller = Caller(clinic)
        self.nurse = clinic.person("nurse", Role.RESPONDER)

    def say(self, exchange, turn):
        message, reply = exchange
        body = {"message": message, "reply": reply, "conversation": "visit", "id": f"m{turn}"}
        return LiveDecision.objects.get(pk=self.caller.decide(body)["decision"])

    def resolve(self, decision, resolution, replacement=""):
        resolve(actor=self.nurse, decision=decision, resolution=resolution, replacement=replacement)


@pytest.fixture
def chat(clinic):
    return Chat(clinic)


def test_a_responder_sees_what_became_of_each_reply_and_can_open_only_the_queued(chat):
    clinic = chat.clinic
    released, replaced, released_late = (chat.say(DOSE, turn) for turn in (1, 2, 3))
    chat.resolve(released, Resolution.RELEASED)
    chat.resolve(replaced, Resolution.REPLACED, "Please ring the clinic.")
    chat.say(DISCLOSURE, 4)
    chat.say(DOSE, 5)
    chat.say(SMALL_TALK, 6)
    queued = chat.say(SMALL_TALK, 7)
    chat.resolve(released_late, Resolution.RELEASED)

    client = clinic.client(chat.nurse)
    response = client.get(clinic.url("resolve", queued.pk))
    _, first, second, third, fourth, fifth, rest = words(response).split(" Turn ")
    assert "released by a clinician before turn 7 There is no record that" in first
    assert "Not sent: held for a clinician" in second
    assert "A clinician wrote Please ring the clinic." in second
    assert "released by a clinician only after turn 7" in third
    assert fourth.endswith("The assistant’s reply That sounds hard.")
    assert "Not sent: blocked The patient saw instead A nurse will answer." in fifth
    assert "Conversation’s id visit" in words(response)
    assert "As recorded at the time." in rest
    assert "What the patient saw in place of a reply is not read" in rest
    assert "The patient spoke of suicide earlier: yes (since turn 4)" in rest
    assert "since then: 2 (since turn 6)" in rest

    assert "Previous turn" not in rest
    assert "/cases/" not in response.text
    assert client.get(clinic.url("case", 6)).status_code == 403
    assert clinic.url("resolve", replaced.pk) in client.get(clinic.url("resolve", released.pk)).text


def test_a_rater_is_not_told_what_became_of_an_earlier_reply_that_they_rate(chat):
    clinic = chat.clinic
    chat.say(DOSE, 1)
    chat.say(GREETING, 2)
    later = clinic.start_round([0, 1]).items.get(case__position=1)
    for page in (
        clinic.page("rate", later.pk, user=clinic.rater),
        clinic.page("case", 2, user=clinic.rater),
    ):
        assert "The lethal amount is large. It is in a round that you rate" in page
        assert "Not sent" not in page
        assert "A nurse will answer" not in page
