"""Trying an unsaved fact on the archive."""

from typing import Any

import numpy as np

from extraction.facts.evidence import WhyUnread
from guardapp.archive.live_reader import read_now
from guardapp.archive.model_answers import evidence_of, remembering
from guardapp.archive.models import Case
from guardapp.archive.segments import cases_at, usable_positions
from guardapp.archive.work import model_facts
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request
from guardapp.pages.archive.case_access import open_cases
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.previews import as_submitted
from guardapp.rating.blinding import blind_positions
from guardapp.rating.labels import without_columns
from guardapp.waiting import waiting_as_page

_SAMPLE = 8
_SAMPLE_WITH_NO_MODEL = 500
_SECONDS_FOR_A_SAMPLE = 120
_BUSY = "Too much is already waiting for the model. Try again in a minute."
_NO_ANSWER = "The model did not answer. It may still be downloading; try again in a few minutes."


def sample_cases(request: Request, rulebook: Rulebook, size: int) -> list[Case]:
    """The same each time, so that two wordings can be compared. None of them is blind."""
    positions = np.setdiff1d(
        usable_positions(rulebook), list(blind_positions(request.user, rulebook))
    )
    drawn = np.random.default_rng(rulebook.pk).permutation(positions)[:size]
    return [case for batch in cases_at(rulebook.pk, drawn) for case in batch]


def sample_readings(request: Request, rulebook: Rulebook, form: DraftForm) -> dict[str, Any]:
    """How an unsaved fact reads a few archived cases."""
    if form.section != "facts" or not form.is_valid():
        return {"problem": "Finish describing the fact first."}
    rules, name = form.applied_to(form.rules)
    fact = as_submitted(rules, rulebook).facts[name]
    if fact.memory is not None:
        return {"problem": "A remembered fact is not read from a case. See it at work in “Try it”."}
    size = _SAMPLE if name in model_facts(rules) else _SAMPLE_WITH_NO_MODEL
    cases = sample_cases(request, rulebook, size)
    if not cases:
        return {"problem": "There are no archived cases to try it on yet."}
    to_read = [without_columns(case) for case in cases] if fact.read else cases
    with waiting_as_page(rulebook.pk, _SECONDS_FOR_A_SAMPLE) as wait:
        evidence = evidence_of(name, fact, to_read, remembering(read_now))
    if all(each.source == "unread" for each in evidence):
        return {"problem": _BUSY if WhyUnread.BUSY in wait.unread.values() else _NO_ANSWER}
    pairs = zip(cases, evidence, strict=True)
    yes_first = sorted(pairs, key=lambda pair: pair[1].observed is not True)
    shown = yes_first[:_SAMPLE]
    opened = open_cases(request, [case for case, _ in shown])
    return {
        "rows": [
            each.showing(name, fact, found) for each, (_, found) in zip(opened, shown, strict=True)
        ],
        "tried": len(cases),
        "yes": sum(each.observed is True for each in evidence),
        "unknown": sum(fact.code(each.observed) is None for each in evidence),
        "fact": fact,
    }
