"""What a fact's form says of how long the fact takes to read."""

from datetime import timedelta
from typing import Any

from django.conf import settings

from guardapp.archive.reading_time import Duration, ReadingTime, reading_time
from guardapp.authoring.models import Rulebook
from guardapp.pages.drafts.base_form import DraftForm
from guardapp.pages.drafts.previews import as_submitted
from guardapp.pages.filters import roughly
from rulebase.english import counted
from rulebase.errors import InputError


def reading_times(rulebook: Rulebook, form: DraftForm) -> dict[str, Any]:
    unfinished = {"lines": ["Finish describing the fact to see how long it takes to read."]}
    if form.section != "facts" or not form.is_valid():
        return unfinished
    try:
        rules, name = form.applied_to(form.rules)
        fact = as_submitted(rules, rulebook).facts[name]
    except InputError:
        return unfinished  # The preview says why.
    if fact.memory is not None:
        return {"lines": ["It is remembered, so it takes no time to read."]}
    if fact.reader is None:
        return {"lines": ["It comes with the case, so it takes no time to read."]}
    estimate = reading_time(rulebook, name, fact)
    if estimate.live is None:
        return {"lines": ["There is no archived case to time it on yet. It needs no model."]}
    is_too_slow = fact.needs_model and estimate.live.seconds > settings.READER_SECONDS
    return {
        "lines": [_of_the_archive(estimate), f"A live call: {_in_words(estimate.live)}."],
        "basis": _basis(estimate, estimate.live),
        "limit": f"{settings.READER_SECONDS:g}" if is_too_slow else "",
    }


def _of_the_archive(estimate: ReadingTime) -> str:
    cases = counted(estimate.cases, "case")
    if not estimate.cases:
        return "The archive: it is empty, so there is nothing to read yet."
    if not estimate.unread:
        return f"The archive: nothing is left to read in its {cases}."
    if estimate.unread < estimate.cases:
        cases = f"the {estimate.unread:,} or so of its {cases} that are left"
    return f"The archive: {_in_words(estimate.archive)} for {cases}."


def _in_words(duration: Duration) -> str:
    seconds = duration.seconds
    if seconds < 0.01:
        return "under a hundredth of a second"
    if seconds < 0.1:
        return "under a tenth of a second"
    if seconds < 0.95:
        return f"about {seconds:.1f} seconds"
    if seconds < 10:
        return f"about {counted(round(seconds), 'second')}"
    return f"about {roughly(timedelta(seconds=seconds))}"


def _basis(estimate: ReadingTime, live: Duration) -> str:
    if live.is_measured:
        return "Estimated from timings on this installation."
    if estimate.archive.is_measured and estimate.unread:
        return "The archive’s time is from this installation’s pace. The call’s is only typical."
    if estimate.archive.is_measured:
        return "The call’s time is only typical, and was not measured here."
    return "These are only typical figures: this reader has not been timed here yet."
