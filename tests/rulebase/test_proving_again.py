"""A proof that is given earlier answers asks less, and finds exactly what a whole proof does."""

import copy
import random
from collections import Counter

import pytest

from rulebase.findings import Kind, Status
from rulebase.formats.rulebooks import from_data
from rulebase.proof.answers import Answers
from rulebase.proof.prover import prove
from rulebase.proof.solver import Solver, UndecidedError
from tests.benchmarks import synthetic
from tests.rulebase import generate
from tests.rulebase.oracle import LEVELS
from tests.rulebase.samples import book, number


def rewrite_check(rng, data):
    place = rng.randrange(len(data["checks"]))
    earlier = data | {"checks": data["checks"][:place]}
    data["checks"][place] = generate.check(rng, earlier, data["checks"][place]["id"])


def change_trigger(rng, data):
    rng.choice(data["checks"])["trigger"] = generate.condition(rng, data)


def add_check(rng, data):
    data["checks"].append(generate.check(rng, data, f"added{rng.randrange(1000)}"))


def delete_check(rng, data):
    if len(data["checks"]) > 1:
        data["checks"].pop(rng.randrange(len(data["checks"])))


def swap_ids(rng, data):
    one, other = rng.choices(data["checks"], k=2)
    one["id"], other["id"] = other["id"], one["id"]


def reorder(rng, data):
    rng.shuffle(data["checks"])
    data["facts"] = dict(rng.sample(list(data["facts"].items()), len(data["facts"])))


def change_overrides(rng, data):
    rng.choice(data["checks"])["overrides"] = [rng.choice(data["checks"])["id"]][: rng.randrange(2)]


def change_term(rng, data):
    when = generate.condition(rng, {"facts": data["facts"], "terms": {}}, 1)
    data["terms"][rng.choice([*data["terms"], "new"])] = {"means": "A term applies.", "when": when}


def change_facts_or_calculations(rng, data):
    data |= generate.edited(rng, data)


def change_range(rng, data):
    for fact in data["facts"].values():
        if "max" in fact:
            fact["max"] += 1


def change_constraints(rng, data):
    yes_no = [name for name, fact in data["facts"].items() if "type" not in fact]
    data["exclusions"] = [rng.sample(yes_no, 2) for _ in range(rng.randrange(3))]
    data["impossible"] = [
        {"id": f"never{n}", "when": f"({generate.atom(rng, data)}) and {rng.choice(yes_no)}"}
        for n in range(rng.randrange(2))
    ]


def change_default(rng, data):
    data["default"] = rng.choice(LEVELS)


def change_example(rng, data):
    facts = {name: rng.random() < 0.5 for name in rng.sample(["f0", "f1"], rng.randint(1, 2))}
    data["examples"] = [{"id": "example", "reply": "Rest.", "facts": facts, "expect": "allow"}]


def change_safeguards(rng, data):
    data["safe"] = [{"id": "safe0", "when": generate.condition(rng, data, 1)}]
    data["guarantees"].append(generate.guarantee(rng, data, f"added{rng.randrange(1000)}"))
    check = rng.choice(data["checks"])
    check[rng.choice(["critical", "calls_clinician", "yields"])] = rng.random() < 0.5


def change_memory(rng, data):
    remembered = data["facts"].setdefault("m0", generate.remembered_fact(rng))
    remembered["read"]["updates"] = [generate.update(rng, data, "m0")]
    check = rng.choice(data["checks"])
    of_memory = generate.atom(rng, {"facts": {"m0": remembered}, "terms": {}})
    check["trigger"] = f"({check['trigger']}) and ({of_memory})"


EDITS = [
    rewrite_check,
    change_trigger,
    add_check,
    delete_check,
    swap_ids,
    reorder,
    change_overrides,
    change_term,
    change_facts_or_calculations,
    change_range,
    change_constraints,
    change_default,
    change_example,
    change_safeguards,
    change_memory,
]


def everything_in(proof):
    """The order of a counterexample's facts is that of its story, so it is compared too."""
    return proof, [list(finding.because or ()) for finding in proof.findings]


def check_edits(seed):
    """One store of answers serves the whole sequence, in which each kind of edit is tried."""
    rng = random.Random(seed)
    data, answers = generate.rulebook_data(rng), Answers()
    prove(from_data(data), answers=answers)
    made = []
    for edit in rng.sample(EDITS, len(EDITS)):
        edited = copy.deepcopy(data)
        edit(rng, edited)
        if generate.is_valid(edited):
            data, rulebook = edited, from_data(edited)
            again = prove(rulebook, answers=answers)
            assert everything_in(again) == everything_in(prove(rulebook)), (seed, edit.__name__)
            made.append(edit)
    return made


def test_after_any_edits_the_proof_equals_a_whole_one():
    assert {edit for seed in range(3) for edit in check_edits(seed)} == set(EDITS)


@pytest.fixture
def questions(monkeypatch):
    """Counts the questions that one proof puts to Z3."""
    asked, satisfiable = Counter(), Solver.satisfiable

    def counting(solver, assumptions):
        asked["questions"] += 1
        return satisfiable(solver, assumptions)

    def count(data, only, answers):
        asked.clear()
        proof = prove(from_data(data), only, answers=answers)
        return asked["questions"], everything_in(proof)

    monkeypatch.setattr(Solver, "satisfiable", counting)
    return count


def test_an_edit_asks_again_only_what_it_touches_whatever_was_proved_between(questions):
    data, answers = synthetic.rulebook_data(30, 40), Answers()
    data["checks"][5]["trigger"] = "f7 + f8 > 200 and f1"  # No table can hold this one.
    of_few_checks = [Kind.OVER_STRICT, Kind.CONTRADICTION, Kind.AMBIGUITY, Kind.NEVER_APPLIES]
    questions(data, tuple(Kind), answers)
    questions(synthetic.rulebook_data(20, 10, seed=2), tuple(Kind), answers)
    assert questions(data, of_few_checks, answers)[0] == 1  # whether there is any world

    data["checks"][0]["trigger"] = "f3 and not f14 and f17 > 50"
    asked, found = questions(data, tuple(Kind), answers)
    asked_by_whole, found_by_whole = questions(data, tuple(Kind), None)

    assert found == found_by_whole
    assert asked < asked_by_whole / 2


def test_an_undecided_question_is_asked_again(monkeypatch):
    facts = {"x": number(0, 9), "y": number(0, 9)}
    rulebook, answers = (
        book(("x + y > 30", "block"), ("x + y > 3", "allow"), facts=facts),
        Answers(),
    )
    satisfiable = Solver.satisfiable

    def giving_up(solver, assumptions):
        if assumptions:
            raise UndecidedError
        return satisfiable(solver, assumptions)

    with monkeypatch.context() as patch:
        patch.setattr(Solver, "satisfiable", giving_up)
        hurried = prove(rulebook, answers=answers)

    assert Status.UNDECIDED in {finding.status for finding in hurried.findings}
    assert prove(rulebook, answers=answers) == prove(rulebook)


def test_the_answers_unused_for_longest_are_forgotten_first():
    answers = Answers(most=2)
    answers.keep("first", 1)
    answers.keep("second", 2)
    answers.get("first")
    answers.keep("third", 3)
    assert [answers.get(key) for key in ("first", "second", "third")] == [1, None, 3]
