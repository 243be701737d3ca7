"""A table leaves most members of an exclusion out, which must never change what it says."""

import random
from itertools import product

from rulebase.decide import Evaluator
from rulebase.formats.rulebooks import from_data
from rulebase.proof.questions import Questions
from rulebase.proof.ties import Ties
from rulebase.proof.truth_tables import TruthTables
from tests.rulebase import generate
from tests.rulebase.samples import number

YES_NO = [f"f{n}" for n in range(6)]


def tangled_rulebook(rng):
    """Its exclusions overlap each other, and its impossible case."""
    facts = {name: {"means": "A sign."} for name in YES_NO} | {"x": number(-3, 4)}
    names = {"facts": facts, "terms": {}}
    comparison = f"{rng.choice([-3, -1, 2])} * x + 1 {rng.choice(generate.OPERATORS)} 3"
    impossible = f"({generate.atom(rng, names)}) and not {rng.choice(YES_NO)}"
    trigger = f"({generate.condition(rng, names, 1)}) {rng.choice(['and', 'or'])} {comparison}"
    return from_data(
        {
            "facts": facts,
            "exclusions": [rng.sample(YES_NO, rng.randint(2, 3)) for _ in range(3)],
            "impossible": [{"id": "never", "when": impossible}][: rng.randrange(2)],
            "checks": [{"id": "check", "trigger": trigger, "outcome": "block"}],
        }
    )


def check_table(rng):
    rulebook = tangled_rulebook(rng)
    evaluator, questions = Evaluator(rulebook), Questions(rulebook)
    every_code = [range(fact.span[0], fact.span[1] + 1) for fact in rulebook.facts.values()]
    cases = [dict(zip(rulebook.facts, codes, strict=True)) for codes in product(*every_code)]
    worlds = [case for case in cases if not any(evaluator.violations(evaluator.scope(case)))]
    quiet = [world for world in worlds if not evaluator.stands("check", evaluator.scope(world))]
    base, tables = rng.choice(worlds), TruthTables(questions, Ties(questions))
    tables.start_from(base)
    table = tables.of(questions.world.fires("check"))
    if table is None:
        return False

    assert bool(table.true) == (quiet != worlds)
    if table.true:
        picked = base | table.first(table.true)
        assert picked in worlds
        assert picked not in quiet
    for world in rng.choices(worlds, k=30):
        given = dict(rng.sample(list(world.items()), rng.randint(0, 5)))
        is_forced = not any(given.items() <= other.items() for other in quiet)
        assert table.is_forced_by(given) == is_forced
    return True


def test_a_table_agrees_with_enumeration():
    assert sum(check_table(random.Random(seed)) for seed in range(40)) > 30
