"""Scripts for `mock_chat.serving` with a context of limited size. Four characters are a token."""

import json
from itertools import takewhile

from tests.extraction.mock_chat import choosing


def tokens_of(messages):
    text = "".join(f"<{turn['role']}>{turn['content']}<end>" for turn in messages)
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def shared_start(one, other):
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(one, other, strict=False))))


def keeping_the_end(messages, context):
    """Ollama: the first four tokens, and as much of the end as fits."""
    tokens = tokens_of(messages)
    return tokens[:4] + tokens[4 - context :]


def keeping_half(messages, context):
    """Newer Ollama, which leaves half of the context for the answer."""
    return keeping_the_end(messages, context // 2 + 2)


def erasing_blocks(messages, context):
    """Older llama.cpp: whole blocks of half a context, so what is left has no telltale length."""
    tokens, block = tokens_of(messages), context // 2
    return tokens[(len(tokens) - block) // block * block :]


def dropping_turns(messages, context):
    """Ollama, before it cuts tokens: the oldest turns but the system's."""
    while len(tokens_of(messages)) > context and len(messages) > 2:
        messages = [messages[0], *messages[2:]]
    return tokens_of(messages)


def with_context(context, cut=keeping_the_end, hides_cached=False):
    """It answers "no" whatever it is asked."""
    cached = []

    def answer(request):
        kept = tokens_of(request["messages"])
        if len(kept) > context:
            kept = cut(request["messages"], context)
        count = len(kept)
        if hides_cached:
            count -= max((shared_start(kept, each) for each in cached), default=0)
            cached.append(kept)
        content = json.dumps({"quote": "", "answer": "no"})
        usage = {"prompt_tokens": count, "completion_tokens": len(content) // 4}
        return choosing({"content": content}, "stop", usage=usage)

    return answer
