"""A decided conversation, ready for the page."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from guardapp.authoring.models import Draft
from guardapp.pages.archive.passages import Pieces, highlighted
from guardapp.pages.drafts.asking import question_rows
from guardapp.pages.trying.conversation import Origin
from guardapp.pages.trying.following import DecidedTurn, Followed
from rulebase import edits
from rulebase.english import counted, listed, quoted, sentence
from rulebase.facts import Value
from rulebase.later_turns import following_outcomes
from rulebase.wording.rules import Words

_MOST_TURNS_ALL_OPEN = 4
_MOST_FACTS_ALL_TOLD = 3
_MOST_FACT_ROWS = 1_000  # in the folded turns together, which keeps a long page quick
_MOST_QUESTIONS = 4


class Remembered(NamedTuple):
    means: str
    before: str
    after: str
    was_set: bool = False  # by hand, in place of what the turns before left

    @property
    def is_changed(self) -> bool:
        return self.before != self.after


def _row(
    words: Words, name: str, before: Value | None, after: Value | None, was_set: bool = False
) -> Remembered:
    def told(value: Value | None) -> str:
        return "unknown" if value is None else words.amount(name, value)

    means = sentence(words.name(name)).removesuffix(".")
    return Remembered(means, told(before), told(after), was_set)


def _promise_name(words: Words, key: str) -> str:
    return quoted(words.title(edits.items_of(words.rulebook, "guarantees")[key]))


class TurnView:
    def __init__(self, turn: DecidedTurn, words: Words, is_open: bool, lists_facts: bool) -> None:
        self._turn = turn
        self._words = words
        self._facts = turn.explained.decision.facts
        self.number = turn.number
        self.typed = turn.typed
        self.explained = turn.explained
        self.is_open = is_open
        self.lists_facts = lists_facts
        self.breaks = [_promise_name(words, key) for key in turn.breaks]
        self.in_doubt = [_promise_name(words, key) for key in turn.in_doubt]

    @property
    def message(self) -> Pieces:
        return highlighted(self.typed.message, "message", self.explained.spans)

    @property
    def reply(self) -> Pieces:
        return highlighted(self.typed.reply, "reply", self.explained.spans)

    @cached_property
    def facts_set(self) -> str:
        """Where there are many, those that are no are only counted, unless a finding named them."""
        names = list(self.typed.facts)
        mattering = self.typed.mattering
        told = names
        if mattering or len(names) > _MOST_FACTS_ALL_TOLD:
            told = [name for name in names if name in mattering or self._facts[name] is not False]
        clauses = [self._as_set(name) for name in told]
        sentences = [sentence(listed(clauses))] if clauses else []
        if untold := len(names) - len(told):
            noun = "other fact" if told else "fact"
            sentences.append(f"{counted(untold, f'{noun} is', f'{noun}s are')} set to no.")
        return " ".join(sentences)

    def _as_set(self, name: str) -> str:
        if name in self.explained.decision.faulty:
            typed = self.typed.facts[name]
            return f"{self._words.name(name)} is given as {quoted(typed)}, which it cannot be"
        return self._words.value(name, self._facts[name])

    @property
    def gist(self) -> str:
        return self.typed.message or self.typed.reply or self.facts_set

    @cached_property
    def remembered(self) -> list[Remembered]:
        return [
            _row(self._words, name, self._facts[name], after, was_set=name in self.typed.facts)
            for name, after in self._turn.after.items()
        ]

    @property
    def is_remembered_as_unsent(self) -> bool:
        rules = self._words.rulebook
        is_held = self.explained.decision.outcome.withholds
        return is_held and bool(following_outcomes(rules, rules.remembered))

    @cached_property
    def questions(self) -> list[dict[str, Any]]:
        """An unknown remembered fact is settled in the earlier turn that left it so."""
        if not self.is_open:
            return []
        of_memory = {f"fact-{name}" for name in self._words.rulebook.remembered}
        return [
            question | {"name": question["field"].removeprefix("fact-")}
            for question in question_rows(self._words, self.explained.decision)
            if question["field"] not in of_memory
        ][:_MOST_QUESTIONS]


class ConversationView:
    """`in_view` is the number of the turn that was last touched."""

    def __init__(
        self, draft: Draft, followed: Followed, origin: Origin | None, in_view: int
    ) -> None:
        self._draft = draft
        self._followed = followed
        self._origin = origin
        self._in_view = in_view
        self._words = Words(followed.rules)

    @cached_property
    def turns(self) -> list[TurnView]:
        turns = self._followed.turns
        is_short = len(turns) <= _MOST_TURNS_ALL_OPEN
        is_light = len(turns) * len(self._followed.rules.facts) <= _MOST_FACT_ROWS
        wanted = {self._in_view, len(turns), *self._first_breaks.values()}
        views = []
        for turn in turns:
            is_open = is_short or turn.number in wanted
            views.append(TurnView(turn, self._words, is_open, lists_facts=is_open or is_light))
        return views

    @cached_property
    def _first_breaks(self) -> dict[str, int]:
        """The number of the turn that first breaks each guarantee."""
        first: dict[str, int] = {}
        for turn in self._followed.turns:
            for key in turn.breaks:
                first.setdefault(key, turn.number)
        return first

    @property
    def broken(self) -> list[tuple[str, int]]:
        """Each broken guarantee with that turn's number, or with 0 if it is false at the start."""
        at_start = dict.fromkeys(self._followed.broken_at_start, 0)
        return [
            (_promise_name(self._words, key), number)
            for key, number in (self._first_breaks | at_start).items()
        ]

    @property
    def outside_proofs(self) -> str:
        """Why a guarantee that is proved can still be broken here."""
        turns = self._followed.turns[: max(self._first_breaks.values(), default=0)]
        for turn in turns:
            if reason := _why_unproved(turn):
                return f"Proofs leave out conversations like this one: {reason}."
        return ""

    @property
    def remembered(self) -> Sequence[Remembered]:
        return [
            _row(self._words, name, value, value) for name, value in self._followed.memory.items()
        ]

    @property
    def is_unread(self) -> bool:
        return any(turn.explained.to_read_again for turn in self._followed.turns)

    @property
    def is_as_proved(self) -> bool:
        return self._origin is not None and self._origin.content_hash == self._draft.content_hash

    @property
    def origin(self) -> str:
        """Where the turns came from, and whether they still show what the finding told."""
        origin = self._origin
        if origin is None:
            return ""
        if self.is_as_proved:
            return "These turns are from a finding. No shorter conversation breaks its guarantee."
        if origin.revision is None:
            source = f"These turns broke {origin.title}, but the draft has changed since."
        else:
            source = (
                f"These turns break {origin.title} in revision {origin.revision}, "
                "but the draft is not the same as that revision."
            )
        return f"{source} They are decided here under the draft as it is now. {self._now(origin)}"

    def _now(self, origin: Origin) -> str:
        guarantee = edits.items_of(self._followed.rules, "guarantees").get(origin.guarantee)
        if guarantee is None or guarantee.always is None:
            return "It does not have that guarantee."
        if origin.guarantee in (*self._first_breaks, *self._followed.broken_at_start):
            return "The guarantee is still broken."
        if any(origin.guarantee in turn.in_doubt for turn in self._followed.turns):
            return "Facts are unknown, so we cannot tell whether they still break it."
        return "They do not break it, but another conversation may."


def _why_unproved(turn: DecidedTurn) -> str:
    decision = turn.explained.decision
    if any(name in turn.typed.facts for name in turn.after):
        return f"a remembered fact is set by hand in turn {turn.number}"
    if decision.suspect:
        return f"turn {turn.number} is suspect"
    if None in decision.facts.values():
        return f"a fact is unknown in turn {turn.number}"
    return ""
