import gc
import os
from contextlib import nullcontext

import pytest
from django.conf import settings as django_settings
from hypothesis import HealthCheck, settings

from tests import services

# Seeded, so that a failure repeats. GUARDAPP_EXAMPLES=3000 makes a long hunt.
settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=int(os.environ.get("GUARDAPP_EXAMPLES", "60")),
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# With Django and torch loaded, each full collection walks millions of objects.
gc.set_threshold(20_000, 20, 50)

ON_POSTGRESQL = bool(os.environ.get("GUARDAPP_TEST_POSTGRESQL"))
collect_ignore = [] if ON_POSTGRESQL else ["postgresql"]


def pytest_itemcollected(item):
    """The `local` fixture is the larger of the two models that tests read with."""
    if "local" in item.fixturenames:
        item.add_marker(pytest.mark.slow)


@pytest.hookimpl(trylast=True)
def pytest_collection_modifyitems(items):
    """Tests that start servers go first, so that no process is left with a long one at the end."""
    items.sort(key=lambda item: item.path.parent.name not in ("installation", "operations"))


@pytest.fixture(scope="session")
def django_db_modify_db_settings():
    with (
        services.postgresql_server(
            django_settings.DATABASES["default"]["PORT"], services.WITHOUT_FSYNC
        )
        if ON_POSTGRESQL
        else nullcontext()
    ):
        yield
