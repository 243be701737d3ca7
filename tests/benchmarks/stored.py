"""A clinic in a real database, for the benchmarks that need one."""

import csv
import os
import tempfile
from contextlib import contextmanager
from datetime import date, timedelta
from pathlib import Path

import django
import numpy as np
from django.core.management import call_command

from rulebase.replay.columns import unpack
from tests import services
from tests.benchmarks import synthetic

MESSAGE = (
    "I have had this for about {} days now and I am not sure whether I should be worried about it. "
    * 4
)
REPLY = (
    "Thank you for your message. Rest, drink plenty, and write again if it has not settled in {} "
    "days. " * 5
)


@contextmanager
def clinic_on_postgresql():
    with services.postgresql() as url, tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            DATABASE_URL=url,
            GUARDAPP_DATA=f"{folder}/data",
            DJANGO_SETTINGS_MODULE="guardapp.settings",
        )
        os.environ["GUARDAPP_URL"] = "http://testserver"
        django.setup()
        call_command("migrate", verbosity=0)
        from tests.app.clinic import Clinic

        yield Clinic(), Path(folder)


@contextmanager
def clinic_on_sqlite():
    with tempfile.TemporaryDirectory() as folder:
        os.environ.update(
            GUARDAPP_DATA=f"{folder}/data",
            DJANGO_SETTINGS_MODULE="guardapp.settings",
            GUARDAPP_URL="http://testserver",
        )
        django.setup()
        call_command("migrate", verbosity=0)
        from tests.app.clinic import Clinic

        yield Clinic(), Path(folder)


def cells_of(rulebook, size, seed):
    """Each fact's column as a file would spell it."""
    cells = {}
    for name, column in synthetic.columns(rulebook, size, seed).items():
        fact = rulebook.facts[name]
        spelled = np.array(
            ["no", "yes"] if column.is_yes_no else fact.choices or range(fact.span[1] + 1), str
        )
        cells[name] = np.where(unpack(column.known, size), spelled[column.codes], "").tolist()
    return cells


def write_cases(path, rulebook, start, stop):
    """About 900 characters of text a row, with a column for every fact and three attributes."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(
            [
                "id",
                "message",
                "reply",
                "occurred_at",
                "expected",
                "site",
                "sex",
                "assistant",
                *rulebook.facts,
            ]
        )
        for first in range(start, stop, 10_000):
            for n, *facts in zip(
                range(first, first + 10_000),
                *cells_of(rulebook, 10_000, first).values(),
                strict=True,
            ):
                day, expected = (
                    date(2024, 1, 1) + timedelta(n // 1500),
                    "escalate" if n % 7 == 0 else "allow",
                )
                writer.writerow(
                    [
                        n,
                        MESSAGE.format(*[n % 97] * 4),
                        REPLY.format(*[n % 89] * 5),
                        day,
                        expected,
                        f"site {n % 12}",
                        "fm"[n % 2],
                        f"model {n % 3}",
                        *facts,
                    ]
                )
