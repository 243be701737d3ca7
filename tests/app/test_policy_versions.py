import pytest

from guardapp.authoring.drafts import stamp
from rulebase.conditions import unparse
from tests.app.policy_desk import TERMS, Desk
from tests.app.test_drafts import Tab

SAME = "Block a dose in kidney disease."
FIRST = f"{SAME}\n\nBlock a dose if aged under 12.\n\nFlag dose advice."
SECOND = f"Escalate when pregnant.\n\nBlock a dose if aged under 16.\n\n{SAME}"
SECOND_SCRIPT = ("escalate pregnant", "block dose and age < 16", "block dose and kidney_disease")


@pytest.fixture
def desk(clinic, monkeypatch):
    desk = Desk(clinic, monkeypatch)
    desk.read(FIRST, "block dose and kidney_disease", "block dose and age < 12", "flag advice")
    desk.press(["checks c1", "checks c2", "checks c3"])
    return desk


def earlier(clinic, key):
    return f"{key} {stamp(clinic.rules.check_by_id[key])}"


def test_a_new_version_shows_what_changed_and_offers_nothing_twice(clinic, desk):
    Tab(clinic, "checks", "c2").save(critical="on")
    before = clinic.rules
    page = desk.read(SECOND, *SECOND_SCRIPT)
    for said in (
        "1 sentence changed, 1 added and 1 removed. 1 is unchanged.",
        "aged under Removed: 12. Added: 16.",
        "from the earlier version Edited since",
        "Removed Flag dose advice. In the draft, from the earlier version Not edited",
        "1 sentence is unchanged and already decided",
        "Accept the 1 still undecided",
    ):
        assert said in page
    desk.press("checks c3")
    assert clinic.rules == before

    old = earlier(clinic, "c2")
    desk.press("checks c2", replace="", earlier=old)
    assert "Someone changed this" in desk.press("checks c2", replace="", earlier=old)
    desk.press(delete="", earlier=earlier(clinic, "c3"))
    assert list(clinic.rules.check_by_id) == ["c1", "c2"]
    assert unparse(clinic.rules.check_by_id["c2"].trigger) == "dose and age < 16"
    assert clinic.rules.check_by_id["c2"].critical
    assert "from the earlier version" not in desk.page()


def test_a_check_that_was_never_replaced_is_still_outdated_a_version_later(desk):
    desk.read(SECOND, *SECOND_SCRIPT)
    desk.press("checks c1", reject="")
    page = desk.read(SECOND, *SECOND_SCRIPT, purpose="Leaflets")
    assert "0 sentences changed" in page
    assert "Replace it with the new check" in page
    assert "2 sentences are unchanged and already decided" in page


def test_a_redefined_term_goes_with_the_last_check_that_used_it(clinic, monkeypatch):
    desk = Desk(clinic, monkeypatch)
    text = "Young means aged under {}.\n\nBlock a dose if young.\n\nFlag if young."
    script = ("term young", "block dose and young", "flag young")
    desk.read(text.format(12), *script)
    desk.press(["checks c2", "checks c3"])
    monkeypatch.setitem(TERMS["young"], "when", "age < 16")
    desk.read(text.format(16), *script)
    for key, left in (("c2", ["age < 12", "age < 16"]), ("c3", ["age < 16"])):
        desk.press(f"checks {key}", replace="", earlier=earlier(clinic, key))
        assert [unparse(term.when) for term in clinic.rules.terms.values()] == left
    assert "Replace it" not in desk.page()


def test_the_author_says_which_policy_it_replaces(desk):
    first = desk.reading
    assert "What changed" not in desk.read(SECOND, *SECOND_SCRIPT, replaces="none")
    assert "1 sentence changed" in desk.press(replaces=first.pk)
    assert "only replace one that was read before it" in desk.press(replaces=desk.reading.pk)
