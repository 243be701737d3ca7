"""Putting uploaded files on the disk: whole or not at all, and never into the reserve."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from django.conf import settings
from django.core.files.uploadedfile import TemporaryUploadedFile, UploadedFile
from django.core.files.uploadhandler import TemporaryFileUploadHandler

from guardapp.room import NoRoomError, megabytes, refusing_when_full, room_in
from rulebase.limits import MEGABYTE


def a_file_of(size: int) -> str:
    return f"a file of {megabytes(size)}"


def require_room_for_rest(folder: Path, what: str, needed: int, written: int) -> None:
    """Ask before each piece, since another upload may be taking the same room."""
    room = room_in(folder)
    if needed - written > room.spare:
        raise room._replace(free=room.free + written).refusal(what, needed)


class ScratchFileHandler(TemporaryFileUploadHandler):
    """Django's own leaves a file that it could not finish to the garbage collector."""

    def handle_raw_input(
        self,
        input_data: IO[bytes],
        META: dict[str, str],
        content_length: int,
        boundary: str,
        encoding: str | None = None,
    ) -> None:
        self._length = content_length
        self._written = 0

    def new_file(self, *arguments: Any, **keywords: Any) -> None:
        with self._giving_up_cleanly():
            super().new_file(*arguments, **keywords)

    def receive_data_chunk(self, raw_data: bytes, start: int) -> None:
        what = a_file_of(self._length)
        with self._giving_up_cleanly():
            require_room_for_rest(settings.FILE_UPLOAD_TEMP_DIR, what, self._length, self._written)
            super().receive_data_chunk(raw_data, start)
        self._written += len(raw_data)

    def file_complete(self, file_size: int) -> "UploadedFile[Any] | None":
        with self._giving_up_cleanly():
            return super().file_complete(file_size)

    @contextmanager
    def _giving_up_cleanly(self) -> Iterator[None]:
        try:
            with refusing_when_full(a_file_of(self._length)):
                yield
        except NoRoomError:
            with suppress(OSError):  # Closing tries once more to write what is buffered.
                self.upload_interrupted()
            # A browser shows no answer until it has sent everything.
            while self.request and self.request.read(MEGABYTE):
                pass
            raise


def save_file(file: IO[bytes], path: Path) -> None:
    """One that Django has already put on the disk is moved, and so needs no more room."""
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    try:
        with refusing_when_full(a_file_of(size)):
            if not _was_moved(file, path):
                _copy(file, path, size)
    except BaseException:
        path.unlink(missing_ok=True)
        raise


def _was_moved(file: IO[bytes], path: Path) -> bool:
    if not isinstance(file, TemporaryUploadedFile):
        return False
    try:
        os.rename(file.temporary_file_path(), path)
    except OSError:  # The two folders are on different disks.
        return False
    os.fsync(file.fileno())
    return True


def _copy(file: IO[bytes], path: Path, size: int) -> None:
    with path.open("wb") as copy:
        while piece := file.read(MEGABYTE):
            require_room_for_rest(path.parent, a_file_of(size), size, copy.tell())
            copy.write(piece)
        copy.flush()
        os.fsync(copy.fileno())  # A row that names it must not outlast it in a power cut.
