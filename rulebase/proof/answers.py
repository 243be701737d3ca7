"""What Z3 has said, kept from one proof to the next."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Answer = TypeVar("Answer")
# A proof of 1,000 checks leaves about 4,000.
_MOST_ANSWERS = 40_000
_UNASKED = object()


class Answers:
    """Give one to several proofs, and each asks Z3 only what the others have not.

    An answer is filed under the digests of its formulas, so it is right for any rulebook that asks
    the same. Threads may share it. What has gone unused for longest is forgotten first.
    """

    def __init__(self, most: int = _MOST_ANSWERS) -> None:
        self._most = most
        self._kept: OrderedDict[Hashable, Any] = OrderedDict()
        self._lock = threading.Lock()

    def to(self, question: Hashable, ask: Callable[[], Answer]) -> Answer:
        """An undecided question raises an error, so nothing is kept of it."""
        answer: Answer = self.get(question, _UNASKED)
        if answer is _UNASKED:
            answer = ask()
            self.keep(question, answer)
        return answer

    def get(self, question: Hashable, otherwise: object = None) -> Any:
        with self._lock:
            if question not in self._kept:
                return otherwise
            self._kept.move_to_end(question)
            return self._kept[question]

    def keep(self, question: Hashable, answer: object) -> None:
        with self._lock:
            self._kept[question] = answer
            if len(self._kept) > self._most:
                self._kept.popitem(last=False)
