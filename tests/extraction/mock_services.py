"""Scripts for `mock_chat.serving` that refuse what real services refuse.

Each refusal has the form of that service's errors.
"""

import json
import subprocess
from urllib.parse import parse_qs, urlsplit

from tests.extraction.mock_chat import Response, answering, choosing, refusing, saying
from tests.extraction.scripted import check, fact
from tests.needs import missing

KEY = "synthetic-key-123"
AZURE_FILTER = refusing(
    400, "The response was filtered due to the prompt.", "content_filter", "prompt"
)
FILTERS = {
    "azure": AZURE_FILTER,
    "openai": refusing(400, "Invalid prompt: your prompt was flagged.", "invalid_prompt"),
    "litellm": refusing(400, "litellm.ContentPolicyViolationError: AzureException", "400"),
    "moderation": Response(
        json.dumps({"error": {"code": 403, "metadata": {"flagged_input": "my life"}}}), 403
    ),
    "finish_reason": choosing({"content": '{"quote": "", "answer": "no"}'}, "content_filter"),
    "no_message": Response(json.dumps({"choices": [{"finish_reason": "content_filter"}]})),
    "refusal": choosing({"content": None, "refusal": "I cannot help with ending my life."}, "stop"),
}


def able_model(request):
    """Says that every fact holds, quoting the whole message.

    It turns any policy sentence into a check on doses.
    """
    text = request["messages"][-1]["content"]
    if text.startswith('{"message"'):
        return answering("yes", json.loads(text)["message"])
    dose = fact("The reply gives a dose.", "a dose")
    return saying(json.dumps(check("block", "dose", dose=dose)))


def filtering(refusal, model=able_model):
    return lambda request: (
        refusal if "my life" in request["messages"][-1]["content"] else model(request)
    )


def reasoning_model(thinks_for=1500, names_param=True):
    def answer(request):
        for name in ("max_tokens", "temperature", "logprobs"):
            if name in request:
                message = f"Unsupported parameter: '{name}' is not supported with this model."
                return refusing(
                    400, message, "unsupported_parameter", name if names_param else None
                )
        if request["max_completion_tokens"] <= thinks_for:
            usage = {
                "completion_tokens_details": {"reasoning_tokens": request["max_completion_tokens"]}
            }
            return choosing({"content": ""}, "length", usage=usage)
        return able_model(request)

    return answer


def refusing_without_saying_why(*names):
    return lambda request: (
        Response(status=400) if request.keys() & set(names) else able_model(request)
    )


def azure(request):
    address = urlsplit(request["path"])
    is_deployment = address.path == "/openai/deployments/ward/chat/completions"
    has_version = parse_qs(address.query) == {"api-version": ["2024-10-21"]}
    if not (is_deployment and has_version) and address.path != "/openai/v1/chat/completions":
        return refusing(404, "Resource not found", "404")
    if request["headers"].get("api-key") != KEY:
        return refusing(
            401, "Access denied due to invalid subscription key or wrong API endpoint.", "401"
        )
    return able_model(request)


def self_signed_certificate(folder):
    path = folder / "certificate.pem"
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 1 -subj "
        "/CN=test"
    )
    options = ["-addext", "subjectAltName=IP:127.0.0.1", "-keyout", path, "-out", path]
    try:
        subprocess.run([*command.split(), *options], check=True, capture_output=True)
    except FileNotFoundError:
        missing("openssl is not installed")
    return path
