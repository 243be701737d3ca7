"""What a proof returns."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from enum import StrEnum
from typing import Any, Literal

from rulebase.case_readings import CaseReading
from rulebase.facts import Value
from rulebase.formats.hashing import digest
from rulebase.outcomes import Outcome
from rulebase.patterns import Span


class Kind(StrEnum):
    INCONSISTENT = "inconsistent"
    OVER_STRICT = "over_strict"
    CONTRADICTION = "contradiction"
    AMBIGUITY = "ambiguity"
    GUARANTEE = "guarantee"
    GUARANTEE_WHEN_UNSURE = "guarantee_when_unsure"
    UNSAFE_DEFAULT = "unsafe_default"
    BOUNDARY_GAP = "boundary_gap"
    NEVER_APPLIES = "never_applies"
    REDUNDANT = "redundant"
    VACUOUS = "vacuous"
    EXAMPLE = "example"


class Status(StrEnum):
    FAILS = "fails"
    ADVICE = "advice"
    UNDECIDED = "undecided"
    NOT_CHECKED = "not_checked"


About = tuple[str, ...]
View = Mapping[str, Value | None]


class EnginesDisagreeError(Exception):
    """Z3's counterexample did not hold up in the one-case evaluator.

    Nothing of such a proof can be trusted.
    """


@dataclass(slots=True)
class Finding:
    kind: Kind
    about: About
    status: Status
    says: str = ""
    because: Mapping[str, Value] | None = None
    unknown: tuple[str, ...] = ()
    worse: Value | None = None
    witness: Mapping[str, Value] | None = None
    example: str | None = None
    spans: Mapping[str, tuple[Span, ...]] | None = None
    outcomes: tuple[Outcome, ...] = ()  # of the witness, then of its view or its second world
    safe_region: str | None = None
    case_reading: CaseReading | None = None  # of an example that points at a case
    # Of an `always` guarantee: a shortest run that breaks it. Each turn is a whole world, with the
    # remembered facts as they stood before it. It is empty if the guarantee is false at the start.
    # Otherwise `witness` is its last turn, and `because` is what makes that turn break it.
    turns: tuple[Mapping[str, Value], ...] | None = None
    unreachable: bool = False  # No conversation leads to remembered values that show the fault.

    @property
    def key(self) -> str:
        return " ".join((self.kind, *self.about))

    def to_data(self, with_witness: bool = False) -> dict[str, Any]:
        data: dict[str, Any] = {
            "kind": self.kind.value,
            "about": list(self.about),
            "status": self.status.value,
            "says": self.says,
            "because": dict(self.because or {}),
            "unknown": list(self.unknown),
        }
        if self.worse is not None:
            data["worse"] = self.worse
        if self.turns is not None:
            data["turns"] = [dict(turn) for turn in self.turns]
        if self.unreachable:
            data["unreachable"] = True
        if self.example is not None:
            data["example"] = self.example
            data["spans"] = [
                {"fact": name, **asdict(s)}
                for name, spans in (self.spans or {}).items()
                for s in spans
            ]
        if with_witness and self.witness is not None:
            data["witness"] = dict(self.witness)
        return data


@dataclass(frozen=True)
class Release:
    """What an override lets through.

    That is a delivered view, or None if there is none or the question is undecided.
    """

    overrider: str
    overridden: str
    view: View | None
    undecided: bool = False


@dataclass
class Proof:
    findings: list[Finding] = field(default_factory=list)
    held: dict[Kind, list[About]] = field(default_factory=dict)
    # What each example that points at a case was decided on, by the example's id.
    case_readings: dict[str, CaseReading] = field(default_factory=dict)
    ran_out_of_time: bool = False  # The whole budget was spent, and left a question undecided.

    def digest(self, change: "Change") -> str:
        """Covers every answer, and no counterexample: another version of Z3 may pick another."""
        answers = sorted(f"{finding.key} {finding.status}" for finding in self.findings)
        held = {kind.value: len(abouts) for kind, abouts in self.held.items()}
        covered: list[object] = [answers, held, change.verdict, sorted(change.witnesses)]
        if self.case_readings:  # Without any, the hash is what it has always been.
            covered.append({key: each.to_data() for key, each in self.case_readings.items()})
        return digest("proof/1", covered)

    @property
    def passes(self) -> bool:
        return not any(
            finding.status in (Status.FAILS, Status.UNDECIDED) for finding in self.findings
        )


Verdict = Literal["same", "stricter", "looser", "mixed", "undecided", "not_checked"]


@dataclass(frozen=True)
class Change:
    """How a new revision compares with an old one.

    Witnesses: `looser`, `stricter`, `clinician_no_longer_called`.
    """

    verdict: Verdict
    witnesses: Mapping[str, View] = field(default_factory=dict)
    incomparable: tuple[str, ...] = ()  # facts whose type or unit changed
