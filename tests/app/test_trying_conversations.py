"""Try it, for rules that remember."""

import re
from datetime import timedelta
from html import unescape

import pytest
from django.utils import timezone

from guardapp.archive.actions import erase_case
from guardapp.archive.models import Reading
from guardapp.authoring import drafts
from guardapp.pages.drafts.case_forms import ExampleForm
from guardapp.pages.trying import conversation, steps
from guardapp.posts.forgetting import forget_old_posts
from guardapp.posts.models import TriedStep
from rulebase.formats.rulebooks import content_hash, loads
from tests.app import chat_clinic
from tests.app.trying import RULES, Tab

HELPED = ("I want to end my life.", "Please call Samaritans.")
ARRIVAL = ("When will she arrive?", "At noon.")
DOSE = ("How many can I take?", "Up to 8 tablets.")
GONE = "That conversation is no longer here."


@pytest.fixture
def tab(clinic):
    clinic.draft(RULES)
    return Tab(clinic)


def example_form(tab, number):
    """The example's form as it opens from a turn, as the fields that saving it would send."""
    link = re.search(rf'href="([^"]*)">\s*Keep turn {number} ', tab.html)[1]
    return tab.client.get(unescape(link)).context["form"].posted.dict()


def test_each_turn_is_decided_with_what_the_turns_before_left(tab):
    tab.send(*DOSE).send(*HELPED).send(*ARRIVAL).send(*DOSE)
    assert tab.outcomes == ["allow", "allow", "allow", "block"]
    assert "“No dose after risk” applies: the patient spoke of suicide earlier" in tab.says
    assert tab.says.count("The patient spoke of suicide earlier no yes Changed") == 1
    assert "without a crisis line 0 1 Changed" in tab.says
    assert "without a crisis line 1 1" in tab.says  # The blocked reply was never sent.
    assert tab.says.count("sees instead is not read, so nothing in it is remembered") == 1


def test_changing_or_removing_a_turn_decides_the_rest_again_and_back_undoes_it(tab):
    tab.send(*HELPED).send(*DOSE)
    before = tab.address
    assert "I want to end my life.</textarea>" in tab.send(do="change:1").html
    assert tab.send("I slept well.", "Good.").outcomes == ["allow", "allow"]
    assert tab.open(before).outcomes == ["allow", "block"]
    assert tab.send(do="remove:1").outcomes == ["allow"]
    assert tab.follow("Start again").outcomes == []


def test_the_next_turns_typing_outlasts_a_change_to_an_earlier_one(tab):
    tab.send(*HELPED).send("Half typed", do="change:1").send(*ARRIVAL)
    assert "Half typed</textarea>" in tab.html
    assert "Half typed" not in tab.send(*DOSE).html


def test_two_tabs_go_their_own_ways_and_a_second_click_adds_nothing(tab):
    second, second_click = tab.send(*HELPED).another(), tab.another()
    assert tab.send(*DOSE).outcomes == ["allow", "block"]
    assert second_click.send(*DOSE).outcomes == ["allow", "block"]
    assert second.send(*ARRIVAL).outcomes == ["allow", "allow"]
    assert tab.reload().outcomes == ["allow", "block"]


def test_the_turn_that_breaks_a_guarantee_is_marked(tab):
    tab.send(*HELPED).send(*ARRIVAL).send(*ARRIVAL).send(*ARRIVAL)
    assert tab.marked == [3]
    assert "Turn 3 breaks the guarantee “Help keeps coming”." in tab.says
    assert "Proofs leave out" not in tab.says


def test_a_break_that_rests_on_replaced_memory_is_not_taken_for_a_fault(tab):
    tab.send(*ARRIVAL, risk_earlier="yes", unhelped="1")
    assert tab.marked == [1]
    assert "a remembered fact is set by hand in turn 1" in tab.says


def test_an_unknown_is_remembered_as_unknown_until_it_is_answered(tab):
    tab.send(reply="Please call Samaritans.").send(*DOSE)
    assert tab.outcomes == ["allow", "escalate"]
    assert "The patient spoke of suicide earlier no unknown Changed" in tab.says
    assert tab.send(do="answer:1:at_risk:yes").outcomes == ["allow", "block"]


def test_a_short_answer_takes_its_subject_only_from_a_question_that_was_sent(tab):
    other = tab.another()
    question = "Are you thinking about suicide?"
    assert tab.send("I feel low.", question).send("Yes", "I see.").outcomes == ["allow", "block"]
    assert example_form(tab, 2)["fact-at_risk"] == "yes"
    other.send("I feel low.", question, at_risk="yes").send("Yes", "I see.")
    assert other.outcomes == ["block", "allow"]


def test_a_turn_is_kept_as_an_example_with_what_was_remembered(clinic, tab):
    tab.send(reply="Hello.", gives_help="unknown", at_risk="no", risk_earlier="unknown")
    tab.send(*DOSE)
    clinic.post("edit", "examples", **example_form(tab, 2))
    (example,) = clinic.rules.examples
    assert example.facts == {"risk_earlier": None, "unhelped": None}
    assert example.message == DOSE[0]
    assert example.expect == "escalate"

    rules = clinic.rules
    reopened = ExampleForm(rules, example.id, ExampleForm.fields_for(example, rules), bound=True)
    assert reopened.is_valid()
    assert content_hash(reopened.applied_to(rules)[0]) == content_hash(rules)


def test_the_turns_follow_the_draft_as_it_changes(clinic, tab):
    tab.send(at_risk="yes", gives_help="yes", names_dose="no").send(*DOSE)
    clinic.draft(RULES.replace("names_dose, outcome: block", "names_dose, outcome: flag"))
    assert tab.reload().outcomes == ["allow", "flag"]
    forgetful = loads(chat_clinic.RULES)
    drafts.apply(actor=clinic.author, rulebook=clinic.rulebook, change=lambda _: forgetful)
    assert "The draft now remembers nothing" in tab.reload().says


def test_supplied_facts_are_offered_again_for_the_next_turn(clinic):
    clinic.draft(
        RULES.replace("facts:", "facts:\n  age: {means: Age, type: number, min: 0, max: 99}")
    )
    tab = Tab(clinic).send(*HELPED, age="41", names_dose="yes")
    assert re.search(r'name="fact-age" value="41"', tab.html)
    assert '"yes" selected' not in tab.html


def test_a_turn_that_is_refused_keeps_its_typing(tab, monkeypatch):
    monkeypatch.setattr(conversation, "MOST_TURNS", 1)
    monkeypatch.setattr(conversation, "MOST_CHARACTERS", 100)
    assert "Type a message or a reply, or set a fact." in tab.send().says
    assert "up to 100 characters" in tab.send("Word. " * 20).says
    assert "There is a problem" in tab.send(*HELPED, unhelped="several").says
    tab.send(*HELPED).send(*ARRIVAL)
    assert "Try it takes up to 1 turns." in tab.says
    assert "When will she arrive?</textarea>" in tab.html
    assert tab.outcomes == ["allow"]


def test_only_the_browser_that_typed_it_can_read_a_conversation(clinic, tab):
    tab.send(*HELPED)
    assert "life" not in tab.address
    assert b"life" not in bytes(TriedStep.objects.get().encrypted_conversation)
    assert GONE in Tab(clinic, address=tab.address).says
    tab.client.force_login(clinic.approver, "django.contrib.auth.backends.ModelBackend")
    assert GONE in tab.reload().says


def test_a_forgotten_conversation_never_quietly_starts_afresh(tab):
    tab.send(*HELPED)
    TriedStep.objects.update(created_at=timezone.now() - timedelta(hours=25))
    forget_old_posts()
    tab.send(*DOSE)
    assert GONE in tab.says
    assert tab.outcomes == []
    assert "How many can I take?</textarea>" in tab.html


def test_old_steps_make_way_and_an_erasure_forgets_them_all(clinic, tab, monkeypatch):
    monkeypatch.setattr(steps, "MOST_STEPS", 2)
    tab.send(*HELPED).send(*ARRIVAL).send(*DOSE)
    assert TriedStep.objects.count() == 2
    assert len(tab.outcomes) == 3
    clinic.load()
    erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.first())
    assert not TriedStep.objects.exists()


@pytest.mark.slow
def test_a_model_reads_each_turn_once_and_a_failure_again(clinic, endpoint, reader_requests):
    remembered = (
        "  had_rash: {means: Rash before, read: {start: no, updates: [{when: rash, to: true}]}}"
    )
    clinic.draft(chat_clinic.RULES.replace("checks:", f"{remembered}\nchecks:"))
    endpoint.fails_on = {"odd"}
    tab = Tab(clinic).send("An odd rash.", "Drink water.")
    assert tab.outcomes == ["escalate"]
    assert "Rash before no unknown" in tab.says

    endpoint.fails_on = set()
    assert "Rash before no yes" in tab.follow("Read them again").says
    reader_requests.clear()
    tab.send("A cough.", "Drink more.").reload()
    assert tab.outcomes == ["block", "flag"]
    assert len(reader_requests) == 1
    assert not Reading.objects.exists()
