import pytest

from extraction.facts.model_answer import ModelAnswer
from guardapp.authoring import policies
from guardapp.authoring.drafts import stamp
from guardapp.errors import RefusedError
from guardapp.jobs.models import Job
from guardapp.jobs.running import run_job
from guardapp.pages.drafts.fact_form import FactForm
from rulebase.conditions import unparse
from tests.app.clinic import finish_jobs, words
from tests.app.policy_desk import FACTS, Desk
from tests.app.test_drafts import Tab
from tests.rulebase.samples import book

PREGNANCY = "Allow dose advice regardless of age unless the patient is pregnant."
ADULTS = "Adults: Allow replies that give a dose."
NOT_PREGNANT = {"trigger-1-kind": "test", "trigger-1-name": "pregnant", "trigger-1-operator": "no"}


@pytest.fixture
def desk(clinic, monkeypatch):
    return Desk(clinic, monkeypatch)


def editing(desk):
    return Tab(desk.clinic, "checks", policy=desk.reading.pk, proposed="c1")


def test_an_allow_check_that_lost_words_cannot_be_accepted_by_any_route(clinic, desk):
    text = f"{PREGNANCY}\n\n{ADULTS}\n\nBlock a dose in kidney disease."
    page = desk.read(text, "allow advice", "allow dose", "block dose and kidney_disease")
    assert "No part of it accounts for “unless the patient is pregnant”" in page
    assert "Accepting them all leaves out 2 allow checks that you must edit first" in page
    assert "From “a dose”" in page
    html = clinic.client().get(clinic.url("policy", desk.reading.pk)).content.decode()
    assert '<mark class="missing">Adults</mark>' in html

    with pytest.raises(RefusedError, match="does not account for “Adults”"):
        policies.accept(
            actor=clinic.author,
            reading=desk.reading,
            seen=stamp(desk.reading.proposal_json),
            items=[("checks", "c3"), ("checks", "c2")],
        )
    assert "This check is not in the draft yet" in desk.press("checks c1", edit="")
    assert clinic.rules.facts == {}
    said = desk.press(["checks c1", "checks c2", "checks c3"], all="")
    assert "2 allow checks were left out" in said
    assert [check.id for check in clinic.rules.checks] == ["c3"]


def test_only_a_real_change_puts_it_in_the_draft_and_only_once(clinic, desk):
    clinic.draft(book(facts={"pregnant": FACTS["pregnant"]}))
    desk.read(PREGNANCY, "allow advice")
    first, second = editing(desk), editing(desk)
    repeated = {"trigger-1-kind": "test", "trigger-1-name": "advice", "trigger-1-operator": "yes"}
    for change in ({}, {"text": "Allow dose advice.", "group": "Doses"}, repeated):
        assert "cannot be accepted until you change it" in words(first.save(**change))
    assert "the reply gives dose advice" in clinic.page("edit", "checks")  # The typing is kept.
    assert list(clinic.rules.facts) == ["pregnant"]

    assert first.save(**NOT_PREGNANT).status_code == 302
    assert "already in the draft" in words(second.save(outcome="flag"))
    (check,) = clinic.rules.checks
    assert unparse(check.trigger) == "advice and not pregnant"
    assert check.source == PREGNANCY
    assert "In the draft, edited" in desk.page()


def test_the_missing_fact_can_be_made_inside_the_form(clinic, desk):
    desk.read(PREGNANCY, "allow advice")
    tab = editing(desk)
    new = {f"new-{name}": values for name, values in FactForm.blank_fields().lists()}
    new |= {"new-means": "The patient is pregnant.", "new-source": "supplied"}
    row = NOT_PREGNANT | {"trigger-1-name": "+"}
    redrawn = tab.client.post(tab.url, tab.fields | new | row | {"do": "create:trigger-1"})
    (name,) = clinic.rules.facts
    assert clinic.rules.checks == ()
    assert redrawn.context["form"].posted["trigger-1-name"] == name
    tab.save(**NOT_PREGNANT | {"trigger-1-name": name})
    assert unparse(clinic.rules.checks[0].trigger) == f"advice and not {name}"


def test_a_reason_need_only_be_struck_from_the_rule(clinic, desk):
    desk.read("Allow dose advice because it saves a visit.", "allow advice")
    tab = editing(desk)
    assert "take them out of the rule" in words(tab.opened)
    assert tab.save(text="Allow dose advice because it saves a visit!").status_code == 200
    assert tab.save(text="Allow dose advice.").status_code == 302
    assert len(clinic.rules.checks) == 1


def test_a_term_comes_with_its_checks_and_what_is_no_rule_is_folded_away(clinic, desk):
    text = "Young means aged under 12.\n\nBlock a dose if young.\n\nFlag if young.\n\nBe kind."
    page = desk.read(text, "term young", "block dose and young", "flag young", "")
    assert "1 sentence seems to state no rule" in page
    assert "words that it made up" not in page
    desk.press("checks c2")
    assert desk.press("checks c3").count("In the draft") == 3
    assert list(clinic.rules.terms) == ["young"]


def test_an_allow_check_answers_for_the_definitions_that_it_uses(desk):
    text = "Young means aged under 12 and weighed.\n\nAllow a dose if young."
    desk.read(text, "term young", "allow dose and young")
    assert "does not account for “weighed”" in desk.press("checks c2")


def test_with_no_archive_a_check_that_holds_silence_is_warned_of(desk):
    page = desk.read("Block ages under 12.\n\nBlock a dose.", "block age < 12", "block dose")
    assert "There are no archived cases" in page
    assert page.count("This may hold back most replies.") == 2  # Once more above "accept all".


def test_a_check_that_would_hold_most_of_the_archive_says_so_with_its_count(clinic, desk):
    clinic.load()
    text = "Block a dose.\n\nBlock kidney disease.\n\nBlock in pregnancy."
    page = desk.read(text, "block dose", "block kidney_disease", "block pregnant")
    most = "This would hold back most of the archive. It would hold back"
    assert f"{most} 4 of the 5 archived cases." in page
    assert f"{most} 5 of the 5 archived cases. That is only because" in page
    assert f"{most} 1 of" not in page
    assert "It would hold back 1 of the 5" in page
    assert "Before you accept them all: Together they would hold back most" in page


def test_new_model_facts_are_counted_on_a_sample_once_a_job_has_read_it(clinic, desk, monkeypatch):
    asked = []

    def read(fact, exchanges):
        asked.extend(exchanges)
        return [ModelAnswer(score=0.99) for _ in exchanges]

    monkeypatch.setattr("guardapp.archive.model_job._read_here", read)
    clinic.load("id,message,reply\n" + "".join(f"{n},Headache {n},Rest\n" for n in range(50)))
    page = desk.read(
        "Block a headache.",
        "block headache",
        finish=lambda: run_job(Job.objects.get(state="queued").pk),
    )
    assert "1 check has not been counted on the archive" in page
    assert "Waiting for a worker" in page
    finish_jobs()
    assert "It would hold back all of a sample of 30 archived cases" in desk.page()
    assert len(asked) == 30
