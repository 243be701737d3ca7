"""What an import found wrong with the order of its turns, in words."""

from datetime import datetime
from enum import StrEnum
from typing import NamedTuple

from guardapp.archive.days import day_of
from guardapp.archive.models import Import
from rulebase import limits
from rulebase.english import counted
from rulebase.formats.cases import CaseRow

Counts = dict[str, list[int]]  # for each concern, how often it arose and in which row first


class Concern(StrEnum):
    BACKWARDS = "backwards"
    AFTER_A_GAP = "after_a_gap"
    UNPLACED = "unplaced"
    CONTINUED = "continued"
    KEPT_APART = "kept_apart"
    STORED_UNLINKED = "stored_unlinked"
    STORED_WHOLE = "stored_whole"
    TOO_LONG = "too_long"


_SAME_IDS = "the id of an earlier one in the archive, but different turns"
# What is counted, what is said of it, and what follows.
_WORDING = {
    Concern.BACKWARDS: (
        ("turn is", "turns are"),
        "dated before the turn above it in its conversation",
        "Turns are taken in the file’s order. If the file has the newest first, withdraw this "
        "import, sort the file oldest first, and import it again.",
    ),
    Concern.AFTER_A_GAP: (
        ("turn comes", "turns come"),
        "after one that is not in the archive",
        "From there on, what the conversation remembers is unknown. To close the gap, withdraw "
        "this import and import the whole conversation.",
    ),
    Concern.UNPLACED: (
        ("row", "rows"),
        "could not be read far enough to tell the conversation",
        "Each is taken for a turn of the conversation above it. If it belongs to another, that "
        "one has lost a turn: withdraw this import, mend the file, and import it again.",
    ),
    Concern.CONTINUED: (
        ("conversation has", "conversations have"),
        _SAME_IDS,
        "Each was added to the end of the earlier one. If they are different conversations, "
        "withdraw this import, import it again, and keep them separate.",
    ),
    Concern.KEPT_APART: (
        ("conversation has", "conversations have"),
        _SAME_IDS,
        "Each was kept separate, and remembers nothing of the earlier one.",
    ),
    Concern.STORED_UNLINKED: (
        ("conversation was", "conversations were"),
        "partly in the archive already, without the earlier turns that this file gives",
        "Stored cases are not joined up again. Withdraw the imports that hold them, and import "
        "this file again.",
    ),
    Concern.STORED_WHOLE: (
        ("chat is", "chats are"),
        "also in the archive as a single case",
        "Withdraw the earlier import, or replays will count those replies twice.",
    ),
    Concern.TOO_LONG: (
        ("turn comes", "turns come"),
        f"after {limits.CONVERSATION_TURNS:,} others with the same conversation",
        "From there on, what it remembers is unknown. Check that the right column was chosen.",
    ),
}


def count(counts: Counts, concern: Concern, row: int) -> None:
    times, first_row = counts.get(concern, (0, row))
    counts[concern] = [times + 1, first_row]


def _finding(concern: Concern, counts: Counts) -> str:
    times, row = counts[concern]
    nouns, what, _ = _WORDING[concern]
    place = f"row {row}" if times == 1 else f"the first is in row {row}"
    return f"{counted(times, *nouns)} {what} ({place})"


def warnings_of(source: Import) -> list[str]:
    counts = source.turn_concerns
    return [
        f"{_finding(concern, counts)}. {_WORDING[concern][2]}"
        for concern in Concern
        if concern in counts
    ]


def question_about_ids(counts: Counts) -> str:
    """Empty if no conversation needs it."""
    found = [counts[each] for each in (Concern.CONTINUED, Concern.KEPT_APART) if each in counts]
    if not found:
        return ""
    together = [sum(times for times, _ in found), min(row for _, row in found)]
    return _finding(Concern.CONTINUED, {Concern.CONTINUED: together})


class _Dated(NamedTuple):
    moment: datetime
    day_only: bool


class DateOrderCheck:
    """Takes a file's turns in order."""

    def __init__(self) -> None:
        self._latest: dict[str, _Dated] = {}

    def runs_backwards(self, case: CaseRow) -> bool:
        if case.occurred_at is None or not case.conversation:
            return False
        dated = _Dated(case.occurred_at, case.day_only)
        above = self._latest.get(case.conversation, dated)
        self._latest[case.conversation] = dated
        if dated.day_only or above.day_only:
            return day_of(*dated) < day_of(*above)
        return dated.moment < above.moment
