"""Deciding a typed conversation's turns in order, each with what the turns before it left."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from extraction.facts import Reading
from extraction.facts.asking import Ask
from extraction.facts.observing import Exchange
from guardapp.archive.model_answers import answer_keys
from guardapp.authoring.models import Draft
from guardapp.pages.trying.conversation import Conversation, TypedTurn
from guardapp.pages.trying.deciding import (
    Tried,
    columns_for,
    reader_for_one_page,
    tried_with,
    waiting_to_try,
)
from rulebase.decide import Evaluator
from rulebase.formats.cases.chats import Turn, Turns
from rulebase.kleene import Truth
from rulebase.memory import Memory, Updater, starting_memory


@dataclass(frozen=True)
class DecidedTurn:
    number: int
    typed: TypedTurn
    exchange: Exchange
    explained: Tried
    after: Memory
    breaks: Sequence[str]  # the `always` guarantees, by id, that this turn makes false
    in_doubt: Sequence[str]  # those that it makes unknown


class Followed:
    """`readings` holds what models have read in these turns, to be kept with them."""

    def __init__(self, draft: Draft, conversation: Conversation, reads_text: bool) -> None:
        self.rules = draft.pinned_rules
        self._updater = Updater(Evaluator(self.rules))
        self._reader = _RememberingReader(conversation.readings)
        self.turns: list[DecidedTurn] = []
        start = self._promises(starting_memory(self.rules))
        self.broken_at_start = [key for key, truth in start.items() if truth is False]
        with waiting_to_try(draft.rulebook_id, self.rules):
            for typed in conversation.turns:
                if not reads_text:
                    typed = replace(typed, message="", reply="")
                self.turns.append(self._next(typed.under(draft)))
        self.readings = self._reader.used

    @property
    def memory(self) -> Memory:
        """What the next turn would be decided with."""
        return self.turns[-1].after if self.turns else starting_memory(self.rules)

    def _next(self, typed: TypedTurn) -> DecidedTurn:
        texts = {"message": typed.message, "reply": typed.reply}
        columns = columns_for(self.rules, typed.facts)
        exchange = Exchange(texts, columns, self._with_words_before(typed), self.memory)
        explained = tried_with(self.rules, exchange, self._reader)
        after = self._updater.after(explained.decision)

        before = self._promises(self.memory)
        changed = {key: now for key, now in self._promises(after).items() if now != before[key]}
        breaks = [key for key, truth in changed.items() if truth is False]
        in_doubt = [key for key, truth in changed.items() if truth is None]
        return DecidedTurn(len(self.turns) + 1, typed, exchange, explained, after, breaks, in_doubt)

    def _with_words_before(self, typed: TypedTurn) -> Turns:
        """A short answer takes its subject from what the patient last saw."""
        if not (self.turns and typed.message):
            return ()
        last = self.turns[-1]
        seen = last.explained.decision.patient_sees or last.typed.reply
        if not seen:
            return ()
        turns = [Turn("assistant", seen), Turn("patient", typed.message)]
        if typed.reply:
            turns.append(Turn("assistant", typed.reply))
        return tuple(turns)

    def _promises(self, memory: Memory) -> dict[str, Truth]:
        evaluator = self._updater.evaluator
        codes = {name: fact.code(memory.get(name)) for name, fact in self.rules.facts.items()}
        scope = evaluator.scope(codes)
        return {
            guarantee.id: evaluator.truth(guarantee.always, scope)
            for guarantee in self.rules.guarantees
            if guarantee.always is not None
        }


class _RememberingReader:
    """Asks a model only about what the conversation has no answer to. A failure is asked again."""

    def __init__(self, kept: Mapping[str, Any]) -> None:
        self._read = reader_for_one_page()
        self._known = dict(kept)
        self.used: dict[str, Any] = {}

    def __call__(self, asks: Sequence[Ask]) -> list[Reading | None]:
        keys = [" ".join(key) for key in answer_keys(asks)]
        wanted = {key: ask for key, ask in zip(keys, asks, strict=True) if key not in self._known}
        fresh = dict(zip(wanted, self._read(list(wanted.values())), strict=True))
        for key, reading in fresh.items():
            if reading is not None and not reading.failed:
                self._known[key] = reading.to_data()
        self.used |= {key: self._known[key] for key in keys if key in self._known}
        return [fresh[key] if key in fresh else Reading.from_data(self._known[key]) for key in keys]
