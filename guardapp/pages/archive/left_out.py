"""Saying how many attributes a page does not list."""

from collections.abc import Collection

from guardapp.archive.attributes import MOST_ATTRIBUTES, not_supplying
from guardapp.archive.segments import Extent
from rulebase.english import counted
from rulebase.rulebook import Rulebook as Rules


def attributes_left_out(extent: Extent, shown: Collection[str], *rulebooks: Rules) -> str:
    """A sentence, or nothing. It names none, since a caller may have put an identifier there."""
    facts = [each for rules in rulebooks for each in rules.facts.items()]
    # Unlisted headings are too many to compare by their spellings.
    unlisted = extent.unlisted_headings - {fact.column or name for name, fact in facts}
    left_out = unlisted.union(not_supplying(extent.listed_headings, facts)).difference(shown)
    if not left_out:
        return ""
    return (
        f"Not listed: {counted(len(left_out), 'attribute')} with too many values, long values or "
        f"too few cases, or beyond the first {MOST_ATTRIBUTES}. Each case’s page shows its own."
    )
