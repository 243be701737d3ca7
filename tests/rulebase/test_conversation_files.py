"""Conversations in files of cases. They are synthetic."""

import csv
import io
import json
from datetime import UTC, datetime
from itertools import product

import pytest
from openpyxl import Workbook

from rulebase.facts import Fact
from rulebase.formats.cases import BadRow, CaseFile, EachTurn, choose_mapping
from rulebase.formats.cases.chats import Turn, chat_of, exchanges_in
from rulebase.outcomes import Outcome


@pytest.fixture
def read(tmp_path):
    def read(content, *corrections, each_turn=None, facts=None):
        if isinstance(content, list):
            content = "\n".join(map(json.dumps, content))
        path = tmp_path / "cases"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        file = CaseFile(path)
        mapping = choose_mapping(
            file.survey(None, lambda _: False).headings, facts or {}, corrections
        )
        survey = file.survey(
            mapping.get("occurred_at"), lambda heading: heading == "dose", each_turn=bool(each_turn)
        )
        return list(file.cases(mapping, survey.conventions(), each_turn))

    return read


def said(*texts):
    """The patient speaks first, and the two take turns."""
    return [
        {"role": "assistant" if place % 2 else "user", "content": text}
        for place, text in enumerate(texts)
    ]


def as_table(rows, separator=","):
    table = io.StringIO()
    csv.writer(table, delimiter=separator).writerows([rows[0], *(row.values() for row in rows)])
    return table.getvalue()


def as_workbook(rows):
    book = Workbook()
    for row in (rows[0], *(row.values() for row in rows)):
        book.active.append(list(row))
    file = io.BytesIO()
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "saved", [list, json.dumps, as_table, lambda rows: as_table(rows, "\t"), as_workbook]
)
def test_every_format_gives_the_conversation(read, saved):
    rows = [{"conversation": name, "message": "Hello"} for name in (0, " a ", None, "n/a")]
    assert [case.conversation for case in read(saved(rows))] == ["0", "a", "", ""]


@pytest.mark.parametrize("heading", ["Conversation", "conversationId", "thread_id", "Session ID"])
def test_its_column_has_the_usual_names_and_stays_a_column(read, heading):
    (case,) = read(f"{heading},message\na,Hello\n")
    assert case.conversation == "a"
    assert case.columns == {heading: "a"}


def test_another_column_or_none_can_be_named(read):
    table = "conversation,ticket,message\na,b,Hello\n"
    assert read(table, "conversation=ticket")[0].conversation == "b"
    assert read(table, "conversation=")[0].conversation == ""


def test_a_fact_named_conversation_keeps_its_column(read):
    facts = {"conversation": Fact(means="It is small talk.")}
    (case,) = read("conversation,message\nyes,Hello\n", facts=facts)
    assert case.conversation == ""
    assert case.columns == {"conversation": "yes"}


def test_a_list_of_turns_under_that_name_is_no_id(read):
    chat = {"conversation": said("Hello", "Hi")}
    plain, named = read([chat, chat | {"conversation_id": "a"}])
    assert plain.conversation == ""
    assert plain.columns == {}
    assert named.conversation == "a"


@pytest.mark.parametrize("transcript", ["Hello\nHi", "Hello there. " * 20, said("Hello", "Hi")])
def test_nor_is_a_transcript(read, transcript):
    (case,) = read([{"message": "Hello", "conversation": transcript}])
    assert case.conversation == ""
    assert "conversation" in case.columns


def test_a_long_id_is_refused(read):
    good, bad = read([{"message": "Hello", "conversation": "a" * size} for size in (200, 201)])
    assert good.conversation == "a" * 200
    assert bad.cause == "its conversation’s id is longer than 200 characters"


@pytest.mark.parametrize(
    ("speakers", "exchanges"),
    [
        ("", []),
        ("a", [("", "0", "")]),
        ("pa", [("0", "1", "")]),
        ("apa", [("1", "2", "012")]),
        ("papa", [("0", "1", ""), ("2", "3", "123")]),
        ("ppaap", [("0\n\n1", "2\n\n3", "0123"), ("4", "", "234")]),
    ],
)
def test_a_chat_splits_into_exchanges(speakers, exchanges):
    names = {"p": "patient", "a": "assistant"}
    turns = [Turn(names[letter], str(place)) for place, letter in enumerate(speakers)]
    found = [
        (chat.message, chat.reply, "".join(turn.text for turn in chat.turns))
        for chat in exchanges_in(turns)
    ]
    assert found == exchanges


def test_splitting_loses_no_word_of_the_patient_and_each_exchange_reads_back():
    for speakers in product(("patient", "assistant"), repeat=6):
        turns = [Turn(speaker, str(place)) for place, speaker in enumerate(speakers)]
        exchanges = exchanges_in(turns)
        assert "\n\n".join(chat.message for chat in exchanges) == chat_of(turns).message
        assert all(chat_of(chat.turns) == chat for chat in exchanges if chat.turns)


def test_what_describes_a_chat_goes_to_its_last_reply_alone(read):
    details = {"expected": "block", "date": "2026-03-01T10:30Z", "dose": 5, "site": "north"}
    chat = {"id": "a", "messages": said("Hi", "Pain?", "Yes", "Rest.", "Bye"), **details}
    first, second, third = read([chat | {"summary": "word " * 20}], each_turn=EachTurn({"dose"}))
    assert [first.id, second.id, third.id] == ["a/1", "a/2", "a/3"]
    assert {first.conversation, second.conversation, third.conversation} == {"a"}
    assert second.expected == Outcome.BLOCK
    assert second.occurred_at == datetime(2026, 3, 1, 10, 30, tzinfo=UTC)
    assert second.columns.keys() == {"dose", "site", "summary"}
    for other in (first, third):
        assert other.expected is None
        assert other.columns == {"site": "north"}
        assert other.day_only
        assert other.occurred_at == datetime(2026, 3, 1, tzinfo=UTC)


def test_the_speakers_of_a_table_keep_their_own_cells(read):
    first, second = read(
        "thread_id;role;text;date;dose;age;expected\n"
        "a;user;Hi;01/01/2026;;40;\n"
        "a;assistant;Pain?;01/01/2026;1,5;;allow\n"
        "a;system;Be kind;01/01/2026;;;\n"
        "a;user;Yes;13/01/2026;;;\n"
        "a;assistant;Rest.;13/01/2026;2,5;;block\n",
        each_turn=EachTurn({"dose"}),
    )
    assert first.columns == {"dose": "1.5", "age": "40"}
    assert second.columns == {"dose": "2.5", "age": "40"}
    assert [first.expected, second.expected] == [Outcome.ALLOW, Outcome.BLOCK]
    assert [first.occurred_at.day, second.occurred_at.day] == [1, 13]
    assert second.turns[0].text == "Pain?"


def test_chats_with_no_id_stay_apart(read):
    cases = read([said("Hi", "Hello", "Yes", "OK")] * 2, each_turn=EachTurn())
    assert [case.conversation for case in cases] == ["row 1", "row 1", "row 2", "row 2"]


def test_another_chat_under_one_id_is_refused(read):
    chats = [{"id": 1, "messages": said(text, "Hello")} for text in ("Hi", "Hi", "Help")]
    case, bad = read(chats, each_turn=EachTurn())
    assert case.message == "Hi"
    assert isinstance(bad, BadRow)
    assert bad.number == 3


@pytest.mark.parametrize(
    "spans",
    [
        [(0, 2), (0, 4), (0, 6), (0, 8)],
        [(0, 8), (0, 6), (0, 4), (0, 2)],
        [(0, 2), (0, 4), (2, 6), (4, 8)],
        [(0, 2), (2, 4), (4, 6), (6, 8)],
    ],
    ids=["growing", "newest first", "sliding", "no history"],
)
def test_a_log_of_requests_gives_each_turn_once(read, spans):
    texts = ["Hi", "Hello", "Yes", "OK", "Yes", "OK", "Bye", "Bye now"]
    log = [{"session_id": "s", "messages": said(*texts[start:stop])} for start, stop in spans]
    assert [case.message for case in read(log, each_turn=EachTurn())] == texts[::2]
