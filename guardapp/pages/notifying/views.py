"""The Notifications page: who is told of what, and whether it works."""

from django.conf import settings
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from guardapp.accounts.models import User
from guardapp.authoring.models import Role, Rulebook
from guardapp.authoring.permissions import Permission
from guardapp.notifying import actions
from guardapp.notifying.models import Event
from guardapp.notifying.reach import latest_calls, latest_emails
from guardapp.notifying.recipients import everyone_told
from guardapp.pages.access import Request, action, page, whole
from guardapp.pages.notifying.deliveries import deliveries_of

_LATEST_SHOWN = 5


@page(Permission.ADMINISTER, ("GET", "HEAD"))
def notifications(request: Request, rulebook: Rulebook) -> HttpResponse:
    told = everyone_told(rulebook)
    emails = latest_emails(told)
    people = [(person, events, emails.get(person.pk)) for person, events in told.items()]
    in_use = list(rulebook.webhooks.filter(removed_at=None).order_by("pk"))
    calls = latest_calls(in_use)
    webhooks = [(each, list(map(Event, each.events)), calls.get(each.pk)) for each in in_use]
    queue_workers = rulebook.people_with(*map(Role, Permission.RESOLVE.holders))
    context = {
        "has_mail_server": bool(settings.EMAIL_HOST),
        "people": people,
        "without_address": queue_workers.filter(email="").order_by("username"),
        "webhooks": webhooks,
        "deliveries": deliveries_of(rulebook)[:_LATEST_SHOWN],
        "nav": "notifications",
    }
    return render(request, "notifying/notifications.html", context)


@action(Permission.ADMINISTER)
def send_test_email(request: Request, rulebook: Rulebook) -> HttpResponse:
    person = get_object_or_404(User, pk=whole(request.POST.get("person")))
    delivery = actions.send_test_email(actor=request.user, rulebook=rulebook, person=person)
    return redirect("delivery", rulebook.pk, delivery.pk)
