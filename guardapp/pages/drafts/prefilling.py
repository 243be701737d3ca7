"""New items that start from something else, such as a finding, a case, a policy or a column."""

from django.shortcuts import get_object_or_404

from guardapp.archive.columns import unclaimed_columns
from guardapp.authoring.models import Rulebook
from guardapp.pages.access import Request, whole
from guardapp.pages.drafts.base_form import flat
from guardapp.pages.drafts.builder import Fields
from guardapp.pages.drafts.case_forms import typed_fact
from guardapp.pages.drafts.column_guesses import suggested_fields
from guardapp.pages.drafts.fact_form import FactForm
from guardapp.pages.drafts.proposed import Proposed
from guardapp.pages.examples.on_form import fields_from_case
from guardapp.pages.findings.presenters import ProofView
from guardapp.pages.findings.views import finished_proof
from guardapp.pages.remedies.opening import open_for_remedy
from guardapp.pages.trying.to_example import example_from_turn
from rulebase import edits
from rulebase.conditions import all_of
from rulebase.decide import Evaluator
from rulebase.diagnosis.new_checks import facts_for_a_new_check
from rulebase.diagnosis.wrong_case import WrongCase
from rulebase.findings import Finding, Kind
from rulebase.memory_shapes import promise_of
from rulebase.outcomes import Outcome
from rulebase.wording.causes import equals

# The outcome that an example made from a finding starts out expecting.
_LIKELY_OUTCOMES = {
    Kind.OVER_STRICT: "allow",
    Kind.UNSAFE_DEFAULT: "escalate",
    Kind.BOUNDARY_GAP: "escalate",
}


def prefilled(request: Request, rulebook: Rulebook, section: str) -> Fields | None:
    query = request.GET
    if section == "facts":
        return _fact_from_column(rulebook, query.get("column", ""))
    if section == "examples" and "case" in query:
        return fields_from_case(request, rulebook, whole(query["case"]))
    if section == "examples" and "conversation" in query:
        return example_from_turn(request, rulebook)
    if section == "checks" and "policy" in query:
        return _check_from_sentence(request, rulebook)
    if section == "checks" and "incident" in query:
        return _check_from_reported_case(request, whole(query["incident"]))
    if section == "checks" and "keeps" in query:
        return _check_from_promise(rulebook, query["keeps"])
    if section == "checks" and "group" in query:
        return flat({"group": query["group"]})
    if section == "checks" and query.get("about") in rulebook.draft.rules.calculations:
        return flat(
            {"trigger-kind": "group", "trigger-0-kind": "test", "trigger-0-name": query["about"]}
        )
    if section in ("examples", "impossible") and "proof" in query:
        view = ProofView(finished_proof(rulebook, whole(query["proof"])))
        finding = view.finding(whole(query.get("group")), whole(query.get("finding"), 0))
        if section == "impossible":
            return _impossible_from_finding(view, finding)
        return _example_from_finding(view, finding)
    return None


def _fact_from_column(rulebook: Rulebook, column: str) -> Fields | None:
    columns = unclaimed_columns(rulebook)
    if column not in columns:
        return None
    suggested = suggested_fields(column, columns[column], rulebook.draft.rules)
    return flat(FactForm.blank_fields().dict() | suggested)


def _check_from_reported_case(request: Request, incident_id: int) -> Fields:
    """From the facts as the draft reads them. The author still chooses the uncertainty default."""
    remedying = open_for_remedy(request, incident_id)
    case = remedying.in_draft
    right = case.right
    wrong = WrongCase(Evaluator(case.rules), case.observed, right.lowest, right.highest)
    parts = [equals(name, value) for name, value in facts_for_a_new_check(wrong).items()]
    # Only an allow check can make an outcome milder.
    was_too_mild = remedying.reported.occasion.outcome.rank < right.lowest.rank
    outcome = right.lowest if was_too_mild else Outcome.ALLOW
    return flat({"outcome": outcome.value}, trigger=all_of(parts) if parts else None)


def _check_from_promise(rulebook: Rulebook, key: str) -> Fields | None:
    """A promise decides nothing. This check holds back the reply that would break it."""
    rules = rulebook.draft.rules
    guarantee = edits.items_of(rules, "guarantees").get(key)
    if guarantee is None or (promise := promise_of(guarantee, rules)) is None:
        return None
    shown = {"text": guarantee.text, "outcome": Outcome.ESCALATE.value}
    return flat(shown, rules, trigger=promise.due, requires=promise.without)


def _check_from_sentence(request: Request, rulebook: Rulebook) -> Fields | None:
    reading = get_object_or_404(rulebook.policies, pk=whole(request.GET["policy"]))
    if proposed := Proposed.of(rulebook, reading, request.GET.get("proposed", "")):
        return proposed.fields
    sentences = reading.policy.sentences
    number = whole(request.GET.get("sentence"))
    if not 0 <= number < len(sentences):
        return None
    return flat({"text": sentences[number], "source": sentences[number]})


def _impossible_from_finding(view: ProofView, finding: Finding) -> Fields:
    because = finding.because or {}
    parts = [equals(name, because[name]) for name in view.causes.facts_to_tell(finding)]
    return flat({}, when=all_of(parts) if parts else None)


def _example_from_finding(view: ProofView, finding: Finding) -> Fields:
    values = {"expect": _LIKELY_OUTCOMES.get(finding.kind)}
    for name, value in (finding.witness or {}).items():
        seen = None if name in finding.unknown else value
        values[f"fact-{name}"] = typed_fact(view.rules, name, seen) or None
    return flat(values)
