"""`guardapp prove`.

Starting takes as long as most proofs, so what only some runs need is imported where it is used.
"""

import atexit
import gc
import sys
from argparse import Namespace
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

from guardapp.cli.opening import open_rulebook
from rulebase.english import quoted
from rulebase.errors import InputError
from rulebase.facts import Observed, Value
from rulebase.findings import Change, Finding, Kind, Proof, Status
from rulebase.formats.documents import write_json
from rulebase.proof.budget import (
    BUDGET_SECONDS,
    SHARE_FOR_THEOREMS,
    a_share,
    budget,
    time_left,
    within,
)
from rulebase.proof.comparison import compare
from rulebase.proof.prover import TIMEOUT_SECONDS, prove
from rulebase.proof.reliance import reliances
from rulebase.reliance import Reliance
from rulebase.rulebook import Rulebook
from rulebase.wording.causes import Causes, Group, faults_in_short
from rulebase.wording.examples import fallback_sentences
from rulebase.wording.findings import CLEAN, LEFT_OUT
from rulebase.wording.proved import Proved
from rulebase.wording.reliance import RelianceWords, introduction, slips_of
from rulebase.wording.time_limits import WHAT_HELPS, budget_sentence


def run(arguments: Namespace) -> int:
    atexit.register(gc.freeze)  # Python need not search a large proof for garbage as it exits.
    only = _kinds(arguments.only)
    timeout = arguments.timeout or TIMEOUT_SECONDS
    budget_seconds = arguments.budget or BUDGET_SECONDS
    old = open_rulebook(arguments.against) if arguments.against else None
    status = 0
    read_examples = cache(_example_reader)
    for place, path in enumerate(arguments.rulebooks):
        if place:
            gc.collect(0)  # The last file's solvers are few objects, but much memory.
        try:
            rulebook = open_rulebook(path)
        except InputError as error:
            print(error, file=sys.stderr)
            status = 2
            continue
        reads_examples = Kind.EXAMPLE in only and any(
            example.texts for example in rulebook.examples
        )
        model_facts = read_examples()(rulebook) if reads_examples else None
        with budget(budget_seconds):
            share = SHARE_FOR_THEOREMS if old or arguments.reliance else 1
            with within(share * time_left()):
                proof = prove(
                    rulebook,
                    only,
                    timeout_seconds=timeout,
                    model_facts=model_facts,
                    with_sentences=arguments.json,
                )
            with a_share(2 if arguments.reliance else 1):
                change = compare(old, rulebook, timeout_seconds=timeout) if old else None
            rests_on = reliances(rulebook, timeout_seconds=timeout) if arguments.reliance else None
        if proof.ran_out_of_time:
            advice = f"{WHAT_HELPS} Or allow more time with --budget."
            print(f"{path}: {budget_sentence(budget_seconds)} {advice}", file=sys.stderr)
        if arguments.json:
            print(
                write_json(
                    {
                        "file": path,
                        **_as_data(rulebook, proof, arguments.witness),
                        **_change_data(old, rulebook, change),
                        **_reliance_data(rests_on, arguments.witness),
                    }
                )
            )
        else:
            _print_proof(path, rulebook, proof, arguments.witness)
            if old and change:
                from guardapp.cli.prove_against import print_change

                print_change(old, rulebook, change)
            if rests_on is not None:
                _print_reliance(rulebook, rests_on)
        if not proof.passes or (change and change.verdict == "undecided"):
            status = max(status, 1)
    return status


def _example_reader() -> Callable[[Rulebook], Mapping[str, Mapping[str, Observed]]]:
    from extraction.facts.observing import model_facts_of_examples
    from guardapp.cli.files import Models, pin_models

    models = Models()
    return lambda rulebook: model_facts_of_examples(pin_models(rulebook), models)


def _kinds(only: str | None) -> list[Kind]:
    try:
        return list(Kind) if only is None else [Kind(name.strip()) for name in only.split(",")]
    except ValueError:
        raise InputError(f"--only: “{only}” must list some of {', '.join(Kind)}") from None


def _as_data(rulebook: Rulebook, proof: Proof, with_witness: bool) -> dict[str, Any]:
    places = {id(finding): place for place, finding in enumerate(proof.findings)}
    groups = Causes(rulebook).groups(proof.findings)
    return {
        "findings": [finding.to_data(with_witness) for finding in proof.findings],
        "causes": [
            {"says": group.title, "findings": [places[id(each)] for each in group.findings]}
            for group in groups
            if group.status is Status.FAILS
        ],
        "held": {kind.value: len(held) for kind, held in proof.held.items()},
        "on_last_facts": list(proof.case_readings),
    }


def _change_data(old: Rulebook | None, new: Rulebook, change: Change | None) -> dict[str, Any]:
    if old is None or change is None:
        return {"change": None, "change_witnesses": {}}
    from guardapp.cli.prove_against import change_data

    return change_data(old, new, change)


def _reliance_data(rests_on: list[Reliance] | None, with_witness: bool) -> dict[str, Any]:
    if rests_on is None:
        return {}
    return {"reliance": [each.to_data(with_witness) for each in rests_on]}


def _print_proof(path: str, rulebook: Rulebook, proof: Proof, with_witness: bool) -> None:
    words = Causes(rulebook)
    print(f"{path}: {rulebook.name}")
    groups = words.groups(proof.findings)
    causes = [group for group in groups if group.status is Status.FAILS]
    if causes:
        print(f"  {faults_in_short(len(causes), sum(len(each.findings) for each in causes))}.")
    kinship = words.kinship([(group.findings[0], len(group.findings)) for group in groups])
    for group, kin in zip(groups, kinship, strict=True):
        _print_cause(words, group, kin, with_witness)
    proved = Proved(words, proof.held, proof.findings)
    for line in proved.wholly():
        print(f"  Proved: {line}")
    for line in proved.in_part():
        print(f"  Only in part: {line}")
    for line in (*proved.not_asked(), *fallback_sentences(words, proof.case_readings)):
        print(f"  {line}")
    print(f"  {CLEAN} {LEFT_OUT}" if proof.passes else f"  {LEFT_OUT}")


def _print_cause(words: Causes, group: Group, kin: str, with_witness: bool) -> None:
    """The first finding's story, and the key of each of the others. `--witness` tells them all."""
    indent = "  "
    if len(group.findings) > 1:
        print(f"  {group.title}")
        indent = "    "
    if kin:
        print(f"{indent}{kin}")
    for place, finding in enumerate(group.findings):
        print(f"{indent}[{finding.status}] {finding.key}")
        if place and not with_witness:
            continue
        print(f"{indent}  {words.says(finding)}")
        for turn in words.turns(finding):
            print(f"{indent}    {turn}")
        if finding.status is Status.FAILS:
            blame = words.blame_shared if len(group.findings) > 1 else words.blame
            for says in dict.fromkeys(each.says for each in blame(finding)):
                print(f"{indent}  - {says}")
        if with_witness:
            for heading, case in _whole_cases(finding).items():
                print(f"{indent}  {heading}:")
                for name, value in case.items():
                    print(f"{indent}    {words.name(name)}: {words.amount(name, value)}")


def _whole_cases(finding: Finding) -> dict[str, Mapping[str, Value]]:
    if finding.turns is not None:
        numbered = enumerate(finding.turns, start=1)
        return {f"The whole of turn {number:,}": turn for number, turn in numbered}
    return {"The whole case": finding.witness} if finding.witness else {}


def _print_reliance(rulebook: Rulebook, rests_on: list[Reliance]) -> None:
    words = RelianceWords(rulebook)
    print(f"  How much rests on a reading. {introduction(rests_on)}")
    for reliance in rests_on:
        print(f"    {words.noun(reliance)}: {words.heading(reliance)}")
        for note in words.notes(reliance):
            print(f"      {note}")
        for slip in slips_of(rulebook, reliance):
            print(f"      - {quoted(rulebook.facts[slip.name].means)}: {words.slip(slip)}")
