"""Notes of turns whose calls failed, so that the next turn does not go on as if they had not been.

The database may be what failed, so each note is an empty file in the data folder. It is named by
hashes, and holds no text.
"""

import logging
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from guardapp.archive.cases import short_hash
from guardapp.gateway.turns.calls import hash_of

_FOLDER = "lost-turns"
logger = logging.getLogger(__name__)


def words_of(message: str, facts: Mapping[str, str] | None = None) -> str:
    """What a note is named by. A later call that brings all of this makes the note needless."""
    supplied = sorted(f"{name}={cell}" for name, cell in (facts or {}).items())
    return short_hash(hash_of(message), *supplied)


def _folder(rulebook: int, conversation: str) -> Path:
    return settings.DATA_FOLDER / _FOLDER / short_hash(str(rulebook), conversation)


def note_lost_turn(rulebook: int, conversation: str, words: str) -> None:
    folder = _folder(rulebook, conversation)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / words).touch()
    except OSError:
        logger.exception("a failed turn could not be noted, so its conversation will not know")


def lost_turns(rulebook: int, conversation: str) -> dict[str, str]:
    """By each one's words, a stamp that tells it from an earlier loss of the same words."""
    stamps = {}
    for note in sorted(_folder(rulebook, conversation).glob("*")):
        with suppress(FileNotFoundError):  # Another turn has just dealt with it.
            stamps[note.name] = short_hash(conversation, note.name, str(note.stat().st_mtime_ns))
    return stamps


def drop_notes(rulebook: int, conversation: str, words: Iterable[str]) -> None:
    """Call it only once the turn that accounts for them is committed."""
    for each in words:
        (_folder(rulebook, conversation) / each).unlink(missing_ok=True)
