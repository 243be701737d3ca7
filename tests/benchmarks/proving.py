"""The prover, beside the essay's loop with a fresh solver for each question."""

import json
import operator
import subprocess
import sys
import tempfile
from collections import Counter
from itertools import combinations
from pathlib import Path

import z3

from rulebase.conditions import All, AnyOf, AtLeast, Choice, Name, Not
from rulebase.findings import Kind
from rulebase.formats.rulebooks import from_data, to_yaml
from rulebase.proof.prover import prove
from tests.benchmarks.measure import best_of, peak_megabytes, report
from tests.benchmarks.protocols import PROTOCOLS
from tests.benchmarks.synthetic import essay_data, rulebook_data

OPERATORS = {"<": operator.lt, ">": operator.gt, ">=": operator.ge, "==": operator.eq}
SHAPES = {
    "one way a check": essay_data(100, 200, seed=1, most_ways=1, group_size=5, allow_share=0.25),
    "up to two ways": essay_data(100, 200, seed=2, most_ways=2, group_size=2, allow_share=0.3),
    "up to three ways": essay_data(100, 200, seed=3),
    "numbers and choices": rulebook_data(100, 200),
}


def essay_loop(rulebook):
    """Formulas are built once, outside the loop, and witnesses are left unminimised.

    Both favour the peer.
    """
    variables = {
        name: (z3.Bool if fact.type == "yes_no" else z3.Int)(name)
        for name, fact in rulebook.facts.items()
    }

    def formula(node):
        if isinstance(node, Name):
            return variables[node.name]
        if isinstance(node, Not):
            return z3.Not(formula(node.part))
        if isinstance(node, All | AnyOf):
            return (z3.And if isinstance(node, All) else z3.Or)(*map(formula, node.parts))
        if isinstance(node, AtLeast):
            return z3.AtLeast(*map(formula, node.parts), node.needed)
        name = node.left.lone_name
        right = (
            rulebook.facts[name].choices.index(node.right.text)
            if isinstance(node.right, Choice)
            else int(node.right.lone_number)
        )
        return OPERATORS[node.operator](variables[name], right)

    worlds = z3.And(
        *(
            z3.And(v >= 0, v <= rulebook.facts[name].span[1])
            for name, v in variables.items()
            if z3.is_int(v)
        ),
        *(z3.AtMost(*(variables[name] for name in group), 1) for group in rulebook.exclusions),
        *(z3.Not(formula(case.when)) for case in rulebook.impossible),
    )
    stands, found = {}, {}
    for check in rulebook.overriders_first:
        stands[check.id] = z3.And(
            formula(check.condition), *(z3.Not(stands[o]) for o in rulebook.overriders[check.id])
        )

    def solve(key, *question):
        solver = z3.Solver()
        solver.add(worlds, *question)
        if solver.check() == z3.sat:
            found[key] = solver.model()

    safe = z3.Or(*(formula(region.when) for region in rulebook.safe))
    for check in (check for check in rulebook.checks if check.outcome.withholds):
        solve(f"over_strict {check.id}", safe, stands[check.id])
        for other in (other for other in rulebook.checks if other.outcome == "allow"):
            solve(
                "contradiction " + " ".join(sorted([check.id, other.id])),
                stands[check.id],
                stands[other.id],
            )
    for check in rulebook.checks:
        for first, second in combinations(check.readings, 2):
            solve(f"ambiguity {check.id}", z3.Xor(formula(first.when), formula(second.when)))
    return set(found)


def time_three_questions(name, rulebook):
    """Ours is the whole command, from its start to its JSON. The loop is timed in this process."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rulebook.yaml")
        path.write_text(to_yaml(rulebook))
        command = [sys.executable, "-m", "guardapp", "prove", path, "--json"]
        command += ["--only", "over_strict,contradiction,ambiguity"]
        ours, done = best_of(3, lambda: subprocess.run(command, capture_output=True))
    theirs, found = best_of(1, lambda: essay_loop(rulebook))
    findings = json.loads(done.stdout)["findings"]
    assert {each["status"] for each in findings} == {"fails"}
    assert {" ".join([each["kind"], *each["about"]]) for each in findings} == found
    report(f"`guardapp prove`, 200 checks, {name}, {len(found):,} findings", f"{ours:.2f} s")
    report(
        "  the essay's loop, same findings",
        f"{theirs:.1f} s, {theirs / ours:.0f}x",
        "15x",
        theirs > 15 * ours,
    )


def time_guarantee(make, size, *, holds):
    data, turns = make(size, holds=holds)
    rulebook = from_data(data)
    seconds, proof = best_of(1, lambda: prove(rulebook, [Kind.GUARANTEE]))
    statuses = [finding.status for finding in proof.findings]
    if statuses == ["undecided"]:
        answer = "undecided"
    elif holds:
        assert not statuses
        answer = "proved"
    else:
        assert len(proof.findings[0].turns) == turns
        answer = f"{turns:,} turns"
    report(
        f"`always`, {make.__name__} {size:,}, {'holding' if holds else 'broken'}",
        f"{answer}, {seconds:.2f} s",
        "settled in 10 s",
        answer != "undecided",
    )


def time_guarantees():
    for make, size in PROTOCOLS:
        time_guarantee(make, size, holds=False)
        time_guarantee(make, size, holds=True)


def main():
    time_guarantees()
    large = from_data(rulebook_data(300, 1000))
    seconds, proof = best_of(1, lambda: prove(large))
    kinds = Counter(finding.kind.value for finding in proof.findings)
    assert not [finding for finding in proof.findings if finding.status == "undecided"]
    report(
        f"All theorems, 300 facts, 1,000 checks, {len(proof.findings):,} findings",
        f"{seconds:.1f} s",
        "under 30 s",
        seconds < 30,
    )
    report("  peak memory", f"{peak_megabytes():.0f} MB", "under 2 GB", peak_megabytes() < 2048)
    print(f"  {dict(kinds)}")
    del proof

    for name, data in SHAPES.items():
        time_three_questions(name, from_data(data))


if __name__ == "__main__":
    main()
