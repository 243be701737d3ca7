"""What every request passes through first, whichever server took it."""

import logging
import time
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse

Handler = Callable[[HttpRequest], HttpResponse]
FORM_BYTES = 1024**2  # what a form may add to its file
_PROBES = ("health", "ready")
logger = logging.getLogger("guardapp.requests")


def log_requests(get_response: Handler) -> Handler:
    """Logs the route and never the address, which can hold search words or a one-time link."""

    def logged(request: HttpRequest) -> HttpResponse:
        started = time.monotonic()
        response = get_response(request)
        match = request.resolver_match
        status = response.status_code
        if match and (match.url_name not in _PROBES or status != 200):
            fields = {
                "method": request.method,
                "route": f"/{match.route}",
                "status": status,
                "milliseconds": round((time.monotonic() - started) * 1000),
            }
            logger.info("request", extra={"fields": fields})
        return response

    return logged


def limit_uploads(get_response: Handler) -> Handler:
    """Refuses from the header alone.

    Django would store any amount, and gunicorn has no limit of its own.
    """

    def limited(request: HttpRequest) -> HttpResponse:
        length = request.META.get("CONTENT_LENGTH", "")
        if length.isdecimal() and float(length) > settings.UPLOAD_BYTES + FORM_BYTES:
            refusal = (
                f"The file is larger than {settings.UPLOAD_BYTES // 1024**2:,} MB. "
                "Go back, and split it."
            )
            return HttpResponse(refusal, status=413, content_type="text/plain; charset=utf-8")
        return get_response(request)

    return limited
