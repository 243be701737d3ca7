"""Pattern readers: their settings, and running one with a time limit."""

import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from itertools import islice
from typing import Any, ClassVar, Literal, Self

import regex
from pydantic import ConfigDict, Field, model_validator

from rulebase import limits
from rulebase.english import listed
from rulebase.fields import Number, Part, Text
from rulebase.kinds import FactKind
from rulebase.phrases import phrases_of

Source = Literal["message", "reply", "both"]
Texts = Mapping[str, str | None]
Flag = Literal["DOTALL", "MULTILINE", "VERBOSE", "ASCII"]

SOURCES = {
    "message": "the patient’s message",
    "reply": "the reply",
    "both": "the message and the reply",
}
_MOST_SPANS = 20
# Pasted text is full of them, and they would hide "chest pain" from its pattern.
_UNSEEN_SPACES = "\u00a0\u202f"
_REPEAT_TOKEN = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(\d+)[\d,]*\}|.", re.DOTALL)
_QUICK_SECONDS = 0.005

# Entered around a slow search. It gives the most seconds that it may take, or raises TimeoutError.
Allowance = Callable[["PatternRead"], AbstractContextManager[float]]
_allowance: ContextVar[Allowance | None] = ContextVar("allowance", default=None)


@contextmanager
def slow_searches_within(allowance: Allowance) -> Iterator[None]:
    """For a server, which must not let a runaway hold its threads. Quick searches are unchanged."""
    token = _allowance.set(allowance)
    try:
        yield
    finally:
        _allowance.reset(token)


@dataclass(frozen=True)
class Span:
    """Where a pattern matched. It holds offsets alone, so that it can outlive the text."""

    source: str
    start: int
    end: int


def sources_of(source: Source) -> tuple[str, ...]:
    return ("message", "reply") if source == "both" else (source,)


class PatternRead(Part):
    model_config = ConfigDict(validate_by_name=True, serialize_by_alias=True)

    key: ClassVar[str] = "pattern"
    needs_model: ClassVar[bool] = False

    pattern: Text = Field(min_length=1, max_length=limits.PATTERN_CHARACTERS)
    source: Source = Field(default="reply", alias="in")
    match_case: bool = False
    flags: tuple[Flag, ...] = ()
    timeout_seconds: Number = Field(default=Decimal(1), gt=0, le=limits.PATTERN_SECONDS)

    @model_validator(mode="after")
    def _must_compile(self) -> Self:
        if _unrolled_size(self.pattern) > limits.PATTERN_REPEATS:
            raise ValueError(f"the pattern asks for more than {limits.PATTERN_REPEATS:,} repeats")
        try:
            _ = self.compiled
        except (regex.error, RecursionError, OverflowError, KeyError) as error:
            raise ValueError(f"the pattern cannot be used: {error}") from None
        return self

    @cached_property
    def compiled(self) -> Any:
        flags = 0 if self.match_case else int(regex.IGNORECASE)
        for flag in self.flags:
            flags |= getattr(regex, flag)
        return regex.compile(self.pattern, flags)

    @property
    def sources(self) -> tuple[str, ...]:
        return sources_of(self.source)

    @property
    def phrases(self) -> list[str] | None:
        """The list of words from which the pattern was made, if it was."""
        return None if self.flags else phrases_of(self.pattern)

    def refuse_unless_it_reads(self, kind: FactKind) -> None:
        if not kind.is_boolean:
            raise ValueError("a pattern can only read a yes/no fact")

    def describe(self) -> str:
        sought = f"the pattern “{self.pattern}”"
        if self.phrases:
            sought = listed((f"“{phrase}”" for phrase in self.phrases), "or")
        return f"found by searching {SOURCES[self.source]} for {sought}"

    def is_mentioned_in(self, text: str) -> bool:
        return self.search({"message": text})[0] is True

    def search(self, texts: Texts, most: int = _MOST_SPANS) -> tuple[bool | None, tuple[Span, ...]]:
        """Whether and where it matches; None if absent text might have matched.

        A runaway raises TimeoutError.
        """
        spans: list[Span] = []
        absent = False
        for source in self.sources:
            text = texts.get(source)
            if not text:
                absent = True
                continue
            for space in _UNSEEN_SPACES:
                text = text if space in self.pattern else text.replace(space, " ")
            try:
                for match in self._matches(text, most - len(spans)):
                    spans.append(Span(source, *match.span()))
            except TimeoutError:
                if not spans:  # One match settles the fact, however long the next would take.
                    raise
        if spans:
            return True, tuple(spans)
        return (None if absent else False), ()

    def _matches(self, text: str, most: int) -> Iterator[Any]:
        limit = float(self.timeout_seconds)
        allowance = _allowance.get()
        if allowance:
            with suppress(TimeoutError):
                # `regex` times the whole process, so other threads are kept out meanwhile.
                seconds = min(limit, _QUICK_SECONDS)
                matches = self.compiled.finditer(text, timeout=seconds, concurrent=False)
                yield from list(islice(matches, most))
                return
        with allowance(self) if allowance else nullcontext(limit) as allowed:
            if allowed <= 0:  # `regex` would take it for no limit.
                raise TimeoutError
            yield from islice(self.compiled.finditer(text, timeout=min(limit, allowed)), most)


def _unrolled_size(pattern: str) -> int:
    """Guards against counted repeats, which `regex` unrolls as it compiles.

    No timeout applies there, and `(a{9999}){9999}` takes gigabytes.
    """
    groups = [0]
    last = 0
    for token in _REPEAT_TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
        elif token[1]:
            repeated = last * max(int(token[1][:9]), 1)
            groups[-1] += repeated - last
            last = repeated
        else:
            last = groups.pop() if token[0] == ")" and len(groups) > 1 else 1
            groups[-1] += last
    return sum(groups)
