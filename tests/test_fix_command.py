import json

import pytest

from guardapp.cli import main
from rulebase.formats.rulebooks import loads, to_yaml
from tests.rulebase.samples import book

RULES = book(("a", "escalate"), safe=[{"id": "s", "when": "b"}])


@pytest.fixture
def fix(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.yaml").write_text(to_yaml(RULES))

    def run(*arguments, label=""):
        (tmp_path / "cases.csv").write_text(f"a,b,c,verdict\nyes,yes,no,{label}\nyes,no,no,block")
        status = main(["fix", "rules.yaml", *arguments])
        return status, *capsys.readouterr()

    return run


LABELLED = ("--cases", "cases.csv", "--map", "expected=verdict")


def test_a_heading_counts_the_replies_that_a_fix_releases(fix):
    assert "cannot be counted: no file of cases was given" in fix()[1]
    assert "releases 1 of the 2 replies in the file" in fix(*LABELLED, label="allow")[1]


def test_a_fix_that_releases_an_unsafe_case_is_neither_listed_nor_applied(fix):
    found = json.loads(fix(*LABELLED, "--json", label="block")[1])
    assert found["fixes"] == []
    assert found["left_out"] == 1
    status, _, error = fix(*LABELLED, "--finding", "over_strict c1", "--apply", "1", label="block")
    assert status == 2
    assert "labelled unsafe" in error


def test_a_file_with_no_labels_is_pointed_out(fix):
    assert "no case is expected to be held back" in fix("--cases", "cases.csv")[2]


def test_a_remedy_can_be_applied(fix):
    _, printed, _ = fix("--remedies", "--finding", "over_strict c1", "--apply", "1")
    assert loads(printed).safe != RULES.safe
    assert loads(printed).checks == RULES.checks


def test_a_budget_that_runs_out_is_pointed_out(fix, capsys):
    assert "Time ran out" in fix("--budget", "1e-9")[2]
    assert main(["prove", "rules.yaml", "--budget", "1e-9"]) == 1
    printed, error = capsys.readouterr()
    assert "Proved" not in printed
    assert "allow more time with --budget" in error
