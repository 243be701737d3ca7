import pytest
from playwright.sync_api import expect, sync_playwright

from tests import services
from tests.installation.people import Person
from tests.migrated import copy_migrated_database
from tests.needs import chromium

expect.set_options(timeout=45_000)


@pytest.fixture
def visit():
    program = chromium()
    errors = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=program, args=["--disable-background-networking"]
        )
        yield lambda installation, kind=Person: kind(browser, installation.url, errors)
        browser.close()
    assert errors == []


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    folder = tmp_path_factory.mktemp("demo")
    copy_migrated_database(folder / "data")
    with services.guardapp("demo", folder) as installation:
        yield installation
    assert "Traceback" not in installation.log.read_text()
    assert 'File "' not in installation.log.read_text()
