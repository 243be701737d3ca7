"""Room on the disk.

Whatever is large stops short of a reserve, so that the gateway can go on recording its decisions.
"""

import errno
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.db import connection

from guardapp.errors import RefusedError
from rulebase.limits import MEGABYTE

NO_ROOM = "There is not enough disk space"
_LEAST_RESERVE = 10 * MEGABYTE
_MOST_RESERVE = 256 * MEGABYTE
_FULL_FOR_FILES = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FULL_FOR_POSTGRESQL = "53100"


class NoRoomError(RefusedError):
    def __init__(self, what: str, figures: str) -> None:
        super().__init__(
            f"{NO_ROOM} for {what}. {figures} "
            "Ask whoever runs the server to make room, and then try again."
        )


class Room(NamedTuple):
    free: int
    reserve: int

    @property
    def spare(self) -> int:
        return self.free - self.reserve

    def refusal(self, what: str, needed: int) -> NoRoomError:
        return NoRoomError(
            what,
            f"It needs {megabytes(needed)}, and {megabytes(self.free)} is free. "
            f"The last {megabytes(self.reserve)} is kept for recording live decisions.",
        )


def megabytes(size: int) -> str:
    if 0 < size < MEGABYTE:
        return "under 1 MB"
    return f"{size / MEGABYTE:,.0f} MB"


def room_in(folder: Path) -> Room:
    """The reserve is a twentieth of the disk, within bounds."""
    usage = shutil.disk_usage(folder)
    return Room(usage.free, min(max(usage.total // 20, _LEAST_RESERVE), _MOST_RESERVE))


def database_folder() -> Path:
    """PostgreSQL's disk cannot be seen from here. On one host it is usually the data folder's."""
    if connection.vendor == "sqlite" and not connection.is_in_memory_db():  # type: ignore[attr-defined]
        return Path(connection.settings_dict["NAME"]).parent
    return Path(settings.DATA_FOLDER)


def require_room(folder: Path, needed: int, what: str) -> None:
    room = room_in(folder)
    if needed > room.spare:
        raise room.refusal(what, needed)


def is_full_disk(error: BaseException) -> bool:
    """Whether a file or either database could not grow."""
    if isinstance(error, OSError):
        return error.errno in _FULL_FOR_FILES
    from_driver = error.__cause__
    if isinstance(from_driver, sqlite3.Error):
        return getattr(from_driver, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
    return getattr(from_driver, "sqlstate", None) == _FULL_FOR_POSTGRESQL


def filled_up(what: str) -> NoRoomError:
    return NoRoomError(what, "The disk became full.")


@contextmanager
def refusing_when_full(what: str) -> Iterator[None]:
    """For what no look beforehand can see: a quota, another program, or PostgreSQL's own disk."""
    try:
        yield
    except Exception as error:
        if is_full_disk(error):
            raise filled_up(what) from None
        raise
