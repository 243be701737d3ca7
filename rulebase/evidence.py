"""Recomputing an evidence bundle: a zip file that holds facts and no patient text.

`manifest.json` has the hashes, signatures, snapshot and replay report; `before.json` and
`after.json` are the two rulebooks; `model_facts.json` is what a model read in the examples;
`word_facts.json`, if it is there, is what word facts read in them; `case_readings.json`, if it is
there, is what was read from the cases that examples point at; `START/SIDE/FACT` is one column of
one segment, and `START/expected` says which of its cases should be sent or held.

Where the replay had conversations, `START/previous` has the position of the turn before each case.
A remembered fact has a column only if cases supply it. What is remembered is worked out again.
"""

import json
import math
import zipfile
from collections.abc import Iterator, Mapping
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from rulebase import limits
from rulebase.case_readings import CaseReading, facts_from_data
from rulebase.errors import InputError
from rulebase.facts import Observed
from rulebase.formats.hashing import digest
from rulebase.formats.rulebooks import content_hash, loads
from rulebase.methods import is_read_differently
from rulebase.proof.comparison import compare, compare_by_name
from rulebase.proof.prover import prove
from rulebase.replay.columns import Column, Places
from rulebase.replay.decide import Decisions
from rulebase.replay.memory import Follower
from rulebase.replay.snapshots import included, snapshot_hash
from rulebase.replay.tally import EXPECTATIONS, Grouping, Tally, moves_of
from rulebase.replay.turns import FIRST_TURN, UNREADABLE, only_through
from rulebase.rulebook import Rulebook

_LARGEST_MEMBER = 100 * limits.MEGABYTE


def verify(path: Path) -> tuple[dict[str, bool], dict[str, Any]]:
    """Whether each claim holds, and the manifest."""
    try:
        with zipfile.ZipFile(path) as bundle:
            if any(member.file_size > _LARGEST_MEMBER for member in bundle.infolist()):
                raise InputError("a part of the bundle is too large to be genuine")
            manifest = json.loads(bundle.read("manifest.json"))
            if manifest["format"] != 1:
                raise InputError(
                    f"this release reads bundles of format 1, not {manifest['format']}"
                )
            return dict(_claims(bundle, manifest)), manifest
    except (zipfile.BadZipFile, LookupError, ValueError, TypeError, AttributeError):
        raise InputError("this is not an evidence bundle, or it is damaged") from None


def _claims(bundle: zipfile.ZipFile, manifest: dict[str, Any]) -> Iterator[tuple[str, bool]]:
    hashes = manifest["hashes"]
    report = manifest["report"]
    sides = {side: loads(bundle.read(f"{side}.json").decode()) for side in ("before", "after")}
    old, new = sides.values()
    yield (
        "revision",
        (content_hash(old), content_hash(new)) == (hashes["against_hash"], hashes["revision_hash"]),
    )

    # A bundle that names no budget was proved without one.
    budget_seconds = manifest.get("proof_budget_seconds", math.inf)
    proof_hashes = _proof_hashes(bundle, old, new, manifest["proof_seconds"], budget_seconds)
    yield "proof", hashes["proof_hash"] in proof_hashes

    yield (
        "snapshot",
        snapshot_hash(manifest["segments"], manifest["withdrawn"], manifest["sample"])
        == hashes["snapshot_hash"],
    )
    again = _replayed(bundle, manifest, sides)
    # Breakdowns by date and attribute are covered by the hash,
    # but their columns are left out: they could identify.
    again["groups"] = report["groups"] | again["groups"]
    yield "replay", again == report and digest("replay/1", report) == hashes["replay_hash"]
    yield (
        "signatures",
        bool(manifest["signatures"])
        and all(hashes.items() <= each.items() for each in manifest["signatures"]),
    )


def _proof_hashes(
    bundle: zipfile.ZipFile, old: Rulebook, new: Rulebook, seconds: float, budget_seconds: float
) -> Iterator[str]:
    """The proof's hash as it is worked out today, and then as earlier releases did.

    The first took a renamed fact for two, and blamed any example that merely could show a fault.
    """
    read = _taken_as_read(bundle, new)
    by_renaming = partial(compare, budget_seconds=budget_seconds)
    compared = cache(lambda comparing: comparing(old, new, timeout_seconds=seconds))
    for must_force in (True, False):
        proof = prove(
            new,
            timeout_seconds=seconds,
            model_facts=read,
            examples_must_force=must_force,
            budget_seconds=budget_seconds,
        )
        for comparing in (by_renaming, compare_by_name):
            yield proof.digest(compared(comparing))


def _taken_as_read(bundle: zipfile.ZipFile, rules: Rulebook) -> dict[str, Mapping[str, Observed]]:
    """The examples' facts that cannot be read again here.

    Those are a model's, word facts whose signed method this release no longer has, and all the
    facts of a case that an example points at.
    """
    taken = _facts_of_examples(bundle, "model_facts.json")
    retired = [
        name
        for name, fact in rules.facts.items()
        if is_read_differently(fact) and not fact.needs_model
    ]
    if retired:
        for key, read in _facts_of_examples(bundle, "word_facts.json").items():
            taken[key] = taken.get(key, {}) | {name: read[name] for name in retired if name in read}
    if not any(example.case for example in rules.examples):
        return dict(taken)
    of_cases = _exact_json(bundle, "case_readings.json")
    return {**taken, **{key: CaseReading.from_data(each) for key, each in of_cases.items()}}


def _facts_of_examples(bundle: zipfile.ZipFile, member: str) -> dict[str, dict[str, Observed]]:
    return {key: facts_from_data(each) for key, each in _exact_json(bundle, member).items()}


def _exact_json(bundle: zipfile.ZipFile, member: str) -> Any:
    return json.loads(bundle.read(member), parse_float=Decimal, parse_int=Decimal)


def _replayed(
    bundle: zipfile.ZipFile, manifest: dict[str, Any], sides: dict[str, Rulebook]
) -> dict[str, Any]:
    tally = Tally()
    if not manifest["segments"]:
        return tally.to_data()
    previous = _previous(bundle, manifest)
    counted = included(0, len(previous), manifest["withdrawn"], manifest["sample"])
    followers = {
        side: Follower(rules, only_through(previous, counted))
        for side, rules in sides.items()
        if rules.remembered
    }
    members = set(bundle.namelist())

    def decisions(side: str, start: int, size: int) -> Decisions:
        rules = sides[side]
        columns = {
            name: Column.from_bytes(bundle.read(member))
            for name, member in ((name, f"{start}/{side}/{name}") for name in rules.facts)
            if name not in rules.remembered or member in members
        }
        if side in followers:
            columns |= followers[side].follow(np.arange(start, start + size), columns)
        return Decisions(rules, columns, size)

    moves = []
    for start, size, _ in manifest["segments"]:
        before, after = (decisions(side, start, size) for side in sides)
        expected = Grouping(EXPECTATIONS, np.frombuffer(bundle.read(f"{start}/expected"), np.uint8))
        tally.add(before, after, counted[start : start + size], {"expected": expected})
        moves.append(moves_of(before, after))
    tally.count_conversations(previous, np.concatenate(moves), counted)
    return tally.to_data()


def _previous(bundle: zipfile.ZipFile, manifest: dict[str, Any]) -> Places:
    """Raises ValueError unless every link points backwards, since a circle would never end."""
    segments = manifest["segments"]
    if "conversations" not in manifest["report"]:
        return np.full(sum(size for _, size, _ in segments), FIRST_TURN, np.int64)
    previous = np.concatenate(
        [np.frombuffer(bundle.read(f"{start}/previous"), "<i8") for start, _, _ in segments]
    )
    if ((previous < UNREADABLE) | (previous >= np.arange(len(previous)))).any():
        raise ValueError("a turn follows one that is not before it")
    return previous
