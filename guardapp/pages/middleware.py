from collections.abc import Callable
from functools import cache
from typing import Any
from zoneinfo import available_timezones

from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, HttpResponseBadRequest, JsonResponse
from django.shortcuts import redirect, render, resolve_url
from django.utils import timezone
from django.utils.cache import add_never_cache_headers
from django.utils.http import url_has_allowed_host_and_scheme, urlencode
from django_htmx.http import HttpResponseClientRedirect

from guardapp.pages.access import Request
from guardapp.pages.idleness import mind_idleness
from guardapp.pages.posts.origins import page_of_form
from guardapp.room import NoRoomError, filled_up, is_full_disk
from rulebase.errors import InputError

_known_zones = cache(available_timezones)


def _zone_of(request: Request) -> str | None:
    """The browser's zone, which a script leaves in a cookie. None stands for the installation's."""
    zone = request.COOKIES.get("zone")
    return zone if zone and zone in _known_zones() else None


class PageMiddleware:
    """What every page needs around it.

    Signs out the idle, sets the user's time zone, keeps pages out of caches, and shows refusals
    as messages.
    """

    def __init__(self, get_response: Callable[[Request], HttpResponse]) -> None:
        self._get_response = get_response

    def __call__(self, request: Request) -> HttpResponse:
        if "%00" in request.get_full_path():
            return HttpResponseBadRequest("An address cannot hold a null character.")
        request.idle_user = None
        if request.user.is_authenticated:
            mind_idleness(request)
        with timezone.override(_zone_of(request)):
            response = _refusal_of_upload(request) or self._get_response(request)
        if request.htmx and response.status_code == 302 and not request.user.is_authenticated:
            back = urlencode({"next": request.htmx.current_url_abs_path or "/"})
            cookies = response.cookies
            response = HttpResponseClientRedirect(f"{resolve_url(settings.LOGIN_URL)}?{back}")
            response.cookies = cookies
        add_never_cache_headers(response)
        return response

    def process_view(self, request: Request, *_: Any) -> HttpResponse | None:
        # PostgreSQL cannot store a null character, and no browser sends one.
        if request.method == "POST" and any(
            "\0" in value for _, values in request.POST.lists() for value in values
        ):
            return HttpResponseBadRequest("A form cannot hold a null character.")
        return None

    def process_exception(self, request: Request, exception: Exception) -> HttpResponse | None:
        if is_full_disk(exception):
            return _refusal(request, filled_up("this"))
        return _refusal(request, exception) if isinstance(exception, InputError) else None


def _refusal_of_upload(request: Request) -> HttpResponse | None:
    """Reads the form before the check of its CSRF token does, where a refusal would be a 500."""
    try:
        _ = request.FILES
    except NoRoomError as error:
        if request.headers.get("Accept") == "application/json":  # A page's script sent it.
            return JsonResponse({"problem": str(error)}, status=409)
        return _refusal(request, error)
    return None


def _refusal(request: Request, reason: InputError) -> HttpResponse:
    back = request.headers.get("Referer", "")
    if (
        request.method == "POST"
        and not request.htmx
        and url_has_allowed_host_and_scheme(back, request.get_host())
    ):
        messages.error(request, str(reason))
        return redirect(page_of_form(request))
    return render(request, "refused.html", {"reason": str(reason)}, status=409)
