"""Fetching the turns that came before some cases, in one query however long they run."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from django.db.models import F
from django.db.models.expressions import RawSQL

from guardapp.archive.models import Case, ImportState

# Each step is a subquery and not a join, so that no database scans the archive for it.
_FOLLOW_PREVIOUS = """
    WITH RECURSIVE chain (place) AS (
        SELECT position FROM {table} WHERE rulebook_id = %s AND position IN ({starts})
        UNION
        SELECT (SELECT previous FROM {table} WHERE rulebook_id = %s AND position = chain.place)
        FROM chain WHERE place IS NOT NULL
    )
    SELECT place FROM chain WHERE place IS NOT NULL
"""


@dataclass(frozen=True)
class EarlierTurns:
    cases: Mapping[int, Case] = field(default_factory=dict)  # by position, lowest first
    # Those whose import was withdrawn or is unfinished, which no replay counts.
    withdrawn: Collection[int] = ()

    def up_to(self, position: int | None) -> list[Case]:
        """The turn at this position and all before it, oldest first."""
        turns = []
        while position in self.cases:
            assert position is not None
            turns.append(self.cases[position])
            position = turns[-1].previous
        return turns[::-1]


def turns_up_to(rulebook: int, positions: Collection[int]) -> EarlierTurns:
    """The cases at these positions, and every turn before each."""
    if not positions:
        return EarlierTurns()
    sql = _FOLLOW_PREVIOUS.format(
        table=Case._meta.db_table, starts=", ".join(["%s"] * len(positions))
    )
    chain = RawSQL(sql, [rulebook, *positions, rulebook])
    found = Case.objects.filter(rulebook=rulebook, position__in=chain).order_by("position")
    turns = list(found.annotate(import_state=F("source__state")))
    return EarlierTurns(
        {turn.position: turn for turn in turns},
        {turn.position for turn in turns if turn.import_state not in (None, ImportState.DONE)},
    )


def turns_before_cases(cases: Sequence[Case]) -> EarlierTurns:
    """The cases are of one rulebook. First turns cost no query."""
    positions = {case.previous for case in cases if case.previous is not None}
    return turns_up_to(cases[0].rulebook_id, positions) if positions else EarlierTurns()
