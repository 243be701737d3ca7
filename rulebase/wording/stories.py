"""A counterexample as a short story, and as a table of all that the story leaves out."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from operator import attrgetter
from typing import NamedTuple

from rulebase.causes.grounds import deciding_names, facts_under
from rulebase.conditions import Condition, Name, Not
from rulebase.decide import Evaluator
from rulebase.english import NOT_SO, counted, listed, sentence, word_count
from rulebase.facts import Value
from rulebase.kleene import Scope
from rulebase.wording.calculations import range_in_words
from rulebase.wording.rules import Words, amount

MOST_WORDS = 60
# Two values are as quick to read as the term that sums them up, and say more.
_FEWEST_FACTS_FOR_A_TERM = 3
_MOST_CLUMSY_DENIALS = 2
_WORDS_THAT_JOIN_AND_COUNT = 6  # "and", and at most "no other check steps in"
_is_unknown = attrgetter("is_unknown")


class Clause(NamedTuple):
    text: str
    facts: Sequence[str]  # those that it speaks for
    length: int
    is_unknown: bool = False


class Told(NamedTuple):
    text: str
    has_gist: bool  # It has the leading facts, and the next most telling clause.


class Row(NamedTuple):
    """One line of a story's table."""

    means: str
    value: str
    instead: str = ""  # in the case that it is set beside


@lru_cache(maxsize=4096)  # A large proof tells the same few clauses many thousands of times.
def _of_a_fact(name: str, text: str, is_unknown: bool) -> Clause:
    return Clause(text, (name,), word_count(text), is_unknown)


@dataclass
class Story:
    words: Words
    evaluator: Evaluator
    case: Mapping[str, Value | None]
    matter: Sequence[str]  # every fact on which the fault rests
    central: Sequence[str]  # those of them that do more than keep other checks quiet
    conditions: Sequence[Condition]  # what the fault is about
    leading: Sequence[str] = ()  # facts that come first, and that nothing may stand in for
    instead: Mapping[str, Value | None] = field(default_factory=dict)

    def told(self, opening: str, most_words: int, is_all_else_quiet: bool) -> Told:
        """One sentence. A clause is never cut short, and what is left out is counted."""
        clauses = self._clauses()
        whole = self._sentence(opening, clauses, is_all_else_quiet)
        if word_count(whole) <= most_words and whole.count(NOT_SO) <= _MOST_CLUMSY_DENIALS:
            return Told(whole, has_gist=True)
        room = most_words - word_count(opening) - _WORDS_THAT_JOIN_AND_COUNT
        clumsy = 0
        kept = []
        for clause in clauses:
            is_clumsy = NOT_SO in clause.text
            if clause.length <= room and clumsy + is_clumsy <= _MOST_CLUMSY_DENIALS:
                kept.append(clause)
                room -= clause.length
                clumsy += is_clumsy
        gist = clauses[: len(self.leading) + 1]
        text = self._sentence(opening, kept, is_all_else_quiet)
        return Told(text, has_gist=kept[: len(gist)] == gist)

    def _sentence(self, opening: str, clauses: Sequence[Clause], is_all_else_quiet: bool) -> str:
        untold = set(self.matter).difference(*[clause.facts for clause in clauses])
        # Unknowns go last, or "we cannot tell whether" would seem to cover what follows.
        texts = [clause.text for clause in sorted(clauses, key=_is_unknown)]
        if not texts:
            return f"{opening}: a case that turns on {counted(len(untold), 'fact')}."
        if not untold:
            return f"{opening}: {listed(texts)}."
        if is_all_else_quiet and untold.isdisjoint(self.central):
            return f"{opening}: {listed(texts)}; no other check steps in."
        more = counted(len(untold), "more fact matters", "more facts matter")
        return f"{opening}: {listed(texts)}; {more}."

    @cached_property
    def _codes(self) -> dict[str, int | None]:
        facts = self.words.rulebook.facts
        return {name: fact.code(self.case.get(name)) for name, fact in facts.items()}

    @cached_property
    def _scope(self) -> Scope:
        return self.evaluator.scope(self._codes)

    def _subjects(self) -> list[str]:
        """The facts, and the terms and calculations that stand in for several, to speak of."""
        rulebook = self.words.rulebook
        if not rulebook.definitions:
            return list(dict.fromkeys([*self.leading, *self.central]))
        named = list(dict.fromkeys([*self.leading, *self._named()]))
        spoken_for = {fact for name in named for fact in facts_under(name, self.evaluator)}
        return named + [name for name in self.central if name not in spoken_for]

    def _named(self) -> Iterator[str]:
        terms = self.words.rulebook.terms
        scope = self._scope
        central = set(self.central)
        pending = list(self.conditions)
        seen = set()
        while pending:
            for name in deciding_names(pending.pop(0), scope, self.evaluator):
                if name in seen:
                    continue
                seen.add(name)
                under = central.intersection(facts_under(name, self.evaluator))
                if name not in terms:
                    if under:
                        yield name
                elif len(under) >= _FEWEST_FACTS_FOR_A_TERM and scope[name] is not None:
                    yield name
                else:
                    pending.insert(0, terms[name].when)

    def _clauses(self) -> list[Clause]:
        """Calculations come early, and what is not so comes last, to be left out first."""
        calculations = self.words.rulebook.calculations

        def place(name: str) -> tuple[bool, bool]:
            return name not in calculations, self.case.get(name) is False

        subjects = self._subjects()
        ordered = [*self.leading, *sorted(subjects[len(self.leading) :], key=place)]
        return [self._clause(name) for name in ordered]

    def _clause(self, name: str) -> Clause:
        rulebook = self.words.rulebook
        if name in rulebook.facts:
            value = self.case.get(name)
            return _of_a_fact(name, self.words.value(name, value), value is None)
        if name in rulebook.terms:
            is_so = self._scope[name]
            text = self.words.condition(Name(name) if is_so else Not(Name(name)))
        else:
            text = f"{self.words.name(name)} is {self._calculated(name, self._scope)}"
        return Clause(text, facts_under(name, self.evaluator), word_count(text))

    def _calculated(self, name: str, scope: Scope) -> str:
        unit = self.words.rulebook.calculations[name].unit
        return range_in_words(scope.calculated(name), unit)

    def table(self) -> list[Row]:
        """Each calculation, then its inputs and every other fact that matters."""
        rulebook = self.words.rulebook
        calculations = [name for name in self._subjects() if name in rulebook.calculations]
        inputs = [fact for name in calculations for fact in facts_under(name, self.evaluator)]
        rows = [self._calculation_row(name) for name in calculations]
        names = dict.fromkeys([*self.leading, *self.instead, *self.central, *inputs, *self.matter])
        for name in sorted(names, key=lambda name: self.case.get(name) is False):
            instead = self._value(name, self.instead[name]) if name in self.instead else ""
            rows.append(Row(self._heading(name), self._value(name, self.case.get(name)), instead))
        return rows

    def _calculation_row(self, name: str) -> Row:
        value = self._calculated(name, self._scope)
        facts = self.words.rulebook.facts
        changed = {fact: facts[fact].code(other) for fact, other in self.instead.items()}
        instead = self._calculated(name, self.evaluator.scope(self._codes | changed))
        return Row(self._heading(name), value, "" if instead == value else instead)

    def _heading(self, name: str) -> str:
        return sentence(self.words.name(name)).removesuffix(".")

    def _value(self, name: str, value: Value | None) -> str:
        return "unknown" if value is None else amount(self.words.rulebook.facts[name], value)
