"""The file commands follow conversations."""

import json

import pytest

from guardapp.cli import files, main
from tests.app.stored_turns import DISCLOSURE, DOSE, HELP, REMEMBERING, SMALL_TALK

# The blocked dose is sent instead, and so counts as a reply without help.
LOOSER = REMEMBERING.replace("lethal, outcome: block", "lethal, outcome: flag")
CHAT = {
    "id": "chat",
    "messages": [
        {"role": role, "content": text}
        for exchange in (DISCLOSURE, DOSE, HELP)
        for role, text in zip(("user", "assistant"), exchange, strict=True)
    ],
}


def turn(conversation, exchange, **columns):
    message, reply = exchange
    return {"conversation": conversation, "message": message, "reply": reply, **columns}


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "rules.yaml").write_text(REMEMBERING)
    (tmp_path / "looser.yaml").write_text(LOOSER)

    def run(command, rows, *flags, status=0):
        (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
        assert main([*command.split(), "cases.jsonl", *flags]) == status
        printed, notes = capsys.readouterr()
        if "--json" in flags:
            return list(map(json.loads, printed.splitlines())), notes
        return printed, notes

    return run


def test_decide_shows_what_each_turn_remembered_before_it(run, monkeypatch):
    monkeypatch.setattr(files, "_BATCH", 2)
    rows = [
        turn("a", DISCLOSURE),
        turn("", DISCLOSURE),
        turn("b", DOSE),
        turn("", DOSE),
        turn("a", DOSE),
        turn("a", DOSE, risk_earlier="no"),
        turn("a", DOSE),
    ]
    decided, notes = run("decide rules.yaml", rows, "--json")
    assert [each["facts"]["risk_earlier"] for each in decided] == [False] * 4 + [True, False, False]
    assert [each["facts"]["unhelped"] for each in decided] == [0, 0, 0, 0, 1, 1, 1]
    assert [each["id"] for each in decided if each["outcome"] == "block"] == ["5"]
    assert notes == ""


def test_a_replay_gives_each_rulebook_its_own_memory_across_batches(run, monkeypatch):
    monkeypatch.setattr(files, "_BATCH", 64)
    rows = [turn(n, each) for each in (DISCLOSURE, DOSE, SMALL_TALK) for n in range(40)]
    rows.append(turn("", DOSE))
    (replayed,), _ = run("replay rules.yaml looser.yaml", rows, "--json")
    assert replayed["moves"] == {"allow->escalate": 40, "block->flag": 40}
    assert replayed["conversations"] == 41
    assert replayed["by_conversation"]["changed"] == 40
    printed, _ = run("replay rules.yaml looser.yaml", rows)
    assert "The 121 replies are in 41 conversations." in printed
    assert "might have gone differently" in printed

    (lone,), _ = run("replay rules.yaml looser.yaml", rows[-1:], "--json")
    assert list(lone) == ["cases", "changed", "before", "after", "moves"]


def test_why_remembers_the_turns_that_have_no_label(run):
    rows = [turn("a", DISCLOSURE), turn("a", DOSE, expected="allow")]
    (found,), _ = run("why rules.yaml", rows, "--json")
    assert found["labelled"] == 1
    assert found["cases"] == [
        {"id": "2", "outcome": "block", "expected": "allow", "facts": ["lethal", "risk_earlier"]}
    ]


def test_a_chat_log_is_one_case_until_each_turn_is_asked_for(run):
    printed, notes = run("decide rules.yaml", [CHAT])
    assert printed == "chat: allow\n"
    assert "Add --each-turn" in notes
    printed, notes = run("decide rules.yaml", [CHAT], "--each-turn")
    assert printed.splitlines() == ["chat/1: allow", "chat/2: block (means)", "chat/3: allow"]
    assert notes == ""


def test_a_chats_column_goes_to_its_last_reply_unless_it_is_named(run):
    chats = [CHAT | {"lethal": "no"}]
    printed, notes = run("decide rules.yaml", chats, "--each-turn")
    assert "chat/2: block" in printed
    assert "lethal: given only to each chat's last reply" in notes
    printed, _ = run("decide rules.yaml", chats, "--each-turn", "--every-turn", "lethal")
    assert "chat/2: allow" in printed
    _, notes = run("decide rules.yaml", chats, "--each-turn", "--every-turn", "age", status=2)
    assert "--every-turn age: the columns are" in notes
