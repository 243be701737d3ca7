"""The page on which an administrator tests the chat endpoint."""

from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import render
from django.utils import timezone

from extraction.facts import ReaderSettings
from guardapp.accounts.actions import require_administrator
from guardapp.audit.actions import record
from guardapp.pages.access import Request
from guardapp.pages.endpoint.probes import run_long_probe, run_probes
from guardapp.web_threads import stepping_aside
from rulebase.errors import InputError


def chat_endpoint(request: Request) -> HttpResponse:
    require_administrator(request.user)
    try:
        chat = ReaderSettings.from_environment()
    except InputError as error:
        return render(request, "endpoint/page.html", {"bad_setting": str(error)})
    if not chat.chat_url:
        return render(request, "endpoint/page.html")
    context: dict[str, Any] = {"endpoint": _without_secrets(chat)}
    if request.method == "POST":
        is_long = "long" in request.POST
        # Only administrators get here, so there are never many.
        with stepping_aside(keeps_connection=True):
            probes = run_long_probe(chat) if is_long else run_probes(chat)
        failures = [probe.failure.cause.name.lower() for probe in probes if probe.failure]
        record(request.user, "chat_endpoint.tested", failures=failures)
        context |= {
            "probes": probes,
            "is_long": is_long,
            "has_failed": bool(failures),
            "tested_at": timezone.now(),
            "is_too_slow": (probes[0].seconds or 0) > settings.READER_SECONDS,
            "live_seconds": settings.READER_SECONDS,
        }
    return render(request, "endpoint/page.html", context)


def _without_secrets(chat: ReaderSettings) -> dict[str, object]:
    """An address can carry a password before its host, or a key in its query."""
    parts = urlsplit(chat.chat_url)
    host = parts.netloc.rpartition("@")[2]
    return {
        "address": f"{parts.scheme}://{host}{parts.path}",
        "model": chat.chat_model,
        "version": chat.chat_version,
        "has_key": bool(chat.chat_key),
        "is_default": chat.reads_by_chat,
    }
