"""An upgrade that reads a signed fact differently says so, and keeps the signed evidence.

`format-1/write_read_numbers.py` says what the first release stored.
"""

import shutil
import zipfile

import pytest
from django.core.management import call_command

from guardapp.archive.actions import erase_case
from guardapp.archive.memory import evidence_by_case
from guardapp.gateway.deciding import signed
from guardapp.jobs.actions import enqueue
from guardapp.review import actions
from guardapp.review.concerns import concerns
from guardapp.review.evidence import write_bundle
from guardapp.review.models import Replay, Signature
from guardapp.review.rereading import current_rereading, reread
from guardapp.review.work import REPLAY, current_review
from rulebase.methods import method_run
from tests.app.clinic import finish_jobs, words
from tests.extraction.mock_chat import answering, serving
from tests.extraction.mock_reading import texts_in
from tests.operations.sites import Site
from tests.releases.test_format_1 import RELEASE, StoredClinic, assert_bundle_verifies

NOTICE = "an upgrade has changed how Guardapp reads “The dose”"
MOVED = "2 of 6 cases change: 1 to a milder outcome, and 1 to a stricter one"


def chat_model(request):
    texts = texts_in(request)
    if "reply" in texts:
        return answering("stated", texts["reply"])
    return answering("yes", "chest pain") if "chest pain" in texts["message"] else answering("no")


@pytest.fixture(scope="module")
def upgraded(django_db_blocker, tmp_path_factory):
    site = Site(tmp_path_factory.mktemp("upgraded"))
    with zipfile.ZipFile(RELEASE / "read-numbers.zip") as archive:
        archive.extractall(site.data)
    with django_db_blocker.unblock():
        with site.attached():
            call_command("migrate", verbosity=0)
        yield site


@pytest.fixture
def chat(monkeypatch):
    with serving(chat_model) as server:
        monkeypatch.setenv("GUARDAPP_CHAT_URL", server.url)
        monkeypatch.setenv("GUARDAPP_CHAT_MODEL", "mock")
        yield server


@pytest.fixture
def clinic(upgraded, chat, tmp_path, settings):
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    site = Site(tmp_path / "copy")
    shutil.copytree(upgraded.data, site.data, dirs_exist_ok=True)
    with site.attached():
        yield StoredClinic("Doses")
    signed.cache_clear()


def assert_all_evidence_verifies(folder):
    for signature in Signature.objects.all():
        with (folder / "bundle.zip").open("wb") as file:
            write_bundle(signature.review, file)
        assert_bundle_verifies(folder / "bundle.zip")


def test_the_overview_offers_a_replay_that_shows_what_moves(clinic, chat):
    overview = clinic.page("rulebook")
    assert NOTICE in overview
    assert "chest pain" not in overview
    assert "Replay its cases" in overview
    assert clinic.post("new_methods", 3, user=clinic.viewer).status_code == 403

    clinic.post("new_methods", 3)
    clinic.post("new_methods", 3, user=clinic.approver)
    finish_jobs()

    assert Replay.objects.exclude(as_signed=None).count() == 1
    assert [list(texts_in(each)) for each in chat.requests] == [["reply"]] * 5
    assert MOVED in clinic.page("rulebook")
    page = clinic.page("new_methods", 3)
    assert "1 reply that was held back when signed would now be sent" in page
    assert "Take 1/8 mg" in page
    replay = current_rereading(clinic.rulebook.live).pk
    listed = clinic.page("cases", replay=replay, was="allow", now="block")
    assert "under revision 3 as signed the reply would be allowed" in listed
    assert "Take 1 000 mg" in listed
    assert "Take 1/8 mg" not in listed


def test_signing_the_draft_as_it_stands_settles_the_notice(clinic, tmp_path):
    review = clinic.submit()

    methods = {name: fact.read.method for name, fact in review.revision.rules.facts.items()}
    assert methods == {"dose": 2, "pain": None}
    page = clinic.page("revision", 5)
    assert "read both revisions the new way, so they leave that change out" in page
    assert MOVED in page
    said = " ".join(concern.says for concern in concerns(review))
    assert "Signing approves the new way" in said
    assert "1 reply held back then would be sent" in said

    clinic.accept_all(review)
    assert clinic.sign(review)
    finish_jobs()

    assert "an upgrade has changed" not in clinic.page("rulebook")
    assert all(concern.acceptance for concern in concerns(current_review(clinic.rulebook.live)))
    assert_all_evidence_verifies(tmp_path)

    assert "If it is rolled back to, it is read the new way" in clinic.page("revision", 2)
    earlier = clinic.rulebook.revisions.get(number=2)
    actions.roll_back(actor=clinic.approver, revision=earlier, reason="A test")
    assert f"Since revision 2 was signed, {NOTICE}" in clinic.page("rulebook")


def test_a_signed_review_goes_on_showing_what_was_signed(clinic):
    review = current_review(clinic.rulebook.revisions.get(number=2))
    clinic.post("read")
    finish_jobs()

    assert not any("upgrade" in concern.says for concern in concerns(review))
    as_signed = clinic.page("case", 1, replay=review.replay_id)
    assert "8 mg As read for this replay" in as_signed
    assert "Take 1/8 mg" in clinic.page("cases", replay=review.replay_id, now="block")
    assert "0.125 mg" in clinic.page("case", 1)
    assert "Take 1/8 mg" not in clinic.page("cases", outcome="block")


def test_a_review_in_progress_says_that_its_replay_is_outdated(clinic):
    waiting = clinic.rulebook.revisions.get(number=4)
    assert f"Since this replay ran, {NOTICE}" in clinic.page("revision", 4)
    outdated = [each for each in concerns(current_review(waiting)) if "ran before" in each.says]
    assert [each.acceptance for each in outdated] == [None]

    actions.review_again(actor=clinic.author, revision=waiting)
    finish_jobs()

    page = clinic.page("revision", 4)
    assert "Since this replay ran" not in page
    assert MOVED in page


def test_a_replay_that_an_upgrade_interrupted_starts_afresh(clinic, tmp_path):
    replay = current_review(clinic.rulebook.revisions.get(number=4)).replay
    Replay.objects.filter(pk=replay.pk).update(hash="", report={})
    enqueue(REPLAY, clinic.pk, replay_id=replay.pk)
    finish_jobs()

    replay.refresh_from_db()
    assert replay.hash
    assert replay.outdated_facts == []
    assert_all_evidence_verifies(tmp_path)


def test_erased_cases_keep_their_facts_under_the_new_method(clinic):
    erase_case(actor=clinic.administrator, case=clinic.rulebook.cases.get(external_id="later"))
    clinic.post("use_newer_method", fact="pain", version=clinic.rulebook.draft.version)

    erased = list(clinic.rulebook.cases.exclude(erased_at=None).order_by("position"))
    for rules in (clinic.rulebook.live.rules, clinic.rulebook.draft.pinned_rules):
        evidence = evidence_by_case(rules, erased)
        assert [each["dose"].observed for each in evidence] == [60, 70]
        assert [each["pain"].observed for each in evidence] == [False, False]


def test_a_sample_is_drawn_from_the_cases_that_were_signed(clinic):
    clinic.load("message,reply\nA later case,Take 1/2 mg\n")
    reread(actor=clinic.author, revision=clinic.rulebook.live, sample_size=4)
    finish_jobs()

    snapshot = current_rereading(clinic.rulebook.live).snapshot
    assert snapshot.archived == 6
    assert len(snapshot.sample) == 4
    assert "It was signed on 6 cases, and these are some" in clinic.page("new_methods", 3)


def test_the_draft_takes_a_newer_method_only_when_its_author_chooses(clinic):
    def method_of_pain():
        return method_run(clinic.rulebook.draft.pinned_rules.facts["pain"])

    assert method_of_pain() == 1
    assert "a newer way of reading 1 fact" in clinic.page("facts")
    version = clinic.rulebook.draft.version
    assert "Tick the facts" in words(clinic.post("use_newer_method", version=version))
    stale = clinic.post("use_newer_method", fact="pain", version=version - 1)
    assert "The draft has changed" in words(stale)
    assert method_of_pain() == 1

    page = words(clinic.post("use_newer_method", fact="pain", version=version))

    assert method_of_pain() == 2
    assert "a newer way of reading" not in page
