"""The archive's raw columns, as candidates for supplied facts."""

from collections.abc import Collection

from extraction.facts.observing import heading_for
from guardapp.archive.models import ImportState
from guardapp.archive.segments import Extent
from guardapp.authoring.models import Rulebook


def headings_of(rulebook: Rulebook) -> list[str]:
    imported = (
        rulebook.imports.filter(state=ImportState.DONE)
        .order_by("pk")
        .values_list("headings", flat=True)
    )
    sealed = (segment.attributes for segment in Extent.current(rulebook).segments[-1:])
    return list(dict.fromkeys(heading for headings in (*imported, *sealed) for heading in headings))


def has_other_headings(rulebook: Rulebook, headings: Collection[str]) -> bool:
    """Live calls can bring more than `headings_of` gives."""
    known = set(headings)
    extent = Extent.current(rulebook)
    if not known.issuperset(extent.unlisted_headings.union(extent.listed_headings)):
        return True
    unsealed = rulebook.cases.filter(position__gte=extent.stop, source=None)
    return not all(map(known.issuperset, unsealed.values_list("columns", flat=True).iterator()))


def unclaimed_columns(rulebook: Rulebook) -> dict[str, list[str]]:
    """Each column that supplies no fact of the draft, with its values if they are few."""
    headings = headings_of(rulebook)
    values = Extent.current(rulebook).attributes
    claimed = {
        heading_for(name, fact, headings) for name, fact in rulebook.draft.rules.facts.items()
    }
    return {heading: values.get(heading, []) for heading in headings if heading not in claimed}
