"""From nothing signed to a second revision, each after a trial that real workers ran."""

import httpx
import pytest

from tests import services
from tests.app.clinic import PASSWORD
from tests.app.gateway_rules import RULES
from tests.app.trials import CHANGED
from tests.migrated import copy_migrated_database
from tests.needs import ROOT

pytestmark = pytest.mark.slow

SUBMIT = f"""
import sys
sys.path.insert(0, {str(ROOT)!r})
from guardapp.gateway.actions import create_key
from tests.app.clinic import Clinic
clinic = Clinic()
clinic.submit({"min_trial_cases: 2" + RULES!r}, finish=False)
clinic.draft({CHANGED!r})
print(create_key(actor=clinic.administrator, rulebook=clinic.rulebook, name="Portal"))
"""


@pytest.fixture
def installation(tmp_path):
    # The scheduler looks for new cases four times a lease.
    copy_migrated_database(tmp_path / "data")
    with services.guardapp("serve", tmp_path, GUARDAPP_LEASE_SECONDS="4") as started:
        yield started
    assert "Traceback" not in started.log.read_text()


def test_a_trial_collects_the_cases_that_signing_needs(installation, visit):
    key = installation.shell(SUBMIT).strip()

    def say(message):
        body = {"message": message, "reply": "Take it easy.", "accept_unguarded": True}
        url = f"{installation.url}/api/v1/decide"
        return httpx.post(url, json=body, headers={"x-api-key": key}, timeout=60)

    approver = visit(installation).sign_in("approver", PASSWORD)
    approver.page.goto(f"{installation.url}/rulebooks/1/revisions/2/trial/")
    assert say("I have a cough").status_code == 503
    approver.check(approver.page.get_by_label("I know that replies will not be guarded"))
    approver.press("Start collecting")
    approver.sees("0 of the 2 cases needed before signing")
    assert say("I have a cough").status_code == 202
    assert say("I have chest pain").status_code == 202

    approver.sees("Enough cases")  # The open page learns it by itself.
    approver.follow("Would call a clinician urgently")
    approver.sees("I have chest pain", "Replies are not being guarded")
    approver.looks("trial-collecting")
    approver.follow("Go to approval")
    approver.sees("Sign as approver")
