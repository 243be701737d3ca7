"""The unknown facts that could change an outcome, most useful first.

A fact could change it if some answer gives another outcome than leaving the fact unknown does,
alone or beside answers to other facts. Answers that the rulebook calls impossible do not count.
No such fact is ever left out. One that cannot is listed only if a check in play waits on it and
there are too many combinations of answers to try.

A remembered fact is never asked about: it is the guardrail's own record, which nobody else has.
"""

from collections import defaultdict
from dataclasses import dataclass

from rulebase.asking.prospects import Prospects
from rulebase.asking.trials import without_idle_facts
from rulebase.decide import Decision, Evaluator
from rulebase.dependence import Dependence
from rulebase.outcomes import Outcome
from rulebase.rulebook import Check, Rulebook


@dataclass(frozen=True)
class Question:
    fact: str
    question: str | None  # as the author wrote it
    checks: tuple[str, ...]  # the ids of the checks that wait on it and could change the outcome


class Asker:
    """Made once for a rulebook, to ask about many decisions."""

    def __init__(self, evaluator: Evaluator) -> None:
        self._evaluator = evaluator
        self._rulebook = evaluator.rulebook
        self._dependence = Dependence(evaluator)

    def questions(self, decision: Decision) -> tuple[Question, ...]:
        if all(value is not None for value in decision.facts.values()):
            return ()
        rulebook = self._rulebook
        prospects = Prospects(self._evaluator, decision)
        waiting: dict[str, list[str]] = defaultdict(list)
        for check in prospects.in_play:
            for name in self._dependence.open_facts([check.condition], prospects.scope):
                waiting[name].append(check.id)
        names = set(waiting)
        if prospects.is_above_floor(rulebook.if_suspect):
            names.update(decision.faulty)
        names.difference_update(rulebook.remembered)
        names = without_idle_facts(self._dependence, prospects, names)

        def usefulness(name: str) -> tuple[bool, bool, tuple[bool, int], int]:
            """Faulty facts come first, and assumed ones last.

            Between them, the gravest check that a fact could sway counts, and then how many.
            """
            swayed = {each for check_id in waiting[name] for each in prospects.sways[check_id]}
            gravities = (self._gravity(rulebook.check_by_id[each]) for each in swayed)
            gravest = max(gravities, default=(False, 0))
            return name in decision.faulty, name not in decision.assumed, gravest, len(swayed)

        in_order = [name for name in rulebook.facts if name in names]
        return tuple(
            Question(name, rulebook.facts[name].question or None, tuple(sorted(waiting[name])))
            for name in sorted(in_order, key=usefulness, reverse=True)
        )

    def _gravity(self, check: Check) -> tuple[bool, int]:
        """An allow check is as grave as the default that it lifts."""
        is_allow = check.outcome is Outcome.ALLOW
        return check.critical, (self._rulebook.default if is_allow else check.outcome).rank


def worth_asking(rulebook: Rulebook, decision: Decision) -> tuple[Question, ...]:
    """For one decision under these rules. An `Asker` is quicker for many."""
    return Asker(Evaluator(rulebook)).questions(decision)
