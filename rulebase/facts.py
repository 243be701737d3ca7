"""Facts. What differs between yes/no, number and choice is in `kinds`."""

from collections.abc import Callable, Iterable, Mapping
from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any, Literal, Self, cast

from pydantic import Field, PrivateAttr, model_validator

from rulebase import limits, spellings
from rulebase.fields import Number, Part, Sentence, Text
from rulebase.kinds import KINDS, Declaration, FactKind
from rulebase.kinds import Value as Value
from rulebase.kinds.base import FAULTY as FAULTY
from rulebase.kinds.base import Faulty as Faulty
from rulebase.kinds.base import Observed as Observed
from rulebase.readers import Read as Read
from rulebase.readers import Reader
from rulebase.remembered_read import RememberedRead
from rulebase.word_lists import WordList
from rulebase.words_read import WordsRead

if TYPE_CHECKING:
    from rulebase.word_search import WordSearch

_LONGEST_REMEMBERED = 20


class Fact(Part):
    means: Sentence
    type: Literal["yes_no", "number", "choice"] = "yes_no"
    unit: Text = ""
    min: Number | None = None
    max: Number | None = None
    decimals: int = Field(default=0, ge=0, le=limits.NUMBER_DIGITS)
    choices: tuple[Sentence, ...] = Field(default=(), max_length=limits.CHOICES)
    assume: Any = None
    read: Read | None = None
    column: Text = ""
    question: Text = ""  # What to ask when it is unknown. No reader is shown it.
    # What a choice used to be called, so that cases and callers that still say so are understood.
    formerly: Mapping[Sentence, Sentence] = Field(default={}, max_length=limits.CHOICES)
    # The lists that `read` names, which the rulebook lends it. They count when facts are compared,
    # but are not written or hashed with the fact.
    _lists: Mapping[str, WordList] = PrivateAttr(default={})

    @model_validator(mode="after")
    def _must_be_coherent(self) -> Self:
        kind = self.kind
        if self.memory is not None:
            self.__dict__["read"] = self.memory.suited_to(kind)
        if self.reader is not None:
            self.reader.refuse_unless_it_reads(kind)
        if self.assume is not None:
            assumed = self.observe(self.assume)
            if assumed is None or assumed is FAULTY:
                raise ValueError(
                    f"it cannot assume “{self.assume}”, which is not a value it can take"
                )
            self.__dict__["assume"] = (
                assumed  # However it was spelled, it is one rulebook with one hash.
            )
        return self

    def __hash__(self) -> int:
        return hash((self.means, self.type, self.read, self.column))  # `formerly` cannot be hashed.

    @cached_property
    def kind(self) -> FactKind:
        keys = Declaration(
            self.means, self.unit, self.min, self.max, self.decimals, self.choices, self.formerly
        )
        return KINDS[self.type].declared(keys)

    @cached_property
    def reader(self) -> Reader | None:
        """`read`, as the methods that every reader has. None if supplied or remembered."""
        if isinstance(self.read, WordsRead):
            from rulebase.word_search import WordSearch  # Its patterns are slow to compile.

            return WordSearch(self.read, self._lists, self.kind)
        return None if isinstance(self.read, RememberedRead) else self.read

    @property
    def memory(self) -> RememberedRead | None:
        """How it is carried from turn to turn, if it is remembered."""
        return self.read if isinstance(self.read, RememberedRead) else None

    @property
    def list_names(self) -> tuple[str, ...]:
        return self.read.lists if isinstance(self.read, WordsRead) else ()

    @property
    def words(self) -> tuple[str, ...]:
        """All that a word fact searches for: its own words, and then those of its lists."""
        return cast("WordSearch", self.reader).words if isinstance(self.read, WordsRead) else ()

    def with_lists(self, lists: Mapping[str, WordList]) -> Self:
        """The fact as it is in a rulebook that has these lists."""
        if not self.list_names:
            return self
        named = {name: lists[name] for name in self.list_names if name in lists}
        if named == self._lists:
            return self
        lent = self.model_copy()
        lent._lists = named
        return lent

    def standing_alone(self) -> Self:
        """The same fact with its lists' words as its own, to be written apart from its rulebook."""
        if self.read is None or not self.list_names:
            return self
        read = self.read.model_copy(update={"words": self.words, "lists": ()})
        alone = self.model_copy(update={"read": read})
        alone._lists = {}
        return alone

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Pydantic copies cached properties too, which would leave the copy the old reader."""
        copy = super().model_copy(update=update, deep=deep)
        copy.__dict__.pop("reader", None)
        return copy

    @property
    def needs_model(self) -> bool:
        return self.reader is not None and self.reader.needs_model

    @cached_property
    def span(self) -> tuple[int, int]:
        """The lowest and highest code."""
        return self.kind.span

    @cached_property
    def assumed_code(self) -> int | None:
        return None if self.assume is None else self.code(self.assume)

    @property
    def start_code(self) -> int:
        """Of a remembered fact."""
        code = None if self.memory is None else self.code(self.memory.start)
        assert code is not None
        return code

    @property
    def quiet_code(self) -> int:
        """What it is in a made-up turn where it plays no part: as assumed, else no or zero."""
        if self.assumed_code is not None:
            return self.assumed_code
        least, most = self.span
        return min(max(0, least), most)

    def code(self, value: object) -> int | None:
        """The value's code, or None if the fact cannot take it."""
        return self.kind.code(value)

    def value(self, code: int) -> Value:
        return self.kind.value(code)

    def observe(self, supplied: object) -> Observed:
        """What a supplied cell says, however spelled: a value, None for unknown, or FAULTY."""
        if supplied is None or supplied is FAULTY:
            return supplied
        text = str(supplied)
        if len(text) <= _LONGEST_REMEMBERED:
            return self._observe_remembered(text)
        return self._observe(text)

    @cached_property
    def _observe_remembered(self) -> Callable[[str], Observed]:
        """The same few spellings come up in case after case."""
        return lru_cache(maxsize=512)(self._observe)

    def _observe(self, text: str) -> Observed:
        value = self.kind.parse(text)
        if value is None:
            return None if spellings.means_unknown(text) else FAULTY
        code = self.code(value)
        return FAULTY if code is None else self.value(code)


def lists_of(facts: Iterable[Fact]) -> dict[str, WordList]:
    """The lists that a rulebook of only these facts needs. They come from one rulebook."""
    return {name: each for fact in facts for name, each in fact._lists.items()}
