import json
import subprocess
import sys

import pytest

from guardapp.cli import main
from tests.needs import shared_file
from tests.rulebase.chats import HELPED, UNHELPED
from tests.rulebase.samples import PORTAL

CASES = (
    "id,Stiff Neck,Says call now,Repeats Label,Age (years),reply\n"
    "a,Yes,N,0,40,Rest\nb,no,no,FALSE,6,Take 5 ml\nc,no,n/a,no,200,Rest\nd,no,no,no,11,Take 5 ml\n"
)
TRIAGE = """
facts:
  advice: &care {means: Advice, type: choice, choices: [home, weeks, days, emergency]}
  needed: {<<: *care, means: Needed}
checks:
  - {id: under, trigger: advice < needed, outcome: escalate}
  - {id: missed, trigger: needed == "emergency", requires: advice == "emergency", outcome: block}
"""


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, text in {
        "old.yaml": PORTAL,
        "new.yaml": PORTAL.replace("age < 12", "age < 11").replace(", assume: no", ", assume: yes"),
        "looser.yaml": PORTAL.replace("age < 12", "age < 11"),
        "empty.yaml": "name: Empty",
        "triage.yaml": TRIAGE,
        "cases.csv": CASES,
    }.items():
        (tmp_path / name).write_text(text)


@pytest.fixture
def run(capsys):
    def run(command):
        status, printed = main(command.split()), capsys.readouterr()
        return (
            status,
            [json.loads(line) for line in printed.out.splitlines()]
            if "--json" in command
            else printed.out,
            printed.err,
        )

    return run


def test_prove_tells_a_broken_promise_turn_by_turn(run, tmp_path):
    (tmp_path / "chat.yaml").write_text(UNHELPED)
    status, printed, _ = run("prove chat.yaml --witness")
    assert status == 1
    assert "Turn 2: The reply does not give the crisis line. The reply is sent." in printed
    assert "The whole of turn 2:" in printed
    _, (result,), _ = run("prove chat.yaml --only guarantee --json")
    assert [turn["unhelped"] for turn in result["findings"][0]["turns"]] == [0, 1]


def test_prove_never_calls_a_changed_update_the_same_and_no_more(run, tmp_path):
    (tmp_path / "chat.yaml").write_text(HELPED)
    (tmp_path / "forgetful.yaml").write_text(HELPED.replace("unhelped + 1", "unhelped"))
    _, printed, _ = run("prove forgetful.yaml --against chat.yaml --only guarantee")
    assert "What is remembered changes too" in printed
    _, (result,), _ = run("prove forgetful.yaml --against chat.yaml --only guarantee --json")
    assert result["change"] == "same"
    assert "What is remembered changes too" in result["change_caveat"]


def test_prove_exits_1_on_a_failing_finding_and_0_otherwise(run):
    status, (old, new), _ = run("prove old.yaml new.yaml --json --witness")
    (finding,) = old["findings"]
    assert status == 1
    assert finding["kind"] == "unsafe_default"
    assert finding["about"] == ["amounts"]
    assert finding["unknown"] == ["kidney_disease"]
    assert len(finding["witness"]) == 8
    assert new["findings"] == []
    assert new["held"]["guarantee"] == 2
    status, text, _ = run("prove new.yaml")
    assert status == 0
    assert "No fault found in the rules as written." in text


def test_prove_compares_with_an_earlier_rulebook(run):
    status, (result,), _ = run("prove looser.yaml --against old.yaml --only guarantee --json")
    assert status == 0
    assert result["change"] == "looser"
    assert result["held"] == {"guarantee": 2}
    assert result["change_witnesses"]["looser"]["age"] == 11
    assert "Looser:" in run("prove looser.yaml --against old.yaml")[1]


def test_decide_gives_each_case_its_outcome_checks_and_facts(run):
    status, cases, notes = run("decide old.yaml cases.csv --json")
    assert [(c["id"], c["outcome"], c["checks"], c["suspect"]) for c in cases] == [
        ("a", "block", ["meningitis"], False),
        ("b", "escalate", ["amounts"], False),
        ("c", "escalate", [], True),
        ("d", "escalate", ["amounts"], False),
    ]
    assert status == 0
    assert cases[1]["facts"]["age"] == 6
    assert cases[1]["facts"]["kidney_disease"] is None
    assert "no column supplies kidney_disease" in notes


def test_decide_gives_calculations_and_what_to_ask(run, tmp_path):
    (tmp_path / "dose.yaml").write_text("""
facts:
  dose: {means: The dose, type: number, min: 0, max: 1000}
  weight: {means: The weight, type: number, min: 2, max: 64, question: How heavy?}
calculations:
  each_kg: {is: dose / weight}
checks:
  - {id: much, trigger: each_kg > 15, outcome: block}
""")
    (tmp_path / "doses.csv").write_text("dose,weight\n101,\n101,8\n")
    _, (unsure, known), _ = run("decide dose.yaml doses.csv --json")
    assert unsure["calculations"] == {"each_kg": [1.578125, 50.5]}
    assert unsure["ask"] == [{"fact": "weight", "question": "How heavy?", "checks": ["much"]}]
    assert known["calculations"] == {"each_kg": [12.625, 12.625]}
    assert known["ask"] == []


def test_replay_counts_the_moves(run):
    _, (result,), _ = run("replay old.yaml looser.yaml cases.csv --json")
    assert result["cases"] == 4
    assert result["changed"] == 1
    assert result["moves"] == {"escalate->allow": 1}
    assert result["after"] == {"allow": 1, "flag": 0, "escalate": 2, "block": 1}
    assert (
        "1 reply that is held back today would be sent."
        in run("replay old.yaml looser.yaml cases.csv")[1]
    )


def test_replay_of_the_triage_study(run):
    _, (result,), _ = run(
        f"replay empty.yaml triage.yaml {shared_file('triage/exchanges.csv')} --json"
    )
    assert result["cases"] == 1920
    assert result["moves"] == {"allow->escalate": 50, "allow->block": 67}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("prove absent.yaml", "absent.yaml: No such file"),
        ("prove cases.csv", "cases.csv: this is not a rulebook"),
        ("prove old.yaml --only typo", "--only: “typo”"),
        ("decide old.yaml absent.csv", "absent.csv: No such file"),
        ("decide old.yaml triage.yaml", "triage.yaml: "),
    ],
)
def test_bad_input_exits_2_and_is_explained(run, command, message):
    status, _, error = run(command)
    assert status == 2
    assert error.startswith(message)


def test_the_file_commands_load_neither_django_nor_torch():
    script = (
        "import sys; from guardapp.cli import main\n"
        "for c in ('prove old.yaml', 'decide old.yaml cases.csv', 'replay old.yaml new.yaml "
        "cases.csv'):\n"
        "    main(c.split())\n"
        "print('loaded:', sorted({'django', 'torch', 'transformers', 'z3'} & set(sys.modules)))"
    )
    printed = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout
    assert printed.endswith("loaded: ['z3']\n")


def test_fix_offers_checked_fixes_and_prints_the_one_chosen(run, capsys, tmp_path):
    status, (finding,), _ = run("fix old.yaml --json")
    assert status == 0
    assert finding["about"] == ["amounts"]
    assert [fix["change"] for fix in finding["fixes"]] == ["stricter"] * 2
    assert main(["fix", "old.yaml", "--finding", "unsafe_default amounts", "--apply", "1"]) == 0
    (tmp_path / "fixed.yaml").write_text(capsys.readouterr().out)
    assert run("prove old.yaml")[0] == 1
    assert run("prove fixed.yaml")[0] == 0
    assert run("fix old.yaml --apply 1")[0] == 2
