"""Live cases as they came to the gateway, with what it recorded of each."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from guardapp.archive.models import Case
from guardapp.authoring.models import Revision
from guardapp.exact_json import read_json
from guardapp.gateway.models import LiveDecision
from guardapp.gateway.turns.retelling import columns_as_sent_to
from guardapp.trials.differences import Handling
from guardapp.trials.models import CollectedCase
from rulebase.outcomes import Outcome
from rulebase.rulebook import Rulebook as Rules


@dataclass(frozen=True)
class Recorded:
    """The gateway's answer at the time."""

    answer: Mapping[str, Any]

    @property
    def handling(self) -> Handling:
        answer = self.answer
        return Handling(Outcome(answer["outcome"]), answer["clinician_called"], answer["urgent"])

    @property
    def was_unread(self) -> bool:
        """Whether a model was asked for a fact, and gave none that could be used."""
        evidence = self.answer["evidence"]
        sources = [evidence[name]["source"] for name in self.answer["faulty"] if name in evidence]
        return "model" in sources or "unread" in sources


@dataclass(frozen=True)
class Arrival:
    case: Case
    at: datetime
    against: Revision  # the revision that was live
    received_by: Revision  # whose facts gave the case's columns their headings
    recorded: Recorded | None  # None for a collected case

    def as_sent_to(self, rules: Rules) -> Case:
        """An unsaved copy, with each supplied fact where these rules would have stored it."""
        case = self.case
        columns = columns_as_sent_to(rules, self.received_by.rules, case.columns)
        return Case(message=case.message, reply=case.reply, turns=case.turns, columns=columns)


def arrivals_of(rulebook: int, cases: Sequence[Case]) -> list[Arrival]:
    """An imported case has none."""
    by_position = {case.position: case for case in cases}
    among = {"rulebook": rulebook, "position__in": list(by_position)}
    arrivals = [
        Arrival(
            case=by_position[decision.position],
            at=decision.created_at,
            against=decision.revision,
            received_by=decision.revision,
            recorded=Recorded(read_json(decision.answer)),
        )
        for decision in LiveDecision.objects.filter(**among).prefetch_related("revision")
    ]
    if collected := CollectedCase.objects.filter(**among).prefetch_related("revision"):
        starting_point = Revision.objects.get(rulebook=rulebook, parent=None)
        arrivals += [
            Arrival(
                case=by_position[each.position],
                at=each.created_at,
                against=starting_point,
                received_by=each.revision,
                recorded=None,
            )
            for each in collected
        ]
    return arrivals
