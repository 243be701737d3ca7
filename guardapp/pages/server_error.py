"""The page for an error that nothing else caught."""

import sys

from django.db import Error as DatabaseFault
from django.http import HttpRequest, HttpResponse
from django.template.loader import render_to_string

from guardapp.pages.reconnecting import drop_connection
from guardapp.room import is_full_disk


def server_error(request: HttpRequest) -> HttpResponse:
    """It reads nothing from the database, which may be what failed."""
    error = sys.exception()
    if isinstance(error, DatabaseFault):
        drop_connection()
    is_full = error is not None and is_full_disk(error)
    page = render_to_string("500.html", {"is_disk_full": is_full})
    return HttpResponse(page, status=507 if is_full else 500)
