"""The revisions under which reported cases are tried again, fetched once for several rulebooks."""

from collections import defaultdict
from collections.abc import Collection
from functools import cached_property

from guardapp.authoring.models import Revision, Rulebook, State
from guardapp.review.models import Comment
from guardapp.review.rollbacks import every_going_live

# How many of the latest goings live are looked through. Each costs the parsing of a rulebook.
LONGEST_HISTORY = 30


class History:
    """Each part is keyed by the id of the rulebook, and is fetched only if a case needs it."""

    def __init__(self, rulebooks: Collection[Rulebook]) -> None:
        self._rulebooks = rulebooks

    @cached_property
    def waiting(self) -> defaultdict[int, list[Revision]]:
        in_review = Revision.objects.filter(rulebook__in=self._rulebooks, state=State.IN_REVIEW)
        found = defaultdict(list)
        for revision in in_review.order_by("number"):
            found[revision.rulebook_id].append(revision)
        return found

    @cached_property
    def goings_live(self) -> defaultdict[int, list[Comment]]:
        """Oldest first, and without their revisions' documents."""
        goings = every_going_live().filter(revision__rulebook__in=self._rulebooks)
        found = defaultdict(list)
        for going in goings.select_related("revision").defer("revision__document"):
            found[going.revision.rulebook_id].append(going)
        return found

    def document_of(self, revision: Revision) -> str:
        if "document" in revision.get_deferred_fields() and revision.pk in self._recent_documents:
            return self._recent_documents[revision.pk]
        return revision.document

    @cached_property
    def _recent_documents(self) -> dict[int, str]:
        recent = [
            going.revision_id
            for goings in self.goings_live.values()
            for going in goings[-LONGEST_HISTORY:]
        ]
        return dict(Revision.objects.filter(pk__in=recent).values_list("pk", "document"))
