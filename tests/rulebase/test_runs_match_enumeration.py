"""The prover's conversations, against a search of every memory that can be reached."""

import random
from contextlib import suppress

import pytest
from hypothesis import given, settings

from rulebase.findings import Kind
from rulebase.formats.rulebooks import from_data
from rulebase.proof.conversations.backwards import Backwards
from rulebase.proof.conversations.fixed_point import FixedPoint
from rulebase.proof.conversations.goals import Goal
from rulebase.proof.conversations.unrolling import Unrolling
from rulebase.proof.prover import prove
from rulebase.proof.questions import Questions
from rulebase.proof.smtlib import question_script
from rulebase.proof.solver import Deadline, UndecidedError
from tests.rulebase import generate, oracle
from tests.rulebase.test_proofs_match_enumeration import answers, forces, stock_z3_says_sat


def a_share_of_examples(share):
    """Each is a whole search, so there are fewer than usual. A long hunt still scales them."""
    return settings(max_examples=max(1, int(settings().max_examples * share)))


def shortest_runs(rulebook):
    memories = oracle.reachable(rulebook)
    promises = [each for each in rulebook.guarantees if each.always is not None]
    return [(each, oracle.turns_to_break(rulebook, each, memories)) for each in promises]


def memory_in(rulebook, world):
    return {name: world[name] for name in rulebook.remembered}


def assert_breaks(rulebook, guarantee, turns):
    memory = oracle.starting_memory(rulebook)
    for turn in turns:
        assert turn.keys() == rulebook.facts.keys()
        assert memory_in(rulebook, turn) == memory
        assert not oracle.decide(rulebook, turn)["suspect"]
        memory = oracle.memory_after(rulebook, turn)
    assert oracle.truth(rulebook, guarantee.always, memory) is False


def test_verdicts_and_lengths_equal_those_of_the_search():
    lengths = set()
    for seed in range(max(12, settings().max_examples // 5)):
        rulebook = from_data(generate.remembering_data(random.Random(seed)))
        findings = {each.key: each for each in prove(rulebook, [Kind.GUARANTEE]).findings}
        if "inconsistent" in findings:
            continue
        for guarantee, length in shortest_runs(rulebook):
            finding = findings.get(f"guarantee {guarantee.id}")
            assert (finding and len(finding.turns)) == length, seed
            if finding:
                assert_breaks(rulebook, guarantee, finding.turns)
            lengths.add(length)
    # The generator is no use unless some hold, and some take several turns to break.
    assert None in lengths
    assert max(lengths - {None}) >= 3


@pytest.mark.slow
@a_share_of_examples(0.15)
@given(generate.remembering_rulebooks)
def test_each_way_of_searching_is_right_by_itself_and_so_is_a_stock_z3(rulebook):
    """Whichever answers first would hide a fault in the others."""
    if not prove(rulebook, [Kind.INCONSISTENT]).passes:
        return
    questions = Questions(rulebook)
    for guarantee, length in shortest_runs(rulebook):
        goal = Goal(questions, questions.broken(guarantee))
        run = Backwards(goal).settle(Deadline(60))
        assert (None if run is None else len(run)) == length
        if length is not None:
            assert len(Unrolling(goal).settle(Deadline(60))) == length
        if rulebook.calculations:  # Spacer may give up on a product.
            with suppress(UndecidedError):
                FixedPoint(goal).settle(Deadline(1))
                assert length is None
            continue
        if length is None and goal.start:
            FixedPoint(goal).settle(Deadline(60))
        script = question_script(rulebook, Kind.GUARANTEE, (guarantee.id,))
        assert stock_z3_says_sat(script) == (length is None)


@pytest.mark.slow
@a_share_of_examples(0.07)
@given(generate.randoms)
def test_other_findings_are_unchanged_and_are_reachable_or_say_that_they_are_not(rng):
    rulebook = from_data(generate.remembering_data(rng, most_remembered=1))
    theorems, proof = oracle.Theorems(rulebook), prove(rulebook)
    assert answers(proof) == theorems.answers()
    memories = [memory for memory, _ in oracle.reachable(rulebook)]
    with_a_world = [each for each in proof.findings if each.witness and each.turns is None]
    in_reach = [world for world in theorems.worlds if memory_in(rulebook, world) in memories]
    for finding in with_a_world:
        assert forces(theorems, finding, dict(finding.because))
        assert finding.unreachable == (
            theorems.fewest_hidden(finding.kind, finding.about, in_reach) is None
        )
        assert finding.unreachable != (memory_in(rulebook, finding.witness) in memories)
