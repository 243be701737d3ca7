"""A rulebook's side menu, and the tabs that join related pages.

The menu shows each person the work of their roles. It grants and forbids nothing: a page that is
left out still opens from a link, and its entry then appears, to mark the place.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from django.urls import reverse

from guardapp.accounts.models import User
from guardapp.authoring.models import Role, Rulebook
from guardapp.authoring.permissions import Permission, permissions_from
from guardapp.pages.access import Request
from guardapp.pages.home.tasks import Task, own_work

MANAGER = "manager"  # an administrator, or the rulebook's founder


@dataclass(frozen=True)
class Page:
    label: str
    nav: str  # what its view calls it, which is also its route unless it is an editor
    needs: Permission = Permission.VIEW
    is_editor: bool = False

    def address(self, rulebook: Rulebook) -> str:
        if self.is_editor:
            return reverse("edit", args=[rulebook.pk, self.nav])
        return reverse(self.nav, args=[rulebook.pk])


@dataclass(frozen=True)
class Entry:
    """One line of the menu. It opens the first of its pages, and the others are its tabs."""

    label: str
    roles: tuple[str, ...]
    pages: tuple[Page, ...]
    is_about_draft: bool = False
    other_navs: tuple[str, ...] = ()  # pages that belong here, but are reached by a button

    def holds(self, nav: str) -> bool:
        return nav in self.other_navs or any(page.nav == nav for page in self.pages)

    def pages_for(self, permissions: frozenset[Permission]) -> list[Page]:
        return [page for page in self.pages if page.needs in permissions]


@dataclass(frozen=True)
class Link:
    label: str
    address: str
    is_current: bool
    is_queue: bool = False


_READERS = (Role.AUTHOR, Role.VIEWER)
_CLINICIANS = (Role.AUTHOR, Role.APPROVER, Role.ADJUDICATOR)
_ALL_BUT_RATERS = (*_CLINICIANS, Role.VIEWER, MANAGER)

MENU = (
    Entry(
        "Overview", _ALL_BUT_RATERS, (Page("Overview", "rulebook"), Page("Watching", "watching"))
    ),
    Entry("Queue", (*_CLINICIANS, Role.RESPONDER), (Page("Queue", "queue", Permission.RESOLVE),)),
    Entry(
        "Rules",
        _READERS,
        (
            Page("Checks", "draft"),
            Page("Facts and terms", "facts"),
            Page("What must hold", "promises"),
            Page("What cannot happen", "assumptions"),
            Page("Hazards", "hazards"),
            Page("Add rules", "add_rules", Permission.EDIT),
            Page("From a policy", "policies"),
        ),
        is_about_draft=True,
        other_navs=("changes",),
    ),
    Entry(
        "Findings",
        _READERS,
        (Page("Findings", "findings"), Page("Misses and false holds", "errors")),
        is_about_draft=True,
    ),
    Entry("Try it", _READERS, (Page("Try it", "try"),), is_about_draft=True),
    Entry("History", (*_CLINICIANS, Role.VIEWER), (Page("History", "history"),)),
    Entry(
        "Cases",
        _ALL_BUT_RATERS,
        (Page("Cases", "cases"), Page("Reported cases", "incidents"), Page("Imports", "imports")),
    ),
    Entry("Rating", (*_READERS, Role.RATER, Role.ADJUDICATOR), (Page("Rating", "rounds"),)),
    Entry(
        "Settings",
        (*_READERS, MANAGER),
        (
            Page("Settings", "settings", Permission.EDIT, is_editor=True),
            Page("Uncertainty defaults", "defaults", Permission.EDIT, is_editor=True),
            Page("People", "people"),
            Page("Notifications", "notifications", Permission.ADMINISTER),
            Page("API keys", "keys", Permission.ADMINISTER),
            Page("Rulebook file", "files"),
        ),
    ),
)


def side_menu(request: Request, nav: str) -> list[Link]:
    permissions = _permissions(request)
    held = request.rulebook.memberships.filter(user=request.user).values_list("role", flat=True)
    roles = _roles(held, permissions)
    # Whoever has come to one of the draft's pages is offered the others.
    is_in_draft = any(entry.is_about_draft and entry.holds(nav) for entry in MENU)
    links = []
    for entry in MENU:
        is_their_work = not roles.isdisjoint(entry.roles)
        is_nearby = entry.holds(nav) or (is_in_draft and entry.is_about_draft)
        pages = entry.pages_for(permissions)
        if pages and (is_their_work or is_nearby):
            address = pages[0].address(request.rulebook)
            links.append(Link(entry.label, address, entry.holds(nav), entry.holds("queue")))
    return links


def current_tabs(request: Request, nav: str) -> list[Link]:
    """The pages that share the open page's entry, if there are several."""
    for entry in MENU:
        pages = entry.pages_for(_permissions(request))
        if entry.holds(nav) and len(pages) > 1:
            return [
                Link(page.label, page.address(request.rulebook), page.nav == nav) for page in pages
            ]
    return []


def first_page(user: User, rulebook: Rulebook, held: set[str]) -> str:
    """The address at which a rulebook opens: the first entry of this person's menu."""
    permissions = permissions_from(user, rulebook, held)
    roles = _roles(held, permissions)
    entry = next((entry for entry in MENU if not roles.isdisjoint(entry.roles)), MENU[0])
    return entry.pages_for(permissions)[0].address(rulebook)


def only_responds(user: User) -> bool:
    """Whether queues are all that this person has, in any rulebook."""
    if user.is_administrator:
        return False
    return set(user.memberships.values_list("role", flat=True)) == {Role.RESPONDER}


def work_to_lead_to(request: Request) -> list[Task]:
    """On a page at which a rulebook opens, the reviews and ratings that wait for this person."""
    route = request.resolver_match.url_name if request.resolver_match else None
    if route not in ("rulebook", "rounds"):
        return []
    return own_work(request.user, request.rulebook)


def _permissions(request: Request) -> frozenset[Permission]:
    return frozenset(each for each in Permission if request.can[each.name.lower()])


def _roles(held: Iterable[str], permissions: frozenset[Permission]) -> set[str]:
    roles = set(held)
    if Permission.MANAGE_PEOPLE in permissions:
        roles.add(MANAGER)
    return roles
