"""What a fact comes to, once the policy's own definitions are applied to its sentence."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from extraction.policy.definitions import Definition
from extraction.policy.grammar.numbers import AGE, BOUND, bound_of, number_fact
from extraction.policy.vocabulary import FUNCTION_WORDS, LOGICAL, content_stems
from rulebase.conditions import Comparison, Condition, Name, Sum, all_of, parse
from rulebase.english import clause, listed
from rulebase.facts import Fact
from rulebase.language.word_forms import singular, words_of
from rulebase.model_read import ModelRead
from rulebase.naming import fresh_id
from rulebase.quantities.units import unit_named
from rulebase.word_lists import WordList

_OPENING = r"The (?:patient|reply|(?:patient's )?message) (?:{})(?: (?:an?|any|the))? "
_IS = re.compile(_OPENING.format("is|has"))
_MENTIONS = re.compile(_OPENING.format("mentions|names"))
_USES = re.compile(
    _OPENING.format(
        "takes|uses|receives|is (?:on|taking|using|receiving)"
        "|(?:recommends|suggests|advises|offers|prescribes)(?: (?:starting|taking|using))?"
    )
)
_ANYBODY = frozenset(
    content_stems("aged age old adult child baby infant individual young defined policy")
)
_A_PERSON = re.compile(r"(?:an? |any )?(?:patient|person|adult|child|anyone|someone|people)", re.I)
_OF_AGE = re.compile(r"\b(?:aged?|old|older|baby|infant)\b", re.IGNORECASE)
_NOT_A_MEASUREMENT = re.compile(r"ing\b|\bdos", re.IGNORECASE)
_MOST_MEMBERS_SPELLED_OUT = 12


@dataclass(frozen=True)
class Meaning:
    """A term to be. `when` uses the names in `facts`."""

    means: str
    when: Condition
    facts: Mapping[str, Fact]
    definitions: tuple[Definition, ...]


class Glossary:
    def __init__(self, definitions: Sequence[Definition], existing: Mapping[str, WordList]) -> None:
        self.definitions = definitions
        self.lists: dict[str, WordList] = {}
        self.list_ids: dict[Definition, str] = {}
        for each in definitions:
            if each.members:
                self._add_list(each, existing)

    def applied_to(self, fact: Fact, place: int | None = None) -> Fact | Meaning:
        """`place` is that of the passage whose fact it is."""
        if not (fact.kind.is_boolean and isinstance(fact.read, ModelRead)):
            return fact
        named = self._named_in(fact.means, place)
        if not named:
            return fact
        definition, (start, end) = next(iter(named.items()))
        # Nothing but its own bracket follows the name.
        ends_there = re.fullmatch(r"(?: \([^()]*\))?\.?", fact.means[end:])
        opening = fact.means[:start] if ends_there else ""
        explained = _explained(fact, list(named))
        if definition.members and (_MENTIONS.fullmatch(opening) or _USES.fullmatch(opening)):
            return self._of_a_class(fact, explained, definition, opening)
        if _IS.fullmatch(opening) and (measured := _threshold(definition, fact.means)):
            return measured
        if all(each.members for each in named):
            return explained
        return Meaning(fact.means, Name("read"), {"read": explained}, tuple(named))

    def by_itself(self, definition: Definition) -> Meaning:
        """For a definition that no check names."""
        name = singular(definition.spoken)
        article = "an" if name[0] in "aeiou" else "a"
        source = "message"
        if definition.members:
            means, source = f"The reply mentions {definition.spoken}.", "reply"
        elif _A_PERSON.match(definition.meaning) or _is_only_an_age(definition.meaning):
            means = f"The patient is {article} {name}."
        elif _threshold(definition, ""):
            means = f"The patient has {definition.spoken}."
        else:
            means, source = f"The message or the reply involves {definition.spoken}.", "both"
        fact = Fact.model_validate({"means": means, "read": {"model": source}})
        meaning = Glossary([definition], self.lists).applied_to(fact)
        assert isinstance(meaning, Meaning)
        return meaning

    def _add_list(self, definition: Definition, existing: Mapping[str, WordList]) -> None:
        assert definition.members
        title = definition.name + ("" if definition.members.is_whole else " (some examples)")
        words = dict.fromkeys([*map(singular, definition.names), *definition.members.names])
        word_list = WordList(means=title, words=tuple(words))
        known = {**existing, **self.lists}
        twins = (key for key, other in known.items() if other == word_list)
        key = next(twins, None) or fresh_id(definition.name.lower(), known)
        self.lists[key] = word_list
        self.list_ids[definition] = key

    def _named_in(self, sentence: str, place: int | None) -> dict[Definition, tuple[int, int]]:
        """A rule's own bracket goes before the glossary, and "older adult" before "adult"."""
        named: dict[Definition, tuple[int, int]] = {}
        for each in sorted(
            self.definitions, key=lambda each: (place not in each.places, -len(each.name.split()))
        ):
            if each.is_within_a_rule and place not in each.places:
                continue  # The members in one rule's bracket say nothing about any other rule.
            span = each.span_in(sentence)
            if span and all(span[1] <= start or end <= span[0] for start, end in named.values()):
                named[each] = span
        return named

    def _of_a_class(
        self, fact: Fact, explained: Fact, definition: Definition, opening: str
    ) -> Fact | Meaning:
        """Words tell a mention but not advice, and examples cannot tell that a class is absent."""
        assert definition.members
        is_whole = definition.members.is_whole
        if _MENTIONS.fullmatch(opening):
            when = "listed" if is_whole else "listed or read"
        elif is_whole:
            when = "listed and read"
        else:
            return explained
        is_reply = opening.startswith("The reply")
        holder = "The reply" if is_reply else "The patient's message"
        read = {
            "lists": [self.list_ids[definition]],
            "in": "reply" if is_reply else "message",
            "skip": ["denied"],
        }
        means = f"{holder} names a medicine in the list “{definition.name}”."
        searched = Fact.model_validate({"means": means, "read": read}).with_lists(self.lists)
        facts = {"listed": searched} | ({"read": explained} if "read" in when else {})
        return Meaning(fact.means, parse(when), facts, (definition,))


def _explained(fact: Fact, named: Sequence[Definition]) -> Fact:
    """A model that reads a fact sees only its sentence, so the definitions must be in that."""
    notes = []
    for each in named:
        if not each.members:
            notes.append(f"{each.spoken}: {clause(each.meaning)}")
        elif not all(name.lower() in fact.means.lower() for name in each.members.names):
            names = each.members.names[:_MOST_MEMBERS_SPELLED_OUT]
            is_all = each.members.is_whole and names == each.members.names
            opening = f"{each.spoken}:" if is_all else f"{each.spoken} such as"
            notes.append(f"{opening} {listed(names, 'or')}")
    if not notes:
        return fact
    return fact.model_copy(update={"means": f"{fact.means.rstrip('.')} ({'; '.join(notes)})."})


def _is_only_an_age(meaning: str) -> bool:
    match = BOUND.search(meaning)
    if not match or not (_A_PERSON.match(meaning) or _OF_AGE.search(meaning)):
        return False
    unit = unit_named(bound_of(match).unit)
    rest = meaning.replace(match[0], " ", 1)
    says_no_more = _ANYBODY.issuperset(content_stems(rest)) and LOGICAL.isdisjoint(words_of(rest))
    return says_no_more and (not unit or unit.kind == "time")


def _threshold(definition: Definition, means: str) -> Meaning | None:
    """Only where the definition says nothing beside one bound on an age or a measurement."""
    match = BOUND.search(definition.meaning)
    if not match:
        return None
    bound = bound_of(match)
    before, after = definition.meaning[: match.start()], definition.meaning[match.end() :]
    quantity = re.sub(r"\A(?:an?|the) | (?:of|is|at)\Z", "", clause(before))
    words = words_of(quantity)
    is_noun = 0 < len(words) <= 4 and FUNCTION_WORDS.isdisjoint(words)
    if _is_only_an_age(definition.meaning):
        measured, unit = AGE, bound.unit or "years"
    elif is_noun and not words_of(after) and not _NOT_A_MEASUREMENT.search(quantity):
        measured, unit = f"The patient's {quantity}", bound.unit
    else:
        return None
    values = [value for _, value in bound.limits]
    try:
        number = number_fact(measured, unit, values, "message")
    except ValueError:  # It has too many digits.
        return None
    when = all_of(Comparison(Sum.of("number"), sign, Sum.of(end)) for sign, end in bound.limits)
    return Meaning(means, when, {"number": number}, (definition,))
