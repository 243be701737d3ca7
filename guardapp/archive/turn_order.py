"""Linking each new case to the turn before it in its conversation."""

from collections.abc import Collection, Mapping, Sequence

from django.db.models import Max

from guardapp.archive.models import Case, Import, ImportState
from rulebase.formats.cases import CaseRow

# The `previous` of some new rows, by their place among the rows.
Follows = Mapping[int, int | None]


def has_turns(rulebook: int) -> bool:
    """Two queries, so that each can use its own index."""
    cases = Case.objects.filter(rulebook=rulebook)
    is_named = cases.filter(conversation__isnull=False).exists()
    return is_named or cases.filter(previous__isnull=False).exists()


def files_that_follow(source: Import) -> list[str]:
    """The files of the later imports in use whose turns follow some of this one's."""
    later = source.rulebook.imports.filter(pk__gt=source.pk, state=ImportState.DONE)
    cases = source.rulebook.cases.filter(previous__isnull=False, source__in=later)
    names: set[str] = set()
    for start, stop in source.ranges:
        following = cases.filter(previous__gte=start, previous__lt=stop)
        names.update(following.values_list("source__file_name", flat=True).distinct())
    return sorted(names)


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
