"""Judging a LiteLLM call's replies, which are read before the archive's lock is taken."""

from guardapp.gateway.conversations import archive_session, archive_turns_before, row_of
from guardapp.gateway.deciding import Judged, Signed, judge
from guardapp.gateway.models import Conversation
from guardapp.gateway.pairing import Pairing
from guardapp.gateway.turns.calls import TurnCall, latest_turn_of
from guardapp.gateway.turns.judging import TurnInFlight
from guardapp.gateway.turns.lost import drop_notes, words_of


class WholeChatJudge:
    """Under rules that remember nothing, the message is all that the patient has written."""

    def __init__(self, under: Signed) -> None:
        self._under = under
        self._judged: dict[tuple[Conversation, str], Judged] = {}

    def make_way_for(self, own: Conversation) -> None:
        """A session's turns are archived in order, since later rules may remember."""
        if own.session:
            archive_session(own.rulebook_id, own.session, own)

    def read(self, conversation: Conversation, reply: str) -> None:
        self.judged(conversation, reply)

    def has_passed(self, pairing: Pairing, texts: list[str]) -> bool:
        return False

    def judged(self, conversation: Conversation, reply: str) -> Judged:
        if (conversation, reply) not in self._judged:
            self._judged[conversation, reply] = judge(self._under, row_of(conversation, reply))
        return self._judged[conversation, reply]

    def finish(self, own: Conversation) -> None:
        if own.session:
            drop_notes(own.rulebook_id, own.session, [_words_of(own)])


class TurnJudge:
    """Under rules that remember, it is the latest turn, and the earlier ones give its memory."""

    def __init__(self, under: Signed) -> None:
        self._under = under
        self._turns: dict[tuple[Conversation, str], TurnInFlight] = {}

    def make_way_for(self, own: Conversation) -> None:
        archive_turns_before(self._call(own, ""), own)

    def read(self, conversation: Conversation, reply: str) -> None:
        if (conversation, reply) not in self._turns:
            call = self._call(conversation, reply)
            turn = TurnInFlight(self._under, call, conversation.last_position)
            self._turns[conversation, reply] = turn

    def has_passed(self, pairing: Pairing, texts: list[str]) -> bool:
        """A stream ends by repeating itself, which must not be judged with later turns' memory."""
        own = pairing.own
        return own.texts == texts and not own.was_withheld and not pairing.rivals

    def judged(self, conversation: Conversation, reply: str) -> Judged:
        """The caller holds the archive's lock."""
        self.read(conversation, reply)
        return self._turns[conversation, reply].judge(conversation.last_position)

    def finish(self, own: Conversation) -> None:
        """Once the decisions are committed."""
        for (conversation, _), turn in self._turns.items():
            if conversation == own:
                turn.drop_notes()

    def _call(self, conversation: Conversation, reply: str) -> TurnCall:
        return TurnCall.of(
            conversation.rulebook_id,
            self._under.evaluator.rulebook,
            row_of(conversation, reply),
            came_as_turns=True,
            words=_words_of(conversation),
        )


def _words_of(conversation: Conversation) -> str:
    return words_of(latest_turn_of(row_of(conversation, "")).message)


def judge_for(under: Signed) -> WholeChatJudge | TurnJudge:
    return TurnJudge(under) if under.evaluator.rulebook.remembered else WholeChatJudge(under)
