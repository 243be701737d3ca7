"""A reported case under the draft, which may differ from the rules that got it wrong."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

from extraction.facts.observing import Evidence, observed_of
from guardapp.archive.memory import evidence_by_case
from guardapp.archive.models import Case
from guardapp.incidents.ranges import OutcomeRange
from guardapp.reporting.reruns import Rerun, Reruns
from rulebase.facts import Observed
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class DraftCase:
    case: Case
    right: OutcomeRange
    rules: Rules  # the draft or a changed draft, with its models pinned

    @cached_property
    def evidence(self) -> Mapping[str, Evidence]:
        (evidence,) = evidence_by_case(self.rules, [self.case])
        return evidence

    @property
    def observed(self) -> Mapping[str, Observed]:
        return observed_of(self.evidence)

    @cached_property
    def rerun(self) -> Rerun:
        return Rerun(Reruns([self.case]).under(self.rules)[self.case.pk], self.right)

    @property
    def outcome(self) -> Outcome | None:
        return self.rerun.outcome

    @property
    def is_right(self) -> bool:
        return self.rerun.is_right

    def is_nearer_than(self, before: "DraftCase") -> bool:
        """A count of labelled cases then has it as mended, even if it is not yet right."""
        if before.outcome is None or self.outcome is None:
            return False
        return self.right.is_neared(before.outcome, self.outcome)

    def under(self, rules: Rules) -> "DraftCase":
        return DraftCase(self.case, self.right, rules)
