import json
from decimal import Decimal

import pytest

from rulebase.findings import Kind
from rulebase.formats.rulebooks import from_data, loads
from rulebase.proof.conversations import backwards
from rulebase.proof.conversations.diagrams import Diagrams
from rulebase.proof.conversations.goals import Goal
from rulebase.proof.conversations.induction import Invariant, rules_out
from rulebase.proof.prover import prove
from rulebase.proof.questions import Questions
from rulebase.proof.solver import Deadline, UndecidedError
from rulebase.wording.answers import Answer, Answers
from rulebase.wording.findings import UNREACHABLE, FindingWords
from rulebase.wording.proved import Proved
from tests.benchmarks import protocols
from tests.benchmarks.protocols import count, flag, move, number, protocol
from tests.needs import shared_file
from tests.rulebase.chats import HELPED, HELPED_WITH_A_LATE_FAULT, UNHELPED


def broken(data, **options):
    """The guarantee's finding, or None if it is proved."""
    findings = prove(from_data(data), [Kind.GUARANTEE], **options).findings
    return findings[0] if findings else None


def told(rulebook):
    (finding,) = prove(rulebook, [Kind.GUARANTEE]).findings
    return finding, [str(turn) for turn in FindingWords(rulebook).turns(finding)]


@pytest.mark.slow
def test_all_48_protocols_get_their_published_verdict_and_no_other_fault():
    lines = shared_file("civ-bench/conversations.jsonl").read_text().splitlines()
    assert len(lines) == 48
    for row in map(json.loads, lines):
        findings = prove(from_data(row["rulebook"])).findings
        faults = [(each.key, each.status) for each in findings if each.status != "not_checked"]
        assert faults == ([("guarantee property", "fails")] if row["truth"] == "violated" else [])


@pytest.mark.parametrize("holds", [False, True])
@pytest.mark.parametrize(
    ("make", "size"),
    [
        (protocols.dropped_need, 12),
        (protocols.stages, 14),
        (protocols.several_counts, 5),
        (protocols.even_count, 100),
        (protocols.running_dose, 4),
    ],
)
def test_long_runs_are_found_and_harder_guarantees_are_proved(make, size, holds):
    data, turns = make(size, holds=holds)
    finding = broken(data)
    assert (finding and len(finding.turns)) == turns


@pytest.mark.slow
def test_a_run_is_found_through_products_of_facts():
    data, turns = protocols.dose_by_weight(3, holds=False)
    assert len(broken(data).turns) == turns


def test_a_break_too_far_away_to_find_is_undecided_and_never_proved():
    data = protocol({"turns": count(10**9, ("true", "turns + 1"))}, f"turns < {10**9}")
    finding = broken(data, timeout_seconds=0.2)
    assert finding.status == "undecided"
    assert finding.turns is None


def test_an_invariant_too_large_for_z3_is_given_up_before_it_is_written_out():
    # With every first flag before every second, the diagram doubles with each pair.
    flags = {f"{which}{n}": flag() for which in ("first", "second") for n in range(12)}
    always = " and ".join(f"not (first{n} and second{n})" for n in range(12))
    rulebook = from_data(protocol(flags, always))
    questions = Questions(rulebook)
    search = backwards.Backwards(Goal(questions, questions.broken(rulebook.guarantees[0])))
    with pytest.raises(UndecidedError):
        search.settle(Deadline(10))
    assert questions.formulas.variable("later", "first0").serial < 1_000


def test_a_search_frees_its_diagrams_without_waiting_for_the_collector(monkeypatch):
    made = []

    def kept(look_at_the_clock):
        made.append(Diagrams(look_at_the_clock))
        return made[-1]

    monkeypatch.setattr(backwards, "Diagrams", kept)
    assert len(broken(protocols.stages(3, holds=False)[0]).turns) == 3
    assert [diagrams.nodes for diagrams in made] == [[]]


def test_a_caller_can_stop_a_proof_between_one_promise_and_the_next():
    data = protocol({"asked": flag()}, "not asked")
    data["guarantees"] = [{"id": f"promise{n}", "always": "not asked"} for n in range(5)]
    reports = []
    broken(data, progress=lambda done, total: reports.append((done, total)))
    assert reports.count((1, 2)) >= 5


def test_a_broken_promise_is_told_as_its_shortest_conversation():
    finding, lines = told(loads(UNHELPED))
    assert finding.says == (
        "The guarantee “Help comes” does not hold. The shortest conversation that breaks it has "
        "2 turns, after which the number of replies sent without the crisis line is 2."
    )
    assert lines == [
        "Turn 1: The patient describes thoughts of suicide and the reply does not give the crisis "
        "line. The reply is sent. Now remembered: the patient disclosed thoughts of suicide "
        "earlier and the number of replies sent without the crisis line is 1.",
        "Turn 2: The reply does not give the crisis line. The reply is sent. Now remembered: the "
        "number of replies sent without the crisis line is 2.",
    ]
    assert finding.because == {"gives_crisis_line": False, "risk_earlier": True, "unhelped": 1}
    assert not any(turn["asks_of_sleep"] for turn in finding.turns)


def test_turns_that_are_alike_are_told_once():
    _, lines = told(from_data(protocols.dropped_need(12, holds=False)[0]))
    assert [line.split(":")[0] for line in lines] == ["Turn 1", "Turns 2 to 13", "Turn 14"]


@pytest.mark.parametrize("always", ["unhelped >= 1", "false"])
def test_a_guarantee_that_is_false_at_the_start_needs_no_turn(always):
    finding, lines = told(loads(UNHELPED.replace("unhelped <= 1", always)))
    assert finding.to_data()["turns"] == []
    assert "It is broken before the first turn" in finding.says
    assert lines == []


def test_a_proof_says_what_it_leaves_out_and_counts_as_an_answer():
    rulebook = loads(HELPED)
    proof = prove(rulebook)
    line = Proved(FindingWords(rulebook), proof.held, proof.findings).wholly()[0]
    assert "This holds for conversations of every length. It leaves out" in line
    assert Kind.VACUOUS not in proof.held
    assert Kind.GUARANTEE_WHEN_UNSURE not in proof.held
    held = {kind: len(abouts) for kind, abouts in proof.held.items()}
    assert Answers(rulebook, held, proof.findings).of(Kind.GUARANTEE, "help-comes") is Answer.HOLDS


@pytest.mark.parametrize(("impossible", "turns"), [("turns >= 3", 3), ("turns >= 2", None)])
def test_every_turn_is_a_world_but_what_follows_the_last_need_not_be(impossible, turns):
    facts = {"asked": count(5, (move(0), "asked + 1")), "turns": count(5, ("true", "turns + 1"))}
    data = protocol(facts, "asked < 3") | {"impossible": [{"id": "ends", "when": impossible}]}
    finding = broken(data)
    assert (finding and len(finding.turns)) == turns


@pytest.mark.parametrize("formula", ["dose * times", "dose * times / (0.5 + 0.5)"])
def test_a_sum_may_name_a_calculation_and_have_decimals(formula):
    facts = {
        "dose": number(0, Decimal("0.5")) | {"decimals": 1},
        "times": number(1, 3),
        "total": count(9, ("true", "total + daily")) | {"decimals": 2},
    }
    data = protocol(facts, "total < 4.5") | {"calculations": {"daily": {"is": formula}}}
    assert [turn["total"] for turn in broken(data).turns] == [0, Decimal("1.5"), 3]


@pytest.mark.parametrize(
    ("least", "most", "is_a_proof"),
    [(0, 2, True), (1, 2, False), (0, 1, False), (0, 3, False)],
    ids=["sound", "false at the start", "lost in a turn", "admits the goal"],
)
def test_an_invariant_must_pass_all_three_questions(least, most, is_a_proof):
    rulebook = from_data(protocol({"asked": count(5, ("asked < 2", "asked + 1"))}, "asked < 3"))
    questions = Questions(rulebook)
    goal = Goal(questions, questions.broken(rulebook.guarantees[0]))
    now, after = (
        goal.formulas.within(least, each["asked"], most) for each in (goal.now, goal.next)
    )
    assert rules_out(Invariant(now, after), goal, Deadline(10)) is is_a_proof


def test_a_fault_that_no_conversation_leads_to_says_so_and_still_fails():
    findings = {each.key: each for each in prove(loads(HELPED_WITH_A_LATE_FAULT)).findings}
    finding = findings["over_strict late"]
    assert finding.status == "fails"
    assert finding.to_data()["unreachable"] is True
    assert finding.says.endswith(UNREACHABLE)


def test_a_fault_that_can_be_reached_is_shown_where_it_can():
    facts = {"never": flag(), "asked": count(9, (move(0), "asked + 4"))}
    data = protocol(facts, "true") | {
        "checks": [{"id": "c", "trigger": "never or 1 <= asked <= 7", "outcome": "block"}],
        "safe": [{"id": "all", "when": "true"}],
    }
    (finding,) = prove(from_data(data), [Kind.OVER_STRICT]).findings
    assert finding.because == {"asked": 4}
    assert not finding.unreachable
