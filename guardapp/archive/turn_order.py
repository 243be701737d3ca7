"""Linking each new case to the turn before it in its conversation."""

from collections.abc import Collection, Mapping, Sequence

from django.db.models import Max

from guardapp.archive.models import Case, ImportState
from rulebase.formats.cases import CaseRow

# The `previous` of some new rows, by their place among the rows.
Follows = Mapping[int, int | None]


def latest_turns(rulebook: int, conversations: Collection[str]) -> dict[str, int]:
    """The position of each conversation's latest turn that is not withdrawn."""
    if not conversations:
        return {}
    turns = Case.objects.filter(rulebook=rulebook, conversation__in=conversations)
    standing = turns.exclude(source__state=ImportState.WITHDRAWN)
    latest = standing.values_list("conversation").annotate(Max("position"))
    return {str(conversation): position for conversation, position in latest}


def turns_before(
    rulebook: int, positions: range, rows: Sequence[CaseRow], follows: Follows
) -> list[int | None]:
    """For rows about to take these positions, under the archive's lock.

    A row that `follows` leaves out comes after the latest turn of its conversation.
    """
    unlinked = (row for place, row in enumerate(rows) if place not in follows)
    latest = latest_turns(rulebook, {row.conversation for row in unlinked if row.conversation})
    before = []
    for place, (position, row) in enumerate(zip(positions, rows, strict=True)):
        previous = follows.get(place, latest.get(row.conversation))
        if previous is not None and previous >= position:
            raise ValueError("a turn must follow an earlier case")
        before.append(previous)
        if row.conversation:
            latest[row.conversation] = position
    return before
