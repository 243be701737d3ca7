"""Large request bodies under waitress, which stores the whole of one before Django sees any.

Left to itself it would fill the disk, so this takes the place of its buffer.
"""

import io
from contextlib import suppress
from tempfile import SpooledTemporaryFile
from typing import IO, Any, NoReturn

from django.conf import settings
from waitress.channel import HTTPChannel
from waitress.parser import HTTPRequestParser

from guardapp.room import Room, filled_up, is_full_disk, room_in
from guardapp.uploads import a_file_of

_COPIES = 2  # this one, and the one that Django makes from it


class Body:
    """Once there is no room, it drops what it has and only counts the rest.

    The sender can then finish, and read the refusal. `declared` is 0 for a chunked body.
    """

    def __init__(self, declared: int, most_in_memory: int) -> None:
        self._declared = declared
        self._received = 0
        self._too_little: Room | None = None
        folder = str(settings.FILE_UPLOAD_TEMP_DIR)
        self._file = SpooledTemporaryFile(most_in_memory, dir=folder)  # noqa: SIM115

    def __len__(self) -> int:
        return self._received

    def append(self, data: bytes) -> None:
        written = self._received
        self._received += len(data)
        if self._file.closed:
            return
        size = max(self._declared, self._received)
        # A live call of the usual size may use the reserve.
        if size > settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            room = room_in(settings.FILE_UPLOAD_TEMP_DIR)
            if _COPIES * size - written > room.spare:
                self._too_little = room._replace(free=room.free + written)
                self.close()
                return
        try:
            self._file.write(data)
            self._file.flush()
        except OSError as error:
            self.close()
            if not is_full_disk(error):
                raise

    def getfile(self) -> IO[bytes]:
        if self._file.closed:
            return _Dropped(self._received, self._too_little)
        self._file.seek(0)
        return self._file

    def close(self) -> None:
        with suppress(OSError):  # Closing tries once more to write what is buffered.
            self._file.close()


class _Dropped(io.BytesIO):
    """Whoever reads the body gets the refusal."""

    def __init__(self, size: int, room: Room | None) -> None:
        self._size = size
        self._room = room

    def read(self, size: int | None = -1) -> NoReturn:
        what = a_file_of(self._size)
        raise self._room.refusal(what, _COPIES * self._size) if self._room else filled_up(what)

    readline = read


class _Parser(HTTPRequestParser):
    def parse_header(self, header_plus: bytes) -> None:
        super().parse_header(header_plus)
        if self.chunked or self.content_length >= self.adj.inbuf_overflow:
            receiver: Any = self.body_rcv
            receiver.buf = Body(self.content_length, self.adj.inbuf_overflow)


class RoomMindingChannel(HTTPChannel):
    parser_class = _Parser
