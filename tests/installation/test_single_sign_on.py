"""From an invitation to a signed revision, in a browser, against oidc-provider-mock."""

import re
import signal
import subprocess
import sys

import pytest
from playwright.sync_api import expect

from tests import services
from tests.app.clinic import PASSWORD
from tests.migrated import copy_migrated_database
from tests.needs import ROOT, missing

pytestmark = pytest.mark.slow

# It has an environment of its own, as it needs an older Authlib than Guardapp does.
PROVIDER = ROOT / ".venv" / "oidc-provider" / "bin" / "oidc-provider-mock"
REVIEW = "/rulebooks/1/revisions/2/"
READY_TO_SIGN = """
from guardapp.accounts.actions import invite
from guardapp.authoring.actions import set_roles
from tests.app.clinic import SOUND, Clinic

clinic = Clinic()
clinic.accept_all(clinic.submit(SOUND))
consultant = invite(
    actor=clinic.administrator, username="consultant", name="Ward consultant", without_password=True
)
set_roles(actor=clinic.author, rulebook=clinic.rulebook, user=consultant, roles=["approver"])
"""


@pytest.fixture
def provider(tmp_path):
    if not PROVIDER.exists():
        missing("oidc-provider-mock is not installed; run `make oidc-provider`")
    port = services.free_port()
    command = [PROVIDER, "--port", str(port), "--require-nonce", "true"]
    # To a browser, localhost is another site than 127.0.0.1, as a real provider would be.
    url = f"http://localhost:{port}"
    with services.Server(command, tmp_path / "provider.log", "running on", url) as server:
        yield server


@pytest.fixture
def installation(provider, tmp_path):
    """Only the web server, since nothing here needs a worker."""
    port = services.free_port()
    url = f"http://127.0.0.1:{port}"
    environment = services.environment_with(
        GUARDAPP_DATA=str(tmp_path / "data"),
        GUARDAPP_URL=url,
        GUARDAPP_LOG_LEVEL="info",
        GUARDAPP_OIDC_ISSUER=provider.url,
        GUARDAPP_OIDC_CLIENT_ID="guardapp",
        GUARDAPP_OIDC_CLIENT_SECRET="any secret",
        GUARDAPP_OIDC_NAME="Ward ID",
        WEB_CONCURRENCY="1",
    )
    copy_migrated_database(tmp_path / "data")
    shell = [sys.executable, ROOT / "manage.py", "shell", "--no-imports", "-c", READY_TO_SIGN]
    subprocess.run(shell, env=environment, cwd=ROOT, check=True)
    gunicorn = [sys.executable, "-m", "gunicorn", "--config", "python:guardapp.gunicorn"]
    command = [*gunicorn, "--bind", f"127.0.0.1:{port}"]
    options = {"url": url, "crash": signal.SIGINT, "env": environment}
    with services.Server(command, tmp_path / "web.log", **options) as server:
        services.wait_for(lambda: services.is_listening(port), "the web server")
        yield server


def authorize(person, name):
    person.page.get_by_placeholder("sub").fill(f"{name}@example.org")
    person.press("Authorize")


def visitor(visit, installation):
    person = visit(installation)
    # The mock's page links to a stylesheet on the internet.
    person.page.route(re.compile("^https://"), lambda route: route.abort())
    return person


def test_an_approver_with_no_password_signs_in_and_signs(installation, provider, visit):
    administrator = visitor(visit, installation).sign_in("administrator", PASSWORD)
    administrator.follow("Accounts")
    administrator.press("Invite again")
    consultant = visitor(visit, installation)
    consultant.page.goto(administrator.page.locator("#invitation").inner_text())
    consultant.looks("sign-on-invitation")
    consultant.press("Sign in with Ward ID")
    authorize(consultant, "consultant")
    consultant.sees("Your account is linked to consultant@example.org")

    # Signed out in another tab, she gets her typing back after a trip to the provider.
    consultant.page.goto(installation.url + REVIEW)
    consultant.page.locator("textarea[name=comment]").fill("Read with the pharmacist")
    consultant.page.context.clear_cookies(name="sessionid")
    consultant.page.locator("form:has(textarea[name=comment]) button").click()
    consultant.looks("sign-on-sign-in")
    consultant.follow("Sign in with Ward ID")
    authorize(consultant, "consultant")
    expect(consultant.page.locator("textarea[name=comment]")).to_have_value(
        "Read with the pharmacist"
    )

    consultant.press("Sign as Ward consultant")
    consultant.press("Deny")
    consultant.sees("Signing in was cancelled or refused")
    consultant.follow("Back to Guardapp")
    consultant.press("Sign as Ward consultant")
    authorize(consultant, "a.colleague")
    consultant.sees("That did not sign the revision", "not the person linked")
    consultant.looks("sign-on-failed")
    consultant.follow("Back to the revision")
    consultant.page.get_by_role("button", name="Sign as Ward consultant").dblclick()
    consultant.page.wait_for_url(re.compile("prompt=login"))
    authorize(consultant, "consultant")
    consultant.sees("Signed. Revision 2 is now live.")
    consultant.page.go_back()
    authorize(consultant, "consultant")
    consultant.sees("already been used")

    administrator.follow("Accounts")
    administrator.looks("sign-on-accounts")
    administrator.follow("Linked")
    administrator.looks("sign-on-link")
    administrator.press("Undo the link")
    administrator.sees("is undone", "Cannot sign in")

    provider.crash()
    consultant.page.goto(installation.url)
    consultant.follow("Sign in with Ward ID")
    consultant.sees("The sign-in service did not answer")
    log = installation.log.read_text()
    assert "/sign-on/callback/" in log
    assert not re.search("code=|state=|eyJ|Traceback", log)
