import pytest

from guardapp.gateway.deciding import signed
from tests.app.clinic import Clinic


@pytest.fixture
def clinic(db):
    signed.cache_clear()  # Each test's database reuses the same ids.
    return Clinic()


@pytest.fixture
def live(clinic):
    """A clinic with five archived cases and a signed revision."""
    clinic.load()
    clinic.go_live()
    return clinic
