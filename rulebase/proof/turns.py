"""What a turn leaves remembered, as formulas. `rulebase/memory.py` is the definition.

A turn here is a world, so no fact is unknown and exactly one result is possible.
"""

from collections.abc import Mapping
from functools import cache, cached_property

from rulebase.conditions import Condition, Sum
from rulebase.linear import in_steps
from rulebase.proof.formulas import Formula, Formulas, Integer
from rulebase.proof.scenes import Scene
from rulebase.remembered_read import Update
from rulebase.rulebook import Rulebook


class Turn:
    """`scene` decides the `values`, in which each remembered fact is as it stood before."""

    def __init__(
        self, rulebook: Rulebook, formulas: Formulas, values: Mapping[str, Formula], scene: Scene
    ) -> None:
        self._rulebook = rulebook
        self._f = formulas
        self._scene = scene
        self.values = values
        self.after = cache(self._after)

    @cached_property
    def constraints(self) -> list[Formula]:
        """Together they say that the turn is a world."""
        return self._f.conjuncts([self._f.no(self._scene.suspect)])

    def _after(self, name: str) -> Integer:
        """The result of the first update that applies, or else the value from before."""
        f = self._f
        is_boolean = self._rulebook.facts[name].kind.is_boolean
        value: Integer = self.values[name]
        # The first update is wrapped around the later ones, so it wins.
        for update in reversed(self._rulebook.remembered[name].updates):
            applies = self._applies(update)
            result = self._result(update.to, name)
            if is_boolean:
                assert isinstance(result, Formula)
                assert isinstance(value, Formula)
                value = f.any(f.all(applies, result), f.all(f.no(applies), value))
            else:
                value = f.named(f.choose(applies, result, value))
        return value

    def _applies(self, update: Update) -> Formula:
        when = self._scene.holds(update.when)
        if update.if_reply == "withheld":
            return self._f.all(when, self._scene.withheld)
        if update.if_reply == "delivered":
            return self._f.all(when, self._f.no(self._scene.withheld))
        return when

    def _result(self, to: Condition | Sum, name: str) -> Integer:
        """A sum is held within the fact's range."""
        if not isinstance(to, Sum):
            return self._scene.holds(to)
        f = self._f
        facts = self._rulebook.facts
        least, most = facts[name].span
        total = f.named(self._scene.added_up(in_steps(to, facts[name], facts)))
        capped = f.choose(f.at_most(total, most), total, most)
        return f.choose(f.at_most(least, total), capped, least)
