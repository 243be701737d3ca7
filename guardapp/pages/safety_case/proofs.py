"""A stored proof's answers, and the reasons for which its faults were accepted."""

from collections import defaultdict
from functools import cache, cached_property

from guardapp.exact_json import read_json
from guardapp.review.concerns import concerns
from guardapp.review.models import Acceptance, FindingGroup, Proof, Review
from guardapp.review.stored_findings import findings_of
from rulebase.findings import Finding, Kind, Status
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.answers import Answers


def answers_of(rules: Rules, proof: Proof | None) -> Answers:
    """A proof that has not finished has answered nothing."""
    if proof is None or not proof.hash:
        return Answers(rules, {}, [])
    findings = [each for group in proof.groups.all() for each in findings_of(group, base={})]
    return Answers(rules, proof.summary.get("held", {}), findings)


class Reasons:
    """A fault is accepted once, when it is new. Later revisions carry it without being asked."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._groups = cache(self._stored_groups)
        self._concerns = cache(self._concerns_in)
        self._acceptances = cache(_acceptances_in)

    def of(self, finding: Finding) -> Acceptance | None:
        for review_id in self._newest_first:
            concern = self._concerns(review_id, finding.kind, finding.status).get(finding.key)
            if concern is None:  # That revision did not have it.
                return None
            if concern:
                return self._acceptances(review_id).get(concern)
        return None

    @cached_property
    def _newest_first(self) -> list[int]:
        """The ids of this review, of the one that its live revision went live on, and so on."""
        reviews = Review.objects.filter(revision__rulebook=self._review.revision.rulebook_id)
        rows = reviews.order_by("pk").values_list("revision", "pk", "against")
        current = {revision: (review_id, against) for revision, review_id, against in rows}
        line = [self._review.pk]
        against = self._review.against_id
        while against in current:
            review_id, against = current[against]
            line.append(review_id)
        return line

    def _stored_groups(self, kind: Kind, status: Status) -> dict[int, list[tuple[str, str]]]:
        """By review: each group's concern and its findings, which are parsed only if reached."""
        groups = FindingGroup.objects.filter(
            proof__review__in=self._newest_first, kind=kind, status=status
        )
        by_review = defaultdict(list)
        for review_id, concern, findings in groups.values_list(
            "proof__review", "concern", "findings"
        ):
            by_review[review_id].append((concern, findings))
        return by_review

    def _concerns_in(self, review_id: int, kind: Kind, status: Status) -> dict[str, str]:
        """Each finding's concern. It is empty for a fault that was carried over."""
        found = {}
        for concern, findings in self._groups(kind, status).get(review_id, []):
            for each in read_json(findings):
                is_asked_about = each["new"] or status == Status.UNDECIDED
                found[" ".join((kind, *each["about"]))] = concern if is_asked_about else ""
        return found


def _acceptances_in(review_id: int) -> dict[str, Acceptance]:
    review = Review.objects.select_related("revision", "against", "proof", "replay").get(
        pk=review_id
    )
    raised = concerns(review) if review.is_finished else []
    return {each.key: each.acceptance for each in raised if each.acceptance}
