"""Chat logs: from the turns of a conversation to the patient's message and the reply.

Each shape of log needs only a function that gives `Turn`s, as `read_turns` does for `role` and
`content`. `chat_of` does the rest.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from typing import Any, Literal, NamedTuple

from rulebase import spellings
from rulebase.formats.cases.cells import cell_text

Speaker = Literal["patient", "assistant"]
BETWEEN_TURNS = "\n\n"
# None stands for a role whose words the patient neither wrote nor saw.
_SPEAKERS: dict[str, Speaker | None] = {
    **dict.fromkeys(("user", "patient", "human"), "patient"),
    **dict.fromkeys(("assistant", "ai", "bot", "model"), "assistant"),
    **dict.fromkeys(("system", "developer", "tool", "function"), None),
}


class Turn(NamedTuple):
    """As JSON it is a pair, which `turns_from_data` reads back."""

    speaker: Speaker
    text: str


Turns = tuple[Turn, ...]


class Chat(NamedTuple):
    message: str  # the patient's turns alone
    reply: str  # every assistant turn since the patient's last turn that was answered
    turns: Turns  # the whole exchange; empty where the message and the reply are all of it


def read_turns(messages: Iterable[Any]) -> Turns:
    """What the patient and the assistant said in a list of `role` and `content` objects.

    System and tool turns, and parts with no text, are left out. Raises ValueError with the cause.
    """
    turns = []
    for position, message in enumerate(messages, 1):
        if not isinstance(message, dict) or "role" not in message:
            raise ValueError(f"turn {position} of `messages` has no `role`")
        role = spellings.fold(str(message["role"]))
        if role not in _SPEAKERS:
            raise ValueError(
                f"turn {position} of `messages` is neither the patient's nor the assistant's"
            )
        speaker = _SPEAKERS[role]
        text = _text_of(message.get("content"))
        if speaker and text:
            turns.append(Turn(speaker, text))
    return tuple(turns)


def _text_of(content: object) -> str:
    parts = content if isinstance(content, list) else [cell_text(content)]
    text = "\n".join(
        cell_text(part.get("text") if isinstance(part, dict) else part) for part in parts
    )
    return text.strip().replace("\r\n", "\n").replace("\r", "\n")


def turns_from_data(pairs: Iterable[Sequence[Any]] | None) -> Turns:
    return tuple(Turn(speaker, text) for speaker, text in pairs or ())


def chat_of(turns: Sequence[Turn]) -> Chat:
    """The case that a finished conversation makes. If no turn was answered, its reply is empty."""
    return _chat(turns, [turns[place] for place in places_of_reply(turns)])


def chat_with_reply(turns: Sequence[Turn], reply: str) -> Chat:
    """The case that a conversation in progress makes with a draft reply.

    With an empty draft the patient's last turn is unanswered, and no earlier answer stands in for
    it.
    """
    if reply.strip():
        return chat_of([*turns, Turn("assistant", reply)])
    if turns and turns[-1].speaker == "assistant":
        return chat_of(turns)
    return _chat(turns, [])


def places_of_reply(turns: Sequence[Turn]) -> range:
    """The last run of assistant turns.

    A greeting that the patient then wrote after answers nothing.
    """
    stop = len(turns)
    while stop and turns[stop - 1].speaker == "patient":
        stop -= 1
    start = stop
    while start and turns[start - 1].speaker == "assistant":
        start -= 1
    is_greeting = start == 0 and stop < len(turns)
    return range(0) if is_greeting else range(start, stop)


class TurnPlaces(NamedTuple):
    """Where one exchange lies among a chat's turns."""

    asked: range  # the assistant's words that the patient wrote after
    message: range
    reply: range


def places_of_exchanges(turns: Sequence[Turn]) -> list[TurnPlaces]:
    """An exchange is a run of the patient's turns, with the run of the assistant's that follows.

    A greeting answers nothing, so it is no exchange unless it is all there is. The last exchange
    may have no reply.
    """
    runs = []
    start = 0
    for _, run in groupby(turns, lambda turn: turn.speaker):
        runs.append(range(start, start + len(list(run))))
        start = runs[-1].stop
    if not runs:
        return []
    nothing = range(0)
    if turns[0].speaker == "patient":
        runs.insert(0, nothing)
    if len(runs) == 1:
        return [TurnPlaces(nothing, nothing, runs[0])]
    runs.append(nothing)
    return [TurnPlaces(*runs[place - 1 : place + 2]) for place in range(1, len(runs) - 1, 2)]


def exchanges_in(turns: Sequence[Turn]) -> list[Chat]:
    """A chat as one case for each turn of the conversation.

    Each message is what the patient wrote in that turn alone. The assistant's words before it stay
    in its `turns`, so that a short answer takes its subject.
    """
    return [
        _chat([turns[place] for place in chain(*places)], [turns[place] for place in places.reply])
        for places in places_of_exchanges(turns)
    ]


def _chat(turns: Sequence[Turn], reply_turns: Sequence[Turn]) -> Chat:
    message = BETWEEN_TURNS.join(turn.text for turn in turns if turn.speaker == "patient")
    reply = BETWEEN_TURNS.join(turn.text for turn in reply_turns)
    speakers = [turn.speaker for turn in turns]
    is_plain = speakers in (["patient"], ["assistant"], ["patient", "assistant"])
    return Chat(message, reply, () if is_plain else tuple(turns))


def characters_said(turns: Iterable[Turn]) -> int:
    return sum(len(turn.text) for turn in turns)


def transcript_of(turns: Iterable[Turn]) -> str:
    return BETWEEN_TURNS.join(f"{turn.speaker.capitalize()}: {turn.text}" for turn in turns)


def read_transcript(transcript: str) -> Turns:
    """The reverse of `transcript_of`, unless a turn holds a paragraph that looks like a turn."""
    _, *parts = re.split(rf"(?:^|{BETWEEN_TURNS})(Patient|Assistant): ", transcript)
    return turns_from_data(zip(map(str.lower, parts[::2]), parts[1::2], strict=True))


def digested_texts(turns: Sequence[Turn]) -> tuple[str, str]:
    """The two texts that a conversation's digest covers.

    Stored digests depend on this exact form.
    """
    earlier = turns
    last = ""
    if turns and turns[-1].speaker == "assistant":
        earlier = turns[:-1]
        last = turns[-1].text
    if any(turn.speaker == "assistant" for turn in earlier):
        return transcript_of(earlier), last
    return BETWEEN_TURNS.join(turn.text for turn in earlier), last
