"""Holding what was typed in a form that cannot be acted on yet, and giving it back on its page.

It is encrypted under a cookie, so only the same user in the same browser gets it back.
"""

from dataclasses import asdict, dataclass
from urllib.parse import urlsplit

from django.db.models import QuerySet
from django.http import HttpResponse
from django.urls import resolve

from guardapp.pages.access import Request
from guardapp.pages.posts import tokens
from guardapp.pages.posts.browser_key import COOKIE, browser_key, keep_browser_key
from guardapp.pages.posts.origins import page_of_form
from guardapp.posts.encryption import decrypted, encrypted, fingerprint_of
from guardapp.posts.models import HeldTyping

_NOT_TYPING = ("csrfmiddlewaretoken", tokens.FIELD)


@dataclass
class Typing:
    page: str
    action: str
    fields: dict[str, list[str]]

    @property
    def texts(self) -> list[tuple[str, str]]:
        """To copy from, where no script can put them back."""
        return [
            (name, value)
            for name, values in self.fields.items()
            for value in values
            if value.strip()
        ]


def hold_typing(request: Request, user_id: int, response: HttpResponse) -> None:
    key = browser_key(request)
    fields = {name: values for name, values in request.POST.lists() if _may_be_held(name)}
    typing = Typing(urlsplit(page_of_form(request)).path, request.path, fields)
    HeldTyping.objects.update_or_create(
        pk=fingerprint_of(f"{key} {user_id} {tokens.token_of(request) or request.path}"),
        defaults={
            "browser": fingerprint_of(key),
            "user": user_id,
            "rulebook": resolve(request.path_info).kwargs.get("rulebook_id"),
            "encrypted_typing": encrypted(asdict(typing), key),
        },
    )
    keep_browser_key(request, response)


def _may_be_held(name: str) -> bool:
    return name not in _NOT_TYPING and "password" not in name


def held_in_browser(request: Request) -> QuerySet[HeldTyping]:
    key = request.COOKIES.get(COOKIE)
    return (
        HeldTyping.objects.filter(browser=fingerprint_of(key)) if key else HeldTyping.objects.none()
    )


def take_typing(request: Request) -> list[Typing]:
    """What is held for this user on this page, oldest first. It is given once."""
    if request.method != "GET" or not request.user.is_authenticated or request.htmx:
        return []
    taken = []
    for held in held_in_browser(request).filter(user=request.user.pk).order_by("created_at"):
        typing = Typing(**decrypted(held.encrypted_typing, request.COOKIES[COOKIE]))
        if typing.page == request.path:
            held.delete()
            taken.append(typing)
    return taken
