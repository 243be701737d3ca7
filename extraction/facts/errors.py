"""Failures of a reader as a whole, and of one request."""

from enum import StrEnum

from rulebase.errors import InputError


class ReaderUnavailable(InputError):
    """The model cannot be loaded or reached, or is not the pinned one. It says what to do."""


class Cause(StrEnum):
    """Why a chat endpoint gave no usable answer. Each completes "The chat endpoint …"."""

    UNREACHABLE = "cannot be reached"
    TLS = "could not make a secure (TLS) connection"
    TIMEOUT = "timed out"
    WRONG_KEY = "refused the key"
    UNKNOWN_MODEL = "has no such model, deployment or path"
    REDIRECT = "redirected to another address"
    RATE_LIMIT = "is over its rate limit or quota"
    SERVER_ERROR = "failed while answering"
    REFUSED_PARAMETER = "refused a parameter of the request"
    TOO_LONG = "refused a text too long for its model"
    TRUNCATED = "cut the prompt short or had no room to spare, so its answer was not used"
    FORGOT = "did not repeat words from the start and middle of a long text, so it may cut prompts"
    CONTENT_FILTER = "refused the text with its content filter"
    OUT_OF_TOKENS = "spent all its tokens on reasoning"
    UNUSABLE = "gave an unusable answer"


CONTEXT_TOO_SMALL = (Cause.TOO_LONG, Cause.TRUNCATED)
_RAISE_THE_CONTEXT = (
    "Give the model a context of at least 8,000 tokens: set OLLAMA_CONTEXT_LENGTH for Ollama, "
    "--ctx-size for llama.cpp, --max-model-len for vLLM, or Context Length in LM Studio."
)
ADVICE = {
    Cause.UNREACHABLE: (
        "Check that it is running, that GUARDAPP_CHAT_URL is right, and that no firewall is in the "
        "way."
    ),
    Cause.TLS: (
        "Check that the address speaks https, and that its certificate is in date and names this "
        "host. If your own authority issued it, set SSL_CERT_FILE to that authority’s certificate."
    ),
    Cause.TIMEOUT: "Raise GUARDAPP_CHAT_TIMEOUT, or choose a faster model.",
    Cause.WRONG_KEY: (
        "Check GUARDAPP_CHAT_KEY, and that the key may use this model from this network."
    ),
    Cause.UNKNOWN_MODEL: (
        "Check GUARDAPP_CHAT_MODEL, and GUARDAPP_CHAT_URL, which usually ends in /v1. On Azure the "
        "model is the deployment’s name, and an address with /deployments/ needs its ?api-version=."
    ),
    Cause.REDIRECT: (
        "Patient text never follows a redirect. Set GUARDAPP_CHAT_URL to the final address."
    ),
    Cause.RATE_LIMIT: (
        "Lower GUARDAPP_CHAT_CONCURRENCY, or ask the provider for more quota or credit."
    ),
    Cause.SERVER_ERROR: "Try again later. If it lasts, look in the endpoint’s own log.",
    Cause.REFUSED_PARAMETER: (
        "No form of request that Guardapp knows was accepted. Check that GUARDAPP_CHAT_MODEL is a "
        "chat model, and on Azure that the api-version is recent."
    ),
    Cause.TOO_LONG: _RAISE_THE_CONTEXT,
    Cause.TRUNCATED: _RAISE_THE_CONTEXT,
    Cause.FORGOT: _RAISE_THE_CONTEXT,
    Cause.CONTENT_FILTER: (
        "A fact cannot be read from a text that is refused. Ask the provider to let self-harm text "
        "through for this deployment, or read such facts with the local model."
    ),
    Cause.OUT_OF_TOKENS: (
        "Choose a model that reasons less, or lower its reasoning effort at the endpoint."
    ),
    Cause.UNUSABLE: (
        "Check that GUARDAPP_CHAT_URL is an OpenAI-compatible endpoint. If it is, choose a more "
        "capable model."
    ),
}


class NoAnswer(Exception):
    """One request failed. `detail` never quotes the server, which may repeat the patient."""

    def __init__(self, cause: Cause, detail: str = "") -> None:
        super().__init__(cause, detail)
        self.cause = cause
        self.detail = detail

    def __str__(self) -> str:
        detail = f" ({self.detail})" if self.detail else ""
        return f"The chat endpoint {self.cause}{detail}."

    @property
    def with_advice(self) -> str:
        return f"{self} {ADVICE[self.cause]}"


class BadAnswer(NoAnswer):
    """The message names the fault only, since an answer may repeat the patient's words."""

    def __init__(self, fault: str) -> None:
        super().__init__(Cause.UNUSABLE, fault)


class ChatUnavailable(ReaderUnavailable):
    """A failure that any other text would meet too."""

    def __init__(self, failure: NoAnswer) -> None:
        super().__init__(failure.with_advice)
        self.failure = failure
