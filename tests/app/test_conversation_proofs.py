from guardapp.review.stored_findings import findings_of
from rulebase.formats.rulebooks import loads
from rulebase.proof.prover import prove
from tests.app.clinic import words
from tests.app.test_findings import address, findings
from tests.app.test_kept_cases import assert_verifies, download
from tests.rulebase.chats import HELPED_WITH_A_LATE_FAULT, UNHELPED
from tests.rulebase.test_proofs_match_enumeration import stock_z3_says_sat


def test_a_stored_proof_keeps_the_turns_and_its_question_downloads(clinic):
    page = findings(clinic, UNHELPED)
    (stored,) = findings_of(page.context["proof"].groups.get(kind="guarantee"))
    (fresh,) = [each for each in prove(loads(UNHELPED)).findings if each.kind == "guarantee"]
    assert stored.turns == fresh.turns
    assert dict(stored.witness) == fresh.turns[-1]

    script = clinic.client().get(address(page, "kind=guarantee")).content.decode()
    assert script.startswith("; guarantee help-comes: unsat means a finding")
    assert not stock_z3_says_sat(script)


def test_a_fault_is_new_again_once_a_conversation_can_reach_it(clinic, tmp_path):
    review = clinic.go_live(HELPED_WITH_A_LATE_FAULT)
    assert_verifies(download(clinic, "bundle", review.revision.number), tmp_path)
    page = findings(clinic)
    assert "can never be reached" in words(page)
    assert not page.context["proof"].groups.get(kind="over_strict").new

    lax = HELPED_WITH_A_LATE_FAULT.replace("unhelped >= 1", "unhelped >= 2")
    page = findings(clinic, lax)
    assert "can never be reached" not in words(page)
    assert page.context["proof"].groups.get(kind="over_strict").new


def test_a_guarantee_that_is_false_at_the_start_is_shown(clinic):
    page = findings(clinic, UNHELPED.replace("unhelped <= 1", "unhelped >= 1"))
    assert "It is broken before the first turn" in words(page)
