"""A fact's value in one case, with where it came from."""

from dataclasses import dataclass, field
from enum import StrEnum

from rulebase.facts import FAULTY, Observed
from rulebase.patterns import Span


class WhyUnread(StrEnum):
    BUSY = "busy"
    LATE = "late"
    UNAVAILABLE = "unavailable"
    TOO_LONG = "too_long"
    SLOW_SEARCH = "slow_search"


@dataclass(frozen=True, slots=True)
class Evidence:
    """`source` is "column", "unread", "absent", "kept", "remembered", or a reader's key.

    `failed` says that a model was asked and gave no usable answer, so asking again may help.
    `why` explains a faulty fact to people, where that is known. Nothing is decided on it.
    """

    observed: Observed
    source: str
    spans: tuple[Span, ...] = ()
    score: float | None = None
    failed: bool = False
    why: WhyUnread | None = field(default=None, compare=False)


# The case neither supplies the fact nor has a text to read it from.
ABSENT = Evidence(None, "absent")
# The model has yet to read this text. That is faulty rather than unknown, because an unknown fact
# may be assumed to be "no", and this one never may.
NOT_YET_READ = Evidence(FAULTY, "unread")
