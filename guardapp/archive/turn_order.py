"""Linking each new case to the turn before it in its conversation."""

from collections.abc import Collection, Sequence

from django.db.models import Max

from guardapp.archive.models import Case, ImportState
from rulebase.formats.cases import CaseRow


def latest_turns(rulebook: int, conversations: Collection[str]) -> dict[str, int]:
    """The position of each conversation's latest turn that is not withdrawn."""
    if not conversations:
        return {}
    turns = Case.objects.filter(rulebook=rulebook, conversation__in=conversations)
    standing = turns.exclude(source__state=ImportState.WITHDRAWN)
    latest = standing.values_list("conversation").annotate(Max("position"))
    return {str(conversation): position for conversation, position in latest}


def turns_before(rulebook: int, positions: range, rows: Sequence[CaseRow]) -> list[int | None]:
    """For rows about to take these positions, under the archive's lock."""
    latest = latest_turns(rulebook, {row.conversation for row in rows if row.conversation})
    before = []
    for position, row in zip(positions, rows, strict=True):
        before.append(latest.get(row.conversation))
        if row.conversation:
            latest[row.conversation] = position
    return before
