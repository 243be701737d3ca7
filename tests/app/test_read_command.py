"""What `guardapp read` prints about a proposal. Its reader is scripted."""

from argparse import Namespace

import pytest

from extraction.policy import Proposal, Sentence
from guardapp.cli import read
from rulebase.formats.rulebooks import loads, to_yaml
from tests.app.policy_desk import FACTS
from tests.rulebase.samples import book

ADULTS = "Adults: Allow replies that give a dose."
CHILDREN = "Block a dose if aged under 16 and frail."
PROPOSAL = Proposal(
    book(("dose", "allow"), ("dose and age < 16", "block"), facts=FACTS),
    (Sentence(ADULTS, "c1"), Sentence(CHILDREN, "c2")),
)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(read, "propose", lambda *_, **__: PROPOSAL)
    policy = tmp_path / "policy.txt"
    policy.write_text(f"{ADULTS}\n\n{CHILDREN}")

    def run(json=False, existing=None):
        assert read.run(Namespace(policy=str(policy), intent="", existing=existing, json=json)) == 0
        printed = capsys.readouterr()
        return loads(printed.out), printed.err if json else printed.out

    return run


@pytest.mark.parametrize("json", [False, True])
def test_an_allow_check_that_lost_words_is_only_a_note(run, json):
    rules, notes = run(json)
    assert list(rules.check_by_id) == ["c2"]
    assert "The allow check c1 is left out, as it does not account for “Adults”" in notes
    assert '"trigger": "dose", "outcome": "allow"' in notes
    assert "No part of c2 accounts for “frail”" in notes


def test_the_checks_of_an_earlier_version_are_found_by_their_source(run, tmp_path):
    sources = [CHILDREN.replace("16", "12"), "Flag test results."]
    checks = [{"trigger": "dose", "outcome": "block", "source": each} for each in sources]
    (tmp_path / "old.yaml").write_text(to_yaml(book(*checks, facts=FACTS)))
    _, notes = run(existing=str(tmp_path / "old.yaml"))
    assert "Changed, and the source of c1: “Block a dose if aged under [-12-] {+16+} and" in notes
    assert "No longer in this policy, and the source of c2: “Flag test results.”" in notes
    assert f"New, with no check in the rulebook yet: “{ADULTS}”" in notes
