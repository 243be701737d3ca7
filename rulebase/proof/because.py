"""The few facts of a counterexample that matter.

What is kept depends only on which facts force the fault, and not on who was asked.
"""

from collections import defaultdict
from collections.abc import Container, Sequence
from contextlib import suppress

from rulebase.proof.budget import UndecidedError, checkpoint
from rulebase.proof.formulas import Formula
from rulebase.proof.lasting import Lasting
from rulebase.proof.rerun import Codes
from rulebase.proof.ties import Ties
from rulebase.proof.truth_tables import TruthTables


class Because:
    def __init__(
        self, names: Sequence[str], ties: Ties, tables: TruthTables, lasting: Lasting
    ) -> None:
        self._order = {name: position for position, name in enumerate(names)}
        self._ties = ties
        self._tables = tables
        self._lasting = lasting
        self._reasons: dict[tuple[Formula, frozenset[tuple[str, int]]], frozenset[str] | None] = {}

    def forget(self) -> None:
        self._reasons.clear()

    def of(
        self, fault: Sequence[Formula], world: Codes, preferred: Container[str] = ()
    ) -> dict[str, int]:
        """Drops facts one by one, while every world that agrees with the rest shows the fault.

        The fault is split into conjuncts, each with the facts that are known to force it, so that
        dropping a fact reopens only the few conjuncts that leaned on it. The `preferred` facts are
        the last to be dropped.
        """
        checkpoint()
        conjuncts = self._lasting.formulas.conjuncts(fault)
        conjuncts.sort(key=lambda formula: len(formula.facts))
        reasons = {conjunct: conjunct.facts for conjunct in conjuncts}
        near: dict[str, list[Formula]] = defaultdict(list)
        for conjunct in conjuncts:
            for name in self._ties.of(conjunct):
                near[name].append(conjunct)
        names = sorted(frozenset[str]().union(*reasons.values()), key=self._order.__getitem__)
        kept = {name: world[name] for name in names}
        last_first = names[::-1]
        with self._lasting.reasoning_about(conjuncts):
            for name in sorted(last_first, key=lambda name: name in preferred):
                code = kept.pop(name)
                for conjunct in near[name]:
                    if name in reasons[conjunct]:
                        reason = self._reason(conjunct, kept)
                        if reason is None:
                            kept[name] = code
                            break
                        reasons[conjunct] = reason
        return {name: kept[name] for name in names if name in kept}

    def _reason(self, conjunct: Formula, kept: Codes) -> frozenset[str] | None:
        """Facts whose kept ones force the conjunct in every world, or None if even all do not."""
        tied = self._ties.of(conjunct)
        if table := self._tables.of(conjunct):
            return tied if table.is_forced_by(kept) else None
        codes = {name: kept[name] for name in tied if name in kept}
        asked = conjunct, frozenset(codes.items())
        if asked not in self._reasons:
            self._reasons[asked] = None  # If it is undecided, keeping a fact is always safe.
            with suppress(UndecidedError):
                self._reasons[asked] = self._lasting.reason(conjunct, codes)
        return self._reasons[asked]
