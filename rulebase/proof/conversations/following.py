"""A run, made into whole turns and followed in the evaluator."""

from functools import cached_property
from typing import NamedTuple

from rulebase.decide import Evaluator
from rulebase.facts import Value
from rulebase.memory import Memory, Updater, starting_memory
from rulebase.proof.conversations.goals import Run
from rulebase.proof.questions import Questions
from rulebase.proof.rerun import confirm
from rulebase.proof.search import Search, grant_wishes


class Followed(NamedTuple):
    turns: tuple[dict[str, Value], ...]  # each a world, with what was remembered before it
    memory: dict[str, int]  # the codes of what is remembered after the last


class Follower:
    def __init__(self, questions: Questions, search: Search, evaluator: Evaluator) -> None:
        self._questions = questions
        self._search = search
        self._rulebook = questions.rulebook
        self._updater = Updater(evaluator)

    def follow(self, run: Run) -> Followed:
        """The facts that the run leaves open play no part in it, and are given quiet values."""
        facts = self._rulebook.facts
        observed = [
            {name: facts[name].value(code) for name, code in (self._quiet | codes).items()}
            for codes in run
        ]
        turns = []
        memory = starting_memory(self._rulebook)
        for decision, after in self._updater.follow(observed):
            known = {name: value for name, value in decision.facts.items() if value is not None}
            confirm(len(known) == len(facts) and not decision.suspect)
            turns.append(known)
            memory = dict(after)
        return Followed(tuple(turns), self.codes(memory))

    def codes(self, values: Memory) -> dict[str, int]:
        """Of values that are all known."""
        codes = {name: self._rulebook.facts[name].code(value) for name, value in values.items()}
        known = {name: code for name, code in codes.items() if code is not None}
        confirm(len(known) == len(codes))
        return known

    @cached_property
    def _quiet(self) -> dict[str, int]:
        """The facts that are not remembered, as near to quiet as a world allows."""
        facts = self._rulebook.facts
        names = [name for name in facts if name not in self._rulebook.remembered]
        variables = [self._questions.values[name] for name in names]
        wishes = [
            self._questions.formulas.equals(variable, facts[name].quiet_code)
            for name, variable in zip(names, variables, strict=True)
        ]
        solver = self._search.solver
        with solver.scope():
            grant_wishes(solver, (), wishes)
            return dict(zip(names, solver.codes(variables), strict=True))
