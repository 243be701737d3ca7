"""The hazard log: each hazard with its controls' proofs and misses, for a page or a workbook."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property

import numpy as np
from django.utils import timezone

from guardapp.accounts.models import User
from guardapp.authoring.models import Rulebook, State
from guardapp.pages.hazards import log as hazards
from guardapp.pages.safety_case.controls import Place, facts_under, named_controls
from guardapp.pages.safety_case.figures import Figure
from guardapp.pages.safety_case.incidents import ReportedCase, reported_cases
from guardapp.pages.safety_case.labelled import ReplayedLabels
from guardapp.pages.safety_case.misses import MissCounter, Misses
from guardapp.pages.safety_case.notes import LEFT_OUT_WHILE_RATING, NO_CLAIM, NOTES
from guardapp.pages.safety_case.proofs import Reasons, answers_of
from guardapp.pages.safety_case.rated import RatedFacts
from guardapp.rating.blinding import blind_positions
from guardapp.review.models import Acceptance, Proof, Review
from rulebase.english import counted
from rulebase.findings import Status
from rulebase.rulebook import Check, Hazard
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.answers import Answer
from rulebase.wording.controls import ControlProof, ControlProofs, Line, Verdict
from rulebase.wording.risk import RISK_NAMES
from rulebase.wording.rules import Words

_TONES = {
    Verdict.PROVED: "good",
    Verdict.NO_FAULT: "good",
    Verdict.FAILS: "bad",
    Verdict.FAULT: "bad",
    Verdict.VACUOUS: "bad",
    Verdict.NEVER_APPLIES: "bad",
}


@dataclass(frozen=True)
class ProofLine:
    says: str
    answer: Answer | None
    acceptances: Sequence[Acceptance]
    lacks_a_reason: bool

    @property
    def mark(self) -> str:
        return self.answer.name.lower() if self.answer else "limit"

    @property
    def reasons(self) -> list[str]:
        said = []
        for each in self.acceptances:
            day = timezone.localdate(each.created_at)
            said.append(
                f"Accepted by {each.by.name_and_username} on {day.day} {day:%B %Y}, "
                f"for revision {each.revision.number}: “{each.reason}”"
            )
        if self.lacks_a_reason:
            said.append("No reason for accepting this is on record.")
        return said


@dataclass(frozen=True)
class ReadFact:
    means: str
    source: str
    misreadings: dict[str, Figure]  # today's


@dataclass(frozen=True)
class Measured:
    """The misses of one control, or of all of a hazard's."""

    labelled: Misses
    rated: Figure
    caveats: Sequence[str] = ()  # about `rated`


@dataclass(frozen=True)
class ControlEntry:
    id: str
    noun: str
    title: str
    rule: str
    verdict: Verdict
    lines: Sequence[ProofLine]
    read_facts: Sequence[ReadFact]
    supplied_facts: Sequence[str]
    remembered_facts: Sequence[str]
    measured: Measured
    weakness: str  # why it does not count as a control, if it does not

    @property
    def tone(self) -> str:
        if self.weakness and _TONES.get(self.verdict) == "good":
            return ""
        return _TONES.get(self.verdict, "warn")


@dataclass(frozen=True)
class HazardEntry:
    number: int
    assessed: hazards.Entry
    controls: Sequence[ControlEntry]
    measured: Measured
    reported: Sequence[ReportedCase]
    is_overdue: bool

    @property
    def hazard(self) -> Hazard:
        return self.assessed.hazard

    @property
    def verdicts(self) -> list[tuple[str, int]]:
        said = ["Not counted" if each.weakness else each.verdict for each in self.controls]
        return list(Counter(said).items())


class HazardLog:
    """Of a revision if there is a `review`, and otherwise of the draft, which has no replay."""

    notes = NOTES
    no_claim = NO_CLAIM
    left_out_while_rating = LEFT_OUT_WHILE_RATING

    def __init__(
        self,
        user: User,
        rulebook: Rulebook,
        rules: Rules,
        proof: Proof | None,
        review: Review | None = None,
    ) -> None:
        self.rules = rules
        self.review = review
        self.today: date = timezone.localdate()
        self.is_proved = bool(proof and proof.hash)
        self.blind = blind_positions(user, rulebook)
        self._user = user
        self._rulebook = rulebook
        self._proof = proof
        self._replay = review.replay if review and review.replay.hash else None
        self._reasons = Reasons(review) if review else None
        self._controls = named_controls(rules)
        self._words = Words(rules)

    @classmethod
    def of_review(cls, user: User, review: Review) -> "HazardLog":
        revision = review.revision
        return cls(user, revision.rulebook, revision.rules, review.proof, review)

    @cached_property
    def labels(self) -> ReplayedLabels | None:
        """None if there is no replay, or if this person is rating any of its cases.

        Leaving those cases out would not do: the replay's own totals would give their labels away.
        """
        if self._replay is None:
            return None
        _, extent = self._replay.extents
        if np.isin(list(self.blind), extent.positions()).any():
            return None
        return ReplayedLabels.of(self._replay)

    @cached_property
    def reported(self) -> list[ReportedCase]:
        return reported_cases(self._user, self._rulebook, self.rules)

    @cached_property
    def unlinked(self) -> str:
        """Said beside each hazard's reported cases, so that having none is not taken for safety."""
        count = sum(not case.hazards for case in self.reported)
        cases = counted(count, "other case is", "other cases are")
        return f"{cases} linked to no hazard, and could belong to this one." if count else ""

    @cached_property
    def entries(self) -> list[HazardEntry]:
        """In the rulebook's order, so that a hazard has the same number on every copy."""
        assessed = hazards.entries(self.rules, self._proof)
        weaknesses = {
            (control.section, control.key): control.fault
            for each in assessed
            for control in each.controls
        }
        controls = {place: self._control(place, says) for place, says in weaknesses.items()}
        # A revision that has ended is a record, and nobody is to review its hazards.
        is_current = not self.review or self.review.revision.state in (State.LIVE, State.IN_REVIEW)
        return [
            HazardEntry(
                number,
                each,
                [controls[place] for place in each.hazard.controls],
                self._measured(each.hazard.controls),
                [case for case in self.reported if number in case.hazards],
                is_current and each.is_overdue,
            )
            for number, each in enumerate(assessed, 1)
        ]

    @property
    def in_short(self) -> str:
        entries = self.entries
        if not entries:
            return "None is recorded."
        worst = max(entry.hazard.risk_after for entry in entries)
        said = [
            f"{counted(len(entries), 'hazard is', 'hazards are')} recorded. The highest risk "
            f"after controls is rated {worst} ({RISK_NAMES[worst].lower()})."
        ]
        if uncontrolled := sum(entry.assessed.is_uncontrolled for entry in entries):
            said.append(f"{counted(uncontrolled, 'has', 'have')} no working control.")
        if overdue := sum(entry.is_overdue for entry in entries):
            said.append(f"{counted(overdue, 'is', 'are')} overdue for review.")
        return " ".join(said)

    @cached_property
    def _proofs(self) -> dict[Place, ControlProof]:
        proofs = ControlProofs(self.rules, answers_of(self.rules, self._proof))
        return {place: proofs.of(control) for place, control in self._controls.items()}

    @cached_property
    def _counter(self) -> MissCounter | None:
        proved = {place for place, each in self._proofs.items() if each.verdict is Verdict.PROVED}
        return MissCounter(self.labels, self._controls, proved) if self.labels else None

    @cached_property
    def _rated(self) -> RatedFacts | None:
        return RatedFacts(self._replay, self._controls, self.blind) if self._replay else None

    def _measured(self, places: Collection[Place]) -> Measured:
        if self._rated is None:
            why = "The replay has not finished." if self.review else "A draft is not replayed."
            return Measured(Misses(Figure.missing(why)), Figure.missing(why))
        rated = self._rated.misses(places)
        caveats = list(self._rated.caveats(places)) if rated.is_measured else []
        labelled = self._counter.of(places) if self._counter else Misses(Figure.hidden())
        return Measured(labelled, rated, caveats)

    def _control(self, place: Place, weakness: str) -> ControlEntry:
        control = self._controls[place]
        if isinstance(control, Check):
            noun = "Critical check" if control.critical else "Check"
            rule = self._words.check(control)
        else:
            noun = "Guarantee"
            rule = self._words.guarantee(control)
        facts = self.rules.facts
        in_its_turn = [*facts_under(self.rules, control), *self._releasing.get(place, ())]
        names = [name for name in self.rules.names_behind(*in_its_turn) if name in facts]
        return ControlEntry(
            control.id,
            noun,
            self._words.title(control),
            rule,
            self._proofs[place].verdict,
            [self._with_reasons(line) for line in self._proofs[place].lines],
            read_facts=[self._read_fact(name) for name in names if facts[name].reader],
            supplied_facts=[facts[name].means for name in names if facts[name].read is None],
            remembered_facts=[facts[name].means for name in names if facts[name].memory],
            measured=self._measured([place]),
            weakness=weakness,
        )

    @cached_property
    def _releasing(self) -> dict[Place, list[str]]:
        """A guarantee is kept by checks, so it can rest on facts that it does not name."""
        reliances = self._proof.reliances if self._proof else None
        return {(each.section, each.id): sorted(each.facts) for each in reliances or ()}

    def _read_fact(self, name: str) -> ReadFact:
        fact = self.rules.facts[name]
        source = "read by a model" if fact.needs_model else "found by searching the text"
        return ReadFact(fact.means, source, self._rated.misreadings(name) if self._rated else {})

    def _with_reasons(self, line: Line) -> ProofLine:
        to_accept = [
            each for each in line.findings if each.status in (Status.FAILS, Status.UNDECIDED)
        ]
        found = [self._reasons.of(each) for each in to_accept] if self._reasons else []
        acceptances = list(dict.fromkeys(filter(None, found)))
        return ProofLine(line.says, line.answer, acceptances, lacks_a_reason=None in found)
