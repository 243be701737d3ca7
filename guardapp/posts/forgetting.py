"""How long each thing is remembered."""

from collections.abc import Iterable
from datetime import timedelta
from typing import Any

from django.utils import timezone

from guardapp.archive.models import Case
from guardapp.posts.models import HeldTyping, Receipt, TriedStep

ANSWER_LIFE = timedelta(minutes=1)
_ROW_LIFE = timedelta(days=1)


def forget_old_posts() -> None:
    now = timezone.now()
    answered = Receipt.objects.filter(answered_at__lt=now - ANSWER_LIFE)
    answered.exclude(encrypted_answer=None).update(encrypted_answer=None)
    Receipt.objects.filter(created_at__lt=now - _ROW_LIFE).delete()
    HeldTyping.objects.filter(created_at__lt=now - _ROW_LIFE).delete()
    TriedStep.objects.filter(created_at__lt=now - _ROW_LIFE).delete()


def erase_held_typing(cases: Iterable[Case], **_: Any) -> None:
    """Forgets all that is held for the rulebook, and its tried conversations.

    The server cannot read what is held to see which case it quotes.
    """
    rulebooks = {case.rulebook_id for case in cases}
    HeldTyping.objects.filter(rulebook__in=rulebooks).delete()
    TriedStep.objects.filter(rulebook__in=rulebooks).delete()
