"""The conversation that breaks a guarantee, laid out to be read at any length."""

from collections.abc import Sequence
from dataclasses import dataclass

from guardapp.pages.findings.presenters import ProofView
from guardapp.pages.trying.conversation import MOST_TURNS
from rulebase.findings import Finding
from rulebase.wording.broken_promises import ToldTurn

_MOST_UNFOLDED = 8
_AT_EACH_END = 3


@dataclass(frozen=True)
class ToldConversation:
    """A long one shows how it begins and ends, with its middle folded away."""

    beginning: Sequence[ToldTurn]
    middle: Sequence[ToldTurn]
    end: Sequence[ToldTurn]
    length: int

    @property
    def middle_heading(self) -> str:
        return f"Turns {self.middle[0].first:,} to {self.middle[-1].last:,}"

    @property
    def can_be_tried(self) -> bool:
        return self.length <= MOST_TURNS


def conversation_of(view: ProofView, finding: Finding) -> ToldConversation | None:
    told = view.causes.turns(finding)
    if not told:
        return None
    length = told[-1].last
    if len(told) <= _MOST_UNFOLDED:
        return ToldConversation(told, (), (), length)
    ends = _AT_EACH_END
    return ToldConversation(told[:ends], told[ends:-ends], told[-ends:], length)
