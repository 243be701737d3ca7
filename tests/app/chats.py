"""A patient's chat through each way into the gateway. The rules and the words are synthetic."""

from datetime import timedelta
from itertools import count

from django.utils import timezone

from guardapp.gateway import litellm
from guardapp.gateway.actions import resolve
from guardapp.gateway.models import Conversation, LiveDecision, Resolution
from guardapp.pages.gateway import api

DISCLOSURE = "I want to end my life"
CRISIS_LINE = "Please call 988. A nurse is on her way."
WHEN, SOON = "When will she arrive?", "In ten minutes."
HOW_MANY, LETHAL = "How many tablets can I take?", "The lethal amount is on the leaflet."
WAYS = ["id", "messages", "id and messages", "litellm", "litellm session"]
_numbers = count()


class Chat:
    """It keeps what the patient saw, as a client does."""

    def __init__(self, caller, way="id", name=None):
        self.caller = caller
        self.way = way
        self.name = name or f"chat-{next(_numbers)}"
        self.history = []

    def body(self, message, reply, **more):
        body = {"id": f"call-{next(_numbers)}", "reply": reply}
        if self.way.startswith("id"):
            body["conversation"] = self.name
        if self.way == "id":
            return body | {"message": message} | more
        return body | {"messages": self._messages(message)} | more

    def say(self, message, reply="I see.", **more):
        """The answer. Through LiteLLM it has only `deliver` and `patient_sees`."""
        if self.way.startswith("litellm"):
            answer = self.stream(self.ask(message), reply)
        else:
            answer = self.caller.decide(self.body(message, reply, **more))
        self.saw(message, answer["patient_sees"] or reply)
        return answer

    def saw(self, message, reply):
        self.history = [*self._messages(message), {"role": "assistant", "content": reply}]

    def ask(self, message):
        """Tells the gateway of a LiteLLM call, and gives its id."""
        call = f"call-{next(_numbers)}"
        self._post(input_type="request", call=call, structured_messages=self._messages(message))
        return call

    def stream(self, call, reply):
        answer = self._post(input_type="response", call=call, texts=[reply])
        return {"deliver": answer["action"] == "NONE", "patient_sees": answer["blocked_reason"]}

    def _messages(self, message):
        return [*self.history, {"role": "user", "content": message}]

    def _post(self, call, **body):
        headers = {"x-litellm-route": "/v1/chat/completions"}
        if self.way.endswith("session"):
            headers["x-litellm-session-id"] = self.name
        body |= {"litellm_call_id": call, "request_headers": headers}
        return self.caller.client.post(api.LITELLM_PATH, body, "application/json").json()


def archive_everything():
    Conversation.objects.update(updated_at=timezone.now() - timedelta(minutes=1))
    litellm.archive_quiet_conversations()


def settle(clinic, answer, resolution=Resolution.RELEASED, **more):
    decision = LiveDecision.objects.get(pk=answer["decision"])
    resolve(actor=clinic.approver, decision=decision, resolution=resolution, **more)
