import pytest

from extraction.facts import ReaderSettings, ReaderUnavailable, reader_for
from tests.extraction.parts import BASE_MODEL, SMALL_MODEL, yes_no
from tests.needs import missing


def _warmed(model):
    settings = ReaderSettings(model=model)
    try:
        reader_for(yes_no(), settings).warm()
    except ReaderUnavailable as error:
        missing(str(error))
    return settings


@pytest.fixture(scope="session")
def local():
    return _warmed(BASE_MODEL)


@pytest.fixture(scope="session")
def small():
    return _warmed(SMALL_MODEL)
