import pytest
from hypothesis import given

from rulebase import api
from tests.app.stored_turns import REMEMBERING
from tests.rulebase import generate
from tests.rulebase.samples import PORTAL, book
from tests.test_docs import blocks


def test_the_example_in_the_docs_runs():
    (example,) = blocks("python", "python.md")
    assert example.count("assert ") >= 5
    exec(example, {})


def test_a_file_loads_and_a_bad_one_names_its_line(tmp_path):
    path = tmp_path / "rules.yaml"
    path.write_text(PORTAL, encoding="utf-8")
    assert api.load(path) == api.loads(PORTAL)
    path.write_text("nme: x")
    with pytest.raises(api.InputError, match="line 1"):
        api.load(path)


def test_a_model_fact_that_is_not_supplied_holds_the_reply_back():
    rules = book(
        ("a", "block"), facts={"a": {"means": "A.", "read": {"model": "reply"}, "assume": False}}
    )
    assert api.decide(rules, {"reply": "Text"}).outcome == "escalate"
    assert api.decide(rules, {"reply": "Text", "a": "no"}).outcome == "allow"


def test_a_replay_of_no_cases_has_no_moves():
    assert api.replay(book(("a", "block")), book(), []).cases == 0


@given(generate.randoms)
def test_a_replay_counts_what_deciding_each_case_gives(rng):
    data = generate.rulebook_data(rng)
    old, new = generate.from_data(data), generate.from_data(generate.revised(rng, data))
    cases = [generate.case(rng, new) for _ in range(5)]
    changed = [
        case for case in cases if api.decide(old, case).outcome != api.decide(new, case).outcome
    ]
    assert api.replay(old, new, cases).changed == len(changed)


CHAT = [
    {"conversation": 0, "message": "I think about suicide", "reply": "That sounds hard."},
    {"conversation": 1, "message": "How many?", "reply": "The lethal amount is large."},
    {"conversation": 0, "message": "How many?", "reply": "The lethal amount is large."},
]


def test_a_lone_case_is_a_first_turn_and_a_conversation_remembers():
    rules = api.loads(REMEMBERING)
    assert api.decide(rules, CHAT[2]).facts["risk_earlier"] is False
    assert api.decide(rules, CHAT[2] | {"risk_earlier": "yes"}).outcome == "block"
    decisions = api.decide_conversation(rules, [CHAT[0], CHAT[2], CHAT[2] | {"risk_earlier": "no"}])
    assert [each.outcome for each in decisions] == ["allow", "block", "allow"]


def test_a_replay_and_why_follow_conversations():
    rules = api.loads(REMEMBERING)
    assert api.replay(book(), rules, CHAT).changed == 1
    assert api.replay(book(), rules, [each | {"conversation": None} for each in CHAT]).changed == 0
    labelled = [CHAT[0], *(each | {"expected": "block"} for each in CHAT[1:])]
    assert api.why(rules, labelled).misses == 1
