"""A broken `always` guarantee, told as its shortest conversation."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

from rulebase.causes.grounds import deciding_facts
from rulebase.decide import Decision, Evaluator
from rulebase.english import NOT_SO, counted, listed, sentence, some_of, word_count
from rulebase.facts import Value
from rulebase.findings import Finding
from rulebase.memory import Memory, Updater, starting_memory
from rulebase.outcomes import Outcome
from rulebase.wording.rules import Words

_MOST_FACTS_IN_A_TURN = 6


@dataclass(frozen=True)
class ToldTurn:
    """A turn, or several in a row that are alike. Turns are numbered from 1."""

    first: int
    last: int
    facts: Mapping[str, Value | None]  # those that matter in it, none of them remembered
    outcome: Outcome
    happens: str  # those facts, as a sentence
    remembered: str  # what has changed by the end of it, as a sentence

    @property
    def heading(self) -> str:
        if self.first == self.last:
            return f"Turn {self.first:,}"
        joined_by = "and" if self.last == self.first + 1 else "to"
        return f"Turns {self.first:,} {joined_by} {self.last:,}"

    @property
    def reply(self) -> str:
        subject = "The reply" if self.first == self.last else "Each reply"
        return f"{subject} is {'held back' if self.outcome.withholds else 'sent'}."

    def __str__(self) -> str:
        return f"{self.heading}: {self.happens} {self.reply} {self.remembered}"


class _Step(NamedTuple):
    number: int
    decision: Decision
    after: Memory

    @property
    def changed(self) -> list[str]:
        return [name for name, value in self.after.items() if value != self.decision.facts[name]]


class BrokenPromise:
    def __init__(self, words: Words, evaluator: Evaluator, finding: Finding) -> None:
        self._words = words
        self._rulebook = rulebook = words.rulebook
        self._evaluator = evaluator
        self._updater = Updater(evaluator)
        self._turns = finding.turns or ()
        always = next(each.always for each in rulebook.guarantees if (each.id,) == finding.about)
        assert always is not None
        self._always = always

    def summary(self, most_words: int) -> str:
        """How long the conversation is and, if there is room, what is then remembered."""
        if self._turns:
            length = counted(len(self._turns), "turn")
            opening = f"The shortest conversation that breaks it has {length}"
            joined_by = ", after which "
            memory = self._updater.after(self._evaluator.decide(self._turns[-1]))
        else:
            opening = "It is broken before the first turn"
            joined_by = ", when "
            memory = starting_memory(self._rulebook)
        facts = self._rulebook.facts
        codes = {name: facts[name].code(value) for name, value in memory.items()}
        names = deciding_facts([self._always], self._evaluator.scope(codes), self._evaluator)
        in_full = f"{opening}{joined_by}{self._words.story(memory, names)}."
        return in_full if names and word_count(in_full) <= most_words else f"{opening}."

    def told(self) -> list[ToldTurn]:
        followed = enumerate(self._updater.follow(self._turns), start=1)
        steps = [_Step(number, decision, after) for number, (decision, after) in followed]
        return [self._told(list(alike)) for _, alike in groupby(steps, key=self._likeness)]

    def _likeness(self, step: _Step) -> object:
        facts = step.decision.facts
        return [facts[name] for name in self._inputs], step.decision.outcome, self._changed(step)

    def _changed(self, step: _Step) -> list[str]:
        return [name for name in step.changed if name in self._bearing]

    def _told(self, steps: list[_Step]) -> ToldTurn:
        first, last = steps[0], steps[-1]
        facts = {name: first.decision.facts[name] for name in self._that_matter(first)}
        clauses = [self._words.value(name, value) for name, value in facts.items()]
        # These go last, or "it is not so that" would seem to cover what follows.
        clauses.sort(key=lambda clause: clause.startswith(NOT_SO))
        happens = some_of(clauses, _MOST_FACTS_IN_A_TURN) or "anything may be said"
        changes = listed(self._words.value(name, last.after[name]) for name in self._changed(last))
        return ToldTurn(
            first.number,
            last.number,
            facts,
            first.decision.outcome,
            sentence(happens),
            f"Now remembered: {changes}.",
        )

    @cached_property
    def _in_updates(self) -> list[str]:
        """What the guarantee's facts are worked out from."""
        return self._rulebook.names_behind(*self._rulebook.facts_in(self._always))

    @cached_property
    def _bearing(self) -> set[str]:
        """Those, and what decides whether a reply is sent or a turn is possible, if that counts."""
        rulebook = self._rulebook
        names = {
            *self._in_updates,
            *rulebook.facts_in(*(case.when for case in rulebook.impossible)),
        }
        names.update(*rulebook.exclusions)
        names.update(rulebook.names_behind(*names))
        memories = [memory for name, memory in rulebook.remembered.items() if name in names]
        if any(update.if_reply for memory in memories for update in memory.updates):
            names.update(rulebook.names_behind(*rulebook.deciding_facts))
        return names

    @cached_property
    def _inputs(self) -> list[str]:
        """The facts of a turn that may matter, with those that updates name first."""
        rulebook = self._rulebook
        names = [name for name in rulebook.facts if name not in rulebook.remembered]
        bearing = [name for name in names if name in self._bearing]
        return sorted(bearing, key=lambda name: name not in self._in_updates)

    def _that_matter(self, step: _Step) -> Iterator[str]:
        """The prover leaves a fact at its quiet value wherever it can, so any other matters.

        A quiet one is worth naming only if an update names it, and the turn's changes rest on it.
        """
        quiet = []
        for name in self._inputs:
            fact = self._rulebook.facts[name]
            if fact.code(step.decision.facts[name]) != fact.quiet_code:
                yield name
            elif name in self._in_updates:
                quiet.append(name)
        yield from (name for name in quiet if self._changes_rest_on(name, step))

    def _changes_rest_on(self, name: str, step: _Step) -> bool:
        fact = self._rulebook.facts[name]
        least, most = fact.span
        codes = (least, most) if fact.kind.is_quantity else range(least, most + 1)
        for code in codes:
            decision = self._evaluator.decide({**step.decision.facts, name: fact.value(code)})
            after = self._updater.after(decision)
            differs = any(after[each] != step.after[each] for each in self._changed(step))
            if differs and not decision.suspect:
                return True
        return False
