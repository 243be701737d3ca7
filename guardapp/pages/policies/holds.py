"""What the page says about how much a proposed check would hold back."""

from dataclasses import dataclass

from guardapp.archive.holding import Holding, Holdings
from rulebase.english import counted
from rulebase.rulebook import Check

_HOLDS_THE_REST = "It would hold back even a reply in which none of its facts comes up."


@dataclass(frozen=True)
class Holds:
    says: str
    warning: str = ""
    is_counted: bool = True


def holds_of(holdings: Holdings, check: Check) -> Holds:
    holding = holdings.of(check)
    if holding and holding.is_most:
        return Holds(_count(holding, "it"), "This would hold back most of the archive.")
    if holding:
        return Holds(_count(holding, "it"))
    says = "Not yet counted on the archive." if holdings.archive_size else ""
    if holdings.holds_when_nothing_is_said(check):
        warning = "This may hold back most replies."
        return Holds(f"{_HOLDS_THE_REST} {says}".strip(), warning, is_counted=False)
    return Holds(says, is_counted=False)


def holds_together(holdings: Holdings, checks: list[Check]) -> Holds | None:
    holding = holdings.together(checks) if len(checks) > 1 else None
    if holding is None:
        return None
    warning = "Together they would hold back most of the archive." if holding.is_most else ""
    return Holds(
        _count(holding, "they", "" if warning else "The undecided checks together"), warning
    )


def _count(holding: Holding, subject: str, name: str = "") -> str:
    cases = counted(holding.cases, "archived case")
    if holding.is_sample and holding.held in (0, holding.cases):
        share = f"{'all' if holding.held else 'none'} of a sample of {cases}"
    elif holding.is_sample:
        share = f"about {holding.held / holding.cases:.0%}: {holding.held:,} of a sample of {cases}"
    else:
        share = f"{holding.held:,} of the {cases}"
    says = f"{name or subject.capitalize()} would hold back {share}."
    if holding.unsure == holding.held > 0:
        says += f" That is only because {subject} cannot tell."
    elif holding.unsure:
        says += f" In {holding.unsure:,} of those, that is only because {subject} cannot tell."
    return says
