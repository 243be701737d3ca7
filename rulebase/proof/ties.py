"""Which facts depend on each other. Those that no exclusion or impossible case joins do not."""

from collections.abc import Iterable

from rulebase.proof.formulas import Formula
from rulebase.proof.questions import Questions


class Ties:
    def __init__(self, questions: Questions) -> None:
        self._constraints = questions.formulas.conjuncts([questions.is_world])
        self._of_fact = {name: frozenset([name]) for name in questions.values}
        self._of_formula: dict[Formula, frozenset[str]] = {}
        for constraint in self._constraints:
            self.tie(constraint.facts)

    def tie(self, names: Iterable[str]) -> None:
        tied = self.of_facts(names)
        self._of_fact.update(dict.fromkeys(tied, tied))
        self._of_formula.clear()

    def of_facts(self, names: Iterable[str]) -> frozenset[str]:
        """These, and every fact that is tied to one of them."""
        return frozenset[str]().union(*{self._of_fact[name] for name in names})

    def of(self, formula: Formula) -> frozenset[str]:
        if formula not in self._of_formula:
            self._of_formula[formula] = self.of_facts(formula.facts)
        return self._of_formula[formula]

    def constraints_on(self, formula: Formula) -> list[Formula]:
        """All that a world must meet in the facts tied to the formula's."""
        tied = self.of(formula)
        return [each for each in self._constraints if each.facts <= tied]
