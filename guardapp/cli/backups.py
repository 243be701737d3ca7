"""`guardapp backup` and `restore`. The file `-` is standard output or input, for a container."""

import io
import os
import shutil
import sys
from argparse import Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import NamedTemporaryFile, TemporaryFile
from typing import IO, Any

from guardapp.backup.layout import Manifest
from guardapp.cli.opening import blaming
from guardapp.cli.stored import reaching_database, start_django
from guardapp.data_folder import SCRATCH, data_folder
from guardapp.room import NoRoomError, database_folder, megabytes, refusing_when_full, room_in
from rulebase.errors import InputError
from rulebase.limits import MEGABYTE

_STREAM = Path("-")


def backup(arguments: Namespace) -> None:
    start_django(arguments)
    from guardapp.backup.writing import write_backup

    with reaching_database(), blaming(arguments.file), _written_whole(arguments.file) as file:
        manifest = write_backup(file)
    print(
        f"Backed up {_contents(manifest)}. The backup holds patient text and secrets.",
        file=sys.stderr,
    )


def restore(arguments: Namespace) -> None:
    start_django(arguments)
    from guardapp.audit.actions import record
    from guardapp.backup.restoring import restore_backup

    with (
        reaching_database(),
        blaming(arguments.file),
        refusing_when_full("the restore"),
        _seekable(arguments.file) as file,
    ):
        manifest = restore_backup(file)
    record(None, "backup.restored")
    print(f"Restored {_contents(manifest)}. The audit log is whole.")


def _contents(manifest: Manifest) -> str:
    rows = sum(table.rows for table in manifest.tables.values())
    files = len(manifest.files)
    noun = "file" if files == 1 else "files"
    return f"{rows:,} rows and {files:,} {noun}"


class _BackupFile(io.FileIO):
    """On the installation's own disk it stops short of the reserve.

    How large it will be is not known until it is written.
    """

    def __init__(self, path: Path) -> None:
        super().__init__(path, "w")
        self._folder = path.parent
        own_disks = {folder.stat().st_dev for folder in (data_folder(), database_folder())}
        self._is_on_own_disk = path.stat().st_dev in own_disks

    def write(self, data: Any, /) -> int:
        if self._is_on_own_disk and len(data) > (room := room_in(self._folder)).spare:
            raise NoRoomError(
                "the backup",
                f"It was given up at {megabytes(self.tell())}, because the last "
                f"{megabytes(room.reserve)} of this disk is kept for recording live decisions.",
            )
        return super().write(data)


@contextmanager
def _written_whole(path: Path) -> Iterator[IO[bytes]]:
    """The file appears only once it is finished, and only its owner can read it."""
    if path == _STREAM:
        yield sys.stdout.buffer
        sys.stdout.buffer.flush()
        return
    if path.exists():
        raise InputError("it already exists; choose another name")
    if data_folder() in path.resolve().parents:
        raise InputError(
            "it is inside the data folder, which is being backed up; choose another place"
        )
    with NamedTemporaryFile(dir=path.parent, prefix=f".{path.name}.", delete=False) as file:
        try:
            with io.BufferedWriter(_BackupFile(Path(file.name)), MEGABYTE) as buffered:
                yield buffered
            os.fsync(file.fileno())
            os.replace(file.name, path)
        finally:
            Path(file.name).unlink(missing_ok=True)


@contextmanager
def _seekable(path: Path) -> Iterator[IO[bytes]]:
    with TemporaryFile(dir=data_folder() / SCRATCH) if path == _STREAM else path.open("rb") as file:
        if path == _STREAM:
            shutil.copyfileobj(sys.stdin.buffer, file)
        yield file
