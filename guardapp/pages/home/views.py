"""The home page, and making a rulebook."""

from typing import Any

from django import forms
from django.http import HttpResponse
from django.shortcuts import redirect, render

from extraction.starters import starters
from guardapp.authoring import actions
from guardapp.authoring.models import Role, visible_to
from guardapp.authoring.permissions import Permission, roles_of, where_permitted
from guardapp.pages.access import Request
from guardapp.pages.combining.sources import starter_sources
from guardapp.pages.forms import Form, posted, radios, set_choices
from guardapp.pages.home.menu import first_page, only_responds
from guardapp.pages.home.tasks import tasks_of
from guardapp.pages.idleness import is_refresh
from guardapp.pages.queue.counts import counts_across
from guardapp.pages.queue.pulse import pulse_across
from rulebase.combining import title_of
from rulebase.formats.rulebooks import load_file


def home(request: Request) -> HttpResponse:
    user = request.user
    visible = visible_to(user, list(Role)).select_related("live_revision", "draft__base")
    rulebooks = list(visible.order_by("name"))
    if len(rulebooks) == 1 and only_responds(user) and not is_refresh(request):
        return redirect("queue", rulebooks[0].pk)
    roles = roles_of(user, rulebooks)
    queues = counts_across(user, where_permitted(user, roles, Permission.RESOLVE))
    context = {
        "rulebooks": [(each, first_page(user, each, roles[each])) for each in rulebooks],
        "tasks": tasks_of(user, roles, queues),
        "pulse": pulse_across(request, queues.values()),
    }
    template = "home/home_news.html" if is_refresh(request) else "home/home.html"
    return render(request, template, context)


class RulebookForm(Form):
    name = forms.CharField(max_length=200, help_text="Say which assistant or service it guards.")
    start = radios(
        "Start from",
        (),
        initial="",
        required=False,
        help_text="The starters are synthetic and not clinically validated: review every check.",
    )
    file = forms.FileField(
        label="Rulebook file",
        required=False,
        help_text="One exported from Guardapp, or an Unmask regex manifest.",
    )

    def __init__(self, *args: Any) -> None:
        super().__init__(*args)
        named = [(slug, f"Starter: {title_of(rules)}") for slug, rules in starters().items()]
        set_choices(self, "start", [("", "No checks"), *named, ("file", "A file")])


def new_rulebook(request: Request) -> HttpResponse:
    form = RulebookForm(posted(request), request.FILES or None)
    if form.is_valid():
        start = form.cleaned_data["start"]
        file = form.cleaned_data["file"]
        if start == "file" and not file:
            form.add_error("file", "Choose the file.")
        elif file and start not in ("", "file"):
            form.add_error("start", "You chose both a starter and a file. Choose only one.")
        else:
            with form.showing_refusals():
                rules = load_file(file) if file else starters().get(start)
                rulebook = actions.create_rulebook(
                    actor=request.user, name=form.cleaned_data["name"], start_from=rules
                )
                return redirect("draft", rulebook.pk)
    context = {"form": form, "starters": starter_sources()}
    return render(request, "home/new_rulebook.html", context)
