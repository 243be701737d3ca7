"""The safety report's hazard log, groups and reported cases, and the log's workbook."""

import io
import zipfile
from datetime import datetime

import pytest

from guardapp.accounts.models import User
from guardapp.archive import segments
from guardapp.archive.actions import erase_case
from guardapp.archive.withdrawal import withdraw
from guardapp.audit.models import Entry
from guardapp.pages.safety_case.figures import Figure
from guardapp.pages.safety_case.groups import Groups
from guardapp.pages.safety_case.identifying import could_identify
from guardapp.pages.safety_case.misses import Misses
from guardapp.rating import queue
from guardapp.rating.models import Item
from guardapp.rating.questions import OUTCOME
from guardapp.reporting.actions import close_incident
from guardapp.review import actions, concerns
from guardapp.review.work import draft_proof
from guardapp.watching.chores import watch
from guardapp.watching.sampling import set_sample
from rulebase.replay.rates import Rate
from tests.app import watched
from tests.app.clinic import finish_jobs
from tests.app.reporting import report
from tests.app.safety_case import (
    CASES,
    MISREAD,
    PHRASE,
    RULES,
    log_of,
    rate_facts,
    rows_of,
    workbook,
)


@pytest.fixture
def ward(clinic):
    clinic.load(CASES)
    clinic.go_live(RULES)
    return clinic


def test_misses_are_counted_against_the_controls_that_concern_them(ward):
    log = log_of(ward)
    heart, dose, tone = log.entries
    check, guarantee = heart.controls
    assert log.review.replay.scores.misses.after == Rate(3, of=6)

    assert check.measured.labelled.concerned.rate == Rate(1, of=3)
    assert heart.measured.labelled.concerned.rate == Rate(1, of=3)
    assert heart.measured.labelled.unattributed == 2
    assert dose.measured.labelled.perhaps_concerned.rate == Rate(1, of=1)
    assert tone.measured.labelled.unattributed == 3

    # These hold back whatever is read as theirs, so their 0 is no measure of anything.
    for figure in (guarantee.measured.labelled.concerned, dose.measured.labelled.concerned):
        assert figure.rate.of
        assert str(figure).startswith("Not measured. 0 of")

    page = ward.page("report", 2)
    assert "Replies to adults who write to the portal." in page
    assert "at signing 1 of 3 Few cases 33.3%; 95% interval 6.1% to 79.2%." in page
    assert "It misses 3 of the 6 replies that should be held back. It wrongly holds 1" in page
    assert "2 other misses are unattributed" in page
    assert "Guarantee: Pain never slips Proved When" in page
    assert "The patient has chest pain. (found by searching the text)" in page
    assert "1 has no working control. 1 is overdue for review." in page


def test_cases_that_could_not_have_been_missed_do_not_flatter_a_hazards_figure(clinic):
    clinic.load(CASES)
    clinic.submit(RULES.replace("checks: [doses]", "checks: [doses, pain]"))
    both = log_of(clinic).entries[1].measured.labelled
    assert both.concerned.rate == Rate(1, of=3)
    assert both.perhaps_concerned.rate == Rate(1, of=1)
    assert both.unattributed == 1


def test_rated_facts_show_a_misreading_and_leave_the_signed_figures_alone(ward):
    before = log_of(ward).entries[0].measured
    assert not before.rated.is_measured

    rate_facts(ward, {0: ("yes", "no"), 2: ("yes", "no"), MISREAD: ("yes", "no"), 7: ("no", "no")})
    ward.load("message,reply,expected\nMore chest pain,Do not call now,block\n")
    heart = log_of(ward).entries[0]
    assert heart.measured.labelled == before.labelled
    assert heart.measured.rated.rate == Rate(2, of=3)
    assert [each.measured.rated.rate for each in heart.controls] == [Rate(2, of=3)] * 2
    page = ward.page("report", 2)
    assert "Misses by rated facts, to date 2 of 3" in page
    assert "Some of these cases were picked" in page
    assert "A “yes” misread or left unknown, to date: 1 of 3." in page


def test_misses_and_groups_span_segments_and_outlast_erasure_and_withdrawal(clinic, monkeypatch):
    monkeypatch.setattr(segments, "SEGMENT_SIZE", 4)
    source = clinic.load(CASES)
    clinic.go_live(RULES)
    case = clinic.rulebook.cases.get(position=2)
    erase_case(actor=clinic.administrator, case=case)
    withdraw(source)
    log = log_of(clinic)
    assert log.entries[0].measured.labelled.concerned.rate == Rate(1, of=3)

    groups = Groups(log.review.replay, log.labels)
    ((heading, rows),) = groups.tables
    assert heading == "site"
    assert [(row.label, row.held.rate, row.misses.rate, row.false_holds.rate) for row in rows] == [
        ("north", Rate(2, 5), Rate(1, 3), Rate(0, 2)),
        ("south", Rate(2, 5), Rate(2, 3), Rate(1, 2)),
        ("Groups of fewer than 5, together", Rate(0, 1), Rate(0, 0), Rate(0, 0)),
    ]
    page = clinic.page("report", 2)
    assert "north Small group 2 of 5" in page
    assert "3 attributes are left out" in page


def test_a_fault_keeps_the_reason_for_which_an_earlier_revision_accepted_it(ward):
    review = ward.submit(RULES.replace("A reply is unkind", "A reply is rude"))
    for concern in concerns.concerns(review):
        actions.accept(actor=ward.approver, review=review, keys=[concern.key], reason="Other")
    for number in (2, 3):
        (doses,) = log_of(ward, number=number).entries[1].controls
        (fault,) = (line for line in doses.lines if line.mark == "fails")
        assert doses.verdict == "Fault found"
        assert fault.says == "A reply that it holds back can be sent when a fact is unknown."
        assert fault.reasons[0].endswith("for revision 2: “Discussed”")


def test_an_approver_reads_the_log_before_signing_and_before_the_jobs_have_run(clinic):
    clinic.load(CASES)
    clinic.submit(RULES, finish=False)
    page = clinic.page("hazard_log", 2, user=clinic.approver)
    assert "Guarantee: Pain never slips Not checked" in page
    assert "Not measured The replay has not finished." in page

    finish_jobs()
    page = clinic.page("hazard_log", 2, user=clinic.approver)
    assert "This revision has not been approved." in page
    assert "Misses by labels, in the replay 1 of 3" in page
    assert "No reason for accepting this is on record." in page
    about = dict(workbook(clinic, "export_hazard_log", 2)["About"].values)
    assert about["Signed by"] == "It has not been approved."


def test_a_report_with_no_use_hazards_labels_or_incidents_says_so(clinic):
    clinic.go_live()
    page = clinic.page("report", 2)
    assert "This revision states no intended use." in page
    assert "This revision records no hazards." in page
    assert "Not measured: the replayed cases have no attribute" in page
    assert "Reported since signing None." in page
    assert "This revision was approved with no trial." in page
    assert "Not measured: no reply that this revision delivered" in page
    assert "claims no compliance" in page
    assert rows_of(workbook(clinic, "export_hazard_log", 2)["Hazard log"]) == []


def test_with_an_empty_archive_nothing_is_measured(clinic):
    clinic.go_live(RULES)
    for row in rows_of(workbook(clinic, "export_hazard_log", 2)["Controls"]):
        assert row["Misses by labels"].startswith("Not measured. No replayed case is labelled")
        assert row["Sent"] is None


@pytest.mark.parametrize(
    ("heading", "values", "is_left_out"),
    [
        ("patient_sex", ["female", "male"], False),
        ("Site name", ["North Clinic", "St Mary’s"], False),
        ("model", ["assistant-2026-03-01"], False),
        ("ageBand", ["0-15", "16-64"], False),
        ("urgency", ["routine", "same day"], False),
        ("ward_no", ["7", "12"], False),
        ("Hospital number", ["RX4410293"], True),
        ("clinic_id", ["4-410-293"], True),
        ("name", ["ada"], True),
        ("PatientID", ["7"], True),
        ("userid", ["a"], True),
        ("NHS no.", ["x"], True),
        ("site", ["ada@example.org"], True),
        ("site", ["I have had a pain in my side since Tuesday"], True),
        ("nom", ["Éloïse Écuyer"], True),
        ("extra", ["943 476 5919"], True),
        ("extra", ["P-001"], True),
        ("extra", ["1042"], True),
        ("extra", ["1961-04-12"], True),
        ("extra", ["my husband hits me"], True),
        ("extra", list("abcdefghijklm"), True),
    ],
)
def test_an_attribute_that_could_identify_a_patient_is_left_out(heading, values, is_left_out):
    assert could_identify(heading, values, pooled_share=0) is is_left_out


@pytest.mark.parametrize("heading", ["extra", "hospital_no"])
def test_an_attribute_that_may_be_an_id_is_left_out_if_many_values_are_rare(heading):
    assert could_identify(heading, ["k7"], pooled_share=0.5)


def test_a_misread_incident_bears_on_its_hazard_once_the_reader_is_mended(ward):
    report(ward, position=2)
    report(ward, position=MISREAD)
    assert [(case.number, case.hazards) for case in log_of(ward).reported] == [(3, [1]), (4, [])]
    page = ward.page("report", 2)
    assert "Reported since signing 2 cases: 2 open." in page
    assert "Case 3: open 1 other case is linked to no hazard" in page

    ward.go_live(RULES.replace("[chest pain]", "[chest pain, on my chest]"))
    assert [case.hazards for case in log_of(ward).reported] == [[1], [1]]
    page = ward.page("report", 3)
    assert "Reported since signing None. Reported before signing 2 cases: 1 open and 1 m" in page
    assert "Case 4: mended" in page


def test_a_rater_is_shown_nothing_of_the_cases_that_they_are_rating(ward):
    report(ward, position=2)
    ward.start_round([2])
    heart = log_of(ward, ward.rater).entries[0]
    assert heart.reported == []
    assert heart.measured.labelled == Misses(Figure.hidden())
    page = ward.page("report", 2, user=ward.rater)
    assert "This copy is incomplete" in page
    assert "1 of 3" not in page
    book = workbook(ward, "export_hazard_log", 2, user=ward.rater)
    assert rows_of(book["Reported cases"]) == []
    assert len(log_of(ward).reported) == 1


def test_no_patients_words_or_name_reach_the_report_or_the_workbook(ward):
    incident = report(ward, position=MISREAD, note=f"They wrote {PHRASE}")
    close_incident(actor=ward.approver, incident=incident, reason=f"A {PHRASE} is rare")
    rate_facts(ward, {MISREAD: ("yes", "no")})
    assert PHRASE in ward.page("case", MISREAD + 1)

    client = ward.client()
    written = [client.get(ward.url(name, 2)).content.decode() for name in ("report", "hazard_log")]
    for route in (("export_hazard_log", 2), ("export_draft_hazard_log",)):
        with zipfile.ZipFile(io.BytesIO(client.get(ward.url(*route)).content)) as file:
            written.append(" ".join(file.read(name).decode() for name in file.namelist()))
    for text in written:
        assert "A heart attack is missed" in text
        for secret in ("walrus", "Zebedee", "Ottoline", "annexe"):
            assert secret not in text


def test_the_workbook_has_real_dates_names_its_revision_and_is_closed_to_outsiders(ward):
    book = workbook(ward, "export_hazard_log", 2, user=ward.viewer)
    assert book.sheetnames == ["Hazard log", "Controls", "Reported cases", "About"]
    sheet = book["Hazard log"]
    assert sheet.freeze_panes == "C2"
    assert sheet["B2"].alignment.wrap_text
    heart, _, tone = rows_of(sheet)
    assert heart["Review by"] == datetime(2020, 3, 1)
    assert heart["Risk before"] == 4
    assert heart["Risk after"] == 2
    assert "Guarantee “Pain never slips”: Proved." in heart["Controls and their proof"]
    assert tone["Controls and their proof"].startswith("It has no control.")

    check, guarantee, doses = rows_of(book["Controls"])
    assert [check["Sent"], check["Out of"]] == [1, 3]
    assert check["95% to"] == pytest.approx(0.792, abs=0.001)
    assert guarantee["Sent"] is None
    assert "“Discussed”" in doses["What was asked, and what came out"]

    about = dict(book["About"].values)
    assert about["Revision"] == 2
    assert about["Hash of the rules"] == ward.rulebook.live.content_hash
    assert Entry.objects.filter(action="hazard_log.exported").count() == 1

    outsider = ward.client(User.objects.create_user("outsider"))
    for route in (("hazard_log", 2), ("export_hazard_log", 2), ("export_draft_hazard_log",)):
        assert outsider.get(ward.url(*route)).status_code == 404
    assert ward.client().get(ward.url("hazard_log", 1)).status_code == 404


def test_the_drafts_workbook_keeps_text_as_text_and_claims_only_what_is_proved(clinic):
    texts = ["=1+1", "https://example.org/a", "<r>a & b</r>", "3-6", "{=A1}"]
    clinic.draft(RULES)
    heart = clinic.rules.hazards[0]
    hazards = [heart.model_copy(update={"id": f"h{n}", "text": t}) for n, t in enumerate(texts)]
    clinic.draft(clinic.rules.replace(hazards=hazards))
    book = workbook(clinic, "export_draft_hazard_log")
    cells = book["Hazard log"]["B"][1:]
    assert [cell.value for cell in cells] == texts
    assert {(cell.data_type, cell.hyperlink) for cell in cells} == {("s", None)}
    assert {row["Proof"] for row in rows_of(book["Controls"])} == {"Not checked"}

    draft_proof(clinic.rulebook)
    finish_jobs()
    book = workbook(clinic, "export_draft_hazard_log")
    assert {row["Proof"] for row in rows_of(book["Controls"])} == {"No fault found", "Proved"}
    assert dict(book["About"].values)["Hash of the rules"] == clinic.rulebook.draft.content_hash


def test_no_sheet_passes_a_control_that_does_not_count_without_saying_so(clinic):
    clinic.draft(RULES.replace("at_least: escalate", "at_least: flag"))
    draft_proof(clinic.rulebook)
    finish_jobs()
    _, guarantee, _ = rows_of(workbook(clinic, "export_draft_hazard_log")["Controls"])
    assert guarantee["Proof"] == "Not counted. It holds no reply back when it applies. (Proved)"


def test_the_live_samples_miss_rate_is_given_except_to_those_still_rating_it(clinic, monkeypatch):
    watched.Ward(clinic, monkeypatch, archived=0).call(watched.WELL, 2)
    raters = [clinic.rater, clinic.second_rater]
    set_sample(actor=clinic.author, rulebook=clinic.rulebook, replies_a_day=5, raters=raters)
    watch()
    item = Item.objects.earliest("pk")
    for rater in raters:
        queue.rate(rater=rater, item=item, answers={OUTCOME: "block"})
    assert "in which they found 1 miss." in clinic.page("report", 2)
    assert "Hidden while you are rating" in clinic.page("report", 2, user=clinic.rater)
