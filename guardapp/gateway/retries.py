"""Knowing a call again when it is retried."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.utils import timezone

from guardapp.archive.cases import keys_of, short_hash
from guardapp.errors import RefusedError
from guardapp.gateway.turns.by_id import latest_turn
from rulebase.formats.cases import CaseRow

# With no id to go by, the same exchange within this time is taken to be a retry.
RETRY_WINDOW = timedelta(minutes=5)


@dataclass(frozen=True)
class Request:
    identity: str  # as its case's
    digest: str  # of all that was sent
    key: str  # the same for a call and its retries
    is_named: bool  # whether the caller gave it an id or a key
    # For an unnamed turn of a conversation, the position of the latest turn when it arrived.
    arrived_after: int | None = None

    def repeats(self, position: int | None, made_at: datetime) -> bool:
        """Whether it is a retry of an earlier call with its key. `position` is that one's, if any.

        A patient may say the same thing again, so an unnamed turn can repeat only the latest.
        """
        if self.is_named:
            return True
        if position is not None and position < (self.arrived_after or 0):
            return False
        return timezone.now() - made_at < RETRY_WINDOW

    def require_same_content(self, digest: str) -> None:
        if digest != self.digest:
            raise RefusedError("This id was already used for a different exchange.")


def request_of(rulebook: int, row: CaseRow, call: str = "", revision: int | None = None) -> Request:
    """`call` tells apart calls with no id. `revision` is the one that will decide it, if any."""
    identity, digest = keys_of(rulebook, row)
    is_named = bool(row.id or call)
    arrived_after = None
    if row.conversation:
        # `keys_of` leaves the conversation out if any cell happens to hold the same text.
        digest = short_hash(digest, row.conversation)
        identity = identity if row.id else short_hash(identity, row.conversation)
        arrived_after = None if is_named else latest_turn(rulebook, row.conversation)
    elif not is_named and revision is not None:
        # Content alone may be another patient's, who must not get an answer from before a rollback.
        call = f"revision {revision}"
    return Request(identity, digest, short_hash(identity, call), is_named, arrived_after)
