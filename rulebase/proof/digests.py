"""Knowing a formula again in another proof, where its name and serial are different."""

from collections.abc import Sequence
from hashlib import blake2b

from rulebase.proof.formulas import FALSE, TRUE, Formula, Formulas, Integer, undeclared

_UNORDERED = ("and", "or")


class Digests:
    """Two formulas have one digest only if they say the same of the same variables and ranges."""

    def __init__(self) -> None:
        self._digests: dict[Formula, str] = {}

    def of(self, formula: Formula) -> str:
        if formula not in self._digests:
            for each in undeclared([formula], self._digests):
                name = each.text if each.is_variable else ""
                terms = [self._spelled(term) for term in self._terms(each)]
                text = " ".join([each.operator, name, *terms])
                self._digests[each] = blake2b(text.encode(), digest_size=16).hexdigest()
        return self._digests[formula]

    def _spelled(self, term: Integer) -> str:
        return f"#{self._digests[term]}" if isinstance(term, Formula) else f"{term:d}"

    def _terms(self, formula: Formula) -> Sequence[Integer]:
        if formula.operator in _UNORDERED:
            return sorted(formula.parts, key=self._digests.__getitem__)
        return formula.terms

    def copies(self, formulas: Sequence[Formula]) -> dict[Formula, Formula]:
        """A copy of each, and of each part, with a name that depends on nothing but the digests."""
        maker = Formulas()
        copies = {TRUE: TRUE, FALSE: FALSE}
        pending = sorted(formulas, key=self.of)
        while pending:
            formula = pending.pop()
            if formula in copies:
                continue
            terms = self._terms(formula)
            if missing := [t for t in terms if isinstance(t, Formula) and t not in copies]:
                pending += [formula, *missing]
            else:
                copied = [copies[term] if isinstance(term, Formula) else term for term in terms]
                copies[formula] = maker.like(formula, copied)
        return copies
