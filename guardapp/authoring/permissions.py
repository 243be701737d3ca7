"""Who may do what in a rulebook. Pages and actions both ask here."""

from collections.abc import Collection, Iterable, Mapping
from enum import Enum

from django.core.exceptions import PermissionDenied

from guardapp.accounts.models import User
from guardapp.authoring.models import READING_ROLES, Membership, Role, Rulebook

ADMINISTRATOR = "administrator"
FOUNDER = "founder"
_CLINICIANS = (Role.AUTHOR, Role.APPROVER, Role.ADJUDICATOR)


class Permission(Enum):
    VIEW = "open this page", (*READING_ROLES, ADMINISTRATOR, FOUNDER)
    EDIT = "edit this rulebook", (Role.AUTHOR,)
    COMMENT = "comment", _CLINICIANS
    RUN_JOBS = "start or stop this work", (Role.AUTHOR, Role.APPROVER)
    APPROVE = "approve or turn down a revision", (Role.APPROVER,)
    EXPORT = "download cases", _CLINICIANS
    LEAD = "lead a rating round", (Role.AUTHOR, Role.ADJUDICATOR)
    RATE = "rate cases", (Role.RATER,)
    ADJUDICATE = "settle disputes", (Role.ADJUDICATOR,)
    RESOLVE = "resolve held replies", (*_CLINICIANS, Role.RESPONDER)
    LABEL = "keep a resolution as a label", _CLINICIANS
    REPORT = "report a case as wrong", _CLINICIANS
    TEACH = "teach a fact", (Role.AUTHOR, Role.ADJUDICATOR)
    CORRECT = "correct the reading of a fact", _CLINICIANS
    ACKNOWLEDGE = "acknowledge an alert", (Role.AUTHOR, Role.APPROVER)
    MANAGE_PEOPLE = "change who has which role", (ADMINISTRATOR, FOUNDER)
    ADMINISTER = "do this", (ADMINISTRATOR,)

    def __init__(self, words: str, holders: tuple[str, ...]) -> None:
        self.words = words
        self.holders = holders


def roles_of(user: User, rulebooks: Collection[Rulebook]) -> dict[Rulebook, set[str]]:
    roles: dict[int, set[str]] = {rulebook.pk: set() for rulebook in rulebooks}
    memberships = Membership.objects.filter(user=user, rulebook__in=rulebooks)
    for rulebook_id, role in memberships.values_list("rulebook", "role"):
        roles[rulebook_id].add(role)
    return {rulebook: roles[rulebook.pk] for rulebook in rulebooks}


def where_permitted(
    user: User, roles: Mapping[Rulebook, Collection[str]], permission: Permission
) -> list[Rulebook]:
    """`roles` is what `roles_of` gave for this person."""
    return [each for each in roles if permission in permissions_from(user, each, roles[each])]


def permissions_of(user: User, rulebook: Rulebook) -> frozenset[Permission]:
    roles = rulebook.memberships.filter(user=user).values_list("role", flat=True)
    return permissions_from(user, rulebook, roles)


def permissions_from(user: User, rulebook: Rulebook, roles: Iterable[str]) -> frozenset[Permission]:
    if not user.is_active:
        return frozenset()
    held = set(roles)
    if held.intersection(READING_ROLES) and rulebook.created_by_id == user.pk:
        held.add(FOUNDER)
    if user.is_administrator:
        held.add(ADMINISTRATOR)
    return frozenset(
        permission for permission in Permission if held.intersection(permission.holders)
    )


def denied(permission: Permission) -> PermissionDenied:
    return PermissionDenied(f"Your roles in this rulebook do not let you {permission.words}.")


def require(user: User, rulebook: Rulebook, permission: Permission) -> None:
    if permission not in permissions_of(user, rulebook):
        raise denied(permission)
