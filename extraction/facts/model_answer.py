"""What a model made of one fact in one exchange, before any threshold is applied.

It holds offsets and numbers, and never the patient's words, so it can be stored.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Self

from rulebase.patterns import Span


@dataclass(frozen=True)
class Candidate:
    """A value the fact may have: a choice's position, or an exact fraction in `unit`."""

    value: str
    score: float
    unit: str = ""


@dataclass(frozen=True)
class ModelAnswer:
    """A yes/no fact has `score`, and its log-odds in `scores`. Other facts have `candidates`.

    `partial` says that one of two texts was absent, so that what was not found may have been in it.
    `likeness` is the text's embedding multiplied by the weights of the fact's classifier.
    `refused` says that it failed because a content filter refused this text, and not because the
    reader is down. `too_long` says that it failed because the text did not fit the model's context.
    """

    score: float | None = None
    scores: tuple[float, ...] = ()
    candidates: tuple[Candidate, ...] = ()
    span: Span | None = None
    partial: bool = False
    likeness: float | None = None
    failed: bool = False
    refused: bool = False
    too_long: bool = False

    def to_data(self) -> dict[str, Any]:
        """Fields that say nothing are left out. A score of zero says something."""
        data = asdict(self)
        for key in ("scores", "candidates"):
            data[key] = list(data[key]) or None
        return {
            key: value for key, value in data.items() if value is not None and value is not False
        }

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        return cls(
            score=data.get("score"),
            scores=tuple(data.get("scores", ())),
            candidates=tuple(Candidate(**each) for each in data.get("candidates", ())),
            span=Span(**data["span"]) if "span" in data else None,
            partial=data.get("partial", False),
            likeness=data.get("likeness"),
            failed=data.get("failed", False),
            refused=data.get("refused", False),
            too_long=data.get("too_long", False),
        )


# There was no text, or nothing in it either way. The fact is unknown.
CANNOT_TELL = ModelAnswer()
# The model did not answer. The fact is faulty.
FAILED = ModelAnswer(failed=True)
REFUSED = ModelAnswer(failed=True, refused=True)
TOO_LONG = ModelAnswer(failed=True, too_long=True)
