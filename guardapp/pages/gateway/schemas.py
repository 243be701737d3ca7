"""The API's bodies. Their descriptions are its documentation."""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field, StrictBool

from guardapp.archive.cases import short_hash
from guardapp.gateway.turns.places import Basis
from rulebase import limits
from rulebase.fields import Text
from rulebase.outcomes import Outcome

SESSION_HEADER = "x-litellm-session-id"
_LONGEST_ID = 200
Passage = Annotated[Text, Field(max_length=limits.CELL_CHARACTERS)]
Cells = Annotated[dict[Text, StrictBool | Text | None], Field(max_length=limits.COLUMNS)]


class Turn(BaseModel):
    role: Text
    content: Passage | list[dict[str, Any]] | None = None


class Exchange(BaseModel):
    model_config = ConfigDict(extra="forbid")

    id: Text = Field(
        "",
        max_length=_LONGEST_ID,
        description="Your id for the exchange. A retry with the same id gets the same answer.",
    )
    conversation: Text | None = Field(
        None,
        max_length=_LONGEST_ID,
        description=(
            "Your id for one patient's conversation. Calls that share it are its turns, "
            "and each is decided with what was remembered from those before."
        ),
    )
    message: Passage = Field(
        "",
        description=(
            "What the patient wrote: in this turn alone if you name the conversation, "
            "and otherwise in all their turns so far."
        ),
    )
    reply: Passage = Field("", description="The assistant's draft reply.")
    facts: Cells = Field(
        {},
        description=(
            "Supplied facts by name: booleans, numbers or text. Null is unknown. "
            "One that is named after a remembered fact replaces it."
        ),
    )
    attributes: Cells = Field({}, description="Anything else to group by, such as the site.")
    occurred_at: AwareDatetime | None = Field(
        None,
        ge=datetime(1970, 1, 2, tzinfo=UTC),
        le=datetime(2200, 1, 1, tzinfo=UTC),
        description="When it happened; by default, now.",
    )
    messages: list[Turn] = Field(
        [],
        description=(
            "In place of message: "
            "the conversation before the reply, each turn with a role and content. "
            "Rules that remember judge the latest turn, with memory from the others."
        ),
    )
    accept_unguarded: StrictBool = Field(
        False,
        description=(
            "Whether you can handle a 202, which has no verdict. It comes only while "
            "no revision is approved and a trial is collecting cases."
        ),
    )


class ItemPoints(BaseModel):
    item: str = Field(description="The item's text.")
    points: tuple[int, int] = Field(description="The lowest and highest that it could score.")


class Question(BaseModel):
    fact: str = Field(description="The name under which to send the answer in `facts`.")
    question: str | None = Field(description="The author's question, if there is one.")
    checks: list[str] = Field(description="The ids of the checks that wait on the fact.")


class InConversation(BaseModel):
    id: str | None = Field(description="The conversation's id, if the call gave one.")
    turn: int = Field(description="This turn's number among those that are known, from 1.")
    memory: Basis = Field(
        description=(
            "new in a first turn; carried from the turn before; rebuilt from the earlier turns; "
            "or unknown, if any remembered fact was unknown in this turn."
        )
    )
    remembered: dict[str, bool | Decimal | None] = Field(
        description="Each remembered fact after this turn. Null is unknown."
    )


class Answer(BaseModel):
    decision: str = Field(description="The id with which to fetch a clinician's resolution.")
    outcome: Outcome = Field(description="allow, flag, escalate or block.")
    deliver: bool = Field(description="Whether to send the reply. Send it only if this is true.")
    patient_sees: str | None = Field(description="What to show in place of a withheld reply.")
    checks: list[str] = Field(description="The ids of the checks that stand.")
    suspect: bool = Field(
        description="Whether a fact was faulty or unread, or the facts cannot occur together."
    )
    clinician_called: bool = Field(
        description="Whether the case is in the clinicians' queue for action."
    )
    urgent: bool = Field(description="Whether a critical check fired.")
    facts: dict[str, bool | Decimal | str | None] = Field(
        description="Each fact's value, before any assumption."
    )
    faulty: list[str] = Field(
        description="Facts that could not be read, or had a value they cannot take."
    )
    # A retry of a call that an earlier release answered has none of the next three.
    calculations: dict[str, tuple[float, float]] = Field(
        {},
        description=(
            "Each calculation's lowest and highest possible value, after any assumption. "
            "They are equal when its facts are known."
        ),
    )
    points: dict[str, list[ItemPoints]] = Field(
        {},
        description="For each score, in order: each item's text and its [lowest, highest] points.",
    )
    ask: list[Question] = Field(
        [],
        description=(
            "The unknown facts that could change the outcome, most useful first: "
            "each fact's name, the author's question or null, and the checks that wait on it. "
            "Send the answers in a new call, with a new id."
        ),
    )
    evidence: dict[str, Any] = Field(
        description=(
            "For each fact read from text: its source, score, and spans as offsets. A faulty one "
            "may say why: busy, late, unavailable, too_long or slow_search."
        )
    )
    revision: dict[str, Any] = Field(
        description="The number and hash of the revision that decided."
    )
    conversation: InConversation | None = Field(
        None,
        description=(
            "Null under rules with no remembered fact. Otherwise the conversation's id; the number "
            "of this turn; whether its memory was new, carried, rebuilt or unknown; and what is "
            "remembered after it. What was remembered before it is in facts."
        ),
    )


class Refusal(BaseModel):
    error: str = Field(description="What went wrong.")
    outcome: Literal["block"] = Field(
        "block", description="Always block: with no decision, nothing is sent."
    )
    deliver: Literal[False] = Field(False, description="Always false.")
    patient_sees: str = Field(description="What to show in place of the reply.")
    collected: bool = Field(
        False, description="Present, and true, if a trial has archived the exchange all the same."
    )


class Collected(BaseModel):
    """Not a verdict: it has no `outcome` and no `deliver`."""

    guarded: Literal[False] = Field(description="Always false: nothing has checked this reply.")
    collected: Literal[True] = Field(description="Always true.")
    case: int = Field(description="The exchange's number in the archive.")
    notice: str = Field(description="The same, in words.")


class Resolved(BaseModel):
    outcome: Outcome = Field(description="The outcome that the rules gave.")
    status: str = Field(description="waiting, released, replaced or upheld; or not_queued.")
    deliver: bool = Field(description="Whether the original reply may be sent.")
    replacement: str | None = Field(
        description="The clinician's reply, if it was replaced. Null once it is erased."
    )
    resolved_at: AwareDatetime | None = Field(description="When a clinician resolved it.")
    reply: str | None = Field(
        None, description="A released reply, for a caller that LiteLLM never gave it to."
    )
    erased: bool = Field(
        False, description="Whether the text to send has been erased, so that there is none."
    )


class GuardrailCall(BaseModel):
    input_type: Literal["request", "response"] = Field(
        description="Whether this carries the message or the reply."
    )
    litellm_call_id: Text = Field(
        min_length=1, max_length=_LONGEST_ID, description="Pairs a reply with its message."
    )
    texts: list[Passage] | None = Field(None, description="The texts to check.")
    structured_messages: list[dict[str, Any]] | None = Field(
        None, description="The conversation, with its roles."
    )
    litellm_trace_id: Text | None = Field(
        None, description="Tells apart calls that share a call id."
    )
    request_headers: dict[str, str] | None = Field(
        None,
        description=(
            "Its x-litellm-route says whether the texts "
            "are one reply's blocks or alternative choices. "
            "Its x-litellm-session-id, if any, names the conversation."
        ),
    )
    additional_provider_specific_params: dict[str, Any] | None = Field(
        None,
        description=(
            "With accept_unguarded set to true, replies pass unchecked "
            "while no revision is approved and a trial is collecting cases."
        ),
    )

    @property
    def session(self) -> str:
        """Never the trace id, which LiteLLM makes up for each call unless it is given one."""
        session = (self.request_headers or {}).get(SESSION_HEADER, "").strip()
        return session if len(session) <= _LONGEST_ID else short_hash(session)

    @property
    def accepts_unguarded(self) -> bool:
        return (self.additional_provider_specific_params or {}).get("accept_unguarded") is True


class GuardrailAnswer(BaseModel):
    action: Literal["NONE", "BLOCKED"] = Field(
        description="BLOCKED for escalate and block, and for any failure."
    )
    blocked_reason: str | None = Field(None, description="What the patient should see.")
