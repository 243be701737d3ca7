"""Whose signatures count, and who could still sign."""

from collections.abc import Iterable

from django.db.models import F, QuerySet

from guardapp.accounts.models import User
from guardapp.authoring.models import Role, Rulebook
from guardapp.review.models import Review, Signature
from rulebase.english import counted


def counting_signatures(*reviews: Review) -> QuerySet[Signature]:
    """A signer who has since left, or lost the role, no longer counts."""
    return Signature.objects.filter(
        review__in=reviews,
        signer__is_active=True,
        signer__memberships__rulebook=F("review__revision__rulebook"),
        signer__memberships__role=Role.APPROVER,
    )


def has_enough_signatures(review: Review) -> bool:
    return counting_signatures(review).count() >= review.approvers_needed


def shortage_of_approvers(rulebook: Rulebook, needed: int, editors: Iterable[User] = ()) -> str:
    """A warning, if too few people could sign."""
    approvers = set(rulebook.people_with(Role.APPROVER))
    eligible = approvers - set(editors)
    if len(eligible) >= needed:
        return ""
    available = f"only {counted(len(eligible), 'approver')}" if eligible else "no approver"
    condition = " who has not edited it" if len(eligible) <= 1 else " who have not edited it"
    if eligible == approvers:
        condition = ""
    return (
        f"A revision needs {counted(needed, 'signature')}, "
        f"but this rulebook has {available}{condition}."
    )
