"""Which message a LiteLLM reply answers.

A caller may reuse its ids, and a stream repeats its reply as it grows, so there may be several that
it could answer. It is then judged with each of them.
"""

from collections.abc import Sequence
from typing import NamedTuple

from guardapp.errors import RefusedError
from guardapp.gateway.models import Conversation


class Pairing(NamedTuple):
    own: Conversation  # the likeliest, which keeps the reply
    rivals: list[Conversation]  # other messages that it could answer
    is_new_reply: bool  # it cannot be more of a stream that was seen before


def continues(conversation: Conversation, texts: Sequence[str]) -> bool:
    """Whether the texts repeat the conversation's last ones, perhaps with more."""
    earlier = conversation.texts
    if not earlier:
        return False
    whole_grew = "".join(texts).startswith("".join(earlier))
    choices_grew = all(any(text.startswith(start) for text in texts) for start in earlier)
    return whole_grew or choices_grew


def pair(conversations: Sequence[Conversation], texts: Sequence[str]) -> Pairing:
    """`conversations` are all those with the reply's ids, oldest first."""
    still_open = [each for each in conversations if each.is_open]
    continued = [each for each in conversations if continues(each, texts)]
    if still_open:
        # LiteLLM ends a stream that is blocked.
        continued = [each for each in continued if not each.was_withheld]

    silent = [each for each in still_open if not each.texts]
    unanswered = [each for each in still_open if not each.is_answered]
    likeliest_first = [*silent, *reversed(continued), *unanswered]
    if not likeliest_first:
        raise RefusedError(
            "No message came before this reply. Set the guardrail's mode to [pre_call, post_call]."
        )
    own = likeliest_first[0]

    # A mere repeat has been judged with its earlier message already.
    grown = [each for each in continued if each.texts != list(texts)]
    could_answer = (
        conversations if any(each.pairing_unsure for each in grown) else [*still_open, *grown]
    )
    rivals = {
        each.pk: each
        for each in could_answer
        if (each.message, each.turns, each.session) != (own.message, own.turns, own.session)
    }
    return Pairing(own, list(rivals.values()), is_new_reply=not continued)
