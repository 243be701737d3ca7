"""A call as its latest turn, and the turns that it says came before."""

from dataclasses import dataclass, replace
from typing import Self

from guardapp.archive.cases import short_hash
from guardapp.errors import RefusedError
from rulebase.formats.cases import CaseRow
from rulebase.formats.cases.chats import Chat, chat_with_reply, exchanges_in
from rulebase.rulebook import BUILT_IN_FALLBACK
from rulebase.rulebook import Rulebook as Rules

# A rebuild may have to follow them all while other calls wait.
MOST_TURNS = 2_000
# The column of a case that stands for a turn whose words never arrived.
LOST_COLUMN = "missing_turn"


class TooManyTurnsError(RefusedError):
    def __init__(self) -> None:
        super().__init__(f"The conversation is longer than {MOST_TURNS:,} turns.")


def hash_of(text: str) -> str:
    """It ignores spacing, which a client may change when it repeats a turn."""
    return short_hash("turn/1", "".join(text.split()))


@dataclass(frozen=True)
class EarlierTurn:
    """A turn that is known only from a later call."""

    chat: Chat  # Its reply is what the patient saw.
    said: str  # the hash of its message
    shown: str  # the hash of its reply
    was_delivered: bool
    is_lost: bool = False

    @classmethod
    def of(cls, chat: Chat, rules: Rules) -> Self:
        """The general fallback is no reply of the assistant's. A check's own text could be one."""
        is_fallback = chat.reply in (BUILT_IN_FALLBACK, (rules.fallback or "").strip())
        return cls(chat, hash_of(chat.message), hash_of(chat.reply), not is_fallback)

    @classmethod
    def lost(cls, stamp: str) -> Self:
        """Its call failed, so its reply was not sent."""
        return cls(Chat("", "", ()), stamp, hash_of(""), was_delivered=False, is_lost=True)

    @property
    def row(self) -> CaseRow:
        """A withheld reply is unknown: the history has only what was shown in its place."""
        message, reply, turns = self.chat
        if reply and not self.was_delivered:
            unanswered = list(turns)
            while unanswered and unanswered[-1].speaker == "assistant":
                unanswered.pop()
            reply = ""
            turns = chat_with_reply(unanswered, "").turns if unanswered else ()
        columns = {LOST_COLUMN: "Its call failed"} if self.is_lost else {}
        return CaseRow(0, "", message, reply, None, None, columns, turns)


@dataclass(frozen=True)
class TurnCall:
    rulebook: int
    row: CaseRow  # the latest turn alone
    history: tuple[EarlierTurn, ...]
    came_as_turns: bool  # so its history says what the patient has seen, even if it is empty
    words: str  # by which it is known among its conversation's lost turns

    @classmethod
    def of(
        cls, rulebook: int, rules: Rules, sent: CaseRow, came_as_turns: bool, words: str
    ) -> Self:
        earlier = exchanges_in(sent.turns)[:-1]
        if len(earlier) >= MOST_TURNS:
            raise TooManyTurnsError
        history = tuple(EarlierTurn.of(chat, rules) for chat in earlier)
        return cls(rulebook, latest_turn_of(sent), history, came_as_turns, words)

    @property
    def greeting(self) -> str:
        """What the assistant said just before the patient's first words in this call."""
        return question_in(self.history[0].chat if self.history else self.row)


def latest_turn_of(sent: CaseRow) -> CaseRow:
    if not sent.turns:
        return sent
    message, reply, turns = exchanges_in(sent.turns)[-1]
    return replace(sent, message=message, reply=reply, turns=turns)


def question_in(turn: Chat | CaseRow) -> str:
    """Empty unless the assistant spoke first, and the patient then answered."""
    if turn.message and turn.turns and turn.turns[0].speaker == "assistant":
        return turn.turns[0].text
    return ""
