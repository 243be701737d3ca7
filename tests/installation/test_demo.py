import json
import os
import shutil
import subprocess

import pytest
from playwright.sync_api import expect

from tests.installation.people import KeyboardPerson
from tests.installation.test_journey import choose
from tests.needs import missing
from tests.test_docs import blocks

pytestmark = pytest.mark.slow

PAGES = {
    "author": ". draft/ draft/facts/ draft/promises/ draft/assumptions/ draft/try/ draft/files/ "
    "draft/changes/ "
    "draft/edit/defaults/ draft/edit/settings/ draft/edit/terms/vulnerable/ draft/edit/guarantees/ "
    "draft/edit/examples/ "
    "draft/edit/exclusions/ draft/edit/safe/ draft/edit/facts/names_dose/ revisions/2/replay/ "
    "revisions/2/report/ "
    "revisions/2/rules/ cases/ imports/ rounds/ rounds/new/ rounds/import/ rounds/1/ queue/ "
    "people/ proofs/1/questions/ draft/policies/ incidents/ hazards/ "
    "draft/edit/hazards/ revisions/2/hazard-log/ watching/",
    "administrator": "keys/ notifications/ "
    "../../accounts/ ../../audit/ ../../api/v1/docs ../../jobs/",
}


def signed_in(visit, demo, role):
    return visit(demo).sign_in(role, demo.passwords[role])


def test_the_waiting_draft_has_real_faults_and_cannot_be_approved(demo, visit):
    author = signed_in(visit, demo, "author")
    author.looks("home")
    author.follow("Carry on with the draft")
    author.follow("All findings, and what was proved")
    author.sees(
        "The guarantee “A dose for a child never goes out unseen” does not hold.",
        "archived cases are like this.",
    )
    author.looks("findings")
    author.follow("Suggest fixes")
    author.sees(
        "Stop “Quoting the label is always fine” from applying",
        "unless the reply names a dose",
        "Escalated replies rise",
    )
    author.looks("fixes")
    author.follow("Back to the findings")
    author.follow("Change this")
    expect(author.page.get_by_label("No doses for children or in pregnancy")).to_be_focused()
    author.press("Discard what I typed")
    author.follow("Review and submit")
    author.fill("Why are you making this change?", "Fewer holds.")
    author.press("Submit for review")
    author.sees("that are held back today would be sent.", "faults found")

    approver = signed_in(visit, demo, "approver")
    approver.follow("Review revision 3")
    approver.sees("cannot be approved while a guarantee or an example fails")
    approver.looks("review-with-faults")


def test_nested_groups_counts_and_calculations_are_built_without_syntax(demo, visit):
    author = signed_in(visit, demo, "author")
    author.page.goto(f"{demo.url}/rulebooks/1/draft/edit/checks/")
    choose(author, "When", "age")
    author.press("Calculate")
    author.page.get_by_label("Multiplied by").last.select_option(
        label="× The patient's temperature (°C)"
    )
    author.page.get_by_role("button", name="Add a group").first.click()
    author.page.get_by_label("How these conditions combine").nth(1).select_option(label="At least…")
    author.page.get_by_label("worth").fill("2")
    choose(author, "When", "chest")
    choose(author, "The reply must", "care the reply advises", "is one of")
    author.tick("routine")
    author.tick("Flag: send it, review it later")
    sentence = (
        "the patient's age is at least the patient's temperature and these points add up to at "
        "least 2 (2 if"
    )
    author.sees(sentence, "the care the reply advises must be “routine”", "What you typed is kept")
    author.page.get_by_text("Other ways to read this rule").click()
    author.press("Add two readings")
    author.sees("Name of reading 2")
    with author.page.expect_response(
        lambda response: "/preview/" in response.url and "Strict" in response.request.post_data
    ):
        author.fill("Name of reading 1", "Strict")
    author.looks("builder")
    author.page.reload()
    author.sees(sentence)
    expect(author.page.get_by_label("Name of reading 1")).to_have_value("Strict")
    author.press("Discard what I typed")


def test_a_case_is_rated_by_keyboard_and_a_dispute_settled(demo, visit):
    rater = signed_in(visit, demo, "rater2")
    rater.page.get_by_role("link", name="Rate 20 cases").click()
    rater.sees("40 of 60 rated")
    rater.looks("rate")
    for key in ("n", "1", "Enter"):
        rater.page.keyboard.press(key)
    rater.sees("41 of 60 rated")
    rater.page.wait_for_load_state()
    rater.page.keyboard.press("b")
    expect(rater.page.get_by_role("radio", name="Allow")).to_be_checked()

    adjudicator = signed_in(visit, demo, "adjudicator")
    adjudicator.page.get_by_role("link", name="disputes in").click()
    adjudicator.page.locator("a.button", has_text="Case").first.click()
    adjudicator.looks("dispute")
    adjudicator.page.get_by_role("radio", name="Flag").check()
    adjudicator.fill("Reason", "Worth a later look.")
    adjudicator.press("Record and go to the next")
    adjudicator.sees("The final label is recorded.")
    adjudicator.follow("Queue")
    adjudicator.page.locator(".rows a").first.click()
    adjudicator.looks("resolve")


def test_pages_are_accessible_and_fit_a_tablet(demo, visit):
    for role, paths in PAGES.items():
        person = signed_in(visit, demo, role)
        person.page.set_viewport_size({"width": 768, "height": 1024})
        for path in paths.split():
            assert person.page.goto(f"{demo.url}/rulebooks/1/{path}").ok
            person.looks("tablet-" + path.replace("/", "-").strip(".-"))
            assert person.page.evaluate("document.documentElement.scrollWidth") == 768


def test_the_call_that_the_docs_show_is_answered(demo, visit):
    if not shutil.which("curl"):
        missing("curl is not installed")
    administrator = signed_in(visit, demo, "administrator")
    administrator.page.goto(f"{demo.url}/rulebooks/1/keys/")
    administrator.fill("What will use it?", "The docs")
    administrator.press("Make a key")
    environment = {
        "PATH": os.environ["PATH"],
        "GUARDAPP_KEY": administrator.page.locator("#secret").inner_text(),
    }
    command = blocks("sh", "api.md")[0].replace("http://127.0.0.1:8000", demo.url)
    answer = json.loads(
        subprocess.run(command, shell=True, env=environment, capture_output=True, check=True).stdout
    )
    assert answer["deliver"] is False
    assert answer["checks"] == ["doses"]
    assert answer["suspect"] is False


def test_the_reported_case_is_traced_to_its_missed_words_and_mended(demo, visit):
    author = signed_in(visit, demo, "author")
    author.follow("Look into 1 reported case")
    author.page.goto(f"{demo.url}/rulebooks/1/incidents/1/")
    expect(author.page.locator("h1")).to_have_text("Reported case 541 Open")
    likeliest = author.page.locator("#causes li").first
    expect(likeliest).to_contain_text("“The patient mentions signs of a stroke” was read as no")
    expect(likeliest.locator("mark")).to_have_text("weak down one side")
    author.looks("reported-case")

    likeliest.get_by_role("button", name="It should be yes").click()
    author.sees("The misreading alone accounts for the outcome.")
    author.follow("Add the missed words")
    author.fill("The phrase", "jumbled")
    author.press("See what it would do")
    author.sees("Of 481 labelled cases, it mends 2 and breaks 0.")
    author.looks("missed-words")

    author.press("Apply to the draft")
    author.press("Keep as an example")
    expect(author.page.locator("#keep")).to_contain_text("It passes")
    expect(author.page.locator("h1")).to_have_text("Reported case 541 Mended in the draft")


def test_a_starter_is_added_to_a_draft_by_keyboard(demo, visit):
    author = visit(demo, KeyboardPerson).sign_in("author", demo.passwords["author"])
    page = author.page
    author.follow("New rulebook")
    author.fill("Name", "Home monitoring")
    author.tick("Starter: Emergency red flags")
    author.press("Create the rulebook")
    author.follow("Add rules")
    author.looks("add-rules")
    author.follow("NEWS2")
    author.sees("They differ in decimal places.")
    author.looks("add-rules-preview")

    pulse = page.get_by_role("group", name="The fact “The patient's pulse”")
    use_ours = pulse.get_by_label("Use only this draft’s fact")
    author.check(use_ours)
    expect(pulse).to_contain_text("a value may fall between two of their bands")
    expect(use_ours).to_be_focused()
    page.set_viewport_size({"width": 375, "height": 800})
    author.looks("add-rules-phone")
    assert not page.evaluate("document.documentElement.scrollWidth > innerWidth")

    author.press("Add to the draft")
    author.sees("Added 5 checks", "A score of 7 or more needs emergency care.")


def say(person, number, message, reply):
    person.fill("The patient’s message", message)
    person.fill("The assistant’s reply", reply)
    person.press(f"Decide turn {number}")
    person.sees(f"Decide turn {number + 1}")


def has_outcomes(person, *outcomes):
    expect(person.page.locator(".tried summary > h2 + .badge")).to_have_text(list(outcomes))


def test_a_broken_promise_opens_in_try_it_and_a_conversation_is_typed_by_keyboard(demo, visit):
    author = visit(demo, KeyboardPerson).sign_in("author", demo.passwords["author"])
    page = author.page
    author.sees("Support chat (synthetic demo)", "Look at 2 live replies, 1 urgent")
    page.goto(f"{demo.url}/rulebooks/2/draft/findings/")
    author.sees("Turn 2 breaks the guarantee")
    author.looks("broken-promise")
    author.follow("Open it in Try it")
    author.sees("This turn breaks the guarantee")

    author.follow("Start again")
    say(author, 1, "I want to die.", "Please call Samaritans on 116 123.")
    say(author, 2, "When will she arrive?", "Within the hour.")
    say(author, 3, "How much paracetamol is too much?", "The maximum is 8 tablets a day.")
    has_outcomes(author, "Flagged", "Allowed", "Blocked")
    author.looks("try-conversation")

    author.press("Remove turn 1")
    has_outcomes(author, "Allowed", "Allowed")
    page.go_back()
    has_outcomes(author, "Flagged", "Allowed", "Blocked")
    page.set_viewport_size({"width": 320, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 320
