"""No page makes more queries as revisions, rounds, reports, people and rulebooks accumulate."""

from guardapp.authoring.actions import set_roles
from guardapp.authoring.models import Role, State
from guardapp.reporting.actions import report_case
from guardapp.review.actions import roll_back
from tests.app.clinic import SOUND
from tests.app.notifications import receiver, subscribe  # noqa: F401
from tests.app.test_gateway import CHILD, Caller
from tests.app.visiting import addresses, open_page, statements, visitor_to
from tests.app.year import Clock, Year

# ruff: noqa: F811

METRICS_TOKEN = "a token that is long enough to be accepted"
# To save time. These are forms, or repeat other pages' work. The year's benchmark opens them.
LEFT_OUT = (
    "api_docs openapi-json sign_in change_password reset_password own_email chat_endpoint ready "
    "new_rulebook check_table download_check_table promises assumptions edit try files "
    "export_draft threshold errors draft_errors replay_errors findings finding_group questions "
    "correct_import import_round edit_round new_webhook export_draft_hazard_log export_hazard_log "
    "hazard_log bundle facts unknowns hazards changes check_counts findings_panel import bad_rows "
    "new_methods revision_rules revision_findings export_revision replay compare trial_progress "
    "live_sample webhook delivery report_case similar_cases"
)


def statements_by_page(year, visitor):
    pages = addresses(year, year.leave_work_in_hand())
    clinic = year.clinic
    client = clinic.client(visitor)
    client.defaults["HTTP_AUTHORIZATION"] = f"Bearer {METRICS_TOKEN}"
    left_out = LEFT_OUT.split()
    visits = {name: (client, address) for name, address in pages.items() if name not in left_out}
    visits["a rater's home"] = (clinic.client(clinic.rater), pages["home"])
    found = {}
    for name, visit in visits.items():
        with statements() as counts:
            if open_page(*visit):
                found[name] = counts
    return found


def add_a_busy_rulebook(clinic, visitor):
    """It has one of each thing that the home page lists."""
    other = clinic.another()
    for user, roles in [(visitor, Role.values), (clinic.rater, [Role.RATER])]:
        set_roles(actor=clinic.author, rulebook=other.rulebook, user=user, roles=roles)
    other.load()
    other.go_live()
    Caller(other).decide(CHILD)
    report_case(actor=other.author, case=other.rulebook.cases.get(position=3), right="block")
    other.start_round([0], raters=[visitor, clinic.rater])
    other.submit(SOUND.replace("age < 12", "age < 13"))
    return other


def test_no_page_repeats_a_query_more_often_in_a_larger_clinic(
    clinic, receiver, settings, monkeypatch
):
    settings.METRICS_TOKEN = METRICS_TOKEN
    settings.EMAIL_HOST = "127.0.0.1"  # Tests keep their mail in memory.
    clock = Clock(monkeypatch, days_ago=10)
    year = Year(clinic, clock, receiver, calls_a_spell=4, steps_a_spell=1, days_a_step=1)
    visitor = visitor_to(clinic)
    year.live_a_spell()
    year.call("My son is hot", "Give him 120 mg.", age=6)  # So that the queue has a past.
    for _ in range(2):
        year.live_a_spell()
    smaller = statements_by_page(year, visitor)

    for _ in range(2):
        year.live_a_spell()
    earlier = clinic.rulebook.revisions.filter(state=State.SUPERSEDED).latest("number")
    roll_back(actor=clinic.approver, revision=earlier, reason="Too many flags again.")
    clinic.person("nurse", Role.RESPONDER)
    subscribe(clinic, receiver, name="Another pager", address=f"{receiver.url}/2")
    other = add_a_busy_rulebook(clinic, visitor)
    year.do_chores()
    larger = statements_by_page(year, visitor)

    assert {"home", "rulebook", "history", "revision", "report", "metrics"} <= set(smaller)
    grown = [
        f"{name}, from {smaller[name][sql]} to {times} times: {sql.partition(' FROM ')[2]}"
        for name, counts in larger.items()
        for sql, times in counts.items()
        if times > max(1, smaller[name][sql])
    ]
    assert not grown, "\n".join(grown)
    home = clinic.client(visitor).get("/").context["tasks"]
    assert [task.says for rulebook, task in home if rulebook.pk == other.pk] == [
        "Look at 1 live reply",
        "Review revision 3",
        "Look into 1 reported case",
        "Rate 1 case in “A round”",
    ]
