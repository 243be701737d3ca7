"""A draft's proof reuses Z3's earlier answers. A review's, which is signed, does not."""

import pytest

from guardapp.review import proving
from guardapp.review.work import draft_proof
from rulebase.proof.answers import Answers
from rulebase.proof.solver import Solver
from tests.app.clinic import LOOSER, SOUND, finish_jobs


@pytest.fixture
def asked(monkeypatch):
    questions, satisfiable = [], Solver.satisfiable

    def counting(solver, assumptions):
        questions.append(assumptions)
        return satisfiable(solver, assumptions)

    monkeypatch.setattr(Solver, "satisfiable", counting)
    monkeypatch.setattr(proving, "DRAFT_ANSWERS", Answers())
    return questions


def stored(clinic, rules, asked):
    """How many questions the draft's proof asked, and all that it stored."""
    clinic.draft(rules)
    proof = draft_proof(clinic.rulebook)
    asked.clear()
    finish_jobs()
    proof.refresh_from_db()
    groups = proof.groups.values_list("kind", "status", "title", "new", "concern", "findings")
    return len(asked), (proof.hash, proof.summary, proof.cases, list(groups))


def test_an_edited_draft_stores_what_a_whole_proof_does_and_asks_less(clinic, asked):
    asked_by_whole, whole = stored(clinic, LOOSER, asked)
    proving.DRAFT_ANSWERS = Answers()
    stored(clinic, SOUND, asked)

    asked_again, again = stored(clinic, LOOSER, asked)

    assert again == whole
    assert asked_again < asked_by_whole


def test_a_review_takes_no_answer_from_a_draft(clinic, asked, monkeypatch):
    _, (draft_hash, *_) = stored(clinic, SOUND, asked)
    monkeypatch.setattr(proving.DRAFT_ANSWERS, "get", lambda *_: pytest.fail("It was consulted."))
    assert clinic.submit().proof.hash == draft_hash
