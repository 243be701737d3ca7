"""Bad input, with its place and its cause."""

from collections.abc import Iterable
from dataclasses import dataclass

Path = tuple[str | int, ...]


class InputError(Exception):
    """Something a person supplied cannot be used. The message is written for them."""


@dataclass(frozen=True)
class Problem:
    path: Path
    cause: str
    place: str = ""

    def __str__(self) -> str:
        place = self.place or ".".join(str(step) for step in self.path)
        return f"{place}: {self.cause}" if place else self.cause


class RulebookError(InputError):
    def __init__(self, problems: Iterable[Problem]) -> None:
        self.problems = tuple(problems)
        super().__init__("\n".join(str(problem) for problem in self.problems))
