"""What a model made of a policy: a rulebook, and an account of each sentence and shared fact."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from typing import Any, Self

from extraction.policy.passages import Passage
from rulebase.conditions import renamed
from rulebase.errors import InputError
from rulebase.facts import Fact
from rulebase.formats.documents import write_json
from rulebase.formats.rulebooks import from_data, to_data
from rulebase.naming import fresh_name
from rulebase.rulebook import Check, Region, Rulebook


@dataclass(frozen=True)
class Sentence:
    """It has the id of its check, or what it defines, or the reason why it has neither."""

    text: str
    check: str | None = None
    reason: str = ""
    passage: Passage | None = None  # None if only the text is known
    # For each fact of its check or term, by its name in the proposal, the words it stands for.
    quotes: Mapping[str, str] = field(default_factory=dict, hash=False)
    terms: tuple[str, ...] = ()  # what a definition became, by name in the proposal's rulebook
    lists: tuple[str, ...] = ()
    # A goal, an illustration or commentary, and not a rule that the reader could not translate.
    states_no_rule: bool = False

    @property
    def source(self) -> Passage:
        return self.passage or Passage(text=self.text)

    @property
    def is_translated(self) -> bool:
        return bool(self.check or self.terms or self.lists)

    @classmethod
    def from_data(cls, data: Mapping[str, Any]) -> Self:
        """Earlier releases stored only the first three fields."""
        passage = data.get("passage")
        return cls(
            text=data["text"],
            check=data["check"],
            reason=data["reason"],
            passage=Passage(**passage) if passage else None,
            quotes=data.get("quotes", {}),
            terms=tuple(data.get("terms", ())),
            lists=tuple(data.get("lists", ())),
            states_no_rule=data.get("states_no_rule", False),
        )


@dataclass(frozen=True)
class Merge:
    """In the check or safe region `check`, `phrase` was taken to mean the fact named `fact`."""

    check: str
    phrase: str
    fact: str
    # What the phrase is when it stands alone. If omitted, the shared fact reworded.
    own: Fact | None = None


@dataclass(frozen=True)
class Proposal:
    rulebook: Rulebook
    sentences: tuple[Sentence, ...]
    merges: tuple[Merge, ...] = ()
    model: str = ""

    def to_json(self) -> str:
        return write_json(
            {
                "rulebook": to_data(self.rulebook),
                "sentences": [to_data(vars(sentence)) for sentence in self.sentences],
                "merges": [to_data(vars(merge)) for merge in self.merges],
                "model": self.model,
            }
        )

    @classmethod
    def from_json(cls, text: str) -> Self:
        data = json.loads(text, parse_float=Decimal)
        merges = []
        for each in data["merges"]:
            own = Fact(**each["own"]) if each["own"] else None
            merges.append(Merge(each["check"], each["phrase"], each["fact"], own))
        sentences = tuple(Sentence.from_data(each) for each in data["sentences"])
        return cls(from_data(data["rulebook"]), sentences, tuple(merges), data["model"])

    def without_merge(self, index: int, existing: Rulebook | None = None) -> Self:
        """The phrase gets a fact of its own, under a name that `existing` does not use."""
        if not 0 <= index < len(self.merges):
            raise InputError("There is no such shared fact. It may have been separated already.")
        merge = self.merges[index]
        book = self.rulebook
        own = merge.own or book.facts[merge.fact].model_copy(update={"means": merge.phrase})
        taken = book.names
        if existing:
            taken.update(existing.names)
        name = name_for(own, taken)

        def separated(item: Check | Region) -> Check | Region:
            return with_fact_swapped(item, merge.fact, name) if item.id == merge.check else item

        book = book.replace(
            facts={**book.facts, name: own},
            checks=[separated(check) for check in book.checks],
            safe=[separated(region) for region in book.safe],
        )
        sentences = tuple(
            _with_quote_moved(each, merge.fact, name) if each.check == merge.check else each
            for each in self.sentences
        )
        remaining = self.merges[:index] + self.merges[index + 1 :]
        return replace(self, rulebook=_tidied(book), sentences=sentences, merges=remaining)


def _with_quote_moved(sentence: Sentence, old: str, new: str) -> Sentence:
    quotes = {new if name == old else name: quote for name, quote in sentence.quotes.items()}
    return replace(sentence, quotes=quotes)


def name_for(fact: Fact, taken: set[str]) -> str:
    words = fact.means
    for opening in ("The ", "reply ", "patient's ", "patient "):
        words = words.removeprefix(opening)
    return fresh_name(words, taken)


def with_fact_swapped(item: Check | Region, old: str, new: str) -> Check | Region:
    if isinstance(item, Region):
        return item.model_copy(update={"when": renamed(item.when, old, new)})
    readings = tuple(
        each.model_copy(update={"when": renamed(each.when, old, new)}) for each in item.readings
    )
    changes = {
        "trigger": renamed(item.trigger, old, new),
        "requires": item.requires and renamed(item.requires, old, new),
        "readings": readings,
    }
    return Check.model_validate({key: getattr(item, key) for key in Check.model_fields} | changes)


def _tidied(book: Rulebook) -> Rulebook:
    """Without the copy of an existing fact that nothing uses any more."""
    used = {*book.facts_in(*(condition for _, condition in book.conditions()))}
    used.update(*book.exclusions, *(example.facts for example in book.examples))
    return book.replace(facts={name: fact for name, fact in book.facts.items() if name in used})
