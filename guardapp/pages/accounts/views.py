from hmac import compare_digest
from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, views
from django.contrib.auth.decorators import login_not_required
from django.core.cache import cache
from django.core.mail import send_mail
from django.core.paginator import Paginator
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse, reverse_lazy
from django.views.decorators.http import require_POST

from guardapp.accounts import actions
from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.audit.models import Entry
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request
from guardapp.pages.accounts.forms import FirstAdministratorForm, InvitationForm
from guardapp.pages.forms import posted

_SECONDS_BETWEEN_RESETS = 300


class SignIn(views.LoginView):
    template_name = "accounts/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(needs_setup=actions.setup_token() is not None, **kwargs)


class ChangePassword(views.PasswordChangeView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("home")

    def form_valid(self, form: Any) -> HttpResponse:
        record(form.user, "password.changed")
        messages.success(self.request, "Your password is changed.")
        return super().form_valid(form)


class ChoosePassword(views.PasswordResetConfirmView):
    template_name = "accounts/password.html"
    success_url = reverse_lazy("sign_in")

    def form_valid(self, form: Any) -> HttpResponse:
        record(form.user, "password.chosen")
        messages.success(self.request, f"Your password is set. Sign in as {form.user.username}.")
        return super().form_valid(form)


class ResetPassword(views.PasswordResetView):
    template_name = "accounts/reset.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_email=bool(settings.EMAIL_HOST), **kwargs)

    def form_valid(self, form: Any) -> HttpResponse:
        address = form.cleaned_data["email"]
        if settings.EMAIL_HOST and cache.add(f"reset:{address.lower()}", True, _SECONDS_BETWEEN_RESETS):
            form.save(
                subject_template_name="accounts/reset_subject.txt",
                email_template_name="accounts/reset_email.txt",
                domain_override=settings.PUBLIC_URL,
            )
        messages.success(self.request, "If that address belongs to an account, a link is on its way.")
        return redirect("sign_in")


@login_not_required
def setup(request: Request, token: str) -> HttpResponse:
    expected = actions.setup_token()
    if expected is None or not compare_digest(token.encode(), expected.encode()):
        raise Http404
    form = FirstAdministratorForm(posted(request))
    if form.is_valid():
        given = form.cleaned_data
        user = actions.create_first_administrator(
            username=given["username"], name=given["name"], password=given["password1"]
        )
        login(request, user, settings.AUTHENTICATION_BACKENDS[-1])
        messages.success(
            request, "You are the administrator. Invite an approver next: nobody can approve their own work."
        )
        return redirect("accounts")
    return render(request, "accounts/setup.html", {"form": form})


def accounts(request: Request) -> HttpResponse:
    actions.require_administrator(request.user)
    form = InvitationForm(posted(request))
    if form.is_valid():
        return _invitation(request, actions.invite(actor=request.user, **form.cleaned_data))
    return render(
        request, "accounts/list.html", {"form": form, "people": User.objects.order_by("-is_active", "username")}
    )


def _invitation(request: Request, user: User) -> HttpResponse:
    path = reverse("choose_password", args=actions.invitation_secrets(actor=request.user, user=user))
    if settings.EMAIL_HOST and user.email:
        body = f"You have an account, {user.username}. Choose its password here:\n\n{settings.PUBLIC_URL}{path}\n"
        if send_mail("Guardapp: your invitation", body, None, [user.email], fail_silently=True):
            messages.success(request, f"An invitation is on its way to {user}.")
        else:
            messages.error(request, f"The account is made, but the mail server did not take the invitation to {user}.")
        return redirect("accounts")
    return render(request, "accounts/invitation.html", {"person": user, "address": request.build_absolute_uri(path)})


@require_POST
def change_account(request: Request, user_id: int) -> HttpResponse:
    actions.require_administrator(request.user)
    user = get_object_or_404(User, pk=user_id)
    if "invite" in request.POST:
        return _invitation(request, user)
    actions.set_active(actor=request.user, user=user, active="reopen" in request.POST)
    return redirect("accounts")


def audit_log(request: Request) -> HttpResponse:
    actions.require_administrator(request.user)
    who, what, entries = request.GET.get("who", "").strip(), request.GET.get("what", "").strip(), Entry.objects.all()
    if who:
        entries = entries.filter(actor__iexact=who)
    if what:
        entries = entries.filter(action__icontains=what)
    shown = Paginator(entries.order_by("-number"), 100).get_page(request.GET.get("page"))
    names = dict(Rulebook.objects.values_list("pk", "name"))
    rows = [(entry, names.get(entry.rulebook or 0, "")) for entry in shown]
    return render(request, "accounts/audit.html", {"page": shown, "rows": rows, "who": who, "what": what})
