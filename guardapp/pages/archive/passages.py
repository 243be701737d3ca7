"""A case's text with the passages that its facts rest on."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from rulebase.formats.cases.chats import BETWEEN_TURNS, Turn, Turns, places_of_reply
from rulebase.patterns import Span, Texts

Pieces = list[tuple[str, bool]]
_LONGEST_WORD = 30
_CONTEXT = 45


class ShownTurn(NamedTuple):
    source: str  # "message", "reply", or "earlier" for the assistant's words that are neither
    pieces: Pieces


class InContext(NamedTuple):
    before: str
    found: str
    after: str


def in_context(texts: Texts, span: Span) -> InContext:
    """The passage, with a few whole words on each side."""
    text = texts.get(span.source) or ""
    before = text[: span.start]
    if len(before) > _CONTEXT:
        before = "…" + before[-_CONTEXT:].partition(" ")[2]
    after = text[span.end :]
    if len(after) > _CONTEXT:
        after = after[:_CONTEXT].rpartition(" ")[0] + "…"
    return InContext(before, text[span.start : span.end], after)


def highlighted(text: str, source: str, spans: Iterable[Span]) -> Pieces:
    """The text in pieces, each marked or not. Templates escape every piece."""
    pieces = []
    end = 0
    for span in sorted(
        (span for span in spans if span.source == source), key=lambda span: span.start
    ):
        if span.end > end:
            pieces += [
                (text[end : span.start], False),
                (text[max(span.start, end) : span.end], True),
            ]
            end = span.end
    return [piece for piece in (*pieces, (text[end:], False)) if piece[0]]


def highlighted_turns(
    turns: Sequence[Turn], has_reply: bool, spans: Sequence[Span]
) -> Iterator[ShownTurn]:
    """Moves each span into the turns that it covers.

    Spans come as offsets into the whole message or reply.
    """
    in_reply = places_of_reply(turns) if has_reply else range(0)
    starts = {"message": 0, "reply": 0, "earlier": 0}
    for place, (speaker, text) in enumerate(turns):
        source = "reply" if place in in_reply else "earlier"
        if speaker == "patient":
            source = "message"
        start = starts[source]
        end = starts[source] + len(text)
        within = [
            Span(source, max(span.start, start) - start, min(span.end, end) - start)
            for span in spans
            if span.source == source and span.start < end and span.end > start
        ]
        yield ShownTurn(source, highlighted(text, source, within))
        starts[source] = end + len(BETWEEN_TURNS)


def pieces_of(texts: Mapping[str, str], turns: Turns, spans: Sequence[Span]) -> dict[str, Any]:
    """The `message`, the `reply` and a chat's `turns`, with these passages marked."""
    pieces = {source: highlighted(text, source, spans) for source, text in texts.items()}
    return {**pieces, "turns": list(highlighted_turns(turns, bool(texts["reply"]), spans))}


def whole_words(texts: Texts, span: Span) -> str:
    """A pattern may match "0 mg" in "500 mg", which quoted alone would be another dose."""
    text = texts.get(span.source) or ""
    start = span.start
    end = span.end
    if not text[start:end]:
        return ""
    while start > max(0, span.start - _LONGEST_WORD) and not (
        text[start].isspace() or text[start - 1].isspace()
    ):
        start -= 1
    while (
        end < min(len(text), span.end + _LONGEST_WORD)
        and text[end - 1].isalnum()
        and text[end].isalnum()
    ):
        end += 1
    return text[start:end]
