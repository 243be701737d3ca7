import pytest


@pytest.fixture(scope="module")
def own_databases(django_db_blocker):
    """These tests use the databases of the sites that they start, and not pytest-django's."""
    with django_db_blocker.unblock():
        yield
