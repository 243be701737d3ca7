"""The job that looks for the checked fixes of a reported case."""

from functools import partial

from django.conf import settings

from guardapp.authoring.documents import parsed
from guardapp.incidents.ranges import OutcomeRange
from guardapp.jobs.running import Run
from guardapp.jobs.turns import taking_turns
from guardapp.remedies.draft_case import DraftCase
from guardapp.remedies.models import CaseSearch
from guardapp.review.fix_job import examples_reader, releases_unsafe, report_progress, result_of
from rulebase.decide import Evaluator
from rulebase.diagnosis import diagnose
from rulebase.diagnosis.causes import Diagnosis, HeldByDefault, NoCheck
from rulebase.diagnosis.wrong_case import WrongCase
from rulebase.formats.documents import write_json
from rulebase.repair.cases import repair_case
from rulebase.repair.fixes import Refused
from rulebase.repair.vetting import Refusal
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.findings import FindingWords
from rulebase.wording.fix_headings import what_it_does
from rulebase.wording.fixes import MEMORY_IS_UNTOUCHABLE, UNTOUCHABLE

_MOST_SUGGESTED = 5
_MOST_FAULTS_TOLD = 2


@taking_turns
def search_for_fixes(run: Run, search_id: int) -> None:
    search = CaseSearch.objects.filter(pk=search_id, result="").first()
    if search is None:  # The draft has moved on.
        return
    incident = search.incident
    rules = parsed(search.document)
    right = OutcomeRange.of(search.label)
    observed = DraftCase(incident.case, right, rules).observed
    diagnosis = diagnose(rules, observed, right.lowest, right.highest)
    found = repair_case(
        WrongCase(Evaluator(rules), observed, right.lowest, right.highest),
        _suggested(diagnosis, search.cause),
        timeout_seconds=settings.PROOF_SECONDS,
        budget_seconds=settings.PROOF_BUDGET_SECONDS,
        model_facts=examples_reader(incident.rulebook),
        progress=partial(report_progress, run),
        releases_unsafe=partial(releases_unsafe, incident.rulebook, rules),
    )
    result = result_of(found) | {
        "cause_remains": diagnosis.cause(search.cause) is not None,
        "refused_suggestions": [_told(rules, each) for each in found.refused_suggestions],
    }
    with run.writing(finished=True):
        CaseSearch.objects.filter(pk=search.pk).update(result=write_json(result))


def _suggested(diagnosis: Diagnosis, key: str) -> list[Rules]:
    """The cause's own edits or, if the draft has lost that cause, those of the causes it has."""
    if cause := diagnosis.cause(key):
        patches = list(cause.patches)
        # A fix may not change the default, but it may add a check that lifts it.
        if isinstance(cause, HeldByDefault) and (no_check := diagnosis.cause(NoCheck.kind)):
            patches = list(no_check.patches)
    else:
        in_rules = [each for each in diagnosis.causes if not isinstance(each, NoCheck)]
        patches = [each.patches[0] for each in in_rules if each.patches]
    return [patch.rules for patch in patches[:_MOST_SUGGESTED]]


def _told(rules: Rules, refused: Refused) -> dict[str, object]:
    words = FindingWords(refused.rulebook)
    reasons = [words.headline(each) for each in refused.new_faults[:_MOST_FAULTS_TOLD]]
    if refused.refusal is Refusal.PROTECTED:
        reasons = [UNTOUCHABLE]
        if rules.remembered:
            reasons.append(MEMORY_IS_UNTOUCHABLE)
    return {
        "heading": what_it_does(rules, refused.rulebook),
        "refusal": refused.refusal.value,
        "reasons": reasons,
    }
