"""From a policy in prose to a proposed rulebook. Importing this loads no model and no heavy library."""

from extraction.policy.policy import LabelledExample, Policy, parse_policy
from extraction.policy.proposal import Merge, Proposal, Sentence

__all__ = ["LabelledExample", "Merge", "Policy", "Proposal", "Sentence", "parse_policy"]
