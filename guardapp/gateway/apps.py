from collections.abc import Sequence
from typing import Any

from django.apps import AppConfig


class GatewayConfig(AppConfig):
    name = "guardapp.gateway"

    def ready(self) -> None:
        from guardapp.archive.erasure import text_erased
        from guardapp.archive.models import Case
        from guardapp.gateway.models import Conversation, LiveDecision

        def erase_copies(cases: Sequence[Case], **_: Any) -> None:
            for rulebook in {case.rulebook_id for case in cases}:
                queued = LiveDecision.objects.filter(rulebook=rulebook, needs_clinician=True)
                queued.filter(position__in=[case.position for case in cases]).update(replacement="")
                Conversation.objects.filter(rulebook=rulebook, message__in=[case.message for case in cases]).delete()

        text_erased.connect(erase_copies, weak=False)
