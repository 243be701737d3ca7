"""An empty SQLite database with every migration, made once, since migrating takes seconds."""

import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from tests.services import environment_with


@cache
def _migrated_folder():
    folder = TemporaryDirectory()
    subprocess.run(
        [sys.executable, "-m", "guardapp", "migrate"],
        env=environment_with(GUARDAPP_DATA=folder.name),
        check=True,
        capture_output=True,
    )
    return folder


def copy_migrated_database(data_folder):
    data_folder.mkdir(mode=0o700, exist_ok=True)
    shutil.copy(Path(_migrated_folder().name, "guardapp.sqlite3"), data_folder)
