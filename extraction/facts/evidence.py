"""A fact's value in one case, with where it came from."""

from dataclasses import dataclass

from rulebase.facts import FAULTY, Observed
from rulebase.patterns import Span


@dataclass(frozen=True, slots=True)
class Evidence:
    """`source` is "column", "unread", "absent", "kept", "remembered", or a reader's key.

    `failed` says that a model was asked and gave no usable answer, so asking again may help.
    """

    observed: Observed
    source: str
    spans: tuple[Span, ...] = ()
    score: float | None = None
    failed: bool = False


# The case neither supplies the fact nor has a text to read it from.
ABSENT = Evidence(None, "absent")
# The model has yet to read this text. That is faulty rather than unknown, because an unknown fact
# may be assumed to be "no", and this one never may.
NOT_YET_READ = Evidence(FAULTY, "unread")
