from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from guardapp.accounts.models import User
from guardapp.audit.actions import record
from guardapp.errors import RefusedError


def require_administrator(actor: User) -> None:
    if not (actor.is_active and actor.is_administrator):
        raise PermissionDenied("Only an administrator can do this.")


def setup_token() -> str | None:
    """The secret in the link that makes the first administrator. There is none once one exists."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("guardapp.setup", "", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def create_first_administrator(*, username: str, name: str, password: str) -> User:
    if setup_token() is None:
        raise RefusedError("There is already an administrator.")
    user = User.objects.create_superuser(username, password=password, name=name)
    record(user, "user.created", username=username, administrator=True)
    return user


@transaction.atomic
def invite(*, actor: User, username: str, name: str, email: str = "", administrator: bool = False) -> User:
    require_administrator(actor)
    user = User.objects.create_user(username, email, name=name, is_superuser=administrator)
    record(actor, "user.invited", username=username, administrator=administrator)
    return user


def invitation_secrets(*, actor: User, user: User) -> tuple[str, str]:
    """Only for an account with no password yet, so that an administrator cannot take one over and sign with it."""
    require_administrator(actor)
    if user.has_usable_password():
        raise RefusedError(f"{user} has already chosen a password.")
    record(actor, "user.invitation_issued", username=user.username)
    return urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)


@transaction.atomic
def set_active(*, actor: User, user: User, active: bool) -> None:
    require_administrator(actor)
    if user == actor:
        raise RefusedError("You cannot close your own account.")
    user.is_active = active
    user.save(update_fields=["is_active"])
    record(actor, "user.reopened" if active else "user.closed", username=user.username)
