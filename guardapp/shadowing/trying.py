"""The job that tries a stretch's new cases.

Each batch's rows are stored together with the stretch's new position, so a worker can die at any
point. The database lets a revision have one row for a case.
"""

import time
from collections.abc import Sequence

import numpy as np

from extraction.facts.observing import asks_for
from guardapp.archive.model_job import named_model_facts, read_cases, read_texts
from guardapp.archive.models import Case
from guardapp.authoring.models import Revision, State
from guardapp.jobs.running import Run
from guardapp.shadowing.arrivals import Arrival, arrivals_of
from guardapp.shadowing.comparing import compared, retold
from guardapp.shadowing.work import end_of
from guardapp.trials.differences import Result
from guardapp.trials.models import Stretch, TriedCase

# On SQLite a live call waits for any other write, so each is kept to a few milliseconds.
CASES_AT_A_TIME = 100
# A slow model may never catch up with the traffic, and replays share its queue.
_SECONDS_A_TURN = 120
_WORKED_OUT = ["result", "outcome", "checks_lost", "checks_gained", "unsent"]


def try_cases(run: Run, stretch_id: int) -> None:
    """The scheduler asks for another job while any case is left."""
    stretch = Stretch.objects.select_related("revision__rulebook").get(pk=stretch_id)
    if stretch.revision.state != State.IN_REVIEW:
        return
    _read_again(run, stretch.revision)
    first = stretch.next_position
    end = end_of(stretch)
    deadline = time.monotonic() + _SECONDS_A_TURN
    while stretch.next_position < end and time.monotonic() < deadline:
        run.progress("Trying live cases", stretch.next_position - first, end - first)
        _try_batch(run, stretch, end)


def _try_batch(run: Run, stretch: Stretch, end: int) -> None:
    revision = stretch.revision
    untried = stretch.untried().filter(position__lt=end).order_by("position")
    cases = list(untried[:CASES_AT_A_TIME])
    arrivals = [
        arrival
        for arrival in arrivals_of(revision.rulebook_id, cases)
        # LiteLLM's replies are archived a while after they are decided.
        if arrival.at >= stretch.started_at
    ]
    rows = _read_and_compare(run, revision, arrivals)
    stretch.next_position = cases[-1].position + 1 if len(cases) == CASES_AT_A_TIME else end
    with run.writing():
        TriedCase.objects.bulk_create(rows, ignore_conflicts=True)
        stretch.save(update_fields=["next_position"])


def _read_again(run: Run, revision: Revision) -> None:
    waiting = revision.tried_cases.filter(result=Result.TO_READ_AGAIN)
    while earlier := dict(waiting.values_list("case", "pk")[:CASES_AT_A_TIME]):
        cases = list(Case.objects.filter(pk__in=earlier))
        rows = _read_and_compare(run, revision, arrivals_of(revision.rulebook_id, cases))
        for row in rows:
            row.pk = earlier[row.case_id]
        with run.writing():
            TriedCase.objects.bulk_update(rows, _WORKED_OUT)


def _read_and_compare(run: Run, revision: Revision, arrivals: Sequence[Arrival]) -> list[TriedCase]:
    """Models run in this worker. The reader process is left to live calls."""
    if revision.rules.remembered:
        turns = retold(revision, arrivals)
        # A whole chat's turns have no cases of their own, so the texts are read and not the cases.
        exchanges = [case.exchange for case in turns.cases.values()]
        for name, fact in named_model_facts(revision.rules):
            read_texts(run, fact, [ask.texts for ask in asks_for([(name, fact)], exchanges)])
        return compared(revision, arrivals, turns)
    if arrivals and (facts := named_model_facts(revision.rules)):
        positions = np.array([arrival.case.position for arrival in arrivals])
        read_cases(run, revision.rulebook_id, facts, positions)
    return compared(revision, arrivals)
