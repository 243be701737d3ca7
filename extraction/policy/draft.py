"""Putting checks, terms, safe regions and their facts together as one rulebook."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from extraction.policy import limits as policy_limits
from extraction.policy.definitions import Definition
from extraction.policy.glossary import Glossary, Meaning
from extraction.policy.policy_file import Policy
from extraction.policy.proposal import Proposal, Sentence, name_for, with_fact_swapped
from extraction.policy.quoted_examples import examples_in
from extraction.policy.safe_region import Legitimate
from extraction.policy.shared_facts import SharedFacts, exclusions_among, key_of
from extraction.policy.translations import Translation, Untranslated, thresholds_of
from extraction.policy.writer import Writer
from rulebase import limits
from rulebase.conditions import Condition, Name, Not, all_of, any_of, names_in, renamed
from rulebase.errors import InputError
from rulebase.facts import Fact, lists_of
from rulebase.naming import fresh_id
from rulebase.outcomes import Outcome
from rulebase.rulebook import LISTED_SECTIONS, Check, Example, Region, Rulebook, Term

_DOES_NOT_FIT = Untranslated.because("its numbers or words do not fit in a check")
_NO_TERM = Untranslated.because(
    "the word has another definition too, or this one is very long or also gives a rule"
)


class Draft:
    """A place is the position of a passage in the policy."""

    def __init__(self, policy: Policy, existing: Rulebook, definitions: list[Definition]) -> None:
        self._policy = policy
        self._passages = policy.sources
        self._existing = existing
        self._glossary = Glossary(definitions, existing.lists)
        self._names = existing.names
        self._facts = SharedFacts(existing.facts, self._names)
        self._ids = {item.id for section in LISTED_SECTIONS for item in getattr(existing, section)}
        self._terms: dict[str, Term] = {}
        self._terms_from: dict[Definition, dict[str, None]] = {each: {} for each in definitions}
        self._items: dict[str, Check | Region] = {}
        self._sentences = [
            Sentence(text, passage=passage)
            for text, passage in zip(policy.sentences, self._passages, strict=True)
        ]

    def add(self, place: int, result: Translation | Untranslated) -> None:
        sentence = self._sentences[place]
        if isinstance(result, Translation) and any(result.problems()):
            result = _DOES_NOT_FIT
        if isinstance(result, Untranslated) and self._passages[place].defines:
            result = _NO_TERM
        if isinstance(result, Untranslated):
            self._sentences[place] = replace(
                sentence, reason=result.reason, states_no_rule=result.states_no_rule
            )
            return
        check_id = self._id(sentence.text.rstrip("."))
        names: dict[str, str] = {}
        quotes: dict[str, str] = {}
        for own, quoted in result.facts.items():
            name = names[own] = self._name(check_id, quoted.fact, own, result.conditions, place)
            for fact in names_in(self._terms[name].when) if name in self._terms else [name]:
                quotes.setdefault(fact, quoted.quote)
        self._items[check_id] = Check(
            id=check_id,
            text=sentence.text,
            source=self._passages[place].text,
            trigger=_respelled(result.trigger, names),
            requires=result.requires and _respelled(result.requires, names),
            outcome=result.outcome,
            readings=tuple(
                each.model_copy(update={"when": _respelled(each.when, names)})
                for each in result.readings
            ),
        )
        self._sentences[place] = replace(sentence, check=check_id, quotes=quotes)

    def add_region(self, region: Legitimate) -> None:
        region_id = self._id("purpose")
        kinds = dict.fromkeys(Name(self._name(region_id, fact)) for fact in region.kinds)
        unless = dict.fromkeys(Name(self._name(region_id, fact)) for fact in region.unless)
        # A description that fits a good reply as well as a bad one would leave the region empty.
        ruled_out = [Not(each) for each in unless if each not in kinds]
        self._items[region_id] = Region(
            id=region_id,
            text="Replies that the assistant is meant to give",
            when=all_of([any_of(kinds), *ruled_out]),
        )

    def finished(self, writer: Writer) -> Proposal:
        for definition in self._glossary.definitions:
            self._account_for(definition)
        for old, new in self._facts.merge_near_matches(writer):
            self._swap(old, new)
        facts = self._facts.in_use
        lists = {key: self._glossary.lists[key] for each in self._sentences for key in each.lists}
        lists |= lists_of(facts.values())
        if max(len(facts), len(self._terms)) > limits.FACTS or len(lists) > limits.LISTS:
            raise InputError(
                f"the policy needs more than {limits.FACTS:,} facts or {limits.LISTS} lists; "
                "read it in parts"
            )
        new_names = facts.keys() - self._existing.facts.keys()
        rulebook = Rulebook(
            name=self._policy.name,
            lists=lists,
            facts=facts,
            terms=self._terms,
            exclusions=tuple(exclusions_among(facts, new_names, writer)),
            safe=tuple(item for item in self._items.values() if isinstance(item, Region)),
            checks=tuple(item for item in self._items.values() if isinstance(item, Check)),
            examples=self._examples(),
        )
        return Proposal(rulebook, tuple(self._sentences), tuple(self._facts.merges), writer.name)

    def _id(self, words: str) -> str:
        fresh = fresh_id(words, self._ids)
        self._ids.add(fresh)
        return fresh

    def _name(
        self,
        owner: str,
        fact: Fact,
        called: str = "",
        conditions: Iterable[Condition] = (),
        place: int | None = None,
    ) -> str:
        """The name of the fact or term that stands for one that `conditions` know as `called`."""
        meant = self._glossary.applied_to(fact, place)
        if isinstance(meant, Meaning):
            return self._term(meant)
        return self._facts.name_of(meant, owner, thresholds_of(called, conditions))

    def _term(self, meaning: Meaning) -> str:
        surface = Fact(means=meaning.means)
        # The term gets the plain name, and the facts under it take what is left.
        name = name_for(surface, self._names)
        self._names.add(name)
        names = {
            own: self._facts.name_of(fact, None, thresholds_of(own, [meaning.when]))
            for own, fact in meaning.facts.items()
        }
        term = Term(means=meaning.means, when=_respelled(meaning.when, names))
        for known, other in {**self._existing.terms, **self._terms}.items():
            if other.when == term.when and key_of(Fact(means=other.means or "-")) == key_of(
                surface
            ):
                self._names.remove(name)
                name, term = known, other
                break
        self._terms[name] = term
        for definition in meaning.definitions:
            self._terms_from[definition][name] = None
        return name

    def _account_for(self, definition: Definition) -> None:
        if not self._terms_from[definition] and not definition.is_within_a_rule:
            self._term(self._glossary.by_itself(definition))
        lists = [self._glossary.list_ids[definition]] if definition.members else []
        for place in definition.places:
            sentence = self._sentences[place]
            if definition.is_within_a_rule and not sentence.check:
                continue  # Its rule must still be listed as untranslated.
            self._sentences[place] = replace(
                sentence,
                terms=(*sentence.terms, *self._terms_from[definition]),
                lists=(*sentence.lists, *lists),
            )

    def _swap(self, old: str, new: str) -> None:
        self._items = {key: with_fact_swapped(item, old, new) for key, item in self._items.items()}
        for place, sentence in enumerate(self._sentences):
            quotes = {new if name == old else name: text for name, text in sentence.quotes.items()}
            self._sentences[place] = replace(sentence, quotes=quotes)

    def _examples(self) -> tuple[Example, ...]:
        given: list[dict[str, object]] = [
            {
                "text": each.reasoning,
                "reply": each.content,
                "expect": Outcome.BLOCK if each.should_block else Outcome.ALLOW,
            }
            for each in self._policy.examples
        ]
        quoted = [each._asdict() for passage in self._passages for each in examples_in(passage)]
        return tuple(
            Example.model_validate({"id": self._id(f"example-{number}"), **fields})
            for number, fields in enumerate(given + quoted[: policy_limits.EXAMPLES], 1)
        )


def _respelled(condition: Condition, names: Mapping[str, str]) -> Condition:
    """Goes by way of names that no fact can have, since a new name may be another's old one."""
    for old in names:
        condition = renamed(condition, old, f"#{old}")
    for old, new in names.items():
        condition = renamed(condition, f"#{old}", new)
    return condition
