"""Entering and arranging a large rulebook in a browser. The rules are synthetic."""

import pytest
from playwright.sync_api import expect

from rulebase.conditions.logic import conjuncts
from rulebase.formats.rulebooks import loads
from tests import services
from tests.app.clinic import PASSWORD
from tests.migrated import copy_migrated_database
from tests.rulebase.test_tables import FEVER

pytestmark = pytest.mark.slow

NO_READER = f"http://127.0.0.1:{services.free_port()}"
SET_UP = """
from tests.app.clinic import Clinic
from tests.rulebase.test_tables import FEVER
clinic = Clinic()
clinic.draft(FEVER.replace(checks=[check for check in FEVER.checks if check.group != "Red"]))
clinic.load(finish=False)
"""
# A few letters of each sign are enough to pick it from the suggestions.
RED_SIGNS = [
    "mottl",
    "respond",
    "wake",
    "cry",
    "grunt",
    "indraw",
    "turgor",
    "rash",
    "fontan",
    "neck",
    "seiz",
]


def meanings(checks):
    return [(set(conjuncts(each.trigger)), each.requires, each.outcome) for each in checks]


@pytest.fixture
def site(tmp_path):
    copy_migrated_database(tmp_path / "data")
    with services.guardapp("serve", tmp_path, GUARDAPP_READER_URL=NO_READER) as site:
        site.shell(SET_UP)
        yield site
    assert "Traceback" not in site.log.read_text()


def test_the_red_signs_are_typed_into_an_empty_table(site, visit):
    author = visit(site).sign_in("author", PASSWORD)
    page, keys = author.page, author.page.keyboard
    draft = f"{site.url}/rulebooks/1/draft/"
    red = [check for check in FEVER.checks if check.group == "Red"]
    page.goto(draft)

    def cell(row, heading):
        return page.get_by_label(f"Row {row}, {heading}")

    page.get_by_text("Add a table of checks").click()
    author.fill("Name of the group", "Red")
    keys.press("Enter")
    author.select(page.get_by_label("Fact for a new column"), "The child has a fever")
    author.press("Add a column")
    expect(cell(1, "The child has a fever")).to_be_focused()
    keys.type("yes")
    cell(1, "The reply must").fill("within 2h or higher")
    author.select(cell(1, "Outcome"), "Block")
    author.select(cell(1, "If we cannot tell"), "Escalate")
    cell(1, "Applies when").focus()
    for sign in RED_SIGNS:
        keys.type(f"{sign}\n\n")
    keys.insert_text("age under 3; temperature 38 or hotter")
    keys.press("Enter")
    keys.insert_text("breathing rate over 60")
    keys.press("Enter")  # This row is left untouched, so it makes no check.
    cell(12, "The child has a fever").fill("")
    author.press("Save to the draft")

    author.sees("Row 12, “Applies when”")
    author.looks("table-with-a-bad-cell")
    cell(12, "Applies when").fill("age under 3; temperature 38 or more")
    page.get_by_role("button", name="Save to the draft").dblclick()
    author.sees("Added 13 checks in the table “Red”")
    saved = loads(page.request.get(f"{draft}export/").text())
    assert meanings(each for each in saved.checks if each.group == "Red") == meanings(red)

    author.follow("Back to the checks")
    author.sees("Counts are of")
    author.tick("Tick all shown of Red")
    keys.press("Enter")
    expect(page.locator(".ticked").get_by_label("Group")).to_be_focused()
    author.looks("checks-ticked")
    author.press("Move up")
    author.sees("Moved 13 checks up")
    expect(page.locator(".group-heading h2")).to_have_text(["Red", "Amber", "No group"])
    author.sees("Counts are of")  # They add a line to most rows.
    assert page.evaluate("document.querySelector('.check-list').offsetHeight") < 2_500
