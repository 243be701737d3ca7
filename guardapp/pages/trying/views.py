"""Try it takes one exchange, or a conversation if the draft remembers anything."""

from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, page
from guardapp.pages.findings.views import leading_to_fresh_findings
from guardapp.pages.posts.browser_key import keep_browser_key
from guardapp.pages.trying.conversation_page import ConversationPage
from guardapp.pages.trying.from_finding import open_finding
from guardapp.pages.trying.one_exchange import try_exchange


@page()
@leading_to_fresh_findings
def try_it(request: Request, rulebook: Rulebook) -> HttpResponse:
    # A script sends only the form for one exchange, which may be older than the draft's memory.
    if request.htmx:
        return try_exchange(request, rulebook)
    if not rulebook.draft.rules.remembered:
        if "conversation" in request.GET or "proof" in request.GET:
            messages.warning(
                request,
                "The draft now remembers nothing from turn to turn, "
                "so that conversation cannot be tried. Each exchange is decided by itself.",
            )
            if request.method != "POST":
                return redirect("try", rulebook.pk)
        return try_exchange(request, rulebook)

    if request.method == "POST":
        response = ConversationPage(request, rulebook).act()
    elif "proof" in request.GET:
        response = open_finding(request, rulebook)
    else:
        response = ConversationPage(request, rulebook).show()
    # An empty page gives the key too, since a double click loses the first answer's cookie.
    keep_browser_key(request, response)
    return response
