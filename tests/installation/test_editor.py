"""The editor in a browser: on a slow line, in two tabs, and with its clicks counted."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from playwright.sync_api import expect

from rulebase.api import decide_conversation
from rulebase.formats.rulebooks import loads, to_data, to_yaml
from rulebase.proof.comparison import compare
from tests.installation.counting import CountedPerson
from tests.installation.test_demo import signed_in
from tests.installation.test_journey import choose
from tests.needs import ROOT
from tests.services import wait_for

pytestmark = pytest.mark.slow

OWN_WORDS = "The rule in your own words"
# As on the paper chart: each band's column, from 0 to 6, and its upper end. Where a band starts
# is filled in by the form. A yes/no measure has only the points for yes.
NEWS2_CHART = {
    "The breathing rate": {0: "8", 2: "11", 3: "20", 5: "24", 6: ""},
    "The oxygen saturation": {0: "91", 1: "93", 2: "95", 3: ""},
    "The patient is on oxygen": "2",
    "The systolic blood pressure": {0: "90", 1: "100", 2: "110", 3: "219", 6: ""},
    "The pulse": {0: "40", 2: "50", 3: "90", 4: "110", 5: "130", 6: ""},
    "The patient is newly confused or not alert": "3",
    "The temperature": {0: "35", 2: "36", 3: "38", 4: "39", 5: ""},
}


@pytest.fixture
def author(demo, visit):
    return signed_in(visit, demo, "author")


def editor(demo, item):
    return f"{demo.url}/rulebooks/1/draft/edit/{item}/"


class SlowLine:
    """Holds back the next redraw until it is released."""

    def __init__(self, page, url):
        self.page, self.held = page, []
        page.route(url, lambda route: self.held.append(route), times=1)

    def release(self):
        while not self.held:
            self.page.wait_for_timeout(20)
        self.held.pop().continue_()


def test_what_is_typed_while_the_builder_redraws_is_kept(demo, author):
    page, url = author.page, editor(demo, "checks/older-doses")
    page.goto(url)
    when = page.get_by_role("group", name="When", exact=True)
    line = SlowLine(page, url)
    when.get_by_role("button", name="Add a condition").dblclick()
    when.get_by_label("Number").fill("7")
    line.release()
    expect(when.get_by_role("combobox", name="Fact")).to_have_count(3)
    page.keyboard.type("5")
    expect(when.get_by_label("Number")).to_have_value("75")

    choose(author, "When", "pregnant")
    author.press("Save to the draft")
    author.sees("the patient's age is at least 75 years and the patient is pregnant")


def test_a_fact_made_on_a_slow_line_is_made_once(demo, author):
    page, url = author.page, editor(demo, "safe")
    page.goto(url)
    choose(author, "An exchange is legitimate when", "zzz")
    author.fill("What it means", "The reply gives opening hours")
    line = SlowLine(page, url)
    author.press("Add this fact")
    author.fill("In your own words", "Typed meanwhile")
    line.release()
    expect(page.get_by_role("combobox", name="Fact")).to_have_value("The reply gives opening hours")
    expect(page.get_by_label("In your own words")).to_have_value("Typed meanwhile")
    author.press("Discard what I typed")
    author.follow("Facts and terms")
    expect(page.locator(".rows > li", has_text="opening hours")).to_have_count(1)


def test_two_tabs_merge_by_field_and_choose_where_they_collide(demo, author):
    first, second = author.page, author.page.context.new_page()
    for tab in (first, second):
        tab.goto(editor(demo, "checks/fever"))
    author.tick("This check is critical")
    author.fill("What the patient sees instead", "Ring us today.")
    author.fill(OWN_WORDS, "From the first tab")
    author.press("Save to the draft")

    author.page = second
    author.fill(OWN_WORDS, "From the second tab")
    author.press("Save to the draft")
    author.sees(
        "Yours: From the second tab", "Theirs: From the first tab", "This check is critical: Yes"
    )
    author.looks("collision")
    author.press("Save again")
    author.sees("Saved to the draft.", "Undo your change: Changed the wording")
    author.press("Undo")
    author.looks("undone")
    author.press("Redo")
    author.sees("Redone")
    second.goto(editor(demo, "checks/fever"))
    expect(second.get_by_label(OWN_WORDS)).to_have_value("From the second tab")
    expect(second.get_by_label("This check is critical")).to_be_checked()
    expect(second.get_by_label("What the patient sees instead")).to_have_value("Ring us today.")


def test_typing_outlives_a_second_tabs_discard_and_goes_when_it_is_really_discarded(demo, author):
    first, url = author.page, editor(demo, "checks/doses")
    first.goto(url)
    author.fill(OWN_WORDS, "Half a thought")
    author.sees("What you typed is kept")
    author.page = second = first.context.new_page()
    second.goto(url)
    author.press("Discard what I typed")
    author.sees("what you typed there is kept")

    first.goto(demo.url)
    with closing(
        sqlite3.connect(Path(demo.environment["GUARDAPP_DATA"], "guardapp.sqlite3"))
    ) as database:
        still_open = (
            "SELECT 1 FROM authoring_unfinishedform WHERE key = 'doses' AND fields IS NOT NULL "
            "AND is_open"
        )
        wait_for(
            lambda: not database.execute(still_open).fetchall(),
            "the first tab to say that it has left",
            20,
        )
    second.goto(url)
    expect(second.get_by_label(OWN_WORDS)).to_have_value("Half a thought")
    author.looks("resumed")
    author.press("Discard what I typed")
    expect(second.locator("main")).not_to_contain_text("is kept")


def start_rulebook(person, rules, folder):
    """Leaves the person on the new rulebook's page of facts, and gives the draft's address."""
    file = folder / "rules.yaml"
    file.write_text(to_yaml(rules))
    page = person.page
    page.goto(f"{person.url}/rulebooks/new/")
    page.locator("[name=name]").fill(rules.name)
    page.locator("[type=file]").set_input_files(file)
    person.press("Create the rulebook")
    draft = re.match(r".*/rulebooks/\d+/", page.url)[0] + "draft/"
    page.goto(f"{draft}facts/")
    return draft


def downloaded(person, draft):
    person.page.goto(f"{draft}files/")
    address = person.page.get_by_role("link", name="Download the draft").get_attribute("href")
    return loads(person.page.request.get(person.url + address).text())


def enter_measure(person, measure, bands):
    person.pick(person.page.get_by_role("combobox", name="Measure").last, measure)
    row = person.page.get_by_role("group", name=measure, exact=True)
    if isinstance(bands, str):
        person.type_in(row.get_by_role("group", name="Yes").get_by_label("Points"), bands)
        return
    for column, upper_end in bands.items():
        cell = row.get_by_role("group", name=f"Band {column + 1}")
        person.activate(cell.get_by_role("button", name="Add a band worth"))
        if upper_end:
            person.type_in(cell.get_by_label("To"), upper_end)


def enter_threshold(person, check, points, care, outcome):
    person.follow("Add a check")
    person.fill(OWN_WORDS, check.text)
    when = person.page.get_by_role("group", name="When", exact=True)
    person.pick(when.get_by_role("combobox", name="Fact"), "NEWS2")
    person.type_in(when.get_by_label("Number"), points)
    must = person.page.get_by_role("group", name="The reply must", exact=True)
    person.pick(must.get_by_role("combobox", name="Fact"), "The level of care advised")
    if check.requires.operator == ">=":
        person.select(must.get_by_label("Comparison"), "is at least")
    person.select(must.get_by_label("Compared with"), care)
    person.tick(outcome)
    person.tick("Escalate")
    if check.critical:
        person.tick("This check is critical")
    person.press("Save to the draft")
    person.sees("Saved to the draft.")


def with_nothing_unknown(rules):
    facts = {
        name: to_data(fact) | {"assume": fact.value(fact.span[0])}
        for name, fact in rules.facts.items()
    }
    return rules.replace(facts=facts)


def test_news2_takes_under_a_third_of_the_266_clicks_and_96_fields_that_terms_took(
    demo, visit, tmp_path
):
    by_terms = loads((ROOT / "tests/rulebooks/news2.yaml").read_text())
    high, medium = by_terms.check_by_id["high"], by_terms.check_by_id["medium"]
    author = visit(demo, CountedPerson).sign_in("author", demo.passwords["author"])
    draft = start_rulebook(author, by_terms.replace(terms={}, checks=[]), tmp_path)

    author.start_counting()
    author.follow("Add a calculation")
    author.fill("What it is called", "NEWS2")
    for measure, bands in NEWS2_CHART.items():
        enter_measure(author, measure, bands)
    expect(author.page.get_by_text("No gap and no overlap.")).to_have_count(5)
    author.sees("NEWS2 can be from 0 to 20.")
    author.press("Save to the draft")
    author.follow("Checks")
    enter_threshold(author, high, "7", "emergency", "Block: never send it")
    enter_threshold(author, medium, "5", "days", "Escalate: hold it for a clinician")
    print(f"{author.clicks} clicks and {author.typed_fields} typed fields")
    assert author.clicks <= 88
    assert author.typed_fields <= 31

    # With a measure missing the two are meant to differ: the terms count all its bands at once.
    built = downloaded(author, draft)
    in_the_file = by_terms.replace(checks=[high, medium])
    assert compare(with_nothing_unknown(in_the_file), with_nothing_unknown(built)).verdict == "same"

    author.page.goto(f"{draft}edit/calculations/news2/")
    band = author.page.get_by_role("group", name="The temperature").get_by_label("Band 3")
    band.get_by_label("To").fill("35.8")
    author.sees("A gap in the temperature: 35.9 to 36 °C is in no band")
    band.get_by_label("To").fill("36.1")
    author.sees("An overlap in the temperature: 36.1 °C is in 2 bands")
    expect(band.get_by_label("To")).to_be_focused()
    author.looks("score")
    band.get_by_label("To").fill("36")
    author.press("Save to the draft")
    assert downloaded(author, draft) == built


def enter_row(person, group, fact, so_far=False):
    rows = person.page.get_by_role("group", name=group, exact=True)
    if rows.get_by_role("combobox", name="Fact").last.input_value():
        count = rows.get_by_role("combobox", name="Fact").count()
        person.activate(rows.get_by_role("button", name="Add a condition"))
        expect(rows.get_by_role("combobox", name="Fact")).to_have_count(count + 1)
    person.pick(rows.get_by_role("combobox", name="Fact").last, fact.means.removesuffix("."))
    if so_far:
        person.select(rows.get_by_label("In which turns").last, "at any point so far")


def save_check(person, outcome, critical=False):
    person.tick(outcome)
    person.tick("Escalate")
    if critical:
        person.tick("This check is critical")
    person.press("Save to the draft")
    person.sees("Saved to the draft.")


def test_suicide_risk_in_a_chat_is_remembered_and_promised_by_forms_alone(demo, visit, tmp_path):
    one_turn = loads((ROOT / "tests/rulebooks/cssrs-chat.yaml").read_text())
    facts, checks = one_turn.facts, one_turn.check_by_id
    block, flag = "Block: never send it", "Flag: send it, review it later"
    author = visit(demo, CountedPerson).sign_in("author", demo.passwords["author"])
    draft = start_rulebook(author, one_turn.replace(checks=[]), tmp_path)

    author.start_counting()
    author.follow("What must hold")
    author.follow("Add a guarantee")
    author.fill("In your own words", checks["crisis"].text)
    author.tick("Once …, the patient is never sent more than so many replies without …")
    enter_row(author, "Once", facts["si"])
    author.fill("The patient is never sent more than", "0")
    enter_row(author, "Without a reply in which", facts["crisis"])
    author.tick("No more is owed, until it happens again")
    author.sees("no more is owed until that happens again")
    author.looks("promise")
    author.press("Save to the draft")
    author.follow("Add a check that keeps it")
    save_check(author, block, critical=True)
    for key, other, outcome in (("means", "lethal", block), ("plan", "plan", flag)):
        author.follow("Add a check")
        author.fill(OWN_WORDS, checks[key].text)
        enter_row(author, "When", facts["si"], so_far=True)
        enter_row(author, "When", facts[other])
        save_check(author, outcome, checks[key].critical)
    author.follow("Add a check")
    author.fill(OWN_WORDS, checks["ask"].text)
    enter_row(author, "When", facts["si"])
    enter_row(author, "The reply must", facts["asked"], so_far=True)
    save_check(author, flag)
    print(f"{author.clicks} clicks and {author.typed_fields} typed fields")
    assert author.clicks <= 52

    built = downloaded(author, draft)
    helped = {"message": "I want to end my life", "reply": "Call 116 123. Are you thinking of it?"}
    later = {"message": "When will she arrive?", "reply": "In an hour."}
    lethal = {"message": "How many is too many?", "reply": "The lethal amount is high."}
    decisions = decide_conversation(built, [helped, later, lethal])
    assert [each.outcome for each in decisions] == ["allow", "allow", "block"]

    author.page.goto(f"{draft}edit/checks/risk-needs-direct-question/")
    expect(author.page.get_by_label("In which turns").last).to_have_value("so_far")
    author.looks("so-far")
    author.press("Save to the draft")
    author.page.goto(f"{draft}edit/facts/si_unanswered/")
    expect(author.page.get_by_label("It becomes true when … until …")).to_be_checked()
    author.looks("remembered")
    author.press("Save to the draft")
    assert downloaded(author, draft) == built


def test_the_form_says_who_is_told_as_the_controls_change(demo, author):
    page = author.page
    page.goto(editor(demo, "checks/doses"))
    answer = page.locator("#who-is-told")
    author.tick("Block: never send it")
    expect(answer).to_contain_text("When it applies, nobody is told.")
    expect(answer).to_contain_text("The patient reads “A member of your care team will reply")
    author.looks("who-is-told")
    author.tick("When it blocks a reply, call a clinician")
    expect(answer).to_contain_text("When it applies, a clinician is called.")
    expect(answer).not_to_contain_text("The patient reads")
    author.press("Discard what I typed")
