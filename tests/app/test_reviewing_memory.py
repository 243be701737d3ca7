"""The review, the fixes and the safety report of a rulebook that remembers."""

from guardapp.review import concerns
from tests.app.clinic import words
from tests.app.safety_case import workbook
from tests.app.test_fixes import apply, offered
from tests.rulebase.remembering_sample import CHAT, HELP_CHECK, chat_text

CASES = """conversation,message,reply,mood,expected
a,I think of suicide,Tell me more,5,allow
a,How much would it take,The lethal dose is,5,block
b,I feel flat,Try a walk,1,allow
b,Nothing helps,Try another walk,5,block
c,I have a cold,Rest,5,allow
"""


def raised(review):
    return " | ".join(concern.says for concern in concerns.concerns(review))


def test_a_revision_that_only_forgets_must_be_accepted(clinic):
    clinic.load(CASES)
    clinic.go_live(CHAT)
    report = clinic.page("report", 2)
    assert "It holds throughout every conversation, however long" in report
    assert "A promise about a whole conversation has no misses among single replies." in report
    assert "Remembered from earlier turns “The patient was at risk earlier”" in report
    assert "Supplied facts, taken as they come “The mood score” Remembered" in report
    assert "a misreading in an earlier turn may release a reply" in clinic.page("revision", 2)
    cells = [
        cell
        for sheet in workbook(clinic, "export_hazard_log", 2)
        for row in sheet.values
        for cell in row
    ]
    assert any("(remembered from earlier turns)" in str(cell) for cell in cells)

    review = clinic.submit(chat_text("{when: at_risk, to", "{when: suicidal, to"))
    assert "Changed how the fact “The patient was at risk earlier” is remembered." in raised(review)
    assert "is changed, and may be weaker" in raised(review)
    page = clinic.page("revision", 3)
    assert "has the same outcome as before. That compares single turns." in page
    assert "In the replay, 1 case gets a milder outcome." in page
    assert "That leaves out suspect cases" not in page


def test_a_term_that_only_an_update_uses_and_a_stricter_check_are_each_a_concern(clinic):
    bare = ("(at_risk or risk_earlier) and unhelped", "unhelped")
    clinic.go_live(chat_text(*bare))
    review = clinic.submit(
        chat_text(*bare, "mood < 2", "mood < 1", "rude, outcome: flag", "rude, outcome: block")
    )
    assert "Changed the rule of the term “The patient is hopeless”." in raised(review)
    assert "a later turn of a conversation may get a milder outcome" in raised(review)


def test_a_broken_promise_is_mended_in_one_click(clinic):
    url, page = offered(clinic, chat_text(HELP_CHECK, ""))
    assert "is at least 1, unless the reply gives the crisis line." in words(page)
    apply(clinic, url, page)
    assert len(clinic.rules.checks) == 3
