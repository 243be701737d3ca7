"""The job that looks for checked fixes, or for the remedies of a whole cause."""

from functools import partial

from django.conf import settings

from extraction.policy import propose_patches
from guardapp.archive.live_reader import read_now
from guardapp.archive.model_answers import remembering
from guardapp.authoring.documents import stored
from guardapp.authoring.models import Rulebook
from guardapp.examples.reading import FactsOfExamples
from guardapp.jobs.running import Run
from guardapp.jobs.turns import taking_turns
from guardapp.review.fix_actions import WHOLE_CAUSE
from guardapp.review.fix_effects import effects_of
from guardapp.review.models import FixSearch, Proof
from guardapp.review.stored_findings import findings_of, stored_finding
from rulebase.findings import Finding, Kind
from rulebase.formats.documents import write_json
from rulebase.proof.budget import budget
from rulebase.repair.candidates import responsible_check
from rulebase.repair.fixes import Fix, Repair, repair
from rulebase.repair.remedies import remedies
from rulebase.rulebook import Check
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.findings import FindingWords


@taking_turns
def run_search(run: Run, search_id: int) -> None:
    search = FixSearch.objects.filter(pk=search_id, result="").select_related("proof").first()
    if search is None:  # The draft has moved on.
        return
    proposed: list[Check] = []
    if search.index == WHOLE_CAUSE:
        cause = findings_of(search.proof.groups.get(order=search.order))
        with budget(settings.PROOF_BUDGET_SECONDS):
            found = _remedies(run, search.proof, cause)
    else:
        finding = stored_finding(search.proof, search.order, search.index)
        assert finding is not None
        if search.with_model:
            proposed = _proposed_by_model(run, search.proof.rules, finding)
        with budget(settings.PROOF_BUDGET_SECONDS):
            found = _fixes(run, search.proof, finding, proposed)
    result = result_of(found) | {"proposed": len(proposed)}
    with run.writing(finished=True):
        FixSearch.objects.filter(pk=search.pk).update(result=write_json(result))


def result_of(found: Repair) -> dict[str, object]:
    return {
        # Labels change, so what is left out is decided afresh whenever the fixes are shown.
        "fixes": [_storable(fix) for fix in (*found.fixes, *found.left_out)],
        "refused": {reason.value: count for reason, count in found.refused.items()},
        "refused_from_model": {
            reason.value: count for reason, count in found.refused_from_model.items()
        },
        "ran_out_of_time": found.ran_out_of_time,
    }


def releases_unsafe(rulebook: Rulebook, rules: Rules, patched: Rules) -> bool:
    (effect,) = effects_of(rulebook, rules, [patched])
    return effect.unsafe_released > 0


def _proposed_by_model(run: Run, rules: Rules, finding: Finding) -> list[Check]:
    if (check := responsible_check(rules, finding)) is None:
        return []
    run.progress("Asking the model", 0, 0)
    return propose_patches(rules, check.id, FindingWords(rules).says(finding))


def _fixes(run: Run, proof: Proof, finding: Finding, proposed: list[Check]) -> Repair:
    found = repair(
        proof.rules,
        finding,
        proposed,
        timeout_seconds=settings.PROOF_SECONDS,
        model_facts=examples_reader(proof.rulebook),
        progress=partial(report_progress, run),
        releases_unsafe=partial(releases_unsafe, proof.rulebook, proof.rules),
    )
    if finding.kind is Kind.GUARANTEE:  # It is a cause by itself, so its remedy is shown here.
        limited = _remedies(run, proof, [finding])
        found.fixes += limited.fixes
        found.refused += limited.refused
        found.ran_out_of_time |= limited.ran_out_of_time
    return found


def _remedies(run: Run, proof: Proof, cause: list[Finding]) -> Repair:
    return remedies(
        proof.rules,
        cause,
        timeout_seconds=settings.PROOF_SECONDS,
        model_facts=examples_reader(proof.rulebook),
        progress=partial(report_progress, run),
    )


def report_progress(run: Run, tried: int) -> None:
    run.progress(f"Proving change {tried + 1}", 0, 0)


def examples_reader(rulebook: Rulebook) -> FactsOfExamples:
    return FactsOfExamples(rulebook, remembering(read_now))


def _storable(fix: Fix) -> dict[str, object]:
    return {
        "way": fix.way.value,
        "document": stored(fix.rulebook),
        "verdict": fix.change.verdict,
        "cases": fix.change.witnesses,
        "faults_removed": fix.faults_removed,
        "collisions": fix.collisions,
    }
