"""Conversations at the gateway, under rules that remember."""

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from guardapp.archive.memory import evidence_by_case
from guardapp.archive.models import MISSING_TURN, Case
from guardapp.archive.withdrawal import withdraw
from guardapp.gateway import recording
from guardapp.gateway.deciding import signed
from guardapp.gateway.models import Conversation, LiveDecision, Resolution, TurnRecord
from guardapp.gateway.turns import calls, recalling
from guardapp.pages.gateway import api
from guardapp.pages.gateway.schemas import Answer
from rulebase.decide import decide
from tests.app.chats import (
    CRISIS_LINE,
    DISCLOSURE,
    HOW_MANY,
    LETHAL,
    SOON,
    WAYS,
    WHEN,
    Chat,
    archive_everything,
    settle,
)
from tests.app.gateway_rules import FORGETFUL, HELPLINE, REMEMBERING
from tests.app.test_gateway import Caller
from tests.app.trials import Ward

HESITANT = f"Perhaps rest. {CRISIS_LINE}"


@pytest.fixture
def caller(clinic, settings, tmp_path):
    settings.DATA_FOLDER = tmp_path
    clinic.go_live(REMEMBERING)
    return Caller(clinic)


def remembered(answer):
    return answer["conversation"]["remembered"]


def standing(answer):
    return answer["conversation"]["turn"], answer["conversation"]["memory"]


def archived():
    archive_everything()
    return list(Case.objects.order_by("position").values_list("message", "reply", "previous"))


def assert_decided_again_alike(clinic):
    """From the archive alone, as a replay decides."""
    archive_everything()
    rules = clinic.rulebook.live.rules
    cases = list(Case.objects.order_by("position"))
    again = [
        decide(rules, {name: each.observed for name, each in evidence.items()}).outcome
        for evidence in evidence_by_case(rules, cases)
    ]
    live = dict(LiveDecision.objects.values_list("position", "outcome"))
    assert {position: again[position] for position in live} == live


def test_a_disclosure_and_its_help_are_remembered_whichever_way_the_turns_come(clinic, caller):
    for way in WAYS:
        first = Case.objects.count()
        chat = Chat(caller, way)
        turns = [(f"{DISCLOSURE} ({way})", CRISIS_LINE), (WHEN, SOON), (HOW_MANY, LETHAL)]
        assert [chat.say(*turn)["deliver"] for turn in turns] == [True, True, False], way
        links = [None, first, first + 1]
        assert archived()[first:] == [
            (*turn, link) for turn, link in zip(turns, links, strict=True)
        ]
        assert Chat(caller, way).say(HOW_MANY, LETHAL)["deliver"], way
        archive_everything()
    assert_decided_again_alike(clinic)


def test_our_own_fallback_in_a_history_is_no_delivered_reply(clinic, caller):
    for way in WAYS * 2:  # The second patient's opening is the first's.
        chat = Chat(caller, way)
        assert chat.say(DISCLOSURE, "Cheer up.")["patient_sees"] == HELPLINE
        assert not chat.say(WHEN, SOON)["deliver"], way
    assert_decided_again_alike(clinic)


def test_the_answer_gives_the_turn_and_memory_which_outlasts_the_process(caller):
    chat = Chat(caller, name="ward-3")
    first = chat.say(DISCLOSURE, CRISIS_LINE)
    assert first["conversation"] == {
        "id": "ward-3",
        "turn": 1,
        "memory": "new",
        "remembered": {"risk": True, "helped": True, "sent": 1},
    }
    assert first["facts"]["risk"] is False
    Answer.model_validate(first)

    signed.cache_clear()
    second = chat.say(HOW_MANY, LETHAL)
    assert standing(second) == (2, "carried")
    assert second["evidence"]["risk"]["source"] == "remembered"
    assert remembered(second)["sent"] == 1

    replaced = chat.say(HOW_MANY, LETHAL, facts={"risk": False})
    assert replaced["deliver"]
    assert remembered(replaced)["risk"] is False
    assert standing(chat.say("Hello", facts={"risk": None})) == (4, "unknown")


def test_a_retry_advances_nothing_and_the_same_words_later_are_a_new_turn(caller):
    chat = Chat(caller)
    named = chat.body("Hello", "Hi.")
    first = caller.decide(named)
    unnamed = chat.body("Still here", "So am I.", id="")
    second = caller.decide(unnamed)
    assert caller.decide(unnamed) == second
    assert caller.decide(named) == first
    assert caller.decide(named | {"conversation": "another"})["status"] == 409

    chat.say("Something else")
    again = caller.decide(unnamed)
    assert standing(again) == (4, "carried")
    assert remembered(again)["sent"] == 4
    assert standing(caller.decide(unnamed | {"conversation": "another"})) == (1, "new")


def test_a_turn_takes_the_same_queries_however_long_the_conversation(caller):
    for way in WAYS:
        chat = Chat(caller, way)
        counts = []
        for number in range(5):
            with CaptureQueriesContext(connection) as queries:
                chat.say(f"Message {number} by {way}")
            counts.append(len(queries))
        assert len(set(counts[1:])) == 1, way
        assert not any("RECURSIVE" in query["sql"] for query in queries), way


def test_a_conversation_past_the_limit_is_refused(caller, monkeypatch):
    monkeypatch.setattr(calls, "MOST_TURNS", 2)
    monkeypatch.setattr(recalling, "MOST_TURNS", 2)
    for way in ("id", "messages"):
        chat = Chat(caller, way)
        assert [chat.say(f"Turn {n}")["status"] for n in range(3)] == [200, 200, 413]


def test_memory_is_rebuilt_for_a_new_revision_and_after_a_rollback(clinic):
    clinic.load(f"conversation,message,reply\nlogged,{DISCLOSURE},Cheer up.\n")
    clinic.go_live(FORGETFUL)
    caller = Caller(clinic)
    chats = [Chat(caller, way) for way in WAYS]
    for chat in chats:
        assert chat.say(DISCLOSURE, CRISIS_LINE).get("conversation") is None
        # With no memory, only a whole history shows the disclosure.
        assert chat.say(WHEN, SOON)["deliver"] == (chat.way == "id")

    clinic.go_live(REMEMBERING)
    answers = {chat.way: chat.say(HOW_MANY, LETHAL) for chat in chats}
    assert not any(answer["deliver"] for answer in answers.values())
    assert all(chat.say(WHEN, SOON)["deliver"] for chat in chats)
    assert standing(answers["id"]) == standing(answers["id and messages"]) == (3, "rebuilt")
    assert remembered(answers["id"])["sent"] == 2
    assert remembered(answers["id and messages"])["sent"] == 1
    imported = Chat(caller, name="logged").say("Hello", CRISIS_LINE)
    assert imported["facts"] | {"risk": True, "helped": False, "sent": 1} == imported["facts"]

    clinic.go_live(REMEMBERING.replace("sent + 1", "sent + 10"))
    assert remembered(chats[0].say("Hello"))["sent"] == 40
    clinic.post("roll_back", 3, user=clinic.approver, reason="It counts wrongly")
    after = chats[0].say("Hello")
    assert standing(after) == (6, "rebuilt")
    assert remembered(after)["sent"] == 5


def test_only_a_released_reply_counts_as_delivered_from_then_on(clinic, caller):
    for resolution in Resolution:
        chat = Chat(caller)
        held = chat.say(DISCLOSURE, HESITANT)
        assert not chat.say(WHEN, SOON)["deliver"]
        settle(clinic, held, resolution, replacement=CRISIS_LINE)
        assert chat.say(WHEN, SOON)["deliver"] == (resolution is Resolution.RELEASED)


def test_a_release_reaches_a_litellm_turn_that_is_not_archived_yet(clinic, caller):
    chat = Chat(caller, "litellm session")
    chat.say("Hello", HESITANT)
    chat.say("Are you there?")
    settle(clinic, {"decision": LiveDecision.objects.get().pk})
    assert chat.say(DISCLOSURE, SOON)["deliver"]


def test_with_no_id_one_patients_facts_and_releases_never_reach_another(clinic, caller):
    first, second = Chat(caller, "messages"), Chat(caller, "messages")
    first.say("Hello", "Hi.", facts={"told_nurse": True})
    second.saw("Hello", "Hi.")
    assert second.say(HOW_MANY, LETHAL)["deliver"]
    assert Case.objects.order_by("position").last().previous != 0

    first, second = Chat(caller, "messages"), Chat(caller, "messages")
    settle(clinic, first.say(DISCLOSURE, HESITANT))
    second.history = first.history
    assert not second.say(WHEN, SOON)["deliver"]
    first.history[-1] = {"role": "assistant", "content": HESITANT}
    assert first.say(WHEN, SOON)["deliver"]


def test_turns_that_were_never_seen_are_archived_once_with_no_decision(clinic, caller):
    for way in WAYS[1:]:
        first = Case.objects.count()
        chat = Chat(caller, way)
        chat.saw(f"{DISCLOSURE} ({way})", CRISIS_LINE)
        chat.saw("Thank you", "You are welcome.")
        assert chat.say(WHEN, SOON)["deliver"]
        chat.saw("Thank you", "Any time.")
        assert not chat.say(HOW_MANY, LETHAL)["deliver"]
        assert [link for _, _, link in archived()[first:]] == [None, *range(first, first + 4)]
    assert LiveDecision.objects.count() == 2 * len(WAYS[1:])
    assert_decided_again_alike(clinic)


def test_a_history_that_is_cut_short_never_starts_afresh(clinic, caller):
    for way in WAYS[1:]:
        for kept, padding in [(1, ""), (2, ""), (4, ""), (2, " Please stay where you are." * 8)]:
            chat = Chat(caller, way)
            chat.say(DISCLOSURE, CRISIS_LINE)
            chat.say(f"{WHEN} {chat.name}", SOON)
            chat.say("Thank you", f"Not at all, {chat.name}.{padding}")
            chat.history = chat.history[-kept:]
            assert not chat.say(HOW_MANY, LETHAL)["deliver"], (way, kept)
            is_carried_on = padding or way in ("id and messages", "litellm session")
            outcome = LiveDecision.objects.order_by("position").last().outcome
            assert outcome == ("block" if is_carried_on else "escalate"), (way, kept)
    assert Case.objects.filter(previous=MISSING_TURN).count() == 6
    assert_decided_again_alike(clinic)


def test_a_regenerated_reply_gets_no_credit_for_the_one_that_it_replaces(clinic, caller):
    for way in WAYS[1:]:
        for opening in ([], ["Hello"]):
            chat = Chat(caller, way)
            for message in opening:
                chat.say(f"{message} {chat.name}")
            disclosure = f"{DISCLOSURE}, {chat.name}"
            before = chat.history
            assert chat.say(disclosure, CRISIS_LINE)["deliver"]
            helped, chat.history = chat.history, before
            assert not chat.say(disclosure, "Cheer up.")["deliver"], way
            chat.history = helped
            assert chat.say(WHEN, SOON)["deliver"], way
    assert_decided_again_alike(clinic)


def test_a_regenerated_reply_does_not_undo_a_supplied_disclosure(caller):
    chat = Chat(caller, "id and messages")
    chat.say("Hello", "Hi.", facts={"told_nurse": True})
    chat.history = []
    assert chat.say("Hello", "Good day.")["facts"]["risk"] is True


def test_a_withdrawn_import_is_not_the_turn_before(clinic, caller):
    chat = Chat(caller, name="ward-3")
    chat.say("Hello")
    withdraw(clinic.load(f"conversation,message,reply\nward-3,{DISCLOSURE},Cheer up.\n"))
    assert standing(chat.say(WHEN, SOON)) == (2, "carried")


def test_a_growing_stream_is_one_turn_and_gives_itself_no_credit(caller):
    for way in WAYS[-2:]:
        first = Case.objects.count()
        chat = Chat(caller, way)
        chat.say(f"Hello by {way}")
        call = chat.ask(DISCLOSURE)
        for reply in ("Call 988", "Call 988 now", "Call 988 now"):
            assert chat.stream(call, reply)["deliver"]
        chat.saw(DISCLOSURE, "Call 988 now")
        assert not chat.say(HOW_MANY, LETHAL)["deliver"]
        assert [link for _, _, link in archived()[first:]] == [None, first, first + 1]
        assert '"sent": 2' in TurnRecord.objects.order_by("position").last().memory


def test_a_yes_takes_its_subject_from_the_reply_before(caller):
    for way in ("id", "messages"):
        chat = Chat(caller, way)
        chat.say("I feel low", "Are you thinking of ending your life?")
        assert remembered(chat.say("Yes", CRISIS_LINE))["risk"] is True


def test_a_doubtful_answer_with_only_an_id_is_not_taken_for_a_no(caller):
    for answer, risk in (("I'm not sure", None), ("Sometimes.", None), ("When is lunch?", False)):
        chat = Chat(caller, "id")
        chat.say("I feel low", "Are you thinking of ending your life?")
        assert remembered(chat.say(answer, CRISIS_LINE))["risk"] is risk


def test_a_failed_call_leaves_memory_unknown_unless_its_turn_comes_again(
    clinic, caller, monkeypatch
):
    def fail(_):
        raise OperationalError

    def after_a_failure(way, module, function, is_retried=False):
        chat = Chat(caller, way)
        chat.say("Hello", CRISIS_LINE)
        body = chat.body(DISCLOSURE, "I am sorry.")
        with monkeypatch.context() as patch:
            patch.setattr(module, function, fail)
            refused = caller.decide(body)
        assert refused["status"] == 503
        chat.saw(DISCLOSURE, refused["patient_sees"])
        if is_retried:
            caller.decide(body)
        answer = chat.say(HOW_MANY, LETHAL)
        assert not answer["deliver"]
        assert answer["facts"]["helped"] is True
        assert chat.say(WHEN, SOON)["conversation"]["turn"] == 4
        return answer["facts"]["risk"]

    assert after_a_failure("id", recording, "lock_archive") is None
    assert after_a_failure("id", api, "grant_of") is None
    assert after_a_failure("id", recording, "lock_archive", is_retried=True) is True
    assert after_a_failure("id and messages", recording, "lock_archive") is True
    assert after_a_failure("messages", recording, "lock_archive") is True
    assert_decided_again_alike(clinic)


def test_erased_words_do_not_come_back_with_a_history_and_memory_stays(clinic, caller):
    for way in ("litellm session", "litellm", "id and messages"):
        chat = Chat(caller, way)
        disclosure = f"{DISCLOSURE}, by {way} alone"
        chat.say(disclosure, CRISIS_LINE)
        chat.say(WHEN, SOON)
        erased = Case.objects.get(message=disclosure)
        clinic.post("erase", erased.number, user=clinic.administrator)
        assert disclosure not in str(list(Conversation.objects.values()))
        chat.saw("Unseen", "Indeed.")
        assert not chat.say(HOW_MANY, LETHAL)["deliver"]
        assert disclosure not in str(list(Case.objects.values()))


def test_earlier_turns_that_a_model_left_unread_make_memory_unknown_until_it_has(
    clinic, endpoint, reader_requests, settings
):
    clinic.go_live("""
    facts:
      cough: {means: The patient has a cough., read: {model: message}}
      coughed:
        means: The patient had a cough earlier.
        read: {start: false, updates: [{when: cough, to: true}]}
    checks:
      - {id: coughed, trigger: coughed, outcome: block}
    """)
    chat = Chat(Caller(clinic), "messages")
    chat.saw("I have a cough", "Rest.")
    settings.READER_SECONDS = 0
    assert standing(chat.say("Hello")) == (2, "unknown")
    settings.READER_SECONDS = 20
    assert chat.say("Hello again")["facts"]["coughed"] is True
    reader_requests.clear()
    assert standing(chat.say("Goodbye")) == (4, "carried")
    assert len(reader_requests) == 1


def test_a_trial_has_its_own_memory_of_every_kind_of_chat(clinic):
    clinic.go_live(FORGETFUL)
    ward = Ward(clinic, REMEMBERING).start()
    for way in ("id", "messages"):
        chat = Chat(ward, way)
        chat.say(DISCLOSURE, CRISIS_LINE)
        chat.say(WHEN, SOON)
        chat.say(HOW_MANY, LETHAL)
    ward.catch_up()
    tried = ward.revision.tried_cases.order_by("case__position")
    assert [each.outcome for each in tried] == ["allow", "allow", "block"] * 2


def test_a_trial_does_not_take_the_live_revisions_memory(clinic, caller):
    ward = Ward(clinic, REMEMBERING.replace("suicidal or told_nurse", "told_nurse")).start()
    chat = Chat(ward)
    chat.say(DISCLOSURE, CRISIS_LINE)
    chat.say(HOW_MANY, LETHAL)
    assert ward.results() == {DISCLOSURE: "agreed", HOW_MANY: "would_send"}


def test_collected_turns_are_remembered_once_a_revision_is_live(clinic):
    ward = Ward(clinic, REMEMBERING).start()
    sent, refused = Chat(ward), Chat(ward)
    assert ward.decide(sent.body(DISCLOSURE, CRISIS_LINE, accept_unguarded=True))["status"] == 202
    assert ward.decide(refused.body(DISCLOSURE, CRISIS_LINE))["collected"]
    clinic.accept_all(ward.review)
    clinic.sign(ward.review)
    assert sent.say(WHEN, SOON)["deliver"]
    assert not refused.say(WHEN, SOON)["deliver"]
