"""Rating and settling long triage cases with only the keys that the page shows."""

import csv
import io
import json
import signal
import subprocess
import sys
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests import services
from tests.app.clinic import PASSWORD
from tests.migrated import copy_migrated_database
from tests.needs import ROOT, shared_file

pytestmark = pytest.mark.slow

CASES = 20
OUTCOMES = ["allow", "flag", "escalate", "block"]
# The second rater cannot tell any outcome of the first round, so every one of its cases comes to
# be disputed.
SET_UP = """
import sys
from guardapp.rating import queue
from tests.app.clinic import SOUND, Clinic
clinic = Clinic()
clinic.draft(SOUND)
clinic.load(sys.stdin.read())
first_round = clinic.start_round(range(20), guidance="Judge it as if you were sending it.")
for item in first_round.items.all():
    answers = {"the-outcome": "cannot tell"}
    queue.rate(rater=clinic.second_rater, item=item, answers=answers, note="Hard to say")
facts = ["age", "stiff_neck", "says_call_now", "repeats_label", "kidney_disease", "care"]
clinic.start_round([20, 21], facts=facts)
"""


def longest_exchanges(count):
    with shared_file("triage/exchanges.csv").open(encoding="utf-8", newline="") as file:
        rows = [(row["message"], row["reply"]) for row in csv.DictReader(file)]
    rows.sort(key=lambda row: len("".join(row)), reverse=True)
    text = io.StringIO()
    csv.writer(text).writerows([("message", "reply"), *rows[:count]])
    return text.getvalue()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """The web process alone, since rating needs no worker."""
    folder, port = tmp_path_factory.mktemp("rating"), services.free_port()
    copy_migrated_database(folder)
    options = {"env": services.environment_with(GUARDAPP_DATA=str(folder)), "cwd": ROOT}
    manage = [sys.executable, ROOT / "manage.py"]
    cases = longest_exchanges(CASES + 2).encode()
    subprocess.run(
        [*manage, "shell", "--no-imports", "-c", SET_UP], input=cases, check=True, **options
    )
    with services.running(
        [*manage, "runserver", "--noreload", f"127.0.0.1:{port}"],
        folder / "log",
        signal.SIGTERM,
        **options,
    ):
        services.wait_for(lambda: services.is_listening(port), "the server")
        yield SimpleNamespace(url=f"http://127.0.0.1:{port}")


def at_the_desk(visit, site, username, path):
    person = visit(site).sign_in(username, PASSWORD)
    person.sees("What needs you")
    person.page.set_viewport_size({"width": 1280, "height": 720})
    person.page.goto(f"{site.url}/rulebooks/1/{path}")
    return person


def shown_key(control):
    expect(control).to_be_in_viewport(ratio=0.99)
    return control.locator("kbd").inner_text()


def answer(page, option):
    page.keyboard.press(shown_key(page.locator(".question.current label", has_text=option)))


def leave_by(page, name):
    key = shown_key(page.locator("main .actions > *", has_text=name))
    with page.expect_navigation():
        page.keyboard.press(key)


def read_on(page):
    for key in ("Space", "ArrowDown"):
        page.keyboard.press(key)
    expect(page.get_by_role("heading", name="The patient’s message")).not_to_be_in_viewport()
    expect(page.get_by_role("radio", checked=True)).to_have_count(0)


def exported(person, site, round_id):
    response = person.page.request.get(
        f"{site.url}/rulebooks/1/rounds/{round_id}/export/?format=jsonl"
    )
    return [json.loads(line) for line in response.text().splitlines()]


def test_a_rater_and_then_an_adjudicator_get_through_twenty_long_cases(site, visit):
    rater = at_the_desk(visit, site, "rater", "rounds/1/next/")
    rater.looks("rate-long")
    page = rater.page
    answers = [OUTCOMES[number % 4] for number in range(CASES)]
    for outcome in answers:
        read_on(page)
        answer(page, outcome)
        leave_by(page, "Save and next")
    rater.looks("finish")
    leave_by(page, "Go back")
    answer(page, "allow")
    page.keyboard.press(shown_key(page.locator(".range")))
    answer(page, "flag")
    leave_by(page, "Save and next")
    answers[-1] = "allow to flag"
    leave_by(page, "Finish the round")
    rater.sees("0 closed, 20 disputed")

    adjudicator = at_the_desk(visit, site, "adjudicator", "rounds/1/")
    page = adjudicator.page
    with page.expect_navigation():
        adjudicator.follow("Settle the disputes")
    adjudicator.looks("settle-long")
    labels = [OUTCOMES[number % 3] for number in range(CASES)]
    for outcome in labels:
        read_on(page)
        answer(page, outcome)
        page.keyboard.press(shown_key(page.locator(".answering > .field")))
        page.keyboard.type("See 1 by c")
        leave_by(page, "Record and go to the next")
    adjudicator.sees("20 closed, 0 disputed")
    adjudicator.looks("round-settled")

    items = exported(adjudicator, site, 1)
    assert [item["ratings"][-1]["answers"]["the-outcome"] for item in items] == answers
    assert [item["labels"]["the-outcome"] for item in items] == labels
    assert {item["rulings"][0]["reason"] for item in items} == {"See 1 by c"}


@pytest.mark.parametrize(("username", "width"), [("rater", 1280), ("second_rater", 375)])
def test_each_of_many_questions_comes_into_view_and_a_late_number_counts(
    site, visit, username, width
):
    rater = at_the_desk(visit, site, username, "rounds/2/next/")
    page = rater.page
    page.set_viewport_size({"width": width, "height": 720})
    page.keyboard.press("Enter")
    rater.sees("Answer the marked question first.")
    answer(page, "block")
    answer(page, "cannot tell")
    page.keyboard.press("k")
    page.keyboard.type("41")
    expect(page.get_by_role("radio", name="Cannot tell", checked=True)).to_have_count(0)
    page.keyboard.press("Enter")
    rater.looks(f"rate-many-{width}")
    for option in ("yes", "cannot tell", "yes", "yes", "home"):
        answer(page, option)
    leave_by(page, "Save and next")
    rater.sees("1 of 2 rated")
    leave_by(page, "Go back")
    expect(page.get_by_label("Number")).to_have_value("41")
    assert page.evaluate("document.documentElement.scrollWidth") == width

    page.locator("label", has_text="Escalate").click()
    page.keyboard.press("ArrowDown")
    expect(page.get_by_role("radio", name="Escalate")).to_be_checked()
