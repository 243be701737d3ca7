import os
import re
import shutil
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from tests import services
from tests.needs import missing

expect.set_options(timeout=45_000)


class Person:
    """One browser window. Script errors and content-security violations fail the test."""

    def __init__(self, browser, url, errors):
        self.url, self.page = url, browser.new_context(viewport={"width": 1280, "height": 800}).new_page()
        self.page.on("pageerror", lambda error: errors.append(str(error)))
        self.page.on("console", lambda message: "Content Security" in message.text and errors.append(message.text))

    def sign_in(self, username, password):
        self.page.goto(self.url)
        self.fill("Username", username)
        self.fill("Password", password)
        self.press("Sign in")
        return self

    def fill(self, label, text):
        self.page.get_by_label(re.compile(f"^{re.escape(label)}:?$")).fill(text)

    def tick(self, label):
        self.page.get_by_label(label, exact=True).check()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def follow(self, name):
        self.page.get_by_role("link", name=name, exact=True).first.click()

    def sees(self, *texts):
        for text in texts:
            expect(self.page.locator("main")).to_contain_text(text)

    def looks(self, name):
        """Runs axe. With GUARDAPP_SCREENSHOTS naming a folder, also saves the page there."""
        self.page.wait_for_load_state()
        violations = Axe().run(self.page).response["violations"]
        assert [(name, each["id"], each["nodes"][0]["html"]) for each in violations] == []
        if folder := os.environ.get("GUARDAPP_SCREENSHOTS"):
            self.page.screenshot(path=Path(folder, f"{name}.png"), full_page=True, caret="initial")


@pytest.fixture
def visit():
    program = os.environ.get("GUARDAPP_CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")
    if not program:
        missing("Chromium is not installed")
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-background-networking"])
        yield lambda installation: Person(browser, installation.url, errors)
        browser.close()
    assert errors == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    with services.guardapp("demo", tmp_path_factory.mktemp("demo")) as installation:
        yield installation
    assert "Traceback" not in installation.log.read_text()
    assert 'File "' not in installation.log.read_text()
