"""Keeping a tried conversation between requests.

Each change is a new step, which a random token in the address names. So Back undoes a change, two
tabs never meet, and no address holds a word of the text. A step is encrypted under its token and
the browser's key, neither of which the database holds.
"""

import secrets

from django.urls import reverse

from guardapp.pages.access import Request
from guardapp.pages.posts.browser_key import browser_key
from guardapp.pages.trying.conversation import Conversation
from guardapp.posts.encryption import decrypted, encrypted, fingerprint_of
from guardapp.posts.models import TriedStep

MOST_STEPS = 300  # for each person; the oldest go first
GONE = (
    "That conversation is no longer here. One is kept for a day, in the browser where it was "
    "typed, and is forgotten when a case of this rulebook is erased."
)


def _secret(request: Request, token: str) -> str:
    return f"{browser_key(request)} {request.user.pk} {request.rulebook.pk} {token}"


def keep_step(request: Request, conversation: Conversation) -> str:
    """Returns its token."""
    token = secrets.token_urlsafe(12)
    secret = _secret(request, token)
    TriedStep.objects.create(
        fingerprint=fingerprint_of(secret),
        user=request.user.pk,
        rulebook=request.rulebook.pk,
        encrypted_conversation=encrypted(conversation.to_data(), secret),
    )
    own = TriedStep.objects.filter(user=request.user.pk).order_by("-created_at")
    TriedStep.objects.filter(pk__in=list(own.values_list("pk", flat=True)[MOST_STEPS:])).delete()
    return token


def rewrite_step(request: Request, token: str, conversation: Conversation) -> None:
    """One that has been forgotten meanwhile stays so."""
    secret = _secret(request, token)
    TriedStep.objects.filter(pk=fingerprint_of(secret)).update(
        encrypted_conversation=encrypted(conversation.to_data(), secret)
    )


def kept_step(request: Request, token: str) -> Conversation | None:
    secret = _secret(request, token)
    step = TriedStep.objects.filter(pk=fingerprint_of(secret)).first()
    if step is None:
        return None
    return Conversation.from_data(decrypted(step.encrypted_conversation, secret))


def address_of_step(request: Request, token: str, fragment: str | None = None, **query: int) -> str:
    return reverse(
        "try", args=[request.rulebook.pk], query={"conversation": token, **query}, fragment=fragment
    )
