"""What is asked of a language model, whichever one it is."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Protocol


class Unusable(Exception):
    """Why an answer cannot be used, in words that fit both a clinician and the model that is asked
    again.
    """


@dataclass(frozen=True)
class Task:
    instructions: str
    worked: tuple[tuple[str, str], ...]
    clear_log_odds: float = 0  # For a question: by how much a local model must prefer yes.
    more_tokens: int = 0  # The room that a chat model needs, beyond that for a short answer.

    def messages(self, text: str) -> list[dict[str, str]]:
        turns = [{"role": "system", "content": self.instructions}]
        for asked, answered in self.worked:
            turns += [
                {"role": "user", "content": asked},
                {"role": "assistant", "content": answered},
            ]
        return [*turns, {"role": "user", "content": text}]


@dataclass(frozen=True)
class Request:
    """`grammar` is in llguidance's Lark, for a writer that can follow it.

    `check` is given an answer, and raises Unusable if it will not do.
    """

    text: str
    grammar: str
    check: Callable[[str], object]


class Writer(Protocol):
    name: str

    def write(self, task: Task, requests: Sequence[Request]) -> Iterator[str]:
        """An answer to each request, in order. It may be empty, or fail its check."""

    def affirms(self, task: Task, questions: Sequence[str]) -> Iterator[bool]:
        """For each question, whether the answer is a clear yes."""
