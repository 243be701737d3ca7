"""The ways in which a fact can be read from text. To add one, write its module and list it here."""

from typing import Annotated, Any, ClassVar, Protocol

from pydantic import Discriminator, Tag

from rulebase.kinds import FactKind
from rulebase.kinds.base import Observed
from rulebase.model_read import ModelRead
from rulebase.patterns import PatternRead, Span, Texts
from rulebase.remembered_read import RememberedRead
from rulebase.words_read import WordsRead


class Reader(Protocol):
    """What stands under a fact's `read`, ready to be used."""

    key: ClassVar[str]  # the key under `read` that tells it from the others
    # If so, `extraction` reads the fact, slowly, and no proof takes its word.
    needs_model: ClassVar[bool]

    @property
    def sources(self) -> tuple[str, ...]:
        """Which of "message" and "reply" it reads."""

    def refuse_unless_it_reads(self, kind: FactKind) -> None:
        """Raises ValueError, with the cause, for a kind of fact that it cannot answer."""

    def describe(self) -> str:
        """Completes "The fact is…"."""

    def is_mentioned_in(self, text: str) -> bool:
        """Whether a question names the fact, so that a short answer to it bears on the fact."""

    def search(self, texts: Texts) -> tuple[Observed, tuple[Span, ...]]:
        """What can be told with no model, and from which passages.

        Passages that come with no value left it in doubt. Raises TimeoutError if it takes too long.
        """


def _key_of(given: Any) -> str | None:
    if not isinstance(given, dict):
        return f"by-{given.key}" if isinstance(given, READS) else None
    if "start" in given or "updates" in given:
        return f"by-{RememberedRead.key}"
    if "lists" in given:  # With these, a word fact needs no words of its own.
        return f"by-{WordsRead.key}"
    return next((f"by-{reader.key}" for reader in READERS if reader.key in given), None)


READERS = (ModelRead, PatternRead, WordsRead)
READS = (*READERS, RememberedRead)  # A remembered fact has a `read`, but no reader of text.
Read = Annotated[
    Annotated[ModelRead, Tag("by-model")]
    | Annotated[PatternRead, Tag("by-pattern")]
    | Annotated[WordsRead, Tag("by-words")]
    | Annotated[RememberedRead, Tag("by-remembered")],
    Discriminator(
        _key_of,
        custom_error_type="reader",
        custom_error_message="needs either "
        + " or ".join(f"`{reader.key}`" for reader in READERS)
        + ", or `start` and `updates`",
    ),
]
