"""One proposed item, ready for a page."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from extraction.policy import Sentence
from extraction.policy.accounting import lines_of
from guardapp.authoring.models import PolicyReading
from guardapp.authoring.policy_versions import Lineage
from guardapp.pages.policies.holds import Holds
from rulebase import edits
from rulebase.adopting import facts_needed, terms_needed
from rulebase.english import quoted, sentence
from rulebase.rulebook import Rulebook as Rules
from rulebase.wording.items import NOUNS, item_in_full, item_rule, item_title
from rulebase.wording.rules import Words


class Ingredient(NamedTuple):
    """A fact, term or list that an item uses."""

    title: str
    detail: str
    quote: str = ""


@dataclass
class Offer:
    section: str
    key: str
    item: Any
    says: str
    facts: list[Ingredient]
    defined: list[Ingredient]
    readings: list[tuple[str, str]]
    # Each merge's place in the proposal, the policy's phrase, and the shared fact.
    merges: list[tuple[int, str, str]]
    in_draft: str | None
    is_carried: bool  # The draft has it from an earlier version of the policy.
    is_edited: bool
    is_rejected: bool
    needs_editing: bool
    holds: Holds | None = None
    has_earlier_check: bool = False  # The draft has one from its sentence's earlier wording.

    @property
    def name(self) -> str:
        return f"{self.section} {self.key}"

    @property
    def noun(self) -> str:
        return NOUNS[self.section]

    @property
    def is_open(self) -> bool:
        return not self.in_draft and not self.is_rejected


class Offers:
    def __init__(self, reading: PolicyReading, draft: Rules, lineage: Lineage) -> None:
        self._reading = reading
        self._lineage = lineage
        self._draft = Words(draft)
        self._rules = reading.proposal.rulebook
        self._words = Words(self._rules)
        self._sentence_of = {("checks", each.check): each for each in reading.proposal.sentences}
        for each in reading.proposal.sentences:
            self._sentence_of |= {("terms", name): each for name in each.terms}

    def in_section(self, section: str) -> dict[str, Offer]:
        items = edits.items_of(self._rules, section)
        return {key: self._offer(section, key, item) for key, item in items.items()}

    def _offer(self, section: str, key: str, item: Any) -> Offer:
        reading, words, rules = self._reading, self._words, self._rules
        accepted = reading.key_in(self._draft.rulebook, section, key)
        in_draft = accepted or self._lineage.carried(section, key) or self._twin(section, key, item)
        says = proposed = _in_full(words, section, key, item)
        if in_draft:
            adopted = edits.items_of(self._draft.rulebook, section)[in_draft]
            says = _in_full(self._draft, section, in_draft, adopted)
        is_check = section == "checks"
        is_undecided = f"{section} {key}" not in reading.choices
        was_rejected = is_check and is_undecided and self._lineage.was_rejected(key)
        names = facts_needed(rules, section, key)
        source = self._sentence_of.get((section, key))
        lists = dict.fromkeys(each for name in names for each in rules.facts[name].list_names)
        defined = [("terms", name) for name in terms_needed(rules, section, key) if name != key]
        return Offer(
            section=section,
            key=key,
            item=item,
            says=says,
            facts=[self._ingredient("facts", name, _quote(source, name)) for name in names],
            defined=[
                self._ingredient(*each) for each in (*defined, *(("lists", n) for n in lists))
            ],
            readings=[(each.label, words.reading(each)) for each in getattr(item, "readings", ())],
            merges=[
                (index, quoted(merge.phrase), quoted(rules.facts[merge.fact].means))
                for index, merge in enumerate(reading.proposal.merges)
                if merge.check == key and section in ("checks", "safe", "terms")
            ],
            in_draft=in_draft,
            is_carried=bool(in_draft and not accepted),
            is_edited=bool(accepted) and says != proposed,
            is_rejected=reading.is_rejected(section, key) or was_rejected,
            needs_editing=is_check and key in reading.unsafe_allows,
        )

    def _twin(self, section: str, key: str, item: Any) -> str | None:
        """A term or list that the draft had before this policy was read."""
        if section not in ("terms", "lists"):
            return None
        says = _in_full(self._words, section, key, item)
        for name, other in edits.items_of(self._draft.rulebook, section).items():
            if other == item and _in_full(self._draft, section, name, other) == says:
                return name
        return None

    def _ingredient(self, section: str, name: str, quote: str = "") -> Ingredient:
        item = getattr(self._rules, section)[name]
        title = sentence(item_title(self._words, section, name, item))
        return Ingredient(title, item_rule(self._words, section, item), quote)


def _in_full(words: Words, section: str, key: str, item: Any) -> str:
    says = item_in_full(words, section, item)
    if section in ("terms", "lists"):
        return f"{quoted(item_title(words, section, key, item))}: {says}"
    return says


def _quote(source: Sentence | None, name: str) -> str:
    """A reader's quotation is shown only if the passage does have those words."""
    if source is None:
        return ""
    quote = " ".join(source.quotes.get(name, "").split())
    passage = " ".join(" ".join([*lines_of(source.source), source.text]).split())
    return quote if quote.casefold() in passage.casefold() else ""
