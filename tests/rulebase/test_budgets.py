"""A proof's total time, and stopping one from another thread."""

import threading
from collections import Counter

import pytest

from rulebase.findings import Kind, Status
from rulebase.formats.rulebooks import loads
from rulebase.proof import budget
from rulebase.proof.budget import CancelledError, Supervisor, supervised
from rulebase.proof.comparison import compare
from rulebase.proof.prover import prove
from rulebase.proof.reliance import reliances
from rulebase.proof.rounds import better_answers, first_answers, provided
from rulebase.proof.solver import Deadline, UndecidedError
from rulebase.repair.fixes import repair
from rulebase.repair.remedies import remedies
from rulebase.rulebook import Rulebook
from tests.hard_rules import hard_data, hard_rules
from tests.rulebase.samples import PORTAL, book

NO_TIME = 1e-9
AN_HOUR = 3600


class Clock(Supervisor):
    """Time passes only when a test says so."""

    seconds = 0.0

    def now(self):
        return self.seconds

    def taking(self, seconds):
        def ask():
            left = Deadline(AN_HOUR).seconds_left()
            self.seconds += min(seconds, left)
            if seconds > left:
                raise UndecidedError

        return ask


def test_an_easy_fault_is_found_behind_hard_checks():
    data = hard_data(checks=2)
    data["checks"].append({"id": "easy", "trigger": "sign_1 and not sign_1", "outcome": "block"})
    proof = prove(Rulebook.model_validate(data), [Kind.NEVER_APPLIES], budget_seconds=1)
    assert {each.about[0]: each.status for each in proof.findings} == {
        "hard-0": Status.UNDECIDED,
        "hard-1": Status.UNDECIDED,
        "easy": Status.FAILS,
    }
    assert proof.ran_out_of_time
    assert not proof.passes


def test_with_no_time_only_the_examples_are_answered():
    rules = loads(PORTAL)
    whole, hurried = prove(rules), prove(rules, budget_seconds=NO_TIME)
    assert not whole.ran_out_of_time
    assert hurried.ran_out_of_time
    assert hurried.held.keys() <= {Kind.EXAMPLE}
    asked = {(kind, about) for kind, abouts in whole.held.items() for about in abouts}
    asked |= {(each.kind, each.about) for each in whole.findings}
    undecided = {(f.kind, f.about) for f in hurried.findings if f.status is Status.UNDECIDED}
    assert {each for each in asked if each[0] is not Kind.EXAMPLE} <= undecided
    assert compare(rules, rules.replace(checks=[]), budget_seconds=NO_TIME).verdict == "undecided"


def test_questions_that_were_cut_short_end_with_the_answers_of_an_unhurried_proof(monkeypatch):
    rules = loads(PORTAL)
    whole = prove(rules)
    clock = Clock()
    calls = Counter()

    def ask(question, interrupt):
        calls["all"] += 1
        if calls["all"] % 2 == 0 and budget.time_left() < 10:
            calls["slow"] += 1
            clock.seconds += budget.time_left() + 1e-6
            raise UndecidedError
        return question()

    monkeypatch.setattr(clock, "ask", ask)
    with supervised(clock):
        hurried = prove(rules)
    assert calls["slow"] > 1
    assert [(f.key, f.status) for f in hurried.findings] == [
        (f.key, f.status) for f in whole.findings
    ]
    assert hurried.held == whole.held
    assert not hurried.ran_out_of_time


def test_a_later_round_gives_a_slow_question_the_time_and_drops_one_with_a_false_premise():
    clock = Clock()

    def asked():
        yield ("slow",), clock.taking(5)
        yield from provided(lambda: bool(clock.taking(5)()), ("needless",), clock.taking(0))
        yield ("hopeless",), clock.taking(AN_HOUR)
        yield ("quick",), clock.taking(0.1)

    with supervised(clock), budget.within(100):
        first = first_answers(Kind.REDUNDANT, asked())
        second = better_answers(Kind.REDUNDANT, asked(), first, waiting=3)
    assert [each.about[0] for each in first if not each.is_undecided] == ["quick"]
    assert {each.about[0]: each.is_undecided for each in second} == {
        "slow": False,
        "hopeless": True,
        "quick": False,
    }


def test_a_search_with_no_time_offers_nothing_and_says_why():
    rules = book(("a", "escalate"), safe=[{"id": "s", "when": "b"}])
    fault = next(each for each in prove(rules).findings if each.kind is Kind.OVER_STRICT)
    for found in (
        repair(rules, fault, budget_seconds=NO_TIME),
        remedies(rules, [fault], budget_seconds=NO_TIME),
    ):
        assert found.fixes == []
        assert found.ran_out_of_time


def with_a_critical_check(rules):
    return rules.replace(checks=[rules.checks[0].model_copy(update={"critical": True})])


@pytest.mark.parametrize(
    "work",
    [
        lambda rules: prove(rules, timeout_seconds=AN_HOUR, budget_seconds=1000 * AN_HOUR),
        lambda rules: compare(rules.replace(checks=[]), rules, timeout_seconds=AN_HOUR),
        lambda rules: reliances(with_a_critical_check(rules), timeout_seconds=AN_HOUR),
    ],
    ids=["prove", "compare", "reliances"],
)
def test_cancelling_stops_z3_in_mid_question(work):
    supervisor = Supervisor()
    has_ended = threading.Event()

    def cancel():
        while not has_ended.wait(0.2):
            if supervisor.is_asking:
                supervisor.cancel()

    threading.Thread(target=cancel).start()
    try:
        with supervised(supervisor), pytest.raises(CancelledError):
            work(hard_rules(checks=1))
    finally:
        has_ended.set()


def test_a_pause_costs_a_proof_none_of_its_budget():
    supervisor = Supervisor()
    supervisor.set_paused(True)
    threading.Timer(0.5, supervisor.set_paused, [False]).start()
    with supervised(supervisor), budget.within(0.4):
        budget.checkpoint()
        assert not budget.is_out_of_time()
