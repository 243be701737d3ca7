"""Finding out whether a chat server read the whole of a prompt.

Some servers cut a prompt that is longer than their context, and answer as if nothing had happened.
The only trace is their count of its tokens. One count proves nothing, since tokenizers differ and
some servers leave out what they had cached. So the server is asked to count the prompt afresh, and
also each half of it: if the halves add up to more than the whole, the whole was cut.
"""

import secrets
from collections.abc import Callable

from extraction.facts.chat_completions import Usage
from extraction.facts.chat_dialects import Messages
from extraction.facts.deadlines import threads_with_deadline
from extraction.facts.errors import Cause, NoAnswer

# The smallest default context is 2,048 tokens, and a server that cuts keeps at least half of it.
_SHORT_TOKENS = 1000
_SHORT_BYTES = 3000
# These two catch a smaller context, and a server that has restarted with one.
_MOST_BYTES_A_TOKEN = 5.5  # English takes about 4.
_CONTEXT_STEP = 512
_BYTES_THAT_ALWAYS_FIT = 1500
_SMALLEST_CONTEXT = 250  # A count below this is a cached prompt's, or a placeholder.
# Cutting a message in two changes its tokens a little.
_SLACK = 12
_SLACK_FOR_A_MESSAGE = 2
_ONE_TOKEN = " the"

# The tokens that the server counts in these messages, or None if it does not say.
Count = Callable[[Messages], int | None]


class TruncationCheck:
    """It remembers the largest prompt that fitted, so that few are asked about.

    Once a server has cut one, every long prompt is. Threads may share it.
    """

    def __init__(self) -> None:
        self._largest = (0, 0)  # bytes of the prompt, and tokens with its answer
        self._has_cut = False

    def require_whole(self, messages: Messages, usage: Usage, count: Count) -> None:
        """Raises NoAnswer if the answer that came with `usage` was to a part of the messages."""
        size = sum(len(turn["content"].encode(errors="replace")) for turn in messages)
        counted = usage.prompt_tokens
        if not counted or size < _BYTES_THAT_ALWAYS_FIT:
            return
        answer_tokens = usage.completion_tokens or 0
        tokens = counted + answer_tokens
        is_odd = size > _MOST_BYTES_A_TOKEN * counted or _is_at_a_limit(counted)
        is_no_larger = size <= self._largest[0] and tokens <= self._largest[1]
        is_known_to_fit = is_no_larger and not self._has_cut
        is_short = size < _SHORT_BYTES and tokens < _SHORT_TOKENS
        if not is_odd and (is_known_to_fit or is_short):
            return

        looks_cut = is_odd and counted >= _SMALLEST_CONTEXT
        try:
            is_cut = _is_cut(messages, answer_tokens, count)
        except NoAnswer as failure:
            # A server that refuses what is too long does not cut it.
            if looks_cut and failure.cause is not Cause.TOO_LONG:
                raise
            return
        if is_cut or (is_cut is None and looks_cut):
            self._has_cut = True
            raise NoAnswer(Cause.TRUNCATED, f"it counted {counted:,} tokens")
        self._largest = max(self._largest, (size, tokens))


def _is_at_a_limit(tokens: int) -> bool:
    """What is kept is a context or half of one, give or take a few tokens at its start."""
    return tokens >= _CONTEXT_STEP - 1 and (tokens + 1) % _CONTEXT_STEP <= 6


def _is_cut(messages: Messages, answer_tokens: int, count: Count) -> bool | None:
    """None if the server's counts tell nothing.

    Room for the answer is added, since a server that runs out while answering cuts the prompt then.
    """
    slack = _SLACK + _SLACK_FOR_A_MESSAGE * len(messages)
    whole = [turn["content"] for turn in messages]
    whole[-1] += _ONE_TOKEN * (answer_tokens + 2 * slack)
    first_half = [text[: len(text) // 2] for text in whole]
    second_half = [text[len(text) // 2 :] for text in whole]
    versions = [whole, first_half, second_half, [""] * len(whole)]
    with threads_with_deadline(len(versions)) as pool:
        of_whole, of_first, of_second, of_nothing = pool.map(
            count, [_uncached(messages, texts) for texts in versions]
        )
    if not (of_whole and of_first and of_second and of_nothing) or of_first <= of_nothing:
        return None
    return of_first + of_second - of_nothing > of_whole + slack


def _uncached(messages: Messages, texts: list[str]) -> Messages:
    """The same turns with these texts, after a start that no cache has seen. No turn is empty."""
    texts = [f"{secrets.randbelow(10**9):09}{texts[0]}", *texts[1:]]
    return [{**turn, "content": f". {text}"} for turn, text in zip(messages, texts, strict=True)]
