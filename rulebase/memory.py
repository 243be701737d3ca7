"""Carrying remembered facts from one turn to the next.

With `decide`, it is the definition of a conversation; the other engines must agree with it.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping

from rulebase.conditions import Sum
from rulebase.decide import Decision, Evaluator
from rulebase.facts import Fact, Value
from rulebase.kleene import Scope, compile_test
from rulebase.linear import in_steps
from rulebase.remembered_read import Update
from rulebase.rulebook import Rulebook

# Each remembered fact's value between two turns, or None where it is unknown.
Memory = Mapping[str, Value | None]
_Result = Callable[[Scope], int | None]


def starting_memory(rulebook: Rulebook) -> dict[str, Value | None]:
    return {name: memory.start for name, memory in rulebook.remembered.items()}


def unknown_memory(rulebook: Rulebook) -> dict[str, Value | None]:
    """For a turn whose earlier turns cannot be read."""
    return dict.fromkeys(rulebook.remembered)


def asks_about_outcomes(rulebook: Rulebook) -> bool:
    """Whether what is remembered depends on which replies were sent."""
    return any(update.if_reply for each in rulebook.remembered.values() for update in each.updates)


def facts_behind_memory(rulebook: Rulebook, with_outcomes: bool = True) -> dict[str, Fact]:
    """Those that must be read in earlier turns.

    Any fact can make a case suspect, so all are needed if an update asks about the outcome.
    """
    if with_outcomes and asks_about_outcomes(rulebook):
        return dict(rulebook.facts)
    behind = set(rulebook.names_behind(*rulebook.remembered))
    return {name: fact for name, fact in rulebook.facts.items() if name in behind}


class Updater:
    """A rulebook's updates, compiled once, to follow many conversations."""

    def __init__(self, evaluator: Evaluator) -> None:
        self.evaluator = evaluator
        rulebook = evaluator.rulebook
        self._updates = {
            name: [(update, _compile_result(update, name, rulebook)) for update in memory.updates]
            for name, memory in rulebook.remembered.items()
        }

    def after(self, decision: Decision, delivered: bool | None = None) -> dict[str, Value | None]:
        """What is remembered after a turn that this evaluator decided.

        `delivered` is what really became of the reply, where that may differ from the outcome.
        """
        if not self._updates:
            return {}
        if delivered is None:
            delivered = not decision.outcome.withholds
        facts = self.evaluator.rulebook.facts
        codes = {name: facts[name].code(value) for name, value in decision.facts.items()}
        assumed = {name: facts[name].assumed_code for name in decision.assumed}
        scope = self.evaluator.scope(codes | assumed)

        memory: dict[str, Value | None] = {}
        for name in self._updates:
            possible = set(self._possible_codes(name, codes[name], scope, delivered))
            code = possible.pop() if len(possible) == 1 else None
            memory[name] = None if code is None else facts[name].value(code)
        return memory

    def follow(
        self, turns: Iterable[Mapping[str, object]], memory: Memory | None = None
    ) -> Iterator[tuple[Decision, Memory]]:
        """Decides the turns in order, and gives what is remembered after each.

        A turn that names a remembered fact replaces it. With no `memory`, the first turn is the
        conversation's first.
        """
        if memory is None:
            memory = starting_memory(self.evaluator.rulebook)
        for observed in turns:
            decision = self.evaluator.decide({**memory, **observed})
            memory = self.after(decision)
            yield decision, memory

    def _possible_codes(
        self, name: str, unchanged: int | None, scope: Scope, delivered: bool
    ) -> Iterator[int | None]:
        """The result of each update that may be the first to apply; no change, if none need."""
        for update, result in self._updates[name]:
            if not update.fits(delivered):
                continue
            truth = self.evaluator.truth(update.when, scope)
            if truth is None or truth:
                yield result(scope)
            if truth:
                return
        yield unchanged


def _compile_result(update: Update, name: str, rulebook: Rulebook) -> _Result:
    if isinstance(update.to, Sum):
        return _added_up(update.to, rulebook.facts[name], rulebook.facts)
    return compile_test(update.to, rulebook.facts)


def _added_up(result: Sum, fact: Fact, facts: Mapping[str, Fact]) -> _Result:
    steps = in_steps(result, fact, facts)
    least, most = fact.span

    def added_up(scope: Scope) -> int | None:
        total = steps.constant
        for name, factor in steps.multiples:
            code = scope[name]
            if code is None:
                return None
            total += factor * code
        for name, factor in steps.calculations:
            bounds = scope.calculated(name)
            if bounds.lowest != bounds.highest:
                return None
            total += factor * bounds.lowest
        return min(max(int(total), least), most)

    return added_up
