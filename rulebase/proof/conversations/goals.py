"""Something that a conversation might lead to, and the part of the rulebook that bears on it."""

from collections.abc import Iterable, Mapping

from rulebase.proof.formulas import Formula
from rulebase.proof.questions import Questions, variable_for
from rulebase.proof.turns import Turn

# Each turn's codes for the facts that bear on the goal and are not remembered.
Run = list[dict[str, int]]


class Goal:
    """Is there a run of turns, each a world, after which `sought` can be true?

    `sought` is over the questions' own world, whose remembered facts are those after the run. Any
    other variable in it is free to take any value. With `is_a_turn`, they must make a world.
    """

    def __init__(self, questions: Questions, sought: Formula, *, is_a_turn: bool = False) -> None:
        self.rulebook = rulebook = questions.rulebook
        self.formulas = f = questions.formulas
        self.turn = turn = questions.turn
        self._facts = _bearing_on(sought.facts, questions)
        names = [name for name in rulebook.facts if name in self._facts]
        self.inputs = [name for name in names if name not in rulebook.remembered]
        self.start = {name: code for name, code in questions.start.items() if name in self._facts}
        self.now = {name: turn.values[name] for name in self.start}
        self.next = self.variables("next", self.start)
        self.is_world = self.is_world_in(turn)
        self.sought = f.all(sought, self.is_world) if is_a_turn else sought

    def variables(self, role: str, names: Iterable[str]) -> dict[str, Formula]:
        facts = self.rulebook.facts
        return {name: variable_for(self.formulas, role, name, facts[name]) for name in names}

    def is_world_in(self, turn: Turn) -> Formula:
        """The constraints left out are on facts that no run needs, and any world meets them."""
        bearing = [each for each in turn.constraints if each.facts <= self._facts]
        return self.formulas.all(*bearing)

    def is_start(self, memory: Mapping[str, Formula]) -> Formula:
        f = self.formulas
        return f.all(*(f.equals(memory[name], code) for name, code in self.start.items()))

    def leads_to(self, turn: Turn, memory: Mapping[str, Formula]) -> Formula:
        """The turn is a world, and leaves that memory."""
        f = self.formulas
        results = [f.same(memory[name], turn.after(name)) for name in self.start]
        return f.all(self.is_world_in(turn), *results)


def _bearing_on(names: frozenset[str], questions: Questions) -> frozenset[str]:
    """These facts, and all that can affect them through updates and constraints.

    A constraint on any remembered fact counts, since it can bring a conversation to an end.
    """
    remembered = questions.rulebook.remembered
    turn = questions.turn
    linked = [each.facts for each in turn.constraints]
    pending = set(names).union(*(facts for facts in linked if not facts.isdisjoint(remembered)))
    found = set()
    while pending:
        name = pending.pop()
        found.add(name)
        if name in remembered and isinstance(after := turn.after(name), Formula):
            pending |= after.facts
        pending.update(*(facts for facts in linked if name in facts))
        pending -= found
    return frozenset(found)
