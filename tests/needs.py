"""What some tests need from the machine.

Without it they skip with a reason, except in CI, where they fail.
"""

import os
import shutil
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHARED_DATA = ROOT.parent / "shared" / "data"


def missing(reason):
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def shared_file(name):
    path = SHARED_DATA / name
    if not path.exists():
        missing(f"the public data set {name} is not in ../shared/data")
    return path


def chromium():
    """The headless shell takes less than half the processor time of the whole browser."""
    program = (
        os.environ.get("GUARDAPP_CHROMIUM")
        or shutil.which("chromium-headless-shell")
        or shutil.which("chromium")
        or shutil.which("chromium-browser")
    )
    if not program:
        missing("Chromium is not installed")
    return program
