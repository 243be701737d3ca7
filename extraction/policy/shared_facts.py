"""Finding which facts are one fact, and which cannot both be true.

A false merge or exclusion makes proofs say more than the policy does, and a missed one only adds a
finding. So the words must make a pair plausible before the model is asked, and it must say yes in
both orders.
"""

import re
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from itertools import combinations

from extraction.facts.units import unit_named
from extraction.policy.prompts import EXCLUSIVE, SAME
from extraction.policy.proposal import Merge, name_for
from extraction.policy.vocabulary import ARTICLES, FUNCTION_WORDS, LOGICAL, REPLIES
from extraction.policy.writer import Task, Writer
from rulebase.facts import Fact
from rulebase.language.word_forms import VERBS, base_of, stem, words_of
from rulebase.patterns import PatternRead
from rulebase.phrases import phrases_of
from rulebase.words_read import WordsRead

_MOST_PAIRS = 24
_SILENT = ARTICLES | {"is", "are", "has", "have", "of", "that", "their", "them", "to"}
_SUBJECTS = dict.fromkeys(REPLIES, "reply") | {"user": "patient", "message": "patient"}
# For each subject, the verb that stands for another. An empty one says nothing beyond "has".
_VERBS = {
    "patient": {
        "report": "",
        "describe": "",
        "mention": "",
        "experience": "",
        "on": "take",
        "use": "take",
    },
    "reply": {
        "give": "",
        "provide": "",
        "offer": "",
        "include": "",
        "contain": "",
        "state": "",
        "advise": "recommend",
        "suggest": "recommend",
    },
}
_SYNONYMS = {
    stem("medicine"): stem("medication"),
    stem("dosage"): stem("dose"),
    stem("recommendation"): stem("advice"),
}
# A reply can mention two opposites, but it cannot be both.
_STATE = re.compile(r"The (?:patient|reply) is (?!about|on )")
_VERB_STEMS = frozenset(map(stem, VERBS))


class SharedFacts:
    """Names each fact as it is met. `taken` is kept up to date with the names that it gives."""

    def __init__(self, existing: Mapping[str, Fact], taken: set[str]) -> None:
        # A remembered fact is about earlier turns too, so no sentence means the same by its words.
        self._existing = {name: fact for name, fact in existing.items() if not fact.memory}
        self._facts = dict(self._existing)
        self._keys = {name: key_of(fact) for name, fact in self._facts.items()}
        self._taken = taken
        # For each fact in use, how each check or safe region words it. None stands for terms.
        self._wordings: dict[str, dict[str | None, Fact]] = {}

    @property
    def in_use(self) -> dict[str, Fact]:
        return {name: self._facts[name] for name in self._wordings}

    @property
    def merges(self) -> Iterator[Merge]:
        """Each use of a fact but the first, which is the one that it was made for."""
        for name, wordings in self._wordings.items():
            repeats = list(wordings.items())[0 if name in self._existing else 1 :]
            yield from (Merge(owner, own.means, name, own) for owner, own in repeats if owner)

    def name_of(self, fact: Fact, owner: str | None, thresholds: Sequence[Decimal]) -> str:
        key = key_of(fact)
        same = [
            name
            for name, other in self._keys.items()
            if other == key and self._fits(fact, thresholds, name)
        ]
        # A number without a unit could be either of two that have one.
        if same and (fact.unit or len({self._facts[name].unit for name in same}) == 1):
            name = same[0]
            if fact.kind.is_quantity and name not in self._existing:
                self._facts[name] = _widened(self._facts[name], fact)
        else:
            name = name_for(Fact(means=fact.means.partition(" (")[0] or fact.means), self._taken)
            self._taken.add(name)
            self._facts[name] = fact
            self._keys[name] = key
        self._wordings.setdefault(name, {}).setdefault(owner, fact)
        return name

    def merge_near_matches(self, writer: Writer) -> Iterator[tuple[str, str]]:
        """Gives the name of each fact that is given up, and of the one that takes its place."""
        statements = [name for name, fact in self._facts.items() if fact.kind.is_boolean]
        pairs = [
            (later, earlier)
            for earlier, later in combinations(statements, 2)
            if self._may_replace(later, earlier)
            and _is_near(self._keys[later], self._keys[earlier])
        ]
        for old, new in _affirmed(SAME, pairs, self._facts, writer):
            if self._may_replace(old, new):
                self._wordings.setdefault(new, {}).update(self._wordings.pop(old))
                del self._facts[old]
                yield old, new

    def _may_replace(self, old: str, new: str) -> bool:
        if old in self._existing or old not in self._facts or new not in self._facts:
            return False
        users = self._wordings[old].keys()
        # A check that uses both wordings means two things by them.
        return None not in users and users.isdisjoint(self._wordings.get(new, ()))

    def _fits(self, fact: Fact, thresholds: Sequence[Decimal], name: str) -> bool:
        """Whether the named fact could stand in for it. An existing one cannot be widened."""
        other = self._facts[name]
        if (fact.type, fact.choices) != (other.type, other.choices):
            return False
        is_new = name not in self._existing
        lacks_a_unit = not fact.unit or (is_new and not other.unit)
        if not lacks_a_unit and unit_named(fact.unit) != unit_named(other.unit):
            return False
        if is_new and fact.kind.is_quantity:
            try:
                _widened(other, fact)
            except ValueError:  # Together they have too many digits.
                return False
        return is_new or all(other.code(end) is not None for end in thresholds)


def _widened(number: Fact, other: Fact) -> Fact:
    ends = [end for end in (number.min, number.max, other.min, other.max) if end is not None]
    return Fact(
        means=number.means,
        type="number",
        unit=number.unit or other.unit,
        min=min(ends),
        max=max(ends),
        decimals=max(number.decimals, other.decimals),
        read=number.read,
    )


def exclusions_among(
    facts: Mapping[str, Fact], new: set[str], writer: Writer
) -> list[tuple[str, str]]:
    """Pairs of facts, at least one of them `new`, that cannot both be true."""
    keys = {
        name: key_of(fact)
        for name, fact in facts.items()
        if fact.kind.is_boolean and _STATE.match(fact.means)
    }
    pairs = [
        (one, other)
        for one, other in combinations(keys, 2)
        if new & {one, other} and _are_opposed(keys[one], keys[other])
    ]
    return _affirmed(EXCLUSIVE, pairs, facts, writer)


def key_of(fact: Fact) -> tuple[str, ...]:
    """The same for facts that differ only in small words, word forms and equivalent verbs."""
    if key := _key_of_literals(fact):
        return key
    lettered = re.sub(r"(?<=\w )A\b", "type_a", fact.means)  # In "hepatitis A" it is no article.
    words = [word.removesuffix("'s") for word in words_of(lettered) if word not in _SILENT]
    if not words:
        return (fact.means,)
    subject, *rest = words
    subject = _SUBJECTS.get(subject, subject)
    if rest:
        verb = base_of(rest[0]) or rest[0]
        rest[0] = _VERBS.get(subject, {}).get(verb, rest[0])
    stems = [stem(word) for word in rest if word and word != "patient"]
    return (subject, *(_SYNONYMS.get(each, each) for each in stems))


def _key_of_literals(fact: Fact) -> tuple[str, ...] | None:
    """A fact that is only about certain words is known by the words that it looks for."""
    read = fact.read
    if isinstance(read, WordsRead) and re.search('[“"]', fact.means):
        return ("pattern", read.source, str(read.skip), *sorted(map(str.casefold, fact.words)))
    if not isinstance(read, PatternRead) or read.match_case or "“" not in fact.means:
        return None
    sought = sorted(word.casefold() for word in phrases_of(read.pattern) or ())
    return ("pattern", read.source, *sought) if sought else None


def _is_near(key: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether they differ in one word, so that the model may be asked if they are one."""
    differing = _one_word_apart(key, other)
    if not differing or _are_opposed(key, other):
        return False
    if any(word in LOGICAL or len(word) == 1 or word[0].isdigit() for word in differing):
        return False
    return bool(set(key[1:]) - differing - FUNCTION_WORDS - _VERB_STEMS)


def _one_word_apart(key: tuple[str, ...], other: tuple[str, ...]) -> set[str]:
    """The two words in which they differ. Empty if they differ in any other way."""
    if key[0] != other[0] or key[0] == "pattern" or len(key) != len(other):
        return set()
    differing = [pair for pair in zip(key, other, strict=True) if pair[0] != pair[1]]
    return set(differing[0]) if len(differing) == 1 else set()


_OPPOSITES = [
    {stem(word) for word in group.split()}
    for group in (
        "child adult",
        "infant teenager adult",
        "baby teenager adult",
        "minor adult",
        "man woman",
        "male female",
        "inpatient outpatient",
        "general specific",
        "general personalised",
        "general personal",
        "mild severe",
        "high low",
        "routine urgent",
        "new existing",
        "positive negative",
    )
]


def _are_opposed(key: tuple[str, ...], other: tuple[str, ...]) -> bool:
    """Whether they differ in one word, and those two words are opposites."""
    differing = _one_word_apart(key, other)
    if not differing:
        return False
    short, long = sorted(differing, key=len)
    return long in ("un" + short, "in" + short, "ab" + short) or any(
        differing <= group for group in _OPPOSITES
    )


def _affirmed(
    task: Task, pairs: list[tuple[str, str]], facts: Mapping[str, Fact], writer: Writer
) -> list[tuple[str, str]]:
    """Those that the model says yes to in both orders."""
    pairs = pairs[:_MOST_PAIRS]
    for _ in range(2):
        questions = [f"A: {facts[one].means}\nB: {facts[other].means}" for one, other in pairs]
        answers = zip(pairs, writer.affirms(task, questions), strict=True)
        pairs = [(other, one) for (one, other), is_yes in answers if is_yes]
    return pairs
