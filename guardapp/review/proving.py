"""The proof job."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import asdict

from django.conf import settings

from extraction.facts.observing import model_facts_of_examples
from guardapp.archive.live_reader import read_now
from guardapp.archive.model_answers import remembering
from guardapp.authoring.models import Revision
from guardapp.exact_json import read_json
from guardapp.examples.reading import ExampleCases
from guardapp.garbage import collecting_seldom
from guardapp.jobs.running import Run
from guardapp.jobs.turns import taking_turns
from guardapp.review.example_cases import record_of
from guardapp.review.fingerprints import Fingerprints
from guardapp.review.models import FindingGroup, Proof, Review
from guardapp.review.stored_findings import base_world, pack
from rulebase.case_readings import facts_to_data
from rulebase.examples import word_facts_of
from rulebase.findings import Finding, Kind, Status
from rulebase.formats.documents import write_json
from rulebase.formats.hashing import digest
from rulebase.hazards.controls import controls_in
from rulebase.proof.answers import Answers
from rulebase.proof.budget import SHARE_FOR_THEOREMS, a_share, budget, time_left, within
from rulebase.proof.comparison import compare, releases
from rulebase.proof.gaps import gap_values
from rulebase.proof.prover import prove
from rulebase.proof.reliance import reliances
from rulebase.proof.safeguards import lost_safeguards
from rulebase.proof.standing import never_standing, never_tightening
from rulebase.renaming import renaming_between
from rulebase.rulebook import Guarantee
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.causes import Causes, Group
from rulebase.wording.examples import fallback_sentences
from rulebase.wording.proved import Proved

_MOST_FIXED_LISTED = 50
_SHARE_FOR_KNOWN_GAPS = 0.1
# All the drafts that this process proves share these. A proof that will be signed uses none.
DRAFT_ANSWERS = Answers()


@taking_turns
@collecting_seldom()
def run_proof(run: Run, proof_id: int) -> None:
    proof = Proof.objects.filter(pk=proof_id, hash="").first()
    if proof is None:  # The draft has moved on.
        return
    rules = proof.rules
    is_for_review = Review.objects.filter(proof=proof).exists()
    seconds = settings.PROOF_SECONDS
    by_model = model_facts_of_examples(rules, remembering(read_now))
    example_cases = ExampleCases(proof.rulebook, rules)
    of_cases = example_cases.readings(remembering(read_now))
    renaming = renaming_between(proof.against.rules, rules)
    old = renaming.rulebook
    live = dict(_live_findings(proof.against, renaming.names))
    gapped = [each.about[0] for each in live.values() if each.kind is Kind.BOUNDARY_GAP]
    # Each step is given only part of the time that is left, so that all of them get some.
    with budget(settings.PROOF_BUDGET_SECONDS):
        with within(_SHARE_FOR_KNOWN_GAPS * time_left()):
            known_gaps = {name: gap_values(old, name, timeout_seconds=seconds) for name in gapped}
        with within(SHARE_FOR_THEOREMS * time_left()):
            result = prove(
                rules,
                timeout_seconds=seconds,
                model_facts={**by_model, **of_cases},
                progress=lambda done, total: run.progress("Proving", done, total),
                known_gaps=known_gaps,
                answers=None if is_for_review else DRAFT_ANSWERS,
                with_sentences=False,
            )
        run.progress("Comparing with the live revision", 0, 0)
        with a_share(2):
            change = compare(old, rules, timeout_seconds=seconds)
        with a_share(2):
            losses = lost_safeguards(old, rules, timeout_seconds=seconds)
        with a_share(2):
            released = releases(rules, timeout_seconds=seconds)
        with a_share(2):
            set_aside = never_standing(rules, _controlling_checks(rules), timeout_seconds=seconds)
        with a_share(2):
            idle = never_tightening(rules, _controlling_guarantees(rules), timeout_seconds=seconds)
        # A draft is proved after every edit, and only a review shows this.
        reliance = _reliance(run, rules) if is_for_review else None

    causes = Causes(rules)
    live_causes = Causes(old)
    fingerprint = Fingerprints(rules).of
    live_fingerprint = Fingerprints(old).of

    def is_new(finding: Finding) -> bool:
        """A fault in an item that has since been edited may be wider, so it is new again.

        So is one that no conversation could lead to, once that is no longer proved.
        """
        was = live.get(finding.key)
        if was is None or (was.unreachable and not finding.unreachable):
            return True
        return (was.status, live_fingerprint(was)) != (finding.status, fingerprint(finding))

    groups = [
        _stored(proof, n, group, is_new, fingerprint)
        for n, group in enumerate(causes.groups(result.findings))
    ]
    # A fault that is now undecided, or was not asked about, has not been shown to be fixed.
    unsettled = {finding.key for finding in result.findings}
    unasked = {
        each.kind
        for each in result.findings
        if each.status is Status.NOT_CHECKED and not each.about
    }
    fixed = [
        each
        for key, each in live.items()
        if each.status is Status.FAILS
        and unsettled.isdisjoint((key, Kind.INCONSISTENT))
        and each.kind not in unasked
    ]
    proved = Proved(causes, result.held, result.findings)
    listed_as_fixed = fixed[:_MOST_FIXED_LISTED]
    proof.summary = {
        "proved": proved.wholly(),
        "in_part": proved.in_part(),
        "not_asked": proved.not_asked(),
        "on_last_facts": fallback_sentences(causes, of_cases),
        "held": {kind: len(held) for kind, held in result.held.items()},
        "verdict": change.verdict,
        "incomparable": change.incomparable,
        "fixed": len(fixed),
        "fixed_listed": [live_causes.headline(each) for each in listed_as_fixed],
        "unasked_listed": [
            live_causes.headline(each)
            for each in listed_as_fixed
            if _is_no_longer_asked(each, old, rules)
        ],
    }
    if set_aside:
        proof.summary["never_standing"] = set_aside
    if idle:
        proof.summary["never_tightening"] = idle
    if reliance is not None:
        proof.summary["reliance"] = reliance
    if result.ran_out_of_time:
        proof.summary["spent_budget"] = settings.PROOF_BUDGET_SECONDS
    proof.cases = write_json(
        {
            "base": base_world(result.findings),
            "change": change.witnesses,
            "losses": [asdict(each) for each in losses],
            "releases": [asdict(each) for each in released],
            "model_facts": {key: facts_to_data(read) for key, read in by_model.items()},
            "word_facts": {
                example.id: facts_to_data(word_facts_of(rules, example))
                for example in rules.examples
            },
            **record_of(example_cases, of_cases),
        }
    )
    proof.hash = result.digest(change)
    with run.writing(finished=True):
        if Proof.objects.filter(pk=proof.pk).update(
            summary=proof.summary, cases=proof.cases, hash=proof.hash
        ):
            # Several rows go to PostgreSQL as arrays, and escaping JSON for those is slow.
            FindingGroup.objects.bulk_create(groups, batch_size=1)


def _controlling_checks(rules: Rules) -> list[str]:
    return [key for section, key in controls_in(rules) if section == "checks"]


def _controlling_guarantees(rules: Rules) -> list[Guarantee]:
    controls = set(controls_in(rules))
    return [each for each in rules.guarantees if ("guarantees", each.id) in controls]


def _reliance(run: Run, rules: Rules) -> list[dict[str, object]]:
    found = reliances(
        rules,
        timeout_seconds=settings.PROOF_SECONDS,
        progress=lambda done, total: run.progress("Finding what rests on a reading", done, total),
    )
    return [each.to_data() for each in found]


def _is_no_longer_asked(fault: Finding, old: Rules, new: Rules) -> bool:
    """Whether a fault went because its question did, which mends no reply."""
    if fault.kind in (Kind.GUARANTEE, Kind.GUARANTEE_WHEN_UNSURE):
        was, now = (_promise(rules, fault.about[0]) for rules in (old, new))
        return was != now
    if fault.kind is Kind.EXAMPLE:
        return all(each.id != fault.about[0] for each in new.examples)
    if fault.kind not in (Kind.OVER_STRICT, Kind.CONTRADICTION):
        return False
    checks = [new.check_by_id[key] for key in fault.about if key in new.check_by_id]
    return any(check.critical or check.yields for check in checks)


def _promise(rules: Rules, key: str) -> Guarantee | None:
    """What a guarantee asks, whatever it is called."""
    found = (each.model_copy(update={"text": ""}) for each in rules.guarantees if each.id == key)
    return next(found, None)


def _live_findings(live: Revision, new_names: Mapping[str, str]) -> Iterator[tuple[str, Finding]]:
    if review := live.reviews.exclude(proof__hash="").order_by("pk").last():
        groups = review.proof.groups.values_list("kind", "status", "findings")
        for kind_name, status_name, findings in groups.iterator(20):
            kind, status = Kind(kind_name), Status(status_name)
            for each in read_json(findings):
                about = tuple(each["about"])
                if kind is Kind.BOUNDARY_GAP:
                    about = tuple(new_names.get(name, name) for name in about)
                finding = Finding(
                    kind,
                    about,
                    status,
                    safe_region=each.get("safe_region"),
                    unreachable=each.get("unreachable", False),
                )
                yield finding.key, finding


def _stored(
    proof: Proof,
    order: int,
    group: Group,
    is_new: Callable[[Finding], bool],
    fingerprint: Callable[[Finding], str],
) -> FindingGroup:
    new = list[Finding]()
    old = list[Finding]()
    for finding in group.findings:
        (new if is_new(finding) else old).append(finding)
    packed = [pack(finding, True) for finding in new] + [pack(finding, False) for finding in old]
    concerning = new if group.status is Status.FAILS else group.findings
    return FindingGroup(
        proof=proof,
        order=order,
        kind=group.kind,
        status=group.status,
        title=group.title,
        size=len(packed),
        new=len(new),
        concern=digest(
            "concern/1",
            [group.kind.value, group.status.value, " ".join(sorted(map(fingerprint, concerning)))],
        ),
        first=write_json(packed[0]),
        findings=write_json(packed),
    )
