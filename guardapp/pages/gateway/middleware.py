"""The way in to the API, which has a key where pages have a session and forms."""

from django.conf import settings
from django.core.exceptions import DisallowedHost
from django.http import HttpRequest, HttpResponse
from django.http.request import split_domain_port
from django.urls import Resolver404, resolve

from guardapp.giving_way import answering_a_call
from guardapp.middleware import Handler
from guardapp.pages.gateway.refusals import Blocked
from guardapp.pages.gateway.unguarded import Unguarded

_DESCRIPTIONS = ("/api/v1/docs", "/api/v1/openapi.json")
_CAUSES = {405: "This address does not take that method.", 413: "The body is too large."}


def _is_a_call(request: HttpRequest) -> bool:
    is_reading_docs = request.path_info in _DESCRIPTIONS and request.method in ("GET", "HEAD")
    return request.path_info.startswith(("/api/", "/beta/")) and not is_reading_docs


def fail_closed(get_response: Handler) -> Handler:
    """Gives the block body to every failure that Django or other middleware answered itself."""

    def closed(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        status = response.status_code
        if status == 200 or isinstance(response, Blocked | Unguarded) or not _is_a_call(request):
            return response
        blocked = Blocked(request, status, _CAUSES.get(status, f"{response.reason_phrase}."))
        if "Allow" in response:
            blocked["Allow"] = response["Allow"]
        return blocked

    return closed


def straight_to_the_gateway(get_response: Handler) -> Handler:
    """What pages need for a session and a form is a sixth of a decision's cost."""

    def routed(request: HttpRequest) -> HttpResponse:
        if not _is_a_call(request):
            return get_response(request)
        with answering_a_call():
            response = _answer(request)
        response["Cache-Control"] = "no-store"
        response["Content-Length"] = len(response.content)
        return response

    return routed


def _answer(request: HttpRequest) -> HttpResponse:
    try:
        host, _ = split_domain_port(request.get_host())
    except DisallowedHost:
        return Blocked(
            request, 400, "The Host header is not in GUARDAPP_URL or GUARDAPP_INTERNAL_HOSTS."
        )
    if settings.PRODUCTION and not request.is_secure() and host not in settings.INTERNAL_HOSTS:
        # A redirect would hide that the key and the patient's words had already crossed the
        # network in the clear.
        return Blocked(
            request, 403, f"Call {settings.PUBLIC_URL}, or a name in GUARDAPP_INTERNAL_HOSTS."
        )
    if "\0" in request.path_info:
        return Blocked(request, 400, "An address cannot hold a null character.")
    if request.path_info in _DESCRIPTIONS:
        return Blocked(request, 405, _CAUSES[405])
    try:
        request.resolver_match = match = resolve(request.path_info)
    except Resolver404:
        return Blocked(request, 404, "The API has no such address. See /api/v1/docs.")
    response: HttpResponse = match.func(request, **match.kwargs)
    return response
