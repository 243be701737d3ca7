"""The job in which a model reads the reported cases alone, so that their states can be known."""

import numpy as np

from guardapp.archive.memory import positions_to_read
from guardapp.archive.model_job import named_model_facts, read_cases
from guardapp.authoring.models import Rulebook, State
from guardapp.jobs.running import Run


def read_reported_cases(run: Run, rulebook_id: int) -> None:
    rulebook = Rulebook.objects.get(pk=rulebook_id)
    revisions = rulebook.revisions.filter(state__in=(State.LIVE, State.IN_REVIEW))
    every = [rulebook.draft.pinned_rules, *(each.rules for each in revisions)]
    facts = named_model_facts(*every)
    positions = sorted(rulebook.incidents.values_list("case__position", flat=True))
    if any(rules.remembered for rules in every):
        positions = positions_to_read(rulebook_id, positions)
    if unavailable := read_cases(run, rulebook_id, facts, np.array(positions, np.int64)):
        raise unavailable
