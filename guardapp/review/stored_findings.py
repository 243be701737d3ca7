"""Findings as rows of exact JSON.

A witness is kept as its differences from the proof's base world.
"""

import operator
from collections import ChainMap
from collections.abc import Mapping, Sequence
from dataclasses import astuple
from itertools import accumulate, pairwise
from typing import Any, NamedTuple

from guardapp.exact_json import read_json
from guardapp.review.models import FindingGroup, Proof
from rulebase.case_readings import CaseReading
from rulebase.facts import Value
from rulebase.findings import Finding, Kind, Status
from rulebase.outcomes import Outcome
from rulebase.patterns import Span


class Marked(NamedTuple):
    finding: Finding
    is_new: bool


def base_world(findings: list[Finding]) -> Mapping[str, Value]:
    return next(
        (each.witness.maps[-1] for each in findings if isinstance(each.witness, ChainMap)), {}
    )


def pack(finding: Finding, is_new: bool) -> dict[str, Any]:
    data: dict[str, Any] = {
        "new": is_new,
        "because": finding.because,
        "unknown": finding.unknown or None,
        "worse": finding.worse,
        "witness": finding.witness.maps[0] if isinstance(finding.witness, ChainMap) else None,
        "example": finding.example,
        "spans": {name: list(map(astuple, each)) for name, each in (finding.spans or {}).items()}
        or None,
        "outcomes": finding.outcomes or None,
        "safe_region": finding.safe_region,
    }
    if finding.turns is not None:
        data["turns"] = _as_changes(finding.turns)
    if finding.unreachable:
        data["unreachable"] = True
    if finding.case_reading is not None:
        data["case_reading"] = finding.case_reading.to_data()
    return {
        "about": finding.about,
        **{key: value for key, value in data.items() if value is not None},
    }


def _as_changes(turns: Sequence[Mapping[str, Value]]) -> list[dict[str, Value]]:
    """The first turn whole, and then how each differs from the one before."""
    nothing: Mapping[str, Value] = {}
    return [
        {name: value for name, value in turn.items() if before.get(name) != value}
        for before, turn in pairwise([nothing, *turns])
    ]


def unpack(data: dict[str, Any], kind: str, status: str, base: dict[str, Value]) -> Marked:
    spans = {
        name: tuple(Span(s, int(a), int(b)) for s, a, b in each)
        for name, each in data.get("spans", {}).items()
    }
    finding = Finding(
        Kind(kind),
        tuple(data["about"]),
        Status(status),
        because=data.get("because"),
        unknown=tuple(data.get("unknown", ())),
        worse=data.get("worse"),
        witness=ChainMap(data["witness"], base) if "witness" in data else None,
        example=data.get("example"),
        spans=spans,
        outcomes=tuple(map(Outcome, data.get("outcomes", ()))),
        safe_region=data.get("safe_region"),
        unreachable=data.get("unreachable", False),
    )
    if "turns" in data:
        finding.turns = tuple(accumulate(data["turns"], operator.or_))
    if "case_reading" in data:
        finding.case_reading = CaseReading.from_data(data["case_reading"])
    return Marked(finding, data["new"])


def findings_of(group: FindingGroup, base: dict[str, Value] | None = None) -> list[Finding]:
    """All the findings of one cause. `base` saves reading the proof's base world again."""
    if base is None:
        base = group.proof.exact["base"]
    packed = read_json(group.findings)
    return [unpack(each, group.kind, group.status, base).finding for each in packed]


def stored_finding(proof: Proof, order: int, index: int) -> Finding | None:
    group = proof.groups.filter(order=order).first()
    if group is None or not 0 <= index < group.size:
        return None
    packed = read_json(group.findings)[index]
    return unpack(packed, group.kind, group.status, proof.exact["base"]).finding
