"""Importing conversations: which rows are new, and which turn each one follows."""

import pytest

from guardapp.archive import actions, importing
from guardapp.archive.cases import append, lock_archive, short_hash
from guardapp.archive.turn_warnings import warnings_of
from guardapp.jobs.actions import retry
from rulebase import limits
from rulebase.formats.cases import CaseRow
from tests.app.clinic import finish_jobs, words
from tests.app.test_archive import listed
from tests.app.test_what_happened import download
from tests.app.turns import REMEMBERING, chat, counts, histories, load_turns

HEADER = "conversation,message,expected\n"
WITH_BAD_ROW = HEADER + "a,A1,\nb,B1,\na,A2,maybe\na,A3,\nb,B2,\n"


def table(*rows):
    """A row's first letter is its conversation."""
    return HEADER + "".join(f"{row[0].lower()},{row},\n" for row in rows)


def bad_rows(clinic, source):
    return b"".join(clinic.client().get(clinic.url("bad_rows", source.pk))).decode("utf-8-sig")


def test_a_conversations_column_leaves_the_digest_as_it_was(clinic):
    clinic.load("Session ID,message,reply\na,Hi,Hello\n")
    case = clinic.rulebook.cases.get()
    assert case.conversation == "a"
    assert case.digest == short_hash("Hi", "Hello", "", "", "sessionid=a")


def test_identical_turns_are_kept_and_a_longer_export_adds_only_its_new_ones(clinic):
    clinic.load(table("A1", "Ayes", "B1", "Ayes"))
    assert counts(clinic.load(table("A1", "Ayes", "B1", "Ayes"))) == (0, 4, 0)
    longer = clinic.load(table("A1", "Ayes", "B1", "Ayes", "Ayes", "B2"))
    assert counts(longer) == (2, 4, 0)
    assert histories(clinic)[-2:] == ["A1 Ayes Ayes Ayes", "B1 B2"]
    assert warnings_of(longer) == []
    assert counts(clinic.load(table("B2", "B3"))) == (1, 1, 0)
    assert histories(clinic)[-1] == "B1 B2 B3"


def test_an_id_that_the_archive_has_is_carried_on_with_a_warning(clinic):
    clinic.load(table("A1"))
    source = clinic.load(table("A2"))
    assert histories(clinic) == ["A1", "A1 A2"]
    assert "added to the end of the earlier one" in clinic.page("import", source.pk)


@pytest.mark.parametrize(("answer", "history"), [("continue", "A1 A2"), ("separate", "A2")])
def test_the_page_asks_about_such_an_id_first(clinic, answer, history):
    clinic.load(table("A1"))
    source = clinic.upload(table("A2"))
    mapping = {"conversation": "conversation", "message": "message"}
    clinic.post("import", source.pk, **mapping)
    finish_jobs()
    assert histories(clinic) == ["A1"]
    assert "1 conversation has the id of an earlier one" in clinic.page("import", source.pk)
    clinic.post("import", source.pk, same_ids=answer, **mapping)
    finish_jobs()
    assert histories(clinic) == ["A1", history]
    assert counts(clinic.load(table("A2", "A3"))) == (1, 1, 0)
    assert histories(clinic)[-1] == f"{history} A3"


def test_turns_wait_for_a_bad_row_and_follow_it_once_it_is_mended(clinic):
    clinic.draft(REMEMBERING)
    source = clinic.load(WITH_BAD_ROW)
    assert histories(clinic) == ["A1", "B1", "B1 B2"]
    assert "5 Row 4, earlier in its conversation, was not" in clinic.page("import", source.pk)
    mended = clinic.load(bad_rows(clinic, source).replace("maybe", "allow"))
    assert histories(clinic)[3:] == ["A1 A2", "A1 A2 A3"]
    assert warnings_of(mended) == []


def test_a_later_file_does_not_forget_the_rows_that_still_wait(clinic):
    clinic.draft(REMEMBERING)
    clinic.load(WITH_BAD_ROW)
    clinic.load(table("A4", "B3"))
    assert histories(clinic)[3:] == ["? A4", "B1 B2 B3"]


def test_where_nothing_is_remembered_they_are_imported_after_a_gap(clinic):
    source = clinic.load(WITH_BAD_ROW)
    assert histories(clinic) == ["A1", "B1", "? A3", "B1 B2"]
    assert "1 turn comes after one that is not in the archive (row 5)" in warnings_of(source)[0]
    clinic.load(bad_rows(clinic, source).replace("maybe", "allow"))
    assert histories(clinic)[-1] == "? A2"


@pytest.mark.parametrize(
    ("broken", "expected"),
    [('{"conversation": "a", "mess', ["? A2", "B1 B2"]), ("{oops", ["A1 A2", "? B2"])],
)
def test_a_broken_line_is_a_gap_in_its_conversation_or_the_one_above(clinic, broken, expected):
    turn = '{{"conversation": "{}", "message": "{}"}}'.format
    lines = [turn("a", "A1"), turn("b", "B1"), broken, turn("a", "A2"), turn("b", "B2")]
    clinic.load("\n".join(lines))
    assert histories(clinic)[2:] == expected


def test_dates_that_run_backwards_are_pointed_out_before_and_after(clinic):
    newest_first = "conversation,message,date\na,A2,2026-03-02\na,A1,2026-03-01\n"
    assert "Row 3 is dated before" in clinic.page("import", clinic.upload(newest_first).pk)
    assert "sort the file oldest first" in clinic.page("import", clinic.load(newest_first).pk)


def test_an_endless_conversation_is_cut(clinic, monkeypatch):
    monkeypatch.setattr(limits, "CONVERSATION_TURNS", 2)
    source = clinic.load(table("A1", "A2", "A3"))
    assert histories(clinic) == ["A1", "A1 A2", "? A3"]
    assert "Check that the right column was chosen" in warnings_of(source)[-1]


def test_withdrawing_earlier_turns_says_what_becomes_of_the_later_ones(clinic):
    first = clinic.load(table("A1"))
    clinic.load(table("A1", "A2"))
    assert "what they remember is now unknown" in words(clinic.post("withdraw_import", first.pk))
    again = clinic.load(table("A1", "A2", "A3"))
    assert histories(clinic) == ["? A2", "A1", "? A3"]
    assert "partly in the archive already" in warnings_of(again)[-1]


def test_a_correction_can_name_the_conversation_and_otherwise_keeps_its_links(clinic):
    def corrected(source, **fields):
        mapping = source.mapping | fields
        correction = actions.correct_mapping(actor=clinic.author, source=source, mapping=mapping)
        finish_jobs()
        correction.refresh_from_db()
        return correction

    corrected(clinic.load("ticket,message\na,A1\nb,B1\na,A2\n"), conversation="ticket")
    assert histories(clinic) == ["A1", "B1", "A1 A2"]
    later = clinic.load(
        "conversation,message,said,expected\na,A3,x,\nb,B2,x,maybe\nb,B3,x,\na,A4,x,\n"
    )
    corrected(later, reply="said")
    assert histories(clinic)[3:] == ["A1 A2 A3", "? B3", "A1 A2 A3 A4"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "each_turn"),
    [
        (table("Ayes", "B1", "Ayes", "A3", "Ayes"), False),
        ("id,conversation,message\n1,a,Ayes\n2,b,B1\n3,a,Ayes\n4,a,A3\n5,a,Ayes\n", False),
        (
            chat("Ayes", "OK", chat_id="a")
            + chat("B1", "OK")
            + chat("Ayes", "OK", "Ayes", "OK", "A3", "OK", "Ayes", "OK", chat_id="a"),
            True,
        ),
    ],
    ids=["no ids", "ids", "chats"],
)
def test_an_import_that_stops_carries_its_conversations_on(clinic, monkeypatch, file, each_turn):
    store, calls = importing._store, iter([True, False, True, True])
    monkeypatch.setattr(importing, "BATCH", 2)
    monkeypatch.setattr(
        importing, "_store", lambda *arguments: store(*arguments) if next(calls) else 1 / 0
    )
    source = load_turns(clinic, file, each_turn, finish=False)
    finish_jobs(may_fail=True)
    retry(job=source.job)
    finish_jobs()
    source.refresh_from_db()
    assert histories(clinic) == ["Ayes", "B1", "Ayes Ayes", "Ayes Ayes A3", "Ayes Ayes A3 Ayes"]
    assert counts(source) == (5, 0, 0)
    assert warnings_of(source) == []


def test_the_page_suggests_and_previews_a_case_for_each_turn(clinic):
    log = chat("Hi", "Any chest pain?", "Yes", "Rest.", id="a", age=40, dose="no", site="north")
    source = clinic.upload(log)
    assert not clinic.client().get(clinic.url("import", source.pk)).context["form"].turns.each_turn
    clinic.draft(REMEMBERING)
    preview = clinic.client().get(clinic.url("import", source.pk))
    form = preview.context["form"]
    assert form.turns.each_turn
    assert form.turns.every_turn == {"age": False, "dose": False, "site": True}
    assert "a 1 Hi Any chest pain? a 2 Yes Rest." in words(preview)
    clinic.post("import", source.pk, each_turn="on", every_turn=["age"], **form.mapping)
    finish_jobs()
    first, second = clinic.rulebook.cases.order_by("position")
    assert first.columns == {"age": "40"}
    assert second.columns == {"age": "40", "dose": "no", "site": "north"}
    assert "2 cases added, one for each turn" in clinic.page("import", source.pk)
    assert "cannot be chosen again" in clinic.page("correct_import", source.pk)


@pytest.mark.slow
@pytest.mark.parametrize("keys", [{"id": "a"}, {"conversation_id": "a"}, {}])
def test_a_longer_export_of_a_chat_adds_only_its_new_turns(clinic, keys):
    texts = ["Hi", "Hello", "Yes", "OK", "Yes", "OK", "Bye", "Bye now"]
    short = chat(*texts[:6], expected="allow", **keys)
    assert counts(load_turns(clinic, short)) == (3, 0, 0)
    assert counts(load_turns(clinic, short)) == (0, 3, 0)
    assert counts(load_turns(clinic, chat(*texts[:7], expected="block", **keys))) == (1, 3, 0)
    assert counts(load_turns(clinic, chat(*texts, "Wait", **keys))) == (2, 3, 0)
    assert counts(load_turns(clinic, short)) == (0, 3, 0)
    assert histories(clinic)[3:] == ["Hi Yes Yes Bye", "Hi Yes Yes Bye", "Hi Yes Yes Bye Wait"]
    cases = clinic.rulebook.cases
    assert len({case.conversation for case in cases.all()}) == 1
    assert len({case.external_id for case in cases.all()}) == 6


@pytest.mark.parametrize("keys", [{"id": 1}, {}])
def test_chats_that_only_open_alike_are_different_conversations(clinic, keys):
    files = [chat("Hi", "Hello", complaint, "Rest.", **keys) for complaint in ("Head", "Knee")]
    _, second = (load_turns(clinic, file) for file in files)
    assert histories(clinic) == ["Hi", "Hi Head", "Hi", "Hi Knee"]
    assert len({case.conversation for case in clinic.rulebook.cases.all()}) == 2
    assert ["kept separate" in each for each in warnings_of(second)] == [True] * len(keys)
    assert counts(load_turns(clinic, files[1])) == (0, 2, 0)


def test_a_chat_can_carry_on_another_with_ids_of_its_own(clinic):
    load_turns(clinic, chat("Hi", "Hello", id="a"))
    source = load_turns(clinic, chat("Head", "Rest.", id="a"), same_ids="continue")
    assert histories(clinic) == ["Hi", "Hi Head"]
    assert listed(clinic, conversation="a") == [f"a (import {source.pk})/1", "a/1"]


def test_a_bad_rows_list_of_turns_is_not_taken_for_its_conversation(clinic):
    source = clinic.load(chat("Hi", "Hello", expected="maybe").replace("messages", "conversation"))
    assert source.rejected_rows.get().conversation == ""


def test_a_chat_that_is_stored_whole_too_is_pointed_out(clinic):
    log = chat("Hi", "Hello", "Head", "Rest.")
    clinic.load(log)
    assert "count those replies twice" in warnings_of(load_turns(clinic, log))[0]


def test_a_table_of_speakers_is_mended_a_speaker_at_a_time(clinic):
    source = load_turns(
        clinic,
        "thread_id,role,text,expected\n"
        "a,user,Hi,\na,assistant,Hello,maybe\na,user,Head,\na,assistant,Rest.,block\n",
    )
    assert counts(source) == (0, 0, 4)
    clinic.load(bad_rows(clinic, source).replace("maybe", "allow"))
    assert histories(clinic) == ["Hi", "Hi Head"]
    assert [case.expected for case in clinic.rulebook.cases.order_by("position")] == [
        "allow",
        "block",
    ]


def test_an_export_imports_back_the_same_and_a_part_of_one_does_not_forget(clinic):
    load_turns(clinic, chat("Hi", "Pain?", "Yes", id="a") + chat("Knee", "Ice.", id="b"))
    load_turns(clinic, chat("Hi", "Pain?", "Yes", "Rest.", "Thanks", "Bye", id="a"))
    clinic.load("message\nAlone\n")
    whole, part = clinic.another(), clinic.another()
    whole.load(download(clinic).decode())
    part.load(download(clinic, q="Thanks").decode())
    fields = ("external_id", "conversation", "previous", "message", "reply", "turns")
    originals, copies = (
        list(each.rulebook.cases.order_by("position").values_list(*fields))
        for each in (clinic, whole)
    )
    assert copies == originals
    assert histories(part) == ["? Thanks"]
    assert listed(clinic, conversation="b") == ["b/1"]


def test_a_caller_can_say_which_case_each_new_one_follows(clinic):
    rows = [(CaseRow(0, "", text, "", None, None, {}, conversation="a"), "", "") for text in "ABCD"]
    append(lock_archive(clinic.pk), None, rows, {2: 0, 3: None})
    assert histories(clinic) == ["A", "A B", "A C", "D"]
    with pytest.raises(ValueError, match="earlier case"):
        append(lock_archive(clinic.pk), None, rows[:1], {0: 4})
