"""Writing the grammars that llguidance holds a local model to."""

import json
from collections.abc import Iterable


def one_of(texts: Iterable[str]) -> str:
    """Each word is a terminal of its own, because the lexer never backs out of a longer one."""
    options = []
    for text in sorted(set(texts)):
        words = text.replace(" ", "\0 ").split("\0")
        options.append(" ".join(json.dumps(word, ensure_ascii=False) for word in words if word))
    return f"({' | '.join(options)})"
