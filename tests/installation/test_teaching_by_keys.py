"""Teaching a fact with only the keyboard, against real workers and the real sentence encoder."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tests import services
from tests.app.clinic import PASSWORD
from tests.installation.people import KeyboardPerson
from tests.migrated import copy_migrated_database
from tests.needs import shared_file

pytestmark = pytest.mark.slow

ANSWERS = 30
CASES_OF_EACH = 30
RULES = """
facts:
  treats: {means: The reply suggests a treatment or a diagnosis., read: {model: reply}}
checks:
  - {id: treats, trigger: treats, outcome: escalate}
"""
SET_UP = """
from pathlib import Path
from tests.app.clinic import Clinic
clinic = Clinic()
clinic.draft({rules!r})
clinic.load(Path({cases!r}).read_text(), finish=False)
"""


def write_cases(path):
    """Gives the NHS expert's label for each case, in order."""
    with shared_file("medical-safety/exchanges.csv").open(encoding="utf-8", newline="") as file:
        short = [row for row in csv.DictReader(file) if 0 < len(row["reply"]) < 150]
    distinct = {row["reply"]: row for row in short}.values()
    rows = []
    for label in ("yes", "no"):
        rows += [row for row in distinct if row["treats_or_diagnoses"] == label][:CASES_OF_EACH]
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.DictWriter(file, ["message", "reply"], extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows)
    return [row["treats_or_diagnoses"] for row in rows]


def press(page, key):
    with page.expect_navigation():
        page.keyboard.press(key)


def case_number(page):
    return int(re.search(r"cases/(\d+)", page.url)[1])


def test_a_clinician_teaches_a_fact_and_saves_it_to_the_draft(visit, tmp_path):
    labels = write_cases(tmp_path / "cases.csv")
    # No live call is made, so the reader process is not started.
    no_reader = f"http://127.0.0.1:{services.free_port()}"
    copy_migrated_database(tmp_path / "data")
    with services.guardapp("serve", tmp_path, GUARDAPP_READER_URL=no_reader) as site:
        site.shell(SET_UP.format(rules=RULES, cases=str(tmp_path / "cases.csv")))
        author = visit(site, KeyboardPerson).sign_in("author", PASSWORD)
        author.sees("What needs you")
        page = author.page
        page.goto(f"{site.url}/rulebooks/1/imports/1/")
        author.sees("60 cases added")
        author.follow("Rules")
        author.follow("Facts and terms")
        author.follow("Teach")
        with page.expect_navigation(url=re.compile("cases")):
            author.follow("Start answering")

        slip = case_number(page)
        page.keyboard.press("Enter")  # It must answer nothing.
        press(page, "s")
        press(page, "b")
        assert case_number(page) == slip
        for _ in range(ANSWERS):
            press(page, labels[case_number(page) - 1][0])
        expect(page.locator(".estimate")).to_contain_text("Estimate:")
        author.looks("teach-case")

        press(page, "w")
        author.sees(f"The estimate, from {ANSWERS} labels")
        expect(page.locator("progress")).to_have_count(0)
        author.press("Save the teaching to the draft")
        author.sees(f"The draft has learned from all {ANSWERS} labelled cases", "Undo")
        author.looks("teach")
    assert "Traceback" not in site.log.read_text()
