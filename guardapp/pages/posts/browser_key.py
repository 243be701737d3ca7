"""A secret in a cookie, under which what someone has typed is encrypted."""

import secrets

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase

COOKIE = "typing_key"


def browser_key(request: HttpRequest) -> str:
    """A browser that has none is given one, which `keep_browser_key` must then send."""
    if not request.COOKIES.get(COOKIE):
        request.COOKIES[COOKIE] = secrets.token_urlsafe(32)
    return request.COOKIES[COOKIE]


def keep_browser_key(request: HttpRequest, response: HttpResponseBase) -> None:
    response.set_cookie(
        COOKIE,
        browser_key(request),
        secure=settings.SESSION_COOKIE_SECURE,
        httponly=True,
        samesite="Lax",
    )
