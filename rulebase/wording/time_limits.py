"""Saying that a proof or a search ran out of time, and what to do about it."""

from rulebase.wording.durations import duration_in_words

WHAT_HELPS = (
    "Simplify what the undecided questions name: fewer facts in one count, smaller weights, or a "
    "narrower range for a number."
)
SEARCH_RAN_OUT = (
    "Time ran out before every change was tried, so there may be other fixes. "
    "If the findings have undecided questions, settle those first."
)


def budget_sentence(seconds: float) -> str:
    allowed = "1 second" if seconds == 1 else f"{seconds:g} seconds"
    if seconds % 60 == 0:
        allowed = duration_in_words(int(seconds // 60))
    return f"Time ran out: a proof may take {allowed} in all, and this one needed more."
