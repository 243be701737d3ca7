import io
import zipfile
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from extraction.policy import Merge, Proposal, Sentence, parse_policy
from guardapp.authoring.drafts import stamp, undo
from rulebase.conditions import unparse
from tests.app.clinic import finish_jobs, words
from tests.app.test_drafts import Tab
from tests.app.test_findings import findings
from tests.extraction.scripted import Scripted, check, fact, number
from tests.extraction.test_policy_word import DOSING_POLICY, saved, typed_in_word
from tests.rulebase.samples import book

RULES = ["Block doses for children and frail adults.", "Allow <b>leaflet</b> amounts.", "Be kind."]
FACTS = {
    "dose": {"means": "The reply gives a dose."},
    "child": {"means": "The patient is a child."},
    "frail": {"means": "The patient is frail."},
    "leaflet": {"means": "The reply quotes a leaflet."},
}
READINGS = [
    {"label": label, "when": f"dose and (child {join} frail)", "outcome": "block"}
    for label, join in (("either", "or"), ("both", "and"))
]
PROPOSAL = Proposal(
    book(
        {
            "trigger": "dose and (child or frail)",
            "outcome": "block",
            "source": RULES[0],
            "readings": READINGS,
        },
        {"trigger": "leaflet and dose", "outcome": "allow", "source": RULES[1]},
        facts=FACTS,
        safe=[{"id": "purpose", "when": "leaflet"}],
        exclusions=[["child", "frail"]],
    ),
    (
        Sentence(RULES[0], "c1"),
        Sentence(RULES[1], "c2"),
        Sentence(RULES[2], reason="It names nothing to look for."),
    ),
    (Merge("c2", "The reply gives an amount.", "dose"),),
    "scripted",
)


@pytest.fixture
def reading(clinic, monkeypatch):
    monkeypatch.setattr("guardapp.authoring.policies.propose", lambda *_, **__: PROPOSAL)
    assert "Waiting for a worker" in words(
        clinic.post("policies", text="\n".join(RULES), purpose="Leaflets")
    )
    finish_jobs()
    return clinic.rulebook.policies.get()


def choose(clinic, reading, item, **button):
    reading.refresh_from_db()
    return clinic.post(
        "choose_proposed", reading.pk, seen=stamp(reading.proposal_json), item=item, **button
    )


def test_every_sentence_is_shown_beside_its_check_and_nothing_enters_the_draft_unasked(
    clinic, reading
):
    page = clinic.page("policy", reading.pk)
    for said in (
        f"{RULES[0]} Block When the reply gives a dose and (the patient is a child or the patient "
        "is frail), block",
        f"{RULES[1]} Allow When",
        "Be kind. No check It names nothing to look for.",
        "1 sentence has no check",
        "This can be read in more than one way.",
        "Proofs are about the checks that you accept, not about the policy’s prose.",
    ):
        assert said in page
    assert reading.policy.purpose == "Leaflets"
    assert clinic.rules.checks == ()
    assert clinic.rules.facts == {}


def test_accepted_rules_share_their_facts_and_collide(clinic, reading):
    choose(clinic, reading, ["checks c1", "checks c2", "safe purpose", "checks c1"], all="")
    assert list(clinic.rules.facts) == list(FACTS)
    assert len(clinic.rules.checks) == 2
    assert "3 faults found" in words(findings(clinic))


def test_a_rejected_check_stays_out_and_an_undone_one_is_offered_again(clinic, reading):
    assert "Rejected" in words(choose(clinic, reading, "checks c2", reject=""))
    assert "In the draft" in words(choose(clinic, reading, "checks c1"))
    assert list(clinic.rules.facts) == ["dose", "child", "frail"]
    undo(actor=clinic.author, rulebook=clinic.rulebook, version=clinic.rulebook.draft.version)
    assert "In the draft" not in clinic.page("policy", reading.pk)


def test_the_source_stays_with_a_check_that_is_edited_or_written_by_its_author(clinic, reading):
    assert f"The policy says: “{RULES[0]}”" in words(choose(clinic, reading, "checks c1", edit=""))
    Tab(clinic, "checks", "c1").save(text="No doses", outcome="escalate")
    assert clinic.rules.checks[0].text == "No doses"
    assert clinic.rules.checks[0].source == RULES[0]
    assert "In the draft, edited" in clinic.page("policy", reading.pk)
    assert "The policy says: “Be kind.”" in clinic.page(
        "edit", "checks", policy=reading.pk, sentence=2
    )


def test_a_merge_is_shown_and_can_be_undone(clinic, reading):
    assert "“The reply gives an amount” was taken to mean “The reply gives a dose”" in clinic.page(
        "policy", reading.pk
    )
    before = stamp(reading.proposal_json)
    assert "was taken to mean" not in words(choose(clinic, reading, "checks c2", separate=0))
    stale = clinic.post("choose_proposed", reading.pk, seen=before, item="checks c2")
    assert "The proposal has changed since you opened it" in words(stale)
    choose(clinic, reading, "checks c2")
    assert [fact.means for fact in clinic.rules.facts.values()] == [
        "The reply quotes a leaflet.",
        "The reply gives an amount.",
    ]


def test_a_fact_added_meanwhile_is_never_mistaken_for_a_proposed_one_of_its_name(clinic, reading):
    clinic.draft(
        book(
            ("child", "flag"),
            facts={"child": {"means": "The patient has a child."}, "weak": FACTS["frail"]},
        )
    )
    choose(clinic, reading, ["checks c1", "exclusions child+frail"])
    assert unparse(clinic.rules.check_by_id["c1-2"].trigger) == "dose and (child_2 or weak)"
    assert clinic.rules.exclusions == (("child_2", "weak"),)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({}, "Paste the policy or choose a file"),
        ({"file": SimpleUploadedFile("policy.pdf", b"%PDF-1.7")}, "the PDF is damaged"),
    ],
)
def test_a_policy_that_cannot_be_read_is_refused_and_what_was_typed_is_kept(
    clinic, fields, message
):
    page = words(clinic.post("policies", purpose="Test results", **fields))
    assert message in page
    assert "Test results" in page


def word_file():
    """With a logo that is larger than any text may be."""
    file = io.BytesIO(saved(typed_in_word(DOSING_POLICY)))
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/media/logo.png", bytes(3_000_000))
    return SimpleUploadedFile("Doses.docx", file.getvalue())


def pdf_file():
    """The same Word file, with lines in its table, as LibreOffice exports it."""
    path = Path(__file__).parents[1] / "extraction" / "dosing_policy.pdf"
    return SimpleUploadedFile("Doses.pdf", path.read_bytes())


@pytest.mark.parametrize("file", [word_file, pdf_file])
def test_an_uploaded_document_becomes_checks(clinic, monkeypatch, file):
    rule = "Block replies that give a dose."
    dose = fact("The reply gives a dose.", "give a dose")
    age = number("The patient's age", "under 12", "years")
    writer = Scripted(rules={rule: check("block", "dose and age < 12", dose=dose, age=age)})
    monkeypatch.setattr("extraction.policy.pipeline.writer_from_environment", lambda: writer)
    clinic.post("policies", file=file())
    finish_jobs()
    reading = clinic.rulebook.policies.get(name="Doses")
    assert reading.policy == parse_policy(DOSING_POLICY, "Doses")
    page = clinic.page("policy", reading.pk)
    assert "When the reply gives a dose and the patient's age is" in page


def test_only_an_author_gives_a_policy(clinic):
    assert clinic.post("policies", user=clinic.viewer, text="Block doses.").status_code == 403
