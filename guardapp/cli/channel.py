"""A connection under waitress."""

from typing import Any

from guardapp.accepting import let_another_process_accept
from guardapp.cli.request_bodies import RoomMindingChannel


class Channel(RoomMindingChannel):
    def handle_write(self) -> None:
        """Waits for a thread that is sending, which never blocks while it holds this lock.

        Waitress would instead poll every connection again and again until that thread was done.
        """
        with self.outbuf_lock:
            super().handle_write()


class ChannelOfSharedSocket(Channel):
    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        let_another_process_accept()
